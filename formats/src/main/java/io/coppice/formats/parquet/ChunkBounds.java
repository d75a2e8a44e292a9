package io.coppice.formats.parquet;

import io.coppice.core.bounds.Bounds;
import io.coppice.core.bounds.Range;
import io.coppice.core.sort.RowOrder;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.DoubleVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.WideVector;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.format.Type;

/// Reads a column chunk's statistics as [Bounds].
final class ChunkBounds {
    private ChunkBounds() {}

    /// @param ordered whether the file promises that `min_value` and `max_value` follow the order
    ///   of the type
    static Bounds of(
            Leaf leaf, Statistics statistics, long rows, boolean ordered, Creator creator) {
        DataType type = leaf.type();
        // Writers disagree on whether a NULL or an empty list above a leaf counts among its NULLs.
        boolean flat = leaf.repetition() == 0 && leaf.definition() <= 1;
        boolean counted = flat && statistics.isSetNull_count() && creator.hasSoundNullCount(leaf);
        if (flat && type.nullable() && isAllNull(statistics, rows)) {
            return Bounds.ONLY_NULL;
        }
        boolean mayBeNull = type.nullable() && !(counted && statistics.null_count == 0);
        // The older pair compares everything as signed, which is right for signed numbers alone.
        boolean signed =
                (leaf.physical() == Type.INT32 || leaf.physical() == Type.INT64)
                        && (!type.isInteger() || type.isSignedInteger());
        byte[] min =
                ordered && statistics.isSetMin_value()
                        ? statistics.getMin_value()
                        : signed ? statistics.getMin() : null;
        byte[] max =
                ordered && statistics.isSetMax_value()
                        ? statistics.getMax_value()
                        : signed ? statistics.getMax() : null;
        boolean mayBeNaN = !(statistics.isSetNan_count() && statistics.nan_count == 0);
        try {
            return Bounds.of(
                    min == null || max == null || !leaf.hasOrder() || !creator.hasSoundBounds(leaf)
                            ? Range.ANY
                            : range(leaf, min, max, mayBeNaN),
                    mayBeNull);
        } catch (Malformed outOfRange) {
            return Bounds.of(Range.ANY, mayBeNull);
        }
    }

    /// A chunk that states a least value has one, whatever its count says.
    static boolean isAllNull(Statistics statistics, long rows) {
        return statistics.isSetNull_count()
                && statistics.null_count == rows
                && !statistics.isSetMin()
                && !statistics.isSetMin_value();
    }

    private static Range range(Leaf leaf, byte[] least, byte[] greatest, boolean mayBeNaN) {
        Vector min = value(leaf, least);
        Vector max = value(leaf, greatest);
        // The change of calendars does not keep the order around the days that only one of them
        // has.
        boolean rebased =
                leaf.calendar() != null && min instanceof LongVector first && first.values()[0] < 0;
        if (rebased || RowOrder.compare(leaf.type(), min, 0, max, 0) > 0) {
            return Range.ANY;
        }
        return switch (min) {
            case LongVector longs ->
                    new Range.Longs(longs.values()[0], ((LongVector) max).values()[0]);
            case WideVector wide ->
                    new Range.Wides(
                            wide.high()[0],
                            wide.low()[0],
                            ((WideVector) max).high()[0],
                            ((WideVector) max).low()[0]);
            case DoubleVector doubles ->
                    floats(doubles.values()[0], ((DoubleVector) max).values()[0], mayBeNaN);
            default -> new Range.Bytes(least, greatest, 0, Integer.MAX_VALUE);
        };
    }

    /// Writers leave NaN out of the ends, and need not tell the zeros apart.
    private static Range floats(double min, double max, boolean mayBeNaN) {
        return Double.isNaN(min) || Double.isNaN(max)
                ? Range.ANY
                : new Range.Doubles(min == 0 ? -0.0 : min, max == 0 ? 0.0 : max, mayBeNaN);
    }

    private static Vector value(Leaf leaf, byte[] bytes) {
        Malformed.unless(
                leaf.width() == 0 || bytes.length == leaf.width(),
                "a statistic is not of its column's width");
        return leaf.convert(
                leaf.physical() == Type.BYTE_ARRAY
                        ? BytesVector.of(bytes)
                        : PageValues.plain(
                                leaf, new ByteCursor(bytes, 0, bytes.length), 1, Scratch.HEAP));
    }
}
