package io.coppice.core.function.conversion;

import io.coppice.core.bounds.BoundsRule;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Kernel;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.kernel.BigNumbers;
import io.coppice.core.function.kernel.RowKernels;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.DoubleVector;
import io.coppice.core.vector.Vector;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.List;
import java.util.function.IntFunction;

/// Conversions between a big number and anything but text.
final class BigConversions {
    private BigConversions() {}

    static Conversion of(DataType from, DataType to, Conversion.Mode mode, CallSite call) {
        if ((from.kind() == Kind.UUID || from.kind() == Kind.IPV6) && to.kind() == Kind.UINT128) {
            return new Conversion(
                    exact(from, to, RoundingMode.DOWN, true),
                    BoundsRule.UNKNOWN,
                    false,
                    BigNumbers.COST);
        }
        if (isCount(from) || isCount(to)) {
            return Conversion.of(
                            from,
                            DataType.INT64,
                            isCount(to) ? Conversion.Mode.ASSIGN : mode,
                            from.zone(),
                            call)
                    .then(DataType.INT64, Conversion.of(DataType.INT64, to, mode, null, call));
        }
        if (!from.isAnyNumber() || !to.isAnyNumber()) {
            throw Conversion.impossible(from, to);
        }
        if (to.kind() == Kind.BOOL) {
            return new Conversion(
                    (arguments, rows, scratch) -> {
                        Vector values = arguments[0].flat(scratch);
                        return RowKernels.longs(
                                rows,
                                scratch,
                                row -> BigNumbers.unscaled(from, values, row).signum() & 1);
                    },
                    BoundsRule.UNKNOWN,
                    false,
                    BigNumbers.COST);
        }
        boolean assigns = mode == Conversion.Mode.ASSIGN;
        boolean wraps = !assigns && from.isAnyInteger() && to.isAnyInteger();
        RoundingMode rounding =
                assigns && (to.isAnyDecimal() || to.rounds())
                        ? RoundingMode.HALF_UP
                        : RoundingMode.DOWN;
        Kernel checked = to.isFloat() ? toFloat(from, to) : exact(from, to, rounding, false);
        // Where both ends fit, nothing between them wraps.
        return new Conversion(
                wraps ? exact(from, to, rounding, true) : checked,
                BigNumbers.monotonic(List.of(from), checked, to),
                !wraps && !to.isFloat(),
                BigNumbers.COST);
    }

    /// Whether a type converts as the Int64 that it counts.
    private static boolean isCount(DataType type) {
        return type.isDate()
                || type.isEnum()
                || type.kind() == Kind.DATE_TIME
                || type.kind() == Kind.IPV4;
    }

    private static Kernel toFloat(DataType from, DataType to) {
        return (arguments, rows, scratch) -> {
            Vector values = arguments[0].flat(scratch);
            return RowKernels.doubles(
                    rows,
                    scratch,
                    row -> {
                        BigDecimal number = BigNumbers.at(from, values, row);
                        return to.kind() == Kind.FLOAT32
                                ? number.floatValue()
                                : number.doubleValue();
                    });
        };
    }

    private static Kernel exact(DataType from, DataType to, RoundingMode rounding, boolean wraps) {
        return (arguments, rows, scratch) -> {
            Vector values = arguments[0].flat(scratch);
            IntFunction<BigInteger> value =
                    row ->
                            (values instanceof DoubleVector floats
                                            ? ofFloat(floats.values()[row], from, to)
                                            : BigNumbers.at(from, values, row))
                                    .setScale(to.scale(), rounding)
                                    .unscaledValue();
            return wraps
                    ? BigNumbers.wrapped(to, rows, scratch, value)
                    : BigNumbers.checked(to, rows, scratch, value);
        };
    }

    /// A decimal gets the digits that the float is printed with.
    private static BigDecimal ofFloat(double value, DataType from, DataType to) {
        if (!Double.isFinite(value)) {
            throw new CoppiceException(
                    ErrorCode.CANNOT_CONVERT_TYPE,
                    value + " does not fit " + to.bare() + ". Test for it with isFinite");
        }
        if (!to.isAnyDecimal()) {
            return new BigDecimal(value);
        }
        return from.kind() == Kind.FLOAT32
                ? new BigDecimal(Float.toString((float) value))
                : BigDecimal.valueOf(value);
    }
}
