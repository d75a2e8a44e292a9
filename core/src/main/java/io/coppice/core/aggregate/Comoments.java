package io.coppice.core.aggregate;

import static io.coppice.core.aggregate.AggregateFunction.aggregate;

import io.coppice.core.type.DataType;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.TupleVector;
import io.coppice.core.vector.Vector;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntToDoubleFunction;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.numbers.gamma.Erfc;
import org.apache.commons.numbers.gamma.InverseErfc;
import org.apache.commons.numbers.gamma.RegularizedBeta;

/// Correlation, regression, skewness, weighted means and the tests of means. Moments are kept about
/// the running mean, which stays accurate where the values are large beside their spread.
final class Comoments {
    private Comoments() {}

    /// Of some columns: the count, each one's mean, and the sum of products for each pair.
    private record Pairs(int columns) implements Running.Rule {
        @Override
        public int width() {
            return 1 + columns + columns * columns;
        }

        @Override
        public void ofRow(double[][] arguments, int row, double[] state) {
            state[0] = 1;
            for (int i = 0; i < columns; i++) {
                state[1 + i] = arguments[i][row];
            }
            Arrays.fill(state, 1 + columns, width(), 0);
        }

        @Override
        public void combine(double[] states, int at, double[] other, int from) {
            if (other[from] == 0) {
                return;
            }
            double share = other[from] / (states[at] + other[from]);
            for (int i = 0, pair = 1 + columns; i < columns; i++) {
                double distance = (other[from + 1 + i] - states[at + 1 + i]) * states[at] * share;
                for (int j = 0; j < columns; j++, pair++) {
                    states[at + pair] +=
                            other[from + pair]
                                    + distance * (other[from + 1 + j] - states[at + 1 + j]);
                }
            }
            for (int i = 1; i <= columns; i++) {
                states[at + i] += (other[from + i] - states[at + i]) * share;
            }
            states[at] += other[from];
        }

        double products(double[] states, int at, int i, int j) {
            return states[at + 1 + columns + i * columns + j];
        }
    }

    private enum Measure {
        CORRELATION,
        POPULATION,
        SAMPLE;

        double of(Pairs pairs, double[] states, int at, int i, int j) {
            double freedom = states[at] - (this == POPULATION ? 0 : 1);
            return freedom <= 0
                    ? Double.NaN
                    : pairs.products(states, at, i, j)
                            / (this == CORRELATION
                                    ? Math.sqrt(
                                            pairs.products(states, at, i, i)
                                                    * pairs.products(states, at, j, j))
                                    : freedom);
        }
    }

    /// Of one column: the count, the mean, and the sums of the second to fourth powers about it.
    private record Powers() implements Running.Rule {
        @Override
        public int width() {
            return 5;
        }

        @Override
        public void ofRow(double[][] arguments, int row, double[] state) {
            state[0] = 1;
            state[1] = arguments[0][row];
            Arrays.fill(state, 2, 5, 0);
        }

        @Override
        public void combine(double[] states, int at, double[] other, int from) {
            double a = states[at];
            double b = other[from];
            if (b == 0) {
                return;
            }
            double n = a + b;
            double d = (other[from + 1] - states[at + 1]) / n;
            double cross = d * d * n * a * b;
            states[at + 4] +=
                    other[from + 4]
                            + cross * d * d * (a * a - a * b + b * b)
                            + 6 * d * d * (a * a * other[from + 2] + b * b * states[at + 2])
                            + 4 * d * (a * other[from + 3] - b * states[at + 3]);
            states[at + 3] +=
                    other[from + 3]
                            + cross * d * (a - b)
                            + 3 * d * (a * other[from + 2] - b * states[at + 2]);
            states[at + 2] += other[from + 2] + cross;
            states[at + 1] += d * b;
            states[at] = n;
        }
    }

    /// Of a value in each of two samples: the count, the mean and the sum of squares.
    private record Samples() implements Running.Rule {
        private static final Pairs EACH = new Pairs(1);

        @Override
        public int width() {
            return 6;
        }

        @Override
        public void ofRow(double[][] arguments, int row, double[] state) {
            int own = arguments[1][row] == 0 ? 0 : 3;
            Arrays.fill(state, 0);
            state[own] = 1;
            state[own + 1] = arguments[0][row];
        }

        @Override
        public void combine(double[] states, int at, double[] other, int from) {
            EACH.combine(states, at, other, from);
            EACH.combine(states, at + 3, other, from + 3);
        }
    }

    /// A sum with what rounding has taken from it, and the sum of the weights or else the count.
    private record Weighted() implements Running.Rule {
        @Override
        public int width() {
            return 3;
        }

        @Override
        public void ofRow(double[][] arguments, int row, double[] state) {
            state[2] = arguments.length > 1 ? arguments[1][row] : 1;
            state[0] = arguments[0][row] * state[2];
            state[1] = 0;
        }

        @Override
        public void combine(double[] states, int at, double[] other, int from) {
            double sum = states[at] + other[from];
            double taken = sum - states[at];
            states[at + 1] +=
                    other[from + 1]
                            + (Double.isFinite(sum)
                                    ? (states[at] - (sum - taken)) + (other[from] - taken)
                                    : 0);
            states[at] = sum;
            states[at + 2] += other[from + 2];
        }
    }

    static List<AggregateFunction> all() {
        return List.of(
                aggregate(
                        "corr corrStable",
                        2,
                        2,
                        "Pearson's correlation.",
                        call -> paired(call, Measure.CORRELATION)),
                aggregate(
                        "covarPop covar_pop covarPopStable",
                        2,
                        2,
                        "The covariance of a population.",
                        call -> paired(call, Measure.POPULATION)),
                aggregate(
                        "covarSamp covar_samp covarSampStable",
                        2,
                        2,
                        "The covariance of a sample.",
                        call -> paired(call, Measure.SAMPLE)),
                aggregate(
                        "corrMatrix",
                        1,
                        100,
                        "`corr` of each pair of the arguments.",
                        call -> matrix(call, Measure.CORRELATION)),
                aggregate(
                        "covarPopMatrix",
                        1,
                        100,
                        "`covarPop` of each pair of the arguments.",
                        call -> matrix(call, Measure.POPULATION)),
                aggregate(
                        "covarSampMatrix",
                        1,
                        100,
                        "`covarSamp` of each pair of the arguments.",
                        call -> matrix(call, Measure.SAMPLE)),
                aggregate(
                        "simpleLinearRegression",
                        2,
                        2,
                        "The slope `k` and the intercept `b` of the line of least squares.",
                        Comoments::line),
                aggregate(
                        "skewPop",
                        1,
                        1,
                        "The skewness of a population.",
                        call -> shape(call, 3, 0)),
                aggregate("skewSamp", 1, 1, "The skewness of a sample.", call -> shape(call, 3, 1)),
                aggregate(
                        "kurtPop",
                        1,
                        1,
                        "The kurtosis of a population.",
                        call -> shape(call, 4, 0)),
                aggregate("kurtSamp", 1, 1, "The kurtosis of a sample.", call -> shape(call, 4, 1)),
                aggregate(
                        "avgWeighted",
                        2,
                        2,
                        "The mean of the first argument, with the second as its weight.",
                        call ->
                                Running.of(
                                        call,
                                        false,
                                        new Weighted(),
                                        DataType.FLOAT64,
                                        (states, at, out) ->
                                                out.appendDouble(
                                                        (states[at] + states[at + 1])
                                                                / states[at + 2]))),
                aggregate(
                        "sumKahan",
                        1,
                        1,
                        "`sum`, with a correction for the rounding of floats.",
                        call ->
                                call.first().isFloat()
                                        ? Running.of(
                                                call,
                                                false,
                                                new Weighted(),
                                                DataType.FLOAT64,
                                                (states, at, out) ->
                                                        out.appendDouble(
                                                                states[at] + states[at + 1]))
                                        : Sums.sum(call.number())),
                aggregate(
                        "sumCount",
                        1,
                        1,
                        "The sum and the count, in a tuple.",
                        Comoments::sumCount),
                aggregate(
                        "studentTTest",
                        2,
                        2,
                        "`studentTTest[(confidence)](x, sample)`: Student's t-test of two samples, numbered 0 and 1.",
                        call -> tTest(call, true)),
                aggregate(
                        "welchTTest",
                        2,
                        2,
                        "The same by Welch's test, for unequal variances.",
                        call -> tTest(call, false)),
                aggregate(
                        "meanZTest",
                        2,
                        2,
                        "`meanZTest(variance, variance, confidence)(x, sample)`: the z-test of two samples' means.",
                        Comoments::zTest),
                aggregate(
                        "analysisOfVariance anova",
                        2,
                        2,
                        "`analysisOfVariance(x, sample)`: the F-test of several samples' means.",
                        Comoments::anova));
    }

    private static Recipe paired(AggregateCallSite call, Measure measure) {
        Pairs pairs = new Pairs(2);
        return Running.of(
                call,
                false,
                pairs,
                DataType.FLOAT64,
                (states, at, out) -> out.appendDouble(measure.of(pairs, states, at, 0, 1)));
    }

    private static Recipe matrix(AggregateCallSite call, Measure measure) {
        Pairs pairs = new Pairs(call.arguments().size());
        return Running.of(
                call,
                false,
                pairs,
                DataType.array(DataType.array(DataType.FLOAT64)),
                (states, at, out) -> {
                    for (int i = 0; i < pairs.columns; i++) {
                        for (int j = 0; j < pairs.columns; j++) {
                            out.child(0).child(0).appendDouble(measure.of(pairs, states, at, i, j));
                        }
                        out.child(0).endRow();
                    }
                    out.endRow();
                });
    }

    private static Recipe line(AggregateCallSite call) {
        Pairs pairs = new Pairs(2);
        return Running.of(
                call,
                false,
                pairs,
                GroupRows.floats("k", "b"),
                (states, at, out) -> {
                    double slope =
                            pairs.products(states, at, 0, 1) / pairs.products(states, at, 0, 0);
                    GroupRows.appendFloats(out, slope, states[at + 2] - slope * states[at + 1]);
                });
    }

    private static Recipe shape(AggregateCallSite call, int power, int lostFreedom) {
        return Running.of(
                call,
                false,
                new Powers(),
                DataType.FLOAT64,
                (states, at, out) ->
                        out.appendDouble(
                                states[at + power]
                                        / states[at]
                                        / Math.pow(
                                                states[at + 2] / (states[at] - lostFreedom),
                                                power / 2.0)));
    }

    private static Recipe sumCount(AggregateCallSite call) {
        Recipe sum = Sums.sum(call.number());
        return new Recipe(
                DataType.tuple(List.of(sum.type(), DataType.UINT64)),
                Summary.Need.ROWS_THEMSELVES,
                false,
                () ->
                        new Counted(sum.accumulators().get()) {
                            @Override
                            public Vector finish(int from, int count, Scratch scratch) {
                                return new TupleVector(
                                        List.of(
                                                inner.finish(from, count, scratch).flat(scratch),
                                                counts.finish(from, count, scratch)),
                                        count,
                                        null);
                            }
                        });
    }

    /// The chance that Student's t lies further from zero than this.
    private static double beyond(double t, double freedom) {
        return Double.isNaN(t) || !(freedom > 0)
                ? Double.NaN
                : RegularizedBeta.value(freedom / (t * t + freedom), freedom / 2, 0.5);
    }

    private static double critical(double chance, double freedom) {
        double low = 0;
        double high = 1e12;
        for (int step = 0; step < 100; step++) {
            double middle = (low + high) / 2;
            low = beyond(middle, freedom) > chance ? middle : low;
            high = low == middle ? high : middle;
        }
        return low;
    }

    private static Recipe tTest(AggregateCallSite call, boolean pooled) {
        double confidence = call.parameter(Double.NaN, 0, 1);
        boolean bounded = !Double.isNaN(confidence);
        DataType type =
                bounded
                        ? GroupRows.floats(
                                "t_statistic",
                                "p_value",
                                "confidence_interval_low",
                                "confidence_interval_high")
                        : GroupRows.floats("t_statistic", "p_value");
        return Running.of(
                call,
                false,
                new Samples(),
                type,
                (states, at, out) -> {
                    double m = states[at];
                    double n = states[at + 3];
                    double first = states[at + 2] / (m - 1) / m;
                    double second = states[at + 5] / (n - 1) / n;
                    double freedom =
                            pooled
                                    ? m + n - 2
                                    : (first + second)
                                            * (first + second)
                                            / (first * first / (m - 1) + second * second / (n - 1));
                    double error =
                            Math.sqrt(
                                    pooled
                                            ? (states[at + 2] + states[at + 5])
                                                    / freedom
                                                    * (1 / m + 1 / n)
                                            : first + second);
                    double difference = states[at + 1] - states[at + 4];
                    double t = m < 2 || n < 2 || error == 0 ? Double.NaN : difference / error;
                    double reach =
                            bounded && !Double.isNaN(t)
                                    ? critical(1 - confidence, freedom) * error
                                    : Double.NaN;
                    GroupRows.appendFloats(
                            out,
                            Arrays.copyOf(
                                    new double[] {
                                        t,
                                        beyond(t, freedom),
                                        difference - reach,
                                        difference + reach
                                    },
                                    bounded ? 4 : 2));
                });
    }

    private static Recipe zTest(AggregateCallSite call) {
        double first = call.requiredParameter("the first sample's variance", 0, Double.MAX_VALUE);
        double second = call.requiredParameter("the second sample's variance", 0, Double.MAX_VALUE);
        double critical =
                Math.sqrt(2) * InverseErfc.value(1 - call.requiredParameter("a confidence", 0, 1));
        return Running.of(
                call,
                false,
                new Samples(),
                GroupRows.floats(
                        "z_statistic",
                        "p_value",
                        "confidence_interval_low",
                        "confidence_interval_high"),
                (states, at, out) -> {
                    double error =
                            states[at] == 0 || states[at + 3] == 0
                                    ? Double.NaN
                                    : Math.sqrt(first / states[at] + second / states[at + 3]);
                    double difference = states[at + 1] - states[at + 4];
                    GroupRows.appendFloats(
                            out,
                            difference / error,
                            Erfc.value(Math.abs(difference / error) / Math.sqrt(2)),
                            difference - critical * error,
                            difference + critical * error);
                });
    }

    private static Recipe anova(AggregateCallSite call) {
        call.check(call.arguments().getLast().isInteger(), "a whole number as the sample");
        List<DataType> value = List.of(call.number());
        List<Recipe> parts =
                Stream.of("count", "avg", "varPop")
                        .map(name ->
                                AggregateRegistry.recipe(
                                        AggregateRegistry.find(name), List.of(), value))
                        .toList();
        DataType type = GroupRows.floats("f_statistic", "p_value");
        List<DataType> columns =
                List.of(DataType.INT64, DataType.UINT64, DataType.FLOAT64, DataType.FLOAT64);
        return GroupRows.recipe(
                type,
                (arguments, _, _) ->
                        List.of(arguments[1], arguments[0], arguments[0], arguments[0]),
                () ->
                        new Subgroups(
                                columns.subList(0, 1),
                                parts,
                                GroupRows.finisher(
                                        columns,
                                        1,
                                        type,
                                        (samples, out) -> {
                                            ToDoubleFunction<IntToDoubleFunction> total =
                                                    term ->
                                                            IntStream.range(0, samples.size())
                                                                    .mapToDouble(row ->
                                                                            samples.real(1, row)
                                                                                    * term
                                                                                            .applyAsDouble(
                                                                                                    row))
                                                                    .sum();
                                            double count = total.applyAsDouble(_ -> 1);
                                            double mean =
                                                    total.applyAsDouble(row -> samples.real(2, row))
                                                            / count;
                                            double between = samples.size() - 1;
                                            double within = count - samples.size();
                                            double f =
                                                    total.applyAsDouble(row ->
                                                            Math.pow(
                                                                    samples.real(2, row) - mean, 2))
                                                            / between
                                                            / (total.applyAsDouble(row ->
                                                                    samples.real(3, row))
                                                                    / within);
                                            GroupRows.appendFloats(
                                                    out,
                                                    f,
                                                    Double.isFinite(f) && between > 0
                                                            ? RegularizedBeta.value(
                                                                    within / (within + between * f),
                                                                    within / 2,
                                                                    between / 2)
                                                            : Double.NaN);
                                        })));
    }
}
