package io.coppice.engine.buffer;

import io.coppice.core.sort.Buckets;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.storage.spill.SpillFile;
import org.jspecify.annotations.Nullable;

/// Keeps rows as [RowPiece]s. Together with whatever else its query holds, they may fill two thirds
/// of the memory that there is; the rest of them go to a file. Many threads may keep rows, and
/// after [#finish()] read them.
public final class RowStore implements AutoCloseable {
    // Small results never touch the disk, however little room there is.
    private static final long UNCOUNTED_BYTES = 256 << 10;
    private static final long COLUMN_OVERHEAD_BYTES = 64;
    // The collector gives whole regions to an array of half a region or more, which nearly doubles
    // some.
    private static final long HEAP_REGION_BYTES =
            Math.clamp(
                    Long.highestOneBit(Runtime.getRuntime().maxMemory() >> 10), 1 << 20, 32 << 20);

    private final QueryContext context;
    private final HeldColumns columns;
    private final long mostBytes;
    private @Nullable SpillFile file;
    private long held;

    /// @param mostBytes the most to keep in memory even if there is room
    public RowStore(QueryContext context, HeldColumns columns, long mostBytes) {
        this.context = context;
        this.columns = columns;
        this.mostBytes = mostBytes;
    }

    public HeldColumns columns() {
        return columns;
    }

    /// Keeps a copy of a batch.
    public RowPiece keep(Batch batch, Scratch scratch) {
        Batch copy = columns.copy(batch, null, batch.rows(), scratch);
        long bytes = bytesOf(copy);
        return takes(bytes)
                ? new RowPiece.InMemory(copy, 0, copy.rows(), bytes)
                : write(copy, scratch);
    }

    /// Keeps a batch as one piece for each bucket, or `null` for an empty one.
    public @Nullable RowPiece[] keep(Batch batch, Buckets buckets, int count, Scratch scratch) {
        Batch dealt = columns.copy(batch, buckets.rows(), batch.rows(), scratch);
        RowPiece.InMemory whole = new RowPiece.InMemory(dealt, 0, dealt.rows(), bytesOf(dealt));
        boolean inMemory = takes(whole.bytes());
        @Nullable RowPiece[] pieces = new RowPiece[count];
        for (int bucket = 0; bucket < count; bucket++) {
            int from = buckets.starts()[bucket];
            int rows = buckets.size(bucket);
            if (rows > 0) {
                int mark = scratch.mark();
                pieces[bucket] =
                        inMemory
                                ? whole.part(from, rows)
                                : write(dealt.slice(from, rows, scratch), scratch);
                scratch.release(mark);
            }
        }
        return pieces;
    }

    /// Puts a batch on disk, whatever room there is.
    public RowPiece write(Batch batch, Scratch scratch) {
        SpillFile target = file();
        Batch flat = batch.flat(scratch);
        return new RowPiece.OnDisk(
                target, target.write(flat, scratch), flat.rows(), flat.byteSize());
    }

    /// What a batch takes on the heap.
    public static long bytesOf(Batch batch) {
        long bytes = COLUMN_OVERHEAD_BYTES;
        for (Vector column : batch.columns()) {
            long size = column.byteSize();
            bytes +=
                    COLUMN_OVERHEAD_BYTES
                            + (2 * size < HEAP_REGION_BYTES
                                    ? size
                                    : Math.ceilDiv(size + 1, HEAP_REGION_BYTES)
                                            * HEAP_REGION_BYTES);
        }
        return bytes;
    }

    private synchronized boolean takes(long bytes) {
        long more = counted(held + bytes) - counted(held);
        if (held + bytes > mostBytes
                || (more > 0
                        && (context.usedMemory() + more > 2 * (context.freeMemory() - more)
                                || !context.memory().tryReserve(more)))) {
            return false;
        }
        held += bytes;
        return true;
    }

    private static long counted(long bytes) {
        return Math.max(0, bytes - UNCOUNTED_BYTES);
    }

    /// Stops counting a piece from [#keep(Batch, Scratch)] that the caller lets go of.
    public synchronized void free(RowPiece piece) {
        if (piece instanceof RowPiece.InMemory) {
            release(piece.bytes());
        }
    }

    private void release(long bytes) {
        context.memory().release(counted(held) - counted(held - bytes));
        held -= bytes;
    }

    public synchronized long bytesInMemory() {
        return held;
    }

    public synchronized boolean hasSpilled() {
        return file != null;
    }

    private synchronized SpillFile file() {
        if (file == null) {
            file =
                    new SpillFile(
                            context.store().disk(),
                            context.store().newSpillPath(),
                            columns.types());
        }
        return file;
    }

    /// Ends the keeping.
    public synchronized void finish() {
        if (file != null) {
            file.finish();
        }
    }

    @Override
    public synchronized void close() {
        release(held);
        if (file != null) {
            file.close();
            file = null;
        }
    }
}
