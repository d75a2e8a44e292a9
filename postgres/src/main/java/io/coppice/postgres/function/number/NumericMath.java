package io.coppice.postgres.function.number;

import static io.coppice.core.function.declaration.RuleName.FEW_VALUES;
import static io.coppice.postgres.routine.Routine.routine;

import ch.obermuhlner.math.big.BigDecimalMath;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.postgres.routine.Routine;
import io.coppice.postgres.routine.Row;
import io.coppice.postgres.type.Numeric;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.stream.LongStream;

/// Roots, powers and logarithms of `numeric`. A result has at least 16 significant digits by an
/// estimate of its size, and no less scale than an argument.
public final class NumericMath {
    private static final int GUARD_DIGITS = 12;
    private static final double LOG10_E = Math.log10(Math.E);
    private static final double GREATEST_EXPONENT = 6000;
    private static final int GREATEST_FACTORIAL = 32_177;

    private NumericMath() {}

    static List<Routine> all() {
        Routine power =
                inexact(
                        "power(numeric, numeric) numeric",
                        "The first number to the power of the second.",
                        row -> power(row.numeric(0), row.numeric(1)));
        Routine log10 =
                inexact(
                        "log10(numeric) numeric",
                        "The logarithm to base 10.",
                        row -> log(new Numeric().set(10, 0), row.numeric(0)));
        return List.of(
                inexact(
                        "sqrt(numeric) numeric",
                        "The square root.",
                        row ->
                                root(
                                        row.numeric(0),
                                        scaleFor(
                                                2 * row.numeric(0).groupWeight() + 1,
                                                row.numeric(0).scale()))),
                inexact("exp(numeric) numeric", "The exponential.", row -> exp(row.numeric(0))),
                inexact("ln(numeric) numeric", "The natural logarithm.", row -> ln(row.numeric(0))),
                inexact(
                        "log(numeric, numeric) numeric",
                        "The logarithm of the second number to the base of the first.",
                        row -> log(row.numeric(0), row.numeric(1))),
                log10,
                log10.alias("log"),
                power,
                power.alias("pow"),
                power.alias("^"),
                inexact(
                        "factorial(int8) numeric",
                        "The factorial.",
                        row -> factorial(row.integer(0))),
                inexact(
                        "gcd(numeric, numeric) numeric",
                        "The greatest common divisor.",
                        row -> common(row.numeric(0), row.numeric(1), BigInteger::gcd)),
                inexact(
                        "lcm(numeric, numeric) numeric",
                        "The least common multiple.",
                        row ->
                                common(
                                        row.numeric(0),
                                        row.numeric(1),
                                        (a, b) ->
                                                a.signum() == 0
                                                        ? a
                                                        : a.divide(a.gcd(b)).multiply(b).abs())));
    }

    private static Routine inexact(
            String signature, String summary, Function<Row, Numeric> operation) {
        return routine(signature)
                .is(summary)
                .binds(
                        FEW_VALUES,
                        call -> NumericRoutines.each(call, operation).costs(2000).unbounded());
    }

    private static int scaleFor(double wholeDigits, int least) {
        return Math.min(
                Math.max(Numeric.SIGNIFICANT_DIGITS - (int) wholeDigits, least),
                Numeric.MOST_INEXACT_SCALE);
    }

    /// Enough digits for a result of some size and scale.
    private static MathContext digits(double wholeDigits, int scale) {
        return new MathContext(Math.max(1, (int) Math.ceil(wholeDigits) + scale) + GUARD_DIGITS);
    }

    private static Numeric rounded(BigDecimal value, int scale) {
        return new Numeric().set(value.setScale(scale, RoundingMode.HALF_UP));
    }

    public static Numeric root(Numeric value, int scale) {
        if (value.signum() < 0) {
            throw FloatRoutines.negativeRoot();
        }
        if (!value.isFinite()) {
            return value;
        }
        // One more digit, cut off, decides the rounding.
        return rounded(
                new BigDecimal(
                        value.exact().scaleByPowerOfTen(2 * scale + 2).toBigInteger().sqrt(),
                        scale + 1),
                scale);
    }

    private static Numeric exp(Numeric value) {
        double rough = value.toDouble();
        if (!value.isFinite()) {
            return value.signum() < 0 ? value.set(0, 0) : value;
        }
        if (rough >= GREATEST_EXPONENT) {
            throw Numeric.overflow();
        }
        int scale =
                scaleFor(Math.max(rough * LOG10_E, -2 * Numeric.MOST_INEXACT_SCALE), value.scale());
        return rough <= -GREATEST_EXPONENT
                ? value.set(0, scale)
                : rounded(BigDecimalMath.exp(value.exact(), digits(rough * LOG10_E, scale)), scale);
    }

    private static void checkLogarithm(Numeric value) {
        if (!value.isNaN() && value.signum() <= 0) {
            throw FloatRoutines.badLogarithm(value.signum() == 0);
        }
    }

    /// The natural logarithm of a positive number of any size.
    private static double roughLn(BigDecimal value) {
        BigDecimal distance = value.subtract(BigDecimal.ONE);
        int exponent = value.precision() - value.scale() - 1;
        return Math.abs(distance.doubleValue()) < 0.5
                ? Math.log1p(distance.doubleValue())
                : Math.log(value.scaleByPowerOfTen(-exponent).doubleValue())
                        + exponent * Math.log(10);
    }

    /// About the power of ten of a number's natural logarithm.
    private static int lnWeight(BigDecimal value) {
        BigDecimal distance = value.subtract(BigDecimal.ONE);
        return distance.signum() == 0
                ? 0
                : distance.abs().compareTo(BigDecimal.valueOf(1, 1)) <= 0
                        ? distance.precision() - distance.scale() - 1
                        : (int) Math.log10(Math.abs(roughLn(value)));
    }

    /// The natural logarithm to so many significant digits. Near 1, the argument needs more.
    private static BigDecimal ln(BigDecimal value, MathContext digits) {
        return value.compareTo(BigDecimal.ONE) == 0
                ? BigDecimal.ZERO
                : BigDecimalMath.log(
                        value,
                        new MathContext(digits.getPrecision() + Math.max(0, -lnWeight(value))));
    }

    private static Numeric ln(Numeric value) {
        checkLogarithm(value);
        if (!value.isFinite()) {
            return value;
        }
        int weight = lnWeight(value.exact());
        int scale = scaleFor(weight, value.scale());
        return rounded(ln(value.exact(), digits(weight + 1, scale)), scale);
    }

    private static Numeric log(Numeric base, Numeric value) {
        if (base.isNaN() || value.isNaN()) {
            return value.setSpecial(Double.NaN);
        }
        checkLogarithm(base);
        checkLogarithm(value);
        if (!base.isFinite() || !value.isFinite()) {
            return base.isFinite()
                    ? value
                    : value.isFinite() ? value.set(0, 0) : value.setSpecial(Double.NaN);
        }
        if (base.exact().compareTo(BigDecimal.ONE) == 0) {
            throw Numeric.divisionByZero();
        }
        int weight = lnWeight(value.exact()) - lnWeight(base.exact());
        int scale = scaleFor(weight, Math.max(base.scale(), value.scale()));
        MathContext digits = digits(weight + 2, scale);
        return rounded(ln(value.exact(), digits).divide(ln(base.exact(), digits), digits), scale);
    }

    private static Numeric power(Numeric base, Numeric exponent) {
        boolean whole = !exponent.isFinite() || exponent.exact().stripTrailingZeros().scale() <= 0;
        FloatRoutines.checkPower(
                base.isNaN() ? Double.NaN : base.signum(), exponent.signum() < 0, whole);
        if (!base.isFinite() || !exponent.isFinite()) {
            // Only each number's side of 0 and 1 counts, and whether the exponent is odd.
            double small =
                    base.isFinite()
                            ? base.signum()
                                    * Math.pow(2, base.exact().abs().compareTo(BigDecimal.ONE))
                            : base.toDouble();
            double result =
                    FloatRoutines.power(
                            small,
                            !exponent.isFinite()
                                    ? exponent.toDouble()
                                    : exponent.signum()
                                            * (whole && exponent.exact().toBigInteger().testBit(0)
                                                    ? 1
                                                    : 2));
            return Double.isFinite(result) ? base.set((long) result, 0) : base.setSpecial(result);
        }
        int least = Math.max(base.scale(), exponent.scale());
        if (base.signum() == 0 || exponent.signum() == 0) {
            return rounded(
                    exponent.signum() == 0 ? BigDecimal.ONE : BigDecimal.ZERO,
                    whole ? scaleFor(0, least) : Numeric.SIGNIFICANT_DIGITS);
        }
        BigDecimal size = base.exact().abs();
        BigDecimal power = exponent.exact();
        boolean small = whole && power.abs().compareTo(BigDecimal.valueOf(Integer.MAX_VALUE)) <= 0;
        // The estimate must be exact for a power of ten.
        double weight =
                size.compareTo(BigDecimal.ONE) == 0
                        ? 0
                        : small
                                        && Double.isFinite(size.doubleValue())
                                        && Math.abs(size.doubleValue() - 1) > 1e-9
                                        && size.doubleValue() > 0
                                ? power.doubleValue() * Math.log10(size.doubleValue())
                                : power.multiply(ln(size, MathContext.DECIMAL64)).doubleValue()
                                        * LOG10_E;
        if (weight > (small ? Numeric.MOST_WHOLE_DIGITS : GREATEST_EXPONENT * LOG10_E)) {
            throw Numeric.overflow();
        }
        if (weight + 1 < -Numeric.MOST_INEXACT_SCALE) {
            return base.set(0, Numeric.MOST_INEXACT_SCALE);
        }
        int scale = scaleFor(weight, least);
        MathContext digits = digits(weight + GUARD_DIGITS, scale);
        BigDecimal result =
                small
                        ? BigDecimalMath.pow(size, power.longValueExact(), digits)
                        : BigDecimalMath.exp(power.multiply(ln(size, digits)), digits);
        return rounded(
                base.signum() < 0 && power.toBigInteger().testBit(0) ? result.negate() : result,
                scale);
    }

    private static Numeric factorial(long number) {
        if (number < 0) {
            throw new CoppiceException(
                    ErrorCode.ARGUMENT_OUT_OF_BOUND, "A negative number has no factorial");
        }
        if (number > GREATEST_FACTORIAL) {
            throw Numeric.overflow();
        }
        return new Numeric()
                .set(
                        new BigDecimal(
                                LongStream.rangeClosed(2, number)
                                        .mapToObj(BigInteger::valueOf)
                                        .reduce(BigInteger.ONE, BigInteger::multiply)));
    }

    private static Numeric common(Numeric a, Numeric b, BinaryOperator<BigInteger> operation) {
        int scale = Math.max(a.scale(), b.scale());
        return !a.isFinite() || !b.isFinite()
                ? a.setSpecial(Double.NaN)
                : a.set(
                        new BigDecimal(
                                operation.apply(
                                        a.exact().setScale(scale).unscaledValue(),
                                        b.exact().setScale(scale).unscaledValue()),
                                scale));
    }
}
