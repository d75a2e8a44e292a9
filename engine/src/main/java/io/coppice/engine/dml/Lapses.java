package io.coppice.engine.dml;

import static java.util.Objects.requireNonNull;

import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.FunctionRegistry;
import io.coppice.core.type.DataType;
import io.coppice.engine.catalog.ColumnRules;
import io.coppice.engine.catalog.Declarations;
import io.coppice.engine.catalog.Schemas;
import io.coppice.engine.source.StoredSource;
import io.coppice.engine.statement.StatementContext;
import io.coppice.sql.bind.Binder;
import io.coppice.sql.dialect.Dialect;
import io.coppice.sql.optimise.Optimiser;
import io.coppice.sql.parse.Parser;
import io.coppice.sql.plan.Plans;
import io.coppice.sql.plan.Query;
import io.coppice.sql.plan.Table;
import io.coppice.sql.syntax.ColumnAssignment;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Quoting;
import io.coppice.sql.syntax.SqlText;
import io.coppice.sql.syntax.TableSyntax;
import io.coppice.storage.merge.Matches;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.table.TableVersion;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/// Applies the TTLs that remove no row: a column's value becomes its default, and with GROUP BY
/// some rows become one. The caller holds the table's locks for a mutation.
public final class Lapses {
    private Lapses() {}

    /// Whether a table has such a TTL.
    public static boolean areIn(TableSyntax table) {
        return table.columns().stream().anyMatch(column -> column.ttl() != null)
                || table.ttl().stream().anyMatch(rule -> !rule.groupBy().isEmpty());
    }

    /// Gives the table as it then is.
    public static TableVersion apply(TableVersion before, StatementContext context) {
        ColumnRules rules = ColumnRules.of(before.definition());
        for (TableSyntax.Expiry rule : rules.syntax().ttl()) {
            if (!rule.groupBy().isEmpty()) {
                rollUp(rule, context.transaction().table(before.id()), context);
            }
        }
        for (Column column : rules.columns()) {
            ExpressionSyntax time = rules.definition(column).ttl();
            if (time != null) {
                TableVersion table = context.transaction().table(before.id());
                Expression value = RowChanges.cleared(column, table, context);
                Expression due =
                        call(
                                context,
                                "and",
                                isDue(new TableSyntax.Expiry(time, null), table, context),
                                call(context, "isDistinctFrom", column, value));
                long _ = RowChanges.rewrite(table, table, Map.of(column, value), due, context);
            }
        }
        return context.transaction().table(before.id());
    }

    /// Refuses a rule with GROUP BY whose query does not bind, or gives what its columns cannot
    /// hold.
    public static void check(TableDefinition table, StatementContext context) {
        for (TableSyntax.Expiry rule : Declarations.syntax(table).ttl()) {
            if (!rule.groupBy().isEmpty()) {
                Query _ = groups(rule, TableVersion.of(table, List.of()), context);
            }
        }
    }

    private static Expression isDue(
            TableSyntax.Expiry rule, TableVersion table, StatementContext context) {
        return call(
                context,
                "lessOrEquals",
                Schemas.second(rule, table.schema().columns()),
                Literal.of(DataType.INT64, context.functionContext().now().getEpochSecond()));
    }

    private static Expression call(StatementContext context, String name, Expression... arguments) {
        return FunctionRegistry.builtIn().call(name, List.of(arguments), context.functionContext());
    }

    private static void rollUp(
            TableSyntax.Expiry rule, TableVersion table, StatementContext context) {
        Matches due =
                Matches.find(
                        table, List.of(isDue(rule, table, context)), context.query()::checkAlive);
        if (due.rows() == 0) {
            return;
        }
        Query query = groups(rule, due.asTable(), context);
        Table held = requireNonNull(context.environment().hold(Optimiser.shared(query.plan())));
        if (held.estimatedRows() == due.rows()
                && rule.totals().stream().allMatch(Lapses::keepsOneValue)) {
            return;
        }
        due.mark(context.transaction());
        long _ =
                Inserts.fill(
                        table.definition(),
                        table.schema().columns().stream().map(Column::name).toList(),
                        new Query(Plans.scanOf(held, query.plan().output()), query.names()),
                        context);
    }

    /// Whether the total of one row is that row's value.
    private static boolean keepsOneValue(ColumnAssignment total) {
        return total.value() instanceof ExpressionSyntax.Call call
                && call.name().matches("(?i)sum|min|max|avg|any|anyLast")
                && call.arguments().size() == 1
                && call.arguments().getFirst() instanceof ExpressionSyntax.Name name
                && name.last().equals(total.column());
    }

    /// One whole row for each group. Rows of two partitions stay apart.
    private static Query groups(
            TableSyntax.Expiry rule, TableVersion rows, StatementContext context) {
        TableDefinition table = rows.definition();
        Map<Column, String> values = new LinkedHashMap<>();
        table.schema()
                .columns()
                .forEach(column ->
                        values.put(
                                column,
                                "tupleElement(any(tuple("
                                        + Quoting.backticked(column.name())
                                        + ")), 1)"));
        rule.totals()
                .forEach(total ->
                        values.put(
                                Assignments.column(table, total.column()),
                                SqlText.of(total.value())));
        String keys =
                Plans.concat(
                                rule.groupBy(),
                                TableSyntax.keyParts(Declarations.syntax(table).partitionBy()))
                        .stream()
                        .map(SqlText::of)
                        .collect(Collectors.joining(", "));
        return new Binder(context.environment(), Dialect.STORED)
                .planAlone(
                        new StoredSource(rows),
                        Parser.query(
                                "SELECT "
                                        + String.join(", ", values.values())
                                        + " FROM rows GROUP BY "
                                        + keys));
    }
}
