package io.coppice.sql.bind;

import io.coppice.core.error.ErrorCode;
import io.coppice.core.error.Suggestions;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Evaluator;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.SortKey;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.QuerySyntax;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Binds a `WITH FILL`.
final class FillBinder {
    private static final String PLACE = "WITH FILL";

    private final Binding binding;
    private final ExpressionBinder binder;
    private final QuerySyntax.Fill fill;
    private final Position position;

    FillBinder(Binding binding, ExpressionBinder binder, QuerySyntax.Fill fill) {
        this.binding = binding;
        this.binder = binder;
        this.fill = fill;
        this.position = fill.position();
    }

    /// @param order each a column of the sorted rows
    /// @param names those of the first columns, which are the select list
    Plan bind(Plan sorted, List<SortKey> order, int filled, List<String> names) {
        if (sorted instanceof Plan.Fill) {
            throw position.error(
                    ErrorCode.NOT_IMPLEMENTED, "Only one key of ORDER BY can have WITH FILL.");
        }
        SortKey key = order.get(filled);
        DataType type = key.value().type().bare();
        if (!type.isNumber() && !type.isDate() && !type.isDateTime()) {
            throw position.error(
                    ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT,
                    "WITH FILL needs a number, a date or a time, not " + type + ".");
        }
        List<Column> series =
                order.subList(0, filled).stream().map(before -> (Column) before.value()).toList();
        return new Plan.Fill(
                sorted,
                series,
                key,
                end(fill.from(), type),
                end(fill.to(), type),
                next(key, type),
                carried(sorted.output(), names));
    }

    private @Nullable Literal end(@Nullable ExpressionSyntax syntax, DataType type) {
        if (syntax == null) {
            return null;
        }
        Literal given = binder.constant(syntax, PLACE);
        Literal value = given.isNull() ? given : constant(binding.cast(given, type, position));
        if (value.isNull() || !holds("equals", value, given)) {
            throw syntax.position()
                    .error(
                            ErrorCode.BAD_ARGUMENTS,
                            "FROM and TO must be values of the key's type, "
                                    + type
                                    + ". Cast the key to a wider one.");
        }
        return value;
    }

    private Expression next(SortKey key, DataType type) {
        Literal step =
                fill.step() == null
                        ? Literal.of(DataType.INT8, key.descending() ? -1 : 1)
                        : binder.constant(fill.step(), PLACE);
        Literal amount =
                step.type().kind() == Kind.INTERVAL
                        ? Literal.of(DataType.INT64, step.longValue())
                        : step;
        if (amount.isNull()
                || !holds(
                        key.descending() ? "less" : "greater",
                        amount,
                        Literal.of(DataType.INT8, 0))) {
            throw position.error(
                    ErrorCode.BAD_ARGUMENTS, "STEP must be positive, or with DESC negative.");
        }
        if ((type.isInteger() && !step.type().isInteger())
                || (type.isDate() && !sum(key, step).type().isDate())) {
            throw position.error(
                    ErrorCode.BAD_ARGUMENTS,
                    "The STEP is finer than the key's type, " + type + ".");
        }
        Expression sum = sum(key, step);
        DataType nullable = type.withNullable(true);
        Expression narrowed = binding.cast(sum, nullable, position);
        return type.isInteger()
                ? binding.cast(
                        binding.call(
                                "if",
                                position,
                                binding.call("equals", position, narrowed, sum),
                                narrowed,
                                Literal.nullOf(nullable)),
                        nullable,
                        position)
                : narrowed;
    }

    private Expression sum(SortKey key, Literal step) {
        DataType type = key.value().type();
        return binding.call(
                "plus",
                position,
                key.value(),
                type.isDecimal()
                        ? binding.cast(
                                step,
                                DataType.decimal(DataType.MAX_PRECISION, type.scale()),
                                position)
                        : step);
    }

    private List<Column> carried(List<Column> columns, List<String> names) {
        List<String> wanted = fill.carried();
        if (wanted == null) {
            return List.of();
        }
        for (String name : wanted) {
            if (!names.contains(name)) {
                throw position.error(
                        ErrorCode.UNKNOWN_IDENTIFIER,
                        "INTERPOLATE takes names of the select list, and "
                                + name
                                + " is none."
                                + Suggestions.hint(name, names));
            }
        }
        return wanted.isEmpty()
                ? columns
                : wanted.stream().map(name -> columns.get(names.indexOf(name))).toList();
    }

    private boolean holds(String comparison, Literal left, Literal right) {
        return constant(binding.call(comparison, position, left, right)).longValue() != 0;
    }

    private Literal constant(Expression value) {
        return Failures.at(position, () -> Evaluator.constant(value));
    }
}
