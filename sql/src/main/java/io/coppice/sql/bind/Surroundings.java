package io.coppice.sql.bind;

import io.coppice.core.error.ErrorCode;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.QuerySyntax;
import io.coppice.sql.syntax.Setting;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/// What a query takes over from the queries around it.
///
/// @param withValues the `expression AS name` items of the enclosing WITH clauses
/// @param enclosing the columns of the enclosing queries, outermost first, which a correlated
///   subquery reads
record Surroundings(
        String database,
        boolean joinUseNulls,
        @Nullable WithQuery lastWithQuery,
        Map<String, ExpressionSyntax> withValues,
        List<Scope> enclosing) {

    /// A WITH query, which sees the ones before it and not itself.
    record WithQuery(String name, QuerySyntax query, Surroundings surroundings) {}

    static Surroundings of(String database, boolean joinUseNulls) {
        return new Surroundings(database, joinUseNulls, null, Map.of(), List.of());
    }

    /// Adds the WITH clause of a SELECT.
    Surroundings with(QuerySyntax.Select select) {
        Map<String, ExpressionSyntax> values = withValues;
        if (!select.withValues().isEmpty()) {
            values = new HashMap<>(withValues);
            for (ExpressionSyntax.Aliased value : select.withValues()) {
                values.put(value.alias(), value.value());
            }
        }
        Surroundings result =
                new Surroundings(database, joinUseNulls, lastWithQuery, values, enclosing);
        Set<String> names = new HashSet<>();
        for (QuerySyntax.NamedQuery named : select.withQueries()) {
            if (!names.add(named.name())) {
                throw named.query()
                        .position()
                        .error(
                                ErrorCode.MULTIPLE_EXPRESSIONS_FOR_ALIAS,
                                "WITH defines " + named.name() + " twice.");
            }
            WithQuery query = new WithQuery(named.name(), named.query(), result);
            result = new Surroundings(database, joinUseNulls, query, values, enclosing);
        }
        return result;
    }

    /// Applies the SETTINGS of a subquery or a view. Any other setting than `join_use_nulls` could
    /// only hold for the whole statement, so it is refused.
    Surroundings withSettings(List<Setting> settings) {
        boolean useNulls = joinUseNulls;
        for (Setting setting : settings) {
            if (!setting.name().equals("join_use_nulls")) {
                throw setting.position()
                        .error(
                                ErrorCode.NOT_IMPLEMENTED,
                                "A subquery or a view can set only join_use_nulls. Put "
                                        + setting.name()
                                        + " at the end of the statement.");
            }
            if (!setting.value().matches("[01]")) {
                throw setting.position()
                        .error(ErrorCode.CANNOT_PARSE_BOOL, "join_use_nulls is 0 or 1.");
            }
            useNulls = setting.value().equals("1");
        }
        return new Surroundings(database, useNulls, lastWithQuery, withValues, enclosing);
    }

    Surroundings inside(Scope scope) {
        List<Scope> scopes = new ArrayList<>(enclosing);
        scopes.add(scope);
        return new Surroundings(database, joinUseNulls, lastWithQuery, withValues, scopes);
    }

    Optional<WithQuery> withQuery(String name) {
        Map<String, WithQuery> visible = new HashMap<>();
        for (WithQuery query = lastWithQuery;
                query != null;
                query = query.surroundings().lastWithQuery()) {
            if (query.name().equals(name)) {
                return Optional.of(query);
            }
            if (query.name().equalsIgnoreCase(name)) {
                visible.putIfAbsent(query.name(), query);
            }
        }
        return Names.match(name, visible.keySet()).map(visible::get);
    }
}
