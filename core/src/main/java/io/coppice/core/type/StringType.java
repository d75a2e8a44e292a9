package io.coppice.core.type;

import org.jspecify.annotations.Nullable;

/// Any bytes.
///
/// @param limit a [rule of a declaration][DataType#stored]
public record StringType(@Nullable LengthLimit limit) implements BaseType {
    @Override
    public Kind kind() {
        return Kind.STRING;
    }

    @Override
    public Lane lane() {
        return Lane.BYTES;
    }

    @Override
    public TypeDescriptor descriptor() {
        return limit == null
                ? TypeDescriptor.EMPTY
                : TypeDescriptor.EMPTY
                        .withFlags(limit.inCharacters(), false)
                        .withSize(limit.length(), 0);
    }
}
