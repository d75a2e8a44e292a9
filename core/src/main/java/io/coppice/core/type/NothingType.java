package io.coppice.core.type;

/// The type of `NULL` and of the elements of `[]`.
public record NothingType() implements BaseType {
    @Override
    public Kind kind() {
        return Kind.NOTHING;
    }

    @Override
    public Lane lane() {
        return Lane.LONG;
    }

    @Override
    public int width() {
        return 0;
    }

    @Override
    public boolean isQuoted() {
        return false;
    }
}
