package io.coppice.core.text;

import java.math.BigInteger;

/// Signed 128-bit integers, held as a high and a low word.
public final class Int128 {
    private Int128() {}

    public static BigInteger toBig(long high, long low) {
        if (fitsLong(high, low)) {
            return BigInteger.valueOf(low);
        }
        return BigInteger.valueOf(high).shiftLeft(64).add(unsigned(low));
    }

    public static BigInteger unsigned(long word) {
        BigInteger value = BigInteger.valueOf(word & Long.MAX_VALUE);
        return word < 0 ? value.setBit(63) : value;
    }

    public static long high(BigInteger value) {
        return value.shiftRight(64).longValue();
    }

    public static boolean fitsLong(long high, long low) {
        return high == low >> 63;
    }

    public static int compare(long high, long low, long otherHigh, long otherLow) {
        return high != otherHigh
                ? Long.compare(high, otherHigh)
                : Long.compareUnsigned(low, otherLow);
    }
}
