package io.coppice.engine.catalog;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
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
import io.coppice.sql.syntax.ExpressionSyntax;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/// Binds the DEFAULT expressions of a table. That happens for each insert, so `now()` is the
/// insert's time.
public final class Defaults {
    private Defaults() {}

    /// Each default over the table's columns, and of its column's type.
    public static Map<Column, Expression> bind(ColumnRules table, Environment environment) {
        Map<Column, Expression> defaults = new LinkedHashMap<>();
        for (int i = 0; i < table.columns().size(); i++) {
            ExpressionSyntax syntax = table.syntax().columns().get(i).defaultValue();
            if (syntax != null) {
                Column column = table.columns().get(i);
                Expression value = value(syntax, table.columns(), column.type(), environment);
                defaults.put(
                        column,
                        Casts.assign(value, table.declared(column), environment.functionContext()));
            }
        }
        return defaults;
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

    /// Refuses defaults that depend on themselves, and constants that their column cannot hold.
    static void check(Map<Column, Expression> defaults) {
        Map<Column, Expression> open = new LinkedHashMap<>(defaults);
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
        }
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
