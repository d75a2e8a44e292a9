package io.coppice.core.text;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/// A growable run of bytes that values are printed into.
public final class TextBuffer {
    public static final int MAX_BYTES = Integer.MAX_VALUE - 64;

    private byte[] bytes;
    private int size;

    public TextBuffer() {
        this(64);
    }

    public TextBuffer(int capacity) {
        bytes = new byte[Math.max(capacity, 16)];
    }

    /// An empty buffer that starts out in the given array.
    public TextBuffer(byte[] room) {
        bytes = room;
    }

    /// Refuses a length that no array can hold.
    public static int checkedLength(long bytes) {
        if (bytes > MAX_BYTES) {
            throw new CoppiceException(
                    ErrorCode.TOO_LARGE_STRING_SIZE,
                    "The strings of one column of one batch take "
                            + bytes
                            + " bytes, and the limit is 2 GiB");
        }
        return (int) bytes;
    }

    /// The backing array, good until the next append.
    public byte[] bytes() {
        return bytes;
    }

    public int size() {
        return size;
    }

    public void clear() {
        size = 0;
    }

    /// Cuts the text, or takes in bytes written directly after [#reserve].
    public void resize(int newSize) {
        size = newSize;
    }

    /// Makes room for `count` more bytes and returns the backing array.
    public byte[] reserve(int count) {
        if (count > bytes.length - size) {
            grow(count);
        }
        return bytes;
    }

    private void grow(int count) {
        int needed = checkedLength((long) size + count);
        bytes = Arrays.copyOf(bytes, Math.clamp(2L * bytes.length, needed, MAX_BYTES));
    }

    public TextBuffer append(byte value) {
        reserve(1)[size++] = value;
        return this;
    }

    /// Appends an ASCII character.
    public TextBuffer append(char ascii) {
        return append((byte) ascii);
    }

    public TextBuffer append(byte[] source) {
        return append(source, 0, source.length);
    }

    public TextBuffer append(byte[] source, int from, int to) {
        Words.copy(source, from, reserve(to - from), size, to - from);
        size += to - from;
        return this;
    }

    public TextBuffer append(String text) {
        int length = text.length();
        byte[] target = reserve(length);
        for (int i = 0; i < length; i++) {
            char character = text.charAt(i);
            if (character >= 0x80) {
                return append(text.getBytes(StandardCharsets.UTF_8));
            }
            target[size + i] = (byte) character;
        }
        size += length;
        return this;
    }

    public byte[] toByteArray() {
        return Arrays.copyOf(bytes, size);
    }

    public void writeTo(OutputStream stream) throws IOException {
        stream.write(bytes, 0, size);
    }

    @Override
    public String toString() {
        return new String(bytes, 0, size, StandardCharsets.UTF_8);
    }
}
