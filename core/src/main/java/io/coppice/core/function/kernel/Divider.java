package io.coppice.core.function.kernel;

import io.coppice.core.text.Int128;
import java.math.BigInteger;

/// Unsigned division by a constant, as a multiplication by its reciprocal (Granlund and
/// Montgomery).
public record Divider(long reciprocal, int firstShift, int secondShift) {
    /// For an unsigned divisor other than zero.
    public static Divider by(long divisor) {
        int bits = 64 - Long.numberOfLeadingZeros(divisor - 1);
        BigInteger big = Int128.unsigned(divisor);
        long reciprocal =
                BigInteger.ONE.shiftLeft(bits).subtract(big).shiftLeft(64).divide(big).longValue()
                        + 1;
        return new Divider(reciprocal, Math.min(bits, 1), Math.max(bits - 1, 0));
    }

    public long unsigned(long dividend) {
        long high = Math.unsignedMultiplyHigh(reciprocal, dividend);
        return (high + ((dividend - high) >>> firstShift)) >>> secondShift;
    }

    /// A signed dividend, rounded towards zero.
    public long truncated(long dividend) {
        long sign = dividend >> 63;
        return (unsigned((dividend ^ sign) - sign) ^ sign) - sign;
    }

    /// A signed dividend, rounded down.
    public long floored(long dividend) {
        long sign = dividend >> 63;
        return unsigned(dividend ^ sign) ^ sign;
    }
}
