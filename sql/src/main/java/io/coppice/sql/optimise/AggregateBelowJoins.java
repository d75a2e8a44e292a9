package io.coppice.sql.optimise;

import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.sql.plan.AggregateCall;
import io.coppice.sql.plan.Assignment;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Plans;
import io.coppice.sql.plan.Rewrites;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// Groups the large side of a join before the join, where that leaves far fewer rows.
///
/// ```sql
/// SELECT brand, sum(price) FROM sales JOIN item USING (item_id) GROUP BY brand
/// ```
///
/// sums the sales of each `item_id`, joins those sums, and merges them by brand. The first step
/// groups by every column that is read above it, so its rows with one key would all have met the
/// same matches. A state that has several matches is merged once for each, as its rows would have
/// been.
final class AggregateBelowJoins {
    private static final double LEAST_ROWS = 20_000;
    private static final double MOST_COST = 0.5;
    private static final double NEW_GROUP = 8;

    /// More groups than this do not fit the cache.
    private static final double FEW_GROUPS = 1 << 17;

    private final NewColumns columns;
    private final Estimator estimator = new Estimator();

    AggregateBelowJoins(NewColumns columns) {
        this.columns = columns;
    }

    Plan apply(Plan original) {
        Plan plan = original.mapInputs(this::apply);
        Optimiser.checkAlive();
        if (!(plan instanceof Plan.Aggregate groups)
                || !groups.calls().stream().allMatch(States::areSmall)
                || !groups.expressions().stream().allMatch(Expression::deterministic)) {
            return plan;
        }
        Plan split =
                groups.input() instanceof Plan.Union union
                        ? inBranches(groups, union)
                        : split(groups);
        return split == null ? plan : PruneColumns.apply(split);
    }

    /// Groups each branch of a union by itself, if that helps one of them.
    private @Nullable Plan inBranches(Plan.Aggregate groups, Plan.Union union) {
        List<Plan> branches = new ArrayList<>();
        boolean helps = false;
        for (Plan branch : union.inputs()) {
            UnaryOperator<Expression> restate =
                    value ->
                            value.substitute(
                                    column -> branch.output().get(union.output().indexOf(column)));
            Plan own =
                    InlineProjections.intoRoot(
                            new Plan.Aggregate(
                                    branch,
                                    groups.keys().stream()
                                            .map(key ->
                                                    new Assignment(
                                                            columns.named(
                                                                    key.target().name(),
                                                                    key.target().type()),
                                                            restate.apply(key.value())))
                                            .toList(),
                                    groups.calls().stream()
                                            .map(call -> States.partial(call.map(restate), columns))
                                            .toList()));
            Plan split = split((Plan.Aggregate) own);
            helps |= split != null;
            branches.add(split == null ? own : split);
        }
        if (!helps) {
            return null;
        }
        List<Column> keys = Assignment.targets(groups.keys());
        List<Column> states =
                groups.calls().stream()
                        .map(call -> States.partial(call, columns).target())
                        .toList();
        return new Plan.Aggregate(
                new Plan.Union(branches, Plans.concat(keys, states)),
                Assignment.identities(keys),
                merging(groups, states));
    }

    private static List<AggregateCall> merging(Plan.Aggregate groups, List<Column> states) {
        return IntStream.range(0, states.size())
                .mapToObj(i -> States.merging(groups.calls().get(i), states.get(i)))
                .toList();
    }

    /// The aggregate in two steps, or null if no place on the way down the probe sides pays.
    private @Nullable Plan split(Plan.Aggregate groups) {
        List<Expression> inputs =
                groups.calls().stream().flatMap(call -> call.inputs().stream()).toList();
        // They would meet rows that a join removes.
        if (!inputs.stream().allMatch(Expression::movable)) {
            return null;
        }
        List<Plan.Join> joins = new ArrayList<>();
        List<Plan.Join> best = List.of();
        double mostSaved = 0;
        for (Plan plan = groups.input();
                plan instanceof Plan.Join join && passesLeftRows(join);
                plan = join.left()) {
            if (!join.left().output().containsAll(Rewrites.columns(inputs))) {
                break;
            }
            joins.add(join);
            double saved = saved(groups, joins);
            if (saved > mostSaved) {
                mostSaved = saved;
                best = List.copyOf(joins);
            }
        }
        return best.isEmpty() ? null : split(groups, best);
    }

    /// Whether what becomes of a left row depends only on the values that the join reads.
    private static boolean passesLeftRows(Plan.Join join) {
        Set<Column> left = new HashSet<>(join.left().output());
        return !join.kind().keepsRight()
                && !join.kind().filtersRight()
                && join.expressions().stream().allMatch(Expression::deterministic)
                && join.outputs().stream()
                        .allMatch(output ->
                                !left.contains((Column) output.value())
                                        || output.target().equals(output.value()));
    }

    /// What the first step must group by: the keys that it can compute, and the columns that the
    /// other keys and the joins read.
    private static List<Expression> firstKeys(Plan.Aggregate groups, List<Plan.Join> joins) {
        Set<Column> available = new HashSet<>(joins.getLast().left().output());
        Set<Expression> keys = new LinkedHashSet<>();
        List<Expression> above = new ArrayList<>();
        joins.forEach(join -> above.addAll(join.expressions()));
        for (Expression key : Assignment.values(groups.keys())) {
            boolean early =
                    key.movable()
                            && !key.columns().isEmpty()
                            && available.containsAll(key.columns());
            (early ? keys : above).add(key);
        }
        Rewrites.columns(above).stream().filter(available::contains).forEach(keys::add);
        return List.copyOf(keys);
    }

    private double saved(Plan.Aggregate groups, List<Plan.Join> joins) {
        Plan side = joins.getLast().left();
        List<Expression> keys = firstKeys(groups, joins);
        double joined = estimator.of(groups.input()).likelyRows();
        // The joins' keys still drop rows in the scan.
        double rows = Math.min(joined, estimator.of(side).likelyRows());
        // Without keys, the first step would give a row even of none.
        if (keys.isEmpty()
                || joined < LEAST_ROWS
                || !keys.stream()
                        .allMatch(key ->
                                key.type().isComparable() && PushPredicates.isExact(key.type()))) {
            return 0;
        }
        double first = Math.min(rows, estimator.groups(Rewrites.columns(keys), side));
        double above = joins.size() + Costs.ofKeys(Assignment.values(groups.keys()));
        double before = joined * above;
        double after =
                rows * Costs.ofKeys(keys) * (first > FEW_GROUPS ? 2 : 1)
                        + first * NEW_GROUP
                        + first * joined / rows * (above + 2 * groups.calls().size());
        return after < MOST_COST * before ? before - after : 0;
    }

    private Plan split(Plan.Aggregate groups, List<Plan.Join> joins) {
        List<Assignment> keys =
                firstKeys(groups, joins).stream()
                        .map(key ->
                                key instanceof Column column
                                        ? Assignment.identity(column)
                                        : columns.assign(key))
                        .toList();
        List<AggregateCall> partials =
                groups.calls().stream().map(call -> States.partial(call, columns)).toList();
        Plan plan =
                InlineProjections.intoRoot(
                        new Plan.Aggregate(joins.getLast().left(), keys, partials));
        for (Plan.Join join : joins.reversed()) {
            List<Column> right = join.right().output();
            List<Assignment> fromRight =
                    join.outputs().stream()
                            .filter(output -> right.contains((Column) output.value()))
                            .toList();
            plan =
                    new Plan.Join(
                            join.kind(),
                            plan,
                            join.right(),
                            join.leftKeys(),
                            join.rightKeys(),
                            join.residual(),
                            Plans.concat(Assignment.identities(plan.output()), fromRight));
        }
        Map<Expression, Column> computed =
                keys.stream().collect(Collectors.toMap(Assignment::value, Assignment::target));
        return new Plan.Aggregate(
                plan,
                groups.keys().stream()
                        .map(key ->
                                new Assignment(
                                        key.target(), Rewrites.replace(key.value(), computed)))
                        .toList(),
                merging(groups, partials.stream().map(AggregateCall::target).toList()));
    }
}
