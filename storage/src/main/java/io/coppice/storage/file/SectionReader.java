package io.coppice.storage.file;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Words;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.file.Path;

/// Reads a file as sections: runs of bytes that each end in their own CRC32C.
///
/// A section is copied out and checked at every read, so what gets decoded is exactly what was
/// checked. The copy also brings it into the cache, and keeps the kernels on plain arrays.
public final class SectionReader implements AutoCloseable {
    public static final int CHECKSUM_BYTES = 4;

    private final Path path;
    private final Disk.Input input;

    private final int version;
    private volatile Runnable onDamage = () -> {};

    /// @param path names the file in errors
    public SectionReader(Path path, Disk.Input input, FileKind kind) {
        this.path = path;
        this.input = input;
        try {
            version = kind.checkHeader(this);
        } catch (CoppiceException failure) {
            input.close();
            throw failure;
        }
    }

    public static SectionReader open(Disk disk, Path path, FileKind kind) {
        try {
            return new SectionReader(path, disk.openInput(path), kind);
        } catch (IOException failure) {
            throw FileErrors.cannotRead(path, failure);
        }
    }

    /// Runs `listener` whenever a section fails its check.
    public void onDamage(Runnable listener) {
        onDamage = listener;
    }

    /// The format version that the file was written in.
    public int version() {
        return version;
    }

    /// Whether only zeros follow `offset`.
    public boolean isBlankFrom(long offset) {
        MemorySegment zeros = MemorySegment.ofArray(new byte[1 << 16]);
        for (long at = offset; at < size(); at += zeros.byteSize()) {
            long length = Math.min(zeros.byteSize(), size() - at);
            if (MemorySegment.mismatch(input.bytes(), at, at + length, zeros, 0, length) >= 0) {
                return false;
            }
        }
        return true;
    }

    public Path path() {
        return path;
    }

    public long size() {
        return input.bytes().byteSize();
    }

    /// Reads and checks a section.
    ///
    /// @param length the section's, with its checksum
    public ByteSource read(long offset, long length, Scratch scratch) {
        checkExtent(offset, length);
        return read(offset, (int) length, scratch.bytes((int) length));
    }

    /// Reads into the start of `buffer`.
    public ByteSource read(long offset, int length, byte[] buffer) {
        checkExtent(offset, length);
        try {
            MemorySegment.copy(input.bytes(), ValueLayout.JAVA_BYTE, offset, buffer, 0, length);
            if (ByteSink.checksum(buffer, 0, length - CHECKSUM_BYTES)
                    == Words.getInt(buffer, length - CHECKSUM_BYTES)) {
                return new ByteSource(buffer, 0, length - CHECKSUM_BYTES);
            }
        } catch (InternalError fault) {
            // How the JVM reports a mapped page that is gone or unreadable.
            onDamage.run();
            throw FileErrors.damaged(path, "the bytes at " + offset + " can no longer be read");
        }
        onDamage.run();
        throw new CoppiceException(
                ErrorCode.CHECKSUM_DOESNT_MATCH,
                "The file "
                        + path
                        + " is damaged: the checksum of the "
                        + length
                        + " bytes at "
                        + offset
                        + " does not match. Restore it from a copy");
    }

    private void checkExtent(long offset, long length) {
        if (offset < 0
                || length < CHECKSUM_BYTES
                || length > BytesVector.MAX_BYTES
                || offset > size() - length) {
            throw FileErrors.damaged(
                    path,
                    "it has " + size() + " bytes, and should have " + length + " at " + offset);
        }
    }

    @Override
    public void close() {
        input.close();
    }
}
