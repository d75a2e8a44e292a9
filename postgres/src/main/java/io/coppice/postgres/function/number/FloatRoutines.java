package io.coppice.postgres.function.number;

import static io.coppice.core.function.declaration.RuleName.FEW_VALUES;
import static io.coppice.core.function.declaration.RuleName.FOLDED;
import static io.coppice.core.function.declaration.RuleName.MONOTONIC;
import static io.coppice.core.function.declaration.RuleName.PIECEWISE;
import static io.coppice.postgres.routine.Routine.routine;

import io.coppice.core.bounds.BoundsRule;
import io.coppice.core.bounds.Truths;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Kernel;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.kernel.Kernels;
import io.coppice.core.function.kernel.Rules;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.Vector;
import io.coppice.postgres.routine.Routine;
import io.coppice.postgres.type.Numeric;
import java.util.ArrayList;
import java.util.List;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleUnaryOperator;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.numbers.gamma.Erf;
import org.apache.commons.numbers.gamma.Erfc;
import org.apache.commons.numbers.gamma.Gamma;
import org.apache.commons.numbers.gamma.LogGamma;
import org.jspecify.annotations.Nullable;

/// Arithmetic and functions on `real` and `double precision`. A result that becomes infinite or
/// zero only by the type's limits is an error, and so is an argument outside a function's domain.
final class FloatRoutines {
    static final List<DataType> TYPES = List.of(DataType.FLOAT32, DataType.FLOAT64);

    private static final double INFINITY = Double.POSITIVE_INFINITY;

    /// Looks at a result that is zero or not finite, and throws if it is a fault.
    private interface Check {
        void apply(double a, double b, double result);
    }

    private FloatRoutines() {}

    static List<Routine> all() {
        List<Routine> routines = new ArrayList<>();
        for (String pair :
                List.of(
                        "(float4, float4) float4",
                        "(float8, float8) float8",
                        "(float4, float8) float8",
                        "(float8, float4) float8")) {
            routines.add(
                    routine("+" + pair)
                            .is("The sum.")
                            .binds(
                                    MONOTONIC,
                                    call ->
                                            arithmetic(
                                                    call,
                                                    Double::sum,
                                                    (a, b, result) -> limits(a, b, result, false),
                                                    false)));
            routines.add(
                    routine("-" + pair)
                            .is("The difference.")
                            .binds(
                                    MONOTONIC,
                                    call ->
                                            arithmetic(
                                                    call,
                                                    (a, b) -> a - b,
                                                    (a, b, result) -> limits(a, b, result, false),
                                                    false)));
            routines.add(
                    routine("*" + pair)
                            .is("The product.")
                            .binds(
                                    MONOTONIC,
                                    call ->
                                            arithmetic(
                                                    call,
                                                    (a, b) -> a * b,
                                                    (a, b, result) ->
                                                            limits(a, b, result, a != 0 && b != 0),
                                                    false)));
            routines.add(
                    routine("/" + pair)
                            .is("The quotient.")
                            .binds(
                                    MONOTONIC,
                                    call ->
                                            arithmetic(
                                                    call,
                                                    (a, b) -> a / b,
                                                    (a, b, result) -> {
                                                        if (b == 0 && !Double.isNaN(a)) {
                                                            throw Numeric.divisionByZero();
                                                        }
                                                        limits(a, b, result, a != 0);
                                                    },
                                                    true)));
        }
        for (String one : List.of("(float4) float4", "(float8) float8")) {
            Routine absolute =
                    routine("abs" + one)
                            .is("The absolute value.")
                            .binds(PIECEWISE, call -> call.call("abs", call.argument(0)));
            routines.addAll(
                    List.of(
                            absolute,
                            absolute.alias("@"),
                            routine("+" + one)
                                    .is("The number.")
                                    .binds(MONOTONIC, call -> call.argument(0)),
                            routine("-" + one)
                                    .is("The negated number.")
                                    .binds(
                                            MONOTONIC,
                                            call -> call.call("negate", call.argument(0)))));
        }
        Routine ceiling = whole("ceil", "The least whole number that is no less.", Math::ceil);
        Routine root =
                monotonic(
                        "sqrt",
                        "The square root.",
                        0,
                        INFINITY,
                        Math::sqrt,
                        (a, _, _) -> refuseIf(a < 0, FloatRoutines::negativeRoot));
        Routine cubeRoot =
                monotonic("cbrt", "The cube root.", -INFINITY, INFINITY, Math::cbrt, null);
        Check logarithm = (a, _, _) -> refuseIf(a <= 0, () -> badLogarithm(a == 0));
        Check overflow = (a, _, result) -> limits(a, 0, result, false);
        Check range = (a, _, result) -> limits(a, 0, result, a != 0);
        Check domain =
                (a, _, result) ->
                        refuseIf(
                                Double.isNaN(result) && !Double.isNaN(a),
                                () ->
                                        new CoppiceException(
                                                ErrorCode.ARGUMENT_OUT_OF_BOUND,
                                                "The input "
                                                        + a
                                                        + " is out of the function's range"));
        Routine log10 =
                monotonic(
                        "log10", "The logarithm to base 10.", 0, INFINITY, Math::log10, logarithm);
        Routine power =
                routine("power(float8, float8) float8")
                        .is("The first number to the power of the second.")
                        .binds(
                                FEW_VALUES,
                                call ->
                                        checked(
                                                        call,
                                                        DataType.FLOAT64,
                                                        Kernels.onDoubles(FloatRoutines::power),
                                                        (a, b, result) -> {
                                                            checkPower(
                                                                    a,
                                                                    b < 0,
                                                                    Math.floor(b) == b
                                                                            || Double.isNaN(b));
                                                            limits(a, b, result, a != 0);
                                                        })
                                                .costs(20)
                                                .unbounded());
        routines.addAll(
                List.of(
                        ceiling,
                        ceiling.alias("ceiling"),
                        root,
                        root.alias("|/"),
                        cubeRoot,
                        cubeRoot.alias("||/"),
                        log10,
                        log10.alias("log"),
                        power,
                        power.alias("pow"),
                        power.alias("^"),
                        whole(
                                "floor",
                                "The greatest whole number that is no greater.",
                                Math::floor),
                        whole(
                                "round",
                                "The nearest whole number, with a half to the even one.",
                                Math::rint),
                        whole(
                                "trunc",
                                "The whole part.",
                                value -> value < 0 ? Math.ceil(value) : Math.floor(value)),
                        routine("sign(float8) float8")
                                .is("-1, 0 or 1.")
                                .binds(
                                        MONOTONIC,
                                        call ->
                                                call.returns(DataType.FLOAT64)
                                                        .computes(
                                                                Kernels.onDouble(value ->
                                                                        value > 0
                                                                                ? 1
                                                                                : value < 0
                                                                                        ? -1
                                                                                        : 0))
                                                        .monotonic()),
                        routine("pi() float8")
                                .is("The number π.")
                                .binds(FOLDED, _ -> Literal.of(Math.PI)),
                        monotonic(
                                "exp",
                                "The exponential.",
                                -INFINITY,
                                INFINITY,
                                StrictMath::exp,
                                (a, _, result) -> limits(a, 0, result, true)),
                        monotonic(
                                "ln", "The natural logarithm.", 0, INFINITY, Math::log, logarithm),
                        monotonic(
                                "degrees",
                                "Radians as degrees.",
                                -INFINITY,
                                INFINITY,
                                value -> value / Degrees.RADIANS,
                                range),
                        monotonic(
                                "radians",
                                "Degrees as radians.",
                                -INFINITY,
                                INFINITY,
                                value -> value * Degrees.RADIANS,
                                range),
                        monotonic("asin", "The inverse sine.", -1, 1, Math::asin, domain),
                        monotonic("acos", "The inverse cosine.", -1, 1, Math::acos, domain),
                        monotonic(
                                "atan",
                                "The inverse tangent.",
                                -INFINITY,
                                INFINITY,
                                Math::atan,
                                null),
                        monotonic(
                                "asind",
                                "The inverse sine, in degrees.",
                                -1,
                                1,
                                Degrees::asin,
                                domain),
                        monotonic(
                                "acosd",
                                "The inverse cosine, in degrees.",
                                -1,
                                1,
                                Degrees::acos,
                                domain),
                        monotonic(
                                "atand",
                                "The inverse tangent, in degrees.",
                                -INFINITY,
                                INFINITY,
                                value -> Degrees.ofTangent(Math.atan(value)),
                                null),
                        monotonic(
                                "sinh",
                                "The hyperbolic sine.",
                                -INFINITY,
                                INFINITY,
                                Math::sinh,
                                null),
                        monotonic(
                                "tanh",
                                "The hyperbolic tangent.",
                                -INFINITY,
                                INFINITY,
                                Math::tanh,
                                null),
                        monotonic(
                                "asinh",
                                "The inverse hyperbolic sine.",
                                -INFINITY,
                                INFINITY,
                                FloatRoutines::asinh,
                                null),
                        monotonic(
                                "acosh",
                                "The inverse hyperbolic cosine.",
                                1,
                                INFINITY,
                                FloatRoutines::acosh,
                                domain),
                        monotonic(
                                "atanh",
                                "The inverse hyperbolic tangent.",
                                -1,
                                1,
                                value ->
                                        Math.copySign(
                                                Math.log1p(
                                                                2
                                                                        * Math.abs(value)
                                                                        / (1 - Math.abs(value)))
                                                        / 2,
                                                value),
                                domain),
                        monotonic(
                                "erf",
                                "The error function.",
                                -INFINITY,
                                INFINITY,
                                Erf::value,
                                null),
                        monotonic(
                                "erfc",
                                "One less the error function.",
                                -INFINITY,
                                INFINITY,
                                Erfc::value,
                                null),
                        other("sin", "The sine.", Math::sin, domain),
                        other("cos", "The cosine.", Math::cos, domain),
                        other("tan", "The tangent.", Math::tan, domain),
                        other("cot", "The cotangent.", value -> 1 / Math.tan(value), domain),
                        other("sind", "The sine of degrees.", Degrees::sin, domain),
                        other("cosd", "The cosine of degrees.", Degrees::cos, domain),
                        other(
                                "tand",
                                "The tangent of degrees.",
                                value -> Degrees.sin(value) / (Degrees.cos(value) + 0.0) + 0.0,
                                domain),
                        other(
                                "cotd",
                                "The cotangent of degrees.",
                                value -> Degrees.cos(value) / (Degrees.sin(value) + 0.0) + 0.0,
                                domain),
                        other("cosh", "The hyperbolic cosine.", Math::cosh, (_, _, _) -> {}),
                        other(
                                "gamma",
                                "The gamma function.",
                                value -> value == INFINITY ? value : Gamma.value(value),
                                (a, b, result) -> {
                                    domain.apply(a, b, result);
                                    limits(a, 0, result, true);
                                }),
                        other(
                                "lgamma",
                                "The logarithm of the gamma function's absolute value.",
                                value ->
                                        Double.isInfinite(value)
                                                        || (value <= 0
                                                                && Math.floor(value) == value)
                                                ? INFINITY
                                                : LogGamma.value(value, new int[1]),
                                overflow),
                        routine("atan2(float8, float8) float8")
                                .is("The angle of a point, from y and x.")
                                .binds(
                                        FEW_VALUES,
                                        call ->
                                                call.returns(DataType.FLOAT64)
                                                        .computes(Kernels.onDoubles(Math::atan2))
                                                        .costs(20)
                                                        .unbounded()),
                        routine("atan2d(float8, float8) float8")
                                .is("The angle of a point in degrees, from y and x.")
                                .binds(
                                        FEW_VALUES,
                                        call ->
                                                call.returns(DataType.FLOAT64)
                                                        .computes(
                                                                Kernels.onDoubles((y, x) ->
                                                                        Degrees.ofTangent(
                                                                                Math.atan2(y, x))))
                                                        .costs(20)
                                                        .unbounded())));
        return routines;
    }

    private static void refuseIf(boolean refused, Supplier<CoppiceException> error) {
        if (refused) {
            throw error.get();
        }
    }

    static CoppiceException negativeRoot() {
        return new CoppiceException(
                ErrorCode.INVALID_POWER, "Cannot take the square root of a negative number");
    }

    static CoppiceException badLogarithm(boolean ofZero) {
        return new CoppiceException(
                ErrorCode.INVALID_LOGARITHM,
                "Cannot take the logarithm of " + (ofZero ? "zero" : "a negative number"));
    }

    static void checkPower(double base, boolean negativeExponent, boolean wholeExponent) {
        refuseIf(
                base == 0 && negativeExponent,
                () -> new CoppiceException(ErrorCode.INVALID_POWER, "Zero has no negative power"));
        refuseIf(
                base < 0 && !wholeExponent,
                () ->
                        new CoppiceException(
                                ErrorCode.INVALID_POWER,
                                "A negative number has only whole powers"));
    }

    /// As C has it, where 1 to any power is 1.
    static double power(double base, double exponent) {
        return base == 1 || (base == -1 && Double.isInfinite(exponent))
                ? 1
                : Math.pow(base, exponent);
    }

    private static double asinh(double value) {
        double size = Math.abs(value);
        return Math.copySign(
                size > 1e8
                        ? Math.log(size) + Math.log(2)
                        : Math.log1p(size + size * size / (1 + Math.sqrt(1 + size * size))),
                value);
    }

    private static double acosh(double value) {
        double above = value - 1;
        return value < 1
                ? Double.NaN
                : value > 1e8
                        ? Math.log(value) + Math.log(2)
                        : Math.log1p(above + Math.sqrt(2 * above + above * above));
    }

    /// @param cannotBeZero whether the true result of finite arguments is not zero
    static void limits(double a, double b, double result, boolean cannotBeZero) {
        if (Double.isFinite(a)
                && Double.isFinite(b)
                && (Double.isInfinite(result) || (result == 0 && cannotBeZero))) {
            throw new CoppiceException(
                    ErrorCode.ARGUMENT_OUT_OF_BOUND,
                    "A float is out of range: " + (result == 0 ? "underflow" : "overflow"));
        }
    }

    private static CallSite.Result checked(
            CallSite call, DataType type, Kernel plain, Check check) {
        return call.returns(type).mayThrow(true).computes(checking(plain, check));
    }

    private static Kernel checking(Kernel plain, Check check) {
        return (arguments, rows, scratch) -> {
            Vector computed = plain.apply(arguments, rows, scratch);
            double[] results = computed.doubles(scratch);
            double[] a = null;
            double[] b = null;
            for (int row = 0; row < rows; row++) {
                double size = Math.abs(results[row]);
                if (!(size > 0 && size < INFINITY)) {
                    a = a != null ? a : arguments[0].doubles(scratch);
                    b = b != null ? b : arguments[arguments.length - 1].doubles(scratch);
                    check.apply(a[row], b[row], results[row]);
                }
            }
            return computed;
        };
    }

    private static Expression arithmetic(
            CallSite call, DoubleBinaryOperator operation, Check check, boolean divides) {
        DataType type = call.type(0).equals(call.type(1)) ? call.type(0) : DataType.FLOAT64;
        Kernel wide = Kernels.onDoubles(operation);
        Kernel plain =
                type.kind() == Kind.FLOAT32
                        ? Kernels.chain(wide, Kernels.onDouble(value -> (float) value))
                        : wide;
        BoundsRule corners = Rules.monotonic(plain, type);
        return checked(call, type, plain, check)
                .bounds(arguments -> {
                    boolean finite =
                            Stream.of(arguments)
                                    .map(Rules::doubles)
                                    .allMatch(range ->
                                            range.min() > -INFINITY && range.max() < INFINITY);
                    return finite && !(divides && Truths.mayBeFalse(arguments[1], type))
                            ? corners.apply(arguments)
                            : Rules.ANY_VALUE;
                });
    }

    private static Routine whole(String name, String summary, DoubleUnaryOperator operation) {
        return routine(name + "(float8) float8")
                .is(summary)
                .binds(
                        MONOTONIC,
                        call ->
                                call.returns(DataType.FLOAT64)
                                        .computes(Kernels.onDouble(operation))
                                        .bounds(
                                                Rules.monotonicOn(
                                                        -INFINITY, INFINITY, false, operation)));
    }

    private static Routine monotonic(
            String name,
            String summary,
            double from,
            double to,
            DoubleUnaryOperator operation,
            @Nullable Check check) {
        Kernel plain = Kernels.onDouble(operation);
        return routine(name + "(float8) float8")
                .is(summary)
                .binds(
                        MONOTONIC,
                        call ->
                                (check == null
                                                ? call.returns(DataType.FLOAT64).computes(plain)
                                                : checked(call, DataType.FLOAT64, plain, check))
                                        .costs(10)
                                        .bounds(Rules.monotonicOn(from, to, true, operation)));
    }

    private static Routine other(
            String name, String summary, DoubleUnaryOperator operation, Check check) {
        return routine(name + "(float8) float8")
                .is(summary)
                .binds(
                        FEW_VALUES,
                        call ->
                                checked(call, DataType.FLOAT64, Kernels.onDouble(operation), check)
                                        .costs(20)
                                        .unbounded());
    }
}
