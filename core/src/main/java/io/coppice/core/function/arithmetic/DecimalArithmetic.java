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
import io.coppice.core.function.kernel.Rows;
import io.coppice.core.function.kernel.Rules;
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
import java.util.function.BiFunction;
import java.util.function.IntBinaryOperator;
import java.util.function.LongBinaryOperator;
import org.jspecify.annotations.Nullable;

/// Exact arithmetic on decimals, and on a decimal with an integer. A result that needs more digits
/// than its type has is an error.
///
/// A batch whose operands are too small to overflow takes a plain loop. Other rows are computed in
/// longs first. Those with an operand or a result of over 18 digits are then done again with big
/// integers.
final class DecimalArithmetic {
    private static final long NARROW_LIMIT = PowersOfTen.of(DataType.MAX_LONG_PRECISION);

    /// Stands for a result that the pass in longs could not give.
    private static final long UNKNOWN = Long.MAX_VALUE;

    /// Any value of this many bits has at most 18 digits.
    private static final int NARROW_BITS = 59;

    /// An operation without checks.
    ///
    /// @param resultBits from the operands' sizes in bits
    private record Plain(LongBinaryOperator operation, IntBinaryOperator resultBits) {}

    private DecimalArithmetic() {}

    static Expression additive(CallSite call, boolean subtracts) {
        int scale = Math.max(call.type(0).scale(), call.type(1).scale());
        int leftShift = scale - call.type(0).scale();
        int rightShift = scale - call.type(1).scale();
        long left = factor(leftShift);
        long right = subtracts ? -factor(rightShift) : factor(rightShift);
        int digits = Math.max(digits(call, 0) + leftShift, digits(call, 1) + rightShift) + 1;
        return bind(
                        call,
                        resultType(call, scale),
                        digits,
                        new Plain(
                                (a, b) -> a * left + b * right,
                                (a, b) -> 1 + Math.max(a + bits(left), b + bits(right))),
                        (a, b) ->
                                Exact.saturatedSum(
                                        Exact.saturatedProduct(a, left),
                                        Exact.saturatedProduct(b, right)),
                        (a, b) ->
                                shifted(a, leftShift)
                                        .add(shifted(subtracts ? b.negate() : b, rightShift)))
                .monotonic();
    }

    static Expression multiply(CallSite call) {
        DataType type = resultType(call, call.type(0).scale() + call.type(1).scale());
        return bind(
                        call,
                        type,
                        digits(call, 0) + digits(call, 1),
                        new Plain((a, b) -> a * b, Integer::sum),
                        Exact::saturatedProduct,
                        BigInteger::multiply)
                .monotonic();
    }

    static Expression divide(CallSite call) {
        int scale = Math.max(call.type(0).scale(), call.type(1).scale());
        int shift = scale - call.type(0).scale() + call.type(1).scale();
        long factor = factor(shift);
        DataType type = resultType(call, scale);
        DataType divisor = call.type(1);
        Kernel kernel =
                kernel(
                        call,
                        type,
                        (a, b) -> {
                            long dividend = Exact.saturatedProduct(a, factor);
                            return b == 0
                                            || dividend >= Long.MAX_VALUE
                                            || dividend <= -Long.MAX_VALUE
                                    ? UNKNOWN
                                    : dividend / b;
                        },
                        (a, b) -> shifted(a, shift).divide(nonZero(b)));
        return call.returns(type)
                .computes(kernel)
                .mayThrow(true)
                .costs(8)
                .bounds(
                        Rules.when(
                                arguments -> !Truths.mayBeFalse(arguments[1], divisor),
                                Rules.monotonic(kernel, type)));
    }

    static Expression modulo(CallSite call) {
        int scale = Math.max(call.type(0).scale(), call.type(1).scale());
        int leftShift = scale - call.type(0).scale();
        int rightShift = scale - call.type(1).scale();
        return bind(
                        call,
                        resultType(call, scale),
                        Integer.MAX_VALUE,
                        null,
                        (a, b) -> b == 0 || leftShift + rightShift > 0 ? UNKNOWN : a % b,
                        (a, b) -> shifted(a, leftShift).remainder(shifted(nonZero(b), rightShift)))
                .unbounded();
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

    private static int digits(CallSite call, int side) {
        Literal constant = call.constant(side);
        DataType type = call.type(side);
        return (constant == null ? Exact.max(type) : Exact.at(type, constant.value(), 0).abs())
                .toString()
                .length();
    }

    private static DataType resultType(CallSite call, int scale) {
        boolean wide =
                scale > DataType.MAX_LONG_PRECISION
                        || call.type(0).lane() == Lane.WIDE
                        || call.type(1).lane() == Lane.WIDE;
        return DataType.decimal(wide ? DataType.MAX_PRECISION : DataType.MAX_LONG_PRECISION, scale);
    }

    private static CallSite.Result bind(
            CallSite call,
            DataType type,
            int digits,
            @Nullable Plain plain,
            LongBinaryOperator quick,
            BiFunction<BigInteger, BigInteger, BigInteger> exact) {
        boolean mayThrow = digits > type.precision();
        Kernel kernel =
                mayThrow || type.lane() == Lane.WIDE
                        ? kernel(call, type, quick, exact, mayThrow)
                        : Kernels.onLongs(quick);
        return call.returns(type)
                .computes(plain == null ? kernel : plainWhereSmall(call, type, plain, kernel))
                .mayThrow(mayThrow)
                .costs(3);
    }

    private static int bits(long factor) {
        return Long.SIZE - Long.numberOfLeadingZeros(Math.abs(factor));
    }

    private static Kernel plainWhereSmall(
            CallSite call, DataType type, Plain plain, Kernel careful) {
        DataType leftType = call.type(0);
        DataType rightType = call.type(1);
        Kernel unchecked = Kernels.onLongs(plain.operation);
        return (arguments, rows, scratch) -> {
            if (plain.resultBits.applyAsInt(
                            io.coppice.core.vector.Extremes.bits(leftType, arguments[0], scratch),
                            io.coppice.core.vector.Extremes.bits(rightType, arguments[1], scratch))
                    > NARROW_BITS) {
                return careful.apply(arguments, rows, scratch);
            }
            Vector low =
                    unchecked.apply(
                            new Vector[] {
                                lowHalves(arguments[0], scratch), lowHalves(arguments[1], scratch)
                            },
                            rows,
                            scratch);
            if (type.lane() != Lane.WIDE) {
                return low;
            }
            long[] values = low.longs(scratch);
            return new WideVector(
                    Rows.longs(rows, scratch, row -> values[row] >> 63).values(), values, rows);
        };
    }

    private static Vector lowHalves(Vector values, Scratch scratch) {
        if (values instanceof ConstantVector constant) {
            return new ConstantVector(lowHalves(constant.value(), scratch), values.size());
        }
        Vector flat = values.flat(scratch);
        return flat instanceof WideVector wide ? new LongVector(wide.low(), wide.size()) : flat;
    }

    private static Kernel kernel(
            CallSite call,
            DataType type,
            LongBinaryOperator quick,
            BiFunction<BigInteger, BigInteger, BigInteger> exact) {
        return kernel(call, type, quick, exact, true);
    }

    /// @param checks off where no value of the types can overflow, since what lies under a NULL
    ///   still may
    private static Kernel kernel(
            CallSite call,
            DataType type,
            LongBinaryOperator quick,
            BiFunction<BigInteger, BigInteger, BigInteger> exact,
            boolean checks) {
        DataType leftType = call.type(0);
        DataType rightType = call.type(1);
        String name = call.name();
        BigInteger limit = Exact.max(type);
        Kernel first = Kernels.onLongs(quick);
        return (arguments, rows, scratch) -> {
            Vector left = arguments[0].flat(scratch);
            Vector right = arguments[1].flat(scratch);
            long[] a = narrowed(leftType, left, scratch);
            long[] b = narrowed(rightType, right, scratch);
            long[] low =
                    first.apply(
                                    new Vector[] {new LongVector(a, rows), new LongVector(b, rows)},
                                    rows,
                                    scratch)
                            .longs(scratch);
            long[] high = scratch.longs(rows);
            for (int i = 0; i < rows; i++) {
                high[i] = low[i] >> 63;
                if (!isNarrow(a[i]) || !isNarrow(b[i]) || !isNarrow(low[i])) {
                    BigInteger result =
                            exact.apply(Exact.at(leftType, left, i), Exact.at(rightType, right, i));
                    if (checks && result.abs().compareTo(limit) > 0) {
                        throw new CoppiceException(
                                ErrorCode.DECIMAL_OVERFLOW,
                                "The result of "
                                        + name
                                        + ", "
                                        + new BigDecimal(result, type.scale()).toPlainString()
                                        + ", does not fit "
                                        + type
                                        + ". Cast an operand to a wider decimal or to Float64");
                    }
                    high[i] = Int128.high(result);
                    low[i] = result.longValue();
                }
            }
            return type.lane() == Lane.WIDE
                    ? new WideVector(high, low, rows)
                    : new LongVector(low, rows);
        };
    }

    private static boolean isNarrow(long value) {
        return value > -NARROW_LIMIT && value < NARROW_LIMIT;
    }

    private static long[] narrowed(DataType type, Vector values, Scratch scratch) {
        if (values instanceof WideVector wide) {
            return Rows.longs(
                            wide.size(),
                            scratch,
                            row ->
                                    Int128.fitsLong(wide.high()[row], wide.low()[row])
                                            ? wide.low()[row]
                                            : UNKNOWN)
                    .values();
        }
        long[] longs = values.longs(scratch);
        return type.ordersUnsigned()
                ? Rows.longs(values.size(), scratch, row -> longs[row] < 0 ? UNKNOWN : longs[row])
                        .values()
                : longs;
    }
}
