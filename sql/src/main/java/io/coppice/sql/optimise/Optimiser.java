package io.coppice.sql.optimise;

import io.coppice.core.expression.Expression;
import io.coppice.core.function.FunctionContext;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.SharedPlan;
import io.coppice.sql.plan.Table;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/// Applies the rewrites, each once and in a fixed order.
///
/// The result has the same rows and the same output columns. It may lack an error of the original,
/// and never has a new one.
public final class Optimiser {
    private static final ScopedValue<Runnable> CHECK_ALIVE = ScopedValue.newInstance();

    /// How much dearer a first reader may become, for the later ones to have their rows for
    /// nothing.
    private static final double MOST_COST_OF_HOLDING = 1.5;

    private final FunctionContext context;
    private final NewColumns columns;

    /// Whether all tables are this server's. Shards pass states and rows on in a way of their own,
    /// so the rewrites that share rows or split aggregates are not for them.
    private final boolean isLocal;

    private Optimiser(Plan original, FunctionContext context) {
        this.context = context;
        columns = new NewColumns(original);
        isLocal = placement(original) == null;
    }

    /// The same rows by a better plan.
    ///
    /// @param checkAlive runs at least for each operator of each rewrite, and throws to give up
    /// @param standard whether values are grouped as in the standard
    public static Plan optimise(
            Plan original, FunctionContext context, boolean standard, Runnable checkAlive) {
        return ScopedValue.where(CHECK_ALIVE, checkAlive)
                .call(() -> new Optimiser(original, context).rewrite(original, standard));
    }

    /// Throws if the statement that is being planned was cancelled, or has run out of time.
    static void checkAlive() {
        CHECK_ALIVE.orElse(() -> {}).run();
    }

    private Plan rewrite(Plan written, boolean standard) {
        Plan original = new CompareByKeys(context, columns, standard).apply(written);
        if (isLocal) {
            return new ShareSubplans(context, this::afterPushing).apply(original);
        }
        Plan plan = afterPushing(new PushPredicates(context).apply(original));
        UnaryOperator<Plan> placement = placement(plan);
        return placement == null ? plan : placement.apply(plan);
    }

    /// The rewrites that follow [PushPredicates]. A short query is spared those for operators that
    /// it lacks.
    private Plan afterPushing(Plan pushed) {
        Plan plan =
                new FusePaths(context).apply(InlineProjections.apply(PruneColumns.apply(pushed)));
        boolean groups = has(plan, Plan.Aggregate.class);
        if (groups) {
            plan = new SetOperationsAsJoins(context).apply(plan);
            plan = DropDependentKeys.apply(plan);
            plan = new CombineSums(context, columns).apply(plan);
            plan = InlineProjections.apply(plan);
        }
        boolean joins = has(plan, Plan.Join.class);
        if (joins) {
            plan = new SpreadFilters(context).apply(plan);
            plan = new PostponeOuterJoins().apply(plan);
            plan = new ReorderJoins(context).apply(plan);
        }
        plan = PushLimits.apply(plan);
        if (joins || has(plan, Plan.Sort.class) || has(plan, Plan.Window.class)) {
            plan = new NarrowHeldRows(columns).apply(plan);
        }
        plan = PruneColumns.apply(plan);
        if (groups) {
            plan = new IgnoreDuplicates().apply(plan);
        }
        plan = PruneStreams.apply(plan);
        if (isLocal && groups && (joins || has(plan, Plan.Expand.class))) {
            AggregateBelowJoins belowJoins = new AggregateBelowJoins(columns);
            plan = new CascadeGroupingSets(context, columns, belowJoins).apply(plan);
            plan = belowJoins.apply(plan);
        }
        return plan;
    }

    private static boolean has(Plan plan, Class<? extends Plan> operator) {
        boolean found = operator.isInstance(plan);
        for (Plan input : plan.inputs()) {
            found = found || has(input, operator);
        }
        return found;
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

    /// An optimised plan as one that several may read.
    public static SharedPlan shared(Plan plan) {
        return SharedDescription.share(plan);
    }

    /// Whether all rows of an optimised plan are worth keeping for a later reader, given one that
    /// would otherwise compute the part that it wants now.
    public static boolean paysToHold(Plan whole, Plan reader) {
        Costs costs = new Costs();
        return costs.of(whole) + costs.ofHolding(whole, 2)
                < MOST_COST_OF_HOLDING * costs.of(reader);
    }

    /// The likeliest number of a plan's rows.
    public static double likelyRows(Plan plan) {
        return new Estimator().likelyRows(plan);
    }

    /// What is known of an expression's values over a plan's rows.
    public static Table.Profile profile(Expression value, Plan plan) {
        return Estimator.profile(value, plan);
    }
}
