package io.coppice.sql.bind;

import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Call;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.sql.plan.Assignment;
import io.coppice.sql.plan.Conjuncts;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.PlanPrinter;
import io.coppice.sql.plan.Plans;
import io.coppice.sql.syntax.Position;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/// The values in one SELECT's expressions that need an operator of their own. Each stands as a
/// column until [Stages] first needs it.
final class Deferred {
    /// Where a column's value is to come from.
    sealed interface Origin {
        Position position();
    }

    /// Whether a correlated subquery has a row.
    record Existence(Plan subquery, Position position) implements Origin {}

    /// The one value of a correlated subquery.
    record Answer(Plan subquery, Position position) implements Origin {}

    /// `arrayJoin(array)`.
    record Element(Expression array, Position position) implements Origin {}

    private final Binding binding;
    private final Map<Column, Origin> origins = new HashMap<>();
    private final Map<Expression, Column> elements = new HashMap<>();
    private final Map<Column, Expression> guards = new HashMap<>();
    private final Map<Expression, Column> steps = new HashMap<>();
    private final Map<Column, Integer> levels = new HashMap<>();
    private final Map<Expression, List<Expression>> simplerFilters = new HashMap<>();

    Deferred(Binding binding) {
        this.binding = binding;
    }

    @Nullable Origin origin(Column column) {
        return origins.get(column);
    }

    /// The columns that an expression reads, also by way of deferred values.
    Set<Column> reach(Expression expression) {
        Set<Column> reached = new HashSet<>();
        Deque<Column> open = new ArrayDeque<>(expression.columns());
        while (!open.isEmpty()) {
            Column column = open.pop();
            if (reached.add(column)) {
                open.addAll(
                        switch (origins.get(column)) {
                            case null -> Set.<Column>of();
                            case Existence existence -> Plans.freeColumns(existence.subquery);
                            case Answer answer -> Plans.freeColumns(answer.subquery);
                            case Element element -> element.array.columns();
                        });
            }
        }
        return reached;
    }

    /// Notes for each subquery in a branch of a CASE which rows take that branch. It must not fail
    /// for the others.
    void noteGuards(Expression choice, Position position) {
        if (origins.isEmpty() || !(choice instanceof Call call)) {
            return;
        }
        List<Expression> parts = call.arguments();
        if (!call.name().equals("multiIf") && !call.name().equals("if")) {
            // A conversion may stand around it.
            parts.stream().limit(1).forEach(part -> noteGuards(part, position));
            return;
        }
        for (int i = 1; i < parts.size(); i++) {
            boolean isValue = i % 2 == 1 || i == parts.size() - 1;
            for (Column column : isValue ? parts.get(i).columns() : Set.<Column>of()) {
                if (origins.get(column) instanceof Answer
                        && parts.stream().filter(part -> part.columns().contains(column)).count()
                                == 1) {
                    List<Expression> taken = new ArrayList<>(parts.subList(0, i));
                    for (int before = 1; before < i; before += 2) {
                        taken.set(before, Literal.of(false));
                    }
                    taken.add(guards.getOrDefault(column, Literal.of(true)));
                    taken.addAll(i % 2 == 1 ? List.of(Literal.of(false)) : List.of());
                    Expression guard = binding.call("multiIf", position, taken);
                    if (guard.deterministic()) {
                        guards.put(column, guard);
                    }
                }
            }
        }
    }

    /// Which rows need a subquery's value, unless all do.
    @Nullable Expression guard(Column column) {
        return guards.get(column);
    }

    /// Conjuncts that keep the same rows as this one, and that a join can apply by itself where
    /// possible.
    List<Expression> asFilter(Expression conjunct) {
        return origins.isEmpty()
                ? List.of(conjunct)
                : simplerFilters.getOrDefault(conjunct, List.of(conjunct));
    }

    private Column add(String name, DataType type, Origin origin) {
        Column column = binding.column(name, type);
        origins.put(column, origin);
        return column;
    }

    /// The rows of a function that gives several. In the standard's dialect, all that are nested
    /// equally deeply go in step, and one that has ended gives NULL.
    Column element(Expression array, Position position) {
        if (!binding.dialect().isStandard()) {
            return separateElement(array, position);
        }
        int level = 1 + reach(array).stream().mapToInt(this::level).max().orElse(0);
        DataType type = elementType(array, position);
        Column column =
                steps.computeIfAbsent(
                        array,
                        _ ->
                                add(
                                        "element",
                                        type.withNullable(TypeResolver.canBeNull(type)),
                                        new Element(array, position)));
        levels.put(column, level);
        return column;
    }

    /// From 1 for an element that goes in step with others, and else 0.
    int level(Column column) {
        return levels.getOrDefault(column, 0);
    }

    /// Equal calls of `arrayJoin` mean the same element.
    Column separateElement(Expression array, Position position) {
        return elements.computeIfAbsent(
                array,
                _ ->
                        add(
                                "arrayJoin(" + PlanPrinter.text(array) + ")",
                                elementType(array, position),
                                new Element(array, position)));
    }

    static DataType elementType(Expression array, Position position) {
        if (array.type().kind() != Kind.ARRAY) {
            throw position.error(
                    ErrorCode.TYPE_MISMATCH,
                    "Only an array can be unfolded into rows, not " + array.type() + ".");
        }
        return array.type().element();
    }

    Column exists(Plan subquery, Position position) {
        return add("exists", DataType.TRUTH, new Existence(subquery, position));
    }

    Column scalar(Plan subquery, Position position) {
        Assignment value = binding.assign("subquery", row(subquery, position));
        DataType type = value.target().type();
        return add(
                "subquery",
                type.withNullable(TypeResolver.canBeNull(type)),
                new Answer(new Plan.Project(subquery, List.of(value)), position));
    }

    /// `value IN subquery`: true if some row equals the value, else NULL if some comparison is
    /// NULL, else false.
    Expression contains(Plan subquery, Expression value, Position position) {
        return any(
                subquery,
                binding.call("equals", position, value, row(subquery, position)),
                position);
    }

    /// The same for any test of the subquery's columns.
    Expression any(Plan subquery, Expression equal, Position position) {
        Column found = exists(Plan.Filter.over(subquery, Conjuncts.of(equal)), position);
        if (!equal.type().nullable()) {
            return found;
        }
        Column unknown =
                exists(
                        Plan.Filter.over(
                                subquery, List.of(binding.call("isNull", position, equal))),
                        position);
        Expression result =
                binding.call(
                        "or",
                        position,
                        found,
                        binding.call("and", position, unknown, Literal.nullOf(DataType.TRUTH)));
        simplerFilters.put(result, List.of(found));
        simplerFilters.put(
                binding.call("not", position, result),
                List.of(
                        binding.call("not", position, found),
                        binding.call("not", position, unknown)));
        return result;
    }

    /// `value IN subquery` for a subquery that is not correlated. It means what a list of constants
    /// does: a NULL among them equals nothing, and the result is NULL just where the value is.
    Expression among(Plan subquery, Expression value, Position position) {
        Expression equal = binding.call("equals", position, value, row(subquery, position));
        Column found = exists(Plan.Filter.over(subquery, Conjuncts.of(equal)), position);
        if (!value.type().nullable()) {
            return found;
        }
        Expression known = binding.call("isNotNull", position, value);
        Expression result =
                binding.call("if", position, known, found, Literal.nullOf(DataType.TRUTH));
        simplerFilters.put(result, List.of(found));
        simplerFilters.put(
                binding.call("not", position, result),
                List.of(known, binding.call("not", position, found)));
        return result;
    }

    private Expression row(Plan subquery, Position position) {
        List<Expression> columns = List.copyOf(subquery.output());
        return columns.size() == 1 ? columns.getFirst() : binding.call("tuple", position, columns);
    }
}
