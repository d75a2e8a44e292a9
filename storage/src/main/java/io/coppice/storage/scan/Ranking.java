package io.coppice.storage.scan;

import io.coppice.core.bounds.Bounds;
import io.coppice.core.bounds.Range;
import io.coppice.core.expression.Literal;
import io.coppice.core.skipping.BoundsEvaluator;
import io.coppice.core.sort.SortOrder;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.DoubleVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.WideVector;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// For a top-k, the best row that each zone could hold.
///
/// Every row of a zone is, key by key, no better than the zone's bounds, and lies at or after its
/// position. So it is no better than their combination either, and a zone whose combination is
/// worse than the threshold holds no wanted row.
final class Ranking {
    private final Goal.FirstRows goal;
    private final List<BoundsEvaluator> evaluators;

    /// @param keys one flat row each, up to the first key that has no bound
    record Promise(List<Vector> keys, long position) {}

    Ranking(Goal.FirstRows goal, Facts facts) {
        this.goal = goal;
        this.evaluators = goal.keys().stream().map(facts::evaluator).toList();
    }

    Promise promise(TableZone zone) {
        List<Vector> keys = new ArrayList<>(evaluators.size());
        for (int key = 0; key < evaluators.size(); key++) {
            Vector best = best(evaluators.get(key).bounds(zone), goal.orders().get(key));
            if (best == null) {
                break;
            }
            keys.add(best);
        }
        return new Promise(keys, zone.position());
    }

    /// The better promise comes first. A key without a bound may be anything, so it beats any
    /// value.
    int compare(Promise a, Promise b) {
        for (int key = 0; key < Math.min(a.keys.size(), b.keys.size()); key++) {
            int order = goal.orders().get(key).compare(a.keys.get(key), 0, b.keys.get(key), 0);
            if (order != 0) {
                return order;
            }
        }
        return a.keys.size() != b.keys.size()
                ? Integer.compare(a.keys.size(), b.keys.size())
                : Long.compare(a.position, b.position);
    }

    boolean isHopeless(Promise promise) {
        Goal.Threshold threshold = goal.threshold().get();
        return threshold != null
                && compare(promise, new Promise(threshold.keys(), threshold.position())) > 0;
    }

    /// The first value in this order that the bounds allow, if they have one.
    static @Nullable Vector best(Bounds bounds, SortOrder order) {
        if (bounds.range() instanceof Range.None
                || (bounds.mayBeNull() && order.nullsFirst() && order.type().nullable())) {
            return Literal.nullOf(order.type()).value();
        }
        boolean upper = order.descending();
        return switch (bounds.range()) {
            case Range.Longs longs -> LongVector.of(upper ? longs.max() : longs.min());
            case Range.Doubles doubles ->
                    DoubleVector.of(
                            doubles.min() > doubles.max()
                                            || (doubles.mayBeNaN() && order.nullsFirst())
                                    ? Double.NaN
                                    : upper ? doubles.max() : doubles.min());
            case Range.Wides wide ->
                    upper
                            ? WideVector.of(wide.maxHigh(), wide.maxLow())
                            : WideVector.of(wide.minHigh(), wide.minLow());
            case Range.Bytes bytes -> {
                byte[] end = upper ? bytes.max() : bytes.min();
                yield end == null ? null : BytesVector.of(end);
            }
            case Range.None _, Range.Any _, Range.Lists _, Range.Tuples _ -> null;
        };
    }
}
