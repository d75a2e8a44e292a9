package io.coppice.sql.optimise;

import io.coppice.core.function.FunctionContext;
import io.coppice.sql.plan.Plan;

/// Applies the rewrites, each once and in a fixed order.
///
/// The result has the same rows and the same output columns. It may lack an error of the original,
/// and never has a new one.
public final class Optimiser {
    private Optimiser() {}

    public static Plan optimise(Plan original, FunctionContext context) {
        Plan plan = new PushPredicates(context).apply(original);
        plan = PruneColumns.apply(plan);
        plan = InlineProjections.apply(plan);
        plan = new ReorderJoins(context).apply(plan);
        plan = PushLimits.apply(plan);
        return PruneColumns.apply(plan);
    }
}
