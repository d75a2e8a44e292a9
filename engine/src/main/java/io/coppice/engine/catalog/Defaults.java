package io.coppice.engine.catalog;

import static java.util.Objects.requireNonNull;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Call;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Evaluator;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.Casts;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vectors;
import io.coppice.sql.bind.Binder;
import io.coppice.sql.bind.Environment;
import io.coppice.sql.dialect.Dialect;
import io.coppice.sql.plan.Plans;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Limits;
import io.coppice.sql.syntax.TableSyntax;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

/// Binds the DEFAULT expressions of a table. That happens for each insert, so `now()` is the
/// insert's time.
public final class Defaults {
    private Defaults() {}

    /// The value that each column gets if an insert gives none, of its type and over the
    /// [inserted][ColumnRules#inserted] columns.
    public static Map<Column, Expression> bind(ColumnRules table, Environment environment) {
        Map<Column, Expression> aliases = aliases(table, environment);
        Map<Column, Expression> defaults =
                written(table.inserted(), table.all(), table, environment);
        if (!aliases.isEmpty()) {
            defaults.replaceAll((_, value) -> substituted(value, aliases));
        }
        return defaults;
    }

    /// The same for rows that are stored already, where an EPHEMERAL column has just its own
    /// default.
    public static Map<Column, Expression> overStored(ColumnRules table, Environment environment) {
        Map<Column, Expression> defaults = bind(table, environment);
        Map<Column, Expression> ephemeral = new LinkedHashMap<>();
        table.unstored(TableSyntax.Origin.EPHEMERAL)
                .forEach(column ->
                        ephemeral.put(
                                column,
                                Objects.requireNonNullElseGet(
                                        defaults.remove(column), () -> ofType(column.type()))));
        Map<Column, Expression> resolved = resolved(ephemeral);
        defaults.replaceAll((_, value) -> substituted(value, resolved));
        return defaults;
    }

    /// Each ALIAS column's value, over the stored columns.
    public static Map<Column, Expression> aliases(ColumnRules table, Environment environment) {
        List<Column> aliases = table.unstored(TableSyntax.Origin.ALIAS);
        return aliases.isEmpty()
                ? Map.of()
                : resolved(
                        written(
                                aliases,
                                Plans.concat(table.columns(), aliases),
                                table,
                                environment));
    }

    /// An expression of the table's definition, over the stored columns. It may name ALIAS columns.
    public static Expression expression(
            ExpressionSyntax syntax, ColumnRules table, Environment environment) {
        Map<Column, Expression> aliases = aliases(table, environment);
        return substituted(
                new Binder(environment, Dialect.STORED)
                        .expression(
                                syntax,
                                Plans.concat(table.columns(), List.copyOf(aliases.keySet()))),
                aliases);
    }

    public static Expression substituted(Expression value, Map<Column, Expression> known) {
        return known.isEmpty()
                ? value
                : value.substitute(column -> known.getOrDefault(column, column));
    }

    private static Map<Column, Expression> written(
            List<Column> owners, List<Column> visible, ColumnRules table, Environment environment) {
        Map<Column, Expression> values = new LinkedHashMap<>();
        for (Column column : owners) {
            ExpressionSyntax syntax = table.definition(column).defaultValue();
            if (syntax != null) {
                Expression value = value(syntax, visible, column.type(), environment);
                values.put(
                        column,
                        Casts.assign(value, table.declared(column), environment.functionContext()));
            }
        }
        return values;
    }

    /// The same values, in which none reads the column of another.
    public static Map<Column, Expression> resolved(Map<Column, Expression> values) {
        Map<Column, Expression> done = new LinkedHashMap<>();
        Map<Column, Long> sizes = new HashMap<>();
        for (Column column : inOrder(values)) {
            Expression value = requireNonNull(values.get(column));
            long size = size(value, sizes);
            if (size > Limits.EXPANDED_NODES) {
                throw new CoppiceException(
                        ErrorCode.TOO_BIG_AST,
                        "With the columns that it reads expanded, "
                                + column.name()
                                + " has more than "
                                + Limits.EXPANDED_NODES
                                + " nodes");
            }
            sizes.put(column, size);
            done.put(column, substituted(value, done));
        }
        return done;
    }

    private static long size(Expression value, Map<Column, Long> sizes) {
        return switch (value) {
            case Call call ->
                    1
                            + call.arguments().stream()
                                    .mapToLong(argument -> size(argument, sizes))
                                    .sum();
            case Column column -> sizes.getOrDefault(column, 1L);
            default -> 1;
        };
    }

    /// One stored default. The dialect that it was written in also assigns it to the column.
    public static Expression value(
            ExpressionSyntax stored, List<Column> columns, DataType type, Environment environment) {
        return stored instanceof ExpressionSyntax.Call call
                        && call.name().equals(ExpressionSyntax.IN_DIALECT)
                        && call.arguments().size() == 2
                        && call.arguments().getFirst()
                                instanceof ExpressionSyntax.StringLiteral dialect
                ? new Binder(environment, Dialect.named(dialect.text()))
                        .defaultValue(call.arguments().getLast(), columns, type)
                : new Binder(environment, Dialect.STORED).defaultValue(stored, columns, type);
    }

    /// What a column without a DEFAULT gets: NULL, zero, or an empty value.
    public static Literal ofType(DataType type) {
        return Literal.ofRow(type, Vectors.defaults(type, 1, Scratch.HEAP), 0);
    }

    /// The columns, each after those that its value reads. A cycle is refused.
    public static List<Column> inOrder(Map<Column, Expression> values) {
        List<Column> order = new ArrayList<>();
        Map<Column, Expression> open = new LinkedHashMap<>(values);
        while (!open.isEmpty()) {
            List<Column> ready =
                    open.entrySet().stream()
                            .filter(entry ->
                                    entry.getValue().columns().stream()
                                            .noneMatch(open::containsKey))
                            .map(Map.Entry::getKey)
                            .toList();
            if (ready.isEmpty()) {
                throw new CoppiceException(
                        ErrorCode.CYCLIC_ALIASES,
                        "The defaults of "
                                + open.keySet().stream()
                                        .map(Column::name)
                                        .collect(Collectors.joining(", "))
                                + " depend on one another in a cycle");
            }
            ready.forEach(open::remove);
            order.addAll(ready);
        }
        return order;
    }

    /// Refuses defaults that depend on themselves, and constants that their column cannot hold.
    static void check(Map<Column, Expression> defaults) {
        List<Column> _ = inOrder(defaults);
        defaults.forEach((column, value) -> {
            if (value.deterministic() && value.columns().isEmpty()) {
                try {
                    Literal _ = Evaluator.constant(value);
                } catch (CoppiceException failure) {
                    throw new CoppiceException(
                            failure.code(),
                            "The DEFAULT of "
                                    + column.name()
                                    + " does not fit: "
                                    + failure.getMessage(),
                            failure);
                }
            }
        });
    }
}
