package io.coppice.storage.file;

import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/// Writes a new file from front to back. Closing it before [#finish] deletes it.
public final class FileAppender implements AutoCloseable {
    private static final int BUFFER_BYTES = 64 * 1024;

    private final @Nullable Disk disk;
    private final Path path;
    private final Disk.Output output;
    private final ByteSink pending = new ByteSink();
    private long written;
    private boolean finished;

    public FileAppender(Disk disk, Path path, FileKind kind) {
        this.disk = disk;
        this.path = path;
        try {
            output = disk.openOutput(path);
        } catch (IOException failure) {
            throw FileErrors.cannotWrite(path, failure);
        }
        kind.writeHeader(pending);
    }

    /// Writes to memory instead.
    public FileAppender(MemoryFile memory, Path name, FileKind kind) {
        this.disk = null;
        this.path = name;
        this.output = memory;
        kind.writeHeader(pending);
    }

    public long size() {
        return written + pending.size();
    }

    /// Appends the sink's bytes, and returns where they start.
    public long append(ByteSink sink) {
        byte[] bytes = sink.array();
        int length = sink.size();
        long offset = size();
        if (pending.size() + (long) length <= BUFFER_BYTES) {
            pending.writeRaw(bytes, 0, length);
        } else {
            flush();
            write(bytes, length);
        }
        return offset;
    }

    /// Closes the file and keeps it, synced if it is to be `durable`.
    public void finish(boolean durable) {
        flush();
        try {
            if (durable) {
                output.sync();
            }
            output.close();
        } catch (IOException failure) {
            throw FileErrors.cannotWrite(path, failure);
        }
        finished = true;
    }

    private void flush() {
        if (pending.size() > 0) {
            write(pending.array(), pending.size());
            pending.clear();
        }
    }

    private void write(byte[] bytes, int length) {
        try {
            output.write(written, bytes, length);
        } catch (IOException failure) {
            throw FileErrors.cannotWrite(path, failure);
        }
        written += length;
    }

    @Override
    public void close() {
        if (!finished) {
            finished = true;
            try {
                output.close();
                if (disk != null) {
                    disk.delete(path);
                }
            } catch (IOException failure) {
                throw FileErrors.cannotWrite(path, failure);
            }
        }
    }
}
