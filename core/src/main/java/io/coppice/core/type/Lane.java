package io.coppice.core.type;

/// How a type's values lie in memory.
public enum Lane {
    /// One `long`: integers, Bool, enums, days, ticks, intervals, and decimals of up to 18 digits.
    LONG,
    /// One `double`. A Float32 is held widened, and is always exactly a `float`.
    DOUBLE,
    /// Two `long`s, high and low: wider decimals and UUIDs.
    WIDE,
    BYTES,
    LIST,
    TUPLE
}
