package io.coppice.sql.bind;

import static java.util.Objects.requireNonNull;

import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Call;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.sql.plan.Assignment;
import io.coppice.sql.plan.Conjuncts;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Plans;
import io.coppice.sql.plan.Rewrites;
import io.coppice.sql.syntax.Position;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/// The plan of one SELECT as it grows, clause by clause. Expressions are bound over the rows of
/// FROM, and this restates them over the operators so far.
final class Stages {
    private final Binding binding;
    private final Deferred deferred;
    private final Set<Column> enclosing;

    /// For each operator so far that computes expressions, the columns that stand for them above
    /// it.
    private final List<Map<Expression, Column>> computed = new ArrayList<>();

    private Plan plan;

    // A wide join is asked for each of its thousands of columns.
    private @Nullable Plan indexed;
    private Set<Column> available = Set.of();

    /// @param enclosing the columns of enclosing queries
    Stages(Binding binding, Plan from, Deferred deferred, Set<Column> enclosing) {
        this.binding = binding;
        this.plan = from;
        this.deferred = deferred;
        this.enclosing = enclosing;
    }

    Plan plan() {
        return plan;
    }

    /// Puts an operator on top, whose columns stand for some expressions from now on.
    void add(Plan operator, Map<Expression, Column> replaced) {
        plan = operator;
        computed.add(replaced);
    }

    /// The expression over the output of the plan, which grows by the deferred values that it
    /// reads.
    Expression current(Expression expression, Position position) {
        Expression result = restate(expression);
        provide(result.columns(), position);
        return result;
    }

    /// Unfolds the functions that give rows in some expressions, in step with one another.
    void unfold(List<Expression> expressions, Position position) {
        Map<Integer, Set<Column>> byLevel = new TreeMap<>();
        for (Expression expression : expressions) {
            if (expression.columns().stream().anyMatch(column -> deferred.level(column) > 0)) {
                for (Column column : deferred.reach(restate(expression))) {
                    if (deferred.level(column) > 0 && !plan.output().contains(column)) {
                        byLevel.computeIfAbsent(
                                        deferred.level(column),
                                        _ -> new TreeSet<>(Comparator.comparingInt(Column::id)))
                                .add(column);
                    }
                }
            }
        }
        for (Set<Column> level : byLevel.values()) {
            binding.countJoin(position);
            List<Assignment> arrays =
                    level.stream()
                            .map(column ->
                                    new Assignment(
                                            column,
                                            current(
                                                    ((Deferred.Element)
                                                                    requireNonNull(
                                                                            deferred.origin(
                                                                                    column)))
                                                            .array(),
                                                    position)))
                            .toList();
            plan = new Plan.Unnest(plan, plan.output(), arrays, false, true);
        }
    }

    private Expression restate(Expression expression) {
        Expression result = expression;
        for (Map<Expression, Column> stage : computed) {
            result = Rewrites.replace(result, stage);
        }
        return result;
    }

    private void provide(Set<Column> columns, Position position) {
        for (Column column : missing(columns)) {
            if (plan.output().contains(column)) {
                continue;
            }
            plan =
                    switch (deferred.origin(column)) {
                        case null ->
                                throw position.error(
                                        ErrorCode.NOT_AN_AGGREGATE,
                                        "Column "
                                                + column.name()
                                                + " is neither in GROUP BY nor inside an aggregate function. Group by it, or write "
                                                + (binding.dialect().isStandard()
                                                        ? "any_value("
                                                        : "any(")
                                                + column.name()
                                                + ").");
                        case Deferred.Element(Expression array, Position at) -> {
                            binding.countJoin(at);
                            Assignment element = new Assignment(column, current(array, at));
                            yield new Plan.Unnest(
                                    plan, plan.output(), List.of(element), false, false);
                        }
                        case Deferred.Existence(Plan subquery, Position at) ->
                                joined(subquery, at, (joiner, rows) -> joiner.mark(rows, column));
                        case Deferred.Answer(Plan subquery, Position at) -> {
                            Expression written = deferred.guard(column);
                            Expression guard = written == null ? null : current(written, at);
                            yield joined(
                                    subquery,
                                    at,
                                    (joiner, rows) -> joiner.value(rows, column, guard));
                        }
                    };
        }
    }

    @SuppressWarnings("ReferenceEquality") // Comparing two plans would cost more than it saves.
    private Set<Column> missing(Set<Column> columns) {
        Set<Column> missing = new LinkedHashSet<>(columns);
        if (!missing.isEmpty()) {
            binding.environment().checkAlive();
            if (indexed != plan) {
                indexed = plan;
                available = new HashSet<>(plan.output());
            }
            missing.removeIf(column -> available.contains(column) || enclosing.contains(column));
        }
        return missing;
    }

    private Plan joined(
            Plan subquery, Position position, BiFunction<Decorrelator, Plan, Plan> join) {
        Plan restated = Plans.rewrite(subquery, this::restate);
        provide(Plans.freeColumns(restated), position);
        binding.countJoin(position);
        return join.apply(new Decorrelator(binding, plan, position), restated);
    }

    /// Conjuncts that need no subquery go first, so that the subqueries meet fewer rows.
    void filter(Expression condition, Position position) {
        List<Expression> early = new ArrayList<>();
        List<Expression> late = new ArrayList<>();
        for (Expression conjunct : Conjuncts.of(condition)) {
            boolean ready = missing(restate(conjunct).columns()).isEmpty();
            (ready && (late.isEmpty() || conjunct.movable()) ? early : late)
                    .addAll(deferred.asFilter(conjunct));
        }
        keep(early, position);
        List<Expression> waiting = new ArrayList<>();
        for (Expression conjunct : late) {
            Expression tested =
                    conjunct instanceof Call call && call.name().equals("not")
                            ? call.arguments().getFirst()
                            : conjunct;
            if (restate(tested) instanceof Column column
                    && !plan.output().contains(column)
                    && deferred.origin(column)
                            instanceof Deferred.Existence(Plan subquery, Position at)) {
                keep(waiting, position);
                waiting.clear();
                plan =
                        joined(
                                subquery,
                                at,
                                (joiner, rows) -> joiner.filter(rows, tested.equals(conjunct)));
            } else {
                waiting.add(conjunct);
            }
        }
        keep(waiting, position);
    }

    /// A call such as `rand()` is computed once below the filter, so that all its uses agree.
    private void keep(List<Expression> conjuncts, Position position) {
        Map<Expression, Column> pinned = new LinkedHashMap<>();
        conjuncts.forEach(conjunct -> pinVolatileCalls(current(conjunct, position), pinned));
        if (!pinned.isEmpty()) {
            add(
                    Plans.extend(
                            plan,
                            pinned.entrySet().stream()
                                    .map(call -> new Assignment(call.getValue(), call.getKey()))
                                    .toList()),
                    pinned);
        }
        plan = Plan.Filter.over(plan, conjuncts.stream().map(this::restate).toList());
    }

    private void pinVolatileCalls(Expression expression, Map<Expression, Column> pinned) {
        if (expression instanceof Call call && !call.deterministic()) {
            if (!call.implementation().deterministic() && !call.mayThrow()) {
                pinned.computeIfAbsent(call, _ -> binding.column(call.name() + "()", call.type()));
                return;
            }
            for (Expression argument : call.arguments()) {
                pinVolatileCalls(argument, pinned);
            }
        }
    }
}
