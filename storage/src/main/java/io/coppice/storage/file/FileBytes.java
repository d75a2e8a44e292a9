package io.coppice.storage.file;

import static java.util.Objects.requireNonNull;

import io.coppice.core.error.CoppiceException;
import io.coppice.io.BoundedCache;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.file.Path;
import java.util.concurrent.locks.StampedLock;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// The bytes of a file that does not change. It is mapped or on the heap only for as long as the
/// [ReadCaches] allow.
///
/// An unmap stops every thread for a moment. So while all mappings are taken, a file is read by
/// plain calls, until it has been read often enough to be worth another's place.
///
/// Bytes are only ever copied out, each time under a read lock that depends on the thread and not
/// on the file, so the readers of one file do not contend. A mapping is first taken out of reach,
/// and goes once each of those locks has been free. (The JVM would survive an unmap under a reader,
/// but interrupts that thread.)
final class FileBytes implements AutoCloseable {
    private static final int READS_WORTH_AN_UNMAP = 64;
    private static final int STRIPES = 64;

    // Locks that lie so far apart share no cache line.
    private static final int SPACING = 4;
    private static final StampedLock[] COPYING =
            Stream.generate(StampedLock::new).limit(STRIPES * SPACING).toArray(StampedLock[]::new);

    private final Path path;
    private final @Nullable Disk disk;
    private final long size;
    private volatile BoundedCache.@Nullable Entry<Disk.Input> held;
    private int plainReads;
    private boolean closed;

    FileBytes(Disk disk, Path path) {
        this.path = path;
        this.disk = disk;
        size =
                disk.far(path) != null || disk.caches().mappings().isFull()
                        ? read(0, 0, new byte[0])
                        : keep();
    }

    /// Of a file that cannot be opened again, and so is kept until it is closed.
    FileBytes(Path path, Disk.Input input) {
        this.path = path;
        this.disk = null;
        size = input.bytes().byteSize();
        held = BoundedCache.UNBOUNDED.add(input, 0, Disk.Input::close);
    }

    long size() {
        return size;
    }

    @Nullable FarFile far() {
        return disk == null ? null : disk.far(path);
    }

    /// Copies a stretch that lies inside the file to the start of `buffer`.
    void copy(long offset, int length, byte[] buffer) {
        while (!tryCopy(offset, length, buffer) && !tryCopyFar(offset, length, buffer)) {
            if (!reopen()) {
                checkSize(read(offset, length, buffer));
                return;
            }
        }
    }

    private boolean tryCopyFar(long offset, int length, byte[] buffer) {
        for (FarFile far = far(); far != null; far = far()) {
            try {
                far.copy(offset, length, buffer);
                return true;
            } catch (CoppiceException failure) {
                // Otherwise the file has moved on meanwhile.
                if (far.equals(far())) {
                    throw failure;
                }
            }
        }
        return false;
    }

    private boolean tryCopy(long offset, int length, byte[] buffer) {
        StampedLock lock = COPYING[(int) (Thread.currentThread().threadId() % STRIPES) * SPACING];
        long stamp = lock.readLock();
        try {
            Disk.Input input = input();
            // The file may have been cut short before it was opened again.
            boolean usable = input != null && offset + length <= input.bytes().byteSize();
            if (usable) {
                MemorySegment.copy(
                        requireNonNull(input).bytes(),
                        ValueLayout.JAVA_BYTE,
                        offset,
                        buffer,
                        0,
                        length);
            }
            return usable;
        } catch (InternalError fault) {
            // How the JVM reports a mapped page that is gone or unreadable.
            throw FileErrors.damaged(path, "the bytes at " + offset + " can no longer be read");
        } finally {
            lock.unlockRead(stamp);
        }
    }

    private Disk.@Nullable Input input() {
        var entry = held;
        return entry == null ? null : entry.get();
    }

    /// Tells whether the file is held now.
    private synchronized boolean reopen() {
        if (closed) {
            throw new IllegalStateException(path + " is closed");
        }
        Disk.Input input = input();
        if (input != null) {
            checkSize(input.bytes().byteSize());
        } else if (far() != null) {
            return true;
        } else if (++plainReads < READS_WORTH_AN_UNMAP
                && requireNonNull(disk).caches().mappings().isFull()) {
            return false;
        } else {
            plainReads = 0;
            checkSize(keep());
        }
        return true;
    }

    private void checkSize(long found) {
        if (found != size) {
            throw FileErrors.damaged(path, "it had " + size + " bytes, and now has " + found);
        }
    }

    /// Returns the file's size.
    private long read(long offset, int length, byte[] buffer) {
        try {
            return requireNonNull(disk).read(path, offset, length, buffer);
        } catch (IOException failure) {
            throw FileErrors.cannotRead(path, failure);
        }
    }

    /// Opens the file into a cache, and returns its size.
    private long keep() {
        try {
            Disk.Input input = requireNonNull(disk).openInput(path);
            long bytes = input.bytes().byteSize();
            held =
                    input.bytes().isMapped()
                            ? disk.caches().mappings().add(input, 1, FileBytes::unmap)
                            : disk.caches()
                                    .smallFiles()
                                    .add(input, Math.max(1, bytes), Disk.Input::close);
            return bytes;
        } catch (IOException failure) {
            throw FileErrors.cannotRead(path, failure);
        }
    }

    private static void unmap(Disk.Input input) {
        for (int stripe = 0; stripe < STRIPES; stripe++) {
            StampedLock lock = COPYING[stripe * SPACING];
            lock.unlockWrite(lock.writeLock());
        }
        input.close();
    }

    /// Lets go of the local file, whose room is not free while it is mapped.
    synchronized void release() {
        var entry = held;
        if (entry != null) {
            entry.drop();
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        release();
    }
}
