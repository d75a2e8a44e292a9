package io.coppice.sql.bind;

import io.coppice.core.error.ErrorCode;
import io.coppice.sql.parse.Parser;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.QuerySyntax;
import io.coppice.sql.syntax.Relation;
import io.coppice.sql.syntax.Setting;
import io.coppice.sql.syntax.SqlText;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/// The settings that change what a query means, and that a subquery or a view can set for itself.
///
/// @param joinUseNulls whether the missing side of an outer join is NULL, rather than zeros and
///   empty strings
/// @param groupByUseNulls the same for a key that a grouping set lacks
/// @param windowUseNulls the same for `lag` without a row; without it, `first_value` also passes
///   over NULL
/// @param isFinal whether tables are read as with FINAL, where they can be
/// @param tableFilters a condition for each of some tables, by its name with or without its
///   database
/// @param inner gives the settings of a subquery with this SETTINGS clause, or refuses it
public record QuerySettings(
        boolean joinUseNulls,
        boolean groupByUseNulls,
        boolean windowUseNulls,
        boolean isFinal,
        Map<String, ExpressionSyntax> tableFilters,
        Set<Quirk> quirks,
        Map<RowLimit, Long> rowLimits,
        Function<List<Setting>, QuerySettings> inner) {

    /// For what is bound outside any session.
    public static final QuerySettings DEFAULT =
            new QuerySettings(
                    true,
                    true,
                    true,
                    false,
                    Map.of(),
                    Set.of(),
                    Map.of(),
                    clause -> {
                        throw clause.getFirst()
                                .position()
                                .error(ErrorCode.NOT_IMPLEMENTED, "SETTINGS cannot be used here.");
                    });

    /// Reads the value of `additional_table_filters`.
    public static Map<String, ExpressionSyntax> filters(String written) {
        if (written.isEmpty() || written.equals("{}")) {
            return Map.of();
        }
        Map<String, ExpressionSyntax> filters = new HashMap<>();
        Parser.textMap(written)
                .forEach((table, condition) -> filters.put(table, Parser.expression(condition)));
        return filters;
    }

    boolean has(Quirk quirk) {
        return quirks.contains(quirk);
    }

    QuerySettings with(List<Setting> clause) {
        return clause.isEmpty() ? this : inner.apply(clause);
    }

    /// Those of a stored query, which means what it meant when it was written.
    QuerySettings inView() {
        return with(
                quirks.stream()
                        .filter(Quirk::isKeptByViews)
                        .map(quirk -> quirk.set(false))
                        .toList());
    }

    /// A query that is to be stored, with the settings that it needs to keep its meaning.
    public QuerySyntax kept(QuerySyntax query) {
        List<Setting> needed =
                quirks.stream()
                        .sorted()
                        .filter(quirk -> quirk.changes(SqlText.of(query)))
                        .map(quirk -> quirk.set(true))
                        .toList();
        return needed.isEmpty()
                ? query
                : QuerySyntax.Select.allOf(new Relation.Derived(query, query.position()))
                        .withSettings(needed);
    }
}
