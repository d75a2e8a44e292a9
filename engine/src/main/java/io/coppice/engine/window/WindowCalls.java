package io.coppice.engine.window;

import static java.util.Objects.requireNonNull;

import io.coppice.core.aggregate.BoundAggregate;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.engine.sort.RangeSort;
import io.coppice.sql.plan.WindowCall;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Computes a window's functions over sorted rows. Many threads may use it.
final class WindowCalls {
    private final WindowLayout layout;
    private final RangeSort sort;
    private final QueryContext context;

    WindowCalls(WindowLayout layout, RangeSort sort, QueryContext context) {
        this.layout = layout;
        this.sort = sort;
        this.context = context;
    }

    /// Sorted rows, as the sort holds them, in their partitions.
    WindowRows rowsOf(Batch held, @Nullable Excerpt excerpt, Scratch scratch) {
        return new WindowRows(
                layout, sort.orders(), held, sort.restored(held, scratch), excerpt, scratch);
    }

    /// The window's output for whole partitions, or for an excerpt of one.
    Batch compute(Batch held, @Nullable Excerpt excerpt, Scratch scratch) {
        WindowRows rows = rowsOf(held, excerpt, scratch);
        List<Vector> output = new ArrayList<>();
        layout.plan().input().output().forEach(column -> output.add(rows.column(column)));
        for (WindowCall call : layout.plan().calls()) {
            context.checkAlive();
            output.add(
                    switch (call.function()) {
                        case WindowCall.Ranking ranking -> RowFunctions.rank(ranking, rows);
                        case WindowCall.Tile tile -> RowFunctions.tile(tile.buckets(), call, rows);
                        case WindowCall.Pick pick -> RowFunctions.pick(pick, call, rows);
                        case WindowCall.Aggregated aggregated ->
                                aggregate(aggregated.function(), call, rows, excerpt);
                    });
        }
        return new Batch(output, held.rows());
    }

    private Vector aggregate(
            BoundAggregate function, WindowCall call, WindowRows rows, @Nullable Excerpt excerpt) {
        Fold fold = call.frame().hasHole() ? null : Fold.of(call);
        if (fold != null) {
            Fold.Items items = fold.items(rows);
            PieceTotals totals = excerpt == null ? null : excerpt.totals().get(call);
            if (totals != null) {
                totals.addGaps(requireNonNull(excerpt).gaps(), items);
            }
            if (totals != null || fold.isExact(items.bits(), rows.count)) {
                return fold.overFrames(items, rows);
            }
        }
        return FrameAggregates.compute(function, call, rows, context);
    }
}
