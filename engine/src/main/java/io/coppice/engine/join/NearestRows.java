package io.coppice.engine.join;

import io.coppice.core.expression.Call;
import io.coppice.core.expression.Expression;
import io.coppice.core.sort.SortOrder;
import io.coppice.core.sort.SortedSearch;
import io.coppice.core.sort.Sorter;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.engine.pipeline.RowNumbers;
import io.coppice.sql.plan.Conjuncts;
import io.coppice.sql.plan.Plan;
import java.util.List;

/// The search of an ASOF join. Each key's rows are sorted so that those which meet the inequality
/// come first, with the nearest last among them.
final class NearestRows {
    private final Call inequality;
    private final SortOrder order;
    private final int mostOrder;
    private final int[] starts;
    private final Vector values;

    /// Reorders the index's rows.
    NearestRows(Plan.Join plan, BuildSide build) {
        inequality = (Call) Conjuncts.of(plan.residual()).getLast();
        Expression right = inequality.arguments().getLast();
        order = new SortOrder(right.type(), inequality.name().startsWith("less"), false);
        mostOrder = inequality.name().endsWith("OrEquals") ? 0 : -1;
        starts = build.index().starts();
        int[] rows = build.index().rows();
        Vector unsorted = build.evaluate(List.of(right), rows, rows.length).column(0);
        int[] sorted =
                Sorter.sortWithin(
                        starts,
                        build.index().numberCount(),
                        List.of(order),
                        List.of(unsorted),
                        Scratch.HEAP);
        values = unsorted.gather(sorted, rows.length, Scratch.HEAP);
        System.arraycopy(
                RowNumbers.pick(rows, sorted, rows.length, Scratch.HEAP), 0, rows, 0, rows.length);
    }

    Expression leftValue() {
        return inequality.arguments().getFirst();
    }

    long byteSize() {
        return values.byteSize();
    }

    /// Replaces each key number by the place of the nearest row among the index's rows, or by a
    /// negative number. What it finds for NULL or NaN fails the inequality later.
    void find(Vector sought, int[] numbers) {
        for (int i = 0; i < sought.size(); i++) {
            if (numbers[i] != JoinIndex.NO_KEY) {
                int from = starts[numbers[i]];
                int past =
                        SortedSearch.firstAbove(
                                order, values, from, starts[numbers[i] + 1], sought, i, mostOrder);
                numbers[i] = past == from ? JoinIndex.NO_KEY : past - 1;
            }
        }
    }
}
