package io.coppice.sql.bind;

import static java.util.Objects.requireNonNull;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.error.Suggestions;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.sql.plan.Plans;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Position;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// Resolves the names in the expressions of one SELECT.
///
/// An alias is visible everywhere in its SELECT and wins over a column, except inside its own
/// definition. An exact match of either wins over one in another letter case. The WITH values of
/// enclosing queries come next, and their columns last. A lambda's parameter wins over all.
///
/// In the standard's dialect a name is a column, of the nearest query that has it, or else a
/// table's whole row.
final class NameResolver {
    /// A bound alias, with what each further use of it adds to the statement's size.
    private record Expansion(Expression value, int nodes, int height, boolean aggregated) {}

    /// The standard calls these without parentheses. A column of the same name wins.
    private static final Set<String> BARE_FUNCTIONS =
            Set.of(
                    "user",
                    "current_user",
                    "current_role",
                    "session_user",
                    "current_catalog",
                    "current_schema");

    private final Binding binding;
    private final Surroundings surroundings;
    private final Scope scope;
    private final Map<String, ExpressionSyntax> aliases;
    private final Map<String, Expansion> expansions = new HashMap<>();
    private final Deque<String> expanding = new ArrayDeque<>();
    private List<Column> parameters = List.of();

    /// The names that stand for values which are bound already: see [#withValues].
    private Map<String, Expression> given = Map.of();

    private boolean inFunction;
    private int cyclesCut;

    NameResolver(
            Binding binding,
            Surroundings surroundings,
            Scope scope,
            Map<String, ExpressionSyntax> aliases) {
        this.binding = binding;
        this.surroundings = surroundings;
        this.scope = scope;
        this.aliases = aliases;
    }

    Expression resolve(ExpressionSyntax.Name name, ExpressionBinder binder) {
        Column parameter = parameter(name);
        if (parameter != null) {
            return parameter;
        }
        Expression argument = binding.functionArgument(name);
        if (argument != null) {
            return argument;
        }
        if (inFunction) {
            throw unknown(name);
        }
        if (name.parts().size() == 1 && given.containsKey(name.last())) {
            return requireNonNull(given.get(name.last()));
        }
        Expression standard = binding.dialect().isStandard() ? standard(name, binder) : null;
        if (standard != null) {
            return standard;
        }
        for (boolean exactly : new boolean[] {true, false}) {
            String alias = alias(name, exactly, aliases);
            if (alias != null && !columnWins(name, alias, binder)) {
                return expand(alias, requireNonNull(aliases.get(alias)), binder);
            }
            Scope.Entry entry =
                    scope.find(name, exactly && alias == null, binding.hasStrictNames());
            if (entry != null) {
                return entry.column();
            }
            String outer = alias(name, exactly, surroundings.withValues());
            if (outer != null) {
                return expand(outer, requireNonNull(surroundings.withValues().get(outer)), binder);
            }
        }
        Column outer = enclosing(name);
        if (outer != null) {
            return outer;
        }
        if (name.parts().size() == 1
                && BARE_FUNCTIONS.contains(name.last().toLowerCase(Locale.ROOT))) {
            return binder.bind(new ExpressionSyntax.Call(name.last(), List.of(), name.position()));
        }
        Expression field = part(name, binder);
        if (field != null) {
            return field;
        }
        Scope.Entry aliased =
                scope.find(
                        new ExpressionSyntax.Name(Scope.behindAlias(name.parts()), name.position()),
                        true,
                        true);
        if (aliased != null) {
            return aliased.column();
        }
        throw unknown(name);
    }

    private @Nullable Expression standard(ExpressionSyntax.Name name, ExpressionBinder binder) {
        Scope.Entry entry = nearest(name, true);
        if (entry != null) {
            return entry.column();
        }
        Expression row = wholeRow(name.parts(), binder, name.position());
        entry = row != null || aliases.containsKey(name.last()) ? null : nearest(name, false);
        return entry == null ? row : entry.column();
    }

    private List<Scope> scopes() {
        return Plans.concat(List.of(scope), surroundings.enclosing().reversed());
    }

    private Scope.@Nullable Entry nearest(ExpressionSyntax.Name name, boolean exactly) {
        for (Scope each : scopes()) {
            Scope.Entry entry = each.find(name, exactly, binding.hasStrictNames());
            if (entry != null) {
                return entry;
            }
        }
        return null;
    }

    /// Whether a column of this query has just that name.
    boolean isOwnColumn(ExpressionSyntax.Name name) {
        return scope.find(name, true, false) != null;
    }

    /// Whether some names are all of enclosing queries.
    boolean areOuter(List<ExpressionSyntax.Name> names) {
        return names.stream().allMatch(name -> !isOwnColumn(name) && nearest(name, true) != null);
    }

    /// The columns of a star's table. That table may be one of an enclosing query.
    List<Scope.Entry> expand(ExpressionSyntax.Star star) {
        return scopes().stream()
                .filter(each ->
                        !star.qualifier().isEmpty()
                                && !each.ofTable(star.qualifier(), true).isEmpty())
                .findFirst()
                .orElse(scope)
                .expand(star);
    }

    /// A table's row as one value. Null if no table has the name.
    @Nullable Expression wholeRow(List<String> table, ExpressionBinder binder, Position position) {
        for (Scope each : scopes()) {
            Scope.Entry own = each.row(table);
            if (own != null) {
                return own.column();
            }
            List<Scope.Entry> fields = each.ofTable(table, true);
            if (fields.isEmpty()) {
                continue;
            }
            if (binding.paddedColumns().contains(fields.getFirst().column())) {
                throw position.error(
                        ErrorCode.NOT_IMPLEMENTED,
                        "A subquery cannot read the whole row of "
                                + table.getLast()
                                + ", which an outer join may lack. Name its columns.");
            }
            return WholeRows.of(fields, binder::selected, binding, position);
        }
        return null;
    }

    /// What `t.a.b` means if `t` or `t.a` is a value that has such a part.
    private @Nullable Expression part(ExpressionSyntax.Name name, ExpressionBinder binder) {
        for (int kept = name.parts().size() - 1; kept > 0; kept--) {
            ExpressionSyntax.Name start =
                    new ExpressionSyntax.Name(name.parts().subList(0, kept), name.position());
            Expression part =
                    knows(start)
                            ? new Subcolumns(binding, name.position())
                                    .of(
                                            binder.bind(start),
                                            name.parts().subList(kept, name.parts().size()))
                            : null;
            if (part != null) {
                return part;
            }
            if (knows(start)
                    && kept == name.parts().size() - 1
                    && !binder.bind(start).type().fieldNames().isEmpty()) {
                // This names the fields that there are.
                return binding.call(
                        "tupleElement",
                        name.position(),
                        binder.bind(start),
                        Literal.of(name.last()));
            }
        }
        return null;
    }

    private @Nullable Column enclosing(ExpressionSyntax.Name name) {
        for (Scope outer : surroundings.enclosing().reversed()) {
            for (boolean exactly : new boolean[] {true, false}) {
                Scope.Entry entry = outer.find(name, exactly, binding.hasStrictNames());
                if (entry != null) {
                    return entry.column();
                }
            }
        }
        return null;
    }

    private @Nullable Column parameter(ExpressionSyntax.Name name) {
        return parameters.isEmpty() || name.parts().size() > 1
                ? null
                : parameters.stream()
                        .filter(column -> column.name().equals(name.last()))
                        .findFirst()
                        .orElse(null);
    }

    /// Binds something in which some names stand for values, as the parameters of a named lambda
    /// do.
    <T> T withValues(Map<String, Expression> added, Supplier<T> work) {
        Map<String, Expression> before = given;
        List<Column> visible = parameters;
        given = new HashMap<>(before);
        given.putAll(added);
        parameters =
                visible.stream()
                        .map(column ->
                                added.containsKey(column.name())
                                        ? new Column(column.id(), "", column.type())
                                        : column)
                        .toList();
        T result = work.get();
        given = before;
        parameters = visible;
        return result;
    }

    /// The lambda that WITH has given a name, if it has.
    ExpressionSyntax.@Nullable Lambda lambda(String name) {
        String next = name;
        for (int step = aliases.size() + surroundings.withValues().size(); step > 0; step--) {
            switch (aliases.containsKey(next)
                    ? aliases.get(next)
                    : surroundings.withValues().get(next)) {
                case ExpressionSyntax.Lambda lambda -> {
                    return lambda;
                }
                case ExpressionSyntax.Name other when other.parts().size() == 1 ->
                        next = other.last();
                case null, default -> step = 0;
            }
        }
        return null;
    }

    Scope scope() {
        return scope;
    }

    /// Binds the body of a lambda.
    Expression withParameters(List<Column> added, Supplier<Expression> body) {
        return seeing(Plans.concat(added, parameters), body);
    }

    /// Binds the body of a user's function.
    Expression withArguments(Map<String, Expression> given, Supplier<Expression> body) {
        boolean before = inFunction;
        inFunction = true;
        Expression result = binding.inFunction(given, () -> seeing(List.of(), body));
        inFunction = before;
        return result;
    }

    private Expression seeing(List<Column> visible, Supplier<Expression> work) {
        List<Column> before = parameters;
        parameters = visible;
        Expression result = work.get();
        parameters = before;
        return result;
    }

    /// Whether an expression reads the parameter of a lambda around it.
    boolean readsParameter(Expression expression) {
        return !parameters.isEmpty() && !Collections.disjoint(parameters, expression.columns());
    }

    /// The column that a name means, if it means no alias.
    Scope.@Nullable Entry column(ExpressionSyntax.Name name) {
        if (!binding.dialect().isStandard() && alias(name, true, aliases) != null) {
            return null;
        }
        Scope.Entry exact = scope.find(name, true, binding.hasStrictNames());
        return exact != null || alias(name, false, aliases) != null
                ? exact
                : scope.find(name, false, binding.hasStrictNames());
    }

    boolean knows(ExpressionSyntax.Name name) {
        return alias(name, false, aliases) != null
                || alias(name, false, surroundings.withValues()) != null
                || column(name) != null
                || parameter(name) != null
                || (name.parts().size() == 1 && given.containsKey(name.last()))
                || enclosing(name) != null;
    }

    private @Nullable String alias(
            ExpressionSyntax.Name name, boolean exactly, Map<String, ExpressionSyntax> known) {
        if (name.parts().size() > 1 || (exactly && !known.containsKey(name.last()))) {
            return null;
        }
        String alias = Names.match(name.last(), known.keySet()).orElse(null);
        if (alias != null && expanding.contains(alias)) {
            cyclesCut += alias.equals(expanding.peek()) ? 0 : 1;
            return null;
        }
        return alias;
    }

    /// In `SELECT sum(x) AS x, avg(x)` the alias cannot be meant, since aggregates do not nest.
    private boolean columnWins(ExpressionSyntax.Name name, String alias, ExpressionBinder binder) {
        ExpressionSyntax definition = requireNonNull(aliases.get(alias));
        if ((!binder.allowsAggregates() && Aggregates.occurIn(definition))
                || surroundings.settings().has(Quirk.COLUMNS_BEFORE_ALIASES)) {
            return scope.find(name, false, binding.hasStrictNames()) != null;
        }
        return binding.dialect().isStandard()
                && !(definition instanceof ExpressionSyntax.Name same
                        && same.last().equals(name.last()))
                && scope.find(name, false, binding.hasStrictNames()) != null;
    }

    /// Binds an alias once, so that its subqueries run once and all uses of a `rand()` agree.
    Expression expand(String alias, ExpressionSyntax definition, ExpressionBinder binder) {
        Position position = definition.position();
        // Above grouping sets, a key is another column than below them.
        String key = (binder.seesGroups() ? "above " : "below ") + alias;
        Expansion known = expansions.get(key);
        if (known != null && (!known.aggregated() || binder.allowsAggregates())) {
            binding.count(known.nodes(), position);
            binding.enterExpression(known.height(), position);
            binding.leaveExpression(known.height());
            return known.value();
        }
        int nodesBefore = binding.nodes();
        int cyclesBefore = cyclesCut;
        int mark = binding.markHeight();
        expanding.push(alias);
        Map<String, Expression> hidden = given;
        given = Map.of();
        Expression value = seeing(List.of(), () -> binder.bind(definition));
        given = hidden;
        expanding.pop();
        int height = binding.heightSince(mark);
        // What an alias in a cycle means depends on where the cycle was entered.
        if (cyclesCut == cyclesBefore) {
            int nodes = value instanceof Literal ? 1 : binding.nodes() - nodesBefore;
            expansions.put(key, new Expansion(value, nodes, height, binder.readsAggregate(value)));
        }
        return value;
    }

    /// Binds `value AS alias` where it stands.
    Expression define(ExpressionSyntax.Aliased aliased, ExpressionBinder binder) {
        return binding.dialect().isStandard()
                        || expanding.contains(aliased.alias())
                        || !parameters.isEmpty()
                        || !given.isEmpty()
                ? binder.bind(aliased.value())
                : expand(aliased.alias(), aliased.value(), binder);
    }

    private CoppiceException unknown(ExpressionSyntax.Name name) {
        String written = String.join(".", name.parts());

        if (expanding.contains(written) && !written.equals(expanding.peek())) {
            return name.position()
                    .error(
                            ErrorCode.CYCLIC_ALIASES,
                            "The alias "
                                    + written
                                    + " is defined by itself, through "
                                    + expanding.peek()
                                    + ".");
        }
        List<String> candidates = new ArrayList<>();
        if (name.parts().size() == 1) {
            candidates.addAll(scope.names());
            aliases.keySet().stream()
                    .filter(alias -> !expanding.contains(alias))
                    .forEach(candidates::add);
        } else {
            scope.entries().forEach(entry -> candidates.add(entry.qualifiedName()));
        }
        return name.position()
                .error(
                        ErrorCode.UNKNOWN_IDENTIFIER,
                        "Unknown column " + written + "." + Suggestions.hint(written, candidates));
    }
}
