package io.coppice.core.sort;

import io.coppice.core.type.DataType;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.DoubleVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Vector;
import java.util.List;

/// How one key orders rows. NULLs come first or last whatever the direction, with NaN between them
/// and the values, and the two zeros tie.
public record SortOrder(DataType type, boolean descending, boolean nullsFirst) {
    private static final long INFINITY_BITS = 0x7FF0_0000_0000_0000L;

    public static SortOrder ascending(DataType type) {
        return new SortOrder(type, false, false);
    }

    /// Compares rows of two lists of flat vectors, key by key.
    public static int compare(
            List<SortOrder> orders, List<Vector> a, int i, List<Vector> b, int j) {
        for (int key = 0; key < orders.size(); key++) {
            int order = orders.get(key).compare(a.get(key), i, b.get(key), j);
            if (order != 0) {
                return order;
            }
        }
        return 0;
    }

    /// Compares a row of one flat vector with a row of another.
    public int compare(Vector a, int i, Vector b, int j) {
        if (a.isNull(i) || b.isNull(j)) {
            int order = Boolean.compare(a.isNull(i), b.isNull(j));
            return nullsFirst ? -order : order;
        }
        if (a instanceof DoubleVector x) {
            return Long.compareUnsigned(rank(x.values()[i]), rank(((DoubleVector) b).values()[j]));
        }
        return descending ? RowOrder.compare(type, b, j, a, i) : RowOrder.compare(type, a, i, b, j);
    }

    /// Sets the bit of each row of a flat vector that does not tie with the row before it.
    public void markChanges(Vector key, long[] changes) {
        int rows = key.size();
        if (key instanceof LongVector longs && key.validity() == null) {
            long[] values = longs.values();
            for (int row = 1; row < rows; row++) {
                long change = values[row] ^ values[row - 1];
                changes[row >>> 6] |= ((change | -change) >>> 63) << row;
            }
        } else if (key instanceof DoubleVector doubles && key.validity() == null) {
            double[] values = doubles.values();
            for (int row = 1; row < rows; row++) {
                changes[row >>> 6] |= (rank(values[row]) != rank(values[row - 1]) ? 1L : 0L) << row;
            }
        } else {
            for (int row = 1; row < rows; row++) {
                if (!Bits.get(changes, row) && compare(key, row, key, row - 1) != 0) {
                    Bits.set(changes, row);
                }
            }
        }
    }

    /// Turns a float's bits into a signed number of the same order, and back.
    public static long ordered(long bits) {
        return bits ^ (bits >> 63 >>> 1);
    }

    /// The float's place in this order, as an unsigned number.
    public long rank(double value) {
        long bits = Double.doubleToRawLongBits(value + 0.0);
        long rising = bits ^ (bits >> 63 | Long.MIN_VALUE);
        long ifNaN = (INFINITY_BITS - (bits & Long.MAX_VALUE)) >> 63;
        long rank = descending ? ~rising : rising;
        return nullsFirst ? rank & ~ifNaN : rank | ifNaN;
    }

    /// What to XOR a value of the long lane with, to get its place in this order as an unsigned
    /// number.
    public long rankMask() {
        return (type.ordersUnsigned() ? 0 : Long.MIN_VALUE) ^ (descending ? -1 : 0);
    }
}
