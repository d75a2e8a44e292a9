package io.coppice.io;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.nio.ByteBuffer;

/// Bytes that are read as if they were a file.
public final class InMemory implements Location, RangedInput {
    private final byte[] bytes;

    public InMemory(byte[] bytes) {
        this.bytes = bytes;
    }

    @Override
    public InputStream stream() {
        return new ByteArrayInputStream(bytes);
    }

    @Override
    public boolean isPipe() {
        return false;
    }

    @Override
    public RangedInput open() {
        return this;
    }

    @Override
    public long estimatedSize() {
        return bytes.length;
    }

    @Override
    public long size() {
        return bytes.length;
    }

    @Override
    public int read(long position, ByteBuffer target) {
        if (position >= bytes.length) {
            return -1;
        }
        int length = (int) Math.min(target.remaining(), bytes.length - position);
        target.put(bytes, (int) position, length);
        return length;
    }

    @Override
    public void close() {}
}
