package io.coppice.formats;

import java.io.IOException;
import java.io.InputStream;

/// Counts the bytes that are read from a stream. Closing it leaves that stream open.
public final class CountedStream extends InputStream {
    private final InputStream stream;
    private long count;

    public CountedStream(InputStream stream) {
        this.stream = stream;
    }

    public long count() {
        return count;
    }

    @Override
    public int read() throws IOException {
        int next = stream.read();
        count += next < 0 ? 0 : 1;
        return next;
    }

    @Override
    public int read(byte[] target, int from, int length) throws IOException {
        int read = stream.read(target, from, length);
        count += Math.max(0, read);
        return read;
    }
}
