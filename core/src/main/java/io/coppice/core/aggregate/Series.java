package io.coppice.core.aggregate;

import static io.coppice.core.aggregate.AggregateFunction.aggregate;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Lane;
import io.coppice.core.vector.VectorBuilder;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/// The aggregates of a series of points or of intervals.
final class Series {
    private static final String BARS = " ▁▂▃▄▅▆▇█";

    private Series() {}

    static List<AggregateFunction> all() {
        return List.of(
                aggregate(
                        "deltaSum",
                        1,
                        1,
                        "The sum of the rises from each value to the next.",
                        call ->
                                GroupRows.collected(
                                        List.of(call.number()),
                                        GroupRows.Input.AS_GIVEN,
                                        0,
                                        call.first(),
                                        (rows, out) -> rises(rows, 0, out))),
                aggregate(
                        "deltaSumTimestamp",
                        2,
                        2,
                        "The same in the order of the second argument.",
                        call ->
                                GroupRows.collected(
                                        call.numbers(0, 2, true).reversed(),
                                        (arguments, _, _) -> List.of(arguments).reversed(),
                                        1,
                                        call.first(),
                                        (rows, out) -> rises(rows, 1, out))),
                aggregate(
                        "boundingRatio",
                        2,
                        2,
                        "The slope from the point with the least first argument to that with the greatest.",
                        call ->
                                Running.of(
                                        call,
                                        true,
                                        new Ends(),
                                        DataType.FLOAT64,
                                        (ends, at, out) ->
                                                out.appendDouble(
                                                        (ends[at + 4] - ends[at + 2])
                                                                / (ends[at + 3] - ends[at + 1])))),
                aggregate(
                        "exponentialMovingAverage",
                        2,
                        2,
                        "`exponentialMovingAverage(halfLife)(x, time)`: the mean in which a value's weight halves in that time.",
                        Series::smoothed),
                aggregate(
                        "intervalLengthSum",
                        2,
                        2,
                        "The length of the union of the intervals.",
                        Series::covered),
                aggregate(
                        "maxIntersections",
                        2,
                        2,
                        "The most intervals that overlap anywhere.",
                        call -> overlaps(call, false)),
                aggregate(
                        "maxIntersectionsPosition",
                        2,
                        2,
                        "Where they first do.",
                        call -> overlaps(call, true)),
                aggregate(
                        "largestTriangleThreeBuckets lttb",
                        2,
                        2,
                        "`lttb(n)(x, y)`: n of the points, which keep the shape of the series.",
                        Series::thinned),
                aggregate(
                        "sparkbar",
                        2,
                        2,
                        "`sparkbar(width[, from, to])(x, y)`: a bar chart as text.",
                        Series::bars));
    }

    private static void rises(GroupRows rows, int column, VectorBuilder out) {
        IntStream rising =
                IntStream.range(1, rows.size())
                        .filter(row -> rows.compare(column, row, row - 1) > 0);
        if (out.type().isFloat()) {
            Quantiles.append(
                    rising.mapToDouble(row -> rows.real(column, row) - rows.real(column, row - 1))
                            .reduce(0, Double::sum),
                    out);
            return;
        }
        BigInteger sum =
                rising.mapToObj(row ->
                                rows.exact(column, row).subtract(rows.exact(column, row - 1)))
                        .reduce(BigInteger.ZERO, BigInteger::add);
        if (out.type().isInteger()
                && sum.bitLength() > out.type().bits() - (out.type().isSignedInteger() ? 1 : 0)) {
            throw new CoppiceException(
                    ErrorCode.DECIMAL_OVERFLOW,
                    "The sum of the rises does not fit "
                            + out.type()
                            + ". Cast the values to a wider type");
        }
        GroupRows.appendExact(sum, out);
    }

    /// Whether there is a point, and the leftmost and the rightmost.
    private record Ends() implements Running.Rule {
        @Override
        public int width() {
            return 5;
        }

        @Override
        public void ofRow(double[][] arguments, int row, double[] state) {
            state[0] = 1;
            for (int i = 1; i < 5; i++) {
                state[i] = arguments[(i + 1) % 2][row];
            }
        }

        @Override
        public void combine(double[] states, int at, double[] other, int from) {
            if (other[from] != 0 && (states[at] == 0 || other[from + 1] < states[at + 1])) {
                System.arraycopy(other, from + 1, states, at + 1, 2);
            }
            if (other[from] != 0 && (states[at] == 0 || other[from + 3] > states[at + 3])) {
                System.arraycopy(other, from + 3, states, at + 3, 2);
            }
            states[at] = Math.max(states[at], other[from]);
        }
    }

    /// A sum of decayed values, and the time up to which they have decayed.
    private record Decayed(double halfLife) implements Running.Rule {
        @Override
        public int width() {
            return 2;
        }

        @Override
        public void ofRow(double[][] arguments, int row, double[] state) {
            state[0] = arguments[0][row];
            state[1] = arguments[1][row];
        }

        @Override
        public void combine(double[] states, int at, double[] other, int from) {
            double time = Math.max(states[at + 1], other[from + 1]);
            states[at] =
                    states[at] * Math.pow(2, (states[at + 1] - time) / halfLife)
                            + other[from] * Math.pow(2, (other[from + 1] - time) / halfLife);
            states[at + 1] = time;
        }
    }

    private static Recipe smoothed(AggregateCallSite call) {
        double halfLife =
                call.requiredParameter("the half-life", Double.MIN_NORMAL, Double.MAX_VALUE);
        return Running.of(
                call,
                false,
                new Decayed(halfLife),
                DataType.FLOAT64,
                (states, at, out) ->
                        out.appendDouble(states[at] * (1 - Math.pow(2, -1 / halfLife))));
    }

    private static Recipe covered(AggregateCallSite call) {
        boolean floats = call.numbers(0, 2, true).stream().anyMatch(DataType::isFloat);
        call.check(
                floats
                        || call.arguments().stream()
                                .allMatch(type ->
                                        type.lane() == Lane.LONG
                                                && type.scale() == call.first().scale()),
                "two values of one type");
        return GroupRows.collected(
                call.arguments(),
                GroupRows.Input.AS_GIVEN,
                0,
                floats ? DataType.FLOAT64 : DataType.UINT64,
                (rows, out) -> {
                    List<BigDecimal[]> intervals =
                            IntStream.range(0, rows.size())
                                    .filter(row ->
                                            Double.isFinite(rows.real(0, row) - rows.real(1, row)))
                                    .mapToObj(row ->
                                            IntStream.range(0, 2)
                                                    .mapToObj(end ->
                                                            floats
                                                                    ? new BigDecimal(
                                                                            rows.real(end, row))
                                                                    : new BigDecimal(
                                                                            rows.exact(end, row)))
                                                    .sorted()
                                                    .toArray(BigDecimal[]::new))
                                    .sorted(Comparator.comparing(ends -> ends[0]))
                                    .toList();
                    BigDecimal sum = BigDecimal.ZERO;
                    BigDecimal reached = null;
                    for (BigDecimal[] ends : intervals) {
                        BigDecimal from = reached == null ? ends[0] : reached.max(ends[0]);
                        reached = from.max(ends[1]);
                        sum = sum.add(reached.subtract(from));
                    }
                    if (floats) {
                        out.appendDouble(sum.doubleValue());
                    } else {
                        out.appendLong(sum.longValue());
                    }
                });
    }

    /// An interval has its start, and not its end.
    private static Recipe overlaps(AggregateCallSite call, boolean givesPlace) {
        return GroupRows.collected(
                call.numbers(0, 2, true),
                GroupRows.Input.AS_GIVEN,
                1,
                givesPlace ? call.first() : DataType.UINT64,
                (rows, out) -> {
                    int[] byEnd = rows.orderBy(1, false);
                    int most = 0;
                    int place = -1;
                    for (int row = 0, ended = 0; row < rows.size(); row++) {
                        while (ended < byEnd.length
                                && rows.real(1, byEnd[ended]) <= rows.real(0, row)) {
                            ended++;
                        }
                        place = row + 1 - ended > most ? row : place;
                        most = Math.max(most, row + 1 - ended);
                    }
                    if (!givesPlace) {
                        out.appendLong(most);
                    } else if (place < 0) {
                        out.appendDefault();
                    } else {
                        rows.copy(0, place, out);
                    }
                });
    }

    /// Between the first point and the last, each bucket gives the point that makes the largest
    /// triangle with the point before and the mean of the next bucket.
    private static Recipe thinned(AggregateCallSite call) {
        int wanted = (int) call.requiredParameter("the number of points", 0, Integer.MAX_VALUE);
        List<DataType> given = call.numbers(0, 2, true);
        List<DataType> shown =
                given.stream().map(type -> type.isNumber() ? DataType.FLOAT64 : type).toList();
        return GroupRows.collected(
                given,
                GroupRows.Input.AS_GIVEN,
                1,
                DataType.array(DataType.tuple(shown)),
                (rows, out) -> {
                    int size = rows.size();
                    double width = (size - 2.0) / (wanted - 2);
                    for (int bucket = 0, last = 0; bucket < Math.min(wanted, size); bucket++) {
                        last =
                                size <= wanted || bucket == 0
                                        ? bucket
                                        : bucket == wanted - 1
                                                ? size - 1
                                                : corner(
                                                        rows,
                                                        last,
                                                        1 + (int) ((bucket - 1) * width),
                                                        1 + (int) (bucket * width),
                                                        Math.min(
                                                                size,
                                                                1 + (int) ((bucket + 1) * width)));
                        for (int axis = 0; axis < 2; axis++) {
                            if (given.get(axis).isNumber()) {
                                out.child(0).child(axis).appendDouble(rows.real(axis, last));
                            } else {
                                rows.copy(axis, last, out.child(0).child(axis));
                            }
                        }
                        out.child(0).endRow();
                    }
                    out.endRow();
                });
    }

    private static double mean(GroupRows rows, int column, int from, int to) {
        return IntStream.range(from, to)
                .mapToDouble(row -> rows.real(column, row))
                .average()
                .orElse(0);
    }

    private static int corner(GroupRows rows, int before, int from, int to, int nextEnd) {
        double x = mean(rows, 0, to, nextEnd) - rows.real(0, before);
        double y = mean(rows, 1, to, nextEnd) - rows.real(1, before);
        int best = from;
        double largest = -1;
        for (int row = from; row < to; row++) {
            double area =
                    Math.abs(
                            (rows.real(0, row) - rows.real(0, before)) * y
                                    - (rows.real(1, row) - rows.real(1, before)) * x);
            best = area > largest ? row : best;
            largest = Math.max(largest, area);
        }
        return best;
    }

    /// A bar is the mean of its keys' sums.
    private static Recipe bars(AggregateCallSite call) {
        int width = (int) call.requiredParameter("the width", 2, 1024);
        double first = call.parameter(Double.NaN, -Double.MAX_VALUE, Double.MAX_VALUE);
        double last = call.parameter(Double.NaN, -Double.MAX_VALUE, Double.MAX_VALUE);
        Recipe sum = Sums.sum(call.numbers(1, 2, false).getFirst());
        List<DataType> columns = List.of(call.numberOrTime(), sum.type());
        return GroupRows.recipe(
                DataType.STRING,
                GroupRows.Input.AS_GIVEN,
                () ->
                        new Subgroups(
                                columns.subList(0, 1),
                                List.of(sum),
                                GroupRows.finisher(
                                        columns,
                                        1,
                                        DataType.STRING,
                                        (rows, out) -> {
                                            double[] heights = new double[width];
                                            double[] keys = new double[width];
                                            for (int row = 0; row < rows.size(); row++) {
                                                double from =
                                                        Double.isNaN(last)
                                                                ? rows.real(0, 0)
                                                                : first;
                                                double place =
                                                        (rows.real(0, row) - from)
                                                                / ((Double.isNaN(last)
                                                                                ? rows.real(
                                                                                        0,
                                                                                        rows.size()
                                                                                                - 1)
                                                                                : last)
                                                                        - from
                                                                        + 1)
                                                                * width;
                                                if (place >= 0 && place < width) {
                                                    heights[(int) place] +=
                                                            (rows.real(1, row)
                                                                            - heights[(int) place])
                                                                    / ++keys[(int) place];
                                                }
                                            }
                                            double tallest =
                                                    DoubleStream.of(heights).max().orElse(0);
                                            out.appendString(
                                                    tallest <= 0
                                                            ? ""
                                                            : DoubleStream.of(heights)
                                                                    .mapToObj(height ->
                                                                            String.valueOf(
                                                                                    BARS.charAt(
                                                                                            height
                                                                                                            > 0
                                                                                                    ? 1
                                                                                                            + (int)
                                                                                                                    (height
                                                                                                                            * 7
                                                                                                                            / tallest)
                                                                                                    : 0)))
                                                                    .collect(Collectors.joining()));
                                        })));
    }
}
