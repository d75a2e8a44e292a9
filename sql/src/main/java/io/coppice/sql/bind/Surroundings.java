package io.coppice.sql.bind;

import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Column;
import io.coppice.sql.plan.Query;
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
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/// What a query takes over from the queries around it.
///
/// @param withValues the `expression AS name` items of the enclosing WITH clauses
/// @param enclosing the columns of the enclosing queries, outermost first, which a correlated
///   subquery reads
/// @param outer the binder of the expression that the query stands in
record Surroundings(
        String database,
        QuerySettings settings,
        @Nullable WithQuery lastWithQuery,
        Map<String, ExpressionSyntax> withValues,
        List<Scope> enclosing,
        @Nullable ExpressionBinder outer) {

    /// A WITH query, which sees the ones before it.
    ///
    /// @param ownRows inside its own recursive step, gives a scan of the round before
    record WithQuery(
            QuerySyntax.NamedQuery syntax,
            Surroundings surroundings,
            @Nullable Supplier<Query> ownRows) {
        String name() {
            return syntax.name();
        }
    }

    static Surroundings of(String database, QuerySettings settings) {
        return new Surroundings(database, settings, null, Map.of(), List.of(), null);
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
                new Surroundings(database, settings, lastWithQuery, values, enclosing, outer);
        Set<String> names = new HashSet<>();
        for (QuerySyntax.NamedQuery named : select.withQueries()) {
            if (!names.add(named.name())) {
                throw named.query()
                        .position()
                        .error(
                                ErrorCode.MULTIPLE_EXPRESSIONS_FOR_ALIAS,
                                "WITH defines " + named.name() + " twice.");
            }
            result = result.with(named, null);
        }
        return result;
    }

    Surroundings with(QuerySyntax.NamedQuery named, @Nullable Supplier<Query> ownRows) {
        return new Surroundings(
                database,
                settings,
                new WithQuery(named, this, ownRows),
                withValues,
                enclosing,
                outer);
    }

    Set<Column> enclosingColumns() {
        return enclosing.stream()
                .flatMap(scope -> scope.entries().stream())
                .map(Scope.Entry::column)
                .collect(Collectors.toSet());
    }

    /// Applies the SETTINGS of a subquery or a view.
    Surroundings withSettings(List<Setting> clause) {
        return new Surroundings(
                database, settings.with(clause), lastWithQuery, withValues, enclosing, outer);
    }

    Surroundings inside(Scope scope, @Nullable ExpressionBinder binder) {
        List<Scope> scopes = new ArrayList<>(enclosing);
        scopes.add(scope);
        return new Surroundings(database, settings, lastWithQuery, withValues, scopes, binder);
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
