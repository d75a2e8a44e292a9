package io.coppice.core.function.kernel;

import io.coppice.core.text.TextBuffer;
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
        this.bytes = strings.bytes();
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
}
