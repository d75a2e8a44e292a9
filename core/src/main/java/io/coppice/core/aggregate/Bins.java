package io.coppice.core.aggregate;

import io.coppice.core.type.DataType;
import io.coppice.core.vector.VectorBuilder;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.stream.IntStream;

/// `histogram(n)(x)`. It starts with a point for each value, and joins the two neighbours that are
/// nearest for their weight until n are left. A bin reaches halfway to the next point.
final class Bins {
    private static final int MOST_BINS = 250;

    private record Gap(double cost, int left, int version) {}

    private final double[] means;
    private final double[] weights;
    private final int[] next;
    private final int[] previous;
    private final int[] versions;
    private final Queue<Gap> gaps =
            new PriorityQueue<>(Comparator.comparingDouble(Gap::cost).thenComparingInt(Gap::left));

    private Bins(GroupRows tally) {
        means = IntStream.range(0, tally.size()).mapToDouble(row -> tally.real(0, row)).toArray();
        weights =
                IntStream.range(0, tally.size())
                        .mapToDouble(row -> (double) tally.weight(row))
                        .toArray();
        next = IntStream.rangeClosed(1, tally.size()).toArray();
        previous = IntStream.range(-1, tally.size()).toArray();
        versions = new int[tally.size()];
        IntStream.range(0, tally.size()).forEach(this::measure);
    }

    static Recipe of(AggregateCallSite call) {
        DataType type = call.number();
        int most = (int) call.requiredParameter("the number of bins", 1, MOST_BINS);
        return GroupRows.tallied(
                List.of(DataType.FLOAT64),
                (arguments, _, scratch) ->
                        List.of(
                                Quantiles.floats(
                                        type,
                                        arguments[0],
                                        value -> Double.isFinite(value) ? value : Double.NaN,
                                        scratch)),
                false,
                1,
                DataType.array(DataType.tuple(Collections.nCopies(3, DataType.FLOAT64))),
                (tally, out) -> {
                    if (tally.size() > 0) {
                        new Bins(tally)
                                .append(
                                        most,
                                        tally.real(0, 0),
                                        tally.real(0, tally.size() - 1),
                                        out.child(0));
                    }
                    out.endRow();
                });
    }

    private void measure(int point) {
        if (point >= 0 && next[point] < means.length) {
            gaps.add(
                    new Gap(
                            (means[next[point]] - means[point])
                                    * (weights[point] + weights[next[point]]),
                            point,
                            ++versions[point]));
        } else if (point >= 0) {
            versions[point]++;
        }
    }

    private void append(int most, double least, double greatest, VectorBuilder out) {
        for (int left = means.length; left > most; ) {
            Gap gap = gaps.remove();
            if (gap.version == versions[gap.left]) {
                int point = gap.left;
                int gone = next[point];
                means[point] +=
                        weights[gone]
                                * (means[gone] - means[point])
                                / (weights[point] + weights[gone]);
                weights[point] += weights[gone];
                versions[gone]++;
                next[point] = next[gone];
                previous[next[gone]] = point;
                measure(point);
                measure(previous[point]);
                left--;
            }
        }
        for (int point = 0; point < means.length; point = next[point]) {
            int below = previous[point];
            int above = next[point] < means.length ? next[point] : -1;
            GroupRows.appendFloats(
                    out,
                    below < 0 ? least : (means[below] + means[point]) / 2,
                    above < 0 ? greatest : (means[point] + means[above]) / 2,
                    (heightTowards(point, below) + heightTowards(point, above)) / 2);
        }
    }

    private double heightTowards(int point, int neighbour) {
        return neighbour < 0 ? weights[point] : (weights[neighbour] + 3 * weights[point]) / 4;
    }
}
