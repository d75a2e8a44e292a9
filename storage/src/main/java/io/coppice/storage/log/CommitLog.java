package io.coppice.storage.log;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.vector.Scratch;
import io.coppice.storage.file.ByteSink;
import io.coppice.storage.file.ByteSource;
import io.coppice.storage.file.Disk;
import io.coppice.storage.file.FileAppender;
import io.coppice.storage.file.FileErrors;
import io.coppice.storage.file.FileKind;
import io.coppice.storage.file.SectionReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// An append-only file of records, each atomic and durable. One thread uses it at a time.
///
/// ```
/// header      see FileKind
/// watermark   a section: a length (u64) up to which the file was once synced
/// records     each a section with the body's length (u32), then the body as a section
/// reserve     zeros
/// ```
///
/// A crash may tear the last record, which was then never acknowledged, and is dropped. The
/// watermark tells that from damage: it follows every sync, so a bad record below it is an error,
/// and never a silent loss.
///
/// Beside it lies a [LogCopy], for a repair.
///
/// The reserve is space that the file already owns. On a full disk, it takes the records that free
/// space.
public final class CommitLog implements AutoCloseable {
    public static final String FILE_NAME = "commits.log";

    static final int WATERMARK_BYTES = 12;
    static final int FIRST_RECORD = FileKind.HEADER_BYTES + WATERMARK_BYTES;
    static final int LENGTH_BYTES = 8;
    public static final int RESERVE_BYTES = 128 * 1024;
    private static final int GROWTH_BYTES = 128 * 1024;
    private static final byte[] ZEROS = new byte[GROWTH_BYTES];

    private final Disk disk;
    private final Path directory;
    private final Path path;
    private final LogCopy copy;
    private Disk.@Nullable Output output;
    private long size;
    private long checkpointSize;
    private long allocated;
    private int version = FileKind.COMMIT_LOG.version();
    private boolean tornTail;
    // Set when a failure leaves it unknown what the file holds. Only a new file mends that.
    private boolean inDoubt;

    // After a failed sync the system may have dropped what it could not write, and later syncs
    // would
    // not say so. No more records go into such a file.
    private boolean distrusted;

    /// A log that is yet to be replayed or started.
    public CommitLog(Disk disk, Path directory) {
        this.disk = disk;
        this.directory = directory;
        this.path = directory.resolve(FILE_NAME);
        this.copy = new LogCopy(disk, directory);
    }

    /// Hands over the body of every record in order. It writes nothing.
    public void replay(Consumer<ByteSource> consumer) {
        try (SectionReader file = SectionReader.open(disk, path, FileKind.COMMIT_LOG)) {
            long watermark = readWatermark(file);
            size = FIRST_RECORD;
            while (size < Math.max(file.size(), watermark) || size == FIRST_RECORD) {
                ByteSource body;
                int length;
                try {
                    length = file.read(size, LENGTH_BYTES, Scratch.HEAP).readInt();
                    body = file.read(size + LENGTH_BYTES, length, Scratch.HEAP);
                } catch (CoppiceException damage) {
                    // The first record is synced before the file gets its name, so it is never
                    // torn.
                    if (size < watermark || size == FIRST_RECORD) {
                        throw damage;
                    }
                    break;
                }
                try {
                    consumer.accept(body);
                } catch (RuntimeException failure) {
                    throw asDamage(failure);
                }
                size += LENGTH_BYTES + length;
                checkpointSize = checkpointSize == 0 ? size : checkpointSize;
            }
            version = file.version();
            allocated = file.size();
            tornTail = !file.isBlankFrom(size);
        }
    }

    /// A record that passes its checksum may still have been written wrongly.
    private RuntimeException asDamage(RuntimeException failure) {
        if (isOfLaterRelease(failure)) {
            return failure;
        }
        CoppiceException damage =
                FileErrors.damaged(
                        path, "the record at " + size + " does not follow from those before it");
        damage.addSuppressed(failure);
        return damage;
    }

    /// Whether a record failed to decode for what a later release has put into it.
    public static boolean isOfLaterRelease(Throwable failure) {
        return failure instanceof CoppiceException coded
                && (coded.code() == ErrorCode.UNKNOWN_FORMAT_VERSION
                        || coded.code() == ErrorCode.UNKNOWN_FUNCTION);
    }

    /// Whether a directory has had a log.
    public static boolean hasExisted(Disk disk, Path directory) {
        return disk.exists(directory.resolve(LogCopy.FILE_NAME));
    }

    /// Leaves a copy of all that the log holds, which says that it ends here. Nothing may be added
    /// afterwards.
    public void seal(Supplier<ByteSink> body) {
        if (!inDoubt && !copy.isFinalAt(size)) {
            copy.write(framed(body.get()), size, true);
        }
    }

    /// Makes a replayed log ready for more records.
    public void resume() {
        try {
            if (tornTail) {
                erase(size, allocated);
            }
            // A record that a killed process wrote may not be on the disk yet, and is about to be
            // relied on.

            output().sync();
            disk.syncDirectory(directory);
        } catch (IOException failure) {
            throw FileErrors.cannotWrite(path, failure);
        }
    }

    static long readWatermark(SectionReader file) {
        try {
            return file.readMetadata(FileKind.HEADER_BYTES, WATERMARK_BYTES).readLong();
        } catch (CoppiceException torn) {
            // It is overwritten in place, so a crash may tear it. The records carry their own
            // checksums.
            return 0;
        }
    }

    /// Whether a failed record may yet be on the disk. Only a [#checkpoint] rules that out.
    public boolean inDoubt() {
        return inDoubt;
    }

    /// Whether a [#checkpoint] must come before the next record.
    public boolean needsCheckpoint() {
        return inDoubt || distrusted || version < FileKind.COMMIT_LOG.version();
    }

    /// Whether the log is over `bytes` long, and long beside the state that it yields.
    public boolean outgrows(long bytes) {
        return size > Math.max(bytes, 4 * checkpointSize);
    }

    /// Makes the file own at least `bytes` beyond its records.
    public void reserve(long bytes) {
        try {
            while (allocated < size + bytes) {
                output().write(allocated, ZEROS, GROWTH_BYTES);
                allocated += GROWTH_BYTES;
            }
        } catch (IOException failure) {
            throw FileErrors.cannotWrite(path, failure);
        }
    }

    /// Returns once the record is durable. After a failure, it is gone unless the log is
    /// [#inDoubt()].
    ///
    /// @param spared how much of the reserve must be left
    public void append(ByteSink body, int spared) {
        ByteSink record = framed(body);
        reserve((long) record.size() + spared);
        copy.unseal();
        try {
            output().write(size, record.array(), record.size());
            output().sync();
        } catch (IOException failure) {
            try {
                erase(size, size + record.size());
                output().sync();
            } catch (IOException again) {
                failure.addSuppressed(again);
                inDoubt = true;
            }
            CoppiceException coded = FileErrors.cannotWrite(path, failure);
            distrusted = coded.code() != ErrorCode.NOT_ENOUGH_SPACE;
            throw coded;
        }
        size += record.size();
        try {
            output().write(FileKind.HEADER_BYTES, watermark(size).array(), WATERMARK_BYTES);
        } catch (IOException _) {
            // The record is durable, and an older watermark is still true.
        }
    }

    private void erase(long from, long to) throws IOException {
        for (long at = from; at < to; at += ZEROS.length) {
            output().write(at, ZEROS, (int) Math.min(ZEROS.length, to - at));
        }
    }

    /// Replaces the log, in one step, by one whose only record is `body`.
    public void checkpoint(ByteSink body) {
        ByteSink reserve = new ByteSink();
        reserve.extend(RESERVE_BYTES);
        ByteSink record = framed(body);
        long newSize = FIRST_RECORD + (long) record.size();
        Path draft = directory.resolve(FILE_NAME + ".new");
        copy.unseal();
        try {
            disk.delete(draft);
            try (FileAppender file = new FileAppender(disk, draft, FileKind.COMMIT_LOG)) {
                file.append(watermark(newSize));
                file.append(record);
                file.append(reserve);
                file.finish(true);
            }
            copy.delete();
            inDoubt = true;
            close();
            disk.rename(draft, path);
            disk.syncDirectory(directory);
        } catch (IOException failure) {
            throw FileErrors.cannotWrite(path, failure);
        }
        size = newSize;
        checkpointSize = newSize;
        allocated = newSize + RESERVE_BYTES;
        version = FileKind.COMMIT_LOG.version();
        inDoubt = false;
        distrusted = false;
        copy.write(record, size, false);
    }

    private Disk.Output output() throws IOException {
        if (output == null) {
            output = disk.openOutput(path);
        }
        return output;
    }

    static ByteSink watermark(long length) {
        ByteSink sink = new ByteSink();
        sink.writeLong(length);
        sink.seal(0);
        return sink;
    }

    static ByteSink framed(ByteSink body) {
        ByteSink record = new ByteSink();
        record.writeInt(body.size() + SectionReader.CHECKSUM_BYTES);
        record.seal(0);
        record.writeRaw(body.array(), 0, body.size());
        record.seal(LENGTH_BYTES);
        return record;
    }

    @Override
    public void close() {
        Disk.Output open = output;
        output = null;
        try {
            if (open != null) {
                open.close();
            }
        } catch (IOException failure) {
            throw FileErrors.cannotWrite(path, failure);
        }
    }
}
