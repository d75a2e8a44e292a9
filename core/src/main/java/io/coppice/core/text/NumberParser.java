package io.coppice.core.text;

import java.nio.charset.StandardCharsets;

/// Reads a whole byte range as a number, a Bool or a UUID. A method answers whether the text was
/// valid and in range, and leaves the result in the parser, so one parser serves one thread.
public final class NumberParser {
    private static final long UNSIGNED_TENTH = Long.divideUnsigned(-1L, 10);

    private static final byte[] HEX_VALUES = new byte[256];

    static {
        for (int i = 0; i < HEX_VALUES.length; i++) {
            HEX_VALUES[i] = (byte) Character.digit(i, 16);
        }
    }

    private long low;
    private long high;
    private double real;
    private int exponent;

    /// The last integer, Bool or narrow decimal; the low word of a wide decimal or a UUID.
    public long value() {
        return low;
    }

    public long high() {
        return high;
    }

    public double real() {
        return real;
    }

    /// An integer within `[min, max]`.
    public boolean signed(byte[] text, int from, int to, long min, long max) {
        if (from == to) {
            return false;
        }
        boolean negative = text[from] == '-';
        if (!digits(text, negative || text[from] == '+' ? from + 1 : from, to)) {
            return false;
        }
        if (low < 0 && !(negative && low == Long.MIN_VALUE)) {
            return false;
        }
        low = negative ? -low : low;
        return low >= min && low <= max;
    }

    /// An integer from 0 to 2^64 - 1.
    public boolean unsigned(byte[] text, int from, int to) {
        if (from < to && text[from] == '-') {
            return digits(text, from + 1, to) && low == 0;
        }
        return digits(text, from < to && text[from] == '+' ? from + 1 : from, to);
    }

    private boolean digits(byte[] text, int from, int to) {
        long value = 0;
        int safeEnd = to - from > 18 ? from + 18 : to;
        int invalid = 0;
        for (int i = from; i < safeEnd; i++) {
            int digit = text[i] - '0';
            invalid |= digit | (9 - digit);
            value = value * 10 + digit;
        }
        for (int i = safeEnd; i < to; i++) {
            int digit = text[i] - '0';
            invalid |= digit | (9 - digit);
            if (value < 0 || value > UNSIGNED_TENTH || (value == UNSIGNED_TENTH && digit > 5)) {
                return false;
            }
            value = value * 10 + digit;
        }
        low = value;
        return invalid >= 0 && from < to;
    }

    /// A Float64, rounded correctly; `nan`, `inf` and `infinity` in any case. Digits too large for
    /// the type are out of range.
    public boolean float64(byte[] text, int from, int to) {
        return floating(text, from, to, false);
    }

    public boolean float32(byte[] text, int from, int to) {
        return floating(text, from, to, true);
    }

    private boolean floating(byte[] text, int from, int to, boolean single) {
        if (from == to) {
            return false;
        }
        boolean negative = text[from] == '-';
        int start = negative || text[from] == '+' ? from + 1 : from;
        int position = start;
        int point = -1;
        long mantissa = 0;
        for (; position < to; position++) {
            int digit = text[position] - '0';
            if (digit >= 0 && digit <= 9) {
                mantissa = mantissa * 10 + digit;
            } else if (text[position] == '.' && point < 0) {
                point = position;
            } else {
                break;
            }
        }
        int count = position - start - (point < 0 ? 0 : 1);
        if (count == 0) {
            return word(text, start, to, negative);
        }
        if (!exponent(text, position, to)) {
            return false;
        }
        int power = exponent - (point < 0 ? 0 : position - point - 1);
        if (count <= 18
                && mantissa < 1L << (single ? 24 : 53)
                && Math.abs(power) <= (single ? 10 : 22)) {
            // Both operands are exact, so the one operation rounds correctly.
            double scale = PowersOfTen.asDouble(Math.abs(power));
            double magnitude = power < 0 ? (double) mantissa / scale : (double) mantissa * scale;
            magnitude = single ? (float) magnitude : magnitude;
            real = negative ? -magnitude : magnitude;
            return true;
        }
        int zeros = 0;
        for (int i = start; i < position && (text[i] == '0' || text[i] == '.'); i++) {
            zeros += text[i] == '0' ? 1 : 0;
        }
        if (!single
                && count - zeros <= 18
                && Math.abs(power) <= 22
                && scaledClearly(mantissa, power)) {
            real = negative ? -real : real;
            return true;
        }
        String checked = new String(text, from, to - from, StandardCharsets.ISO_8859_1);
        real = single ? Float.parseFloat(checked) : Double.parseDouble(checked);
        return !Double.isInfinite(real);
    }

    /// Computes a number of more digits than a double holds, as a rough value and a far smaller
    /// correction. Answers false if the sum lies too near the middle of two doubles to tell.
    private boolean scaledClearly(long mantissa, int power) {
        double scale = PowersOfTen.asDouble(Math.abs(power));
        double upper = (double) mantissa;
        double lower = (double) (mantissa - (long) upper);
        double rough = power < 0 ? upper / scale : upper * scale;
        double correction =
                power < 0
                        ? (Math.fma(-rough, scale, upper) + lower) / scale
                        : Math.fma(upper, scale, -rough) + lower * scale;
        double doubt = rough * 0x1p-90;
        real = rough + (correction + doubt);
        return real == rough + (correction - doubt);
    }

    private boolean word(byte[] text, int from, int to, boolean negative) {
        if (isWord(text, from, to, "nan")) {
            real = Double.NaN;
            return true;
        }
        real = negative ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY;
        return isWord(text, from, to, "inf") || isWord(text, from, to, "infinity");
    }

    private boolean exponent(byte[] text, int from, int to) {
        exponent = 0;
        if (from == to) {
            return true;
        }
        if ((text[from] | 0x20) != 'e' || !signed(text, from + 1, to, -99_999, 99_999)) {
            return false;
        }
        exponent = (int) low;
        return true;
    }

    /// A decimal as its unscaled 128-bit value. Digits past the scale are cut off, and more than
    /// `precision - scale` whole digits are out of range.
    public boolean decimal(byte[] text, int from, int to, int precision, int scale) {
        return decimal(text, from, to, precision, scale, false);
    }

    /// The same, with a choice.
    ///
    /// @param rounds whether digits past the scale are rounded instead, with a half away from zero
    public boolean decimal(
            byte[] text, int from, int to, int precision, int scale, boolean rounds) {
        if (from == to) {
            return false;
        }
        boolean negative = text[from] == '-';
        int start = negative || text[from] == '+' ? from + 1 : from;
        int end = start;
        int point = -1;
        for (; end < to; end++) {
            if (text[end] == '.' && point < 0) {
                point = end;
            } else if (text[end] < '0' || text[end] > '9') {
                break;
            }
        }
        if (end - start == (point < 0 ? 0 : 1) || !exponent(text, end, to)) {
            return false;
        }
        int wanted = (point < 0 ? end : point) - start + exponent + scale;
        long upper = 0;
        long lower = 0;
        int significant = 0;
        int position = start;
        for (int i = 0; i < wanted; i++) {
            position += position == point ? 1 : 0;
            int digit = position < end ? text[position++] - '0' : 0;
            if ((significant > 0 || digit != 0) && ++significant > precision) {
                return false;
            }
            long shifted = lower * 10;
            if (significant > 18) {
                upper = upper * 10 + Math.unsignedMultiplyHigh(lower, 10);
                upper += Long.compareUnsigned(shifted + digit, shifted) < 0 ? 1 : 0;
            }
            lower = shifted + digit;
        }
        position += position == point ? 1 : 0;
        if (rounds && wanted >= 0 && position < end && text[position] >= '5') {
            upper += ++lower == 0 ? 1 : 0;
            if (!Int128.hasAtMostDigits(upper, lower, precision)) {
                return false;
            }
        }
        low = negative ? -lower : lower;
        high = negative ? ~upper + (lower == 0 ? 1 : 0) : upper;
        return true;
    }

    /// `true`, `t`, `yes`, `y`, `on`, `1` and their opposites, in any case.
    public boolean bool(byte[] text, int from, int to) {
        if (to - from == 1) {
            int letter = text[from] | 0x20;
            low = text[from] == '1' || letter == 't' || letter == 'y' ? 1 : 0;
            return low == 1 || text[from] == '0' || letter == 'f' || letter == 'n';
        }
        boolean yes =
                isWord(text, from, to, "true")
                        || isWord(text, from, to, "yes")
                        || isWord(text, from, to, "on");
        low = yes ? 1 : 0;
        return yes
                || isWord(text, from, to, "false")
                || isWord(text, from, to, "no")
                || isWord(text, from, to, "off");
    }

    /// 32 hexadecimal digits, with all four dashes or none.
    public boolean uuid(byte[] text, int from, int to) {
        boolean dashes = to - from == 36;
        if (!dashes && to - from != 32) {
            return false;
        }
        int gap = dashes ? 1 : 0;
        if (dashes
                && (text[from + 8] != '-'
                        || text[from + 13] != '-'
                        || text[from + 18] != '-'
                        || text[from + 23] != '-')) {
            return false;
        }
        long first = hex(text, from, 8);
        long second = hex(text, from + 8 + gap, 4) << 16 | hex(text, from + 12 + 2 * gap, 4);
        long third = hex(text, from + 16 + 3 * gap, 4) << 16 | hex(text, from + 20 + 4 * gap, 4);
        long fourth = hex(text, to - 8, 8);
        high = first << 32 | second;
        low = third << 32 | fourth;
        return (first | second | third | fourth) >= 0;
    }

    /// Up to eight hexadecimal digits, or a negative number.
    public static long hex(byte[] text, int from, int count) {
        long value = 0;
        for (int i = 0; i < count; i++) {
            value = value << 4 | HEX_VALUES[text[from + i] & 0xFF];
        }
        return value;
    }

    /// Whether the range spells a lower-case word, in any case.
    public static boolean isWord(byte[] text, int from, int to, String word) {
        if (to - from != word.length()) {
            return false;
        }
        for (int i = 0; i < word.length(); i++) {
            if ((text[from + i] | 0x20) != word.charAt(i)) {
                return false;
            }
        }
        return true;
    }
}
