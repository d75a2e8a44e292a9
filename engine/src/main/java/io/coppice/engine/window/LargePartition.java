package io.coppice.engine.window;

import static java.util.Objects.requireNonNull;

import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Scratch;
import io.coppice.engine.buffer.RowPiece;
import io.coppice.engine.buffer.RowStore;
import io.coppice.engine.pipeline.ReusedSinks;
import io.coppice.engine.pipeline.Sinks;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.engine.schedule.Reservation;
import io.coppice.engine.schedule.Sink;
import io.coppice.engine.schedule.Worker;
import io.coppice.engine.sort.RangeSort;
import io.coppice.engine.sort.RowRange;
import io.coppice.sql.plan.Frame;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.WindowCall;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// One partition of a window with too many rows for one thread, or for memory.
///
/// Its rows are first sorted into **blocks**, and kept as pieces with the totals of its [Fold]s.
/// Each block is then computed by itself, within an [Excerpt]. Where a function may need any row at
/// all, as the median of the whole partition does, the partition is one block, and must fit in
/// memory.
final class LargePartition {
    private static final int MOST_REACH = 1 << 14;
    // The arrays that the functions take for each row.
    private static final int OVERHEAD_PER_ROW = 64;

    private final Plan.Window plan;
    private final WindowCalls calls;
    private final RangeSort sort;
    private final QueryContext context;
    // More than the rows between a row and any edge or pick that is given in rows.
    private final long reach;
    private final List<WindowCall> farReaching;
    // The edges of frames whose distance in rows only the rows can tell.
    private final List<Searched> searched = new ArrayList<>();
    private final List<Block> blocks = new ArrayList<>();
    private final List<RowPiece> pieces = new ArrayList<>();

    /// Sorted rows, whose first and last `reach` are pieces of their own.
    ///
    /// @param totals for each far-reaching call, those of the pieces
    /// @param peers how many runs of peers it has
    private record Sorted(List<RowPiece> pieces, List<List<Fold.Total>> totals, int peers) {}

    /// Its pieces are those from `first` up to `end`, and those of its peers from `firstTied` up to
    /// `endTied`.
    private record Block(
            Sorted rows, int first, int end, int firstTied, int endTied, long peersBefore) {}

    private record Searched(Frame.Edge edge, boolean end) {}

    /// An excerpt with its rows.
    private record Loaded(Batch held, Excerpt excerpt) {}

    LargePartition(Plan.Window plan, WindowCalls calls, RangeSort sort, QueryContext context) {
        this.plan = plan;
        this.calls = calls;
        this.sort = sort;
        this.context = context;
        reach = 1 + plan.calls().stream().mapToLong(LargePartition::reachOf).max().orElse(0);
        farReaching =
                plan.calls().stream()
                        .filter(call -> reach <= MOST_REACH && isFarReaching(call))
                        .toList();
        for (WindowCall call : plan.calls()) {
            Stream.of(
                            new Searched(call.frame().start(), false),
                            new Searched(call.frame().end(), true))
                    .filter(side -> isSearched(call, side.edge))
                    .forEach(searched::add);
        }
    }

    private static boolean isSearched(WindowCall call, Frame.Edge edge) {
        return edge instanceof Frame.AtValue
                || (edge instanceof Frame.PeersAway(long distance)
                        && (distance != 0
                                || (call.function() instanceof WindowCall.Aggregated
                                        && Fold.of(call) == null)));
    }

    /// Whether an aggregate's frames may reach across the gaps of an excerpt.
    private static boolean isFarReaching(WindowCall call) {
        return call.function() instanceof WindowCall.Aggregated
                && Stream.of(call.frame().start(), call.frame().end())
                        .anyMatch(edge ->
                                !(edge instanceof Frame.RowsAway) && !isSearched(call, edge));
    }

    private static long reachOf(WindowCall call) {
        boolean varies =
                call.function() instanceof WindowCall.Tile
                        ? !call.arguments().isEmpty()
                        : call.function() instanceof WindowCall.Pick
                                && call.arguments().size() == 3;
        if (varies || call.frame().hasHole()) {
            return MOST_REACH;
        }
        long edges = Math.max(reachOf(call.frame().start()), reachOf(call.frame().end()));
        return switch (call.function()) {
            case WindowCall.Ranking _, WindowCall.Tile _ -> 0;
            case WindowCall.Pick pick ->
                    call.condition() != null
                            ? MOST_REACH
                            : edges + Math.abs(Math.clamp(pick.steps(), -MOST_REACH, MOST_REACH));
            case WindowCall.Aggregated _ ->
                    isFarReaching(call) && Fold.of(call) == null ? MOST_REACH : edges;
        };
    }

    private static long reachOf(Frame.Edge edge) {
        return edge instanceof Frame.RowsAway(long distance)
                ? Math.abs(Math.clamp(distance, -MOST_REACH, MOST_REACH))
                : 0;
    }

    void run(RowRange partition, ReusedSinks sinks) {
        try (RowStore store = new RowStore(context, sort.columns(), RangeSort.mostBytes(context))) {
            RangeSort.Visitor keeping =
                    new RangeSort.Visitor() {
                        @Override
                        public void small(List<RowRange> ranges) {
                            keep(ranges, store).forEach(sorted -> add(List.of(sorted)));
                        }

                        @Override
                        public void large(RowRange range) {
                            add(keep(sort.cut(range), store));
                        }
                    };
            if (plan.order().isEmpty()) {
                keeping.large(partition);
            } else {
                sort.visitWithin(partition, keeping);
            }
            store.finish();
            Map<WindowCall, PieceTotals> totals = totals(partition.rows());

            long[] starts = new long[pieces.size() + 1];
            for (int i = 0; i < pieces.size(); i++) {
                starts[i + 1] = starts[i] + pieces.get(i).rows();
            }
            // Long frames make blocks slow, since each then has many rows around it.
            if (totals == null
                    || (wholeBytes() < context.freeMemory()
                            && !searched.isEmpty()
                            && load(
                                            blocks.get(blocks.size() / 2),
                                            MOST_REACH,
                                            starts,
                                            totals,
                                            Scratch.HEAP)
                                    == null)) {
                computeWhole(sinks);
            } else {
                context.runEach(
                        blocks,
                        (block, worker, sink) -> compute(block, starts, totals, worker, sink),
                        sinks.forNextRun());
            }
        }
    }

    private List<Sorted> keep(List<RowRange> ranges, RowStore store) {
        Sorted[] kept = new Sorted[ranges.size()];
        context.forEachWithScratch(
                kept.length,
                (scratch, number) -> kept[number] = keep(ranges.get(number), store, scratch));
        return List.of(kept);
    }

    private Sorted keep(RowRange range, RowStore store, Scratch scratch) {
        Batch sorted =
                sort.sorted(
                        range,
                        range.oneKey() ? sort.orders().size() : plan.partition().size(),
                        scratch);
        int count = sorted.rows();
        int[] cuts =
                count > 2 * reach && reach <= MOST_REACH
                        ? new int[] {0, (int) reach, count - (int) reach, count}
                        : new int[] {0, count};
        WindowRows rows = calls.rowsOf(sorted, null, scratch);
        List<RowPiece> held = new ArrayList<>();
        for (int i = 1; i < cuts.length; i++) {
            held.add(
                    store.keep(sorted.slice(cuts[i - 1], cuts[i] - cuts[i - 1], scratch), scratch));
        }
        List<List<Fold.Total>> totals = new ArrayList<>();
        for (WindowCall call : farReaching) {
            Fold fold = requireNonNull(Fold.of(call));
            Fold.Items items = fold.items(rows);
            totals.add(
                    IntStream.range(1, cuts.length)
                            .mapToObj(i -> fold.total(items, cuts[i - 1], cuts[i]))
                            .toList());
        }
        return new Sorted(held, totals, rows.peers().numbers()[count - 1] + 1);
    }

    /// Adds the next block, or several whose rows all tie.
    private void add(List<Sorted> tied) {
        long peersBefore =
                blocks.isEmpty() ? 0 : blocks.getLast().peersBefore + blocks.getLast().rows.peers;
        int firstTied = pieces.size();
        int endTied = firstTied + tied.stream().mapToInt(sorted -> sorted.pieces.size()).sum();
        for (Sorted sorted : tied) {
            blocks.add(
                    new Block(
                            sorted,
                            pieces.size(),
                            pieces.size() + sorted.pieces.size(),
                            firstTied,
                            endTied,
                            peersBefore));
            pieces.addAll(sorted.pieces);
        }
    }

    /// Those of the far-reaching calls, or `null` if the blocks cannot be computed apart.
    private @Nullable Map<WindowCall, PieceTotals> totals(long rows) {
        Map<WindowCall, PieceTotals> all = new HashMap<>();
        for (WindowCall call : farReaching) {
            Fold fold = requireNonNull(Fold.of(call));
            List<Fold.Total> totals =
                    blocks.stream()
                            .flatMap(block ->
                                    block.rows.totals.get(farReaching.indexOf(call)).stream())
                            .toList();
            if (!totals.stream().allMatch(total -> fold.isExact(total.bits(), rows))) {
                return null;
            }
            all.put(call, new PieceTotals(fold, totals));
        }
        return reach > MOST_REACH ? null : all;
    }

    private long wholeBytes() {
        return RowPiece.bytes(pieces)
                + (OVERHEAD_PER_ROW + 16L * plan.calls().size()) * RowPiece.rows(pieces);
    }

    private void computeWhole(ReusedSinks sinks) {
        try (Reservation memory =
                new Reservation(context.memory(), "One partition of this window")) {
            memory.update(wholeBytes());
            Batch output =
                    calls.compute(sort.columns().join(pieces, Scratch.HEAP), null, Scratch.HEAP)
                            .copy();
            context.runEach(
                    IntStream.iterate(0, from -> from < output.rows(), from -> from + Batch.ROWS)
                            .boxed()
                            .toList(),
                    (from, worker, sink) ->
                            Sinks.pushAll(
                                    output,
                                    from,
                                    Math.min(output.rows(), from + Batch.ROWS),
                                    worker,
                                    sink),
                    sinks.forNextRun());
        }
    }

    /// @param starts how many rows come before each piece
    private void compute(
            Block block,
            long[] starts,
            Map<WindowCall, PieceTotals> totals,
            Worker worker,
            Sink sink) {
        Scratch scratch = worker.scratch();
        try (Reservation memory = new Reservation(context.memory(), "One frame of this window")) {
            Loaded loaded = load(block, reach, starts, totals, scratch);
            for (long around = MOST_REACH / 4; loaded == null; around *= 4) {
                scratch.release(0);
                memory.update(
                        around <= MOST_REACH
                                ? 0
                                : (long)
                                        (Math.min(
                                                        1,
                                                        2.0
                                                                * (double) around
                                                                / (double) starts[pieces.size()])
                                                * (double) wholeBytes()));
                loaded = load(block, Math.max(around, reach), starts, totals, scratch);
            }
            Sinks.pushAll(
                    calls.compute(loaded.held, loaded.excerpt, scratch),
                    loaded.excerpt.from(),
                    loaded.excerpt.to(),
                    worker,
                    sink);
        }
    }

    /// The block's excerpt with at least so many rows on each side, unless its frames need more.
    private @Nullable Loaded load(
            Block block,
            long around,
            long[] starts,
            Map<WindowCall, PieceTotals> totals,
            Scratch scratch) {
        TreeSet<Integer> chosen = new TreeSet<>();
        IntStream.range(block.first, block.end).forEach(chosen::add);
        IntStream.of(block.first, block.end)
                .forEach(border -> choose(border, around, starts, chosen));
        IntStream.of(0, block.firstTied, block.endTied, pieces.size())
                .forEach(border -> choose(border, reach, starts, chosen));
        Batch held = sort.columns().join(chosen.stream().map(pieces::get).toList(), scratch);
        long[] places = scratch.longs(held.rows());
        List<Excerpt.Gap> gaps = new ArrayList<>();
        int row = 0;
        int from = 0;
        int expected = 0;
        for (int piece : chosen) {
            if (piece > expected) {
                gaps.add(new Excerpt.Gap(row - 1, expected, piece));
            }
            from = piece == block.first ? row : from;
            for (long place = starts[piece]; place < starts[piece + 1]; place++) {
                places[row++] = place;
            }
            expected = piece + 1;
        }
        Excerpt excerpt =
                new Excerpt(
                        from,
                        from + (int) (starts[block.end] - starts[block.first]),
                        places,
                        block.peersBefore,
                        gaps,
                        totals);
        return searched.isEmpty() || holdsFrames(excerpt, calls.rowsOf(held, excerpt, scratch))
                ? new Loaded(held, excerpt)
                : null;
    }

    /// Adds the pieces that hold so many rows on each side of a border between two.
    private void choose(int border, long rows, long[] starts, Set<Integer> chosen) {
        for (int i = border; i < pieces.size() && starts[i] - starts[border] < rows; i++) {
            chosen.add(i);
        }
        for (int i = border; i > 0 && starts[border] - starts[i] < rows; i--) {
            chosen.add(i - 1);
        }
    }

    /// Whether no gap lies between the block and the searched edges of its frames, or close to
    /// those.
    private boolean holdsFrames(Excerpt excerpt, WindowRows rows) {
        for (Searched side : searched) {
            int[] edges = rows.edges(side.edge, side.end);
            long low = Math.min(excerpt.from(), edges[excerpt.from()] - reach);
            long high = Math.max(excerpt.to() - 1L, edges[excerpt.to() - 1] + reach - 1);
            if (excerpt.gaps().stream().anyMatch(gap -> gap.row() >= low && gap.row() < high)) {
                return false;
            }
        }
        return true;
    }
}
