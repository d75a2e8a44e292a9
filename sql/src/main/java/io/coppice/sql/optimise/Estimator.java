package io.coppice.sql.optimise;

import io.coppice.core.bounds.Range;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.ListVector;
import io.coppice.sql.plan.Assignment;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Rewrites;
import io.coppice.sql.plan.Table;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/// Estimates the sizes of one query's plans, from the sizes of tables and the profiles of their
/// columns.
final class Estimator {
    private static final double ELEMENTS_PER_ARRAY = 4;
    private static final double GROUPS_PER_ROW = 0.1;
    private static final double MOST_COVERED = 0.25;

    private final IdentityHashMap<Plan, Estimate> known = new IdentityHashMap<>();

    Estimate of(Plan plan) {
        Estimate estimate = known.get(plan);
        if (estimate == null) {
            estimate = compute(plan);
            known.put(plan, estimate);
        }
        return estimate;
    }

    /// Trusts the filters below a GROUP BY too.
    double likelyRows(Plan plan) {
        double rows = of(plan).likelyRows();
        return plan instanceof Plan.Aggregate || plan instanceof Plan.Project
                ? Math.min(rows, Math.max(1, likelyRows(plan.inputs().getFirst())))
                : rows;
    }

    private Estimate compute(Plan plan) {
        Optimiser.checkAlive();
        return switch (plan) {
            case Plan.OneRow _ -> new Estimate(1, 1);
            case Plan.Scan scan ->
                    new Estimate(
                            (double) scan.table().estimatedRows(),
                            Selectivity.of(scan.conjuncts(), column -> profile(column, scan)));
            case Plan.Filter filter ->
                    of(filter.input())
                            .keeping(
                                    Selectivity.of(
                                            filter.conjuncts(),
                                            column -> profile(column, filter.input())));
            case Plan.Project project -> of(project.input());
            case Plan.Sort sort -> of(sort.input());
            case Plan.Window window -> of(window.input());
            case Plan.Fill fill -> of(fill.input());
            case Plan.LimitBy limit -> of(limit.input());
            case Plan.Unnest unnest ->
                    of(unnest.input())
                            .times(
                                    unnest.arrays().getFirst().value()
                                                    instanceof Literal(DataType _, ListVector list)
                                            ? Math.max(1, list.length(0))
                                            : ELEMENTS_PER_ARRAY);
            case Plan.Expand expand -> of(expand.input()).times(expand.copies().size());
            case Plan.Limit limit ->
                    new Estimate(Math.min(of(limit.input()).rows(), (double) limit.limit()), 1);
            case Plan.Aggregate aggregate -> new Estimate(groups(aggregate), 1);
            case Plan.Union union ->
                    new Estimate(
                            union.inputs().stream().mapToDouble(input -> of(input).rows()).sum(),
                            1);
            case Plan.Join join when !join.kind().givesAllPairs() ->
                    of(join.kind().filtersRight() ? join.right() : join.left());
            case Plan.Join join -> {
                Estimate left = of(join.left());
                Estimate right = of(join.right());
                Estimate pairs =
                        new Estimate(
                                left.unfiltered()
                                        * right.unfiltered()
                                        * matchingShare(
                                                join.left(),
                                                join.leftKeys(),
                                                join.right(),
                                                join.rightKeys()),
                                left.selectivity()
                                        * right.selectivity()
                                        * overlap(
                                                join.left(),
                                                join.leftKeys(),
                                                join.right(),
                                                join.rightKeys()));
                Estimate kept = join.kind().keepsLeft() ? left : right;
                yield join.kind() != Plan.Join.Kind.INNER && kept.rows() > pairs.rows()
                        ? kept
                        : pairs;
            }
        };
    }

    private double groups(Plan.Aggregate aggregate) {
        double groups = 1;
        for (Assignment key : aggregate.keys()) {
            groups *= profile(key.value(), aggregate.input()).distinct();
        }
        double rows = of(aggregate.input()).rows();
        return Math.min(
                groups(Rewrites.columns(Assignment.values(aggregate.keys())), aggregate.input()),
                Double.isNaN(groups) ? Math.max(1, rows * GROUPS_PER_ROW) : groups);
    }

    /// About how many combinations of values some columns of a plan have at most. Columns of one
    /// table have no more than it has rows, however often a join repeats them.
    double groups(Set<Column> columns, Plan plan) {
        if (columns.isEmpty()) {
            return 1;
        }
        double most =
                switch (plan) {
                    case Plan.Scan scan -> {
                        double product = 1;
                        for (Column column : columns) {
                            List<Expression> own =
                                    scan.conjuncts().stream()
                                            .filter(conjunct ->
                                                    conjunct.columns().equals(Set.of(column)))
                                            .toList();
                            Table.Profile profile = profile(column, scan);
                            product *=
                                    Math.max(
                                            1,
                                            profile.distinct() * Selectivity.of(own, _ -> profile));
                        }
                        yield product;
                    }
                    case Plan.Union union -> {
                        double sum = 0;
                        for (Plan input : union.inputs()) {
                            sum +=
                                    groups(
                                            columns.stream()
                                                    .map(column ->
                                                            input.output()
                                                                    .get(
                                                                            union.output()
                                                                                    .indexOf(
                                                                                            column)))
                                                    .collect(Collectors.toSet()),
                                            input);
                        }
                        yield sum;
                    }
                    default -> {
                        Set<Column> below =
                                Rewrites.columns(
                                        columns.stream()
                                                .map(column -> definition(column, plan))
                                                .toList());
                        double product = 1;
                        for (Plan input : plan.inputs()) {
                            Set<Column> own =
                                    input.output().stream()
                                            .filter(below::remove)
                                            .collect(Collectors.toSet());
                            product *= groups(own, input);
                        }
                        yield below.isEmpty()
                                        && plan.expressions().stream()
                                                .allMatch(Expression::deterministic)
                                ? product
                                : Double.NaN;
                    }
                };
        double rows = Math.max(1, of(plan).rows());
        return Double.isNaN(most) ? rows : Math.min(most, rows);
    }

    /// The share of all pairs of rows whose keys are equal. Short of other knowledge, the keys are
    /// unique on the smaller side.
    double matchingShare(
            Plan left, List<Expression> leftKeys, Plan right, List<Expression> rightKeys) {

        Optimiser.checkAlive();
        double smaller = Math.max(1, Math.min(of(left).unfiltered(), of(right).unfiltered()));
        double values = 1;
        for (int i = 0; i < leftKeys.size(); i++) {
            values *= domain(profile(leftKeys.get(i), left), profile(rightKeys.get(i), right));
        }
        // The columns of a compound key are seldom independent.
        return 1
                / Math.max(
                        1,
                        Double.isNaN(values)
                                ? smaller
                                : leftKeys.size() > 1 ? Math.min(values, smaller) : values);
    }

    /// How many times more pairs two filtered sides give than [#matchingShare] says, where one
    /// side's keys fill only a small stretch of the other's. A calendar may hold 200 years, and the
    /// sales five: a filter for one year then keeps a fifth of the sales, since people ask for what
    /// they have.
    double overlap(Plan left, List<Expression> leftKeys, Plan right, List<Expression> rightKeys) {
        Range.Longs first =
                leftKeys.size() == 1 ? profile(leftKeys.getFirst(), left).range() : null;
        Range.Longs second = first == null ? null : profile(rightKeys.getFirst(), right).range();
        if (first == null
                || second == null
                || first.max() < second.min()
                || second.max() < first.min()) {
            return 1;
        }
        double ratio = Selectivity.width(first) / Selectivity.width(second);
        double covered = Math.min(ratio, 1 / ratio);
        double kept = of(ratio < 1 ? right : left).selectivity();
        // A filter that keeps more than the stretch, such as one for Mondays, is not aimed at it.
        return covered > MOST_COVERED
                ? 1
                : kept <= covered ? 1 / covered : Math.max(1, covered / (kept * kept));
    }

    /// How many values two keys have between them. Both counts are upper bounds, so the sparser key
    /// tells how densely their range is filled.
    private static double domain(Table.Profile a, Table.Profile b) {
        Range.Longs first = a.range();
        Range.Longs second = b.range();
        if (first == null || second == null) {
            return a.values() != null && b.values() != null
                    ? Math.max(a.distinct(), b.distinct())
                    : Math.min(a.distinct(), b.distinct());
        }
        Range.Longs both =
                new Range.Longs(
                        Math.min(first.min(), second.min()), Math.max(first.max(), second.max()));
        return Selectivity.width(both)
                * Math.min(
                        a.distinct() / Selectivity.width(first),
                        b.distinct() / Selectivity.width(second));
    }

    /// What is known of an expression over a plan's rows. A function of one column has at most as
    /// many values.
    static Table.Profile profile(Expression value, Plan plan) {
        if (!(value instanceof Column column)) {
            return value.columns().size() == 1
                    ? new Table.Profile(
                            profile(value.columns().iterator().next(), plan).distinct(), null, null)
                    : Table.Profile.UNKNOWN;
        }
        if (plan instanceof Plan.Scan scan) {
            Integer source = scan.sources().get(column);
            return source == null ? Table.Profile.UNKNOWN : scan.table().profile(source);
        }
        Expression below = definition(column, plan);
        return plan.inputs().stream()
                .filter(input -> input.output().containsAll(below.columns()))
                .findAny()
                .map(input -> profile(below, input))
                .orElse(Table.Profile.UNKNOWN);
    }

    /// What an operator computes a column from. It is the column itself if that is passed on, or
    /// comes from no expression.
    static Expression definition(Column column, Plan plan) {
        List<Assignment> definitions =
                switch (plan) {
                    case Plan.Project project -> project.assignments();
                    case Plan.Aggregate aggregate -> aggregate.keys();
                    case Plan.Join join -> join.outputs();
                    default -> List.of();
                };
        for (Assignment definition : definitions) {
            if (definition.target().equals(column)) {
                return definition.value();
            }
        }
        return column;
    }
}
