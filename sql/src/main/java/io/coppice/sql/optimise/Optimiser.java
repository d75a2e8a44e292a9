package io.coppice.sql.optimise;

import io.coppice.core.expression.Expression;
import io.coppice.core.function.FunctionContext;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Table;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/// Applies the rewrites, each once and in a fixed order.
///
/// The result has the same rows and the same output columns. It may lack an error of the original,
/// and never has a new one.
public final class Optimiser {
    private static final ScopedValue<Runnable> CHECK_ALIVE = ScopedValue.newInstance();

    private Optimiser() {}

    /// The same rows by a better plan.
    ///
    /// @param checkAlive runs at least for each operator of each rewrite, and throws to give up
    public static Plan optimise(Plan original, FunctionContext context, Runnable checkAlive) {
        return ScopedValue.where(CHECK_ALIVE, checkAlive).call(() -> rewrite(original, context));
    }

    /// Throws if the statement that is being planned was cancelled, or has run out of time.
    static void checkAlive() {
        CHECK_ALIVE.orElse(() -> {}).run();
    }

    private static Plan rewrite(Plan original, FunctionContext context) {
        Plan plan = new PushPredicates(context).apply(original);
        plan = PruneColumns.apply(plan);
        plan = InlineProjections.apply(plan);
        plan = new ReorderJoins(context).apply(plan);
        plan = PushLimits.apply(plan);
        plan = PruneColumns.apply(plan);
        plan = PruneStreams.apply(plan);
        UnaryOperator<Plan> placement = placement(plan);
        return placement == null ? plan : placement.apply(plan);
    }

    private static @Nullable UnaryOperator<Plan> placement(Plan plan) {
        UnaryOperator<Plan> found =
                plan instanceof Plan.Scan scan ? scan.table().placement() : null;
        for (Plan input : plan.inputs()) {
            found = found != null ? found : placement(input);
        }
        return found;
    }

    /// About how many rows a plan gives, rather more than fewer.
    public static double estimatedRows(Plan plan) {
        return new Estimator().of(plan).rows();
    }

    /// What is known of an expression's values over a plan's rows.
    public static Table.Profile profile(Expression value, Plan plan) {
        return Estimator.profile(value, plan);
    }
}
