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
        this(disk, path, opened(disk, path), kind);
    }

    /// Writes to memory instead.
    public FileAppender(MemoryFile memory, Path name, FileKind kind) {
        this(null, name, memory, kind);
    }

    private FileAppender(@Nullable Disk disk, Path path, Disk.Output output, FileKind kind) {
        this.disk = disk;
        this.path = path;
        this.output = output;
        kind.writeHeader(pending);
    }

    /// For a file that need not be durable. It is open only during a write, so any number of them
    /// can be written side by side.
    public static FileAppender temporary(Disk disk, Path path, FileKind kind) {
        return new FileAppender(disk, path, new Reopening(disk, path), kind);
    }

    private record Reopening(Disk disk, Path path) implements Disk.Output {
        @Override
        public void write(long position, byte[] bytes, int length) throws IOException {
            try (Disk.Output file = disk.openOutput(path)) {
                file.write(position, bytes, length);
            }
        }

        /// A write may have failed after its descriptor was closed, and no later sync would tell.
        @Override
        public void sync() {
            throw new IllegalStateException(path + " is temporary");
        }

        @Override
        public void close() {}
    }

    private static Disk.Output opened(Disk disk, Path path) {
        try {
            return disk.openOutput(path);
        } catch (IOException failure) {
            throw FileErrors.cannotWrite(path, failure);
        }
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
