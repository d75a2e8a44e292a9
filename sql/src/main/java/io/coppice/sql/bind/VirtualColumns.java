package io.coppice.sql.bind;

import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.type.DataType;
import io.coppice.sql.plan.Assignment;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.QuerySyntax;
import io.coppice.sql.syntax.TableName;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/// The hidden columns of a table that follow from its others. Only a query that names one pays for
/// it.
final class VirtualColumns {
    private static final List<String> NAMES =
            List.of("_partition_id", "_partition_value", "_table", "_database");

    private VirtualColumns() {}

    static Set<String> mentionedIn(QuerySyntax.Select select) {
        Set<String> names = new HashSet<>();
        Aliases.expressionsOf(select).forEach(syntax -> collect(syntax, names));
        return names;
    }

    private static void collect(ExpressionSyntax syntax, Set<String> names) {
        if (syntax instanceof ExpressionSyntax.Name name && NAMES.contains(name.last())) {
            names.add(name.last());
        }
        syntax.children().forEach(child -> collect(child, names));
    }

    static ScopedPlan added(
            ScopedPlan rows,
            Set<String> wanted,
            String database,
            TableName table,
            TableTraits traits,
            List<List<String>> qualifiers,
            Binding binding) {
        Position at = table.position();
        List<Assignment> values = new ArrayList<>();
        for (String name : wanted) {
            Scope.Entry part =
                    rows.scope().entries().stream()
                            .filter(entry ->
                                    entry.name().equals("_part")
                                            && entry.visibility() == Scope.Visibility.HIDDEN)
                            .findFirst()
                            .orElse(null);
            Expression value =
                    part == null || rows.scope().names().contains(name)
                            ? null
                            : switch (name) {
                                case "_table" -> Literal.of(table.name());
                                case "_database" -> Literal.of(database);
                                // A part's name starts with its partition's id, which has no
                                // underscore.
                                case "_partition_id" ->
                                        binding.call(
                                                "substringIndex",
                                                at,
                                                part.column(),
                                                Literal.of("_"),
                                                Literal.of(DataType.UINT8, 1));
                                default ->
                                        traits.partitionKey().isEmpty()
                                                ? null
                                                : binding.call(
                                                        "tuple",
                                                        at,
                                                        traits.partitionKey().stream()
                                                                .map(key ->
                                                                        TableTraits.over(
                                                                                rows.scope(), key))
                                                                .toList());
                            };
            if (value != null) {
                values.add(binding.assign(name, value));
            }
        }
        return TableTraits.withHidden(rows, values, qualifiers);
    }
}
