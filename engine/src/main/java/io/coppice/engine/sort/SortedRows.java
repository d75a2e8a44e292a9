package io.coppice.engine.sort;

import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Scratch;
import io.coppice.engine.pipeline.Sinks;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.engine.schedule.Sink;
import io.coppice.engine.schedule.Worker;
import java.util.List;

/// Sorts ranges on all threads, and pushes their rows into one sink, in order. So what follows a
/// sort, such as `groupArray`, sees the rows in that order.
public final class SortedRows implements RangeSort.Visitor {
    private final RangeSort sort;
    private final QueryContext context;
    private final Sink sink;
    private long toSkip;

    /// @param offset how many of the first rows to leave out
    public SortedRows(RangeSort sort, QueryContext context, long offset, Sink sink) {
        this.sort = sort;
        this.context = context;
        this.toSkip = offset;
        this.sink = sink;
    }

    @Override
    public void skipped(long rows) {
        toSkip -= rows;
    }

    @Override
    public void large(RowRange range) {
        small(sort.cut(range));
    }

    @Override
    public void small(List<RowRange> ranges) {
        context.runEach(ranges, (range, worker, _) -> push(range, worker), () -> sink);
    }

    private void push(RowRange range, Worker worker) {
        Scratch scratch = worker.scratch();
        Batch rows =
                sort.restored(
                        sort.sorted(range, range.oneKey() ? sort.orders().size() : 0, scratch),
                        scratch);
        worker.awaitTurn();
        int from = Math.clamp(toSkip, 0, rows.rows());
        toSkip -= from;
        Sinks.pushAll(rows, from, rows.rows(), worker, sink);
    }
}
