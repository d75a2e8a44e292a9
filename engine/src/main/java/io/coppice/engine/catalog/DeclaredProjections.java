package io.coppice.engine.catalog;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.MapMaker;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Call;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.FunctionContext;
import io.coppice.core.vector.Batch;
import io.coppice.sql.bind.Binder;
import io.coppice.sql.bind.Environment;
import io.coppice.sql.bind.TableTraits;
import io.coppice.sql.plan.AggregateCall;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Plans;
import io.coppice.sql.plan.Table;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.QuerySyntax;
import io.coppice.sql.syntax.Relation;
import io.coppice.sql.syntax.SqlText;
import io.coppice.sql.syntax.TableName;
import io.coppice.sql.syntax.TableSyntax;
import io.coppice.storage.projection.Projection;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.schema.TableSchema;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Binds the projections of a table's definition. They mean the same in every session, as keys do.
public final class DeclaredProjections {
    private static final Map<TableDefinition, Map<String, Projection>> BOUND =
            new MapMaker().weakKeys().makeMap();

    private DeclaredProjections() {}

    /// The table that a projection's query reads, which has only its columns.
    private record Own(ColumnRules rules, Environment keys) implements Environment, Table {
        @Override
        public Stored find(String database, String name) {
            if (!name.equals(name())) {
                return keys.find(database, name);
            }
            Set<String> materialized =
                    rules.syntax().columns().stream()
                            .filter(column -> column.origin() == TableSyntax.Origin.MATERIALIZED)
                            .map(TableSyntax.ColumnDefinition::name)
                            .collect(Collectors.toSet());
            return new StoredTable(
                    this,
                    new TableTraits(
                            materialized,
                            Defaults.aliases(rules, keys),
                            null,
                            List.of(),
                            List.of()));
        }

        @Override
        public Table tableFunction(String name, List<Literal> arguments) {
            return keys.tableFunction(name, arguments);
        }

        @Override
        public FunctionContext functionContext() {
            return keys.functionContext();
        }

        @Override
        public Batch run(Plan plan) {
            return keys.run(plan);
        }

        @Override
        public String name() {
            return "the projection's table";
        }

        List<Column> stored() {
            return Plans.concat(rules.columns(), List.of(TableSchema.PART_OFFSET));
        }

        @Override
        public List<TableColumn> columns() {
            return stored().stream()
                    .map(column -> new TableColumn(column.name(), column.type(), column.id() < 0))
                    .toList();
        }

        @Override
        public long estimatedRows() {
            return 1;
        }
    }

    /// By their names, in the order of the definition. One that was stored unchecked and cannot be
    /// bound is left out.
    public static Map<String, Projection> of(TableDefinition table) {
        return BOUND.computeIfAbsent(
                table,
                _ -> {
                    Map<String, Projection> all = new LinkedHashMap<>();
                    for (TableSyntax.Projection declared :
                            Declarations.isView(table)
                                    ? List.<TableSyntax.Projection>of()
                                    : Declarations.syntax(table).extras().projections()) {
                        try {
                            all.put(declared.name(), bind(declared, ColumnRules.of(table)));
                        } catch (CoppiceException _) {
                            // Queries do without it, and DROP PROJECTION still takes it.
                        }
                    }
                    return all;
                });
    }

    static void check(ColumnRules table) {
        Set<String> names = new HashSet<>();
        for (TableSyntax.Projection declared : table.syntax().extras().projections()) {
            if (!names.add(declared.name())) {
                throw refusal(declared, "is declared twice");
            }
            Projection _ = bind(declared, table);
        }
    }

    /// The same over columns that have other names.
    public static TableSyntax.Projection renamed(
            TableSyntax.Projection declared, UnaryOperator<ExpressionSyntax> change) {
        return declared.query() instanceof QuerySyntax.Select select
                ? new TableSyntax.Projection(declared.name(), simple(select, null, change))
                : declared;
    }

    /// The query with only the clauses that a projection may have.
    private static QuerySyntax.Select simple(
            QuerySyntax.Select select,
            QuerySyntax.@Nullable From from,
            UnaryOperator<ExpressionSyntax> change) {
        return new QuerySyntax.Select(
                List.of(),
                select.withValues().stream()
                        .map(value ->
                                new ExpressionSyntax.Aliased(
                                        change.apply(value.value()),
                                        value.alias(),
                                        value.position()))
                        .toList(),
                false,
                select.items().stream().map(item -> changed(item, change)).toList(),
                from,
                null,
                null,
                select.groupBy().stream().map(key -> changed(key, change)).toList(),
                QuerySyntax.Totals.NONE,
                null,
                List.of(),
                null,
                select.orderBy().stream()
                        .map(key ->
                                new QuerySyntax.SortItem(
                                        change.apply(key.value()),
                                        key.descending(),
                                        key.nullsFirst(),
                                        null))
                        .toList(),
                null,
                null,
                null,
                false,
                List.of(),
                select.position());
    }

    private static ExpressionSyntax changed(
            ExpressionSyntax item, UnaryOperator<ExpressionSyntax> change) {
        return switch (item) {
            case ExpressionSyntax.Star _ -> item;
            case ExpressionSyntax.Aliased named ->
                    new ExpressionSyntax.Aliased(
                            change.apply(named.value()), named.alias(), named.position());
            default -> change.apply(item);
        };
    }

    private static Projection bind(TableSyntax.Projection declared, ColumnRules table) {
        if (!(declared.query() instanceof QuerySyntax.Select select)
                || !SqlText.of(simple(select, null, UnaryOperator.identity()))
                        .equals(SqlText.of(select))) {
            throw refusal(declared, "may have only a select list, and GROUP BY or ORDER BY");
        }
        Projection first = describe(declared, select, new Own(table, Keys.FIRST));
        // now() and its like become literals as they are bound, so only a second binding shows
        // them.
        if (!first.isStorable()
                || !first.equals(describe(declared, select, new Own(table, Keys.SECOND)))) {
            throw refusal(
                    declared,
                    "must always give the same for a row, and can hold no lambda and no bare NULL");
        }
        return first;
    }

    private static Projection describe(
            TableSyntax.Projection declared, QuerySyntax.Select select, Own table) {
        QuerySyntax.From from =
                new QuerySyntax.From(
                        new QuerySyntax.Source(
                                new Relation.Named(
                                        new TableName(null, table.name(), select.position())),
                                null,
                                List.of(),
                                false),
                        List.of());
        Plan plan = new Binder(table).bind(simple(select, from, UnaryOperator.identity())).plan();
        Map<Column, Expression> known = new HashMap<>();
        UnaryOperator<Expression> overTable =
                value -> value.substitute(column -> requireNonNull(known.get(column)));
        List<Expression> keys = new ArrayList<>();
        for (Plan step : fromTheScanUp(plan)) {
            switch (step) {
                case Plan.Scan scan ->
                        scan.sources()
                                .forEach((column, place) ->
                                        known.put(column, table.stored().get(place)));
                case Plan.Project project ->
                        project.assignments()
                                .forEach(each ->
                                        known.put(each.target(), overTable.apply(each.value())));
                case Plan.Sort sort ->
                        sort.keys().forEach(key -> keys.add(overTable.apply(key.value())));
                case Plan.Aggregate groups when select.orderBy().isEmpty() -> {
                    groups.keys().forEach(key -> keys.add(overTable.apply(key.value())));
                    List<Expression> stored = storedOnly(keys);
                    Projection grouped =
                            new Projection(
                                    Projection.Form.GROUPED,
                                    stored,
                                    stored.size(),
                                    groups.calls().stream()
                                            .map(call -> measure(call.map(overTable)))
                                            .distinct()
                                            .toList());
                    if (grouped.inputs().stream()
                            .anyMatch(input -> input.columns().contains(TableSchema.PART_OFFSET))) {
                        throw refusal(declared, "cannot aggregate _part_offset");
                    }
                    return grouped;
                }
                default ->
                        throw refusal(
                                declared, "either sorts or aggregates, and does nothing else");
            }
        }
        if (storedOnly(keys).isEmpty()) {
            throw refusal(declared, "needs aggregates, or GROUP BY or ORDER BY with a column");
        }
        List<Expression> values = plan.output().stream().map(overTable).toList();
        // A query may need a column that only an expression names.
        return new Projection(
                Projection.Form.SORTED,
                storedOnly(
                        Plans.concat(
                                keys,
                                Plans.concat(keys, values).stream()
                                        .flatMap(value -> value.columns().stream())
                                        .toList())),
                storedOnly(keys).size(),
                List.of());
    }

    public static Projection.Measure measure(AggregateCall call) {
        return new Projection.Measure(
                call.function().signature(), call.arguments(), call.condition());
    }

    private static List<Plan> fromTheScanUp(Plan plan) {
        return plan.inputs().isEmpty()
                ? List.of(plan)
                : Plans.concat(fromTheScanUp(plan.inputs().getFirst()), List.of(plan));
    }

    /// Each once, without constants and without `_part_offset`, and with a tuple as its fields.
    private static List<Expression> storedOnly(List<Expression> values) {
        return values.stream()
                .flatMap(value ->
                        value instanceof Call call && call.name().equals("tuple")
                                ? call.arguments().stream()
                                : Stream.of(value))
                .filter(value ->
                        !(value instanceof Literal)
                                && !value.columns().contains(TableSchema.PART_OFFSET))
                .distinct()
                .toList();
    }

    private static CoppiceException refusal(TableSyntax.Projection declared, String problem) {
        return declared.query()
                .position()
                .error(
                        ErrorCode.ILLEGAL_PROJECTION,
                        "The projection " + declared.name() + " " + problem + ".");
    }
}
