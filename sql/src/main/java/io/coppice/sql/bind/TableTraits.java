package io.coppice.sql.bind;

import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.sql.plan.Assignment;
import io.coppice.sql.plan.Plans;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/// What a table's definition adds to its stored columns when it is read. A column in these
/// expressions stands for the table's column of that name.
///
/// @param hidden the columns that `*` leaves out, as it does MATERIALIZED ones
/// @param aliases the ALIAS columns, which it leaves out too
public record TableTraits(
        Set<String> hidden,
        Map<Column, Expression> aliases,
        @Nullable Expression samplingKey,
        List<Expression> partitionKey,
        List<TextSearch> textSearches) {
    public static final TableTraits NONE =
            new TableTraits(Set.of(), Map.of(), null, List.of(), List.of());

    /// An expression of these over the columns of a scan.
    static Expression over(Scope scope, Expression value) {
        return value.substitute(own ->
                scope.entries().stream()
                        .filter(entry -> entry.name().equals(own.name()))
                        .findFirst()
                        .orElseThrow()
                        .column());
    }

    ScopedPlan applyTo(
            ScopedPlan rows,
            List<List<String>> qualifiers,
            Binding binding,
            QuerySettings settings) {
        binding.heed(textSearches, rows.scope());
        ScopedPlan all =
                withHidden(
                        settings.has(Quirk.STAR_WITH_MATERIALIZED)
                                ? rows
                                : showing(rows, hidden, Scope.Visibility.HIDDEN),
                        aliases.entrySet().stream()
                                .map(alias ->
                                        binding.assign(
                                                alias.getKey().name(),
                                                over(rows.scope(), alias.getValue())))
                                .toList(),
                        qualifiers);
        return settings.has(Quirk.STAR_WITH_ALIASES)
                ? showing(
                        all,
                        aliases.keySet().stream().map(Column::name).collect(Collectors.toSet()),
                        Scope.Visibility.NORMAL)
                : all;
    }

    private static ScopedPlan showing(
            ScopedPlan rows, Set<String> names, Scope.Visibility visibility) {
        return names.isEmpty()
                ? rows
                : new ScopedPlan(
                        rows.plan(),
                        new Scope(
                                rows.scope().entries().stream()
                                        .map(entry ->
                                                names.contains(entry.name())
                                                        ? entry.with(entry.column(), visibility)
                                                        : entry)
                                        .toList(),
                                1));
    }

    /// A table with more columns, which `*` leaves out.
    static ScopedPlan withHidden(
            ScopedPlan rows, List<Assignment> more, List<List<String>> qualifiers) {
        return more.isEmpty()
                ? rows
                : new ScopedPlan(
                        Plans.extend(rows.plan(), more),
                        new Scope(
                                Plans.concat(
                                        rows.scope().entries(),
                                        more.stream()
                                                .map(each ->
                                                        new Scope.Entry(
                                                                qualifiers,
                                                                each.target().name(),
                                                                each.target(),
                                                                Scope.Visibility.HIDDEN))
                                                .toList()),
                                1));
    }
}
