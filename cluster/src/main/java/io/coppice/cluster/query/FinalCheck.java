package io.coppice.cluster.query;

import static java.util.Objects.requireNonNull;

import io.coppice.core.aggregate.AggregateRegistry;
import io.coppice.core.aggregate.BoundAggregate;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Call;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.engine.catalog.Declarations;
import io.coppice.engine.spi.PlanningContext;
import io.coppice.sql.bind.Binder;
import io.coppice.sql.dialect.Dialect;
import io.coppice.sql.plan.AggregateCall;
import io.coppice.sql.plan.Assignment;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Plans;
import io.coppice.sql.plan.Rewrites;
import io.coppice.sql.syntax.TableSyntax;
import io.coppice.storage.schema.TableDefinition;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/// Refuses FINAL where it would be wrong. Each shard merges only its own rows, so all rows of a
/// sort key must lie on one shard.
///
/// They do if the sharding key follows from the sort key and no row is misplaced, which statistics
/// tell. Otherwise the shards' keys are compared.
record FinalCheck(ShardedTable table, ShardProbe probe, PlanningContext context) {
    // Below the ids of a table's columns, and of its virtual ones.
    private static final int FIRST_ID = -100;

    void run(Plan.Scan scan) {
        if (table.stored(List.of()).cluster().shards().size() == 1) {
            return;
        }
        // The shards refuse FINAL for a table that merges no rows.
        ShardsDefinition.of(table.definition(), probe.network(), context)
                .filter(shards -> shards.schema().reducer() != null)
                .ifPresent(shards ->
                        check(
                                scan,
                                shards.schema().orderBy().isEmpty() ? List.of() : sortKey(shards)));
    }

    private void check(Plan.Scan scan, List<Expression> sortKey) {
        // A filter over the sort key keeps or drops all rows of a key.
        List<Column> columns = table.definition().schema().columns();
        List<Expression> filters =
                scan.conjuncts().stream()
                        .filter(filter ->
                                filter.movable()
                                        && filter.columns().stream()
                                                .allMatch(column ->
                                                        requireNonNull(scan.sources().get(column))
                                                                < columns.size()))
                        .map(filter ->
                                filter.substitute(column ->
                                        columns.get(requireNonNull(scan.sources().get(column)))))
                        .filter(filter -> follows(filter, sortKey))
                        .toList();
        ShardKey key = table.key();
        boolean placed =
                key != null
                        && follows(key.shardNumber(), sortKey)
                        && !probe.findsRow(
                                reading(
                                        List.of(),
                                        Plans.concat(filters, List.of(key.isMisplaced()))));
        if (!placed && sharesKey(sortKey, filters)) {
            throw new CoppiceException(
                    ErrorCode.ILLEGAL_FINAL,
                    "Rows of "
                            + table.name()
                            + " that have one sort key lie on several shards, and FINAL merges only within a shard. Use GROUP BY in its place, or shard the table by its sort key");
        }
    }

    private static boolean follows(Expression value, List<Expression> key) {
        return value instanceof Literal
                || key.contains(value)
                || (value instanceof Call call
                        && call.arguments().stream().allMatch(each -> follows(each, key)));
    }

    /// A scan of just the columns that some values need.
    private Spread reading(List<Expression> values, List<Expression> filters) {
        Spread rows = table.stored(filters);
        Plan.Scan whole = (Plan.Scan) rows.plan();
        Map<Column, Integer> sources = new HashMap<>(whole.sources());
        sources.keySet().retainAll(Rewrites.columns(Plans.concat(values, filters)));
        return Spread.onAll(
                rows.cluster(),
                new Plan.Scan(
                        whole.table(), List.copyOf(Rewrites.columns(values)), sources, filters));
    }

    private boolean sharesKey(List<Expression> sortKey, List<Expression> filters) {
        List<Assignment> keys = new ArrayList<>();
        // Without a sort key, all rows have the same.
        for (Expression part : sortKey.isEmpty() ? List.of(Literal.of(true)) : sortKey) {
            keys.add(
                    new Assignment(
                            new Column(FIRST_ID - 1 - keys.size(), "key", part.type()), part));
        }
        Spread rows = reading(sortKey, filters);
        BoundAggregate count = AggregateRegistry.bind("count", List.of(), List.of(), false);
        Column shards = new Column(FIRST_ID, "shards", count.type());
        Plan counted =
                new Plan.Aggregate(
                        probe.gathered(
                                rows.under(
                                        new Plan.Aggregate(rows.plan(), keys, List.of()),
                                        List.of())),
                        Assignment.identities(Assignment.targets(keys)),
                        List.of(new AggregateCall(shards, count, List.of(), null)));
        Expression several = ShardKey.call("greater", shards, Literal.of(count.type(), 1));
        return probe.collect(new Plan.Limit(new Plan.Filter(counted, List.of(several)), 0, 1))
                        .rows()
                > 0;
    }

    /// The shards' sort key, over the Distributed table's columns.
    private List<Expression> sortKey(TableDefinition shards) {
        return TableSyntax.keyParts(requireNonNull(Declarations.syntax(shards).orderBy())).stream()
                .map(part ->
                        new Binder(context.environment(), Dialect.STORED)
                                .expression(part, table.definition().schema().columns()))
                .toList();
    }
}
