package io.coppice.storage.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.text.Words;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// Reads what a [ByteSink] wrote.
public final class ByteSource {
    private final byte[] bytes;
    private final int end;
    private int position;

    public ByteSource(byte[] bytes, int from, int end) {
        this.bytes = bytes;
        this.position = from;
        this.end = end;
    }

    public byte[] array() {
        return bytes;
    }

    public int remaining() {
        return end - position;
    }

    /// Another reader at the same place.
    public ByteSource fork() {
        return new ByteSource(bytes, position, end);
    }

    /// Passes over `length` bytes, and returns where in [#array()] they start.
    public int skip(int length) {
        Objects.checkFromIndexSize(position, length, end);
        position += length;
        return position - length;
    }

    public int readByte() {
        return bytes[skip(1)] & 0xFF;
    }

    public boolean readBoolean() {
        return readByte() != 0;
    }

    public int readInt() {
        return Words.getInt(bytes, skip(4));
    }

    public long readLong() {
        return Words.getLong(bytes, skip(8));
    }

    public long readCount() {
        long value = 0;
        for (int shift = 0; ; shift += 7) {
            int next = readByte();
            value |= (long) (next & 0x7F) << shift;
            if (next < 0x80) {
                return value;
            }
        }
    }

    /// A count that fits an `int`.
    public int readSize() {
        return Math.toIntExact(readCount());
    }

    public long readNumber() {
        long zigzag = readCount();
        return zigzag >>> 1 ^ -(zigzag & 1);
    }

    public String readString() {
        int length = readSize();
        return new String(bytes, skip(length), length, UTF_8);
    }

    public <T> List<T> readList(Supplier<T> readItem) {
        List<T> items = new ArrayList<>();
        for (int remaining = readSize(); remaining > 0; remaining--) {
            items.add(readItem.get());
        }
        return List.copyOf(items);
    }

    public byte[] readBytes() {
        int length = readSize();
        int start = skip(length);
        return Arrays.copyOfRange(bytes, start, start + length);
    }

    public <T> @Nullable T readOptional(Supplier<T> readValue) {
        return readBoolean() ? readValue.get() : null;
    }
}
