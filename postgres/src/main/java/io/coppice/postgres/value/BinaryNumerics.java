package io.coppice.postgres.value;

import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.DataType;
import io.coppice.postgres.type.Numeric;
import io.coppice.postgres.wire.BigEndian;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.nio.ByteBuffer;

/// A `numeric` in PostgreSQL's binary format: the count of its digits in base 10,000, the power of
/// the first, the sign, the scale, and the digits. Those are its decimal text in groups of four
/// from the point.
final class BinaryNumerics {
    private static final int NEGATIVE = 0x4000;
    private static final int NAN = 0xC000;
    private static final int INFINITY = 0xD000;
    private static final int MINUS_INFINITY = 0xF000;

    private BinaryNumerics() {}

    static Encoder encoder(DataType type) {
        Numeric value = new Numeric();
        TextBuffer text = new TextBuffer();
        return (vector, row, out) -> {
            if (!value.load(type, vector, row).isFinite()) {
                BigEndian.int32(out, 0);
                BigEndian.int16(
                        out, value.isNaN() ? NAN : value.signum() > 0 ? INFINITY : MINUS_INFINITY);
                // The scale means nothing here, and is the one that PostgreSQL sends.
                BigEndian.int16(out, value.isNaN() ? 0 : 32);
                return;
            }
            text.clear();
            value.print(text);
            int scale = value.scale();
            int start = text.bytes()[0] == '-' ? 1 : 0;
            int point = text.size() - (scale > 0 ? scale + 1 : 0);
            int highest = (point - start - 1) / 4;
            int lowest = -Math.ceilDiv(scale, 4);
            while (highest >= lowest && group(text, start, point, highest) == 0) {
                highest--;
            }
            while (lowest <= highest && group(text, start, point, lowest) == 0) {
                lowest++;
            }
            BigEndian.int16(out, highest - lowest + 1);
            BigEndian.int16(out, highest < lowest ? 0 : highest);
            BigEndian.int16(out, start == 1 ? NEGATIVE : 0);
            BigEndian.int16(out, scale);
            for (int power = highest; power >= lowest; power--) {
                BigEndian.int16(out, group(text, start, point, power));
            }
        };
    }

    private static int group(TextBuffer text, int start, int point, int power) {
        int first = point - 4 * (power + 1) + (power < 0 ? 1 : 0);
        int group = 0;
        for (int i = first; i < first + 4; i++) {
            group = 10 * group + (i >= start && i < text.size() ? text.bytes()[i] - '0' : 0);
        }
        return group;
    }

    /// Reads a value into a register.
    static Numeric read(ByteBuffer in, Numeric out) {
        int groups = in.getChar();
        int power = in.getShort();
        int sign = in.getChar();
        int scale = in.getChar();
        if (sign == NAN || sign == INFINITY || sign == MINUS_INFINITY) {
            return out.setSpecial(
                    sign == NAN
                            ? Double.NaN
                            : sign == INFINITY
                                    ? Double.POSITIVE_INFINITY
                                    : Double.NEGATIVE_INFINITY);
        }
        BinaryInput.require((sign == 0 || sign == NEGATIVE) && scale <= Numeric.MOST_SCALE);
        BigDecimal value =
                new BigDecimal(digits(in, groups), 4 * (groups - 1 - power))
                        .setScale(scale, RoundingMode.DOWN);
        return out.set(sign == 0 ? value : value.negate());
    }

    /// By halves, so that a very long number takes less than quadratic time.
    private static BigInteger digits(ByteBuffer in, int groups) {
        if (groups > 4) {
            return digits(in, groups - groups / 2)
                    .multiply(BigInteger.TEN.pow(groups / 2 * 4))
                    .add(digits(in, groups / 2));
        }
        long value = 0;
        for (int i = 0; i < groups; i++) {
            int group = in.getChar();
            BinaryInput.require(group < 10_000);
            value = 10_000 * value + group;
        }
        return BigInteger.valueOf(value);
    }
}
