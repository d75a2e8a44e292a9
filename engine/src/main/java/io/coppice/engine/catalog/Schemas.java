package io.coppice.engine.catalog;

import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.FunctionContext;
import io.coppice.core.function.FunctionRegistry;
import io.coppice.core.type.DataType;
import io.coppice.engine.settings.Settings;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.TableSyntax;
import io.coppice.storage.merge.Expiry;
import io.coppice.storage.schema.Clustering;
import io.coppice.storage.schema.Curve;
import io.coppice.storage.schema.TableSchema;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/// Derives a table's keys, indexes, reducer and TTL from its definition. CREATE and ALTER both do,
/// so they cannot disagree.
public final class Schemas {
    private Schemas() {}

    /// The schema of a new table.
    static TableSchema create(TableSyntax table, List<Column> columns) {
        return revise(
                new TableSchema(
                        columns,
                        Keys.bindAll(table.partitionBy(), columns),
                        List.of(),
                        List.of(),
                        TableSettings.of(table).granularity(),
                        columns.size()),
                table);
    }

    /// A schema whose columns are already those of `table`, with all else brought in line. What has
    /// not changed keeps its id, and the [edition][io.coppice.core.expression.Edition] that its
    /// parts were written by. It keeps PARTITION BY and ORDER BY as they are.
    public static TableSchema revise(TableSchema old, TableSyntax table) {
        List<Column> columns = old.columns();
        TableSchema schema =
                withOrder(old.withUniqueKey(uniqueKey(table, columns)), table)
                        .withExpiry(expiry(table.ttl(), columns));
        schema =
                Indexes.withDeclared(TableEngines.withReducer(schema, table), Indexes.built(table));
        checkLapses(schema, table);
        return schema;
    }

    /// Checks the TTLs that remove no row: those of columns, and those with GROUP BY.
    private static void checkLapses(TableSchema schema, TableSyntax table) {
        ColumnRules rules = new ColumnRules(table, schema.columns());
        for (Column column : rules.all()) {
            ExpressionSyntax time = rules.definition(column).ttl();
            if (time != null) {
                Expression _ = second(new TableSyntax.Expiry(time, null), schema.columns());
                if (!schema.columns().contains(column)
                        || schema.placingColumns().contains(column)
                        || schema.uniqueKey().contains(column)) {
                    throw time.position()
                            .error(
                                    ErrorCode.ILLEGAL_COLUMN,
                                    "The column "
                                            + column.name()
                                            + " is part of a key or not stored, so it can have no TTL.");
                }
            }
        }
        for (TableSyntax.Expiry rule : table.ttl()) {
            Expression _ = second(rule, schema.columns());
            if (!rule.groupBy().isEmpty()
                    && (schema.reducer() != null || !schema.uniqueKey().isEmpty())) {
                throw rule.time()
                        .position()
                        .error(
                                ErrorCode.BAD_TTL_EXPRESSION,
                                "A TTL with GROUP BY needs a table that neither merges rows nor has a unique key.");
            }
        }
    }

    /// The second from which a rule applies to a row.
    public static Expression second(TableSyntax.Expiry rule, List<Column> columns) {
        Expression time = Keys.bind(rule.time(), columns);
        DataType type = time.type();
        if (!type.isDate() && !type.isDateTime()) {
            throw rule.time()
                    .position()
                    .error(
                            ErrorCode.BAD_TTL_EXPRESSION,
                            "A TTL is a date or a time, such as created + INTERVAL 30 DAY, and this one is "
                                    + type
                                    + ".");
        }
        Expression second = Expiry.second(time);
        return rule.where() == null
                ? second
                : call(
                        "if",
                        Keys.bind(rule.where(), columns),
                        second,
                        Literal.of(DataType.INT64, Long.MAX_VALUE));
    }

    private static List<Column> uniqueKey(TableSyntax table, List<Column> columns) {
        ExpressionSyntax syntax = table.primaryKey();
        if (syntax == null) {
            return TableEngines.firstRowKey(table, columns);
        }
        List<Expression> key = Keys.bindAll(syntax, columns);
        if (table.engine() != null) {
            List<Expression> sortKey = Keys.bindAll(table.orderBy(), columns);
            if (key.size() > sortKey.size() || !key.equals(sortKey.subList(0, key.size()))) {
                throw syntax.position()
                        .error(
                                ErrorCode.BAD_ARGUMENTS,
                                "The PRIMARY KEY must be a prefix of the ORDER BY key.");
            }
            return List.of();
        }
        if (key.isEmpty()
                || !key.stream().allMatch(Column.class::isInstance)
                || Set.copyOf(key).size() < key.size()) {
            throw syntax.position()
                    .error(
                            ErrorCode.BAD_ARGUMENTS,
                            "A unique PRIMARY KEY lists columns, each once. To sort by an expression, use CLUSTER BY.");
        }
        return key.stream().map(Column.class::cast).toList();
    }

    private static TableSchema withOrder(TableSchema schema, TableSyntax table) {
        List<Column> columns = schema.columns();
        List<TableSchema.SortKey> byProperties = TableProperties.order(table, columns);
        List<TableSchema.SortKey> byClause =
                schema.clustering() == null && !schema.orderBy().isEmpty()
                        ? schema.orderBy()
                        : ascending(Keys.bindAll(table.orderBy(), columns));
        long targetRows = TableSettings.of(table).targetRows();
        Clustering old = schema.clustering();
        boolean suspended = old != null && old.suspended();
        ExpressionSyntax clusterBy = table.clusterBy();
        if (clusterBy == null) {
            return byProperties.isEmpty()
                    ? schema.withOrder(byClause, null)
                    : schema.withOrder(byProperties, new Clustering(targetRows, suspended, null));
        }
        String form =
                clusterBy instanceof ExpressionSyntax.Call call
                        ? call.name().toLowerCase(Locale.ROOT)
                        : "";
        boolean curved = form.equals("hilbert");
        List<ExpressionSyntax> parts =
                curved || form.equals("linear")
                        ? clusterBy.children()
                        : TableSyntax.keyParts(clusterBy);
        if (parts.isEmpty() || (curved && (parts.size() < 2 || parts.size() > Curve.MAX_AXES))) {
            throw clusterBy
                    .position()
                    .error(
                            ErrorCode.BAD_ARGUMENTS,
                            curved
                                    ? "hilbert takes 2 to " + Curve.MAX_AXES + " expressions."
                                    : "CLUSTER BY needs an expression.");
        }
        List<TableSchema.SortKey> keys =
                ascending(parts.stream().map(part -> Keys.bind(part, columns)).toList());
        if (curved
                && keys.stream().anyMatch(key -> !key.expression().type().elements().isEmpty())) {
            throw clusterBy
                    .position()
                    .error(ErrorCode.ILLEGAL_COLUMN, "hilbert takes no arrays or tuples.");
        }
        Curve curve =
                !curved
                        ? null
                        : schema.curve() != null && keys.equals(schema.orderBy())
                                ? schema.curve()
                                : Curve.UNLEARNED;
        return schema.withOrder(keys, new Clustering(targetRows, suspended, curve));
    }

    private static List<TableSchema.SortKey> ascending(List<Expression> keys) {
        return keys.stream().map(key -> new TableSchema.SortKey(key, false)).toList();
    }

    /// The earliest second at which any rule applies.
    private static @Nullable Expression expiry(
            List<TableSyntax.Expiry> rules, List<Column> columns) {
        Expression never = Literal.of(DataType.INT64, Long.MAX_VALUE);
        Expression earliest = null;
        for (TableSyntax.Expiry rule : rules) {
            if (!rule.groupBy().isEmpty() || rule.destination() != null) {
                continue;
            }
            Expression second = second(rule, columns);
            earliest =
                    earliest == null
                            ? second
                            : call(
                                    "least",
                                    call("ifNull", earliest, never),
                                    call("ifNull", second, never));
        }
        return earliest;
    }

    private static Expression call(String name, Expression... arguments) {
        return FunctionRegistry.builtIn()
                .call(name, List.of(arguments), FunctionContext.inZone(Settings.UTC));
    }
}
