package io.coppice.core.sort;

import io.coppice.core.type.DataType;
import io.coppice.core.vector.BitVector;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.ConstantVector;
import io.coppice.core.vector.DictionaryVector;
import io.coppice.core.vector.DoubleVector;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.TupleVector;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.WideVector;
import java.util.Arrays;

/// Compares single values, for cold paths. NULL is last, NaN just before it, and `-0.0` below
/// `0.0`.
public final class RowOrder {
    private RowOrder() {}

    /// Compares a row of one flat vector with a row of another.
    public static int compare(DataType type, Vector a, int i, Vector b, int j) {
        if (a.isNull(i) || b.isNull(j)) {
            return Boolean.compare(a.isNull(i), b.isNull(j));
        }
        return switch (a) {
            case LongVector x -> compare(type, x.values()[i], ((LongVector) b).values()[j]);
            case DoubleVector x -> Double.compare(x.values()[i], ((DoubleVector) b).values()[j]);
            case WideVector x -> {
                WideVector y = (WideVector) b;
                int high = compare(type, x.high()[i], y.high()[j]);
                yield high != 0 ? high : Long.compareUnsigned(x.low()[i], y.low()[j]);
            }
            case BytesVector x -> {
                BytesVector y = (BytesVector) b;
                yield Arrays.compareUnsigned(
                        x.bytes(),
                        x.offsets()[i],
                        x.offsets()[i + 1],
                        y.bytes(),
                        y.offsets()[j],
                        y.offsets()[j + 1]);
            }
            case ListVector x -> compareLists(type.element(), x, i, (ListVector) b, j);
            case TupleVector x -> compareTuples(type, x, i, (TupleVector) b, j);
            case ConstantVector _, DictionaryVector _, BitVector _ ->
                    throw new IllegalArgumentException("not flat");
        };
    }

    /// Compares two values of the long lane, or the high halves of two wide ones.
    public static int compare(DataType type, long a, long b) {
        return type.ordersUnsigned() ? Long.compareUnsigned(a, b) : Long.compare(a, b);
    }

    private static int compareLists(DataType element, ListVector x, int i, ListVector y, int j) {
        for (int k = 0; k < Math.min(x.length(i), y.length(j)); k++) {
            int order =
                    compare(
                            element,
                            x.elements(),
                            x.offsets()[i] + k,
                            y.elements(),
                            y.offsets()[j] + k);
            if (order != 0) {
                return order;
            }
        }
        return Integer.compare(x.length(i), y.length(j));
    }

    private static int compareTuples(DataType type, TupleVector x, int i, TupleVector y, int j) {
        for (int k = 0; k < x.fields().size(); k++) {
            int order = compare(type.elements().get(k), x.fields().get(k), i, y.fields().get(k), j);
            if (order != 0) {
                return order;
            }
        }
        return 0;
    }
}
