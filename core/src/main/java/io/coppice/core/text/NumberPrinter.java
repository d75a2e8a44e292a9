package io.coppice.core.text;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;

/// Prints integers, floats, decimals and UUIDs as ClickHouse does.
public final class NumberPrinter {
    private static final byte[] PAIRS = new byte[200];
    private static final String HEX = "0123456789abcdef";
    private static final int MOST_BINARY_PLACES = 89;
    private static final long[] POWERS_OF_FIVE = new long[28];

    static {
        for (int i = 0; i < 100; i++) {
            PAIRS[2 * i] = (byte) ('0' + i / 10);
            PAIRS[2 * i + 1] = (byte) ('0' + i % 10);
        }
        for (int i = 0; i < POWERS_OF_FIVE.length; i++) {
            POWERS_OF_FIVE[i] = Math.powExact(5L, i);
        }
    }

    private NumberPrinter() {}

    public static void signed(TextBuffer out, long value) {
        if (value < 0) {
            out.append('-');
        }
        unsigned(out, value < 0 ? -value : value);
    }

    public static void unsigned(TextBuffer out, long value) {
        if (value < 0) {
            long head = (value >>> 1) / 5;
            padded(out, head, digitCount(head));
            out.append((byte) ('0' + (value - head * 10)));
        } else {
            padded(out, value, digitCount(value));
        }
    }

    /// The number of decimal digits of a value that is not negative.
    public static int digitCount(long value) {
        int guess = ((64 - Long.numberOfLeadingZeros(value | 1)) * 1233) >>> 12;
        return (value | 1) >= PowersOfTen.of(guess) ? guess + 1 : guess;
    }

    /// The last `width` digits of a value that is not negative, with leading zeros.
    public static void padded(TextBuffer out, long value, int width) {
        byte[] bytes = out.reserve(width);
        int start = out.size();
        int position = start + width;
        long rest = value;
        while (position - start >= 2) {
            long head = rest / 100;
            position -= 2;
            pair(bytes, position, (int) (rest - head * 100));
            rest = head;
        }
        if (position > start) {
            bytes[start] = (byte) ('0' + rest % 10);
        }
        out.resize(start + width);
    }

    /// Writes 0 to 99 as two digits.
    public static void pair(byte[] bytes, int position, int value) {
        bytes[position] = PAIRS[2 * value];
        bytes[position + 1] = PAIRS[2 * value + 1];
    }

    /// A decimal without the zeros at the end of its fraction.
    public static void decimal(TextBuffer out, long unscaled, int scale) {
        if (scale > 18 || unscaled == Long.MIN_VALUE) {
            out.append(BigDecimal.valueOf(unscaled, scale).stripTrailingZeros().toPlainString());
            return;
        }
        if (unscaled < 0) {
            out.append('-');
        }
        long magnitude = Math.abs(unscaled);
        long whole = magnitude / PowersOfTen.of(scale);
        long fraction = magnitude - whole * PowersOfTen.of(scale);
        unsigned(out, whole);
        if (fraction != 0) {
            int digits = scale;
            while (fraction % 10 == 0) {
                fraction /= 10;
                digits--;
            }
            padded(out.append('.'), fraction, digits);
        }
    }

    public static void decimal(TextBuffer out, long high, long low, int scale) {
        if (high == low >> 63) {
            decimal(out, low, scale);
            return;
        }
        BigInteger unscaled = Int128.toBig(high, low);
        out.append(new BigDecimal(unscaled, scale).stripTrailingZeros().toPlainString());
    }

    /// The shortest text that reads back as the same Float64.
    public static void float64(TextBuffer out, double value) {
        if (printedAsWordOrInteger(out, value, 1e15)) {
            return;
        }
        double magnitude = Math.abs(value);
        if (magnitude >= 1e-3 && magnitude < 1e9) {
            // Two decimals of at most 15 digits never round to one double, so this one is shortest.
            long millionths = (long) (magnitude * 1e6 + 0.5);
            if (millionths / 1e6 == magnitude) {
                decimal(out, value < 0 ? -millionths : millionths, 6);
                return;
            }
        }
        if (printedShortest(out, value)) {
            return;
        }
        String digits = Double.toString(magnitude);
        if (magnitude < Double.MIN_NORMAL) {
            String single = oneDigit(magnitude);
            digits = Double.parseDouble(single) == magnitude ? single : digits;
        }
        layOut(out, value < 0, digits);
    }

    /// The Schubfach method, for the usual magnitudes, at which 128 bits hold its products exactly.
    /// Of the decimals that read back as the value, it takes the shortest, and of those the
    /// nearest.
    private static boolean printedShortest(TextBuffer out, double value) {
        long bits = Double.doubleToRawLongBits(value);
        long fraction = bits & ((1L << 52) - 1);
        int places = 1075 - ((int) (bits >>> 52) & 0x7FF);
        // Below a power of two the doubles lie closer.
        if (places < 1 || places > MOST_BINARY_PLACES || fraction == 0) {
            return false;
        }
        // With this many digits after the point, neighbouring doubles are 1 to 10 units apart.
        int scale = ((places * 78_913) >> 18) + 1;
        long quarters = 4 * (fraction | 1L << 52);
        long middle = scaled(quarters, places, scale);
        long least = scaled(quarters - 2, places, scale) + (bits & 1);
        long most = scaled(quarters + 2, places, scale) - (bits & 1);
        long below = middle >> 2;
        long shorter = below / 10 * 10;
        long digits;
        if (least <= 4 * shorter || 4 * (shorter + 10) <= most) {
            digits = least <= 4 * shorter ? shorter : shorter + 10;
        } else {
            boolean nearerAbove = (middle & 3) + (below & 1) > 2;
            digits =
                    least > 4 * below || (nearerAbove && 4 * (below + 1) <= most)
                            ? below + 1
                            : below;
        }
        layOut(out, value < 0, digits, -scale);
        return true;
    }

    /// `number / 2^places * 10^scale`, with its last bit set if that is not whole.
    private static long scaled(long number, int places, int scale) {
        int shift = places - scale;
        long low = number * POWERS_OF_FIVE[scale];
        return Math.multiplyHigh(number, POWERS_OF_FIVE[scale]) << -shift
                | low >>> shift
                | Long.signum(low & ((1L << shift) - 1));
    }

    /// The shortest text that reads back as the same Float32.
    public static void float32(TextBuffer out, float value) {
        if (printedAsWordOrInteger(out, value, 1e7)) {
            return;
        }
        float magnitude = Math.abs(value);
        String digits = Float.toString(magnitude);
        if (magnitude < Float.MIN_NORMAL) {
            String single = oneDigit(magnitude);
            digits = Float.parseFloat(single) == magnitude ? single : digits;
        }
        layOut(out, value < 0, digits);
    }

    // Java prints at least two digits, and among the tiniest floats one may be enough.
    private static String oneDigit(double magnitude) {
        return new BigDecimal(magnitude).round(new MathContext(1)).toString();
    }

    private static boolean printedAsWordOrInteger(TextBuffer out, double value, double limit) {
        if (Double.isNaN(value)) {
            out.append("nan");
        } else if (Double.isInfinite(value)) {
            out.append(value < 0 ? "-inf" : "inf");
        } else if (value == 0) {
            out.append(1 / value < 0 ? "-0" : "0");
        } else if (Math.abs(value) < limit && value == Math.rint(value)) {
            signed(out, (long) value);
        } else {
            return false;
        }
        return true;
    }

    private static void layOut(TextBuffer out, boolean negative, String javaText) {
        int marker = javaText.indexOf('E');
        int end = marker < 0 ? javaText.length() : marker;
        int exponent = marker < 0 ? 0 : Integer.parseInt(javaText, end + 1, javaText.length(), 10);
        long digits = 0;
        for (int i = 0; i < end; i++) {
            if (javaText.charAt(i) == '.') {
                exponent -= end - i - 1;
            } else {
                digits = digits * 10 + (javaText.charAt(i) - '0');
            }
        }
        layOut(out, negative, digits, exponent);
    }

    private static void layOut(TextBuffer out, boolean negative, long significand, int power) {
        long digits = significand;
        int exponent = power;
        while (digits % 10 == 0) {
            digits /= 10;
            exponent++;
        }
        if (negative) {
            out.append('-');
        }
        int count = digitCount(digits);
        int point = count + exponent;
        if (point > 21 || point < -5) {
            decimal(out, digits, count - 1);
            signed(out.append('e'), point - 1);
        } else if (exponent >= 0) {
            padded(out, digits, count);
            padded(out, 0, exponent);
        } else if (point > 0) {
            decimal(out, digits, -exponent);
        } else {
            padded(out.append("0."), digits, -exponent);
        }
    }

    public static void uuid(TextBuffer out, long high, long low) {
        byte[] bytes = out.reserve(36);
        int position = out.size();
        for (int digit = 0; digit < 32; digit++) {
            if (digit == 8 || digit == 12 || digit == 16 || digit == 20) {
                bytes[position++] = '-';
            }
            long word = digit < 16 ? high : low;
            bytes[position++] = (byte) HEX.charAt((int) (word >>> (60 - 4 * (digit & 15))) & 15);
        }
        out.resize(position);
    }
}
