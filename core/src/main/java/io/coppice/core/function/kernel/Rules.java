package io.coppice.core.function.kernel;

import io.coppice.core.bounds.Bounds;
import io.coppice.core.bounds.BoundsRule;
import io.coppice.core.bounds.Range;
import io.coppice.core.bounds.Ranges;
import io.coppice.core.expression.Kernel;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.ConstantVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import java.util.function.DoubleUnaryOperator;
import java.util.function.Predicate;

/// Stock bounds rules.
///
/// A rule gets each argument's range spelled out in its lane, never [Range#ANY], and may answer
/// `ANY`. The rule of a strict function gets no empty range, and need only report the NULLs that it
/// adds.
public final class Rules {
    /// Any value of the type, and no NULL of the function's own making.
    public static final Bounds ANY_VALUE = Bounds.of(Range.ANY, false);

    /// The first argument's bounds.
    public static final BoundsRule SAME = arguments -> arguments[0];

    private Rules() {}

    public static Range.Longs longs(Bounds bounds) {
        return (Range.Longs) bounds.range();
    }

    public static Range.Doubles doubles(Bounds bounds) {
        return (Range.Doubles) bounds.range();
    }

    public static Range.Bytes text(Bounds bounds) {
        return (Range.Bytes) bounds.range();
    }

    /// For a kernel that is monotonic in each argument while the others stay: its extremes lie at
    /// the corners of the arguments' ranges, so it is run on those. A float argument must be free
    /// of NaN.
    public static BoundsRule monotonic(Kernel kernel, DataType result) {
        return arguments -> {
            Vector[] corners = new Vector[arguments.length];
            int rows = 1;
            for (Bounds argument : arguments) {
                rows *=
                        Ranges.isSingle(argument.range()) || argument.range() instanceof Range.Lists
                                ? 1
                                : 2;
            }
            for (int i = 0, bit = 0; i < corners.length; i++) {
                Range range = arguments[i].range();
                Vector ends =
                        range instanceof Range.Lists ? arguments[i].values() : Ranges.ends(range);
                if (ends == null
                        || (range instanceof Range.Doubles doubles && doubles.mayBeNaN())) {
                    return ANY_VALUE;
                }
                if (Ranges.isSingle(range) || range instanceof Range.Lists) {
                    corners[i] = new ConstantVector(ends, rows);
                } else {
                    int[] picked = new int[rows];
                    for (int row = 0; row < rows; row++) {
                        picked[row] = row >> bit & 1;
                    }
                    corners[i] = ends.gather(picked, rows, Scratch.HEAP);
                    bit++;
                }
            }
            return Bounds.of(Ranges.hull(result, kernel.apply(corners, rows, Scratch.HEAP)), false);
        };
    }

    /// Applies a rule only where the arguments meet a condition.
    public static BoundsRule when(Predicate<Bounds[]> condition, BoundsRule rule) {
        return arguments -> condition.test(arguments) ? rule.apply(arguments) : ANY_VALUE;
    }

    /// For a float function that is monotonic on `[from, to]` and NaN outside it.
    ///
    /// @param approximate whether results may be off by a unit in the last place, and so out of
    ///   order
    public static BoundsRule monotonicOn(
            double from, double to, boolean approximate, DoubleUnaryOperator operation) {
        return arguments -> {
            Range.Doubles range = doubles(arguments[0]);
            double min = range.min() < from ? from : range.min();
            double max = range.max() > to ? to : range.max();
            if (min > max) {
                return Bounds.of(Ranges.ONLY_NAN, false);
            }
            double a = operation.applyAsDouble(min);
            double b = operation.applyAsDouble(max);
            boolean nan = range.mayBeNaN() || range.min() < from || range.max() > to;
            return approximate
                    ? widened(Math.min(a, b), Math.max(a, b), nan)
                    : Bounds.of(new Range.Doubles(Math.min(a, b), Math.max(a, b), nan), false);
        };
    }

    /// A range of floats with room for two rounding errors at each end.
    public static Bounds widened(double min, double max, boolean mayBeNaN) {
        return Bounds.of(
                new Range.Doubles(
                        Math.nextDown(Math.nextDown(min)), Math.nextUp(Math.nextUp(max)), mayBeNaN),
                false);
    }
}
