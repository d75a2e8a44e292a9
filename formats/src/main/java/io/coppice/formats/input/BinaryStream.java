package io.coppice.formats.input;

import io.coppice.core.text.Words;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;

/// Reads the words, counts and strings of RowBinary from a stream. An [EOFException] means that the
/// data ends inside one.
final class BinaryStream {
    private final InputStream stream;
    private byte[] buffer = new byte[16 * 1024];
    private int start;
    private int end;
    private long passed;

    BinaryStream(InputStream stream) {
        this.stream = stream;
    }

    long position() {
        return passed + start;
    }

    boolean hasMore() throws IOException {
        return start < end || fill(1);
    }

    /// Up to eight bytes, little-endian and unsigned.
    long word(int width) throws IOException {
        int at = take(width);
        return Words.getPartial(buffer, at, width);
    }

    /// A LEB128 number, or [Long#MAX_VALUE] if it is too long.
    long count() throws IOException {
        long value = 0;
        for (int shift = 0; shift < 56; shift += 7) {
            long next = word(1);
            value |= (next & 0x7F) << shift;
            if (next < 0x80) {
                return value;
            }
        }
        return Long.MAX_VALUE;
    }

    /// Passes over `length` bytes, and tells where they now lie in [#buffer()].
    int take(int length) throws IOException {
        if (end - start < length && !fill(length)) {
            throw new EOFException();
        }
        start += length;
        return start - length;
    }

    byte[] buffer() {
        return buffer;
    }

    /// The buffer grows only as data arrives, so a false length costs no memory.
    private boolean fill(int length) throws IOException {
        System.arraycopy(buffer, start, buffer, 0, end - start);
        passed += start;
        end -= start;
        start = 0;
        while (end < length) {
            if (end == buffer.length) {
                buffer = Arrays.copyOf(buffer, 2 * end);
            }
            int count = stream.read(buffer, end, buffer.length - end);
            if (count < 0) {
                return false;
            }
            end += count;
        }
        return true;
    }
}
