package io.coppice.engine.window;

import io.coppice.core.bounds.Bounds;
import io.coppice.core.bounds.Range;
import io.coppice.core.bounds.Verdict;
import io.coppice.core.expression.Expression;
import io.coppice.core.skipping.BoundsEvaluator;
import io.coppice.engine.sort.Leaders;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.SortKey;
import io.coppice.sql.plan.WindowCall;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/// Finds out that only the first rows of each partition are wanted, as under `WHERE n <= 3` on a
/// `row_number()`. Any condition will do that the bounds evaluator finds false from some rank on.
final class RankLimits {
    private static final long MOST_TRIED = 1 << 16;
    private static final Set<WindowCall.Ranking> LOOKING_BACK =
            Set.of(
                    WindowCall.Ranking.ROW_NUMBER,
                    WindowCall.Ranking.RANK,
                    WindowCall.Ranking.DENSE_RANK);

    private RankLimits() {}

    /// What the conjuncts want, if the window's results for those rows need no others.
    static Leaders.@Nullable Wanted of(Plan.Window plan, List<Expression> conjuncts) {
        if (!plan.calls().stream()
                .allMatch(call ->
                        call.function() instanceof WindowCall.Ranking ranking
                                && LOOKING_BACK.contains(ranking))) {
            return null;
        }
        SortKey key = plan.order().isEmpty() ? null : plan.order().getFirst();
        for (WindowCall call : plan.calls()) {
            for (Expression conjunct : conjuncts) {
                long last =
                        conjunct.columns().equals(Set.of(call.target())) && conjunct.deterministic()
                                ? lastRank(conjunct)
                                : MOST_TRIED;
                if (last < MOST_TRIED
                        && (key != null || call.function() == WindowCall.Ranking.ROW_NUMBER)) {
                    return new Leaders.Wanted(
                            plan.partition(),
                            key,
                            last,
                            call.function() == WindowCall.Ranking.DENSE_RANK);
                }
            }
        }
        return null;
    }

    private static long lastRank(Expression conjunct) {
        BoundsEvaluator evaluator = new BoundsEvaluator(conjunct, List.of());
        long low = 0;
        long high = MOST_TRIED;
        while (low < high) {
            long middle = (low + high) / 2;
            if (evaluator.verdict(
                            _ -> Bounds.of(new Range.Longs(middle + 1, Long.MAX_VALUE), false))
                    == Verdict.NEVER) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        return high;
    }
}
