package io.coppice.postgres.type;

import io.coppice.core.text.NumberPrinter;
import io.coppice.core.text.PowersOfTen;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.DataType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;

/// The stored form of a [Numeric]: a key, and then the scale in two bytes, big-endian.
///
/// Keys order as the values do, equal values have equal keys, and no key starts another. So
/// statistics and sorts need only the bytes. For a positive `0.d1 d2 ... × 100^weight` the key is:
///
/// | bytes | hold |
/// |---|---|
/// | `0x82` to `0xDC` | a weight from -30 to 60, plus `0xA0` |
/// | or `0x81` or `0xF0`, and three more | a lesser or a greater weight, plus 2^23 |
/// | one for each digit in base 100, without the last zeros | twice the digit, plus 1 if another follows |
///
/// Zero is `0x80`, infinity `0xF8` and NaN `0xF9`. A negative value has all bits of the key
/// flipped.
public final class NumericBytes {
    public static final int SCALE_BYTES = 2;

    private static final int ZERO = 0x80;
    private static final int TINY = 0x81;
    private static final int WEIGHT_BIAS = 0xA0;
    private static final int HUGE = 0xF0;
    private static final int INFINITY = 0xF8;
    private static final int NAN = 0xF9;
    private static final int LEAST_WEIGHT = -30;
    private static final int GREATEST_WEIGHT = 60;
    private static final int LONG_WEIGHT_BIAS = 1 << 23;

    private NumericBytes() {}

    public static void encode(Numeric value, TextBuffer out) {
        int start = out.size();
        if (!value.isFinite() || value.signum() == 0) {
            out.append((byte) (value.isNaN() ? NAN : value.isFinite() ? ZERO : INFINITY));
        } else if (value.isSmall()) {
            smallDigits(value, out);
        } else {
            bigDigits(value, out);
        }
        byte[] bytes = out.bytes();
        for (int at = value.signum() < 0 ? start : out.size(); at < out.size(); at++) {
            bytes[at] = (byte) ~bytes[at];
        }
        out.append((byte) (value.scale() >> 8)).append((byte) value.scale());
    }

    public static byte[] of(Numeric value) {
        TextBuffer out = new TextBuffer();
        encode(value, out);
        return out.toByteArray();
    }

    private static void smallDigits(Numeric value, TextBuffer out) {
        long rest = Math.abs(value.unscaled()) * (value.scale() % 2 == 0 ? 1 : 10);
        int count = (NumberPrinter.digitCount(rest) + 1) / 2;
        weight(count - (value.scale() + 1) / 2, out);
        for (; rest % 100 == 0; rest /= 100) {
            count--;
        }
        byte[] bytes = out.reserve(count);
        int last = out.size() + count - 1;
        for (int at = last; at >= out.size(); at--, rest /= 100) {
            bytes[at] = (byte) (2 * (rest % 100) + 1);
        }
        bytes[last]--;
        out.resize(last + 1);
    }

    private static void bigDigits(Numeric value, TextBuffer out) {
        String digits = value.exact().unscaledValue().abs() + (value.scale() % 2 == 0 ? "" : "0");
        String pairs = digits.length() % 2 == 0 ? digits : "0" + digits;
        weight(pairs.length() / 2 - (value.scale() + 1) / 2, out);
        int end = pairs.length();
        while (pairs.startsWith("00", end - 2)) {
            end -= 2;
        }
        for (int at = 0; at < end; at += 2) {
            out.append(
                    (byte) (2 * Integer.parseInt(pairs, at, at + 2, 10) + (at + 2 < end ? 1 : 0)));
        }
    }

    private static void weight(int weight, TextBuffer out) {
        if (weight >= LEAST_WEIGHT && weight <= GREATEST_WEIGHT) {
            out.append((byte) (WEIGHT_BIAS + weight));
            return;
        }
        int biased = weight + LONG_WEIGHT_BIAS;
        out.append((byte) (weight < 0 ? TINY : HUGE))
                .append((byte) (biased >> 16))
                .append((byte) (biased >> 8))
                .append((byte) biased);
    }

    /// No bytes at all, as may lie under a NULL, are read as zero.
    public static void decode(byte[] bytes, int from, int to, Numeric out) {
        if (to - from <= SCALE_BYTES) {
            out.set(0, 0);
            return;
        }
        int end = to - SCALE_BYTES;
        int scale = (bytes[end] & 0xFF) << 8 | (bytes[end + 1] & 0xFF);
        int flip = bytes[from] >= 0 ? 0xFF : 0;
        int sign = flip == 0 ? 1 : -1;
        int head = (bytes[from] & 0xFF) ^ flip;
        if (head == ZERO) {
            out.set(0, scale);
            return;
        }
        if (head >= INFINITY) {
            out.setSpecial(head == NAN ? Double.NaN : sign * Double.POSITIVE_INFINITY);
            return;
        }
        int at = from + 1;
        int weight = head - WEIGHT_BIAS;
        if (head == TINY || head == HUGE) {
            for (weight = 0; at < from + 4; at++) {
                weight = weight << 8 | ((bytes[at] & 0xFF) ^ flip);
            }
            weight -= LONG_WEIGHT_BIAS;
        }
        int zeros = 2 * (weight - (end - at)) + scale;
        if (2 * weight + scale < DataType.MAX_LONG_PRECISION) {
            long digits = 0;
            for (; at < end; at++) {
                digits = 100 * digits + (((bytes[at] & 0xFF) ^ flip) >> 1);
            }
            out.set(sign * (zeros < 0 ? digits / 10 : digits * PowersOfTen.of(zeros)), scale);
            return;
        }
        StringBuilder digits = new StringBuilder(sign < 0 ? "-" : "");
        for (; at < end; at++) {
            int pair = ((bytes[at] & 0xFF) ^ flip) >> 1;
            digits.append(pair / 10).append(pair % 10);
        }
        out.set(new BigDecimal(new BigInteger(digits.toString()), scale - zeros).setScale(scale));
    }

    /// The value of a key, at the least scale that holds it.
    public static Numeric ofKey(byte[] key) {
        Numeric value = new Numeric();
        byte[] bytes = Arrays.copyOf(key, key.length + SCALE_BYTES);
        int head = (key[0] >= 0 ? ~key[0] : key[0]) & 0xFF;
        int scale =
                head == TINY
                        ? Numeric.MOST_SCALE + 1
                        : 2 * (key.length + Math.max(0, WEIGHT_BIAS - head));
        bytes[key.length] = (byte) (scale >> 8);
        bytes[key.length + 1] = (byte) scale;
        decode(bytes, 0, bytes.length, value);
        return value.trim();
    }

    /// The length of the key that some bytes start with, or -1 if they end inside it.
    public static int keyLength(byte[] bytes) {
        if (bytes.length == 0) {
            return -1;
        }
        int flip = bytes[0] >= 0 ? 0xFF : 0;
        int head = (bytes[0] & 0xFF) ^ flip;
        if (head == ZERO || head >= INFINITY) {
            return 1;
        }
        for (int at = head == TINY || head == HUGE ? 4 : 1; at < bytes.length; at++) {
            if (((bytes[at] ^ flip) & 1) == 0) {
                return at + 1;
            }
        }
        return -1;
    }
}
