package io.coppice.core.function.comparison;

import io.coppice.core.bounds.Bounds;
import io.coppice.core.bounds.BoundsRule;
import io.coppice.core.bounds.Probe;
import io.coppice.core.bounds.Range;
import io.coppice.core.bounds.Ranges;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Kernel;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.CommonTypes;
import io.coppice.core.function.kernel.Exact;
import io.coppice.core.function.kernel.RowKernels;
import io.coppice.core.function.kernel.Rules;
import io.coppice.core.function.kernel.StepChain;
import io.coppice.core.function.kernel.Texts;
import io.coppice.core.sort.RowOrder;
import io.coppice.core.text.Int128;
import io.coppice.core.text.PowersOfTen;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.type.Lane;
import io.coppice.core.vector.DoubleVector;
import io.coppice.core.vector.Extremes;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.WideVector;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Compares two operands that may both vary.
///
/// A kernel gives each row's outcome. The rule runs that same kernel on the ends of the two ranges,
/// so a zone is never ordered otherwise than its rows are.
final class Ordering {
    private Ordering() {}

    static Expression bind(CallSite call, Comparison relation) {
        coerce(call);
        DataType left = call.type(0);
        DataType right = call.type(1);
        if (left.lane() == Lane.BYTES) {
            return call.returns(DataType.TRUTH)
                    .computes(onText(relation))
                    .costs(5)
                    .bounds(arguments -> relation.given(textOutcomes(arguments)));
        }
        Kernel order = order(call);
        boolean alike =
                left.lane() == right.lane()
                        && left.scale() == right.scale()
                        && left.isDate() == right.isDate()
                        && left.ordersUnsigned() == right.ordersUnsigned();
        int wanted = relation.outcomes;
        Kernel kernel =
                (arguments, rows, scratch) -> {
                    long[] outcomes = order.apply(arguments, rows, scratch).longs(scratch);
                    return RowKernels.bits(rows, scratch, row -> -(outcomes[row] & wanted) >>> 63);
                };
        return call.returns(DataType.TRUTH)
                .computes(left.isFloat() && alike ? onDoubles(relation) : kernel)
                .costs(2)
                .bounds(
                        left.lane() == Lane.LIST
                                ? BoundsRule.UNKNOWN
                                : arguments -> relation.given(outcomes(order, arguments, alike)));
    }

    private static void coerce(CallSite call) {
        for (int side = 0; side < 2; side++) {
            DataType type = call.type(side);
            DataType other = call.type(1 - side);
            Literal constant = call.constant(side);
            boolean exactAsDouble =
                    type.isInteger()
                            && (type.bits() < 64
                                    || (constant != null
                                            && Exact.of(type, constant.longValue()).bitLength()
                                                    <= 53));
            if (other.isFloat() && (type.isDecimal() || exactAsDouble)) {
                call.coerced(side, DataType.FLOAT64);
            }
        }
        for (int side = 0; side < 2; side++) {
            if (call.type(side).kind() == Kind.IPV4 && call.type(1 - side).isInteger()) {
                call.coerced(side, DataType.UINT32);
            }
        }
        DataType left = call.type(0);
        DataType right = call.type(1);
        boolean numbers =
                (left.isNumber() || (left.isEnum() && right.isInteger()) || left.isDateTime())
                        && (right.isNumber()
                                || (right.isEnum() && left.isInteger())
                                || right.isDateTime());
        if (left.equals(right)
                || (left.kind() == Kind.STRING && right.kind() == Kind.STRING)
                || (ConstantPlace.isTime(left) && ConstantPlace.isTime(right))
                || (numbers
                        && !(left.isDateTime() && right.isFloat())
                        && !(left.isFloat() && right.isDateTime()))) {
            return;
        }
        try {
            call.coerced(CommonTypes.of(List.of(left, right)));
        } catch (CoppiceException noCommonType) {
            throw call.illegalTypes();
        }
    }

    private static Kernel order(CallSite call) {
        DataType left = call.type(0);
        DataType right = call.type(1);
        if (left.isFloat() && right.isFloat()) {
            return (arguments, rows, scratch) -> {
                double[] a = arguments[0].doubles(scratch);
                double[] b = arguments[1].doubles(scratch);
                return RowKernels.longs(rows, scratch, row -> outcome(a[row], b[row]));
            };
        }
        if (left.isFloat() || right.isFloat()) {
            return integerWithFloat(
                    left.isFloat() ? 1 : 0, left.ordersUnsigned() || right.ordersUnsigned());
        }
        if (left.lane() == Lane.LONG && right.lane() == Lane.LONG) {
            return onLongs(call);
        }
        boolean alike = left.lane() == right.lane() && left.scale() == right.scale();
        int scale = Math.max(left.scale(), right.scale());
        boolean numbers = left.isNumber() && right.isNumber();
        return (arguments, rows, scratch) -> {
            Vector a = arguments[0].flat(scratch);
            Vector b = arguments[1].flat(scratch);
            long[] narrowA = numbers ? narrowed(left, a, scale, scratch) : null;
            long[] narrowB = narrowA != null ? narrowed(right, b, scale, scratch) : null;
            if (narrowA != null && narrowB != null) {
                return RowKernels.longs(
                        rows,
                        scratch,
                        row ->
                                Comparison.SAME
                                        >> ((narrowA[row] - narrowB[row]) >>> 63)
                                        << ((narrowB[row] - narrowA[row]) >>> 63));
            }
            if (alike && a instanceof WideVector x && b instanceof WideVector y) {
                long sign = left.ordersUnsigned() ? 0 : Long.MIN_VALUE;
                return RowKernels.longs(
                        rows,
                        scratch,
                        row -> {
                            long highA = x.high()[row] ^ sign;
                            long highB = y.high()[row] ^ sign;
                            long tie = RowKernels.below(highA ^ highB, 1);
                            return (long) Comparison.SAME
                                    >> (RowKernels.below(highA, highB)
                                            | (tie & RowKernels.below(x.low()[row], y.low()[row])))
                                    << (RowKernels.below(highB, highA)
                                            | (tie & RowKernels.below(y.low()[row], x.low()[row])));
                        });
            }
            if (alike) {
                return RowKernels.longs(
                        rows,
                        scratch,
                        row ->
                                a.isNull(row) || b.isNull(row)
                                        ? Comparison.SAME
                                        : Comparison.outcome(
                                                RowOrder.compare(left, a, row, b, row)));
            }
            return RowKernels.longs(
                    rows,
                    scratch,
                    row ->
                            Comparison.outcome(
                                    new BigDecimal(Exact.at(left, a, row), left.scale())
                                            .compareTo(
                                                    new BigDecimal(
                                                            Exact.at(right, b, row),
                                                            right.scale()))));
        };
    }

    /// Decimals at a scale, if they are all so small there that their differences fit a `long`.
    /// Most wide ones, such as sums, are.
    private static long @Nullable [] narrowed(
            DataType type, Vector values, int scale, Scratch scratch) {
        int digits = scale - type.scale();
        // A digit takes less than four bits.
        if (Extremes.bits(type, values, scratch) + 4 * digits > Long.SIZE - 3) {
            return null;
        }
        long[] low = values instanceof WideVector wide ? wide.low() : values.longs(scratch);
        long factor = PowersOfTen.of(digits);
        return RowKernels.longs(values.size(), scratch, row -> low[row] * factor).values();
    }

    private static int outcome(double a, double b) {
        return a < b
                ? Comparison.BELOW
                : a > b ? Comparison.ABOVE : a == b ? Comparison.SAME : Comparison.UNORDERED;
    }

    private static Kernel integerWithFloat(int integerSide, boolean unsigned) {
        return (arguments, rows, scratch) -> {
            long[] integers = arguments[integerSide].longs(scratch);
            double[] floats = arguments[1 - integerSide].doubles(scratch);
            return RowKernels.longs(
                    rows,
                    scratch,
                    row -> {
                        long integer = integers[row];
                        if (integer >>> 53 == 0
                                || (!unsigned && -integer >>> 53 == 0)
                                || !Double.isFinite(floats[row])) {
                            return integerSide == 0
                                    ? outcome((double) integer, floats[row])
                                    : outcome(floats[row], (double) integer);
                        }
                        int order =
                                new BigDecimal(
                                                unsigned
                                                        ? Int128.unsigned(integer)
                                                        : BigInteger.valueOf(integer))
                                        .compareTo(new BigDecimal(floats[row]));
                        return Comparison.outcome(integerSide == 0 ? order : -order);
                    });
        };
    }

    private static Kernel onLongs(CallSite call) {
        StepChain toLeft = towards(call, 0);
        StepChain toRight = towards(call, 1);
        long leftTop = call.type(0).ordersUnsigned() ? Long.MIN_VALUE : 0;
        long rightTop = call.type(1).ordersUnsigned() ? Long.MIN_VALUE : 0;
        int coarser = call.type(0).scale() < call.type(1).scale() ? 0 : 1;
        DataType finer = call.type(1 - coarser);
        int saturatedSide =
                call.type(coarser).scale() < finer.scale() && finer.maxValue() == Long.MAX_VALUE
                        ? coarser
                        : -1;
        return (arguments, rows, scratch) -> {
            long[] a = toLeft.apply(arguments, rows, scratch).longs(scratch);
            long[] b = toRight.apply(new Vector[] {arguments[1]}, rows, scratch).longs(scratch);
            if (saturatedSide >= 0) {
                return RowKernels.longs(
                        rows,
                        scratch,
                        row -> withSaturation(a[row], b[row], leftTop, rightTop, saturatedSide));
            }
            if (leftTop == rightTop) {
                long flip = leftTop ^ Long.MIN_VALUE;
                return RowKernels.longs(
                        rows,
                        scratch,
                        row ->
                                Comparison.SAME
                                        >> RowKernels.below(a[row] ^ flip, b[row] ^ flip)
                                        << RowKernels.below(b[row] ^ flip, a[row] ^ flip));
            }
            return RowKernels.longs(rows, scratch, row -> mixed(a[row], b[row], leftTop, rightTop));
        };
    }

    private static int mixed(long a, long b, long leftTop, long rightTop) {
        return (a & leftTop) != 0
                ? Comparison.ABOVE
                : (b & rightTop) != 0 ? Comparison.BELOW : Comparison.outcome(Long.compare(a, b));
    }

    /// Timestamps in the finest units reach the limits of a `long`. No multiple of ten is such a
    /// limit, so the coarser side is there only by saturating, and then lies beyond.
    private static int withSaturation(
            long a, long b, long leftTop, long rightTop, int saturatedSide) {
        int outcome = mixed(a, b, leftTop, rightTop);
        if (outcome != Comparison.SAME || (a != Long.MAX_VALUE && a != Long.MIN_VALUE)) {
            return outcome;
        }
        return (a > 0) == (saturatedSide == 0) ? Comparison.ABOVE : Comparison.BELOW;
    }

    /// Brings one side to the finer unit of the two, and saturates.
    private static StepChain towards(CallSite call, int side) {
        DataType type = call.type(side);
        DataType other = call.type(1 - side);
        StepChain steps = StepChain.NONE;
        if (type.isDate() && other.isDateTime()) {
            steps = steps.rising(call.offsets(other.zone())::startOfDay);
        }
        if (type.scale() >= other.scale()) {
            return steps;
        }
        return (type.ordersUnsigned()
                        ? steps.rising(value -> value < 0 ? Long.MAX_VALUE : value)
                        : steps)
                .times(PowersOfTen.of(other.scale() - type.scale()));
    }

    private static Kernel onDoubles(Comparison relation) {
        return (arguments, rows, scratch) -> {
            double[] a = arguments[0].doubles(scratch);
            double[] b = arguments[1].doubles(scratch);
            return switch (relation) {
                case EQUALS -> RowKernels.truths(rows, scratch, row -> a[row] == b[row]);
                case NOT_EQUALS -> RowKernels.truths(rows, scratch, row -> a[row] != b[row]);
                case LESS -> RowKernels.truths(rows, scratch, row -> a[row] < b[row]);
                case LESS_OR_EQUALS -> RowKernels.truths(rows, scratch, row -> a[row] <= b[row]);
                case GREATER -> RowKernels.truths(rows, scratch, row -> a[row] > b[row]);
                case GREATER_OR_EQUALS -> RowKernels.truths(rows, scratch, row -> a[row] >= b[row]);
            };
        };
    }

    private static Kernel onText(Comparison relation) {
        int wanted = relation.outcomes;
        return (arguments, rows, scratch) -> {
            Texts a = Texts.of(arguments[0], scratch);
            Texts b = Texts.of(arguments[1], scratch);
            if (relation.isEquality()) {
                return RowKernels.negatedIf(
                        relation == Comparison.NOT_EQUALS,
                        RowKernels.truths(rows, scratch, row -> a.same(row, b, row)),
                        scratch);
            }
            return RowKernels.truths(
                    rows,
                    scratch,
                    row -> (Comparison.outcome(a.compare(row, b, row)) & wanted) != 0);
        };
    }

    private static int outcomes(Kernel order, Bounds[] arguments, boolean alike) {
        int possible = mayBeNaN(arguments[0]) || mayBeNaN(arguments[1]) ? Comparison.UNORDERED : 0;
        Vector left = Ranges.ends(arguments[0].range());
        Vector right = Ranges.ends(arguments[1].range());
        if (left == null || right == null) {
            return possible;
        }
        Vector[] crossed = {left, right.gather(new int[] {1, 0}, 2, Scratch.HEAP)};
        long[] extremes = order.apply(crossed, 2, Scratch.HEAP).longs(Scratch.HEAP);
        return possible
                | between((int) extremes[0], (int) extremes[1], !alike || probesAgree(arguments));
    }

    private static boolean mayBeNaN(Bounds bounds) {
        return bounds.range() instanceof Range.Doubles doubles && doubles.mayBeNaN();
    }

    private static int textOutcomes(Bounds[] arguments) {
        Range.Bytes a = Rules.text(arguments[0]);
        Range.Bytes b = Rules.text(arguments[1]);
        int least =
                b.max() == null
                        ? Comparison.BELOW
                        : Comparison.outcome(Arrays.compareUnsigned(a.min(), b.max()));
        int most =
                a.max() == null
                        ? Comparison.ABOVE
                        : Comparison.outcome(Arrays.compareUnsigned(a.max(), b.min()));
        boolean overlap = least != Comparison.ABOVE && most != Comparison.BELOW;
        return between(
                least,
                most,
                overlap
                        && a.minLength() <= b.maxLength()
                        && b.minLength() <= a.maxLength()
                        && probesAgree(arguments));
    }

    /// The outcomes from the least to the greatest.
    private static int between(int least, int most, boolean mayBeSame) {
        int outcomes = 2 * most - least;
        return mayBeSame ? outcomes : outcomes & ~Comparison.SAME;
    }

    /// Whether one side's probe allows the other side, where that has one value.
    private static boolean probesAgree(Bounds[] arguments) {
        for (int side = 0; side < 2; side++) {
            Probe probe = arguments[side].probe();
            Vector value = probe == null ? null : Ranges.enumerate(arguments[1 - side], 1);
            // The two zeros are equal and hash apart.
            boolean zero = value instanceof DoubleVector doubles && doubles.values()[0] == 0;
            if (probe != null && value != null && !zero && !probe.mayEqual(value, 0)) {
                return false;
            }
        }
        return true;
    }
}
