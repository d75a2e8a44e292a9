package io.coppice.engine.join;

import io.coppice.core.aggregate.AggregateRegistry;
import io.coppice.core.aggregate.BoundAggregate;
import io.coppice.core.expression.Call;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.InLists;
import io.coppice.core.sort.SortOrder;
import io.coppice.core.sort.Sorter;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.BatchBuilder;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.engine.aggregate.Aggregation;
import io.coppice.engine.aggregate.LeadingGroups;
import io.coppice.engine.pipeline.Pipeline;
import io.coppice.engine.pipeline.ScanHints;
import io.coppice.engine.pipeline.Sinks;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.engine.schedule.Sink;
import io.coppice.engine.source.StoredSource;
import io.coppice.sql.plan.AggregateCall;
import io.coppice.sql.plan.Assignment;
import io.coppice.sql.plan.Conjuncts;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Plans;
import io.coppice.storage.scan.Goal;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

/// Narrows the right side of an ASOF join whose left side is small, before it is held.
///
/// It reads the left side's keys and times ahead. For `left.t >= right.t`, no right row after the
/// last left time can be a partner, nor one with another key. Then it searches backwards from the
/// first left time until it has met each key, since no row before that can be the nearest.
final class AsOfHints {
    private static final int MOST_LEFT_ROWS = 1 << 18;
    // How many times the left side's rows the right side must have, to be worth reading them twice.
    private static final int LEAST_RATIO = 4;
    // Below the ids of a plan's own columns, and of a table's virtual ones.
    private static final int FIRST_ID = -200_000;

    private final Plan.Join plan;
    private final QueryContext context;
    private final Pipeline input;
    private final Expression leftTime;
    private final Expression rightTime;
    private final boolean looksBack;

    AsOfHints(Plan.Join plan, QueryContext context, Pipeline input) {
        this.plan = plan;
        this.context = context;
        this.input = input;
        Call inequality = (Call) Conjuncts.of(plan.residual()).getLast();
        leftTime = inequality.arguments().getFirst();
        rightTime = inequality.arguments().getLast();
        looksBack = inequality.name().startsWith("greater");
    }

    List<Expression> find() {
        List<Expression> sought = Plans.concat(List.of(leftTime), plan.leftKeys());
        if (!isWorthIt(Plans.concat(sought, Plans.concat(List.of(rightTime), plan.rightKeys())))) {
            return List.of();
        }
        Batch left =
                collect(sought, plan.left(), into -> input.run(plan.left(), ScanHints.ALL, into));
        if (left.rows() == 0) {
            return List.of(Literal.of(false));
        }
        List<Expression> hints = new ArrayList<>();
        int keyCount = plan.rightKeys().isEmpty() ? 1 : 0;
        for (int i = 0; i < plan.rightKeys().size(); i++) {
            Expression key = plan.rightKeys().get(i);
            // NULL may match NULL, which no list says.
            if (left.column(i + 1).nullCount() == 0
                    && key.type().elements().isEmpty()
                    && !key.type().isFloat()) {
                Vector values =
                        distinct(
                                key.type().bare(),
                                left.column(i + 1).withValidity(null, Scratch.HEAP));
                hints.add(InLists.of(key, key.type().bare(), values, context.functions()));
                keyCount = plan.rightKeys().size() == 1 ? values.size() : 0;
            }
        }
        Expression reached =
                RangeHints.within(rightTime, !looksBack, leftTime.type(), left.column(0), context);
        if (keyCount > 0 && keyCount <= Batch.ROWS) {
            Vector nearest =
                    nearestOfEachKey(
                            Plans.concat(
                                    hints,
                                    List.of(RangeHints.call("not", List.of(reached), context))),
                            keyCount);
            hints.add(
                    nearest.size() == 0
                            ? reached
                            : RangeHints.within(
                                    rightTime, !looksBack, rightTime.type(), nearest, context));
        }
        hints.add(
                RangeHints.within(rightTime, looksBack, leftTime.type(), left.column(0), context));
        return hints;
    }

    private boolean isWorthIt(List<Expression> used) {
        if (!used.stream().allMatch(Expression::movable)
                || !RangeHints.comparesInOrder(rightTime.type())
                || rightTime.type().isFloat()) {
            return false;
        }
        long left = rowsToRead(plan.left(), MOST_LEFT_ROWS);
        return left >= 0
                && left < MOST_LEFT_ROWS
                && rowsToRead(plan.right(), LEAST_RATIO * left + 1) > LEAST_RATIO * left;
    }

    /// Counts until `enough`. It gives -1 unless the side is a stored table's rows, which are the
    /// same each time.
    private long rowsToRead(Plan side, long enough) {
        if (!side.expressions().stream().allMatch(Expression::deterministic)) {
            return -1;
        }
        return switch (side) {
            case Plan.Project project -> rowsToRead(project.input(), enough);
            case Plan.Filter filter -> rowsToRead(filter.input(), enough);
            case Plan.Scan scan when scan.table() instanceof StoredSource stored ->
                    stored.rowsToRead(scan, ScanHints.ALL, enough, context);
            default -> -1;
        };
    }

    /// For each key that has any among the right rows that pass the filters, the time of the one
    /// that is nearest to the left rows.
    private Vector nearestOfEachKey(List<Expression> filters, int keyCount) {
        BoundAggregate extreme =
                AggregateRegistry.bind(
                        looksBack ? "max" : "min", List.of(), List.of(rightTime.type()), false);
        Column time = new Column(FIRST_ID, "time", extreme.type());
        Expression key =
                plan.rightKeys().isEmpty() ? Literal.of(true) : plan.rightKeys().getFirst();
        Plan.Aggregate search =
                new Plan.Aggregate(
                        new Plan.Filter(plan.right(), filters),
                        List.of(new Assignment(new Column(FIRST_ID - 1, "key", key.type()), key)),
                        List.of(new AggregateCall(time, extreme, List.of(rightTime), null)));
        ScanHints all =
                new ScanHints(
                        List.of(),
                        new Goal.FirstRows(
                                List.of(time),
                                List.of(new SortOrder(time.type(), looksBack, false)),
                                () -> null),
                        null,
                        keyCount);
        Pipeline rows =
                LeadingGroups.input(
                        search,
                        all,
                        context,
                        (source, hints, sinks) ->
                                input.run(source, hints.withHints(filters), sinks));
        return collect(
                        List.of(time),
                        search,
                        into -> new Aggregation(search, context).run(rows, ScanHints.ALL, into))
                .column(0);
    }

    private static Batch collect(
            List<Expression> values, Plan source, Consumer<Supplier<Sink>> run) {
        BatchBuilder rows = new BatchBuilder(values.stream().map(Expression::type).toList(), 0);
        run.accept(() ->
                Sinks.project(
                        values,
                        source.output(),
                        (batch, worker) -> {
                            synchronized (rows) {
                                rows.append(batch, worker.scratch());
                            }
                        }));
        return rows.build();
    }

    private static Vector distinct(DataType type, Vector values) {
        int rows = values.size();
        SortOrder order = SortOrder.ascending(type);
        Vector sorted =
                values.gather(
                        Sorter.sort(List.of(order), List.of(values), rows, Scratch.HEAP),
                        rows,
                        Scratch.HEAP);
        long[] starts = Scratch.HEAP.clearBits(rows);
        Bits.set(starts, 0);
        order.markChanges(sorted, starts);
        return new Batch(List.of(sorted), rows).filter(starts, Scratch.HEAP).column(0);
    }
}
