package io.coppice.core.bounds;

import io.coppice.core.sort.RowOrder;
import io.coppice.core.type.DataType;

/// Ranges of the long lane under arithmetic that wraps.
///
/// An arc is a start and an unsigned width on the circle of 2^64 values, so it is the same whether
/// its values are read as signed or unsigned. It is a range of a type unless it crosses that type's
/// seam.
public final class Arcs {
    private Arcs() {}

    /// The values from `start` upwards to `start + width`, as bounds of a type.
    public static Bounds of(DataType type, long start, long width) {
        long end = start + width;
        return Bounds.of(
                RowOrder.compare(type, start, end) <= 0 ? new Range.Longs(start, end) : Range.ANY,
                false);
    }

    /// The range that an argument's bits cover when read as signed.
    public static Range.Longs signed(Bounds bounds) {
        Range.Longs range = (Range.Longs) bounds.range();
        return range.min() <= range.max() ? range : new Range.Longs(Long.MIN_VALUE, Long.MAX_VALUE);
    }
}
