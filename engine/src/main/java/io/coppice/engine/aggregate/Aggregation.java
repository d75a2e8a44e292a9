package io.coppice.engine.aggregate;

import io.coppice.core.expression.Evaluator;
import io.coppice.core.expression.Expression;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.Mixture;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.engine.pipeline.Pipeline;
import io.coppice.engine.pipeline.ReusedSinks;
import io.coppice.engine.pipeline.ScanHints;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.engine.schedule.Sink;
import io.coppice.engine.schedule.Worker;
import io.coppice.sql.plan.Plan;
import io.coppice.storage.scan.Goal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// GROUP BY, DISTINCT, and aggregates over all rows.
///
/// Each thread fills a table of its own, and so do the zones that statistics answer. Small tables
/// are merged at the end. One that outgrows the cache, or its memory, passes its groups on to
/// [PartitionedGroups], and while a table does not make the rows fewer, they go there directly.
/// Groups that lie in one granule ([ClusteredKey]) are finished at once, and never held.
public final class Aggregation {

    // States of this size that grow with their rows, as a median's do, are better finished on all
    // threads.
    private static final long LARGE_STATES_BYTES = 2 << 20;
    private static final int FEWEST_DEALT_GROUPS = 16;
    private static final int FEWEST_COLLECTED_ROWS = 16;

    // With fewer groups than this, the table is as fast as any streaming.
    private static final int FEWEST_STREAMED = 1 << 12;

    private final Plan.Aggregate plan;
    private final QueryContext context;
    private final GroupLayout layout;
    private final List<GroupTable> tables = new CopyOnWriteArrayList<>();
    private final Map<GroupTable, PartitionedGroups.Writer> writers = new ConcurrentHashMap<>();
    private @Nullable PartitionedGroups partitioned;

    public Aggregation(Plan.Aggregate plan, QueryContext context) {
        this.plan = plan;
        this.context = context;
        this.layout = GroupLayout.of(plan);
    }

    public void run(Pipeline input, ScanHints hints, Supplier<Sink> sinks) {
        List<Expression> filters =
                plan.keys().isEmpty()
                        ? List.of()
                        : hints.through(ScanHints.definitions(plan.keys())).hints();
        ScanHints.ZoneTotals totals = totals(plan, this::newTable);
        ClusteredKey clustered = new ClusteredKey(plan);
        try {
            input.run(
                    plan.input(),
                    new ScanHints(filters, ScanHints.ALL.goal(), totals),
                    () -> new ThreadGroups(clustered, sinks));
            if (partitioned == null && canMerge()) {
                GroupTable merged = merge();
                context.emit(sinks, (_, worker, sink) -> merged.emit(worker, sink));
            } else {
                context.forEachWithScratch(
                        tables.size(),
                        (scratch, number) -> {
                            GroupTable table = tables.get(number);
                            table.moveTo(
                                    writers.computeIfAbsent(table, _ -> partitioned().newWriter())
                                            ::addStates,
                                    0,
                                    scratch);
                        });
                writers.clear();
                partitioned().emit(new ReusedSinks(sinks));
            }
        } finally {
            tables.forEach(GroupTable::close);
            if (partitioned != null) {
                partitioned.close();
            }
        }
    }

    /// Hints under which a scan passes over the zones that statistics would answer for this plan.
    public static ScanHints forecast(Plan.Aggregate plan) {
        return new ScanHints(List.of(), ScanHints.ALL.goal(), totals(plan, () -> null));
    }

    private static ScanHints.@Nullable ZoneTotals totals(
            Plan.Aggregate plan, Supplier<@Nullable GroupTable> tables) {
        return ZoneAggregator.suits(plan)
                ? (toTable, facts) ->
                        new Goal.Totals(
                                ZoneAggregator.constants(plan).stream().map(toTable).toList(),
                                new ZoneAggregator(plan, tables.get(), toTable, facts))
                : null;
    }

    private final class ThreadGroups implements Sink {
        private final Evaluator evaluator = new Evaluator(layout.inputs(), plan.input().output());
        private final GroupTable table = newTable();
        private final ClusteredKey clustered;
        private final Supplier<Sink> sinks;
        private @Nullable Sink streamed;
        // The frequent strings of a key have a table of their own, which pays even if that of the
        // rare ones does not.
        private @Nullable ThreadGroups frequent;
        private final TablePolicy policy = new TablePolicy();

        ThreadGroups(ClusteredKey clustered, Supplier<Sink> sinks) {
            this.clustered = clustered;
            this.sinks = sinks;
        }

        @Override
        public void accept(Batch batch, Worker worker) {
            Scratch scratch = worker.scratch();
            Batch inputs = evaluator.evaluate(batch, scratch);
            long[] alone =
                    (streamed != null || policy.isPassing() || table.size() >= FEWEST_STREAMED)
                                    && context.options().skipping()
                            ? clustered.wholeGroups(inputs, scratch)
                            : null;
            if (alone != null) {
                stream(inputs.filter(alone, scratch), worker);
                inputs = inputs.filter(Bits.not(alone, inputs.rows(), scratch), scratch);
            }
            for (int key = 0; key < plan.keys().size(); key++) {
                Mixture mixture = Mixture.of(inputs.column(key));
                if (mixture != null && layout.ignoresOrder()) {
                    frequent = frequent == null ? new ThreadGroups(clustered, sinks) : frequent;
                    frequent.add(
                            part(inputs, key, mixture.coded(), mixture.codedRows(), scratch),
                            scratch);
                    inputs =
                            part(
                                    inputs,
                                    key,
                                    mixture.own(),
                                    Bits.not(mixture.codedRows(), inputs.rows(), scratch),
                                    scratch);
                    break;
                }
            }
            add(inputs, scratch);
        }

        /// Some rows, for which one key is at hand.
        private static Batch part(
                Batch inputs, int key, Vector values, long[] rows, Scratch scratch) {
            List<Vector> columns = new ArrayList<>(inputs.columns());
            columns.remove(key);
            columns =
                    new ArrayList<>(
                            new Batch(columns, inputs.rows()).filter(rows, scratch).columns());
            columns.add(key, values);
            return new Batch(columns, values.size());
        }

        private void add(Batch inputs, Scratch scratch) {
            if (inputs.rows() == 0) {
                return;
            }
            if (policy.isPassing()) {
                writer().addInputs(inputs, scratch);
                policy.passed(inputs.rows());
                return;
            }
            table.add(inputs, scratch);

            if (table.size() >= FEWEST_DEALT_GROUPS) {
                review(policy.isFullAfter(inputs.rows(), table.size()), scratch);
            } else {
                table.account();
            }
        }

        private void stream(Batch inputs, Worker worker) {
            if (streamed == null) {
                streamed = sinks.get();
            }
            GroupTable groups = new GroupTable(layout, context, inputs.rows() + 1);
            groups.add(inputs, worker.scratch());
            groups.emit(worker, streamed);
        }

        /// Empties the table if it is full or of no use.
        private void review(boolean full, Scratch scratch) {
            long stateBytes = table.stateBytes();
            boolean collects =
                    stateBytes > Math.max(LARGE_STATES_BYTES, policy.rows() * Long.BYTES)
                            && policy.rows() >= (long) FEWEST_COLLECTED_ROWS * table.size()
                            && layout.statesGrow();
            boolean tooLarge = isTooLarge(table) || !table.tryAccount();
            if (collects) {
                policy.passAll();
            }
            if (full || collects || tooLarge) {
                int expected = policy.emptied(table.size());
                table.moveTo(writer()::addStates, tooLarge ? 0 : expected, scratch);
            }
        }

        private PartitionedGroups.Writer writer() {
            return writers.computeIfAbsent(table, _ -> partitioned().newWriter());
        }
    }

    private boolean isTooLarge(GroupTable table) {
        long limit = context.options().externalGroupBytes();
        return (limit > 0 && table.outgrows(limit)) || table.lacksRoom();
    }

    private synchronized PartitionedGroups partitioned() {
        if (partitioned == null) {
            partitioned = new PartitionedGroups(context, layout);
        }
        return partitioned;
    }

    private boolean canMerge() {
        return tables.size() < 2
                || (tables.stream().mapToLong(GroupTable::size).sum() <= 2 * TablePolicy.LARGE_TABLE
                        && tables.stream().noneMatch(table -> table.lacksRoomFor(tables.size())));
    }

    private GroupTable merge() {
        GroupTable merged =
                tables.stream()
                        .max(Comparator.comparingLong(GroupTable::byteSize))
                        .orElseGet(this::newTable);
        tables.stream().filter(table -> !table.equals(merged)).forEach(merged::absorb);
        return merged;
    }

    private GroupTable newTable() {
        GroupTable table = new GroupTable(layout, context, 0);
        tables.add(table);
        return table;
    }
}
