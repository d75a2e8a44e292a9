package io.coppice.engine.window;

import io.coppice.core.expression.Expression;
import io.coppice.core.sort.SortOrder;
import io.coppice.core.sort.SortedSearch;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.Vectors;
import io.coppice.sql.plan.Frame;
import io.coppice.sql.plan.WindowCall;
import io.coppice.sql.syntax.WindowSyntax;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// The sorted rows of a window, cut into partitions, and those into peers: rows that tie in the
/// window's order.
final class WindowRows {
    /// Rows cut into runs.
    ///
    /// @param numbers each row's run
    /// @param starts each run's first row, and after the last run the number of rows
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Runs(int[] numbers, int[] starts, int count) {
        static Runs of(long[] firstRows, int rows, Scratch scratch) {
            int[] starts = scratch.ints(rows + 1);
            int count = Bits.positions(firstRows, rows, starts);
            starts[count] = rows;
            int[] numbers = scratch.ints(rows);
            for (int row = 0, run = -1; row < rows; row++) {
                run += (int) (firstRows[row >>> 6] >>> row & 1);
                numbers[row] = run;
            }
            return new Runs(numbers, starts, count);
        }

        int start(int row) {
            return starts[numbers[row]];
        }

        int end(int row) {
            return starts[numbers[row] + 1];
        }
    }

    private static final int NEARBY = 7;

    final int count;
    final Runs partitions;
    final Scratch scratch;
    private final WindowLayout layout;
    private final List<SortOrder> orders;
    private final Batch held;
    private final Batch values;
    private final @Nullable Excerpt excerpt;
    private final long[] changes;
    private @Nullable Runs peers;

    /// @param held the rows as the sort has them, with keys of those `orders`
    /// @param values the same rows as the layout has them
    WindowRows(
            WindowLayout layout,
            List<SortOrder> orders,
            Batch held,
            Batch values,
            @Nullable Excerpt excerpt,
            Scratch scratch) {
        this.layout = layout;
        this.orders = orders;
        this.held = held;
        this.values = values;
        this.excerpt = excerpt;
        this.scratch = scratch;
        count = held.rows();
        changes = scratch.clearBits(count);
        Bits.set(changes, 0);
        partitions = runs(0, layout.plan().partition().size());
    }

    Runs peers() {
        if (peers == null) {
            peers =
                    layout.plan().order().isEmpty()
                            ? partitions
                            : runs(layout.plan().partition().size(), orders.size());
        }
        return peers;
    }

    private Runs runs(int firstKey, int endKey) {
        for (int key = firstKey; key < endKey; key++) {
            orders.get(key).markChanges(held.column(key).flat(scratch), changes);
        }
        return Runs.of(changes, count, scratch);
    }

    /// Each row's place in its partition, from 0.
    long[] places() {
        if (excerpt != null) {
            return excerpt.places();
        }
        long[] places = scratch.longs(count);
        for (int row = 0; row < count; row++) {
            places[row] = (long) row - partitions.start(row);
        }
        return places;
    }

    /// How many runs of peers an excerpt leaves out before its block.
    long omittedPeers() {
        return excerpt == null ? 0 : excerpt.peersBefore() - peers().numbers[excerpt.from()];
    }

    /// An expression of the window, in the window's order.
    Vector column(Expression expression) {
        return layout.valueOf(expression, values, scratch);
    }

    /// A bit for each row that meets a call's condition, and has none of some values NULL.
    long[] counted(WindowCall call, List<Expression> needed) {
        long[] counted =
                call.condition() == null
                        ? Bits.allSet(count, scratch)
                        : Vectors.trueRows(column(call.condition()), scratch);
        for (Expression value : needed) {
            long[] validity = column(value).validity();
            if (validity != null) {
                Bits.and(counted, validity, count);
            }
        }
        return counted;
    }

    /// For each row, the first row of its frame, or with `end` the row after the last. The two
    /// cross where a frame is empty.
    int[] edges(Frame.Edge edge, boolean end) {
        int[] edges = scratch.ints(count);
        int past = end ? 1 : 0;
        switch (edge) {
            case Frame.Unbounded _ -> {
                for (int row = 0; row < count; row++) {
                    edges[row] = partitions.starts[partitions.numbers[row] + past];
                }
            }
            case Frame.RowsAway(long distance) ->
                    rowsAway(Math.clamp(distance, -count, count) + past, edges);
            case Frame.PeersAway(long distance) ->
                    peersAway(Math.clamp(distance, -count, count) + past, edges);
            case Frame.AtValue(Expression key, Expression limit) ->
                    atValue(key, limit, past - 1, edges);
        }
        if (excerpt != null) {
            // A frame outside the block could span a gap, and fail on rows that never meet.
            Arrays.fill(edges, 0, excerpt.from(), edges[excerpt.from()]);
            Arrays.fill(edges, excerpt.to(), count, edges[excerpt.to() - 1]);
        }
        return edges;
    }

    /// For each row, the first row of a stretch of its frame and the row after the last. They cross
    /// where it is empty.
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Stretch(int[] starts, int[] ends) {}

    /// A frame's stretches in order: one, or those around what it excludes.
    List<Stretch> stretches(Frame frame) {
        Stretch whole = new Stretch(edges(frame.start(), false), edges(frame.end(), true));
        if (!frame.hasHole()) {
            return List.of(whole);
        }
        Frame.Edge hole =
                frame.exclusion() == WindowSyntax.Exclusion.CURRENT_ROW
                        ? new Frame.RowsAway(0)
                        : new Frame.PeersAway(0);
        Stretch before = within(whole, whole.starts, edges(hole, false));
        Stretch after = within(whole, edges(hole, true), whole.ends);
        return frame.exclusion() != WindowSyntax.Exclusion.TIES
                ? List.of(before, after)
                : List.of(
                        before,
                        within(
                                whole,
                                edges(new Frame.RowsAway(0), false),
                                edges(new Frame.RowsAway(0), true)),
                        after);
    }

    private Stretch within(Stretch whole, int[] starts, int[] ends) {
        Stretch part = new Stretch(scratch.ints(count), scratch.ints(count));
        for (int row = 0; row < count; row++) {
            part.starts[row] = Math.max(starts[row], whole.starts[row]);
            part.ends[row] = Math.max(part.starts[row], Math.min(ends[row], whole.ends[row]));
        }
        return part;
    }

    private void rowsAway(int distance, int[] edges) {
        for (int row = 0; row < count; row++) {
            edges[row] =
                    Math.min(Math.max(row + distance, partitions.start(row)), partitions.end(row));
        }
    }

    private void peersAway(int distance, int[] edges) {
        Runs runs = peers();
        for (int row = 0; row < count; row++) {
            int edge = runs.starts[Math.min(Math.max(runs.numbers[row] + distance, 0), runs.count)];
            edges[row] = Math.min(Math.max(edge, partitions.start(row)), partitions.end(row));
        }
    }

    /// An edge mostly lies a few rows after the last row's, so the search starts there.
    private void atValue(Expression key, Expression limit, int mostOrder, int[] edges) {
        SortOrder order =
                new SortOrder(
                        key.type(), orders.getLast().descending(), orders.getLast().nullsFirst());
        Vector keys = column(key).flat(scratch);
        Vector limits = column(limit).flat(scratch);
        for (int row = 0; row < count; row++) {
            int start = partitions.start(row);
            int from = row == start ? start : Math.max(start, edges[row - 1] - 1);
            int to = Math.min(from + NEARBY, partitions.end(row));
            int edge = SortedSearch.firstAbove(order, keys, from, to, limits, row, mostOrder);
            edges[row] =
                    edge == to
                            ? SortedSearch.firstAbove(
                                    order, keys, to, partitions.end(row), limits, row, mostOrder)
                            : edge == from
                                    ? SortedSearch.firstAbove(
                                            order, keys, start, from, limits, row, mostOrder)
                                    : edge;
        }
    }
}
