package io.coppice.formats.block;

import io.coppice.core.text.Int128;
import io.coppice.core.text.Words;
import io.coppice.core.type.BigNumberType;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.DoubleVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.WideVector;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/// Makes vectors of values of one width that lie end to end, and refuses those that their type does
/// not have. A client may put anything under a NULL.
final class ValueDecoding {
    private ValueDecoding() {}

    /// @param bytes has eight to spare after the last value
    static Vector read(
            DataType type,
            byte[] bytes,
            int from,
            int count,
            long @Nullable [] validity,
            Scratch scratch) {
        int width = BlockLayout.width(type);
        int start = from * width;
        return switch (type.lane()) {
            case LONG -> {
                long[] values = longs(type, bytes, start, count, scratch);
                check(type, values, count, validity);
                yield new LongVector(values, count, validity);
            }
            case DOUBLE ->
                    new DoubleVector(doubles(width, bytes, start, count, scratch), count, validity);
            case WIDE -> wide(type, bytes, start, count, validity, scratch);
            case BYTES -> {
                byte[] text = scratch.bytes(count * width);
                System.arraycopy(bytes, start, text, 0, count * width);
                int[] offsets = scratch.ints(count + 1);
                for (int row = 0; row <= count; row++) {
                    offsets[row] = row * width;
                }
                for (int row = 0; type.base() instanceof BigNumberType big && row < count; row++) {
                    if (!big.fromLittleEndian(text, row * width)
                            && (validity == null || Bits.get(validity, row))) {
                        throw new BadBlock(
                                "a value has more digits than " + type.bare() + " holds");
                    }
                }
                yield new BytesVector(text, offsets, count, validity);
            }
            case LIST, TUPLE -> throw new IllegalArgumentException(type + " is not plain");
        };
    }

    private static long[] longs(
            DataType type, byte[] bytes, int start, int count, Scratch scratch) {
        int width = BlockLayout.width(type);
        int spare = Long.SIZE - Byte.SIZE * width;
        boolean signed = type.isSignedInteger() || type.isEnum() || type.minValue() < 0;
        long mask = type.kind() == Kind.NOTHING ? 0 : signed ? -1 : -1L >>> spare;
        long[] values = scratch.longs(count);
        for (int row = 0; row < count; row++) {
            values[row] = (Words.getLong(bytes, start + row * width) << spare >> spare) & mask;
        }
        return values;
    }

    private static void check(DataType type, long[] values, int count, long @Nullable [] validity) {
        if (type.kind() == Kind.NOTHING) {
            if (count > 0 && (validity == null || Bits.count(validity, count) > 0)) {
                throw new BadBlock("a value of the type Nothing is not NULL");
            }
            return;
        }
        if (type.isInteger() && type.kind() != Kind.BOOL) {
            return;
        }
        int[] labels = type.labels().stream().mapToInt(DataType.Label::value).toArray();
        long least = type.minValue();
        long most = type.maxValue();
        for (int row = 0; row < count; row++) {
            long value = values[row];
            if (value < least
                    || value > most
                    || (labels.length > 0 && Arrays.binarySearch(labels, (int) value) < 0)) {
                if (validity == null || Bits.get(validity, row)) {
                    throw new BadBlock(value + " is no value of " + type.bare());
                }
                values[row] = labels.length > 0 ? labels[0] : 0;
            }
        }
    }

    private static double[] doubles(
            int width, byte[] bytes, int start, int count, Scratch scratch) {
        double[] values = scratch.doubles(count);
        if (width == Float.BYTES) {
            for (int row = 0; row < count; row++) {
                values[row] = Float.intBitsToFloat(Words.getInt(bytes, start + row * Float.BYTES));
            }
        } else {
            for (int row = 0; row < count; row++) {
                values[row] =
                        Double.longBitsToDouble(Words.getLong(bytes, start + row * Double.BYTES));
            }
        }
        return values;
    }

    private static Vector wide(
            DataType type,
            byte[] bytes,
            int start,
            int count,
            long @Nullable [] validity,
            Scratch scratch) {
        long[] high = scratch.longs(count);
        long[] low = scratch.longs(count);
        long[] first = type.isNumber() ? low : high;
        long[] second = type.isNumber() ? high : low;
        boolean swapped = type.kind() == Kind.IPV6;
        for (int row = 0, at = start; row < count; row++, at += 2 * Long.BYTES) {
            long one = Words.getLong(bytes, at);
            long other = Words.getLong(bytes, at + Long.BYTES);
            first[row] = swapped ? Long.reverseBytes(one) : one;
            second[row] = swapped ? Long.reverseBytes(other) : other;
        }
        int precision = type.precision();
        for (int row = 0; precision > 0 && row < count; row++) {
            if (!Int128.hasAtMostDigits(high[row], low[row], precision)) {
                if (validity == null || Bits.get(validity, row)) {
                    throw new BadBlock("a value has more digits than " + type.bare() + " holds");
                }
                high[row] = 0;
                low[row] = 0;
            }
        }
        return new WideVector(high, low, count, validity);
    }
}
