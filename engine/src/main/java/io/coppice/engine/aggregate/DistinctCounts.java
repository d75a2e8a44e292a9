package io.coppice.engine.aggregate;

import io.coppice.core.aggregate.AggregateRegistry;
import io.coppice.core.aggregate.BoundAggregate;
import io.coppice.core.expression.Column;
import io.coppice.core.type.Lane;
import io.coppice.sql.plan.AggregateCall;
import io.coppice.sql.plan.Assignment;
import io.coppice.sql.plan.Plan;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/// Runs `uniqExact(x)` as a count over a GROUP BY that has `x` as one more key. The distinct values
/// are then groups, which are finished on all threads, stream where the input is sorted, and spill.
///
/// Counts, sums and extremes beside it are taken for those finer groups first, and then combined.
public final class DistinctCounts {
    private static final Map<String, String> COMBINED_BY =
            Map.of("count", "sum", "sum", "sum", "min", "min", "max", "max");

    // Below the ids of a plan's own columns, and of a table's virtual ones.
    private static final int FIRST_ID = -1000;

    private DistinctCounts() {}

    /// The plan in two steps, or as it is if they do not suit it.
    public static Plan.Aggregate split(Plan.Aggregate plan) {
        List<AggregateCall> distinct =
                plan.calls().stream()
                        .filter(call -> call.function().name().equals("uniqExact"))
                        .toList();
        if (distinct.size() != 1 || distinct.getFirst().inputs().size() != 1) {
            return plan;
        }
        List<Assignment> keys = new ArrayList<>(plan.keys());
        List<AggregateCall> first = new ArrayList<>();
        List<AggregateCall> second = new ArrayList<>();
        for (AggregateCall call : plan.calls()) {
            boolean counted = distinct.contains(call);
            String combining = counted ? "count" : COMBINED_BY.get(call.function().name());
            // A partial sum of wide decimals could overflow where the whole does not.
            if (combining == null
                    || (!counted
                            && call.arguments().stream()
                                    .anyMatch(argument ->
                                            argument.type().lane() == Lane.WIDE
                                                    || argument.type().isBigNumber()))) {
                return plan;
            }
            BoundAggregate partial = call.function();
            if (partial.name().equals("sum") && call.target().type().isSignedInteger()) {
                partial =
                        AggregateRegistry.bind(
                                "_partialSum", List.of(), partial.signature().arguments(), false);
                combining = "_totalSum";
            }
            Column between =
                    new Column(
                            FIRST_ID - second.size(),
                            call.target().name(),
                            counted ? call.arguments().getFirst().type() : partial.type());
            BoundAggregate function =
                    AggregateRegistry.bind(combining, List.of(), List.of(between.type()), false);
            if (!function.type().equals(call.function().type())
                    || (!counted && call.condition() != null)) {
                return plan;
            }
            if (counted) {
                keys.add(new Assignment(between, call.arguments().getFirst()));
            } else {
                first.add(new AggregateCall(between, partial, call.arguments(), null));
            }
            second.add(new AggregateCall(call.target(), function, List.of(between), null));
        }
        return new Plan.Aggregate(
                new Plan.Aggregate(plan.input(), keys, first),
                Assignment.identities(Assignment.targets(plan.keys())),
                second);
    }
}
