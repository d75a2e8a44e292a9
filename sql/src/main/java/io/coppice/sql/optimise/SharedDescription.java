package io.coppice.sql.optimise;

import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Plans;
import io.coppice.sql.plan.SharedPlan;
import io.coppice.sql.plan.Table;
import java.util.List;

/// Describes a [SharedPlan] by the estimates of its operators.
final class SharedDescription implements SharedPlan.Description {
    private final Plan plan;
    private final long rows;

    private SharedDescription(Plan plan) {
        this.plan = plan;
        rows = (long) Math.ceil(new Estimator().of(plan).rows());
    }

    /// Shares an optimised plan.
    static SharedPlan share(Plan plan) {
        return new SharedPlan(plan, new SharedDescription(plan));
    }

    @Override
    public long rows() {
        return rows;
    }

    @Override
    public Table.Profile profile(Column column) {
        return Estimator.profile(column, plan);
    }

    @Override
    public double workLeft(List<Expression> hints) {
        // A second run of a random plan would give other rows.
        if (hints.isEmpty() || Plans.anyExpression(plan, value -> !value.deterministic())) {
            return 1;
        }
        return Selectivity.of(
                hints.stream()
                        .filter(hint ->
                                hint.columns().size() == 1
                                        && reachesScan(hint.columns().iterator().next(), plan))
                        .toList(),
                this::profile);
    }

    /// Whether a hint on the column gets down to a table whose values are known.
    private static boolean reachesScan(Expression value, Plan plan) {
        if (!(value instanceof Column column) || !plan.output().contains(column)) {
            return false;
        }
        return switch (plan) {
            case Plan.Scan scan ->
                    scan.table().isStored()
                            && !Double.isNaN(Estimator.profile(column, scan).distinct());
            case Plan.Filter _, Plan.Project _, Plan.Aggregate _, Plan.Join _ ->
                    plan.inputs().stream()
                            .anyMatch(input ->
                                    reachesScan(Estimator.definition(column, plan), input));
            default -> false;
        };
    }
}
