package io.coppice.formats.parquet;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.text.Words;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.DoubleVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.WideVector;
import java.util.Arrays;
import org.apache.parquet.format.Type;
import org.jspecify.annotations.Nullable;

/// Values in the PLAIN encoding, end to end. A boolean takes a byte here, and is packed with its
/// page.
final class PlainValues {
    final TextBuffer bytes = new TextBuffer();
    final int[] offsets;
    int size;

    PlainValues(int capacity) {
        offsets = new int[capacity + 1];
    }

    static PlainValues of(Vector values, DataType type, Type physical) {
        PlainValues plain = new PlainValues(values.size());
        long factor = LogicalTypes.ticksFactor(type);
        for (int i = 0; i < values.size(); i++) {
            switch (values) {
                case LongVector longs ->
                        plain.word(
                                scaled(longs.values()[i], factor, type),
                                physical == Type.BOOLEAN ? 1 : physical == Type.INT32 ? 4 : 8);
                case DoubleVector floats when physical == Type.FLOAT ->
                        plain.word(Float.floatToRawIntBits((float) floats.values()[i]), 4);
                case DoubleVector floats ->
                        plain.word(Double.doubleToRawLongBits(floats.values()[i]), 8);
                case WideVector wide -> {
                    plain.word(Long.reverseBytes(wide.high()[i]), 8);
                    plain.word(Long.reverseBytes(wide.low()[i]), 8);
                }
                case BytesVector strings -> {
                    plain.word(strings.length(i), 4);
                    plain.bytes.append(
                            strings.bytes(), strings.offsets()[i], strings.offsets()[i + 1]);
                }
                default -> throw new IllegalArgumentException("not a flat leaf");
            }
            plain.offsets[++plain.size] = plain.bytes.size();
        }
        return plain;
    }

    private static long scaled(long ticks, long factor, DataType type) {
        if (Math.multiplyHigh(ticks, factor) != (ticks * factor) >> 63) {
            throw new CoppiceException(
                    ErrorCode.VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE,
                    "Parquet holds a "
                            + type.bare()
                            + " as nanoseconds, which cover only the years 1678 to 2261. Cast it to DateTime64(6)");
        }
        return ticks * factor;
    }

    private void word(long value, int width) {
        Words.putLong(bytes.reserve(8), bytes.size(), value);
        bytes.resize(bytes.size() + width);
    }

    /// Gives each value a code, and returns the distinct values, or `null` if they are too many for
    /// a dictionary to pay.
    @Nullable PlainValues dictionary(int[] codes, int maxBytes) {
        int capacity = Math.min(size / 2, maxBytes / 4);
        PlainValues distinct = new PlainValues(capacity);
        int[] slots = new int[4 * Integer.highestOneBit(capacity | 1)];
        int shift = 64 - Integer.numberOfTrailingZeros(slots.length);
        long collisions = 0;
        for (int i = 0; i < size; i++) {
            int slot = (int) (hash(i) >>> shift);
            for (; slots[slot] != 0 && !equal(i, distinct, slots[slot] - 1); collisions++) {
                slot = (slot + 1) & (slots.length - 1);
            }
            if (collisions > 16L * size) {
                return null;
            }
            if (slots[slot] == 0) {
                if (distinct.size == capacity || distinct.bytes.size() > maxBytes) {
                    return null;
                }
                distinct.bytes.append(bytes.bytes(), offsets[i], offsets[i + 1]);
                distinct.offsets[++distinct.size] = distinct.bytes.size();
                slots[slot] = distinct.size;
            }
            codes[i] = slots[slot] - 1;
        }
        return size == 0 ? null : distinct;
    }

    private long hash(int value) {
        long hash = 0;
        for (int at = offsets[value], end = offsets[value + 1]; at < end; at += 8) {
            hash =
                    (Long.rotateLeft(hash, 29)
                                    ^ Words.getPartial(bytes.bytes(), at, Math.min(8, end - at)))
                            * 0x9E37_79B9_7F4A_7C15L;
        }
        return hash;
    }

    private boolean equal(int value, PlainValues other, int otherValue) {
        return Arrays.equals(
                bytes.bytes(),
                offsets[value],
                offsets[value + 1],
                other.bytes.bytes(),
                other.offsets[otherValue],
                other.offsets[otherValue + 1]);
    }
}
