package io.coppice.core.aggregate;

import static io.coppice.core.aggregate.AggregateFunction.aggregate;

import io.coppice.core.type.DataType;
import io.coppice.core.vector.VectorBuilder;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.numbers.gamma.Erfc;

/// The statistics that go by the ranks of all values.
final class RankTests {
    private RankTests() {}

    static List<AggregateFunction> all() {
        return List.of(
                aggregate(
                        "rankCorr",
                        2,
                        2,
                        "Spearman's correlation of ranks.",
                        call ->
                                GroupRows.collected(
                                        call.numbers(0, 2, false),
                                        GroupRows.Input.AS_GIVEN,
                                        0,
                                        DataType.FLOAT64,
                                        RankTests::spearman)),
                aggregate(
                        "mannWhitneyUTest",
                        2,
                        2,
                        "`mannWhitneyUTest[(alternative, continuity)](x, sample)`: Mann and Whitney's test of two samples, numbered 0 and 1.",
                        RankTests::mannWhitney));
    }

    /// Equal values share the mean of their ranks. It returns the sum of `t^3 - t` over such ties.
    private static double rank(GroupRows rows, int column, double[] ranks) {
        int[] order = rows.orderBy(column, false);
        double ties = 0;
        for (int from = 0, to = 0; from < order.length; from = to) {
            while (to < order.length && rows.compare(column, order[from], order[to]) == 0) {
                to++;
            }
            for (int at = from; at < to; at++) {
                ranks[order[at]] = (from + to + 1) / 2.0;
            }
            ties += Math.pow(to - from, 3) - (to - from);
        }
        return ties;
    }

    private static void spearman(GroupRows rows, VectorBuilder out) {
        double[] first = new double[rows.size()];
        double[] second = new double[rows.size()];
        double _ = rank(rows, 0, first) + rank(rows, 1, second);
        double count = rows.size();
        double squares =
                IntStream.range(0, rows.size())
                        .mapToDouble(row -> Math.pow(first[row] - second[row], 2))
                        .sum();
        out.appendDouble(1 - 6 * squares / (count * (count * count - 1)));
    }

    private static Recipe mannWhitney(AggregateCallSite call) {
        String alternative = call.textParameter().orElse("two-sided");
        if (!alternative.matches("two-sided|greater|less")) {
            throw call.badParameter("takes 'two-sided', 'greater' or 'less' as its alternative");
        }
        double continuity = call.parameter(1, 0, Double.MAX_VALUE) == 0 ? 0 : 0.5;
        return GroupRows.collected(
                call.numbers(0, 2, false),
                GroupRows.Input.AS_GIVEN,
                0,
                GroupRows.floats("u_statistic", "p_value"),
                (rows, out) -> {
                    double[] ranks = new double[rows.size()];
                    double count = rows.size();
                    double spread = 1 - rank(rows, 0, ranks) / (count * count * count - count);
                    DoubleSummaryStatistics first =
                            IntStream.range(0, rows.size())
                                    .filter(row -> rows.real(1, row) == 0)
                                    .mapToDouble(row -> ranks[row])
                                    .summaryStatistics();
                    double size = (double) first.getCount();
                    double pairs = size * (count - size);
                    double wins = first.getSum() - size * (size + 1) / 2;
                    double u =
                            alternative.equals("greater")
                                    ? wins
                                    : alternative.equals("less")
                                            ? pairs - wins
                                            : Math.max(wins, pairs - wins);
                    double z =
                            (u - pairs / 2 - continuity)
                                    / Math.sqrt(spread * pairs * (count + 1) / 12);
                    GroupRows.appendFloats(
                            out,
                            wins,
                            alternative.equals("two-sided")
                                    ? Erfc.value(Math.abs(z) / Math.sqrt(2))
                                    : Erfc.value(z / Math.sqrt(2)) / 2);
                });
    }
}
