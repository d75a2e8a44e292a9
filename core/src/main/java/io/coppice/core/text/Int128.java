package io.coppice.core.text;

import java.math.BigInteger;

/// Signed 128-bit integers, held as a high and a low word.
public final class Int128 {
    private static final long[] POWER_HIGHS = new long[39];
    private static final long[] POWER_LOWS = new long[39];

    static {
        for (int i = 0; i < POWER_LOWS.length; i++) {
            BigInteger power = BigInteger.TEN.pow(i);
            POWER_HIGHS[i] = high(power);
            POWER_LOWS[i] = power.longValue();
        }
    }

    private Int128() {}

    /// Whether a decimal of this precision, at most 38, holds the number.
    public static boolean hasAtMostDigits(long high, long low, int digits) {
        return compare(high, low, POWER_HIGHS[digits], POWER_LOWS[digits]) < 0
                && compare(high, low, ~POWER_HIGHS[digits], -POWER_LOWS[digits]) > 0;
    }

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
