package io.coppice.core.function.system;

import static io.coppice.core.function.declaration.Parameter.ANY;
import static io.coppice.core.function.declaration.Parameter.INTEGER;
import static io.coppice.core.function.declaration.Parameter.NUMBER;
import static io.coppice.core.function.declaration.RuleName.NO_RULE;
import static io.coppice.core.function.declaration.ScalarFunction.function;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.function.declaration.Parameter;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.DataType;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/// Random numbers of several distributions, and random text.
public final class RandomFunctions {
    private static final int LONGEST_TEXT = 1 << 24;
    private static final Parameter IGNORED = ANY.named("ignored").optional();

    private interface Distribution {
        double draw(RandomGenerator random, double first, double second);
    }

    private interface Letters {
        void append(RandomGenerator random, TextBuffer out);
    }

    private RandomFunctions() {}

    public static List<ScalarFunction> all() {
        return List.of(
                function("randConstant")
                        .is("One random UInt32 for all rows.")
                        .takes(IGNORED)
                        .seeingNulls()
                        .binds(
                                NO_RULE,
                                call -> {
                                    long drawn = ThreadLocalRandom.current().nextLong(1L << 32);
                                    return call.byRow().integers(DataType.UINT32, _ -> _ -> drawn);
                                }),
                numbers(
                        "randUniform",
                        "A float between two numbers.",
                        2,
                        (random, least, most) -> least + (most - least) * random.nextDouble()),
                numbers(
                        "randNormal",
                        "A normal float, with a mean and a standard deviation.",
                        2,
                        (random, mean, deviation) -> mean + deviation * random.nextGaussian()),
                numbers(
                        "randLogNormal",
                        "e to the power of such a float.",
                        2,
                        (random, mean, deviation) ->
                                Math.exp(mean + deviation * random.nextGaussian())),
                numbers(
                        "randExponential",
                        "An exponential float, with a rate.",
                        1,
                        (random, rate, _) -> random.nextExponential() / rate),
                function("randBernoulli")
                        .is("1 with this probability, or else 0.")
                        .takes(NUMBER.constant(), IGNORED)
                        .binds(
                                NO_RULE,
                                call ->
                                        call.call(
                                                "less",
                                                call.call("randCanonical"),
                                                call.argument(0))),
                text(
                        "randomString",
                        "So many random bytes.",
                        (random, out) -> out.append((byte) random.nextInt())),
                text(
                        "randomPrintableASCII",
                        "So many random printable ASCII characters.",
                        (random, out) -> out.append((byte) random.nextInt(' ', '~' + 1))),
                text(
                        "randomStringUTF8",
                        "So many random characters.",
                        (random, out) -> {
                            int drawn = random.nextInt(Character.MAX_CODE_POINT + 1 - 0x800);
                            out.append(
                                    Character.toString(
                                            drawn < Character.MIN_SURROGATE
                                                    ? drawn
                                                    : drawn + 0x800));
                        }),
                function("randomFixedString")
                        .is("So many random bytes, as a FixedString.")
                        .takes(INTEGER.named("size").constant())
                        .binds(
                                NO_RULE,
                                call ->
                                        call.call(
                                                "toFixedString",
                                                call.as("randomString"),
                                                call.argument(0))));
    }

    private static ScalarFunction numbers(
            String name, String summary, int count, Distribution distribution) {
        return function(name)
                .is(summary)
                .takes(
                        Stream.concat(
                                        Stream.generate(NUMBER::constant).limit(count),
                                        Stream.of(IGNORED))
                                .toArray(Parameter[]::new))
                .binds(
                        NO_RULE,
                        call ->
                                call.coerced(0, DataType.FLOAT64)
                                        .coerced(count - 1, DataType.FLOAT64)
                                        .byRow()
                                        .floats(
                                                DataType.FLOAT64,
                                                in ->
                                                        row ->
                                                                distribution.draw(
                                                                        ThreadLocalRandom.current(),
                                                                        in.real(0, row),
                                                                        in.real(count - 1, row))));
    }

    private static ScalarFunction text(String name, String summary, Letters letters) {
        return function(name)
                .is(summary)
                .takes(INTEGER.named("size"), IGNORED)
                .binds(
                        NO_RULE,
                        call ->
                                call.byRow()
                                        .failing()
                                        .text(in ->
                                                (row, out) -> {
                                                    int length = in.small(0, row);
                                                    if (length < 0 || length > LONGEST_TEXT) {
                                                        throw new CoppiceException(
                                                                ErrorCode.TOO_LARGE_STRING_SIZE,
                                                                "Function "
                                                                        + name
                                                                        + " takes a length of 0 to "
                                                                        + LONGEST_TEXT);
                                                    }
                                                    for (int i = 0; i < length; i++) {
                                                        letters.append(
                                                                ThreadLocalRandom.current(), out);
                                                    }
                                                }));
    }
}
