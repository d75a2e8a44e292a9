package io.coppice.postgres.reply;

import io.coppice.core.type.DataType;
import io.coppice.core.type.Field;
import io.coppice.core.type.Kind;
import io.coppice.postgres.dialect.PostgresDialect;
import io.coppice.postgres.type.PostgresType;
import io.coppice.postgres.type.PostgresType.Base;
import io.coppice.postgres.wire.SqlStateException;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.QuerySyntax;
import io.coppice.sql.syntax.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/// A column as the client is told of it.
public record ResultColumn(String name, PostgresType type, int modifier) {
    /// A row holds its number of values in 16 bits.
    private static final int MOST = Short.MAX_VALUE;

    private static final String NAMELESS = "?column?";
    private static final Set<String> OPERATORS =
            Set.of(
                    "plus",
                    "minus",
                    "multiply",
                    "divide",
                    "modulo",
                    "negate",
                    "equals",
                    "notEquals",
                    "less",
                    "lessOrEquals",
                    "greater",
                    "greaterOrEquals",
                    "and",
                    "or",
                    "not",
                    "like",
                    "notLike",
                    "isNull",
                    "isNotNull",
                    "jsonField",
                    "jsonFieldText");

    /// The columns of a result.
    ///
    /// @param varying whether the statement has parameters, on whose values a number's scale may
    ///   depend
    public static List<ResultColumn> of(Statement statement, List<Field> fields, boolean varying) {
        if (fields.size() > MOST) {
            throw new SqlStateException("54011", "A result may have at most " + MOST + " columns");
        }
        List<ExpressionSyntax> items =
                statement instanceof Statement.Select select
                                && select.query() instanceof QuerySyntax.Select only
                        ? only.items()
                        : List.of();
        boolean listed =
                items.size() == fields.size()
                        && items.stream().noneMatch(ExpressionSyntax.Star.class::isInstance);
        List<ResultColumn> columns = new ArrayList<>();
        for (int i = 0; i < fields.size(); i++) {
            Field field = fields.get(i);
            DataType type =
                    listed
                            ? PostgresDialect.POSTGRESQL.resultType(items.get(i), field.type())
                            : field.type();
            columns.add(
                    new ResultColumn(
                            listed ? name(items.get(i), field.name()) : field.name(),
                            PostgresType.of(type),
                            varying ? -1 : PostgresType.modifier(type)));
        }
        return columns;
    }

    /// PostgreSQL's name for an item of a select list.
    private static String name(ExpressionSyntax item, String own) {
        return switch (item) {
            case ExpressionSyntax.Aliased aliased -> aliased.alias();
            // The engine's name has the column's own letter case.
            case ExpressionSyntax.Name name ->
                    own.equalsIgnoreCase(name.last()) ? own : name.last();
            case ExpressionSyntax.Call call ->
                    OPERATORS.contains(call.name())
                            ? NAMELESS
                            : call.name().equals("multiIf") ? "case" : folded(call.name());
            case ExpressionSyntax.AggregateCall call -> folded(call.name());
            case ExpressionSyntax.Over over -> folded(over.function().name());
            case ExpressionSyntax.Cast cast -> {
                String inner = name(cast.value(), own);
                yield inner.equals(NAMELESS) ? folded(cast.type().name()) : inner;
            }
            case ExpressionSyntax.Case _ -> "case";
            case ExpressionSyntax.Exists _ -> "exists";
            default -> NAMELESS;
        };
    }

    private static String folded(String name) {
        return name.equals(name.toUpperCase(Locale.ROOT)) ? name.toLowerCase(Locale.ROOT) : name;
    }

    /// Whether a client that expects this column can be sent values of the type.
    public boolean holds(DataType actual) {
        PostgresType own = PostgresType.of(actual);
        if (type.equals(own)) {
            return modifier < 0 || modifier == PostgresType.modifier(actual);
        }
        return actual.kind() == Kind.NOTHING
                || type.equals(PostgresType.TEXT)
                || (actual.isInteger()
                        && own.base() != Base.BOOL
                        && !type.array()
                        && switch (type.base()) {
                            case INT4 -> own.base() == Base.INT2;
                            case INT8, NUMERIC -> true;
                            default -> false;
                        });
    }
}
