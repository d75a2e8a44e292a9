package io.coppice.sql.optimise;

import io.coppice.core.expression.Call;
import io.coppice.core.expression.Expression;
import io.coppice.sql.plan.Assignment;
import io.coppice.sql.plan.Plan;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/// Spares work below an aggregation that cannot tell a row from several equal ones, such as
/// DISTINCT.
///
/// | there | becomes |
/// |---|---|
/// | another DISTINCT | nothing |
/// | a join that repeats rows, and gives no column of one side | a semi join |
///
/// A DISTINCT of rows that are distinct already is dropped too.
final class IgnoreDuplicates {
    private static final Set<String> IGNORING =
            Set.of("min", "max", "uniqExact", "groupBitOr", "groupBitAnd");
    private static final double LEAST_REPEATS = 1.5;

    private final Estimator estimator = new Estimator();

    /// What becomes of a plan's equal rows.
    private enum Duplicates {
        COUNT,
        /// They are removed after some more work on each.
        GO_LATER,
        /// They are removed by the next operator that does anything.
        GO_NEXT
    }

    Plan apply(Plan plan) {
        return apply(plan, Duplicates.COUNT);
    }

    private Plan apply(Plan plan, Duplicates duplicates) {
        Optimiser.checkAlive();
        if (!plan.expressions().stream().allMatch(Expression::deterministic)) {
            return plan.mapInputs(this::apply);
        }
        Duplicates later = duplicates == Duplicates.COUNT ? duplicates : Duplicates.GO_LATER;
        return switch (plan) {
            case Plan.Aggregate groups -> aggregate(groups, duplicates);
            case Plan.Project project ->
                    InlineProjections.intoRoot(
                            project.mapInputs(
                                    input -> apply(input, computes(project) ? later : duplicates)));
            case Plan.Union union -> union.mapInputs(input -> apply(input, duplicates));
            case Plan.Filter filter -> filter.mapInputs(input -> apply(input, later));
            case Plan.Join join
                    when join.kind() == Plan.Join.Kind.INNER && duplicates != Duplicates.COUNT ->
                    new Plan.Join(
                            kindFor(join),
                            apply(join.left(), later),
                            apply(join.right(), later),
                            join.leftKeys(),
                            join.rightKeys(),
                            join.residual(),
                            join.outputs());
            default -> plan.mapInputs(this::apply);
        };
    }

    private static boolean computes(Plan plan) {
        return plan.expressions().stream().anyMatch(Call.class::isInstance);
    }

    private Plan aggregate(Plan.Aggregate groups, Duplicates duplicates) {
        // Of equal floats, such as 0.0 and -0.0, a DISTINCT keeps one, and functions can tell
        // which.
        boolean isPlainDistinct =
                groups.calls().isEmpty()
                        && !groups.keys().isEmpty()
                        && !hasGroupingSets(groups)
                        && groups.output().stream()
                                .allMatch(key -> PushPredicates.isExact(key.type()));
        if (isPlainDistinct
                && (duplicates == Duplicates.GO_NEXT
                        || areUnique(
                                Set.copyOf(Assignment.values(groups.keys())), groups.input()))) {
            return apply(new Plan.Project(groups.input(), groups.keys()), duplicates);
        }
        Duplicates below =
                !groups.calls().stream().allMatch(call -> IGNORING.contains(call.function().name()))
                        ? Duplicates.COUNT
                        : computes(groups) ? Duplicates.GO_LATER : Duplicates.GO_NEXT;
        Plan changed = groups.mapInputs(input -> apply(input, below));
        return below == Duplicates.COUNT ? changed : InlineProjections.intoRoot(changed);
    }

    /// Those have a rewrite of their own.
    private static boolean hasGroupingSets(Plan.Aggregate groups) {
        return groups.input().inputs().stream().anyMatch(Plan.Expand.class::isInstance);
    }

    /// Whether no two rows have the same values in these columns.
    private static boolean areUnique(Set<Expression> columns, Plan plan) {
        return switch (plan) {
            case Plan.Aggregate groups -> columns.containsAll(Assignment.targets(groups.keys()));
            case Plan.Filter filter -> areUnique(columns, filter.input());
            case Plan.Project project ->
                    areUnique(
                            project.assignments().stream()
                                    .filter(one -> columns.contains(one.target()))
                                    .map(Assignment::value)
                                    .collect(Collectors.toSet()),
                            project.input());
            default -> false;
        };
    }

    private Plan.Join.Kind kindFor(Plan.Join join) {
        List<Expression> given = Assignment.values(join.outputs());
        double pairs = estimator.of(join).likelyRows();
        if (Collections.disjoint(given, join.right().output())
                && pairs > LEAST_REPEATS * estimator.of(join.left()).likelyRows()) {
            return Plan.Join.Kind.SEMI;
        }
        return Collections.disjoint(given, join.left().output())
                        && pairs > LEAST_REPEATS * estimator.of(join.right()).likelyRows()
                ? Plan.Join.Kind.RIGHT_SEMI
                : join.kind();
    }
}
