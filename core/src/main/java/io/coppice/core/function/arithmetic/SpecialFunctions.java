package io.coppice.core.function.arithmetic;

import static io.coppice.core.function.declaration.Parameter.ANY;
import static io.coppice.core.function.declaration.Parameter.ARRAY;
import static io.coppice.core.function.declaration.Parameter.INTEGER;
import static io.coppice.core.function.declaration.Parameter.NUMBER;
import static io.coppice.core.function.declaration.RuleName.INTERVAL_ARITHMETIC;
import static io.coppice.core.function.declaration.RuleName.MONOTONIC;
import static io.coppice.core.function.declaration.RuleName.RANGE_TEST;
import static io.coppice.core.function.declaration.ScalarFunction.function;

import com.google.common.math.LongMath;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.CommonTypes;
import io.coppice.core.function.declaration.Parameter;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.function.kernel.Kernels;
import io.coppice.core.function.kernel.RowKernels;
import io.coppice.core.sort.RowOrder;
import io.coppice.core.text.Int128;
import io.coppice.core.text.PowersOfTen;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.WideVector;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.function.DoubleToLongFunction;
import java.util.function.DoubleUnaryOperator;
import java.util.function.LongUnaryOperator;
import org.apache.commons.numbers.gamma.Erf;
import org.apache.commons.numbers.gamma.Erfc;
import org.apache.commons.numbers.gamma.Gamma;
import org.apache.commons.numbers.gamma.LogGamma;

/// Hyperbolic, error and gamma functions, and small helpers on numbers.
public final class SpecialFunctions {
    private static final double INFINITY = Double.POSITIVE_INFINITY;

    private SpecialFunctions() {}

    public static List<ScalarFunction> all() {
        List<ScalarFunction> functions =
                new ArrayList<>(
                        List.of(
                                MathFunctions.monotonic(
                                        function("sinh").is("The hyperbolic sine."),
                                        -INFINITY,
                                        INFINITY,
                                        true,
                                        Math::sinh),
                                MathFunctions.monotonic(
                                        function("tanh").is("The hyperbolic tangent."),
                                        -INFINITY,
                                        INFINITY,
                                        true,
                                        Math::tanh),
                                plain("cosh", "The hyperbolic cosine.", Math::cosh),
                                plain(
                                        "asinh",
                                        "The inverse of `sinh`.",
                                        x ->
                                                Math.copySign(
                                                        Math.abs(x) > 1e9
                                                                ? Math.log(Math.abs(x))
                                                                        + Math.log(2)
                                                                : Math.log1p(
                                                                        Math.abs(x)
                                                                                + x
                                                                                        * x
                                                                                        / (1
                                                                                                + Math
                                                                                                        .sqrt(
                                                                                                                1
                                                                                                                        + x
                                                                                                                                * x))),
                                                        x)),
                                plain(
                                        "acosh",
                                        "The inverse of `cosh`.",
                                        x ->
                                                x < 1
                                                        ? Double.NaN
                                                        : x > 1e9
                                                                ? Math.log(x) + Math.log(2)
                                                                : Math.log1p(
                                                                        x
                                                                                - 1
                                                                                + Math.sqrt(
                                                                                        (x - 1)
                                                                                                * (x
                                                                                                        + 1)))),
                                plain(
                                        "atanh",
                                        "The inverse of `tanh`.",
                                        x ->
                                                Math.copySign(
                                                        Math.log1p(
                                                                        2
                                                                                * Math.abs(x)
                                                                                / (1 - Math.abs(x)))
                                                                / 2,
                                                        x)),
                                plain("erf", "The error function.", x -> Erf.value(x)),
                                plain("erfc", "One less `erf`.", x -> Erfc.value(x)),
                                plain(
                                        "tgamma",
                                        "The gamma function.",
                                        x -> x == 0 ? 1 / x : Gamma.value(x)),
                                plain(
                                        "lgamma",
                                        "The logarithm of its magnitude.",
                                        x ->
                                                Double.isInfinite(x)
                                                                || (x <= 0 && x == Math.rint(x))
                                                        ? INFINITY
                                                        : LogGamma.value(x)),
                                plain(
                                        "sigmoid",
                                        "The logistic function.",
                                        x -> 1 / (1 + Math.exp(-x))),
                                function("sqr")
                                        .is("The square.")
                                        .takes(NUMBER)
                                        .binds(
                                                INTERVAL_ARITHMETIC,
                                                call ->
                                                        call.call(
                                                                "multiply",
                                                                call.argument(0),
                                                                call.argument(0))),
                                function("max2")
                                        .is("The greater number, as a float.")
                                        .takes(NUMBER, NUMBER)
                                        .binds(
                                                MONOTONIC,
                                                call ->
                                                        call.coerced(DataType.FLOAT64)
                                                                .as("greatest")),
                                function("min2")
                                        .is("The lesser number, as a float.")
                                        .takes(NUMBER, NUMBER)
                                        .binds(
                                                MONOTONIC,
                                                call -> call.coerced(DataType.FLOAT64).as("least")),
                                function("clamp")
                                        .is("The value, held between two others.")
                                        .takes(ANY, ANY.named("least"), ANY.named("greatest"))
                                        .binds(
                                                MONOTONIC,
                                                call ->
                                                        call.call(
                                                                "least",
                                                                call.call(
                                                                        "greatest",
                                                                        call.argument(0),
                                                                        call.argument(1)),
                                                                call.argument(2))),
                                function("isZeroOrNull")
                                        .is("Whether the number is 0 or NULL.")
                                        .takes(Parameter.CONDITION)
                                        .seeingNulls()
                                        .binds(
                                                RANGE_TEST,
                                                call ->
                                                        call.call(
                                                                "ifNull",
                                                                call.call(
                                                                        "equals",
                                                                        call.argument(0),
                                                                        Literal.of(
                                                                                DataType.UINT8, 0)),
                                                                Literal.of(DataType.TRUTH, 1))),
                                function("modulo")
                                        .is("The same, of an address's number.")
                                        .takes(
                                                Parameter.of(
                                                        "IPv4", type -> type.kind() == Kind.IPV4),
                                                INTEGER)
                                        .binds(call ->
                                                call.coerced(0, DataType.UINT32).as("modulo")),
                                function("intExp2")
                                        .is("2 to a power, as a UInt64 that stops at its greatest.")
                                        .takes(NUMBER)
                                        .binds(
                                                MONOTONIC,
                                                call -> power(call, n -> n > 63 ? -1 : 1L << n)),
                                function("intExp10")
                                        .is("The same for 10.")
                                        .takes(NUMBER)
                                        .binds(
                                                MONOTONIC,
                                                call ->
                                                        power(
                                                                call,
                                                                n ->
                                                                        n > 19
                                                                                ? -1
                                                                                : n == 19
                                                                                        ? 10
                                                                                                * PowersOfTen
                                                                                                        .of(
                                                                                                                18)
                                                                                        : PowersOfTen
                                                                                                .of(
                                                                                                        (int)
                                                                                                                n))),
                                function("countDigits")
                                        .is(
                                                "The number of decimal digits, with those that a scale adds.")
                                        .takes(
                                                Parameter.of(
                                                        "integer or decimal",
                                                        type ->
                                                                type.isInteger()
                                                                        || type.isDecimal()))
                                        .binds(call -> {
                                            boolean unsigned = call.type(0).ordersUnsigned();
                                            return call.byRow()
                                                    .integers(
                                                            DataType.UINT8,
                                                            in ->
                                                                    row ->
                                                                            (in.flat(0)
                                                                                                    instanceof
                                                                                                    WideVector
                                                                                                            wides
                                                                                            ? Int128
                                                                                                    .toBig(
                                                                                                            wides.high()[
                                                                                                                    row],
                                                                                                            wides.low()[
                                                                                                                    row])
                                                                                            : unsigned
                                                                                                    ? Int128
                                                                                                            .unsigned(
                                                                                                                    in
                                                                                                                            .integer(
                                                                                                                                    0,
                                                                                                                                    row))
                                                                                                    : BigInteger
                                                                                                            .valueOf(
                                                                                                                    in
                                                                                                                            .integer(
                                                                                                                                    0,
                                                                                                                                    row)))
                                                                                    .abs()
                                                                                    .toString()
                                                                                    .length());
                                        }),
                                function("factorial")
                                        .is(
                                                "The product of the integers up to one that is at most 20.")
                                        .takes(INTEGER)
                                        .binds(call ->
                                                call.byRow()
                                                        .failing()
                                                        .integers(
                                                                DataType.UINT64,
                                                                in ->
                                                                        row -> {
                                                                            if (in.small(0, row)
                                                                                    > 20) {
                                                                                throw call
                                                                                        .badArgument(
                                                                                                "the factorial of a number above 20 does not fit UInt64");
                                                                            }
                                                                            return LongMath
                                                                                    .factorial(
                                                                                            Math
                                                                                                    .max(
                                                                                                            0,
                                                                                                            in
                                                                                                                    .small(
                                                                                                                            0,
                                                                                                                            row)));
                                                                        })),
                                function("gcd")
                                        .is("The greatest common divisor.")
                                        .takes(INTEGER, INTEGER)
                                        .binds(call -> divisors(call, false)),
                                function("lcm")
                                        .is("The least common multiple.")
                                        .takes(INTEGER, INTEGER)
                                        .binds(call -> divisors(call, true)),
                                function("widthBucket", "width_bucket")
                                        .is(
                                                "The number of a value's bucket, among so many from a low to a high end. It is 0 below them.")
                                        .takes(
                                                NUMBER,
                                                NUMBER.named("low"),
                                                NUMBER.named("high"),
                                                INTEGER.named("size"))
                                        .binds(SpecialFunctions::bucket),
                                function("roundToExp2")
                                        .is("The greatest power of 2 up to the number, or 0.")
                                        .takes(INTEGER.or(Parameter.of("float", DataType::isFloat)))
                                        .binds(call -> {
                                            DataType type =
                                                    call.type(0).kind() == Kind.BOOL
                                                            ? DataType.UINT8
                                                            : call.type(0);
                                            return call.returns(type)
                                                    .computes(
                                                            type.isFloat()
                                                                    ? Kernels.onDouble(x ->
                                                                            !Double.isFinite(x)
                                                                                    ? x
                                                                                    : Math.abs(x)
                                                                                                    < (type
                                                                                                                            .kind()
                                                                                                                    == Kind
                                                                                                                            .FLOAT32
                                                                                                            ? Float
                                                                                                                    .MIN_NORMAL
                                                                                                            : Double
                                                                                                                    .MIN_NORMAL)
                                                                                            ? 0
                                                                                            : Math
                                                                                                    .copySign(
                                                                                                            Math
                                                                                                                    .scalb(
                                                                                                                            1.0,
                                                                                                                            Math
                                                                                                                                    .getExponent(
                                                                                                                                            x)),
                                                                                                            x))
                                                                    : Kernels.onLong(x ->
                                                                            x < 0
                                                                                            && type
                                                                                                    .isSignedInteger()
                                                                                    ? 0
                                                                                    : Long
                                                                                            .highestOneBit(
                                                                                                    x)))
                                                    .unbounded();
                                        }),
                                function("roundDuration")
                                        .is(
                                                "Seconds, rounded down to 0, 1, 10, 30, 60 and so on up to 36000.")
                                        .takes(NUMBER)
                                        .binds(
                                                MONOTONIC,
                                                call ->
                                                        steps(
                                                                call,
                                                                DataType.UINT16,
                                                                new int[] {
                                                                    0, 1, 10, 30, 60, 120, 180, 240,
                                                                    300, 600, 1200, 1800, 3600,
                                                                    7200, 18000, 36000
                                                                },
                                                                0)),
                                function("roundAge")
                                        .is("An age as 0, 17 for any child, 18, 25, 35, 45 or 55.")
                                        .takes(NUMBER)
                                        .binds(
                                                MONOTONIC,
                                                call ->
                                                        steps(
                                                                call,
                                                                DataType.UINT8,
                                                                new int[] {
                                                                    0, 1, 18, 25, 35, 45, 55
                                                                },
                                                                17)),
                                function("roundDown")
                                        .is(
                                                "The greatest element up to the number, or else the least element.")
                                        .takes(NUMBER, ARRAY.constant())
                                        .binds(SpecialFunctions::roundDown)));
        for (String name : List.of("divide", "intDiv", "modulo", "positiveModulo")) {
            functions.add(
                    function(name + "OrNull")
                            .is("As `" + name + "`, but NULL for a divisor of 0.")
                            .takes(NUMBER, NUMBER)
                            .binds(call ->
                                    call.call(
                                            name,
                                            call.argument(0),
                                            call.call(
                                                    "nullIf",
                                                    call.argument(1),
                                                    Literal.of(DataType.UINT8, 0)))));
        }
        return functions;
    }

    private static ScalarFunction plain(
            String name, String summary, DoubleUnaryOperator operation) {
        return function(name)
                .is(summary)
                .takes(NUMBER)
                .binds(call ->
                        call.coerced(DataType.FLOAT64)
                                .returns(DataType.FLOAT64)
                                .costs(20)
                                .computes(Kernels.onDouble(operation))
                                .unbounded());
    }

    private static Expression power(CallSite call, LongUnaryOperator power) {
        return ofFloat(call, DataType.UINT64, x -> x < 0 ? 0 : power.applyAsLong((long) x));
    }

    private static Expression ofFloat(CallSite call, DataType type, DoubleToLongFunction rising) {
        return call.coerced(DataType.FLOAT64)
                .returns(type)
                .costs(5)
                .computes((arguments, rows, scratch) -> {
                    double[] values = arguments[0].doubles(scratch);
                    return RowKernels.longs(rows, scratch, row -> rising.applyAsLong(values[row]));
                })
                .monotonic();
    }

    /// @param forOne what stands for the step 1, if not 0
    private static Expression steps(CallSite call, DataType type, int[] steps, int forOne) {
        return ofFloat(
                call,
                type,
                x -> {
                    int step = steps.length - 1;
                    while (step > 0 && x < steps[step]) {
                        step--;
                    }
                    return step == 1 && forOne > 0 ? forOne : steps[step];
                });
    }

    private static Expression roundDown(CallSite call) {
        DataType type = CommonTypes.of(List.of(call.type(0), call.type(1).element()));
        if (type.nullable()
                || !type.isNumber()
                || !(call.call(
                                        "arraySort",
                                        call.coerced(0, type)
                                                .coerced(1, DataType.array(type))
                                                .argument(1))
                                instanceof Literal sorted
                        && sorted.value() instanceof ListVector steps)
                || steps.length(0) == 0) {
            throw call.badArgument("the array must hold numbers, and at least one");
        }
        return call.byRow()
                .vector(
                        type,
                        in -> {
                            int[] picked = in.scratch().ints(in.rows());
                            for (int row = 0; row < in.rows(); row++) {
                                int low = 0;
                                for (int high = steps.length(0) - 1; low < high; ) {
                                    int middle = (low + high + 1) >>> 1;
                                    if (RowOrder.compare(
                                                    type, steps.elements(), middle, in.flat(0), row)
                                            <= 0) {
                                        low = middle;
                                    } else {
                                        high = middle - 1;
                                    }
                                }
                                picked[row] = low;
                            }
                            return steps.elements().gather(picked, in.rows(), in.scratch());
                        });
    }

    private static Expression divisors(CallSite call, boolean multiple) {
        boolean leftSigned = call.type(0).isSignedInteger();
        boolean rightSigned = call.type(1).isSignedInteger();
        DataType type =
                DataType.integer(
                        Math.clamp(2L * Math.max(call.type(0).bits(), call.type(1).bits()), 16, 64),
                        leftSigned || rightSigned);
        return call.byRow()
                .failing()
                .integers(
                        type,
                        in ->
                                row -> {
                                    long left =
                                            leftSigned
                                                    ? Math.abs(in.integer(0, row))
                                                    : in.integer(0, row);
                                    long right =
                                            rightSigned
                                                    ? Math.abs(in.integer(1, row))
                                                    : in.integer(1, row);
                                    long divisor = left;
                                    for (long rest = right; rest != 0; ) {
                                        long next = Long.remainderUnsigned(divisor, rest);
                                        divisor = rest;
                                        rest = next;
                                    }
                                    long factor =
                                            multiple && divisor != 0
                                                    ? Long.divideUnsigned(left, divisor)
                                                    : 1;
                                    long other = multiple ? right : divisor;
                                    if (Math.unsignedMultiplyHigh(factor, other) != 0
                                            || Long.compareUnsigned(factor * other, type.maxValue())
                                                    > 0) {
                                        throw new CoppiceException(
                                                ErrorCode.VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE,
                                                "The result of "
                                                        + call.name()
                                                        + " does not fit "
                                                        + type);
                                    }
                                    return factor * other;
                                });
    }

    private static Expression bucket(CallSite call) {
        DataType type = DataType.integer(Math.clamp(2L * call.type(3).bits(), 16, 64), false);
        return call.coerced(0, DataType.FLOAT64)
                .coerced(1, DataType.FLOAT64)
                .coerced(2, DataType.FLOAT64)
                .byRow()
                .failing()
                .integers(
                        type,
                        in ->
                                row -> {
                                    double value = in.real(0, row);
                                    double low = in.real(1, row);
                                    double high = in.real(2, row);
                                    long count = in.integer(3, row);
                                    if (count < 1
                                            || Double.isNaN(value)
                                            || !Double.isFinite(low)
                                            || !Double.isFinite(high)) {
                                        throw call.badArgument(
                                                "it takes finite ends, a count above 0, and no NaN");
                                    }
                                    return value < low || low >= high
                                            ? 0
                                            : value >= high
                                                    ? count + 1
                                                    : Math.min(
                                                            count,
                                                            (long)
                                                                    (count
                                                                                    * ((value - low)
                                                                                            / (high
                                                                                                    - low))
                                                                            + 1));
                                });
    }
}
