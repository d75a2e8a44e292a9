package io.coppice.core.expression;

/// Says that a call is true exactly where its argument in the long lane lies in `[min, max]`, or outside
/// it if `negated`, and NULL where the argument is. The ends are in the argument type's order, with
/// `min <= max`. Storage runs such a test on packed data.
public record RangeTest(int argument, long min, long max, boolean negated) {}
