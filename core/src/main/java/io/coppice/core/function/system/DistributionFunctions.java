package io.coppice.core.function.system;

import static io.coppice.core.function.declaration.Parameter.ANY;
import static io.coppice.core.function.declaration.Parameter.NUMBER;
import static io.coppice.core.function.declaration.RuleName.NO_RULE;
import static io.coppice.core.function.declaration.ScalarFunction.function;
import static java.util.Objects.requireNonNull;

import io.coppice.core.function.declaration.Parameter;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.type.DataType;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/// Random numbers of the distributions that follow from the gamma distribution. Large counts are
/// halved by drawing one of their events' times, so no draw takes long.
public final class DistributionFunctions {
    private static final double LARGEST = 1e15;
    private static final int COUNTED_ONE_BY_ONE = 16;

    private interface Distribution {
        double draw(RandomGenerator random, double first, double second);
    }

    private DistributionFunctions() {}

    public static List<ScalarFunction> all() {
        return List.of(
                of(
                        "randChiSquared",
                        "A float of the chi-squared distribution.",
                        DataType.FLOAT64,
                        (random, freedom, _) -> 2 * gamma(random, freedom / 2),
                        "freedom"),
                of(
                        "randStudentT",
                        "A float of Student's distribution.",
                        DataType.FLOAT64,
                        (random, freedom, _) ->
                                random.nextGaussian() / Math.sqrt(meanSquare(random, freedom)),
                        "freedom"),
                of(
                        "randFisherF",
                        "A float of Fisher's distribution.",
                        DataType.FLOAT64,
                        (random, first, second) ->
                                meanSquare(random, first) / meanSquare(random, second),
                        "freedom",
                        "freedom"),
                of(
                        "randPoisson",
                        "A count of events with this mean.",
                        DataType.UINT64,
                        (random, mean, _) -> poisson(random, mean),
                        "mean"),
                of(
                        "randBinomial",
                        "The successes among so many trials.",
                        DataType.UINT64,
                        (random, trials, chance) -> binomial(random, Math.floor(trials), chance),
                        "trials",
                        "chance"),
                of(
                        "randNegativeBinomial",
                        "The failures before so many successes.",
                        DataType.UINT64,
                        (random, successes, chance) ->
                                poisson(
                                        random,
                                        Math.min(
                                                LARGEST,
                                                gamma(random, successes) * (1 - chance) / chance)),
                        "successes",
                        "chance"));
    }

    private static ScalarFunction of(
            String name,
            String summary,
            DataType type,
            Distribution distribution,
            String... parameters) {
        return function(name)
                .is(summary)
                .takes(
                        Stream.concat(
                                        Stream.of(parameters)
                                                .map(each -> NUMBER.named(each).constant()),
                                        Stream.of(ANY.named("ignored").optional()))
                                .toArray(Parameter[]::new))
                .binds(
                        NO_RULE,
                        call -> {
                            double[] given = new double[2];
                            for (int i = 0; i < parameters.length; i++) {
                                given[i] =
                                        requireNonNull(
                                                        call.coerced(i, DataType.FLOAT64)
                                                                .constant(i))
                                                .doubleValue();
                                double most = parameters[i].equals("chance") ? 1 : LARGEST;
                                if (!(given[i] >= 0 && given[i] <= most)) {
                                    throw call.badArgument(
                                            "the "
                                                    + parameters[i]
                                                    + " must be from 0 to "
                                                    + (long) most);
                                }
                            }
                            return type.isFloat()
                                    ? call.byRow()
                                            .floats(
                                                    type,
                                                    _ ->
                                                            _ ->
                                                                    distribution.draw(
                                                                            ThreadLocalRandom
                                                                                    .current(),
                                                                            given[0],
                                                                            given[1]))
                                    : call.byRow()
                                            .integers(
                                                    type,
                                                    _ ->
                                                            _ ->
                                                                    (long)
                                                                            distribution.draw(
                                                                                    ThreadLocalRandom
                                                                                            .current(),
                                                                                    given[0],
                                                                                    given[1]));
                        });
    }

    /// Marsaglia and Tsang's method.
    private static double gamma(RandomGenerator random, double shape) {
        if (shape < 1) {
            return gamma(random, shape + 1) * Math.pow(random.nextDouble(), 1 / shape);
        }
        double mode = shape - 1.0 / 3;
        while (true) {
            double normal = random.nextGaussian();
            double cube = Math.pow(1 + normal / Math.sqrt(9 * mode), 3);
            if (cube > 0
                    && Math.log(random.nextDouble())
                            < normal * normal / 2 + mode * (1 - cube + Math.log(cube))) {
                return mode * cube;
            }
        }
    }

    private static double meanSquare(RandomGenerator random, double freedom) {
        return 2 * gamma(random, freedom / 2) / freedom;
    }

    private static double binomial(RandomGenerator random, double trials, double chance) {
        if (trials <= COUNTED_ONE_BY_ONE) {
            int successes = 0;
            for (int trial = 0; trial < trials; trial++) {
                successes += random.nextDouble() < chance ? 1 : 0;
            }
            return successes;
        }
        double half = Math.ceil(trials / 2);
        double below = gamma(random, half);
        double median = below / (below + gamma(random, trials + 1 - half));
        return median >= chance
                ? binomial(random, half - 1, chance / median)
                : half + binomial(random, trials - half, (chance - median) / (1 - median));
    }

    private static double poisson(RandomGenerator random, double mean) {
        if (mean > COUNTED_ONE_BY_ONE) {
            double events = Math.floor(mean * 7 / 8);
            double time = gamma(random, events);
            return time < mean
                    ? events + poisson(random, mean - time)
                    : binomial(random, events - 1, mean / time);
        }
        int events = 0;
        for (double time = random.nextExponential();
                time < mean;
                time += random.nextExponential()) {
            events++;
        }
        return events;
    }
}
