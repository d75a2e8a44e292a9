package io.coppice.core.function.arithmetic;

import static io.coppice.core.function.declaration.Parameter.NUMBER;
import static io.coppice.core.function.declaration.Parameter.TEXT;
import static io.coppice.core.function.declaration.ScalarFunction.function;

import io.coppice.core.expression.Expression;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.Parameter;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.function.kernel.Inputs;
import io.coppice.core.type.DataType;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.apache.commons.numbers.gamma.Erfc;
import org.apache.commons.numbers.gamma.InverseErfc;

/// Planning and judging A/B tests.
public final class ExperimentFunctions {
    private static final Parameter EFFECT = NUMBER.named("least effect");
    private static final Parameter POWER = NUMBER.named("power");
    private static final Parameter ALPHA = NUMBER.named("alpha");
    private static final List<String> SIZE =
            List.of("minimum_sample_size", "detect_range_lower", "detect_range_upper");
    private static final List<String> VERDICT =
            List.of(
                    "z_statistic",
                    "p_value",
                    "confidence_interval_low",
                    "confidence_interval_high");

    private interface Formula {
        double[] of(Inputs in, int row);
    }

    private ExperimentFunctions() {}

    public static List<ScalarFunction> all() {
        return List.of(
                function("minSampleSizeConversion")
                        .is(
                                "The sample that shows such a change of a rate, and the range of rates that it cannot tell apart.")
                        .takes(NUMBER.named("rate"), EFFECT, POWER, ALPHA)
                        .binds(call -> tuples(call, 4, SIZE, ExperimentFunctions::forRate)),
                function("minSampleSizeContinuous", "minSampleSizeContinous")
                        .is("The same for a relative change of a mean.")
                        .takes(
                                NUMBER.named("mean"),
                                NUMBER.named("deviation"),
                                EFFECT,
                                POWER,
                                ALPHA)
                        .binds(call -> tuples(call, 5, SIZE, ExperimentFunctions::forMean)),
                function("proportionsZTest")
                        .is("The z-test of two rates, with the interval of their difference.")
                        .takes(
                                NUMBER.named("successes"),
                                NUMBER.named("successes"),
                                NUMBER.named("trials"),
                                NUMBER.named("trials"),
                                NUMBER.named("confidence"),
                                TEXT.named("pooling").constant())
                        .binds(call -> {
                            if (!call.constantText(5).matches("(un)?pooled")) {
                                throw call.badArgument(
                                        "the last argument is 'pooled' or 'unpooled'");
                            }
                            boolean pooled = call.constantText(5).equals("pooled");
                            return tuples(call, 5, VERDICT, (in, row) -> zTest(in, row, pooled));
                        }));
    }

    private static Expression tuples(
            CallSite call, int numbers, List<String> fields, Formula formula) {
        for (int i = 0; i < numbers; i++) {
            call.coerced(i, DataType.FLOAT64);
        }
        DataType type =
                DataType.tuple(Collections.nCopies(fields.size(), DataType.FLOAT64), fields);
        return call.byRow()
                .built(
                        type,
                        in ->
                                (row, out) -> {
                                    double[] values = formula.of(in, row);
                                    for (int i = 0; i < fields.size(); i++) {
                                        out.child(i)
                                                .appendDouble(
                                                        values.length == 0
                                                                ? Double.NaN
                                                                : values[i]);
                                    }
                                    out.endRow();
                                });
    }

    private static double[] forRate(Inputs in, int row) {
        double rate = in.real(0, row);
        double effect = in.real(1, row);
        double power = in.real(2, row);
        double alpha = in.real(3, row);
        if (!areShares(effect, power, alpha) || !Double.isFinite(rate)) {
            return new double[0];
        }
        double other = rate + effect;
        double mean = (rate + other) / 2;
        double root =
                quantile(1 - alpha / 2) * Math.sqrt(2 * mean * (1 - mean))
                        + quantile(power) * Math.sqrt(rate * (1 - rate) + other * (1 - other));
        return new double[] {root * root / (effect * effect), rate - effect, other};
    }

    private static double[] forMean(Inputs in, int row) {
        double mean = in.real(0, row);
        double deviation = in.real(1, row);
        double change = mean * in.real(2, row);
        double power = in.real(3, row);
        double alpha = in.real(4, row);
        if (!areShares(in.real(2, row), power, alpha) || !Double.isFinite(mean + deviation)) {
            return new double[0];
        }
        double z = quantile(1 - alpha / 2) + quantile(power);
        return new double[] {
            2 * deviation * deviation * z * z / (change * change), mean - change, mean + change
        };
    }

    private static double[] zTest(Inputs in, int row, boolean pooled) {
        double firstTrials = in.real(2, row);
        double secondTrials = in.real(3, row);
        double first = in.real(0, row) / firstTrials;
        double second = in.real(1, row) / secondTrials;
        if (!(first > 0 && first <= 1 && second > 0 && second <= 1 && areShares(in.real(4, row)))) {
            return new double[0];
        }
        double error =
                Math.sqrt(first * (1 - first) / firstTrials + second * (1 - second) / secondTrials);
        double both = (in.real(0, row) + in.real(1, row)) / (firstTrials + secondTrials);
        double z =
                (first - second)
                        / (pooled
                                ? Math.sqrt(
                                        both * (1 - both) * (1 / firstTrials + 1 / secondTrials))
                                : error);
        double margin = quantile((1 + in.real(4, row)) / 2) * error;
        return Double.isFinite(z)
                ? new double[] {
                    z,
                    Erfc.value(Math.abs(z) / Math.sqrt(2)),
                    first - second - margin,
                    first - second + margin
                }
                : new double[0];
    }

    private static boolean areShares(double... values) {
        return Arrays.stream(values).allMatch(value -> value > 0 && value < 1);
    }

    /// Of the standard normal distribution.
    private static double quantile(double level) {
        return -Math.sqrt(2) * InverseErfc.value(2 * level);
    }
}
