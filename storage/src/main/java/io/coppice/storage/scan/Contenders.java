package io.coppice.storage.scan;

import io.coppice.core.expression.Column;
import io.coppice.core.expression.Evaluator;
import io.coppice.core.sort.KeyRanks;
import io.coppice.core.vector.Scratch;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// The threshold of a [Goal.FirstRows] as a filter of rows, for one thread. Behind it, the other
/// columns are decoded only for the few rows that may be among the first.
final class Contenders {
    final List<Column> columns;
    private final Goal.FirstRows goal;
    private final Evaluator key;

    private Contenders(Goal.FirstRows goal) {
        this.goal = goal;
        columns = List.copyOf(goal.keys().getFirst().columns());
        key = new Evaluator(goal.keys().subList(0, 1), columns);
    }

    /// The filter for a scan, if it would spare any column.
    static @Nullable Contenders of(ScanRequest request) {
        Goal.FirstRows first = request.goal().first();
        return request.skipping()
                        && first != null
                        && first.keys().getFirst().movable()
                        && !first.keys().getFirst().columns().containsAll(request.output())
                ? new Contenders(first)
                : null;
    }

    /// The rows whose first key may be no worse than the threshold's, or `null` while there is
    /// none.
    long @Nullable [] among(Evaluator.Inputs values, int rows, Scratch scratch) {
        Goal.Threshold threshold = goal.threshold().get();
        return threshold == null
                ? null
                : KeyRanks.upTo(
                        goal.orders().getFirst(),
                        key.evaluate(values, rows, scratch).column(0),
                        threshold.keys().getFirst(),
                        scratch);
    }
}
