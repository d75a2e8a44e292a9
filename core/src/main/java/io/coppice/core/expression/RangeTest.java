package io.coppice.core.expression;

import io.coppice.core.vector.Members;
import org.jspecify.annotations.Nullable;

/// Says that a call is true exactly where its argument in the long lane lies in `[min, max]`, or
/// outside it if `negated`, and NULL where the argument is. The ends are in the argument type's
/// order, with `min <= max`. Storage runs such a test on packed data.
///
/// @param members if given, only these values of the range count as inside it
public record RangeTest(
        int argument, long min, long max, boolean negated, @Nullable Members members) {
    public RangeTest(int argument, long min, long max, boolean negated) {
        this(argument, min, max, negated, null);
    }
}
