package io.coppice.engine.buffer;

import io.coppice.core.type.DataType;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Scratch;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.engine.schedule.Sink;
import io.coppice.engine.schedule.Worker;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;

/// An operator's whole input, in its source's order. Threads add their batches as they come,
/// without waiting for their turn.
public final class CollectedRows implements Sink, AutoCloseable {
    private static final Comparator<Entry> SOURCE_ORDER =
            Comparator.comparingLong(Entry::run)
                    .thenComparingLong(Entry::position)
                    .thenComparingLong(Entry::arrival);

    private final RowStore store;
    private List<Entry> entries = new ArrayList<>();
    private long arrivals;
    private long rows;

    private record Entry(long run, long position, long arrival, RowPiece piece) {}

    public CollectedRows(QueryContext context, List<DataType> types, long mostBytes) {
        store = new RowStore(context, HeldColumns.of(types, context), mostBytes);
    }

    public RowStore store() {
        return store;
    }

    @Override
    public void accept(Batch batch, Worker worker) {
        RowPiece piece = store.keep(batch, worker.scratch());
        synchronized (this) {
            entries.add(new Entry(worker.run(), worker.position(), arrivals++, piece));
            rows += piece.rows();
        }
    }

    public synchronized long rows() {
        return rows;
    }

    /// The pieces so far that are in memory, in any order.
    public synchronized List<RowPiece> inMemory() {
        return entries.stream()
                .map(Entry::piece)
                .filter(piece -> piece instanceof RowPiece.InMemory)
                .toList();
    }

    /// Drops rows from the pieces in memory, while other threads go on adding. One thread at a time
    /// may call it.
    ///
    /// @param kept gives a bit for each row of a batch that is to stay
    public void retain(Function<Batch, long[]> kept, Scratch scratch) {
        List<Entry> old;
        synchronized (this) {
            old = entries;
            entries = new ArrayList<>();
        }
        while (!old.isEmpty()) {
            Entry entry = old.removeLast();
            RowPiece rest = entry.piece;
            int mark = scratch.mark();
            if (entry.piece instanceof RowPiece.InMemory whole) {
                Batch left = whole.batch().filter(kept.apply(whole.batch()), scratch);
                if (left.rows() < whole.rows()) {
                    rest = left.rows() == 0 ? null : store.keep(left, scratch);
                    store.free(whole);
                }
            }
            scratch.release(mark);
            synchronized (this) {
                rows -= entry.piece.rows() - (rest == null ? 0 : rest.rows());
                if (rest != null) {
                    entries.add(new Entry(entry.run, entry.position, entry.arrival, rest));
                }
            }
        }
    }

    /// Ends the adding, and hands over the pieces, which stay good until this is closed.
    public synchronized List<RowPiece> finish() {
        store.finish();
        entries.sort(SOURCE_ORDER);
        List<RowPiece> pieces =
                entries.stream().map(Entry::piece).collect(Collectors.toCollection(ArrayList::new));
        entries = List.of();
        return pieces;
    }

    @Override
    public void close() {
        store.close();
    }
}
