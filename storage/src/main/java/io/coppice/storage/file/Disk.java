package io.coppice.storage.file;

import java.io.Closeable;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// All file access, behind one small interface, so that a test can drop unsynced writes or fail a
/// call.
///
/// Nothing is durable until it is synced: a file's bytes by [Output#sync()], and its name by
/// [#syncDirectory].
public interface Disk {
    /// A file being written.
    interface Output extends Closeable {
        void write(long position, byte[] bytes, int length) throws IOException;

        void sync() throws IOException;
    }

    /// A whole file's bytes, good until closed.
    interface Input extends AutoCloseable {
        MemorySegment bytes();

        @Override
        void close();
    }

    /// Opens a file for writing, and creates it if it is missing.
    Output openOutput(Path file) throws IOException;

    Input openInput(Path file) throws IOException;

    /// Copies up to `length` bytes to the start of `buffer`, and keeps nothing open. Returns the
    /// file's size.
    default long read(Path file, long offset, int length, byte[] buffer) throws IOException {
        try (Input input = openInput(file)) {
            long size = input.bytes().byteSize();
            MemorySegment.copy(
                    input.bytes(),
                    ValueLayout.JAVA_BYTE,
                    Math.min(offset, size),
                    buffer,
                    0,
                    Math.clamp(size - offset, 0, length));
            return size;
        }
    }

    /// The bytes of a file that only points to them, or `null` for any other.
    default @Nullable FarFile far(Path file) {
        return null;
    }

    /// What bounds the files that stay open for reading.
    default ReadCaches caches() {
        return ReadCaches.SHARED;
    }

    /// The names in a directory, which is created if it is missing.
    List<String> list(Path directory) throws IOException;

    boolean exists(Path path);

    /// Gives a file a second name, or where the file system cannot, makes a synced copy.
    void link(Path existing, Path name) throws IOException;

    /// The size of the file system that holds a directory, and how much of it can still be used.
    record Space(long total, long free) {}

    Space space(Path directory) throws IOException;

    /// Replaces `to` in one step. A directory may be renamed too.
    void rename(Path from, Path to) throws IOException;

    /// Deletes a file or an empty directory, if it is there.
    void delete(Path file) throws IOException;

    void syncDirectory(Path directory) throws IOException;

    /// Takes a lock that ends with the process, or returns `null` if another holds it.
    @Nullable Closeable tryLock(Path file) throws IOException;
}
