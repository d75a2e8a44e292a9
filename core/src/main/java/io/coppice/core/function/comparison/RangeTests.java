package io.coppice.core.function.comparison;

import io.coppice.core.bounds.Gap;
import io.coppice.core.bounds.Probe;
import io.coppice.core.bounds.Range;
import io.coppice.core.bounds.Truths;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.RangeTest;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.kernel.RowKernels;
import io.coppice.core.function.kernel.Rules;
import io.coppice.core.simd.SimdKernels;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.BitVector;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Vector;
import java.util.stream.LongStream;

/// The kernel and the rule of a call that is a [RangeTest].
final class RangeTests {
    /// A probe is asked about each value of a range that has at most so many.
    private static final int MOST_PROBED = 128;

    private RangeTests() {}

    private static boolean mayEqualAny(Probe probe, Vector points) {
        for (int i = 0; i < points.size(); i++) {
            if (probe.mayEqual(points, i)) {
                return true;
            }
        }
        return false;
    }

    static Expression bind(CallSite call, RangeTest test) {
        int side = test.argument();
        long flip = call.type(side).ordersUnsigned() ? Long.MIN_VALUE : 0;
        long min = test.min() ^ flip;
        long max = test.max() ^ flip;
        Vector points =
                Long.compareUnsigned(max - min, MOST_PROBED) < 0
                        ? LongVector.of(
                                LongStream.rangeClosed(0, max - min)
                                        .map(step -> test.min() + step)
                                        .toArray())
                        : null;
        return call.returns(DataType.TRUTH)
                .testing(test)
                .computes((arguments, rows, scratch) -> {
                    long[] bits = scratch.longs(Bits.words(rows));
                    SimdKernels.current()
                            .selectRange(
                                    arguments[side].longs(scratch),
                                    rows,
                                    test.min(),
                                    max - min,
                                    bits);
                    return RowKernels.negatedIf(test.negated(), new BitVector(bits, rows), scratch);
                })
                .bounds(arguments -> {
                    Range.Longs range = Rules.longs(arguments[side]);
                    Probe probe = arguments[side].probe();
                    boolean outside = (range.min() ^ flip) < min || (range.max() ^ flip) > max;
                    boolean inside = (range.min() ^ flip) <= max && (range.max() ^ flip) >= min;
                    if (inside && outside && probe != null) {
                        inside =
                                (probe instanceof Gap gap && flip == 0)
                                        ? min <= gap.after() || max >= gap.before()
                                        : points == null || mayEqualAny(probe, points);
                    }
                    return test.negated() ? Truths.of(outside, inside) : Truths.of(inside, outside);
                });
    }
}
