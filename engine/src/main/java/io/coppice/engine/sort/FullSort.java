package io.coppice.engine.sort;

import io.coppice.core.expression.Column;
import io.coppice.core.sort.Splitters;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.Scratch;
import io.coppice.engine.buffer.CollectedRows;
import io.coppice.engine.buffer.RowPiece;
import io.coppice.engine.pipeline.Pipeline;
import io.coppice.engine.pipeline.ScanHints;
import io.coppice.engine.pipeline.Sinks;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.engine.schedule.Sink;
import io.coppice.engine.schedule.Worker;
import io.coppice.sql.plan.Plan;
import io.coppice.storage.scan.Goal;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// ORDER BY without a small limit. Rows that tie keep their source's order.
///
/// Under a limit it drops, whenever it holds twice as many rows, all that come after a **cutoff**,
/// and tells the scan of that.
public final class FullSort {
    private static final int CUTOFF_SAMPLE = 1 << 12;
    private static final int CUTOFF_MARGIN = 128;

    private final Plan.Sort plan;
    private final QueryContext context;
    private final SortLayout layout;
    private final long limit;
    private final AtomicBoolean cutting = new AtomicBoolean();
    private volatile long nextCut;
    private volatile @Nullable Splitters cutoff;

    public FullSort(Plan.Sort plan, QueryContext context) {
        this.plan = plan;
        this.context = context;
        layout = SortLayout.of(plan);
        limit = plan.limit() < 0 ? Long.MAX_VALUE : plan.limit();
        nextCut =
                limit > Integer.MAX_VALUE || plan.keys().isEmpty() ? Long.MAX_VALUE : 2 * limit + 1;
    }

    /// Pushes the sorted rows into one sink.
    ///
    /// @param offset how many of the first rows to leave out
    /// @param leaders what is wanted of each group, if only its first rows are
    public void run(
            Pipeline input,
            ScanHints hints,
            long offset,
            Leaders.@Nullable Wanted leaders,
            Supplier<Sink> sinks) {
        List<Column> given = plan.input().output();
        try (CollectedRows rows =
                new CollectedRows(context, layout.types(), RangeSort.mostBytes(context))) {
            input.run(
                    plan.input(),
                    nextCut == Long.MAX_VALUE
                            ? hints.withGoal(ScanHints.ALL.goal())
                            : ScanHints.ALL.withGoal(goal()),
                    () -> {
                        Sink adding =
                                Sinks.project(
                                        layout.columns(),
                                        given,
                                        (batch, worker) -> add(rows, batch, worker));
                        return leaders == null ? adding : leaders.before(adding, given, context);
                    });
            RangeSort sort = new RangeSort(context, rows, layout.orders());
            Sink sink = sinks.get();
            sort.visit(
                    offset,
                    limit,
                    new SortedRows(
                            sort,
                            context,
                            offset,
                            (batch, worker) -> sink.accept(layout.output(batch), worker)));
        }
    }

    private Goal goal() {
        return new Goal.FirstRows(
                layout.columns().subList(0, plan.keys().size()),
                layout.orders(),
                () -> {
                    Splitters last = cutoff;
                    return last == null ? null : new Goal.Threshold(last.keys(), Long.MAX_VALUE);
                });
    }

    private void add(CollectedRows rows, Batch batch, Worker worker) {
        Scratch scratch = worker.scratch();
        Splitters last = cutoff;
        Batch kept = last == null ? batch : batch.filter(last.upToFirst(batch, scratch), scratch);
        if (kept.rows() > 0) {
            rows.accept(kept, worker);
        }
        if (rows.rows() >= nextCut && cutting.compareAndSet(false, true)) {
            cut(rows, scratch);
            nextCut = rows.rows() + Math.max(limit, rows.rows() / 2);
            cutting.set(false);
        }
    }

    /// A sample suggests the cutoff, and a count proves that enough rows come before it.
    private void cut(CollectedRows rows, Scratch scratch) {
        List<RowPiece> held = rows.inMemory();
        long count = RowPiece.rows(held);
        if (count <= limit) {
            return;
        }
        Batch sample =
                Samples.of(held, layout.types().subList(0, plan.keys().size()), CUTOFF_SAMPLE);
        Splitters last =
                Splitters.at(
                        layout.orders(),
                        sample,
                        (int)
                                Math.min(
                                        sample.rows() - 1,
                                        limit * sample.rows() / count + CUTOFF_MARGIN));
        IdentityHashMap<Batch, long[]> kept = new IdentityHashMap<>();
        long before = 0;
        for (RowPiece piece : held) {
            int mark = scratch.mark();
            Batch batch = piece.load(scratch).batch();
            long[] bits = Bits.copy(last.upToFirst(batch, scratch), batch.rows(), Scratch.HEAP);
            kept.put(batch, bits);
            before += Bits.count(bits, batch.rows());
            scratch.release(mark);
        }
        if (before >= limit) {
            cutoff = last;
            rows.retain(
                    batch ->
                            kept.containsKey(batch)
                                    ? kept.remove(batch)
                                    : last.upToFirst(batch, scratch),
                    scratch);
        }
    }
}
