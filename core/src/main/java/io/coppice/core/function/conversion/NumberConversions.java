package io.coppice.core.function.conversion;

import io.coppice.core.bounds.Arcs;
import io.coppice.core.bounds.Bounds;
import io.coppice.core.bounds.BoundsRule;
import io.coppice.core.bounds.Range;
import io.coppice.core.bounds.Ranges;
import io.coppice.core.bounds.Truths;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Kernel;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.CommonTypes;
import io.coppice.core.function.kernel.Exact;
import io.coppice.core.function.kernel.Kernels;
import io.coppice.core.function.kernel.RowKernels;
import io.coppice.core.function.kernel.Rules;
import io.coppice.core.function.kernel.StepChain;
import io.coppice.core.function.kernel.WideNumber;
import io.coppice.core.text.Int128;
import io.coppice.core.text.PowersOfTen;
import io.coppice.core.time.Civil;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.type.Lane;
import io.coppice.core.value.ValueWriter;
import io.coppice.core.vector.BitVector;
import io.coppice.core.vector.Extremes;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.Vectors;
import io.coppice.core.vector.WideVector;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.ZoneId;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/// Conversions among numbers, dates, times, enums' values and intervals.
final class NumberConversions {
    private final DataType from;
    private final DataType to;
    private final boolean assigning;
    private final boolean strict;
    private final Digits digits;
    private final @Nullable ZoneId zone;
    private final CallSite call;

    /// How a number loses the digits that its target has no room for.
    private enum Digits {
        /// They are cut off, and a float counts by its binary value.
        CUT_BINARY,
        /// They are cut off, and a float counts by its shortest digits.
        CUT,
        /// As [#CUT], but rounded, with a half away from zero.
        ROUNDED
    }

    /// @param to as it is declared
    /// @param assigning whether a value that the target cannot hold is an error, as it always is
    ///   for a decimal or an enum
    static Conversion of(
            DataType from, DataType to, boolean assigning, @Nullable ZoneId zone, CallSite call) {
        boolean loses = from.isFloat() || (from.isDecimal() && from.scale() > to.scale());
        boolean rounds = assigning && loses && (to.isDecimal() || to.rounds());
        Digits digits =
                !(rounds || (from.isFloat() && to.isDecimal())) || call.isFirstEdition()
                        ? Digits.CUT_BINARY
                        : rounds ? Digits.ROUNDED : Digits.CUT;
        return new NumberConversions(from, to.stored(), assigning, digits, zone, call).conversion();
    }

    private NumberConversions(
            DataType from,
            DataType to,
            boolean assigning,
            Digits digits,
            @Nullable ZoneId zone,
            CallSite call) {
        this.digits = digits;
        this.from = from;
        this.to = to;
        this.strict = assigning || to.isDecimal() || to.isEnum();
        this.zone = zone;
        this.call = call;
        this.assigning = assigning;
    }

    private Conversion conversion() {
        if (to.isFloat()) {
            return toFloat();
        }
        if (to.kind() == Kind.BOOL && !strict) {
            return new Conversion(
                    (arguments, rows, scratch) ->
                            new BitVector(Vectors.trueRows(arguments[0], scratch), rows),
                    arguments ->
                            Truths.of(
                                    Truths.mayBeTrue(arguments[0]),
                                    Truths.mayBeFalse(arguments[0], from)),
                    false,
                    1);
        }
        if (from.lane() == Lane.LONG && to.lane() == Lane.LONG) {
            return amongLongs();
        }
        if (to.isInteger() || to.isDecimal()) {
            return !from.isFloat()
                    ? inWideLane()
                    : to.isDecimal() && digits != Digits.CUT_BINARY
                            ? fromShortestDigits()
                            : fromFloat();
        }
        DataType middle =
                to.scale() > 0
                        ? DataType.decimal(DataType.MAX_LONG_PRECISION, Math.min(to.scale(), 6))
                        : DataType.INT64;
        return new NumberConversions(from, middle, true, digits, zone, call)
                .conversion()
                .then(
                        middle,
                        new NumberConversions(middle, to, assigning, digits, zone, call)
                                .conversion());
    }

    private CoppiceException refusal(Vector values, int row) {
        String shown =
                ValueWriter.of(from, call.environment().sessionZone())
                        .show(values.flat(Scratch.HEAP), row);
        ErrorCode code =
                to.isDecimal()
                        ? ErrorCode.DECIMAL_OVERFLOW
                        : to.isEnum()
                                ? ErrorCode.UNKNOWN_ELEMENT_OF_ENUM
                                : strict
                                        ? ErrorCode.VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE
                                        : ErrorCode.CANNOT_CONVERT_TYPE;
        return new CoppiceException(code, "The value " + shown + " does not fit " + to);
    }

    private Conversion toFloat() {
        boolean narrows = to.kind() == Kind.FLOAT32;
        if (from.isFloat()) {
            if (!narrows) {
                return new Conversion(Kernels.IDENTITY, Rules.SAME, false, 0);
            }
            Kernel kernel =
                    (arguments, rows, scratch) -> {
                        double[] values = arguments[0].doubles(scratch);
                        for (int i = 0; strict && i < rows; i++) {
                            if (Double.isFinite(values[i]) && Float.isInfinite((float) values[i])) {
                                throw refusal(arguments[0], i);
                            }
                        }
                        return RowKernels.doubles(rows, scratch, row -> (float) values[row]);
                    };
            return new Conversion(
                    kernel,
                    Rules.monotonicOn(
                            Double.NEGATIVE_INFINITY,
                            Double.POSITIVE_INFINITY,
                            false,
                            value -> (float) value),
                    strict,
                    1);
        }
        double unit = PowersOfTen.asDouble(from.scale());
        // Up to 15 digits are exact as a double, so the division is then the only rounding.
        boolean corrects =
                from.isDecimal()
                        && from.scale() > 0
                        && from.precision() > 15
                        && !call.isFirstEdition();
        Kernel widen =
                (arguments, rows, scratch) -> {
                    if (corrects
                            && (from.scale() > PowersOfTen.MAX_EXACT_DOUBLE
                                    || Extremes.bits(from, arguments[0], scratch) > 53)) {
                        WideVector wide = Exact.widened(from, arguments[0], scratch);
                        return RowKernels.doubles(
                                rows,
                                scratch,
                                row ->
                                        Int128.toDouble(
                                                wide.high()[row], wide.low()[row], from.scale()));
                    }
                    if (from.lane() == Lane.WIDE) {
                        WideVector wide = arguments[0].asWide(scratch);
                        return RowKernels.doubles(
                                rows,
                                scratch,
                                row ->
                                        (Int128.fitsLong(wide.high()[row], wide.low()[row])
                                                        ? (double) wide.low()[row]
                                                        : Int128.toBig(
                                                                        wide.high()[row],
                                                                        wide.low()[row])
                                                                .doubleValue())
                                                / unit);
                    }
                    long[] values = arguments[0].longs(scratch);
                    if (from.ordersUnsigned()) {
                        // The dropped bit is kept as a sticky one, so that the half rounds as the
                        // whole would.
                        return RowKernels.doubles(
                                rows,
                                scratch,
                                row ->
                                        values[row] >= 0
                                                ? (double) values[row]
                                                : 2.0
                                                        * (double)
                                                                (values[row] >>> 1
                                                                        | (values[row] & 1)));
                    }
                    return unit == 1
                            ? RowKernels.doubles(rows, scratch, row -> (double) values[row])
                            : RowKernels.doubles(rows, scratch, row -> (double) values[row] / unit);
                };
        Kernel kernel =
                narrows ? Kernels.chain(widen, Kernels.onDouble(value -> (float) value)) : widen;
        return new Conversion(kernel, Rules.monotonic(kernel, to), false, 1);
    }

    /// The steps to the target's unit, before the value is fitted to its range.
    private StepChain rescaling() {
        StepChain steps = StepChain.NONE;
        if (from.ordersUnsigned() && !to.isInteger()) {
            steps =
                    steps.then(
                            value -> value < 0 ? Long.MAX_VALUE : value,
                            (min, max) ->
                                    min >= 0
                                            ? StepChain.between(min, max)
                                            : StepChain.between(
                                                    max < 0 ? Long.MAX_VALUE : 0, Long.MAX_VALUE));
        }
        if (from.isDateTime() && to.isDate()) {
            return steps.floorDivide(PowersOfTen.of(from.scale()))
                    .toLocal(call.offsets(zone))
                    .floorDivide(Civil.SECONDS_PER_DAY);
        }
        if (from.isDateTime() && to.kind() == Kind.TIME) {
            return steps.floorDivide(PowersOfTen.of(from.scale()))
                    .toLocal(call.offsets(zone))
                    .floorModulo(Civil.SECONDS_PER_DAY, 0);
        }
        if ((from.kind() == Kind.TIME && to.isDate())
                || (from.isDate() && to.kind() == Kind.TIME)) {
            throw Conversion.impossible(from, to);
        }
        if (from.isDate() && to.isDateTime()) {
            steps = steps.rising(call.offsets(to.zone())::startOfDay);
        }
        if (to.scale() >= from.scale()) {
            return steps.times(PowersOfTen.of(to.scale() - from.scale()));
        }
        long divisor = PowersOfTen.of(from.scale() - to.scale());
        if (digits == Digits.ROUNDED) {
            steps = steps.rising(value -> value + (value < 0 ? -divisor : divisor) / 2);
        }
        return to.isDateTime() ? steps.floorDivide(divisor) : steps.truncateDivide(divisor);
    }

    private Conversion amongLongs() {
        StepChain steps = rescaling();
        Range.Longs reach =
                Rules.longs(steps.image(Arcs.signed(Bounds.of(Ranges.all(from), false))));
        boolean mayExceed =
                from.ordersUnsigned() != to.ordersUnsigned() && to.isInteger() && reach.min() < 0;
        // Among the standard's timestamps, even the infinities have their like.
        mayExceed |=
                !to.ordersUnsigned()
                        && !(from.standard() && to.standard() && from.kind() == to.kind())
                        && (reach.min() < to.base().firstStop()
                                || reach.max() > to.base().lastStop());
        if (to.isEnum() || (strict && mayExceed)) {
            return checked(steps);
        }
        if (to.isDate() && from.isNumber() && !to.standard() && mayExceed) {
            steps = steps.then(dayOrTimestamp());
        } else if (mayExceed && to.kind() != Kind.INTERVAL) {
            boolean stops =
                    (from.isNumber() && !to.isInteger())
                            || to.kind() == Kind.TIME
                            || (from.kind() == Kind.DATE_TIME && to.isDate());
            steps = stops ? steps.clampTo(to) : steps.fitTo(to);
        }
        boolean unchanged = steps.isEmpty() && !mayExceed;
        return new Conversion(
                steps, unchanged ? Rules.SAME : steps.rule(to), false, unchanged ? 0 : 2);
    }

    /// A number beyond the last day is read as a Unix timestamp.
    private StepChain dayOrTimestamp() {
        long lastDay = to.maxValue();
        StepChain days = StepChain.NONE.clampTo(to);
        StepChain seconds =
                StepChain.NONE
                        .clampTo(DataType.DATE_TIME)
                        .toLocal(call.offsets(zone))
                        .floorDivide(Civil.SECONDS_PER_DAY)
                        .clampTo(to);
        return StepChain.NONE.then(
                value -> value <= lastDay ? days.apply(value) : seconds.apply(value),
                (min, max) ->
                        max <= lastDay || min > lastDay
                                ? (max <= lastDay ? days : seconds).image(new Range.Longs(min, max))
                                : StepChain.between(to.minValue(), lastDay));
    }

    private Conversion checked(StepChain steps) {
        long min =
                from.ordersUnsigned()
                        ? Math.max(0, to.minValue())
                        : to.isDateTime()
                                ? Math.max(to.base().firstStop(), Long.MIN_VALUE + 1)
                                : to.base().firstStop();
        // A product that saturated must not pass for the first or last nanosecond.
        long max =
                to.ordersUnsigned()
                        ? Long.MAX_VALUE
                        : to.isDateTime()
                                ? Math.min(to.base().lastStop(), Long.MAX_VALUE - 1)
                                : to.base().lastStop();
        long[] labels = to.labels().stream().mapToLong(DataType.Label::value).toArray();
        Kernel kernel =
                (arguments, rows, scratch) -> {
                    Vector result = steps.apply(arguments, rows, scratch).flat(scratch);
                    long[] values = result.longs(scratch);
                    for (int i = 0; i < rows; i++) {
                        if (values[i] < min
                                || values[i] > max
                                || (labels.length > 0
                                        && Arrays.binarySearch(labels, values[i]) < 0)) {
                            throw refusal(arguments[0], i);
                        }
                    }
                    return result;
                };
        return new Conversion(
                kernel,
                steps.rising(value -> Math.clamp(value, min, Math.max(min, max))).rule(to),
                true,
                2);
    }

    private RoundingMode rounding() {
        return digits == Digits.ROUNDED ? RoundingMode.HALF_UP : RoundingMode.DOWN;
    }

    /// Among integers and decimals, where one of the two types is wide.
    private Conversion inWideLane() {
        int added = to.scale() - from.scale();
        int carry = digits == Digits.ROUNDED ? 1 : 0;
        boolean checks =
                strict
                        && (!to.isDecimal()
                                || CommonTypes.wholeDigits(from) + carry
                                        > CommonTypes.wholeDigits(to));
        RoundingMode mode = rounding();
        Kernel kernel =
                (arguments, rows, scratch) -> {
                    WideVector values = Exact.widened(from, arguments[0], scratch);
                    if (added == 0 && !checks) {
                        return values;
                    }
                    long[] high = scratch.longs(rows);
                    long[] low = scratch.longs(rows);
                    WideNumber number = new WideNumber();
                    for (int i = 0; i < rows; i++) {
                        number.set(values.high()[i], values.low()[i])
                                .appendZeros(added)
                                .dropDigits(-added, mode);
                        high[i] = number.high();
                        low[i] = number.low();
                        if (checks
                                && !(to.isDecimal()
                                        ? number.hasAtMostDigits(to.precision())
                                        : isInteger(high[i], low[i]))) {
                            throw refusal(arguments[0], i);
                        }
                    }
                    return new WideVector(high, low, rows);
                };
        return fitted(kernel, checks, 8);
    }

    private boolean isInteger(long high, long low) {
        return to.ordersUnsigned()
                ? high == 0
                : Int128.fitsLong(high, low)
                        && low >= to.base().firstStop()
                        && low <= to.base().lastStop();
    }

    private Conversion fromShortestDigits() {
        ShortestDigits reader = new ShortestDigits(from, to, rounding());
        return fitted(
                (arguments, rows, scratch) -> {
                    double[] values = arguments[0].doubles(scratch);
                    long[] high = scratch.longs(rows);
                    long[] low = scratch.longs(rows);
                    WideNumber number = new WideNumber();
                    for (int i = 0; i < rows; i++) {
                        if (!reader.read(values[i], number)) {
                            throw refusal(arguments[0], i);
                        }
                        high[i] = number.high();
                        low[i] = number.low();
                    }
                    return new WideVector(high, low, rows);
                },
                true,
                8);
    }

    /// Completes a monotonic kernel that gives the target's unscaled values in the wide lane.
    private Conversion fitted(Kernel wide, boolean mayThrow, int cost) {
        BoundsRule corners = Rules.monotonic(wide, DataType.decimal(DataType.MAX_PRECISION, 0));
        if (to.lane() == Lane.WIDE) {
            return new Conversion(wide, corners, mayThrow, cost);
        }
        Kernel low =
                Kernels.chain(
                        wide,
                        (arguments, rows, scratch) ->
                                new LongVector(arguments[0].asWide(scratch).low(), rows));
        StepChain wrap = strict ? StepChain.NONE : StepChain.NONE.wrapTo(to);
        BoundsRule wrapped = wrap.rule(to);
        return new Conversion(
                Kernels.chain(low, wrap),
                arguments ->
                        corners.apply(arguments).range()
                                                instanceof
                                                Range.Wides(
                                                        long minHigh,
                                                        long minLow,
                                                        long maxHigh,
                                                        long maxLow)
                                        && Int128.fitsLong(minHigh, minLow)
                                        && Int128.fitsLong(maxHigh, maxLow)
                                ? wrapped.apply(new Bounds[] {StepChain.between(minLow, maxLow)})
                                : Rules.ANY_VALUE,
                mayThrow,
                cost);
    }

    private Conversion fromFloat() {
        double unit = PowersOfTen.asDouble(to.scale());
        BigInteger min = strict ? Exact.min(to) : BigInteger.valueOf(Long.MIN_VALUE);
        BigInteger max = strict ? Exact.max(to) : Int128.unsigned(-1);
        double quickMin = Math.max(min.doubleValue(), -1e15);
        double quickMax = Math.min(max.doubleValue(), 1e15);
        boolean asWritten = assigning && to.scale() > 0;
        Kernel kernel =
                (arguments, rows, scratch) -> {
                    double[] values = arguments[0].doubles(scratch);
                    long[] high = scratch.longs(rows);
                    long[] low = scratch.longs(rows);
                    for (int i = 0; i < rows; i++) {
                        double scaled =
                                digits == Digits.ROUNDED
                                        ? ShortestDigits.roundedAway(values[i])
                                        : asWritten
                                                ? Math.rint(values[i] * unit)
                                                : values[i] * unit;
                        if (scaled >= quickMin
                                && scaled <= quickMax
                                && (!asWritten || scaled / unit == values[i])) {
                            low[i] = (long) scaled;
                            high[i] = low[i] >> 63;
                            continue;
                        }
                        // This far from a whole number, the float's digits and its binary value are
                        // cut alike.
                        double product = values[i] * unit;
                        if (asWritten
                                && product > quickMin
                                && product < quickMax
                                && Math.abs(product - Math.rint(product))
                                        > Math.abs(product) * 0x1p-50) {
                            low[i] = (long) product;
                            high[i] = low[i] >> 63;
                            continue;
                        }
                        if (!Double.isFinite(scaled)) {
                            throw refusal(arguments[0], i);
                        }
                        // On its way into a column, 0.29 means what it says rather than the double
                        // just below it.
                        BigInteger value =
                                (asWritten
                                                ? BigDecimal.valueOf(values[i])
                                                        .scaleByPowerOfTen(to.scale())
                                                : new BigDecimal(scaled))
                                        .toBigInteger();
                        BigInteger fitting = value.max(min).min(max);
                        if (strict && !fitting.equals(value)) {
                            throw refusal(arguments[0], i);
                        }
                        high[i] = Int128.high(fitting);
                        low[i] = fitting.longValue();
                    }
                    return new WideVector(high, low, rows);
                };
        return fitted(kernel, true, 3);
    }
}
