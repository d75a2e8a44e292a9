package io.coppice.storage.cold;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.hash.Digests;
import io.coppice.io.Waits;
import io.coppice.storage.file.Disk;
import io.coppice.storage.file.FarFile;
import io.coppice.storage.file.FarFile.Stretch;
import io.coppice.storage.file.FileErrors;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.ArrayDeque;
import java.util.HexFormat;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// One part's object in a bucket. It has all the bytes of the part's file, so losing the
/// [LocalSections] costs only time.
final class ColdObject implements FarFile {
    private static final long MOST_PREFETCHED = 16L << 20;
    private static final int STREAMED_BYTES = 2 << 20;
    private static final int STREAMED_AHEAD = 8;

    private final Pointer pointer;
    private final long size;
    private final Disk local;
    private final Path sectionsFile;
    private final Supplier<ColdDisk> disks;
    private volatile @Nullable LocalSections sections;
    private volatile boolean sectionsLost;
    private volatile @Nullable RangeCache ranges;

    /// @param disks gives its disk as that is defined now, or fails
    ColdObject(Pointer pointer, Disk local, Path sectionsFile, Supplier<ColdDisk> disks) {
        this.pointer = pointer;
        this.local = local;
        this.sectionsFile = sectionsFile;
        this.disks = disks;
        size = pointer.bytes();
    }

    Pointer pointer() {
        return pointer;
    }

    @Override
    public String diskName() {
        return pointer.disk();
    }

    @Override
    public long size() {
        return size;
    }

    @Override
    public String digest() {
        return pointer.digest();
    }

    private @Nullable LocalSections sections() {
        return sectionsLost ? null : sections != null ? sections : openSections();
    }

    private synchronized @Nullable LocalSections openSections() {
        try {
            if (sections == null && !sectionsLost) {
                sections = LocalSections.open(local, sectionsFile);
            }
        } catch (CoppiceException failure) {
            loseSections(failure);
        }
        return sections;
    }

    private void loseSections(CoppiceException failure) {
        if (!FileErrors.isDamage(failure)) {
            throw failure;
        }
        sectionsLost = true;
    }

    private RangeCache ranges() {
        RangeCache known = ranges;
        return known != null ? known : connect();
    }

    private synchronized RangeCache connect() {
        if (ranges == null) {
            ColdDisk disk = disks.get();
            ranges = new RangeCache(disk.cache(), stretch -> disk.fetch(pointer.object(), stretch));
        }
        return ranges;
    }

    @Override
    public void copy(long offset, int length, byte[] buffer) {
        LocalSections near = sections();
        if (near != null && near.has(offset, length)) {
            try {
                near.copy(offset, length, buffer);
                return;
            } catch (CoppiceException failure) {
                loseSections(failure);
            } catch (IllegalStateException closed) {
                // The part has moved on meanwhile.
                sectionsLost = true;
            }
        }
        ranges().copy(offset, length, buffer);
    }

    @Override
    public void prefetch(List<Stretch> stretches) {
        ranges().prefetch(stretches);
    }

    @Override
    public long prefetchLimit() {
        return Math.min(MOST_PREFETCHED, disks.get().definition().cacheBytes() / 16);
    }

    @Override
    public long runEnd(long offset) {
        LocalSections near = sections();
        return near == null ? offset : near.runEnd(offset);
    }

    @Override
    public void distrust(long offset, int length) {
        LocalSections near = sections();
        if (near != null && near.has(offset, length)) {
            sectionsLost = true;
        }
        disconnect();
    }

    @Override
    public boolean lacksStatistics() {
        return sectionsLost;
    }

    @Override
    public boolean exists() {
        try {
            return fetch(new Stretch(0, 1)).length > 0;
        } catch (CoppiceException failure) {
            if (failure.code() == ErrorCode.FILE_DOESNT_EXIST) {
                return false;
            }
            throw failure;
        }
    }

    @Override
    public void verify(Runnable checkCancelled) {
        MessageDigest digest = Digests.sha256();
        stream(checkCancelled, digest::update);
        if (!HexFormat.of().formatHex(digest.digest()).equals(digest())) {
            throw new CoppiceException(
                    ErrorCode.CHECKSUM_DOESNT_MATCH,
                    "The object "
                            + disks.get().describe(pointer.object())
                            + " is damaged: it does not have the bytes that were sent. Restore its table from a backup");
        }
    }

    /// One stretch, past the cache.
    byte[] fetch(Stretch stretch) {
        return Waits.await(disks.get().fetch(pointer.object(), stretch));
    }

    /// Hands over all its bytes in order, past the cache.
    void stream(Runnable checkCancelled, Consumer<byte[]> taker) {
        ColdDisk disk = disks.get();
        Queue<CompletableFuture<byte[]>> coming = new ArrayDeque<>();

        for (long at = 0; at < size || !coming.isEmpty(); ) {
            checkCancelled.run();
            for (; at < size && coming.size() < STREAMED_AHEAD; at += STREAMED_BYTES) {
                coming.add(
                        disk.fetch(
                                pointer.object(),
                                new Stretch(at, Math.min(size, at + STREAMED_BYTES))));
            }
            taker.accept(Waits.await(coming.remove(), checkCancelled));
        }
    }

    /// Drops what is cached, and looks its disk up again at the next read.
    synchronized void disconnect() {
        if (ranges != null) {
            ranges.clear();
            ranges = null;
        }
    }

    /// A read that still comes goes to the bucket.
    synchronized void close() {
        disconnect();
        sectionsLost = true;
        if (sections != null) {
            sections.close();
        }
    }
}
