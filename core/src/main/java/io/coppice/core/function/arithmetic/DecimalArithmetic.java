package io.coppice.core.function.arithmetic;

import io.coppice.core.bounds.Truths;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Kernel;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.kernel.Exact;
import io.coppice.core.function.kernel.Kernels;
import io.coppice.core.function.kernel.RowKernels;
import io.coppice.core.function.kernel.Rules;
import io.coppice.core.function.kernel.WideNumber;
import io.coppice.core.text.Int128;
import io.coppice.core.text.PowersOfTen;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Lane;
import io.coppice.core.vector.ConstantVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.WideVector;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.function.BinaryOperator;
import java.util.function.IntBinaryOperator;
import java.util.function.LongBinaryOperator;
import org.jspecify.annotations.Nullable;

/// Exact arithmetic on decimals, and on a decimal with an integer. [DecimalTypes] has the results'
/// types. A result with more whole digits than its type has is an error. Digits beyond its scale
/// are cut off, so that rounding it later gives what rounding the exact value would.
///
/// A batch whose operands are too small to overflow takes a plain loop in longs. Any other is
/// computed in a [WideNumber], and the few rows that this cannot do with big integers.
final class DecimalArithmetic {
    /// Any value of this many bits has at most 18 digits.
    private static final int NARROW_BITS = 59;

    /// An operation without checks.
    ///
    /// @param resultBits from the operands' sizes in bits
    private record Plain(LongBinaryOperator operation, IntBinaryOperator resultBits) {}

    /// Sets `out` to one row's unscaled result, or answers that it cannot.
    private interface Careful {
        boolean apply(long leftHigh, long leftLow, long rightHigh, long rightLow, WideNumber out);
    }

    private DecimalArithmetic() {}

    static Expression additive(CallSite call, boolean subtracts) {
        int scale = DecimalTypes.finerScale(call);
        int leftShift = scale - call.type(0).scale();
        int rightShift = scale - call.type(1).scale();
        long left = factor(leftShift);
        long right = subtracts ? -factor(rightShift) : factor(rightShift);
        int digits =
                Math.max(
                                DecimalTypes.digits(call, 0) + leftShift,
                                DecimalTypes.digits(call, 1) + rightShift)
                        + 1;
        return bind(
                        call,
                        DecimalTypes.holding(call, call.type(0).isNumber() ? digits : 0, scale),
                        digits,
                        new Plain(
                                (a, b) -> a * left + b * right,
                                (a, b) -> 1 + Math.max(a + bits(left), b + bits(right))),
                        (leftHigh, leftLow, rightHigh, rightLow, out) -> {
                            if (!out.set(leftHigh, leftLow)
                                    .appendZeros(leftShift)
                                    .hasAtMostDigits(DataType.MAX_PRECISION - 1)) {
                                return false;
                            }
                            long high = out.high();
                            long low = out.low();
                            if (!out.set(rightHigh, rightLow)
                                    .appendZeros(rightShift)
                                    .hasAtMostDigits(DataType.MAX_PRECISION - 1)) {
                                return false;
                            }
                            if (subtracts) {
                                out.set(
                                        high - out.high() - RowKernels.below(low, out.low()),
                                        low - out.low());
                            } else {
                                out.set(
                                        high + out.high() + RowKernels.below(low + out.low(), low),
                                        low + out.low());
                            }
                            return true;
                        },
                        (a, b) ->
                                shifted(a, leftShift)
                                        .add(shifted(subtracts ? b.negate() : b, rightShift)))
                .monotonic();
    }

    static Expression multiply(CallSite call) {
        DataType type = DecimalTypes.product(call);
        int dropped = call.type(0).scale() + call.type(1).scale() - type.scale();
        return bind(
                        call,
                        type,
                        DecimalTypes.digits(call, 0) + DecimalTypes.digits(call, 1) - dropped,
                        dropped > 0 ? null : new Plain((a, b) -> a * b, Integer::sum),
                        (leftHigh, leftLow, rightHigh, rightLow, out) -> {
                            out.set(leftHigh, leftLow)
                                    .multiply(rightHigh, rightLow)
                                    .dropDigits(dropped, RoundingMode.DOWN);
                            return true;
                        },
                        (a, b) -> a.multiply(b).divide(BigInteger.TEN.pow(dropped)))
                .monotonic();
    }

    static Expression divide(CallSite call) {
        DataType type = DecimalTypes.quotient(call);
        int shift = type.scale() - call.type(0).scale() + call.type(1).scale();
        DataType divisor = call.type(1);
        Literal constant = call.constant(1);
        BigInteger known =
                constant == null ? BigInteger.ZERO : Exact.at(divisor, constant.value(), 0).abs();
        boolean mayThrow =
                known.signum() == 0
                        || shifted(
                                                BigInteger.TEN
                                                        .pow(DecimalTypes.digits(call, 0))
                                                        .subtract(BigInteger.ONE),
                                                shift)
                                        .divide(known)
                                        .compareTo(Exact.max(type))
                                > 0;
        Kernel kernel =
                careful(
                        call,
                        type,
                        (leftHigh, leftLow, rightHigh, rightLow, out) -> {
                            if (!isSmallDivisor(rightHigh, rightLow)) {
                                return false;
                            }
                            if (fitsShifted(leftHigh, leftLow, shift)) {
                                long quotient = leftLow * factor(shift) / rightLow;
                                out.set(quotient >> 63, quotient);
                            } else if (fitsShifted(leftHigh, leftLow, 0)
                                    && fitsShifted(rightHigh, rightLow, shift)) {
                                // The whole part and the fraction have one sign, and each takes one
                                // division of longs.
                                long whole = leftLow / rightLow;
                                long fraction =
                                        (leftLow - whole * rightLow) * factor(shift) / rightLow;
                                long low = whole * factor(shift) + fraction;
                                out.set(
                                        Math.multiplyHigh(whole, factor(shift))
                                                + (fraction >> 63)
                                                + RowKernels.below(low, fraction),
                                        low);
                            } else {
                                out.set(leftHigh, leftLow).appendZeros(shift).divide(rightLow);
                            }
                            return true;
                        },
                        (a, b) -> shifted(a, shift).divide(nonZero(b)),
                        mayThrow);
        return call.returns(type)
                .computes(kernel)
                .mayThrow(mayThrow)
                .costs(15)
                .bounds(
                        Rules.when(
                                arguments -> !Truths.mayBeFalse(arguments[1], divisor),
                                Rules.monotonic(kernel, type)));
    }

    static Expression modulo(CallSite call) {
        int scale = DecimalTypes.finerScale(call);
        int leftShift = scale - call.type(0).scale();
        int rightShift = scale - call.type(1).scale();
        return bind(
                        call,
                        DecimalTypes.holding(call, 0, scale),
                        Integer.MAX_VALUE,
                        null,
                        (leftHigh, leftLow, rightHigh, rightLow, out) -> {
                            if (!fitsShifted(leftHigh, leftLow, leftShift)
                                    || !fitsShifted(rightHigh, rightLow, rightShift)
                                    || rightLow == 0) {
                                return false;
                            }
                            long rest =
                                    (leftLow * factor(leftShift)) % (rightLow * factor(rightShift));
                            out.set(rest >> 63, rest);
                            return true;
                        },
                        (a, b) -> shifted(a, leftShift).remainder(shifted(nonZero(b), rightShift)))
                .unbounded();
    }

    /// Whether a number with so many zeros appended is a `long` other than the least.
    private static boolean fitsShifted(long high, long low, int digits) {
        return Int128.fitsLong(high, low)
                && digits <= DataType.MAX_LONG_PRECISION
                && Math.multiplyHigh(low, factor(digits)) == (low * factor(digits)) >> 63
                && low * factor(digits) != Long.MIN_VALUE;
    }

    private static boolean isSmallDivisor(long high, long low) {
        return Int128.fitsLong(high, low) && low != 0 && low != Long.MIN_VALUE;
    }

    private static BigInteger nonZero(BigInteger divisor) {
        if (divisor.signum() == 0) {
            throw DivisionFunctions.divisionByZero();
        }
        return divisor;
    }

    private static BigInteger shifted(BigInteger value, int digits) {
        return digits == 0 ? value : value.multiply(BigInteger.TEN.pow(digits));
    }

    private static long factor(int digits) {
        return digits > DataType.MAX_LONG_PRECISION ? Long.MAX_VALUE : PowersOfTen.of(digits);
    }

    /// @param digits the most that the unscaled result has
    private static CallSite.Result bind(
            CallSite call,
            DataType type,
            int digits,
            @Nullable Plain plain,
            Careful careful,
            BinaryOperator<BigInteger> exact) {
        boolean mayThrow = digits > type.precision();
        Kernel kernel = careful(call, type, careful, exact, mayThrow);
        if (plain != null) {
            kernel =
                    mayThrow || type.lane() == Lane.WIDE
                            ? plainWhereSmall(call, type, plain, kernel)
                            : Kernels.onLongs(plain.operation);
        }
        return call.returns(type).computes(kernel).mayThrow(mayThrow).costs(3);
    }

    private static int bits(long factor) {
        return Long.SIZE - Long.numberOfLeadingZeros(Math.abs(factor));
    }

    private static Kernel plainWhereSmall(
            CallSite call, DataType type, Plain plain, Kernel careful) {
        DataType leftType = call.type(0);
        DataType rightType = call.type(1);
        Kernel unchecked = Kernels.onLongs(plain.operation);
        boolean wide = type.lane() == Lane.WIDE;
        int mostBits = wide ? Long.SIZE - 2 : NARROW_BITS;
        return (arguments, rows, scratch) -> {
            if (plain.resultBits.applyAsInt(
                            io.coppice.core.vector.Extremes.bits(leftType, arguments[0], scratch),
                            io.coppice.core.vector.Extremes.bits(rightType, arguments[1], scratch))
                    > mostBits) {
                return careful.apply(arguments, rows, scratch);
            }
            Vector low =
                    unchecked.apply(
                            new Vector[] {
                                lowHalves(arguments[0], scratch), lowHalves(arguments[1], scratch)
                            },
                            rows,
                            scratch);
            return wide ? WideVector.ofLongs(low.longs(scratch), rows, scratch) : low;
        };
    }

    private static Vector lowHalves(Vector values, Scratch scratch) {
        if (values instanceof ConstantVector constant) {
            return new ConstantVector(lowHalves(constant.value(), scratch), values.size());
        }
        Vector flat = values.flat(scratch);
        return flat instanceof WideVector wide ? new LongVector(wide.low(), wide.size()) : flat;
    }

    /// @param checks off where no value of the types can overflow, since what lies under a NULL
    ///   still may
    private static Kernel careful(
            CallSite call,
            DataType type,
            Careful careful,
            BinaryOperator<BigInteger> exact,
            boolean checks) {
        DataType leftType = call.type(0);
        DataType rightType = call.type(1);
        String name = call.name();
        BigInteger limit = Exact.max(type);
        return (arguments, rows, scratch) -> {
            WideVector left = Exact.widened(leftType, arguments[0], scratch);
            WideVector right = Exact.widened(rightType, arguments[1], scratch);
            long[] leftHigh = left.high();
            long[] rightHigh = right.high();
            long[] high = scratch.longs(rows);
            WideNumber number = new WideNumber();
            long[] low =
                    RowKernels.longs(
                                    rows,
                                    scratch,
                                    row -> {
                                        if (!careful.apply(
                                                        leftHigh[row],
                                                        left.low()[row],
                                                        rightHigh[row],
                                                        right.low()[row],
                                                        number)
                                                || !number.hasAtMostDigits(type.precision())) {
                                            BigInteger result =
                                                    exact.apply(
                                                            Exact.at(leftType, left, row),
                                                            Exact.at(rightType, right, row));
                                            if (checks && result.abs().compareTo(limit) > 0) {
                                                throw overflow(name, result, type);
                                            }
                                            number.set(Int128.high(result), result.longValue());
                                        }
                                        high[row] = number.high();
                                        return number.low();
                                    })
                            .values();
            return type.lane() == Lane.WIDE
                    ? new WideVector(high, low, rows)
                    : new LongVector(low, rows);
        };
    }

    private static CoppiceException overflow(String function, BigInteger result, DataType type) {
        return new CoppiceException(
                ErrorCode.DECIMAL_OVERFLOW,
                "The result of "
                        + function
                        + ", "
                        + new BigDecimal(result, type.scale()).toPlainString()
                        + ", does not fit "
                        + type
                        + ". Cast an operand to a decimal with fewer digits after the point, or to Float64");
    }
}
