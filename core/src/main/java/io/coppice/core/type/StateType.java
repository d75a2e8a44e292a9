package io.coppice.core.type;

/// `AggregateFunction(...)`: the state of an aggregate, as bytes.
public record StateType(AggregateSignature signature) implements BaseType {
    @Override
    public Kind kind() {
        return Kind.AGGREGATE_FUNCTION;
    }

    @Override
    public Lane lane() {
        return Lane.BYTES;
    }

    @Override
    public String parameters() {
        return "(" + signature + ")";
    }

    @Override
    public String refusalCause(int length) {
        return "it is not a state that Coppice made for this function";
    }
}
