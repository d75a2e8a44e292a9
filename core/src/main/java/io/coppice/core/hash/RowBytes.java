package io.coppice.core.hash;

import io.coppice.core.text.Words;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Lane;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.DoubleVector;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.TupleVector;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.core.vector.WideVector;
import java.util.Arrays;

/// Writes a value of any type as bytes that are equal exactly when the values are, and reads it
/// back.
public final class RowBytes {
    private byte[] bytes = new byte[64];
    private int length;

    /// Each row of a flat vector as one string. NULLs stay NULL.
    public static BytesVector encode(Vector vector, Scratch scratch) {
        RowBytes row = new RowBytes();
        VectorBuilder encoded = new VectorBuilder(DataType.STRING, vector.size(), scratch);
        for (int i = 0; i < vector.size(); i++) {
            row.length = 0;
            row.write(vector, i);
            encoded.appendBytes(row.bytes, 0, row.length);
        }
        return (BytesVector) encoded.build().withValidity(vector.validity(), scratch);
    }

    /// Appends the value at `at`, and returns where it ends.
    public static int decode(byte[] bytes, int at, VectorBuilder target) {
        if (bytes[at] == 0) {
            target.appendNull();
            return at + 1;
        }
        int next = at + 9;
        long word = Words.getLong(bytes, at + 1);
        switch (target.type().lane()) {
            case LONG -> target.appendLong(word);
            case DOUBLE -> target.appendDouble(Double.longBitsToDouble(word));
            case WIDE -> {
                target.appendWide(word, Words.getLong(bytes, next));
                next += 8;
            }
            case BYTES -> {
                target.appendBytes(bytes, next, (int) word);
                next += (int) word;
            }
            case LIST, TUPLE -> {
                for (int i = 0; i < word; i++) {
                    next =
                            decode(
                                    bytes,
                                    next,
                                    target.child(target.type().lane() == Lane.LIST ? 0 : i));
                }
                target.endRow();
            }
        }
        return next;
    }

    private void write(Vector vector, int row) {
        reserve(17);
        bytes[length++] = (byte) (vector.isNull(row) ? 0 : 1);
        if (vector.isNull(row)) {
            return;
        }
        switch (vector) {
            case LongVector longs -> word(longs.values()[row]);
            case DoubleVector doubles -> word(Double.doubleToLongBits(doubles.values()[row]));
            case WideVector wide -> {
                word(wide.high()[row]);
                word(wide.low()[row]);
            }
            case BytesVector strings -> {
                word(strings.length(row));
                reserve(strings.length(row));
                System.arraycopy(
                        strings.bytes(),
                        strings.offsets()[row],
                        bytes,
                        length,
                        strings.length(row));
                length += strings.length(row);
            }
            case ListVector list -> {
                word(list.length(row));
                for (int i = list.offsets()[row]; i < list.offsets()[row + 1]; i++) {
                    write(list.elements(), i);
                }
            }
            case TupleVector tuple -> {
                word(tuple.fields().size());
                for (Vector field : tuple.fields()) {
                    write(field, row);
                }
            }
            default -> throw new IllegalArgumentException("not flat");
        }
    }

    private void word(long value) {
        Words.putLong(bytes, length, value);
        length += 8;
    }

    private void reserve(int more) {
        if (more > bytes.length - length) {
            bytes = Arrays.copyOf(bytes, BytesVector.checkedLength(2L * length + more));
        }
    }
}
