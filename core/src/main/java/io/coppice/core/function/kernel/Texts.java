package io.coppice.core.function.kernel;

import io.coppice.core.text.TextBuffer;
import io.coppice.core.text.Words;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.ConstantVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import java.util.Arrays;

/// The strings of an argument, which may be a constant: all rows then read the first.
public final class Texts {
    private final byte[] bytes;
    private final int[] offsets;
    private final int mask;

    private Texts(BytesVector strings, int mask) {
        // A short constant is given room, so that it can be copied a word at a time.
        this.bytes =
                mask == 0 && strings.bytes().length < 16
                        ? Arrays.copyOf(strings.bytes(), 16)
                        : strings.bytes();
        this.offsets = strings.offsets();
        this.mask = mask;
    }

    public static Texts of(Vector argument, Scratch scratch) {
        return argument instanceof ConstantVector constant
                ? new Texts((BytesVector) constant.value(), 0)
                : new Texts(argument.asBytes(scratch), -1);
    }

    public byte[] bytes() {
        return bytes;
    }

    public int start(int row) {
        return offsets[row & mask];
    }

    public int end(int row) {
        return offsets[(row & mask) + 1];
    }

    public int length(int row) {
        return end(row) - start(row);
    }

    public long totalLength(int rows) {
        return mask == 0 ? (long) offsets[1] * rows : offsets[rows];
    }

    public byte[] get(int row) {
        return Arrays.copyOfRange(bytes, start(row), end(row));
    }

    public void appendTo(TextBuffer out, int row) {
        out.append(bytes, start(row), end(row));
    }

    public int compare(int row, Texts other, int otherRow) {
        return Arrays.compareUnsigned(
                bytes,
                start(row),
                end(row),
                other.bytes,
                other.start(otherRow),
                other.end(otherRow));
    }

    public boolean same(int row, Texts other, int otherRow) {
        return Arrays.equals(
                bytes,
                start(row),
                end(row),
                other.bytes,
                other.start(otherRow),
                other.end(otherRow));
    }

    /// Each row's strings end to end.
    ///
    /// @param total the size of them all
    public static BytesVector joined(Texts[] parts, int rows, long total, Scratch scratch) {
        byte[] target = scratch.bytes(BytesVector.checkedLength(total + 16));
        int[] ends = scratch.ints(rows + 1);
        ends[0] = 0;
        int at = 0;
        for (int row = 0; row < rows; row++) {
            for (Texts part : parts) {
                int own = row & part.mask;
                int start = part.offsets[own];
                int length = part.offsets[own + 1] - start;
                Words.copy(part.bytes, start, target, at, length);
                at += length;
            }
            ends[row + 1] = at;
        }
        return new BytesVector(target, ends, rows);
    }
}
