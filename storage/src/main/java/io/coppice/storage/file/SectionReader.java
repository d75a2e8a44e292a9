package io.coppice.storage.file;

import static java.util.Objects.requireNonNull;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.text.Words;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.Scratch;
import io.coppice.io.BoundedCache;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/// Reads a file as sections: runs of bytes that each end in their own CRC32C.
///
/// A section is copied out and checked at every read, so what gets decoded is exactly what was
/// checked. The copy also brings it into the cache, and keeps the kernels on plain arrays.
public final class SectionReader implements AutoCloseable {
    public static final int CHECKSUM_BYTES = 4;

    private final Path path;
    private final FileBytes bytes;
    private final BoundedCache metadata;
    private final @Nullable Consumer<Mend> onMend;
    private final int version;
    private volatile Runnable onDamage = () -> {};

    /// A wrong byte that was corrected, in memory.
    public record Mend(long offset, long sectionLength) {}

    /// @param path names the file in errors
    public SectionReader(Path path, Disk.Input input, FileKind kind) {
        this(path, new FileBytes(path, input), BoundedCache.UNBOUNDED, kind, null);
    }

    private SectionReader(
            Path path,
            FileBytes bytes,
            BoundedCache metadata,
            FileKind kind,
            @Nullable Consumer<Mend> onMend) {
        this.path = path;
        this.bytes = bytes;
        this.metadata = metadata;
        this.onMend = onMend;
        int found = kind.version();
        try {
            found = kind.checkHeader(this);
        } catch (CoppiceException failure) {
            if (onMend == null || !FileErrors.isDamage(failure)) {
                bytes.close();
                throw failure;
            }
        }
        version = found;
    }

    /// Opens a file that keeps its name and its bytes until it is closed.
    public static SectionReader open(Disk disk, Path path, FileKind kind) {
        return new SectionReader(
                path, new FileBytes(disk, path), disk.caches().metadata(), kind, null);
    }

    /// Opens a file for a repair. [#readMetadata] then corrects a single wrong byte, and a file
    /// without a header counts as one of the present version.
    public static SectionReader openDamaged(
            Disk disk, Path path, FileKind kind, Consumer<Mend> onMend) {
        return new SectionReader(
                path, new FileBytes(disk, path), disk.caches().metadata(), kind, onMend);
    }

    /// Runs `listener` whenever a section fails its check.
    public void onDamage(Runnable listener) {
        onDamage = listener;
    }

    /// The format version that the file was written in.
    public int version() {
        return version;
    }

    /// Where what is decoded from the file may be kept.
    public BoundedCache metadataCache() {
        return metadata;
    }

    /// Whether only zeros follow `offset`.
    public boolean isBlankFrom(long offset) {
        byte[] zeros = new byte[1 << 16];
        byte[] piece = new byte[zeros.length];
        for (long at = offset; at < size(); at += zeros.length) {
            int length = (int) Math.min(zeros.length, size() - at);
            bytes.copy(at, length, piece);
            if (!Arrays.equals(piece, 0, length, zeros, 0, length)) {
                return false;
            }
        }
        return true;
    }

    public Path path() {
        return path;
    }

    public long size() {
        return bytes.size();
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
        boolean intact = copyAndCheck(offset, length, buffer);
        FarFile far = intact ? null : bytes.far();
        if (far != null) {
            far.distrust(offset, length);
            intact = copyAndCheck(offset, length, buffer);
        }
        if (intact) {
            return new ByteSource(buffer, 0, length - CHECKSUM_BYTES);
        }
        onDamage.run();
        throw FileErrors.badChecksum(path, offset, length);
    }

    private boolean copyAndCheck(long offset, int length, byte[] buffer) {
        copy(offset, length, buffer);
        return ByteSink.checksum(buffer, 0, length - CHECKSUM_BYTES)
                == Words.getInt(buffer, length - CHECKSUM_BYTES);
    }

    /// Copies a stretch that lies inside the file, for a caller who checks it.
    public void copy(long offset, int length, byte[] buffer) {
        try {
            bytes.copy(offset, length, buffer);
        } catch (CoppiceException failure) {
            if (FileErrors.isDamage(failure)) {
                onDamage.run();
            }
            throw failure;
        }
    }

    /// Lets go of the local file. The next read opens whatever then has its name.
    public void release() {
        bytes.release();
    }

    /// Reads a section on which more than one granule depends, onto the heap.
    public ByteSource readMetadata(long offset, long length) {
        checkExtent(offset, length);
        byte[] buffer = Scratch.HEAP.bytes((int) length);
        try {
            return read(offset, (int) length, buffer);
        } catch (CoppiceException damage) {
            int place =
                    onMend == null || damage.code() != ErrorCode.CHECKSUM_DOESNT_MATCH
                            ? -1
                            : OneByteError.mend(buffer, (int) length);
            if (place < 0) {
                throw damage;
            }
            requireNonNull(onMend).accept(new Mend(offset + place, length));
            return new ByteSource(buffer, 0, (int) length - CHECKSUM_BYTES);
        }
    }

    /// Some bytes as they are, for a repair. Those that the disk cannot give are zeros.
    public byte[] readUnchecked(long offset, int length) {
        byte[] all = new byte[length];
        byte[] page = new byte[4096];
        for (int at = 0, count; at < length; at += count) {
            count = (int) Math.min(length - at, page.length - (offset + at) % page.length);
            try {
                bytes.copy(offset + at, count, page);
                System.arraycopy(page, 0, all, at, count);
            } catch (CoppiceException failure) {
                // No checksum will pass there. But a bucket that does not answer has lost nothing.
                if (failure.code() == ErrorCode.S3_ERROR) {
                    throw failure;
                }
            }
        }
        return all;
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
        bytes.close();
    }
}
