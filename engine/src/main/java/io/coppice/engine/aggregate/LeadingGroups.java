package io.coppice.engine.aggregate;

import io.coppice.core.aggregate.Summary;
import io.coppice.core.expression.Expression;
import io.coppice.core.sort.KeyRanks;
import io.coppice.core.sort.SortOrder;
import io.coppice.core.sort.Sorter;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.BatchBuilder;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.engine.pipeline.Pipeline;
import io.coppice.engine.pipeline.ScanHints;
import io.coppice.engine.pipeline.Sinks;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.engine.schedule.Sink;
import io.coppice.sql.plan.AggregateCall;
import io.coppice.sql.plan.Assignment;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Plans;
import io.coppice.storage.scan.Goal;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/// Carries a top-k through an aggregation to the scan below it.
///
/// If groups are ranked by their keys, or by a minimum or maximum that is all they compute, then a
/// row that ranks behind k known groups changes none of the first k. So it watches the rows that go
/// into the aggregation, and tells the scan the rank of the k-th best group so far. The groups
/// behind that may lack rows, and stay behind.
///
/// A lone minimum or maximum without keys is the case of one group.
public final class LeadingGroups {
    // After the first batches it looks at one in so many of all that came, since the best come
    // first.
    private static final int SPARSENESS = 4;

    private final SortOrder order;
    private final int wanted;
    // What a row is ranked by, and then what tells its group from others.
    private final List<Expression> watched;
    private final List<DataType> types;
    private final AtomicLong batches = new AtomicLong();
    private volatile long nextWatched;
    private volatile Goal.@Nullable Threshold threshold;
    private Batch best;

    private LeadingGroups(Expression rank, SortOrder order, List<Expression> group, int wanted) {
        this.order = order;
        this.wanted = wanted;
        watched = Plans.concat(List.of(rank), group);
        types = watched.stream().map(Expression::type).toList();
        best = new BatchBuilder(types, 0).build();
    }

    /// The way to run the aggregation's input, which is `input` itself if nothing can be spared.
    @SuppressWarnings("ReferenceEquality") // An aggregation may run in steps, with other inputs.
    public static Pipeline input(
            Plan.Aggregate plan, ScanHints above, QueryContext context, Pipeline input) {
        LeadingGroups groups = context.options().skipping() ? of(plan, above) : null;
        if (groups == null || !groups.watched.stream().allMatch(LeadingGroups::canBeWatched)) {
            return input;
        }
        Goal goal =
                new Goal.FirstRows(
                        groups.watched.subList(0, 1),
                        List.of(groups.order),
                        () -> groups.threshold);
        return (source, hints, sinks) -> {
            if (source == plan.input()) {
                input.run(
                        source,
                        new ScanHints(hints.hints(), goal, hints.totals()),
                        () -> groups.watching(source, sinks.get()));
            } else {
                input.run(source, hints, sinks);
            }
        };
    }

    private static boolean canBeWatched(Expression value) {
        return value.deterministic()
                && value.type().elements().isEmpty()
                && !value.type().isDocument()
                && !value.type().isDynamic();
    }

    private static @Nullable LeadingGroups of(Plan.Aggregate plan, ScanHints above) {
        SortOrder extreme = plan.calls().size() == 1 ? orderOf(plan.calls().getFirst()) : null;
        if (plan.keys().isEmpty()) {
            return extreme == null
                    ? null
                    : new LeadingGroups(
                            plan.calls().getFirst().arguments().getFirst(), extreme, List.of(), 1);
        }
        Goal.FirstRows first = above.goal().first();
        if (first == null || above.firstRows() == 0 || !GroupLayout.of(plan).ignoresOrder()) {
            return null;
        }
        SortOrder order = first.orders().getFirst();
        Goal.FirstRows byKeys = above.through(ScanHints.definitions(plan.keys())).goal().first();
        if (byKeys != null) {
            return new LeadingGroups(
                    byKeys.keys().getFirst(),
                    order,
                    byKeys.keys().subList(0, 1),
                    above.firstRows());
        }
        return extreme != null
                        && first.keys().getFirst().equals(plan.calls().getFirst().target())
                        && order.descending() == extreme.descending()
                        && !(order.nullsFirst() && extreme.type().nullable())
                ? new LeadingGroups(
                        plan.calls().getFirst().arguments().getFirst(),
                        extreme,
                        Assignment.values(plan.keys()),
                        above.firstRows())
                : null;
    }

    /// The order whose first value the call gives, if it is a plain minimum or maximum. A group of
    /// NULLs alone must give NULL, since a default would rank among the values.
    private static @Nullable SortOrder orderOf(AggregateCall call) {
        Summary.Need need = call.function().summaryNeed();
        if ((need != Summary.Need.MIN && need != Summary.Need.MAX) || call.condition() != null) {
            return null;
        }
        DataType type = call.arguments().getFirst().type();
        return type.isFloat() || (type.nullable() && !call.target().type().nullable())
                ? null
                : new SortOrder(type, need == Summary.Need.MAX, false);
    }

    private Sink watching(Plan source, Sink next) {
        Sink watch =
                Sinks.project(
                        watched, source.output(), (batch, worker) -> note(batch, worker.scratch()));
        return (batch, worker) -> {
            long number = batches.getAndIncrement();
            if (number >= nextWatched) {
                nextWatched = number + 1 + number / SPARSENESS;
                watch.accept(batch, worker);
            }
            next.accept(batch, worker);
        };
    }

    private void note(Batch batch, Scratch scratch) {
        Goal.Threshold bar = threshold;
        Batch rows =
                bar == null
                        ? batch
                        : batch.filter(
                                KeyRanks.upTo(
                                        order, batch.column(0), bar.keys().getFirst(), scratch),
                                scratch);
        if (rows.rows() > 0) {
            merge(firstGroups(rows.flat(scratch), scratch), scratch);
        }
    }

    private synchronized void merge(Batch rows, Scratch scratch) {
        BatchBuilder all = new BatchBuilder(types, best.rows() + rows.rows());
        all.append(best, scratch);
        all.append(rows, scratch);
        best = firstGroups(all.build(), scratch).copy();
        if (best.rows() == wanted) {
            // Only a lone extreme has no use for a tie.
            threshold =
                    new Goal.Threshold(
                            best.slice(wanted - 1, 1, scratch).copy().columns().subList(0, 1),
                            watched.size() == 1 ? -1 : Long.MAX_VALUE);
        }
    }

    /// The best row of each of the best groups, in order.
    private Batch firstGroups(Batch rows, Scratch scratch) {
        int count = rows.rows();
        List<SortOrder> orders =
                new ArrayList<>(types.stream().skip(1).map(SortOrder::ascending).toList());
        List<Vector> keys = new ArrayList<>(rows.columns().subList(1, types.size()));
        orders.add(order);
        keys.add(rows.column(0));
        Batch sorted = rows.gather(Sorter.sort(orders, keys, count, scratch), count, scratch);
        long[] starts = scratch.clearBits(count);
        Bits.set(starts, 0);
        for (int key = 1; key < types.size(); key++) {
            orders.get(key - 1).markChanges(sorted.column(key), starts);
        }
        Batch groups = sorted.filter(starts, scratch);
        return groups.gather(
                Sorter.sort(List.of(order), groups.columns().subList(0, 1), groups.rows(), scratch),
                Math.min(wanted, groups.rows()),
                scratch);
    }
}
