package io.coppice.engine.sort;

import io.coppice.core.sort.SortOrder;
import io.coppice.core.sort.Sorter;
import io.coppice.core.sort.Splitters;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.BatchBuilder;
import io.coppice.core.vector.ConstantVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.engine.pipeline.Pipeline;
import io.coppice.engine.pipeline.ScanHints;
import io.coppice.engine.pipeline.Sinks;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.engine.schedule.Reservation;
import io.coppice.engine.schedule.Sink;
import io.coppice.engine.schedule.Worker;
import io.coppice.sql.plan.Plan;
import io.coppice.storage.scan.Goal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// ORDER BY with a small LIMIT: keeps the best rows so far, and tells the scan what a row must
/// beat.
///
/// Ties go to the row that comes first in its source, so the answer does not depend on the order in
/// which granules are visited.
public final class TopRows {
    private static final int MAX_LIMIT = Batch.ROWS;

    private final Plan.Sort plan;
    private final QueryContext context;
    private final SortLayout layout;
    private final int keyCount;
    private final int limit;
    // Held rows end in two more columns, the run and the position of their morsel, which break
    // ties.
    private final List<DataType> types;
    private final List<SortOrder> orders;
    private BatchBuilder held;
    private volatile Goal.@Nullable Threshold threshold;
    private volatile @Nullable Splitters worst;

    public TopRows(Plan.Sort plan, QueryContext context) {
        this.plan = plan;
        this.context = context;
        layout = SortLayout.of(plan);
        keyCount = plan.keys().size();
        limit = (int) plan.limit();
        types =
                Stream.concat(layout.types().stream(), Stream.of(DataType.INT64, DataType.INT64))
                        .toList();
        orders =
                Stream.concat(
                                layout.orders().stream(),
                                Collections.nCopies(2, SortOrder.ascending(DataType.INT64))
                                        .stream())
                        .toList();
        held = new BatchBuilder(types, 0);
    }

    public static boolean suits(Plan.Sort plan) {
        return plan.limit() > 0 && plan.limit() <= MAX_LIMIT && !plan.keys().isEmpty();
    }

    public void run(Pipeline input, Supplier<Sink> sinks) {
        Goal goal =
                new Goal.FirstRows(
                        layout.columns().subList(0, keyCount), layout.orders(), () -> threshold);
        try (Reservation memory = new Reservation(context.memory(), "ORDER BY with LIMIT")) {
            input.run(
                    plan.input(),
                    new ScanHints(List.of(), goal, null, limit),
                    () ->
                            Sinks.project(
                                    layout.columns(),
                                    plan.input().output(),
                                    (batch, worker) -> offer(batch, worker, memory)));
            context.emit(
                    sinks,
                    (_, worker, sink) -> {
                        keepBest(Scratch.HEAP);
                        Sinks.pushAll(layout.output(held.build()), worker, sink);
                    });
        }
    }

    private void offer(Batch batch, Worker worker, Reservation memory) {
        Scratch scratch = worker.scratch();
        Splitters bar = worst;
        Batch rows = bar == null ? batch : batch.filter(bar.upToFirst(batch, scratch), scratch);
        if (rows.rows() > limit) {
            rows =
                    rows.gather(
                            Sorter.sort(layout.orders(), rows.columns(), rows.rows(), scratch),
                            limit,
                            scratch);
        }
        if (rows.rows() > 0) {
            List<Vector> columns = new ArrayList<>(rows.flat(scratch).columns());
            columns.add(new ConstantVector(LongVector.of(worker.run()), rows.rows()));
            columns.add(new ConstantVector(LongVector.of(worker.position()), rows.rows()));
            hold(new Batch(columns, rows.rows()), scratch, memory);
        }
    }

    private synchronized void hold(Batch rows, Scratch scratch, Reservation memory) {
        held.append(rows, scratch);
        memory.update(held.byteSize());
        // A small limit is sorted after every batch, since a fresh threshold saves whole granules.
        if (held.rows()
                >= (threshold == null || limit <= Batch.ROWS / 8 ? limit : limit + limit / 2)) {
            keepBest(scratch);
        }
    }

    private void keepBest(Scratch scratch) {
        Batch rows = held.build();
        List<Vector> keys = new ArrayList<>(rows.columns().subList(0, keyCount));
        keys.addAll(rows.columns().subList(types.size() - 2, types.size()));
        int count = Math.min(limit, rows.rows());
        Batch best = rows.gather(Sorter.sort(orders, keys, rows.rows(), scratch), count, scratch);
        held = new BatchBuilder(types, count);
        held.append(best, scratch);
        if (count == limit) {
            Batch last = best.slice(count - 1, 1, scratch).copy();
            worst =
                    new Splitters(
                            layout.orders(), new Batch(last.columns().subList(0, keyCount), 1));
            threshold =
                    new Goal.Threshold(
                            last.columns().subList(0, keyCount),
                            last.columns().getLast().longs(scratch)[0]);
        }
    }
}
