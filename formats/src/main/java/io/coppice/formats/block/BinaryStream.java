package io.coppice.formats.block;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.text.Words;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;

/// Reads the words, counts and strings of ClickHouse's binary formats from a stream. An
/// [EOFException] means that the data ends inside one.
public final class BinaryStream extends InputStream {
    private static final int TRUSTED_BYTES = 8 << 20;

    private static final int LONGEST_NAME = 1 << 20;

    private final InputStream stream;
    private byte[] buffer = new byte[16 * 1024];
    private int start;
    private int end;
    private long passed;

    public BinaryStream(InputStream stream) {
        this.stream = stream;
    }

    public long position() {
        return passed + start;
    }

    public boolean hasMore() throws IOException {
        return start < end || fill(1);
    }

    /// Up to eight bytes, little-endian and unsigned.
    public long word(int width) throws IOException {
        int at = take(width);
        return Words.getPartial(buffer, at, width);
    }

    /// A LEB128 number, or [Long#MAX_VALUE] if it is greater.
    public long count() throws IOException {
        long value = unsigned();
        return value < 0 ? Long.MAX_VALUE : value;
    }

    /// A LEB128 number of up to 64 bits.
    public long unsigned() throws IOException {
        long value = 0;
        for (int shift = 0; shift < Long.SIZE; shift += 7) {
            int at = take(1);
            value |= (buffer[at] & 0x7FL) << shift;
            if (buffer[at] >= 0) {
                return value;
            }
        }
        return -1;
    }

    /// A string that is a name or a type.
    String name() throws IOException {
        long length = count();
        BadBlock.unless(
                length <= LONGEST_NAME, "a name or a type is longer than the limit of 1 MiB");
        int at = take((int) length);
        return new String(buffer, at, (int) length, UTF_8);
    }

    /// Passes over `length` bytes, and tells where they now lie in [#buffer()].
    public int take(int length) throws IOException {
        if (end - start < length && !fill(length)) {
            throw new EOFException();
        }
        start += length;
        return start - length;
    }

    public byte[] buffer() {
        return buffer;
    }

    /// The next byte, which stays to be read, or -1 at the end.
    public int peek() throws IOException {
        return hasMore() ? Byte.toUnsignedInt(buffer[start]) : -1;
    }

    /// The next bytes, in an array that has room for one more word. A false length costs little
    /// memory.
    public byte[] padded(int length) throws IOException {
        byte[] bytes = new byte[Math.min(length, TRUSTED_BYTES) + Long.BYTES];
        for (int done = 0; done < length; ) {
            if (done == bytes.length - Long.BYTES) {
                bytes = Arrays.copyOf(bytes, (int) Math.min(length, 4L * done) + Long.BYTES);
            }
            int count = read(bytes, done, bytes.length - Long.BYTES - done);
            if (count < 0) {
                throw new EOFException();
            }
            done += count;
        }
        return bytes;
    }

    @Override
    public int read() throws IOException {
        return hasMore() ? Byte.toUnsignedInt(buffer[start++]) : -1;
    }

    @Override
    public int read(byte[] target, int offset, int length) throws IOException {
        if (start == end && length >= buffer.length) {
            int count = stream.read(target, offset, length);
            passed += Math.max(0, count);
            return count;
        }
        if (length > 0 && !hasMore()) {
            return -1;
        }
        int count = Math.min(length, end - start);
        System.arraycopy(buffer, take(count), target, offset, count);
        return count;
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
