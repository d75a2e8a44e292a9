package io.coppice.formats.block;

import io.coppice.core.text.TextBuffer;
import io.coppice.core.text.Words;
import io.coppice.core.type.BigNumberType;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.DoubleVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.WideVector;

/// Writes values of a plain type, end to end. What lies under a NULL is not shown, since a client
/// may fail on it.
public final class ValueEncoding {
    private ValueEncoding() {}

    /// Writes some rows of a flat vector.
    public static void write(DataType type, Vector values, int from, int to, TextBuffer out) {
        int width = BlockLayout.width(type);
        if (width < 0) {
            strings((BytesVector) values, from, to, out);
            return;
        }
        int length = TextBuffer.checkedLength((long) (to - from) * width);
        byte[] bytes = out.reserve(length + Long.BYTES);
        int start = out.size();
        switch (values) {
            case LongVector longs -> {
                long[] words = longs.values();
                for (int row = from, at = start; row < to; row++, at += width) {
                    Words.putLong(bytes, at, words[row]);
                }
            }
            case DoubleVector floats when width == Float.BYTES -> {
                for (int row = from, at = start; row < to; row++, at += Float.BYTES) {
                    Words.putInt(bytes, at, Float.floatToRawIntBits((float) floats.values()[row]));
                }
            }
            case DoubleVector floats -> {
                for (int row = from, at = start; row < to; row++, at += Double.BYTES) {
                    Words.putLong(bytes, at, Double.doubleToRawLongBits(floats.values()[row]));
                }
            }
            case WideVector wide -> wide(type, wide, from, to, bytes, start);
            case BytesVector fixed -> {
                for (int row = from, at = start; row < to; row++, at += width) {
                    System.arraycopy(
                            fixed.bytes(),
                            fixed.offsets()[row],
                            bytes,
                            at,
                            Math.min(width, fixed.length(row)));
                    if (type.base() instanceof BigNumberType big) {
                        big.toLittleEndian(bytes, at);
                    }
                }
            }
            default -> throw new IllegalArgumentException("no flat vector of " + type);
        }
        if (values.validity() != null) {
            blank(type, values, from, to, bytes, start);
        }
        out.resize(start + length);
    }

    private static void blank(
            DataType type, Vector values, int from, int to, byte[] bytes, int start) {
        int width = BlockLayout.width(type);
        byte[] blank = new byte[Math.max(width, Long.BYTES)];
        Words.putLong(blank, 0, type.isEnum() ? type.labels().getFirst().value() : 0);
        for (int row = from, at = start; row < to; row++, at += width) {
            if (values.isNull(row)) {
                System.arraycopy(blank, 0, bytes, at, width);
            }
        }
    }

    private static void wide(
            DataType type, WideVector values, int from, int to, byte[] bytes, int start) {
        boolean swapped = type.kind() == Kind.IPV6;
        long[] first = type.isNumber() ? values.low() : values.high();
        long[] second = type.isNumber() ? values.high() : values.low();
        for (int row = from, at = start; row < to; row++, at += 2 * Long.BYTES) {
            Words.putLong(bytes, at, swapped ? Long.reverseBytes(first[row]) : first[row]);
            Words.putLong(
                    bytes, at + Long.BYTES, swapped ? Long.reverseBytes(second[row]) : second[row]);
        }
    }

    private static void strings(BytesVector values, int from, int to, TextBuffer out) {
        byte[] source = values.bytes();
        int[] offsets = values.offsets();
        byte[] bytes =
                out.reserve(
                        TextBuffer.checkedLength(5L * (to - from) + offsets[to] - offsets[from]));
        int at = out.size();
        for (int row = from; row < to; row++) {
            int length = values.isNull(row) ? 0 : offsets[row + 1] - offsets[row];
            int rest = length;
            for (; rest >= 0x80; rest >>>= 7) {
                bytes[at++] = (byte) (rest | 0x80);
            }
            bytes[at++] = (byte) rest;
            Words.copy(source, offsets[row], bytes, at, length);
            at += length;
        }
        out.resize(at);
    }
}
