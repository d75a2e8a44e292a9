package io.coppice.sql.optimise;

import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.sql.plan.Assignment;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Plans;
import io.coppice.sql.plan.Rewrites;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/// Does a left join after the inner joins above it, where they drop most of its rows and do not
/// read its right side: `(a LEFT JOIN b) JOIN c` becomes `(a JOIN c) LEFT JOIN b`. The few rows
/// that are left can then be built, and their keys filter `b`.
final class PostponeOuterJoins {
    private static final double MOST_KEPT = 0.5;

    /// A smaller right side costs too little to matter.
    private static final double LEAST_ROWS = 4096;

    private final Estimator estimator = new Estimator();

    Plan apply(Plan plan) {
        if (!(plan instanceof Plan.Join root) || !ReorderJoins.isMovable(root)) {
            return plan.mapInputs(this::apply);
        }
        Set<Column> read = new HashSet<>();
        gatherRead(root, read);
        List<Plan.Join> postponed = new ArrayList<>();
        Plan result = withoutOuterJoins(root, read, estimator.of(root).likelyRows(), postponed);
        for (Plan.Join join : postponed) {
            result =
                    new Plan.Join(
                            join.kind(),
                            result,
                            apply(join.right()),
                            join.leftKeys(),
                            join.rightKeys(),
                            join.residual(),
                            Plans.concat(Assignment.identities(result.output()), fromRight(join)));
        }
        return postponed.isEmpty() ? result : keeping((Plan.Join) result, root.output());
    }

    private static void gatherRead(Plan plan, Set<Column> read) {
        if (plan instanceof Plan.Join join && ReorderJoins.isMovable(join)) {
            read.addAll(Rewrites.columns(join.expressions()));
            join.inputs().forEach(input -> gatherRead(input, read));
        }
    }

    /// @param rows of the whole chain of inner joins
    /// @param postponed gets the left joins that are taken out, the lowest first
    private Plan withoutOuterJoins(
            Plan plan, Set<Column> read, double rows, List<Plan.Join> postponed) {
        Optimiser.checkAlive();
        if (plan instanceof Plan.Join join && ReorderJoins.isMovable(join)) {
            int before = postponed.size();
            Plan.Join inner =
                    (Plan.Join)
                            join.mapInputs(
                                    input -> withoutOuterJoins(input, read, rows, postponed));
            return postponed.size() == before
                    ? inner
                    : withOutputs(
                            inner,
                            Assignment.identities(
                                    Plans.concat(inner.left().output(), inner.right().output())));
        }
        if (plan instanceof Plan.Join join
                && canWait(join, read)
                && estimator.of(join.right()).rows() >= LEAST_ROWS
                && rows < MOST_KEPT * estimator.of(join).likelyRows()) {

            Plan left = withoutOuterJoins(join.left(), read, rows, postponed);
            postponed.add(join);
            return left;
        }
        return apply(plan);
    }

    private static boolean canWait(Plan.Join join, Set<Column> read) {
        List<Assignment> added = fromRight(join);
        return join.kind() == Plan.Join.Kind.LEFT
                && join.expressions().stream().allMatch(Expression::deterministic)
                && Collections.disjoint(read, Assignment.targets(added))
                && join.outputs().stream()
                        .allMatch(output ->
                                added.contains(output) || output.target().equals(output.value()));
    }

    private static List<Assignment> fromRight(Plan.Join join) {
        Set<Expression> right = new HashSet<>(join.right().output());
        return join.outputs().stream().filter(output -> right.contains(output.value())).toList();
    }

    private static Plan keeping(Plan.Join join, List<Column> columns) {
        return withOutputs(
                join,
                columns.stream()
                        .map(column -> new Assignment(column, Estimator.definition(column, join)))
                        .toList());
    }

    private static Plan withOutputs(Plan.Join join, List<Assignment> outputs) {
        return new Plan.Join(
                join.kind(),
                join.left(),
                join.right(),
                join.leftKeys(),
                join.rightKeys(),
                join.residual(),
                outputs);
    }
}
