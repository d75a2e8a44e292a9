package io.coppice.core.aggregate;

import static io.coppice.core.aggregate.AggregateFunction.aggregate;

import io.coppice.core.type.DataType;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.ToDoubleFunction;
import java.util.function.ToIntFunction;

/// The aggregates that go by how often each value occurs. They count exactly, and so keep every
/// distinct value.
final class Frequencies {
    private static final int MOST_TOP = 0xFF_FFFF;

    private Frequencies() {}

    static List<AggregateFunction> all() {
        return List.of(
                aggregate(
                        "topK",
                        1,
                        1,
                        "`topK(n)(x)`: the n most frequent values, 10 by default.",
                        call -> top(call, false)),
                aggregate(
                        "topKWeighted",
                        2,
                        2,
                        "`topKWeighted(n)(x, weight)`: the n values with the greatest weights.",
                        call -> top(call, false)),
                aggregate(
                        "approx_top_k approx_top_count",
                        1,
                        1,
                        "As `topK`, each value with its count.",
                        call -> top(call, true)),
                aggregate(
                        "approx_top_sum",
                        2,
                        2,
                        "As `topKWeighted`, each value with its weight.",
                        call -> top(call, true)),
                aggregate(
                        "anyHeavy",
                        1,
                        1,
                        "The most frequent value.",
                        call ->
                                one(
                                        call,
                                        call.first(),
                                        tally ->
                                                tally.size() == 0
                                                        ? -1
                                                        : tally.orderBy(1, true)[0])),
                aggregate(
                        "singleValueOrNull",
                        1,
                        1,
                        "The value if there is just one distinct, and else NULL.",
                        call ->
                                one(
                                        call,
                                        call.first().withNullable(true),
                                        tally -> tally.size() == 1 ? 0 : -1)),
                aggregate(
                        "uniqUpTo",
                        1,
                        Integer.MAX_VALUE,
                        "`uniqUpTo(n)(x)`: the number of distinct values, or n + 1 if there are more.",
                        Frequencies::upTo),
                aggregate(
                        "entropy",
                        1,
                        Integer.MAX_VALUE,
                        "Shannon's entropy of the values, in bits.",
                        call -> ofTally(call, Frequencies::entropy)),
                aggregate(
                        "cramersV",
                        2,
                        2,
                        "Cramér's V: how closely two columns are associated.",
                        call ->
                                association(
                                        call,
                                        table ->
                                                Math.sqrt(
                                                        table.phiSquared
                                                                / (Math.min(
                                                                                table.rows,
                                                                                table.columns)
                                                                        - 1)))),
                aggregate(
                        "cramersVBiasCorrected",
                        2,
                        2,
                        "Cramér's V with Bergsma's correction.",
                        call -> association(call, Frequencies::corrected)),
                aggregate(
                        "contingency",
                        2,
                        2,
                        "Pearson's contingency coefficient.",
                        call ->
                                association(
                                        call,
                                        table ->
                                                Math.sqrt(
                                                        table.phiSquared
                                                                / (table.phiSquared + 1)))),
                aggregate(
                        "theilsU",
                        2,
                        2,
                        "Theil's U: how much the second column tells of the first.",
                        call -> association(call, Crossing::uncertainty)));
    }

    private static Recipe top(AggregateCallSite call, boolean alwaysCounts) {
        int most = (int) call.parameter(10, 1, MOST_TOP);
        // This only tunes ClickHouse's estimate.
        double _ = call.parameter(3, 0, Double.MAX_VALUE);
        boolean counts = call.textParameter().isPresent() || alwaysCounts;
        boolean weighted = call.arguments().size() == 2;
        call.check(
                !weighted || call.arguments().getLast().isInteger(),
                "a whole number as its weight");
        return GroupRows.tallied(
                List.of(call.first()),
                GroupRows.Input.AS_GIVEN,
                weighted,
                0,
                DataType.array(
                        counts
                                ? DataType.tuple(
                                        List.of(call.first(), DataType.UINT64, DataType.UINT64),
                                        List.of("item", "count", "error"))
                                : call.first()),
                (tally, out) -> {
                    for (int row : heaviest(tally, most)) {
                        tally.copy(0, row, counts ? out.child(0).child(0) : out.child(0));
                        if (counts) {
                            out.child(0).child(1).appendLong(tally.weight(row));
                            out.child(0).child(2).appendLong(0);
                            out.child(0).endRow();
                        }
                    }
                    out.endRow();
                });
    }

    /// Of equally heavy rows, the earlier comes first.
    private static List<Integer> heaviest(GroupRows tally, int most) {
        Comparator<Integer> order =
                (a, b) ->
                        tally.weight(a) != tally.weight(b)
                                ? Long.compareUnsigned(tally.weight(b), tally.weight(a))
                                : a - b;
        Queue<Integer> best = new PriorityQueue<>(order.reversed());
        for (int row = 0; row < tally.size(); row++) {
            if (best.size() < most
                    || Long.compareUnsigned(tally.weight(row), tally.weight(best.element())) > 0) {
                best.add(row);
            }
            if (best.size() > most) {
                best.remove();
            }
        }
        return best.stream().sorted(order).toList();
    }

    /// @param choice gives a row, or -1 for none
    private static Recipe one(
            AggregateCallSite call, DataType type, ToIntFunction<GroupRows> choice) {
        return GroupRows.tallied(
                call.arguments(),
                GroupRows.Input.AS_GIVEN,
                false,
                0,
                type,
                (tally, out) -> {
                    int row = choice.applyAsInt(tally);
                    if (row < 0) {
                        out.appendDefault();
                    } else {
                        tally.copy(0, row, out);
                    }
                });
    }

    private static Recipe upTo(AggregateCallSite call) {
        long most = (long) call.parameter(5, 0, 100);
        Recipe counted =
                GroupRows.tallied(
                        call.arguments(),
                        GroupRows.Input.AS_GIVEN,
                        false,
                        0,
                        DataType.UINT64,
                        (tally, out) -> out.appendLong(Math.min(tally.size(), most + 1)));
        return counted.neverNull();
    }

    private static Recipe ofTally(AggregateCallSite call, ToDoubleFunction<GroupRows> figure) {
        return GroupRows.tallied(
                call.arguments(),
                GroupRows.Input.AS_GIVEN,
                false,
                0,
                DataType.FLOAT64,
                (tally, out) -> out.appendDouble(figure.applyAsDouble(tally)));
    }

    private static double entropy(GroupRows tally) {
        double total = (double) tally.totalWeight();
        double entropy = 0;
        for (int row = 0; row < tally.size(); row++) {
            double share = (double) tally.weight(row) / total;
            entropy -= share * (Math.log(share) / Math.log(2));
        }
        return entropy;
    }

    /// What the measures of association need of a table of two columns' counts.
    private record Crossing(
            double count, int rows, int columns, double phiSquared, double uncertainty) {}

    private static Recipe association(AggregateCallSite call, ToDoubleFunction<Crossing> measure) {
        return ofTally(
                call,
                tally -> {
                    double count = (double) tally.totalWeight();
                    double[][] margins = new double[2][tally.size()];
                    int rows = margins(tally, 0, margins[0]);
                    int columns = margins(tally, 1, margins[1]);
                    double squares = 0;
                    double entropy = 0;
                    double left = 0;
                    for (int cell = 0; cell < tally.size(); cell++) {
                        double own = (double) tally.weight(cell);
                        squares += own * own / (margins[0][cell] * margins[1][cell]);
                        entropy += own * Math.log(margins[0][cell] / count);
                        left += own * Math.log(own / margins[1][cell]);
                    }
                    return count < 2
                            ? Double.NaN
                            : measure.applyAsDouble(
                                    new Crossing(
                                            count,
                                            rows,
                                            columns,
                                            Math.max(0, squares - 1),
                                            1 - left / entropy));
                });
    }

    /// Gives each cell the count of its value in a column, and returns how many values there are.
    private static int margins(GroupRows tally, int column, double[] margins) {
        int[] order = tally.orderBy(column, false);
        int values = 0;
        for (int from = 0, to = 0; from < order.length; from = to, values++) {
            double sum = 0;
            for (; to < order.length && tally.compare(column, order[from], order[to]) == 0; to++) {
                sum += (double) tally.weight(order[to]);
            }
            for (int at = from; at < to; at++) {
                margins[order[at]] = sum;
            }
        }
        return values;
    }

    private static double corrected(Crossing table) {
        double rows = table.rows - 1.0;
        double columns = table.columns - 1.0;
        double freedom = table.count - 1;
        return Math.sqrt(
                Math.max(0, table.phiSquared - rows * columns / freedom)
                        / Math.min(
                                rows - rows * rows / freedom,
                                columns - columns * columns / freedom));
    }
}
