package io.coppice.engine.operator;

import io.coppice.core.expression.Expression;
import io.coppice.core.vector.Batch;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.engine.schedule.Reservation;
import io.coppice.engine.schedule.Sink;
import io.coppice.engine.schedule.Worker;
import io.coppice.sql.plan.Plan;
import io.coppice.storage.scan.Goal;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;

/// GROUP BY, DISTINCT, and aggregates over all rows. Each thread fills a table of its own, and so
/// do the zones that statistics answer; the tables are merged at the end. One that has no room to
/// grow goes to disk, and then they all do.
final class Aggregation {

    private final Plan.Aggregate plan;
    private final QueryContext context;
    private final List<GroupTable> tables = new CopyOnWriteArrayList<>();

    Aggregation(Plan.Aggregate plan, QueryContext context) {
        this.plan = plan;
        this.context = context;
    }

    void run(Pipeline input, Demand demand, Supplier<Sink> sinks) {
        List<Expression> hints =
                plan.keys().isEmpty()
                        ? List.of()
                        : demand.through(Demand.definitions(plan.keys())).hints();
        Demand.ZoneTotals totals =
                ZoneAggregator.suits(plan)
                        ? (toTable, facts) ->
                                new Goal.Totals(
                                        new ZoneAggregator(plan, newTable(), toTable, facts))
                        : null;
        try (SpilledGroups spilled = new SpilledGroups(context, this::newTable)) {
            input.run(
                    plan.input(),
                    new Demand(hints, Demand.ALL.goal(), totals),
                    () -> sink(spilled));
            if (spilled.isEmpty() && canMerge()) {
                GroupTable merged = merge();
                context.emit(sinks, (_, worker, sink) -> emit(merged, worker, sink));
            } else {
                tables.forEach(spilled::take);
                context.emit(
                        sinks,
                        (_, worker, sink) -> spilled.drain(table -> emit(table, worker, sink)));
            }
        } finally {
            tables.forEach(GroupTable::free);
        }
    }

    private Sink sink(SpilledGroups spilled) {
        GroupTable table = newTable();
        Sink grouping = new GroupingSink(plan, table);
        long limit =
                context.options().externalGroupBytes() == 0
                        ? Long.MAX_VALUE
                        : context.options().externalGroupBytes();
        return (batch, worker) -> {
            grouping.accept(batch, worker);
            if (table.outgrows(limit) || table.lacksRoom(context)) {
                spilled.take(table);
            }
            table.account();
        };
    }

    private boolean canMerge() {
        return tables.size() < 2
                || tables.stream()
                        .noneMatch(table -> table.outgrows(context.freeMemory() / tables.size()));
    }

    private GroupTable merge() {
        GroupTable merged =
                tables.stream()
                        .max(Comparator.comparingLong(GroupTable::byteSize))
                        .orElseGet(this::newTable);
        for (GroupTable table : List.copyOf(tables)) {
            if (!table.equals(merged)) {
                merged.absorb(table, context);
                tables.remove(table);
            }
        }
        return merged;
    }

    private static void emit(GroupTable table, Worker worker, Sink sink) {
        for (int from = 0; from < table.size(); from += Batch.ROWS) {
            int first = from;
            Sinks.push(
                    () ->
                            table.results(
                                    first,
                                    Math.min(Batch.ROWS, table.size() - first),
                                    worker.scratch()),
                    worker,
                    sink);
        }
    }

    private GroupTable newTable() {
        GroupTable table =
                new GroupTable(plan, new Reservation(context.memory(), "The aggregation"));
        tables.add(table);
        return table;
    }
}
