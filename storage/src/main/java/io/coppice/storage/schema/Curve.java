package io.coppice.storage.schema;

import io.coppice.core.bounds.BoundsRule;
import io.coppice.core.expression.Call;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Implementation;
import io.coppice.core.expression.Kernel;
import io.coppice.core.expression.Literal;
import io.coppice.core.sort.SortOrder;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.Vectors;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/// A Hilbert curve through the ranks of some values. Ranks make each axis weigh the same, whatever
/// its type and spread.
///
/// Each part records the curve that it was sorted by, so the table can learn a new one at any time.
///
/// @param boundaries for each axis, an array of its quantiles in order; none until the table has
///   had rows
/// @param learnedRows the table's size when the boundaries were last compared with its data
public record Curve(List<Literal> boundaries, long learnedRows) {
    public static final Curve UNLEARNED = new Curve(List.of(), 0);
    public static final int MAX_AXES = 8;

    /// The bits of a rank.
    public static int bits(int axes) {
        return Math.min(10, 62 / axes);
    }

    /// A row's distance along the curve.
    Expression key(List<Expression> axes) {
        Kernel kernel =
                (arguments, rows, scratch) -> {
                    int[][] ranks = new int[axes.size()][];
                    for (int axis = 0; axis < ranks.length; axis++) {
                        ranks[axis] = ranks(axis, arguments[axis].flat(scratch), scratch);
                    }
                    return new LongVector(
                            distances(ranks, bits(ranks.length), rows, scratch), rows);
                };
        return new Call(
                "hilbert",
                Stream.concat(axes.stream(), boundaries.stream()).toList(),
                DataType.INT64,
                new Implementation(
                        kernel,
                        BoundsRule.UNKNOWN,
                        Implementation.Form.SEES_NULLS,
                        false,
                        true,
                        50,
                        null,
                        null));
    }

    public Vector quantiles(int axis) {
        return ((ListVector) boundaries.get(axis).value()).elements();
    }

    /// Each value's place among the quantiles. A value that is several of them gets the middle
    /// one's, which keeps an axis of few values clear of the curve's folds.
    public int[] ranks(int axis, Vector values, Scratch scratch) {
        int[] ranks = Vectors.zeros(values.size(), scratch);
        if (boundaries.isEmpty()) {
            return ranks;
        }
        Vector quantiles = quantiles(axis);
        SortOrder order = SortOrder.ascending(boundaries.get(axis).type().element());
        int count = quantiles.size();
        if (values instanceof LongVector longs
                && values.validity() == null
                && quantiles.nullCount() == 0) {
            long[] ends = ((LongVector) quantiles).values();
            long flip = order.type().ordersUnsigned() ? Long.MIN_VALUE : 0;
            for (int i = 0; i < values.size(); i++) {
                long value = longs.values()[i] ^ flip;
                int below = 0;
                int upTo = 0;
                // There are 2^bits - 1 quantiles, so no step leaves them.
                for (int step = (count + 1) / 2; step > 0; step >>= 1) {
                    below += (ends[below + step - 1] ^ flip) < value ? step : 0;
                    upTo += (ends[upTo + step - 1] ^ flip) <= value ? step : 0;
                }
                ranks[i] = (below + upTo) / 2;
            }
            return ranks;
        }
        for (int i = 0; i < values.size(); i++) {
            int below = 0;
            int upTo = 0;
            for (int step = (count + 1) / 2; step > 0; step >>= 1) {
                below += order.compare(quantiles, below + step - 1, values, i) < 0 ? step : 0;
                upTo += order.compare(quantiles, upTo + step - 1, values, i) <= 0 ? step : 0;
            }
            ranks[i] = (below + upTo) / 2;
        }
        return ranks;
    }

    /// Skilling's transform (Programming the Hilbert curve, 2004), over all rows at each step. It
    /// spoils `points`.
    static long[] distances(int[][] points, int bits, int rows, Scratch scratch) {
        int[] first = points[0];
        for (int bit = bits - 1; bit > 0; bit--) {
            int lower = (1 << bit) - 1;
            for (int i = 0; i < rows; i++) {
                first[i] ^= -(first[i] >>> bit & 1) & lower;
            }
            for (int axis = 1; axis < points.length; axis++) {
                int[] other = points[axis];
                for (int i = 0; i < rows; i++) {
                    int set = -(other[i] >>> bit & 1);
                    int swapped = (first[i] ^ other[i]) & lower & ~set;
                    first[i] ^= (lower & set) | swapped;
                    other[i] ^= swapped;
                }
            }
        }
        long[] distances = scratch.longs(rows);
        Arrays.fill(distances, 0, rows, 0);
        for (int bit = bits - 1; bit >= 0; bit--) {
            for (int[] axis : points) {
                for (int i = 0; i < rows; i++) {
                    // The interleaved bits are a Gray code: each binary digit is the sum of those
                    // up to it.
                    distances[i] = distances[i] << 1 | ((distances[i] ^ axis[i] >>> bit) & 1);
                }
            }
        }
        return distances;
    }
}
