package io.coppice.core.function.arithmetic;

import static io.coppice.core.function.declaration.Parameter.ANY;
import static io.coppice.core.function.declaration.Parameter.CONDITION;
import static io.coppice.core.function.declaration.Parameter.NUMBER;
import static io.coppice.core.function.declaration.RuleName.FEW_VALUES;
import static io.coppice.core.function.declaration.RuleName.FOLDED;
import static io.coppice.core.function.declaration.RuleName.INTERVAL_ARITHMETIC;
import static io.coppice.core.function.declaration.RuleName.MONOTONIC;
import static io.coppice.core.function.declaration.RuleName.PIECEWISE;
import static io.coppice.core.function.declaration.RuleName.RANGE_TEST;
import static io.coppice.core.function.declaration.ScalarFunction.function;

import io.coppice.core.bounds.Bounds;
import io.coppice.core.bounds.Range;
import io.coppice.core.bounds.Truths;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.function.kernel.Kernels;
import io.coppice.core.function.kernel.RowKernels;
import io.coppice.core.function.kernel.Rules;
import io.coppice.core.type.DataType;
import java.util.List;
import java.util.function.DoubleUnaryOperator;

/// Mathematics on Float64.
public final class MathFunctions {
    private static final double INFINITY = Double.POSITIVE_INFINITY;

    private MathFunctions() {}

    public static List<ScalarFunction> all() {
        return List.of(
                monotonic(
                        function("sqrt").is("The square root."), -0.0, INFINITY, false, Math::sqrt),
                monotonic(
                        function("cbrt").is("The cube root."),
                        -INFINITY,
                        INFINITY,
                        true,
                        Math::cbrt),
                monotonic(
                        function("exp").is("e to the power."),
                        -INFINITY,
                        INFINITY,
                        true,
                        Math::exp),
                monotonic(
                        function("exp2").is("2 to the power."),
                        -INFINITY,
                        INFINITY,
                        true,
                        value -> Math.pow(2, value)),
                monotonic(
                        function("exp10").is("10 to the power."),
                        -INFINITY,
                        INFINITY,
                        true,
                        value -> Math.pow(10, value)),
                monotonic(
                        function("log", "ln").is("The natural logarithm."),
                        0,
                        INFINITY,
                        true,
                        Math::log),
                monotonic(
                        function("log2").is("The logarithm to base 2."),
                        0,
                        INFINITY,
                        true,
                        MathFunctions::log2),
                monotonic(
                        function("log10").is("The logarithm to base 10."),
                        0,
                        INFINITY,
                        true,
                        Math::log10),
                monotonic(
                        function("log1p").is("The natural logarithm of one more."),
                        -1,
                        INFINITY,
                        true,
                        Math::log1p),
                monotonic(function("asin").is("The arc sine."), -1, 1, true, Math::asin),
                monotonic(function("acos").is("The arc cosine."), -1, 1, true, Math::acos),
                monotonic(
                        function("atan").is("The arc tangent."),
                        -INFINITY,
                        INFINITY,
                        true,
                        Math::atan),
                monotonic(
                        function("degrees").is("Radians as degrees."),
                        -INFINITY,
                        INFINITY,
                        false,
                        Math::toDegrees),
                monotonic(
                        function("radians").is("Degrees as radians."),
                        -INFINITY,
                        INFINITY,
                        false,
                        Math::toRadians),
                wave(function("sin").is("The sine."), Math::sin),
                wave(function("cos").is("The cosine."), Math::cos),
                function("tan")
                        .is("The tangent.")
                        .takes(NUMBER)
                        .binds(
                                FEW_VALUES,
                                call ->
                                        onFloats(call)
                                                .computes(Kernels.onDouble(Math::tan))
                                                .unbounded()),
                function("atan2")
                        .is("The angle of the point (y, x).")
                        .takes(NUMBER, NUMBER)
                        .binds(
                                FEW_VALUES,
                                call ->
                                        onFloats(call)
                                                .computes(Kernels.onDoubles(Math::atan2))
                                                .unbounded()),
                function("hypot")
                        .is("The length of the vector (x, y).")
                        .takes(NUMBER, NUMBER)
                        .binds(
                                FEW_VALUES,
                                call ->
                                        onFloats(call)
                                                .computes(Kernels.onDoubles(Math::hypot))
                                                .unbounded()),
                function("pow", "power")
                        .is("The first number to the power of the second.")
                        .takes(NUMBER, NUMBER)
                        .binds(
                                PIECEWISE,
                                call ->
                                        onFloats(call)
                                                .computes(Kernels.onDoubles(MathFunctions::power))
                                                .bounds(MathFunctions::powers)),
                function("pi").is("π.").binds(FOLDED, _ -> Literal.of(Math.PI)),
                function("e").is("Euler's number.").binds(FOLDED, _ -> Literal.of(Math.E)),
                function("isNaN")
                        .is("Whether the number is NaN.")
                        .takes(NUMBER)
                        .binds(RANGE_TEST, call -> classify(call, true, false, false)),
                function("isInfinite")
                        .is("Whether the number is infinite.")
                        .takes(NUMBER)
                        .binds(RANGE_TEST, call -> classify(call, false, true, false)),
                function("isFinite")
                        .is("Whether the number is neither infinite nor NaN.")
                        .takes(NUMBER)
                        .binds(RANGE_TEST, call -> classify(call, false, false, true)),
                function("ifNotFinite")
                        .is("The first number if it is finite, else, and for NULL, the second.")
                        .takes(CONDITION.named("number"), CONDITION.named("number"))
                        .seeingNulls()
                        .binds(
                                INTERVAL_ARITHMETIC,
                                call ->
                                        call.call(
                                                "if",
                                                call.call("isFinite", call.argument(0)),
                                                call.argument(0),
                                                call.argument(1))),
                function("least")
                        .is("The least argument other than NULL.")
                        .takes(ANY, ANY.repeated())
                        .seeingNulls()
                        .binds(INTERVAL_ARITHMETIC, call -> ExtremeFunctions.bind(call, -1)),
                function("greatest")
                        .is("The greatest argument other than NULL. NaN is above all numbers.")
                        .takes(ANY, ANY.repeated())
                        .seeingNulls()
                        .binds(INTERVAL_ARITHMETIC, call -> ExtremeFunctions.bind(call, 1)));
    }

    private static CallSite.Result onFloats(CallSite call) {
        return call.coerced(DataType.FLOAT64).returns(DataType.FLOAT64).costs(10);
    }

    static ScalarFunction monotonic(
            ScalarFunction.Draft draft,
            double from,
            double to,
            boolean approximate,
            DoubleUnaryOperator operation) {
        return draft.takes(NUMBER)
                .binds(
                        MONOTONIC,
                        call ->
                                onFloats(call)
                                        .computes(Kernels.onDouble(operation))
                                        .bounds(
                                                Rules.monotonicOn(
                                                        from, to, approximate, operation)));
    }

    /// A wave lies within -1 and 1, and moves no faster than its argument.
    private static ScalarFunction wave(ScalarFunction.Draft draft, DoubleUnaryOperator operation) {
        return draft.takes(NUMBER)
                .binds(
                        PIECEWISE,
                        call ->
                                onFloats(call)
                                        .computes(Kernels.onDouble(operation))
                                        .bounds(arguments -> {
                                            Range.Doubles range = Rules.doubles(arguments[0]);
                                            if (!ArithmeticFunctions.isFinite(range)) {
                                                return Bounds.of(
                                                        new Range.Doubles(-1, 1, true), false);
                                            }
                                            double start = operation.applyAsDouble(range.min());
                                            double reach = range.max() - range.min() + 1e-12;
                                            return Bounds.of(
                                                    new Range.Doubles(
                                                            Math.clamp(start - reach, -1, 1),
                                                            Math.clamp(start + reach, -1, 1),
                                                            range.mayBeNaN()),
                                                    false);
                                        }));
    }

    /// Exact at the powers of two.
    private static double log2(double value) {
        boolean powerOfTwo =
                value >= Double.MIN_NORMAL
                        && value < INFINITY
                        && Double.doubleToRawLongBits(value) << 12 == 0;
        return powerOfTwo ? Math.getExponent(value) : Math.log(value) / Math.log(2);
    }

    /// As in C, 1 to any power is 1.
    private static double power(double base, double exponent) {
        return base == 1 || (base == -1 && Double.isInfinite(exponent))
                ? 1
                : Math.pow(base, exponent);
    }

    /// A power is monotonic in each argument for a positive base, and on each side of zero for a
    /// whole exponent.
    private static Bounds powers(Bounds[] arguments) {
        Range.Doubles base = Rules.doubles(arguments[0]);
        Range.Doubles exponent = Rules.doubles(arguments[1]);
        boolean whole =
                exponent.min() == exponent.max()
                        && exponent.min() > 0
                        && exponent.min() == Math.rint(exponent.min());
        if (base.mayBeNaN()
                || exponent.mayBeNaN()
                || !ArithmeticFunctions.isFinite(exponent)
                || !(whole || Double.compare(base.min(), 0.0) >= 0)) {
            return Rules.ANY_VALUE;
        }
        double min = whole && ArithmeticFunctions.holdsZero(base) ? 0 : INFINITY;
        double max = -INFINITY;
        for (int corner = 0; corner < 4; corner++) {
            double value =
                    power(
                            corner < 2 ? base.min() : base.max(),
                            corner % 2 == 0 ? exponent.min() : exponent.max());
            min = Math.min(min, value);
            max = Math.max(max, value);
        }
        return Rules.widened(min, max, false);
    }

    private static Expression classify(
            CallSite call, boolean nan, boolean infinite, boolean finite) {
        return call.coerced(DataType.FLOAT64)
                .returns(DataType.TRUTH)
                .computes((arguments, rows, scratch) -> {
                    double[] values = arguments[0].doubles(scratch);
                    return RowKernels.truths(
                            rows,
                            scratch,
                            row ->
                                    Double.isFinite(values[row])
                                            ? finite
                                            : Double.isNaN(values[row]) ? nan : infinite);
                })
                .bounds(arguments -> {
                    Range.Doubles range = Rules.doubles(arguments[0]);
                    boolean mayBeInfinite = range.min() == -INFINITY || range.max() == INFINITY;
                    boolean mayBeFinite = range.min() < INFINITY && range.max() > -INFINITY;
                    return Truths.of(
                            (nan && range.mayBeNaN())
                                    || (infinite && mayBeInfinite)
                                    || (finite && mayBeFinite),
                            (!nan && range.mayBeNaN())
                                    || (!infinite && mayBeInfinite)
                                    || (!finite && mayBeFinite));
                });
    }
}
