package io.coppice.sql.bind;

import io.coppice.core.error.ErrorCode;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.QuerySyntax;
import io.coppice.sql.syntax.SqlText;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/// Finds the aliases of one SELECT, wherever in its expressions they are given.
final class Aliases {
    private Aliases() {}

    /// In the standard's dialect only an item has an alias, which may repeat.
    static Map<String, ExpressionSyntax> ofItems(QuerySyntax.Select select) {
        Map<String, ExpressionSyntax> aliases = new LinkedHashMap<>();
        for (ExpressionSyntax item : select.items()) {
            if (item instanceof ExpressionSyntax.Aliased aliased) {
                aliases.putIfAbsent(aliased.alias(), aliased.value());
            }
        }
        return aliases;
    }

    static Map<String, ExpressionSyntax> of(QuerySyntax.Select select) {
        Map<String, ExpressionSyntax> aliases = in(List.copyOf(select.withValues()));
        aliases.putAll(in(expressionsOf(select)));
        return aliases;
    }

    /// The expressions of the clauses that follow FROM, and the select list.
    static List<ExpressionSyntax> expressionsOf(QuerySyntax.Select select) {
        List<ExpressionSyntax> all = new ArrayList<>(select.items());
        Stream.of(select.prewhere(), select.where(), select.having(), select.qualify())
                .filter(Objects::nonNull)
                .forEach(all::add);
        all.addAll(select.groupBy());
        select.orderBy().forEach(item -> all.add(item.value()));
        return all;
    }

    static Map<String, ExpressionSyntax> in(List<ExpressionSyntax> expressions) {
        Map<String, ExpressionSyntax> aliases = new LinkedHashMap<>();
        expressions.forEach(expression -> collect(expression, aliases));
        return aliases;
    }

    private static void collect(
            ExpressionSyntax expression, Map<String, ExpressionSyntax> aliases) {
        if (expression instanceof ExpressionSyntax.Aliased aliased) {
            ExpressionSyntax earlier = aliases.putIfAbsent(aliased.alias(), aliased.value());
            if (earlier != null && !SqlText.of(earlier).equals(SqlText.of(aliased.value()))) {
                throw aliased.position()
                        .error(
                                ErrorCode.MULTIPLE_EXPRESSIONS_FOR_ALIAS,
                                "The alias "
                                        + aliased.alias()
                                        + " is given to two different expressions.");
            }
        }
        for (ExpressionSyntax child : expression.children()) {
            collect(child, aliases);
        }
    }
}
