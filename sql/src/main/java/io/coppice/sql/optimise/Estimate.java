package io.coppice.sql.optimise;

import io.coppice.core.expression.Call;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.vector.ListVector;
import io.coppice.sql.plan.Conjuncts;
import io.coppice.sql.plan.Plan;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/// A rough size of a plan's result, from the sizes of tables and the shapes of conjuncts.
///
/// @param unfiltered the rows that it would have without its conjuncts
/// @param selectivity the share of them that the conjuncts keep
record Estimate(double unfiltered, double selectivity) {
    /// Guesses multiply quickly, and building a large table on a wrong one costs far more than
    /// probing with a small one. So no filter is trusted to keep less than this.
    private static final double LEAST_TRUSTED = 0.02;

    private static final double EQUALITY = 0.1;
    private static final double RANGE = 0.3;
    private static final double OTHER = 0.5;
    private static final double ELEMENTS_PER_ARRAY = 4;
    private static final double GROUPS_PER_ROW = 0.1;

    double rows() {
        return unfiltered * Math.max(selectivity, LEAST_TRUSTED);
    }

    static Estimate of(Plan plan) {
        return switch (plan) {
            case Plan.OneRow _ -> new Estimate(1, 1);
            case Plan.Scan scan ->
                    new Estimate((double) scan.table().estimatedRows(), 1)
                            .filtered(scan.conjuncts());
            case Plan.Filter filter -> of(filter.input()).filtered(filter.conjuncts());
            case Plan.Project project -> of(project.input());
            case Plan.Sort sort -> of(sort.input());
            case Plan.Window window -> of(window.input());
            case Plan.LimitBy limit -> of(limit.input());
            case Plan.Unnest unnest -> of(unnest.input()).times(ELEMENTS_PER_ARRAY);
            case Plan.Expand expand -> of(expand.input()).times(expand.copies().size());
            case Plan.Join join when !join.kind().givesAllPairs() ->
                    of(join.kind().filtersRight() ? join.right() : join.left());
            case Plan.Limit limit ->
                    new Estimate(Math.min(of(limit.input()).rows(), (double) limit.limit()), 1);
            case Plan.Aggregate aggregate ->
                    new Estimate(
                            aggregate.keys().isEmpty()
                                    ? 1
                                    : of(aggregate.input()).rows() * GROUPS_PER_ROW,
                            1);
            case Plan.Union union ->
                    new Estimate(
                            union.inputs().stream().mapToDouble(input -> of(input).rows()).sum(),
                            1);
            case Plan.Join join -> {
                Estimate left = of(join.left());
                Estimate right = of(join.right());
                double rows =
                        join.leftKeys().isEmpty()
                                ? left.unfiltered * right.unfiltered
                                : Math.max(left.unfiltered, right.unfiltered);
                yield new Estimate(rows, left.selectivity * right.selectivity);
            }
        };
    }

    private Estimate times(double factor) {
        return new Estimate(unfiltered * factor, selectivity);
    }

    private Estimate filtered(List<Expression> conjuncts) {
        double kept = selectivity;
        Set<Set<Column>> ranged = new HashSet<>();
        for (Expression conjunct : conjuncts) {
            // The two ends of a range are one guess.
            if (share(conjunct) == RANGE && !ranged.add(conjunct.columns())) {
                continue;
            }
            kept *=
                    Math.min(
                            1,
                            Conjuncts.alternatives(conjunct).stream()
                                    .mapToDouble(Estimate::share)
                                    .sum());
        }
        return new Estimate(unfiltered, kept);
    }

    private static double share(Expression condition) {
        if (!(condition instanceof Call call)) {
            return OTHER;
        }
        return switch (call.name()) {
            case "equals", "isNull" -> EQUALITY;
            case "less", "lessOrEquals", "greater", "greaterOrEquals", "like" -> RANGE;
            case "notEquals", "isNotNull", "not", "notLike", "notILike" -> 1 - EQUALITY;
            case "in" ->
                    call.arguments().getLast() instanceof Literal set
                                    && set.value() instanceof ListVector list
                            ? Math.min(OTHER, EQUALITY * list.length(0))
                            : OTHER;
            default -> OTHER;
        };
    }
}
