package io.coppice.sql.bind;

import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.sql.plan.Assignment;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.QuerySyntax;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Rows as values: a table's name in `row_to_json(t)`, and the fields of `(x).*`.
final class WholeRows {
    private WholeRows() {}

    /// A tuple of some columns, with their names.
    static Expression of(
            List<Scope.Entry> fields,
            Function<Column, Expression> value,
            Binding binding,
            Position position) {
        Expression tuple =
                binding.call(
                        "tuple",
                        position,
                        fields.stream().map(Scope.Entry::column).map(value).toList());
        return binding.cast(
                tuple,
                DataType.tuple(
                        tuple.type().elements(), fields.stream().map(Scope.Entry::name).toList()),
                position);
    }

    /// The names in a SELECT's own clauses that could mean a table's row.
    static Set<String> candidates(QuerySyntax.Select select) {
        Set<String> names = new HashSet<>();
        Stream.of(
                        select.items().stream()
                                .filter(item -> !(item instanceof ExpressionSyntax.Star)),
                        Stream.ofNullable(select.where()),
                        Stream.ofNullable(select.having()),
                        select.groupBy().stream(),
                        select.orderBy().stream().map(QuerySyntax.SortItem::value))
                .flatMap(part -> part)
                .forEach(syntax -> collect(syntax, names));
        return names;
    }

    private static void collect(ExpressionSyntax syntax, Set<String> names) {
        if (syntax instanceof ExpressionSyntax.Name name && name.parts().size() == 1) {
            names.add(name.last());
        } else if (syntax instanceof ExpressionSyntax.Star star) {
            names.addAll(star.qualifier());
        }
        syntax.children().forEach(child -> collect(child, names));
    }

    /// The `x` of `(x).*`. Null for anything else.
    static @Nullable ExpressionSyntax expanded(ExpressionSyntax syntax) {
        return syntax instanceof ExpressionSyntax.Call call
                        && call.name().equals("tupleElement")
                        && call.arguments().size() == 2
                        && call.arguments().getLast()
                                instanceof ExpressionSyntax.StringLiteral field
                        && field.bytes().equals("*")
                ? call.arguments().getFirst()
                : null;
    }

    /// A new column for each field of a tuple. Fields without names are `f1`, `f2` and so on.
    static List<Assignment> fields(Expression tuple, Binding binding, Position position) {
        DataType type = tuple.type();
        if (type.kind() != Kind.TUPLE) {
            throw position.error(
                    ErrorCode.TYPE_MISMATCH,
                    "Only a row has fields, not a value of type " + type + ".");
        }
        return IntStream.range(0, type.elements().size())
                .mapToObj(i ->
                        binding.assign(
                                type.fieldNames().isEmpty()
                                        ? "f" + (i + 1)
                                        : type.fieldNames().get(i),
                                binding.call(
                                        "tupleElement",
                                        position,
                                        tuple,
                                        Literal.of(DataType.INT32, i + 1))))
                .toList();
    }
}
