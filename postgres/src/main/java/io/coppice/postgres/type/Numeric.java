package io.coppice.postgres.type;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.function.kernel.BigNumbers;
import io.coppice.core.function.kernel.Exact;
import io.coppice.core.text.Int128;
import io.coppice.core.text.NumberPrinter;
import io.coppice.core.text.PowersOfTen;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.WideVector;
import java.math.BigDecimal;
import java.math.RoundingMode;
import org.jspecify.annotations.Nullable;

/// A register for one `numeric`: a decimal number of any size with the scale at which it is shown,
/// an infinity, or NaN. Operations change it in place, and allocate nothing while the digits fit a
/// `long`.
public final class Numeric {
    public static final int MOST_WHOLE_DIGITS = 131_072;
    public static final int MOST_SCALE = 16_383;

    /// The fewest significant digits of an inexact result, and the greatest scale that it is given.
    public static final int SIGNIFICANT_DIGITS = 16;

    public static final int MOST_INEXACT_SCALE = 1000;

    /// Unscaled values below this are held in a `long`, which also holds ten times as much.
    static final long SMALL = 900_000_000_000_000_000L;

    private long small;
    private int scale;
    private @Nullable BigDecimal big;

    /// NaN or an infinity, or else 0.
    private double special;

    public Numeric set(long unscaled, int newScale) {
        if (unscaled <= -SMALL || unscaled >= SMALL || newScale > MOST_SCALE) {
            return set(BigDecimal.valueOf(unscaled, newScale));
        }
        small = unscaled;
        scale = newScale;
        big = null;
        special = 0;
        return this;
    }

    /// A negative scale becomes 0.
    public Numeric set(BigDecimal given) {
        if (given.signum() != 0 && (long) given.precision() - given.scale() > MOST_WHOLE_DIGITS) {
            throw overflow();
        }
        BigDecimal value =
                given.scale() < 0 || given.scale() > MOST_SCALE
                        ? given.setScale(
                                Math.clamp(given.scale(), 0, MOST_SCALE), RoundingMode.HALF_UP)
                        : given;
        if (value.precision() < DataType.MAX_LONG_PRECISION) {
            return set(value.unscaledValue().longValue(), value.scale());
        }
        scale = value.scale();
        big = value;
        special = 0;
        return this;
    }

    public Numeric set(Numeric other) {
        small = other.small;
        scale = other.scale;
        big = other.big;
        special = other.special;
        return this;
    }

    /// NaN or an infinity.
    public Numeric setSpecial(double value) {
        set(0, 0).special = value;
        return this;
    }

    /// A row of a flat vector of integers, decimals or [NumericType].
    public Numeric load(DataType type, Vector values, int row) {
        if (type.isBigNumber()) {
            return set(BigNumbers.at(type, values, row));
        }
        if (values instanceof BytesVector bytes) {
            NumericBytes.decode(
                    bytes.bytes(), bytes.offsets()[row], bytes.offsets()[row + 1], this);
            return this;
        }
        if (values instanceof WideVector wide) {
            long high = wide.high()[row];
            long low = wide.low()[row];
            return Int128.fitsLong(high, low)
                    ? set(low, type.scale())
                    : set(new BigDecimal(Int128.toBig(high, low), type.scale()));
        }
        long value = ((LongVector) values).values()[row];
        return value < 0 && type.ordersUnsigned()
                ? set(new BigDecimal(Int128.unsigned(value)))
                : set(value, type.scale());
    }

    public static CoppiceException overflow() {
        return new CoppiceException(
                ErrorCode.DECIMAL_OVERFLOW,
                "The value overflows the numeric format, which has "
                        + MOST_WHOLE_DIGITS
                        + " digits before the point and "
                        + MOST_SCALE
                        + " after");
    }

    public static CoppiceException divisionByZero() {
        return new CoppiceException(ErrorCode.ILLEGAL_DIVISION, "Division by zero");
    }

    public boolean isFinite() {
        return special == 0;
    }

    public boolean isNaN() {
        return Double.isNaN(special);
    }

    /// Whether it is finite, and [#unscaled] holds its digits.
    public boolean isSmall() {
        return big == null && special == 0;
    }

    public long unscaled() {
        return small;
    }

    public int scale() {
        return scale;
    }

    /// 0 for NaN.
    public int signum() {
        return big != null
                ? big.signum()
                : special != 0 ? (int) Math.signum(special) : Long.signum(small);
    }

    /// A finite value.
    public BigDecimal exact() {
        return big != null ? big : BigDecimal.valueOf(small, scale);
    }

    public double toDouble() {
        if (isSmall() && Math.abs(small) < 1L << 53 && scale <= PowersOfTen.MAX_EXACT_DOUBLE) {
            return (double) small / PowersOfTen.asDouble(scale);
        }
        return special != 0 ? special : exact().doubleValue();
    }

    /// All that counts of a value beside NaN or an infinity.
    private double sign() {
        return special != 0 ? special : signum();
    }

    public Numeric negate() {
        return special != 0
                ? setSpecial(-special)
                : big != null ? set(big.negate()) : set(-small, scale);
    }

    public Numeric add(Numeric other) {
        if (isSmall() && other.isSmall()) {
            int finer = Math.max(scale, other.scale);
            long left = shifted(small, finer - scale);
            long right = shifted(other.small, finer - other.scale);
            if (left != Long.MIN_VALUE && right != Long.MIN_VALUE) {
                return set(left + right, finer);
            }
        }
        return isFinite() && other.isFinite()
                ? set(exact().add(other.exact()))
                : setSpecial(special + other.special);
    }

    public Numeric multiply(Numeric other) {
        if (isSmall()
                && other.isSmall()
                && Math.multiplyHigh(small, other.small) == (small * other.small) >> 63) {
            return set(small * other.small, scale + other.scale);
        }
        return isFinite() && other.isFinite()
                ? set(exact().multiply(other.exact()))
                : setSpecial(sign() * other.sign());
    }

    /// The quotient has at least 16 significant digits, and no less scale than either operand.
    public Numeric divide(Numeric divisor) {
        return divide(divisor, quotientScale(divisor), RoundingMode.HALF_UP);
    }

    public Numeric divide(Numeric divisor, int wanted, RoundingMode mode) {
        if (divisor.isFinite() && divisor.signum() == 0 && !isNaN()) {
            throw divisionByZero();
        }
        if (isFinite() && divisor.isFinite()) {
            return set(exact().divide(divisor.exact(), wanted, mode));
        }
        double result = sign() / divisor.sign();
        return result == 0 ? set(0, 0) : setSpecial(result);
    }

    /// PostgreSQL estimates a quotient's size from the operands' first groups of four digits.
    public int quotientScale(Numeric divisor) {
        int weight =
                groupWeight()
                        - divisor.groupWeight()
                        - (firstGroup() <= divisor.firstGroup() ? 1 : 0);
        return Math.min(
                Math.max(SIGNIFICANT_DIGITS - 4 * weight, Math.max(scale, divisor.scale)),
                MOST_INEXACT_SCALE);
    }

    /// The digits before the point, which is negative where zeros follow it.
    public int wholeDigits() {
        return signum() == 0 || !isFinite()
                ? 0
                : (big != null ? big.precision() : NumberPrinter.digitCount(Math.abs(small)))
                        - scale;
    }

    /// The power of 10,000 of the first group of four digits.
    public int groupWeight() {
        return signum() == 0 ? 0 : Math.floorDiv(wholeDigits() - 1, 4);
    }

    private long firstGroup() {
        int dropped = scale + 4 * groupWeight();
        if (big != null) {
            return big.abs().scaleByPowerOfTen(-4 * groupWeight()).longValue();
        }
        return small == 0
                ? 0
                : dropped < 0
                        ? Math.abs(small) * PowersOfTen.of(-dropped)
                        : Math.abs(small) / PowersOfTen.of(dropped);
    }

    public Numeric remainder(Numeric divisor) {
        if (divisor.isFinite() && divisor.signum() == 0 && !isNaN()) {
            throw divisionByZero();
        }
        if (!isFinite() || !divisor.isFinite()) {
            return isFinite() && !divisor.isNaN() ? this : setSpecial(Double.NaN);
        }
        int finer = Math.max(scale, divisor.scale);
        long left = isSmall() ? shifted(small, finer - scale) : Long.MIN_VALUE;
        long right =
                divisor.isSmall() ? shifted(divisor.small, finer - divisor.scale) : Long.MIN_VALUE;
        return left != Long.MIN_VALUE && right != Long.MIN_VALUE
                ? set(left % right, finer)
                : set(
                        new BigDecimal(
                                exact().setScale(finer)
                                        .unscaledValue()
                                        .remainder(divisor.exact().setScale(finer).unscaledValue()),
                                finer));
    }

    /// Rounds to so many digits after the point, or before it if they are negative.
    ///
    /// @param mode HALF_UP, DOWN, FLOOR or CEILING
    public Numeric round(long digits, RoundingMode mode) {
        int wanted = Math.clamp(digits, -MOST_WHOLE_DIGITS - 1, MOST_SCALE);
        if (isSmall()
                && wanted >= 0
                && wanted < scale
                && scale - wanted <= DataType.MAX_LONG_PRECISION) {
            return set(quotient(small, PowersOfTen.of(scale - wanted), mode), wanted);
        }
        long longer =
                isSmall() && wanted >= scale ? shifted(small, wanted - scale) : Long.MIN_VALUE;
        return longer != Long.MIN_VALUE
                ? set(longer, wanted)
                : isFinite() ? set(exact().setScale(wanted, mode)) : this;
    }

    /// A rounded quotient of numbers below 2^62.
    public static long quotient(long dividend, long divisor, RoundingMode mode) {
        return switch (mode) {
            case FLOOR -> Math.floorDiv(dividend, divisor);
            case CEILING -> Math.ceilDiv(dividend, divisor);
            case DOWN -> dividend / divisor;
            default -> (dividend + Long.signum(dividend) * (Math.abs(divisor) / 2)) / divisor;
        };
    }

    /// A value with so many zeros appended, or the least `long` if that is not small.
    public static long shifted(long value, int digits) {
        if (digits == 0 || value == 0) {
            return value;
        }
        long product =
                digits >= DataType.MAX_LONG_PRECISION
                        ? SMALL
                        : Exact.saturatedProduct(value, PowersOfTen.of(digits));
        return product > -SMALL && product < SMALL ? product : Long.MIN_VALUE;
    }

    /// Drops the zeros that end the fraction.
    public Numeric trim() {
        while (isSmall() && scale > 0 && small % 10 == 0) {
            small /= 10;
            scale--;
        }
        return big == null ? this : set(big.stripTrailingZeros());
    }

    public void print(TextBuffer out) {
        if (isSmall() && scale < DataType.MAX_LONG_PRECISION) {
            long unit = PowersOfTen.of(scale);
            NumberPrinter.unsigned(small < 0 ? out.append('-') : out, Math.abs(small) / unit);
            if (scale > 0) {
                NumberPrinter.padded(out.append('.'), Math.abs(small) % unit, scale);
            }
        } else {
            out.append(isFinite() ? exact().toPlainString() : Double.toString(special));
        }
    }

    @Override
    public String toString() {
        TextBuffer out = new TextBuffer();
        print(out);
        return out.toString();
    }
}
