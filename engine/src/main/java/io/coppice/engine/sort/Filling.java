package io.coppice.engine.sort;

import static java.util.Objects.requireNonNull;

import io.coppice.core.expression.Column;
import io.coppice.core.expression.Evaluator;
import io.coppice.core.expression.Literal;
import io.coppice.core.sort.SortOrder;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.BatchBuilder;
import io.coppice.core.vector.DoubleVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.Vectors;
import io.coppice.engine.pipeline.Pipeline;
import io.coppice.engine.pipeline.ScanHints;
import io.coppice.engine.pipeline.Sinks;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.engine.schedule.Sink;
import io.coppice.engine.schedule.Worker;
import io.coppice.sql.plan.Assignment;
import io.coppice.sql.plan.Plan;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// WITH FILL. It takes rows in their order, and holds none back.
public final class Filling {
    private final Plan.Fill plan;
    private final List<Column> columns;
    private final int key;
    private final SortOrder order;

    private final BatchBuilder filled;
    private final List<Column> carriedColumns;
    private final Evaluator carried;
    private final Batch blank;

    // What fills the next key. Only a row that lies on this key's sequence starts a series there,
    // and an added one only from a FROM.
    private final @Nullable Filling later;
    private boolean active = true;

    // What INTERPOLATE reads: the row before, given or added, or defaults at the start of a series.
    private Batch before;

    // The last row of the series so far, and the next value of its sequence unless that has ended.
    private @Nullable Batch last;
    private @Nullable Vector next;

    // The sequence's first value once that is known, and how many steps lie between it and the
    // next.
    private @Nullable Vector first;
    private long steps;

    public Filling(Plan.Fill plan) {
        this(plan, null);
    }

    private Filling(Plan.Fill plan, @Nullable Filling later) {
        this.plan = plan;
        this.later = later;
        columns = plan.output();
        Column column = (Column) plan.key().value();
        key = columns.indexOf(column);
        blank =
                new Batch(
                        columns.stream()
                                .map(each -> Vectors.defaults(each.type(), 1, Scratch.HEAP))
                                .toList(),
                        1);
        before = blank;
        carriedColumns = Assignment.targets(plan.carried());
        carried = new Evaluator(Assignment.values(plan.carried()), columns);
        order = new SortOrder(column.type(), plan.key().descending(), plan.key().nullsFirst());

        filled = new BatchBuilder(columns.stream().map(Column::type).toList(), 0);
    }

    public void run(Pipeline input, QueryContext context, Supplier<Sink> sinks) {
        restart();
        if (plan.input() instanceof Plan.Fill earlier) {
            new Filling(earlier, this).run(input, context, sinks);
            return;
        }
        input.run(
                plan.input(),
                ScanHints.ALL,
                () -> {
                    Sink sink = sinks.get();
                    return (batch, worker) -> {
                        worker.awaitTurn();
                        Batch rows = batch.flat(worker.scratch());
                        for (int row = 0; row < rows.rows(); row++) {
                            take(rows.slice(row, 1, Scratch.HEAP).copy(), true, worker, sink);
                        }
                        flush(worker, sink);
                    };
                });
        context.emit(
                sinks,
                (_, worker, sink) -> {
                    finish(worker, sink);
                    flush(worker, sink);
                });
    }

    private void finish(Worker worker, Sink sink) {
        if (last != null || plan.series().isEmpty()) {
            fillUpTo(null, last, worker, sink);
        }
        if (later != null) {
            later.finish(worker, sink);
        }
    }

    private void give(Batch row, boolean onSequence, Worker worker, Sink sink) {
        if (later != null) {
            later.take(row, onSequence, worker, sink);
            return;
        }
        filled.appendFlat(row, 0, 1);
        if (filled.rows() >= Batch.ROWS) {
            flush(worker, sink);
        }
    }

    private void restart() {
        last = null;
        before = blank;
        steps = 0;
        first = plan.from() == null ? null : plan.from().value();
        next = first;
    }

    private void take(Batch row, boolean mayStartSeries, Worker worker, Sink sink) {
        if (last != null && !isOneSeries(last, row)) {
            fillUpTo(null, last, worker, sink);
            restart();
        }
        active = last == null ? mayStartSeries : active;
        Vector value = row.column(key);
        boolean finite =
                !value.isNull(0)
                        && !(value instanceof DoubleVector doubles
                                && !Double.isFinite(doubles.values()[0]));
        if (first == null && finite) {
            first = value.withValidity(null, Scratch.HEAP);
            next = first;
        }
        if (finite || plan.to() != null) {
            fillUpTo(value, row, worker, sink);
        }
        if (next != null
                && (order.compare(next, 0, value, 0) == 0
                        || plan.sequence().isNearly(next, value))) {
            advance(next);
            give(row, active && isBeforeEnd(value), worker, sink);
        } else {
            give(row, false, worker, sink);
        }
        last = row;
        before = row;
    }

    private boolean isOneSeries(Batch a, Batch b) {
        return plan.series().stream()
                .allMatch(column ->
                        SortOrder.ascending(column.type())
                                        .compare(
                                                a.column(columns.indexOf(column)),
                                                0,
                                                b.column(columns.indexOf(column)),
                                                0)
                                == 0);
    }

    /// Adds the values before a row's, or without one the rest.
    ///
    /// @param member a row of the series
    private void fillUpTo(@Nullable Vector end, @Nullable Batch member, Worker worker, Sink sink) {
        Literal to = plan.to();
        if (!active || (end == null && to == null)) {
            return;
        }
        while (next != null
                && (end == null
                        || (order.compare(next, 0, end, 0) < 0
                                && !plan.sequence().isNearly(next, end)))
                && isBeforeEnd(next)) {
            Batch computed = carried.evaluate(before::column, 1, Scratch.HEAP);
            List<Vector> row = new ArrayList<>();
            for (Column column : columns) {
                row.add(
                        row.size() == key
                                ? next
                                : member != null && plan.series().contains(column)
                                        ? member.column(row.size())
                                        : carriedColumns.contains(column)
                                                ? computed.column(carriedColumns.indexOf(column))
                                                : blank.column(row.size()));
            }
            before = new Batch(row, 1).flat(Scratch.HEAP);
            advance(next);
            give(before, later != null && later.plan.from() != null, worker, sink);
        }
    }

    private boolean isBeforeEnd(Vector value) {
        return plan.to() == null || order.compare(value, 0, plan.to().value(), 0) < 0;
    }

    private void advance(Vector value) {
        Vector origin = requireNonNull(first);
        Vector after = plan.sequence().at(origin, ++steps);
        // Where a zone has skipped a whole day, two steps land on one time.
        if (after != null && order.compare(after, 0, value, 0) == 0) {
            after = plan.sequence().at(origin, ++steps);
        }
        next = after == null || order.compare(after, 0, value, 0) <= 0 ? null : after;
    }

    private void flush(Worker worker, Sink sink) {
        if (later != null) {
            later.flush(worker, sink);
            return;
        }
        Sinks.push(filled::build, worker, sink);
        filled.clear();
    }
}
