package io.coppice.spark.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;

/// A buffer over an answer, from which values are taken in place.
public final class Bytes implements Closeable {
    private static final byte[] LATE_ERROR = "\nCode: ".getBytes(UTF_8);

    private final InputStream stream;
    private byte[] buffer = new byte[128 << 10];
    private int start;
    private int end;

    public Bytes(InputStream stream) {
        this.stream = stream;
    }

    /// Holds what [#take] gave last.
    public byte[] array() {
        return buffer;
    }

    /// Passes some bytes, and tells where they are in [#array].
    public int take(int length) throws IOException {
        if (end - start < length && !fill(length)) {
            throw new EOFException("Coppice's answer ends in the middle of a value");
        }
        start += length;
        return start - length;
    }

    /// Whether so many bytes could be had.
    private boolean fill(int length) throws IOException {
        buffer =
                length > buffer.length
                        ? Arrays.copyOf(buffer, Math.max(length, 2 * buffer.length))
                        : buffer;
        System.arraycopy(buffer, start, buffer, 0, end - start);
        end -= start;
        start = 0;
        while (end < length) {
            int count = stream.read(buffer, end, buffer.length - end);
            if (count < 0) {
                return false;
            }
            end += count;
        }
        return true;
    }

    public boolean hasMore() throws IOException {
        return start < end || fill(1);
    }

    /// An error that comes after the status is sent as a line of text, where a block would start.
    public void throwIfError() throws IOException {
        if ((end - start >= LATE_ERROR.length || fill(LATE_ERROR.length))
                && Arrays.equals(
                        buffer,
                        start,
                        start + LATE_ERROR.length,
                        LATE_ERROR,
                        0,
                        LATE_ERROR.length)) {
            try {
                boolean unused = fill(buffer.length);
            } catch (IOException brokenOff) {
                // The server ends such an answer without its last chunk.
            }
            throw new Server.Refusal("", new String(buffer, start, end - start, UTF_8).strip());
        }
    }

    /// An unsigned LEB128 number.
    public int count() throws IOException {
        int value = 0;
        for (int shift = 0; ; shift += 7) {
            int at = take(1);
            value |= (buffer[at] & 0x7F) << shift;
            if (buffer[at] >= 0) {
                return value;
            }
        }
    }

    public String string() throws IOException {
        int length = count();
        int at = take(length);
        return new String(buffer, at, length, UTF_8);
    }

    @Override
    public void close() throws IOException {
        stream.close();
    }
}
