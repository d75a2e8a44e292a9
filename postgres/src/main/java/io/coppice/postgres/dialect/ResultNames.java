package io.coppice.postgres.dialect;

import io.coppice.core.type.DataType;
import io.coppice.postgres.type.PostgresType;
import io.coppice.postgres.type.PostgresTypes;
import io.coppice.sql.parse.Lexemes;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.QuerySyntax;
import io.coppice.sql.syntax.TypeSyntax;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/// PostgreSQL's names for the columns of a result.
final class ResultNames {
    private static final String NAMELESS = "?column?";

    /// The calls that stand for operators and keywords, beside those that are named by a symbol.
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
                    "ilike",
                    "notILike",
                    "isNull",
                    "isNotNull",
                    "isDistinctFrom",
                    "isNotDistinctFrom",
                    "betweenSymmetric",
                    ExpressionSyntax.QUANTIFIED_ANY,
                    ExpressionSyntax.QUANTIFIED_ALL);

    private ResultNames() {}

    static String of(ExpressionSyntax item) {
        String firm = firm(item);
        return firm != null
                ? firm
                : switch (item) {
                    case ExpressionSyntax.Cast cast -> typeName(cast.type());
                    case ExpressionSyntax.Case _ -> "case";
                    case ExpressionSyntax.Call call ->
                            switch (call.name()) {
                                case "multiIf" -> "case";
                                case "arrayElement", "[:]", "collate" ->
                                        of(call.arguments().getFirst());
                                default -> NAMELESS;
                            };
                    default -> NAMELESS;
                };
    }

    /// The name that an expression keeps inside a cast or after ELSE, if it has one.
    private static @Nullable String firm(ExpressionSyntax item) {
        return switch (item) {
            case ExpressionSyntax.Aliased aliased -> aliased.alias();
            case ExpressionSyntax.Name name -> name.last();
            case ExpressionSyntax.AggregateCall call -> call.name();
            case ExpressionSyntax.Over over -> over.function().name();
            case ExpressionSyntax.Cast cast -> firm(cast.value());
            case ExpressionSyntax.Case choice -> firm(choice.branches().getLast());
            case ExpressionSyntax.Exists _ -> "exists";
            case ExpressionSyntax.Subquery subquery -> first(subquery.query());
            case ExpressionSyntax.Call call ->
                    switch (call.name()) {
                        case "multiIf" -> firm(call.arguments().getLast());
                        case "arrayElement", "[:]", "collate" -> firm(call.arguments().getFirst());
                        case "tupleElement" ->
                                call.arguments().getLast()
                                                instanceof ExpressionSyntax.StringLiteral field
                                        ? field.text()
                                        : null;
                        case "tuple" -> "row";
                        case ExpressionSyntax.ARRAY_OF_ROWS -> "array";
                        default ->
                                OPERATORS.contains(call.name())
                                                || !(Character.isLetter(call.name().charAt(0))
                                                        || call.name().startsWith("_"))
                                        ? null
                                        : call.name();
                    };
            default -> null;
        };
    }

    private static String first(QuerySyntax query) {
        return switch (query) {
            case QuerySyntax.Select select -> of(select.items().getFirst());
            case QuerySyntax.Union union -> first(union.branches().getFirst());
            case QuerySyntax.SetOperation operation -> first(operation.left());
        };
    }

    private static String typeName(TypeSyntax type) {
        if (type.name().equals("Array")
                && type.arguments().size() == 1
                && type.arguments().getFirst() instanceof TypeSyntax.Nested(TypeSyntax element)) {
            return typeName(element);
        }
        DataType known = PostgresTypes.named(type, _ -> null);
        return known != null
                ? PostgresType.of(known).name()
                : type.name().startsWith("\"")
                        ? type.name().replace("\"", "")
                        : Lexemes.folded(type.name());
    }
}
