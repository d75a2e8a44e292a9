package io.coppice.engine.sort;

import io.coppice.core.sort.Buckets;
import io.coppice.core.sort.SortOrder;
import io.coppice.core.sort.Sorter;
import io.coppice.core.sort.Splitters;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.engine.buffer.Chunker;
import io.coppice.engine.buffer.CollectedRows;
import io.coppice.engine.buffer.HeldColumns;
import io.coppice.engine.buffer.RowPiece;
import io.coppice.engine.buffer.RowStore;
import io.coppice.engine.schedule.QueryContext;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Sorts collected rows, whose first columns are the keys, by dealing them into ranges of keys.
///
/// [Splitters] from a sample cut the rows into ranges that fit the cache, or, where the rows lie on
/// disk, into fewer that stay there. A range that is still large is cut again. Each range is then
/// sorted by itself, so all threads deal and sort, and nothing is merged. Rows that tie keep their
/// order.
public final class RangeSort {
    private static final int MOST_RANGES = 512;
    private static final int MOST_RANGES_ON_DISK = 64;
    private static final int FEWEST_RANGES = 4;
    // Up to this, one thread sorts the whole input. A range may be larger, since others run beside
    // it.
    private static final int MOST_UNCUT_ROWS = 2 * Chunker.ROWS;
    private static final int MOST_RANGE_ROWS = 8 * Chunker.ROWS;
    private static final int NARROWING_SAMPLE = 1 << 12;
    private static final int NARROWING_MARGIN = 128;

    private final QueryContext context;
    private final RowStore input;
    private final List<SortOrder> orders = new ArrayList<>();
    private final Map<Integer, RankedStrings> ranked = new HashMap<>();
    private final HeldColumns columns;
    private final RowRange all;
    private final long chunkBytes;

    /// Takes the ranges, in the order of their keys. They are good only during the call.
    public interface Visitor {
        /// Takes some that are each small enough for one thread.
        void small(List<RowRange> ranges);

        /// Takes many rows that tie.
        void large(RowRange range);

        /// Is told that some rows are left out, because they come before those that are wanted.
        default void skipped(long rows) {}
    }

    public RangeSort(QueryContext context, CollectedRows rows, List<SortOrder> keys) {
        this.context = context;
        input = rows.store();
        chunkBytes = Chunker.bytesFor(context);
        List<RowPiece> pieces = rows.finish();
        List<DataType> types = new ArrayList<>(input.columns().types());
        for (int key = 0; key < keys.size(); key++) {
            SortOrder order = keys.get(key);
            RankedStrings ranks = RankedStrings.of(pieces, key, context);
            if (ranks != null) {
                ranked.put(key, ranks);
                types.set(key, DataType.INT64.withNullable(order.type().nullable()));
            }
            orders.add(
                    ranks == null
                            ? order
                            : new SortOrder(
                                    types.get(key), order.descending(), order.nullsFirst()));
        }
        if (!ranked.isEmpty()) {
            pieces.replaceAll(piece -> withRanks((RowPiece.InMemory) piece));
        }
        columns = HeldColumns.of(types, context);
        all = RowRange.of(pieces, false);
    }

    /// The most that a sort may hold in memory, whatever room there is.
    public static long mostBytes(QueryContext context) {
        long wanted = context.options().externalSortBytes();
        return wanted == 0 ? Long.MAX_VALUE : Math.max(wanted, 1 << 20);
    }

    private RowPiece withRanks(RowPiece.InMemory piece) {
        List<Vector> changed = new ArrayList<>(piece.batch().columns());
        ranked.forEach((key, ranks) -> changed.set(key, ranks.toRanks(changed.get(key))));
        return new RowPiece.InMemory(
                new Batch(changed, piece.rows()), 0, piece.rows(), piece.bytes(), piece.lease());
    }

    /// The columns as they are held, where some keys of strings are integers.
    public HeldColumns columns() {
        return columns;
    }

    /// The orders of the keys as they are held.
    public List<SortOrder> orders() {
        return orders;
    }

    /// Held rows, with their keys as they were given.
    public Batch restored(Batch held, Scratch scratch) {
        List<Vector> given = new ArrayList<>(held.columns());
        ranked.forEach((key, ranks) -> given.set(key, ranks.toStrings(given.get(key), scratch)));
        return new Batch(given, held.rows());
    }

    /// A range's rows in order, as they are held.
    ///
    /// @param tiedKeys how many of the first keys are known to tie
    public Batch sorted(RowRange range, int tiedKeys, Scratch scratch) {
        Batch rows = columns.join(range.pieces(), scratch);
        if (tiedKeys == orders.size()) {
            return rows;
        }
        int[] order =
                Sorter.sort(
                        orders.subList(tiedKeys, orders.size()),
                        rows.columns().subList(tiedKeys, orders.size()),
                        rows.rows(),
                        scratch);
        return rows.gather(order, rows.rows(), scratch);
    }

    /// Visits all rows, in ranges of the first `keys` keys. It can be called once.
    public void visitAll(int keys, Visitor visitor) {
        if (all.rows() > 0) {
            new Walk(keys, 0, all.rows(), visitor).start(all, input);
        }
    }

    /// The same by all keys, where only the rows from place `first` up to `end` are wanted.
    public void visit(long first, long end, Visitor visitor) {
        long last = Math.min(end, all.rows());
        if (first >= last) {
            return;
        }
        if (!isSmall(all, MOST_UNCUT_ROWS) && 2 * (last - first) < all.rows()) {
            try (RowStore store = newStore()) {
                if (narrow(first, last, store, visitor)) {
                    return;
                }
            }
        }
        new Walk(orders.size(), first, last, visitor).start(all, input);
    }

    /// Visits a large range again, by all keys.
    public void visitWithin(RowRange range, Visitor visitor) {
        new Walk(orders.size(), 0, range.rows(), visitor).split(range, 0, null);
    }

    /// Rows that tie, in small ranges.
    public List<RowRange> cut(RowRange tied) {
        return RowPiece.grouped(tied.pieces(), Chunker.ROWS, chunkBytes).stream()
                .map(pieces -> RowRange.of(pieces, true))
                .toList();
    }

    private RowStore newStore() {
        return new RowStore(context, columns, mostBytes(context));
    }

    private boolean isSmall(RowRange range, int mostRows) {
        return range.rows() <= 1 || (range.rows() <= mostRows && range.bytes() <= 4 * chunkBytes);
    }

    private Batch sample(RowRange range, int keys, int size) {
        return Samples.of(range.pieces(), columns.types().subList(0, keys), size);
    }

    /// Keeps only the rows between two splitters that should enclose the wanted ones, and visits
    /// them if they do.
    private boolean narrow(long first, long end, RowStore store, Visitor visitor) {
        Batch sample = sample(all, orders.size(), NARROWING_SAMPLE);
        int low = (int) (first * sample.rows() / all.rows()) - NARROWING_MARGIN;
        int high = (int) (end * sample.rows() / all.rows()) + NARROWING_MARGIN;
        Splitters splitters =
                Splitters.at(
                        orders,
                        sample,
                        IntStream.of(low, high)
                                .filter(place -> place >= 0 && place < sample.rows())
                                .toArray());
        int wanted = low < 0 ? 0 : 1;
        List<List<RowPiece>> chunks = RowPiece.grouped(all.pieces(), Chunker.ROWS, chunkBytes);
        @Nullable RowPiece[] kept = new RowPiece[chunks.size()];
        AtomicLong before = new AtomicLong();
        context.forEachWithScratch(
                chunks.size(),
                (scratch, number) -> {
                    Batch rows = columns.join(chunks.get(number), scratch);
                    Buckets buckets =
                            Buckets.of(
                                    splitters.rangesOf(rows, scratch),
                                    rows.rows(),
                                    splitters.ranges(),
                                    scratch);
                    int from = buckets.starts()[wanted];
                    int count = buckets.size(wanted);
                    before.addAndGet(from);
                    if (count > 0) {
                        kept[number] =
                                store.keep(
                                        rows.gather(
                                                Arrays.copyOfRange(
                                                        buckets.rows(), from, from + count),
                                                count,
                                                scratch),
                                        scratch);
                    }
                });
        store.finish();
        RowRange between =
                RowRange.of(
                        Stream.of(kept)
                                .filter(Objects::nonNull)
                                .collect(Collectors.toCollection(ArrayList::new)),
                        false);
        if (before.get() > first || before.get() + between.rows() < end) {
            return false;
        }
        all.pieces().clear();
        input.close();
        visitor.skipped(before.get());
        new Walk(orders.size(), first - before.get(), end - before.get(), visitor)
                .start(between, store);
        return true;
    }

    private final class Walk {
        private final List<SortOrder> keys;
        private final long first;
        private final long end;
        private final Visitor visitor;

        Walk(int keys, long first, long end, Visitor visitor) {
            this.keys = orders.subList(0, keys);
            this.first = first;
            this.end = end;
            this.visitor = visitor;
        }

        void start(RowRange range, RowStore owner) {
            if (isSmall(range, MOST_UNCUT_ROWS)) {
                visitor.small(List.of(range));
            } else {
                split(range, 0, owner);
            }
        }

        /// @param place how many rows come before the range
        /// @param owner the store of the pieces, if they can be freed as they are dealt
        void split(RowRange range, long place, @Nullable RowStore owner) {
            if (keys.isEmpty()) {
                visitor.large(range);
                return;
            }
            boolean toDisk =
                    range.bytes()
                            > Math.min(
                                    mostBytes(context),
                                    (owner == null ? 0 : owner.bytesInMemory())
                                            + context.freeMemory() / 4);
            try (RowStore store = toDisk ? new RowStore(context, columns, 0) : newStore()) {
                visit(deal(range, toDisk ? MOST_RANGES_ON_DISK : MOST_RANGES, owner, store), place);
            }
        }

        private List<RowRange> deal(
                RowRange range, int mostRanges, @Nullable RowStore owner, RowStore store) {
            int count =
                    Math.clamp(
                            Math.max(range.rows() / Chunker.ROWS, range.bytes() / chunkBytes) + 1,
                            FEWEST_RANGES,
                            mostRanges);
            Splitters splitters =
                    Splitters.even(
                            keys, sample(range, keys.size(), Splitters.sampleRows(count)), count);
            List<List<RowPiece>> chunks =
                    RowPiece.grouped(range.pieces(), Chunker.ROWS, chunkBytes);
            range.pieces().clear();
            @Nullable RowPiece[][] dealt = new RowPiece[chunks.size()][];
            context.forEachWithScratch(
                    chunks.size(),
                    (scratch, number) -> {
                        Batch rows = columns.join(chunks.get(number), scratch);
                        if (owner != null) {
                            chunks.get(number).forEach(owner::free);
                        }
                        chunks.get(number).clear();
                        dealt[number] =
                                store.keep(
                                        rows,
                                        Buckets.of(
                                                splitters.rangesOf(rows, scratch),
                                                rows.rows(),
                                                count,
                                                scratch),
                                        count,
                                        scratch);
                    });
            store.finish();
            if (owner != null) {
                owner.close();
            }
            RowRange[] ranges = new RowRange[count];
            context.forEach(
                    count,
                    number ->
                            ranges[number] =
                                    RowRange.of(
                                            Arrays.stream(dealt)
                                                    .map(pieces -> pieces[number])
                                                    .filter(Objects::nonNull)
                                                    .collect(
                                                            Collectors.toCollection(
                                                                    ArrayList::new)),
                                            splitters.isOneKey(number)));
            return List.of(ranges);
        }

        private void visit(List<RowRange> ranges, long start) {
            List<RowRange> small = new ArrayList<>();
            long place = start;
            for (RowRange range : ranges) {
                if (place + range.rows() <= first) {
                    visitor.skipped(range.rows());
                } else if (place >= end) {
                    break;
                } else if (!isSmall(range, MOST_RANGE_ROWS)) {
                    visitor.small(small);
                    small = new ArrayList<>();
                    if (range.oneKey()) {
                        visitor.large(range);
                    } else {
                        split(range, place, null);
                    }
                } else if (range.rows() > 0) {
                    small.add(range);
                }
                place += range.rows();
            }
            visitor.small(small);
        }
    }
}
