package io.coppice.engine.buffer;

import static java.util.Objects.requireNonNull;

import io.coppice.core.sort.Buckets;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Scratch;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.storage.spill.SpillFile;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/// Keeps rows as [RowPiece]s. Together with whatever else its query holds, they may fill two thirds
/// of the memory that there is; the rest of them go to a file. Many threads may keep rows, and
/// after [#finish()] read them.
public final class RowStore implements AutoCloseable {
    // Small results never touch the disk, however little room there is.
    private static final long UNCOUNTED_BYTES = 256 << 10;

    private final QueryContext context;
    private final HeldColumns columns;
    private final long mostBytes;
    private @Nullable SpillFile file;
    private long held;
    private final Set<Scratch> leases = Collections.newSetFromMap(new IdentityHashMap<>());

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
        RowPiece.InMemory copy = columns.copy(batch, null, context.newLease(), scratch);
        if (takes(copy)) {
            return copy;
        }
        RowPiece written = write(copy.batch(), scratch);
        copy.release();
        return written;
    }

    /// Keeps a batch as one piece for each bucket, or `null` for an empty one.
    public @Nullable RowPiece[] keep(Batch batch, Buckets buckets, int count, Scratch scratch) {
        RowPiece.InMemory whole = columns.copy(batch, buckets.rows(), context.newLease(), scratch);
        boolean inMemory = takes(whole);
        @Nullable RowPiece[] pieces = new RowPiece[count];
        for (int bucket = 0; bucket < count; bucket++) {
            int from = buckets.starts()[bucket];
            int rows = buckets.size(bucket);
            if (rows > 0) {
                int mark = scratch.mark();
                pieces[bucket] =
                        inMemory
                                ? whole.part(from, rows)
                                : write(whole.batch().slice(from, rows, scratch), scratch);
                scratch.release(mark);
            }
        }
        if (!inMemory) {
            whole.release();
        }
        return pieces;
    }

    private RowPiece write(Batch batch, Scratch scratch) {
        SpillFile target = file();
        Batch flat = batch.flat(scratch);
        return new RowPiece.OnDisk(
                target, target.write(flat, scratch), flat.rows(), flat.byteSize());
    }

    private synchronized boolean takes(RowPiece.InMemory piece) {
        long bytes = piece.bytes();
        long more = counted(held + bytes) - counted(held);
        if (held + bytes > mostBytes
                || (more > 0
                        && (context.usedMemory() + more > 2 * (context.freeMemory() - more)
                                || !context.memory().tryReserve(more)))) {
            return false;
        }
        held += bytes;
        leases.add(requireNonNull(piece.lease()));
        return true;
    }

    private static long counted(long bytes) {
        return Math.max(0, bytes - UNCOUNTED_BYTES);
    }

    /// Takes back a piece from [#keep(Batch, Scratch)], which may not be read again.
    public synchronized void free(RowPiece piece) {
        if (piece instanceof RowPiece.InMemory whole && leases.remove(whole.lease())) {
            whole.release();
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
        leases.forEach(lease -> lease.release(0));
        leases.clear();
        if (file != null) {
            file.close();
            file = null;
        }
    }
}
