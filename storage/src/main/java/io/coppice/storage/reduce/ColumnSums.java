package io.coppice.storage.reduce;

import io.coppice.core.function.kernel.BigNumbers;
import io.coppice.core.function.kernel.Exact;
import io.coppice.core.function.kernel.RowKernels;
import io.coppice.core.text.Int128;
import io.coppice.core.type.BigNumberType;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.type.Lane;
import io.coppice.core.vector.DoubleVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.core.vector.Vectors;
import io.coppice.core.vector.WideVector;
import java.math.BigInteger;
import java.util.BitSet;

/// Adds up runs of a column's rows in the column's own type, passing over NULLs.
final class ColumnSums {
    private ColumnSums() {}

    /// A row for each run. Run `i` is the rows from `starts[i]` up to `starts[i + 1]`.
    ///
    /// @param unfit gets the runs whose sum the type cannot hold, and whose result means nothing
    static Vector of(
            DataType type, Vector values, int[] starts, int count, BitSet unfit, Scratch scratch) {
        VectorBuilder sums = new VectorBuilder(type, count, scratch);
        WideVector exact =
                type.isFloat() || type.isBigNumber() ? null : Exact.widened(type, values, scratch);
        for (int run = 0; run < count; run++) {
            int row = starts[run];
            int end = starts[run + 1];
            while (row < end && values.isNull(row)) {
                row++;
            }
            if (row == end) {
                sums.appendNull();
            } else if (row + 1 == end) {
                sums.appendRow(values, row);
            } else if (type.base() instanceof BigNumberType big) {
                if (!addBig(big, values, row, end, sums)) {
                    unfit.set(run);
                }
            } else if (!(exact == null
                    ? addFloats((DoubleVector) values, row, end, sums)
                    : addExactly(values, exact, row, end, sums))) {
                unfit.set(run);
            }
        }
        return sums.build();
    }

    /// The rows of some sums that are neither zero nor NULL.
    static long[] nonZero(DataType type, Vector sums, Scratch scratch) {
        return type.isBigNumber()
                ? RowKernels.truths(
                                sums.size(),
                                scratch,
                                row ->
                                        !sums.isNull(row)
                                                && BigNumbers.unscaled(type, sums, row).signum()
                                                        != 0)
                        .bits()
                : Vectors.trueRows(sums, scratch);
    }

    /// Floats round as they are added, but not so coarsely that a count would be lost.
    private static boolean addFloats(DoubleVector values, int from, int to, VectorBuilder sums) {
        double sum = 0;
        boolean finite = true;
        for (int row = from; row < to; row++) {
            double value = values.isNull(row) ? 0 : values.values()[row];
            sum += value;
            finite &= Double.isFinite(value);
        }
        double stored = sums.type().kind() == Kind.FLOAT32 ? (float) sum : sum;
        sums.appendDouble(stored);
        return !finite || Math.abs(stored - sum) < 0.5;
    }

    private static boolean addBig(
            BigNumberType type, Vector values, int from, int to, VectorBuilder sums) {
        BigInteger sum = BigInteger.ZERO;
        for (int row = from; row < to; row++) {
            sum = values.isNull(row) ? sum : sum.add(BigNumbers.unscaled(sums.type(), values, row));
        }
        sums.appendBytes(type.encode(sum), 0, type.width());
        return type.holds(sum);
    }

    private static boolean addExactly(
            Vector values, WideVector exact, int from, int to, VectorBuilder sums) {
        long[] highs = exact.high();
        long[] lows = exact.low();
        long top = 0;
        long high = 0;
        long low = 0;
        for (int row = from; row < to; row++) {
            if (!values.isNull(row)) {
                low += lows[row];
                long after = high + highs[row] + RowKernels.below(low, lows[row]);
                top += ((high ^ after) & (highs[row] ^ after)) < 0 ? highs[row] >> 63 | 1 : 0;
                high = after;
            }
        }
        DataType type = sums.type();
        if (type.lane() == Lane.WIDE) {
            sums.appendWide(high, low);
            return top == 0 && Int128.hasAtMostDigits(high, low, type.precision());
        }
        sums.appendLong(low);
        return type.ordersUnsigned()
                ? high == 0
                : Int128.fitsLong(high, low) && low >= type.minValue() && low <= type.maxValue();
    }
}
