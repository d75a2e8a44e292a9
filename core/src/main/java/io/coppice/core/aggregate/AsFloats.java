package io.coppice.core.aggregate;

import io.coppice.core.function.kernel.BigNumbers;
import io.coppice.core.function.kernel.RowKernels;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Lane;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.WideVector;

/// Numbers of any type as the nearest `double`s.
final class AsFloats {
    private AsFloats() {}

    static double[] of(DataType type, Vector numbers, Scratch scratch) {
        if (type.isFloat()) {
            return numbers.doubles(scratch);
        }
        double[] floats = scratch.doubles(numbers.size());
        double unit = Math.pow(10, type.scale());
        if (type.lane() == Lane.WIDE) {
            WideVector wide = numbers.asWide(scratch);
            for (int i = 0; i < wide.size(); i++) {
                floats[i] = ofWide(wide.high()[i], wide.low()[i]) / unit;
            }
        } else {
            long[] values = numbers.longs(scratch);
            long sign = type.ordersUnsigned() ? 0 : -1;
            for (int i = 0; i < numbers.size(); i++) {
                floats[i] = ofWide(values[i] >> 63 & sign, values[i]) / unit;
            }
        }
        return floats;
    }

    /// Hands big numbers to an accumulator of floats.
    static Accumulator before(DataType type, Accumulator ofFloats) {
        return new Forwarding(ofFloats) {
            @Override
            public void add(int[] groups, Vector[] arguments, int rows, Scratch scratch) {
                Vector values = arguments[0].flat(scratch);
                Vector floats =
                        RowKernels.doubles(
                                rows,
                                scratch,
                                row -> BigNumbers.at(type, values, row).doubleValue());
                inner.add(groups, new Vector[] {floats}, rows, scratch);
            }
        };
    }

    static double ofWide(long high, long low) {
        return high == low >> 63
                ? (double) low
                : ((double) high * 0x1p64 + (double) (low >>> 11) * 0x1p11)
                        + (double) (low & 0x7FF);
    }
}
