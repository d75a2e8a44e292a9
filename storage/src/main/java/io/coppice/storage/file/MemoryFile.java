package io.coppice.storage.file;

import java.lang.foreign.MemorySegment;

/// A file that exists only on the heap.
public final class MemoryFile implements Disk.Output, Disk.Input {
    private final ByteSink contents = new ByteSink();

    /// Only appends.
    @Override
    public void write(long position, byte[] bytes, int length) {
        contents.writeRaw(bytes, 0, length);
    }

    @Override
    public void sync() {}

    @Override
    public MemorySegment bytes() {
        return MemorySegment.ofArray(contents.array()).asSlice(0, contents.size());
    }

    @Override
    public void close() {}
}
