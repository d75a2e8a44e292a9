package io.coppice.core.function.date;

import static io.coppice.core.function.declaration.Parameter.ANY;
import static io.coppice.core.function.declaration.Parameter.NUMBER;
import static io.coppice.core.function.declaration.Parameter.TEXT;
import static io.coppice.core.function.declaration.Parameter.TIME;
import static io.coppice.core.function.declaration.Parameter.TIME_ZONE;
import static io.coppice.core.function.declaration.RuleName.INTERVAL_ARITHMETIC;
import static io.coppice.core.function.declaration.RuleName.MONOTONIC;
import static io.coppice.core.function.declaration.ScalarFunction.function;

import io.coppice.core.bounds.Arcs;
import io.coppice.core.bounds.Bounds;
import io.coppice.core.bounds.Range;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Kernel;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.Parameter;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.function.kernel.Exact;
import io.coppice.core.function.kernel.Kernels;
import io.coppice.core.function.kernel.Rules;
import io.coppice.core.function.kernel.StepChain;
import io.coppice.core.text.PowersOfTen;
import io.coppice.core.time.Civil;
import io.coppice.core.time.ZoneOffsets;
import io.coppice.core.type.DataType;
import io.coppice.core.type.IntervalUnit;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.ConstantVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.LongBinaryOperator;

/// Moves dates and times by intervals, and counts the boundaries between two.
public final class DateArithmeticFunctions {
    /// Far beyond every type's range, and small enough for the calendar to stay exact.
    private static final long MOST_UNITS = 100_000_000;

    private DateArithmeticFunctions() {}

    public static List<ScalarFunction> all() {
        List<ScalarFunction> functions = new ArrayList<>();
        for (IntervalUnit unit : IntervalUnit.values()) {
            String units = unit.title().toLowerCase(Locale.ROOT) + "s";
            functions.add(
                    function("add" + unit.title() + "s")
                            .is("Later by so many " + units + ".")
                            .takes(TIME.or(TEXT), NUMBER)
                            .binds(INTERVAL_ARITHMETIC, call -> shift(call, unit, 1)));
            functions.add(
                    function("subtract" + unit.title() + "s")
                            .is("Earlier by so many " + units + ".")
                            .takes(TIME.or(TEXT), NUMBER)
                            .binds(INTERVAL_ARITHMETIC, call -> shift(call, unit, -1)));
        }
        functions.add(
                function("dateAdd", "date_add", "addDate", "timestampAdd", "timestamp_add")
                        .is("Adds `(unit, count, time)` or `(time, interval)`.")
                        .takes(ANY, ANY, ANY.optional())
                        .binds(INTERVAL_ARITHMETIC, call -> spelledOut(call, "plus")));
        functions.add(
                function("dateSub", "date_sub", "subDate", "timestampSub", "timestamp_sub")
                        .is("Subtracts `(unit, count, time)` or `(time, interval)`.")
                        .takes(ANY, ANY, ANY.optional())
                        .binds(INTERVAL_ARITHMETIC, call -> spelledOut(call, "minus")));
        functions.add(
                function("_unstopped")
                        .is(
                                "The first time, or an error if it has stopped at its type's limit on the way from the second.")
                        .takes(TIME, TIME)
                        .binds(MONOTONIC, DateArithmeticFunctions::unstopped));
        functions.add(
                function("dateDiff", "date_diff", "timestampDiff", "timestamp_diff")
                        .is(
                                "How many boundaries of the unit lie between the first time and the second.")
                        .takes(Clock.UNIT, TIME, TIME, TIME_ZONE)
                        .binds(INTERVAL_ARITHMETIC, DateArithmeticFunctions::difference));
        return functions;
    }

    private static Expression unstopped(CallSite call) {
        DataType type = call.type(0);
        long first = type.base().firstStop();
        long last = type.base().lastStop();
        return call.returns(type)
                .mayThrow(true)
                .computes((arguments, rows, scratch) -> {
                    long[] moved = arguments[0].longs(scratch);
                    long[] start = arguments[1].longs(scratch);
                    for (int i = 0; i < rows; i++) {
                        if ((moved[i] == first || moved[i] == last) && moved[i] != start[i]) {
                            throw new CoppiceException(
                                    ErrorCode.VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE,
                                    "The result of adding to a date or a time does not fit "
                                            + type);
                        }
                    }
                    return new LongVector(moved, rows);
                })
                .bounds(arguments -> Bounds.of(arguments[0].range(), false));
    }

    private static Expression spelledOut(CallSite call, String operator) {
        if (call.count() == 2
                && call.type(0).kind() == Kind.INTERVAL
                && Parameter.TIME.accepts().test(call.type(1))) {
            return call.call(operator, call.argument(1), call.argument(0));
        }
        if (call.count() == 2 && call.type(1).kind() == Kind.INTERVAL) {
            return call.call(operator, call.argument(0), call.argument(1));
        }
        if (call.count() == 2 || call.constant(0) == null || call.type(0).kind() != Kind.STRING) {
            throw call.illegalTypes();
        }
        return call.call(
                operator,
                call.argument(2),
                call.call("toInterval" + Clock.unit(call, 0).title(), call.argument(1)));
    }

    private static DataType shiftedType(CallSite call, IntervalUnit unit) {
        DataType type = call.type(0);
        Clock clock = new Clock(call, type, type.zone());
        int scale = Clock.scaleOf(unit);
        if (type.kind() == Kind.STRING
                || (type.kind() == Kind.DATE32 && unit.compareTo(IntervalUnit.DAY) < 0)) {
            return clock.wideTime(Math.max(3, scale));
        }
        if (scale > type.scale()) {
            return clock.wideTime(scale);
        }
        return type.isDate() && unit.compareTo(IntervalUnit.DAY) < 0 ? DataType.DATE_TIME : type;
    }

    private static Expression shift(CallSite call, IntervalUnit unit, int direction) {
        DataType type = shiftedType(call, unit);
        call.coerced(0, type);
        if (!call.type(1).isInteger()) {
            call.coerced(1, DataType.INT64);
        }
        long multiple =
                switch (unit) {
                    case MINUTE -> 60;
                    case HOUR -> 3600;
                    case WEEK -> 7;
                    case QUARTER -> 3;
                    case YEAR -> 12;
                    default -> 1;
                };
        boolean months = unit.compareTo(IntervalUnit.MONTH) >= 0;
        long factor = direction * multiple;
        if (unit.compareTo(IntervalUnit.DAY) < 0) {
            return linear(call, type, factor * PowersOfTen.of(type.scale() - Clock.scaleOf(unit)));
        }
        if (type.isDate()) {
            return months
                    ? monotonic(
                            call,
                            type,
                            fitAfterMonths(type),
                            (day, count) -> Civil.plusMonths(day, limited(count) * factor))
                    : linear(call, type, factor);
        }
        ZoneOffsets zone = call.offsets(type.zone());
        if (zone.isFixed() && !months) {
            return linear(
                    call, type, factor * Civil.SECONDS_PER_DAY * PowersOfTen.of(type.scale()));
        }
        return onTheClock(call, type, new LocalShift(months, factor), zone);
    }

    /// Months stop at a type's first value, as in ClickHouse, where days and seconds may wrap.
    private static StepChain fitAfterMonths(DataType type) {
        long first = type.base().firstStop();
        return StepChain.NONE.rising(value -> Math.max(value, first)).fitTo(type);
    }

    private static long limited(long count) {
        return Math.clamp(count, -MOST_UNITS, MOST_UNITS);
    }

    private static Expression linear(CallSite call, DataType type, long factor) {
        return monotonic(
                call,
                type,
                StepChain.NONE.fitTo(type),
                (value, count) -> Exact.saturatedSum(value, Exact.saturatedProduct(count, factor)));
    }

    /// For a shift that rises with the value, and rises or falls with the count.
    private static Expression monotonic(
            CallSite call, DataType type, StepChain fit, LongBinaryOperator shift) {
        return call.returns(type)
                .computes(Kernels.chain(Kernels.onLongs(shift), fit))
                .costs(2)
                .bounds(arguments -> {
                    Range.Longs values = Rules.longs(arguments[0]);
                    Range.Longs counts = Arcs.signed(arguments[1]);
                    long min =
                            Math.min(
                                    shift.applyAsLong(values.min(), counts.min()),
                                    shift.applyAsLong(values.min(), counts.max()));
                    long max =
                            Math.max(
                                    shift.applyAsLong(values.max(), counts.min()),
                                    shift.applyAsLong(values.max(), counts.max()));
                    return fit.image(new Range.Longs(min, max));
                });
    }

    /// Moves a clock's reading by days or months, keeping the time of day.
    private record LocalShift(boolean months, long factor) {
        long apply(long local, long count) {
            long day = Civil.dayOfSecond(local);
            long moved =
                    months
                            ? Civil.plusMonths(day, limited(count) * factor)
                            : day + limited(count) * factor;
            return local + (moved - day) * Civil.SECONDS_PER_DAY;
        }

        /// The last days of a month may all land on one day, in any order, so they count as whole
        /// days.
        long outermost(long local, int secondOfDay) {
            return months && Civil.dayOfMonth(Civil.dayOfSecond(local)) >= 28
                    ? local - Civil.secondOfDay(local) + secondOfDay
                    : local;
        }
    }

    private static Expression onTheClock(
            CallSite call, DataType type, LocalShift shift, ZoneOffsets zone) {
        long perSecond = PowersOfTen.of(type.scale());
        StepChain fit = shift.months ? fitAfterMonths(type) : StepChain.NONE.fitTo(type);
        StepChain toLocal = StepChain.NONE.floorDivide(perSecond).toLocal(zone);
        StepChain toTicks = StepChain.NONE.toInstant(zone).times(perSecond);
        Kernel kernel =
                Kernels.onLongs((ticks, count) -> {
                    long second = Math.floorDiv(ticks, perSecond);
                    long moved = zone.toInstant(shift.apply(zone.toLocal(second), count));
                    return Exact.saturatedSum(
                            Exact.saturatedProduct(moved, perSecond), ticks - second * perSecond);
                });
        return call.returns(type)
                .computes(Kernels.chain(kernel, fit))
                .costs(20)
                .bounds(arguments -> {
                    Range.Longs local = Rules.longs(toLocal.image(Rules.longs(arguments[0])));
                    Range.Longs counts = Arcs.signed(arguments[1]);
                    long first = shift.outermost(local.min(), 0);
                    long last = shift.outermost(local.max(), Civil.SECONDS_PER_DAY - 1);
                    long min =
                            Math.min(
                                    shift.apply(first, counts.min()),
                                    shift.apply(first, counts.max()));
                    long max =
                            Math.max(
                                    shift.apply(last, counts.min()),
                                    shift.apply(last, counts.max()));
                    Range.Longs ticks = Rules.longs(toTicks.image(new Range.Longs(min, max)));
                    return fit.image(
                            new Range.Longs(
                                    ticks.min(), Exact.saturatedSum(ticks.max(), perSecond - 1)));
                });
    }

    private static Expression difference(CallSite call) {
        IntervalUnit unit = Clock.unit(call, 0);
        StepChain from = numbering(Clock.of(call, 1, 3), unit);
        StepChain to = numbering(Clock.of(call, 2, 3), unit);
        Kernel subtract = Kernels.onLongs(DateArithmeticFunctions::saturatedDifference);
        return call.returns(DataType.INT64)
                .costs(6)
                .computes((arguments, rows, scratch) ->
                        subtract.apply(
                                new Vector[] {
                                    numbered(to, arguments[2], rows, scratch),
                                    numbered(from, arguments[1], rows, scratch)
                                },
                                rows,
                                scratch))
                .bounds(arguments -> {
                    Range.Longs start = Rules.longs(from.image(Rules.longs(arguments[1])));
                    Range.Longs end = Rules.longs(to.image(Rules.longs(arguments[2])));
                    return StepChain.between(
                            saturatedDifference(end.min(), start.max()),
                            saturatedDifference(end.max(), start.min()));
                });
    }

    private static long saturatedDifference(long a, long b) {
        return Exact.saturatedSum(a, -Math.max(b, -Long.MAX_VALUE));
    }

    private static Vector numbered(StepChain steps, Vector times, int rows, Scratch scratch) {
        return times instanceof ConstantVector constant
                ? new ConstantVector(LongVector.of(steps.apply(constant.longValue())), rows)
                : steps.apply(new Vector[] {times}, rows, scratch);
    }

    /// Numbers the periods of a unit one after another.
    private static StepChain numbering(Clock clock, IntervalUnit unit) {
        return switch (unit) {
            case YEAR -> clock.toDays().rising(Civil::year);
            case QUARTER -> clock.toDays().rising(Civil::monthNumber).floorDivide(3);
            case MONTH -> clock.toDays().rising(Civil::monthNumber);
            case WEEK -> clock.toDays().plus(3).floorDivide(7);
            case DAY -> clock.toDays();
            case HOUR -> {
                ZoneOffsets zone = clock.offsets();
                yield clock.toSeconds()
                        .risingBetweenTransitions(
                                zone,
                                instant -> instant + Math.floorMod(zone.offsetAt(instant), 3600))
                        .floorDivide(3600);
            }
            case MINUTE -> clock.toSeconds().floorDivide(60);
            case SECOND, MILLISECOND, MICROSECOND, NANOSECOND -> clock.toTicks(Clock.scaleOf(unit));
        };
    }
}
