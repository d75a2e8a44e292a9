package io.coppice.sql.bind;

import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.sql.plan.Assignment;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.syntax.ColumnNames;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.QuerySyntax;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// Binds ARRAY JOIN. An element takes the place of the array's column, unless it has an alias. The
/// name `n` of nested columns stands for all of `n.a`, `n.b` and so on.
final class ArrayJoinBinder {
    private final Binding binding;
    private final Surroundings surroundings;
    private final Map<String, ExpressionSyntax> aliases;
    private final ScopedPlan rows;
    private final List<Scope.Entry> entries;
    private final List<Assignment> arrays = new ArrayList<>();

    ArrayJoinBinder(
            Binding binding,
            Surroundings surroundings,
            Map<String, ExpressionSyntax> aliases,
            ScopedPlan rows) {
        this.binding = binding;
        this.surroundings = surroundings;
        this.aliases = aliases;
        this.rows = rows;
        entries = new ArrayList<>(rows.scope().entries());
    }

    ScopedPlan bind(QuerySyntax.ArrayJoin join) {
        // An alias of the select list counts only where no column has its name.
        Map<String, ExpressionSyntax> free = new HashMap<>(aliases);
        rows.scope().names().forEach(free::remove);
        ExpressionBinder binder = new ExpressionBinder(binding, surroundings, rows.scope(), free);
        for (ExpressionSyntax syntax : join.arrays()) {
            String alias =
                    syntax instanceof ExpressionSyntax.Aliased aliased ? aliased.alias() : null;
            ExpressionSyntax value = alias == null ? syntax : syntax.children().getFirst();
            List<Scope.Entry> nested =
                    value instanceof ExpressionSyntax.Name name
                                    && binder.names().column(name) == null
                            ? nested(name)
                            : List.of();
            if (nested.isEmpty()) {
                Scope.Entry own =
                        syntax instanceof ExpressionSyntax.Name name
                                ? binder.names().column(name)
                                : null;
                add(
                        binder.scalar(value, "ARRAY JOIN"),
                        ColumnNames.of(syntax),
                        own,
                        syntax.position());
            }
            for (Scope.Entry field : nested) {
                add(
                        field.column(),
                        alias == null
                                ? field.name()
                                : alias + field.name().substring(field.name().indexOf('.')),
                        alias == null ? field : null,
                        syntax.position());
            }
        }
        return new ScopedPlan(
                new Plan.Unnest(
                        rows.plan(),
                        rows.plan().output(),
                        arrays,
                        join.keepsEmpty(),
                        surroundings.settings().has(Quirk.UNALIGNED_ARRAYS)),
                new Scope(entries, rows.scope().tables()));
    }

    private List<Scope.Entry> nested(ExpressionSyntax.Name name) {
        return rows.scope().entries().stream()
                .filter(entry ->
                        entry.belongsTo(name.parts().subList(0, name.parts().size() - 1), true))
                .filter(entry ->
                        entry.name().startsWith(name.last() + ".")
                                && entry.column().type().kind() == Kind.ARRAY)
                .toList();
    }

    /// @param replaced the column whose place the element takes, if any
    private void add(
            Expression given, String name, Scope.@Nullable Entry replaced, Position position) {
        Expression array =
                given.type().kind() == Kind.MAP
                        ? binding.cast(
                                binding.call(
                                        "arrayZip",
                                        position,
                                        binding.call("mapKeys", position, given),
                                        binding.call("mapValues", position, given)),
                                DataType.array(
                                        DataType.tuple(
                                                given.type().element().elements(),
                                                List.of("keys", "values"))),
                                position)
                        : given;
        Column element = binding.column(name, Deferred.elementType(array, position));
        arrays.add(new Assignment(element, array));
        if (replaced != null) {
            entries.replaceAll(entry ->
                    entry.equals(replaced) ? entry.with(element, entry.visibility()) : entry);
        } else {
            entries.replaceAll(entry ->
                    entry.name().equals(name)
                            ? entry.with(entry.column(), Scope.Visibility.QUALIFIED)
                            : entry);
            entries.add(new Scope.Entry(List.of(), name, element, Scope.Visibility.HIDDEN));
        }
    }
}
