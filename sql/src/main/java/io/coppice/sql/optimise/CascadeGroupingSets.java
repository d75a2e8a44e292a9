package io.coppice.sql.optimise;

import static java.util.Objects.requireNonNull;

import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.FunctionContext;
import io.coppice.sql.plan.AggregateCall;
import io.coppice.sql.plan.Assignment;
import io.coppice.sql.plan.Conjuncts;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Plans;
import io.coppice.sql.plan.Rewrites;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/// Computes ROLLUP, CUBE and GROUPING SETS from one pass over the rows. That pass finds the states
/// of the finest groups, and each set then merges those of the smallest set that has all its keys:
/// `ROLLUP (a, b, c)` makes `(a, b)` of `(a, b, c)`, and `(a)` of `(a, b)`.
///
/// The binder's plan copies each row for each set, and groups the copies:
///
/// ```
/// Aggregate BY keys, set number
///   Union
///     Expand: for each set, its keys or constants, its number, and the aggregates' inputs
///     Expand of OneRow: for each empty set, a row that no aggregate counts
/// ```
final class CascadeGroupingSets {
    /// Finest groups that no set asks for are worth finding if they have this many rows each.
    private static final double LEAST_ROWS_PER_GROUP = 8;

    /// Sets that are part of no other each group the input, which is then held, unless it is larger
    /// than this.
    private static final double MOST_HELD_VALUES = 1 << 26;

    /// Planning a cascade takes time that grows steeply with its depth.
    private static final int MOST_KEYS = 32;

    private final FunctionContext context;
    private final NewColumns columns;
    private final AggregateBelowJoins belowJoins;
    private final Estimator estimator = new Estimator();

    /// The states of the groups by some of the input's columns.
    private static final class Level {
        final Set<Column> keys;
        final double groups;
        @Nullable Level parent;
        int readers;
        @Nullable Plan rows;

        Level(Set<Column> keys, double groups) {
            this.keys = keys;
            this.groups = groups;
        }
    }

    CascadeGroupingSets(
            FunctionContext context, NewColumns columns, AggregateBelowJoins belowJoins) {
        this.context = context;
        this.columns = columns;
        this.belowJoins = belowJoins;
    }

    Plan apply(Plan original) {
        Plan plan = original.mapInputs(this::apply);
        if (plan instanceof Plan.Aggregate groups
                && groups.input() instanceof Plan.Union union
                && union.inputs().size() == 2
                && unfiltered(union.inputs().getFirst()) instanceof Plan.Expand copies
                && unfiltered(union.inputs().getLast()) instanceof Plan.Expand fillers
                && fillers.input() instanceof Plan.OneRow
                && copies.output().equals(union.output())
                && groups.keys().size() <= MOST_KEYS
                && groups.calls().stream().allMatch(States::canMerge)
                && keepsSetsApart(groups, copies)) {
            List<Expression> conjuncts =
                    union.inputs().getFirst() instanceof Plan.Filter filter
                            ? filter.conjuncts()
                            : List.of();
            return cascade(groups, copies, conjuncts);
        }
        return plan;
    }

    /// Whether no group has rows of two sets, and all sets give the aggregates the same values.
    private static boolean keepsSetsApart(Plan.Aggregate groups, Plan.Expand expand) {
        Function<Expression, List<Expression>> distinct =
                value ->
                        expand.copies().stream()
                                .map(copy -> inCopy(expand, copy).apply(value))
                                .distinct()
                                .toList();
        List<Expression> keys = Assignment.values(groups.keys());
        return keys.stream().allMatch(Column.class::isInstance)
                && keys.stream()
                        .map(distinct)
                        .anyMatch(values ->
                                values.size() == expand.copies().size()
                                        && values.stream().allMatch(Literal.class::isInstance))
                && groups.calls().stream()
                        .allMatch(call ->
                                call.condition() != null
                                        && call.inputs().stream()
                                                .allMatch(input ->
                                                        distinct.apply(input).size() == 1));
    }

    /// A filter on the keys may have come down from above.
    private static Plan unfiltered(Plan plan) {
        return plan instanceof Plan.Filter filter ? filter.input() : plan;
    }

    private Plan cascade(Plan.Aggregate groups, Plan.Expand expand, List<Expression> conjuncts) {
        List<List<Expression>> sets =
                expand.copies().stream()
                        .map(copy ->
                                Assignment.values(groups.keys()).stream()
                                        .map(inCopy(expand, copy))
                                        .toList())
                        .toList();
        Plan input = expand.input();
        Set<Column> allKeys = Rewrites.columns(sets.stream().flatMap(List::stream).toList());
        Map<Set<Column>, Level> levels = new LinkedHashMap<>();
        Function<Set<Column>, Level> level =
                keys ->
                        levels.computeIfAbsent(
                                keys, _ -> new Level(keys, estimator.groups(keys, expand.input())));
        sets.forEach(set -> level.apply(Rewrites.columns(set)).readers++);
        double inputRows = estimator.of(input).rows();
        if (estimator.groups(allKeys, input) * LEAST_ROWS_PER_GROUP <= inputRows) {
            Level _ = level.apply(allKeys);
        }
        List<Level> ordered = withParents(levels.values());
        if (ordered.stream().filter(each -> each.parent == null).count() > 1) {
            if (inputRows * input.output().size() > MOST_HELD_VALUES) {
                return groups;
            }
            input = Plans.scanOf(SharedDescription.share(input), input.output());
        }

        List<AggregateCall> partials =
                groups.calls().stream()
                        .map(call ->
                                States.partial(
                                        overInput(call, inCopy(expand, expand.copies().getFirst())),
                                        columns))
                        .toList();
        for (Level next : ordered) {
            Plan rows =
                    next.parent == null
                            ? PruneColumns.apply(
                                    belowJoins.apply(
                                            InlineProjections.intoRoot(
                                                    new Plan.Aggregate(
                                                            input,
                                                            Assignment.identities(next.keys),
                                                            partials))))
                            : new Plan.Aggregate(
                                    requireNonNull(next.parent.rows),
                                    Assignment.identities(next.keys),
                                    partials.stream()
                                            .map(call -> States.merging(call, call.target()))
                                            .toList());
            next.rows =
                    next.readers > 1
                            ? Plans.scanOf(SharedDescription.share(rows), rows.output())
                            : rows;
        }

        List<Plan> branches = new ArrayList<>();
        for (int i = 0; i < sets.size(); i++) {
            Plan rows = requireNonNull(level.apply(Rewrites.columns(sets.get(i))).rows);
            List<Expression> filters =
                    conjuncts.stream().map(inCopy(expand, expand.copies().get(i))).toList();
            branches.add(results(groups, sets.get(i), partials, Plan.Filter.over(rows, filters)));
        }
        return new Plan.Union(branches, groups.output());
    }

    /// Restates an expression of an expansion's output over its input.
    private static UnaryOperator<Expression> inCopy(Plan.Expand expand, List<Expression> copy) {
        return value -> value.substitute(column -> copy.get(expand.output().indexOf(column)));
    }

    private AggregateCall overInput(AggregateCall call, UnaryOperator<Expression> restate) {
        AggregateCall restated = call.map(restate);
        return new AggregateCall(
                call.target(),
                call.function(),
                restated.arguments(),
                Conjuncts.and(Conjuncts.of(restated.condition()), context));
    }

    /// The levels, each after the one that it is made of, if any.
    private static List<Level> withParents(Collection<Level> levels) {
        List<Level> ordered =
                levels.stream()
                        .sorted(Comparator.comparingInt(level -> -level.keys.size()))
                        .toList();
        for (int i = 1; i < ordered.size(); i++) {
            Optimiser.checkAlive();
            Level level = ordered.get(i);
            // Of two with equal estimates, the one with fewer keys is likely to be smaller.
            for (Level other : ordered.subList(0, i)) {
                if ((level.parent == null || other.groups <= level.parent.groups)
                        && other.keys.containsAll(level.keys)) {
                    level.parent = other;
                }
            }
            if (level.parent != null) {
                level.parent.readers++;
            }
        }
        return ordered;
    }

    private Plan results(
            Plan.Aggregate groups,
            List<Expression> keys,
            List<AggregateCall> partials,
            Plan states) {
        List<Expression> values = new ArrayList<>(keys);
        for (int i = 0; i < partials.size(); i++) {
            values.add(States.result(groups.calls().get(i), partials.get(i).target()));
        }
        List<Assignment> assignments = new ArrayList<>();
        for (Column column : groups.output()) {
            assignments.add(
                    new Assignment(
                            columns.named(column.name(), column.type()),
                            values.get(assignments.size())));
        }
        return new Plan.Project(states, assignments);
    }
}
