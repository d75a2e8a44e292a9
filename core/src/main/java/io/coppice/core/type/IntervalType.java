package io.coppice.core.type;

import java.time.ZoneId;

/// A count of one unit of time.
public record IntervalType(IntervalUnit unit) implements BaseType {
    @Override
    public Kind kind() {
        return Kind.INTERVAL;
    }

    @Override
    public Lane lane() {
        return Lane.LONG;
    }

    @Override
    public String parameters() {
        return unit.title();
    }

    @Override
    public long minValue() {
        return Long.MIN_VALUE;
    }

    @Override
    public long maxValue() {
        return Long.MAX_VALUE;
    }

    @Override
    public TypeDescriptor descriptor() {
        return TypeDescriptor.EMPTY.withTime(null, unit.name());
    }

    @Override
    public ValueParser parser(ZoneId sessionZone, boolean rounds) {
        return DataType.INT64.base().parser(sessionZone, rounds);
    }

    @Override
    public boolean isQuoted() {
        return false;
    }
}
