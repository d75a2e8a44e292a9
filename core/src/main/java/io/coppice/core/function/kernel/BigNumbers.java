package io.coppice.core.function.kernel;

import io.coppice.core.bounds.Bounds;
import io.coppice.core.bounds.BoundsRule;
import io.coppice.core.bounds.Range;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Kernel;
import io.coppice.core.expression.Literal;
import io.coppice.core.type.BigNumberType;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/// Reads and makes values of [BigNumberType]s, and of the narrower integers and decimals that they
/// meet.
public final class BigNumbers {
    public static final List<DataType> INTEGERS =
            List.of(
                    BigNumberType.integer(128, true),
                    BigNumberType.integer(128, false),
                    BigNumberType.integer(256, true),
                    BigNumberType.integer(256, false));

    /// About the nanoseconds that an operation takes for a row.
    public static final int COST = 80;

    private BigNumbers() {}

    /// The width of an integer of any size.
    public static int bits(DataType type) {
        return type.isBigNumber() ? Byte.SIZE * type.base().width() : type.bits();
    }

    public static boolean isSigned(DataType type) {
        return type.base() instanceof BigNumberType big
                ? big.isSigned()
                : type.isSignedInteger() || type.isDecimal();
    }

    public static DataType decimal(int scale) {
        return BigNumberType.decimal(BigNumberType.MAX_PRECISION, scale);
    }

    /// A row of a flat vector, without its point.
    public static BigInteger unscaled(DataType type, Vector values, int row) {
        if (type.base() instanceof BigNumberType big) {
            BytesVector bytes = (BytesVector) values;
            return big.decode(bytes.bytes(), bytes.offsets()[row], bytes.offsets()[row + 1]);
        }
        return Exact.at(type, values, row);
    }

    /// A row of a flat vector.
    public static BigDecimal at(DataType type, Vector values, int row) {
        return new BigDecimal(unscaled(type, values, row), type.scale());
    }

    public static boolean holds(DataType type, BigInteger unscaled) {
        return type.base() instanceof BigNumberType big
                ? big.holds(unscaled)
                : unscaled.compareTo(Exact.min(type)) >= 0
                        && unscaled.compareTo(Exact.max(type)) <= 0;
    }

    /// A vector of unscaled values, or an error for one that the type does not hold.
    public static Vector checked(
            DataType type, int rows, Scratch scratch, IntFunction<BigInteger> value) {
        return wrapped(
                type,
                rows,
                scratch,
                row -> {
                    BigInteger unscaled = value.apply(row);
                    if (!holds(type, unscaled)) {
                        throw new CoppiceException(
                                type.isAnyDecimal()
                                        ? ErrorCode.DECIMAL_OVERFLOW
                                        : ErrorCode.VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE,
                                new BigDecimal(unscaled, type.scale()).toPlainString()
                                        + " does not fit "
                                        + type.bare()
                                        + ". Use a wider type, or Float64");
                    }
                    return unscaled;
                });
    }

    /// A vector of unscaled values, of which an integer type keeps the low bits.
    public static Vector wrapped(
            DataType type, int rows, Scratch scratch, IntFunction<BigInteger> value) {
        if (type.base() instanceof BigNumberType big) {
            return RowKernels.text(
                    rows,
                    (long) big.width() * rows,
                    scratch,
                    (row, out) -> out.append(big.encode(value.apply(row))));
        }
        if (!type.isInteger()) {
            return Exact.vector(type, rows, scratch, value);
        }
        int spare = Long.SIZE - type.bits();
        long mask = type.isSignedInteger() ? -1 : -1L >>> spare;
        return RowKernels.longs(
                rows, scratch, row -> (value.apply(row).longValue() << spare >> spare) & mask);
    }

    /// The number as a constant of a type, if that holds it exactly.
    public static @Nullable Literal literal(DataType type, BigDecimal number) {
        if (number.stripTrailingZeros().scale() > type.scale()) {
            return null;
        }
        BigInteger unscaled = number.movePointRight(type.scale()).toBigInteger();
        return holds(type, unscaled)
                ? new Literal(type, wrapped(type, 1, Scratch.HEAP, _ -> unscaled))
                : null;
    }

    /// The number as a constant of the first big type that holds it exactly, if any does.
    public static @Nullable Literal literal(BigDecimal number) {
        int scale = number.stripTrailingZeros().scale();
        if (scale > 0) {
            return scale > BigNumberType.MAX_PRECISION ? null : literal(decimal(scale), number);
        }
        for (DataType type : INTEGERS) {
            Literal held = literal(type, number);
            if (held != null) {
                return held;
            }
        }
        return null;
    }

    /// As [Rules#monotonic]. Only bytes of the full width are the ends of a range of big numbers,
    /// and a kernel that fails at an end says nothing of the values between.
    public static BoundsRule monotonic(List<DataType> types, Kernel kernel, DataType result) {
        BoundsRule corners = Rules.monotonic(kernel, result);
        return arguments -> {
            for (int i = 0; i < types.size(); i++) {
                if (types.get(i).isBigNumber() && !hasEnds(types.get(i), arguments[i])) {
                    return Rules.ANY_VALUE;
                }
            }
            try {
                return corners.apply(arguments);
            } catch (CoppiceException _) {
                return Rules.ANY_VALUE;
            }
        };
    }

    private static boolean hasEnds(DataType type, Bounds bounds) {
        return bounds.range() instanceof Range.Bytes(byte[] min, byte[] max, _, _, _)
                && max != null
                && min.length == type.base().width()
                && max.length == min.length;
    }

    /// The least type that holds some numbers, of which one is big, if there is one.
    public static @Nullable DataType commonType(List<DataType> types) {
        if (types.stream().anyMatch(DataType::isFloat)) {
            return DataType.FLOAT64;
        }
        if (types.stream().anyMatch(DataType::isAnyDecimal)) {
            return decimal(types.stream().mapToInt(DataType::scale).max().orElseThrow());
        }
        boolean signed = types.stream().anyMatch(BigNumbers::isSigned);
        if (signed && types.stream().anyMatch(type -> type.kind() == Kind.UINT256)) {
            return null;
        }
        return BigNumberType.integer(
                types.stream()
                        .mapToInt(type -> signed && !isSigned(type) ? 2 * bits(type) : bits(type))
                        .max()
                        .orElseThrow(),
                signed);
    }
}
