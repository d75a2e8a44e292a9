package io.coppice.core.function.date;

import static io.coppice.core.function.declaration.Parameter.INTEGER;
import static io.coppice.core.function.declaration.Parameter.TIME;
import static io.coppice.core.function.declaration.Parameter.TIME_ZONE;
import static io.coppice.core.function.declaration.RuleName.MONOTONIC;
import static io.coppice.core.function.declaration.RuleName.PIECEWISE;
import static io.coppice.core.function.declaration.ScalarFunction.function;

import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.Parameter;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.function.kernel.StepChain;
import io.coppice.core.text.PowersOfTen;
import io.coppice.core.time.Civil;
import io.coppice.core.time.ZoneOffsets;
import io.coppice.core.type.DataType;
import io.coppice.core.type.IntervalUnit;
import io.coppice.core.type.Kind;
import java.time.ZoneId;
import java.util.Collections;
import java.util.List;
import java.util.function.LongUnaryOperator;

/// Dates and times rounded to the start of a period.
public final class TruncationFunctions {
    private static final Parameter INTERVAL =
            Parameter.of("interval", type -> type.kind() == Kind.INTERVAL).constant();
    private static final long MOST_UNITS = 1_000_000_000_000L;
    private static final long MONTHS_BEFORE_1900 = 1900 * 12;

    private TruncationFunctions() {}

    public static List<ScalarFunction> all() {
        return List.of(
                toDay("toStartOfYear", "The first day of the year.", Civil::startOfYear),
                toDay("toStartOfISOYear", "The first day of the ISO year.", Civil::startOfIsoYear),
                toDay("toStartOfQuarter", "The first day of the quarter.", Civil::startOfQuarter),
                toDay("toStartOfMonth", "The first day of the month.", Civil::startOfMonth),
                toDay(
                        "toLastDayOfMonth",
                        "The last day of the month.",
                        Civil::endOfMonth,
                        "last_day"),
                toDay("toMonday", "The Monday of the week.", Civil::monday),
                function("toStartOfWeek")
                        .is("The week's Sunday, or with an odd mode its Monday.")
                        .takes(TIME, INTEGER.named("mode").constant().optional(), TIME_ZONE)
                        .binds(
                                MONOTONIC,
                                call ->
                                        day(
                                                Clock.of(call, 0, 2),
                                                StepChain.NONE.rising(
                                                        call.constantLong(1, 0) % 2 == 0
                                                                ? Civil::sunday
                                                                : Civil::monday),
                                                false)),
                toTime("toStartOfDay", "day", TIME, IntervalUnit.DAY, 1),
                toTime("toStartOfHour", "hour", Clock.TIMESTAMP, IntervalUnit.HOUR, 1),
                toTime(
                        "toStartOfFifteenMinutes",
                        "quarter of an hour",
                        Clock.TIMESTAMP,
                        IntervalUnit.MINUTE,
                        15),
                toTime(
                        "toStartOfTenMinutes",
                        "ten minutes",
                        Clock.TIMESTAMP,
                        IntervalUnit.MINUTE,
                        10),
                toTime(
                        "toStartOfFiveMinutes",
                        "five minutes",
                        Clock.TIMESTAMP,
                        IntervalUnit.MINUTE,
                        5),
                toTime("toStartOfMinute", "minute", Clock.TIMESTAMP, IntervalUnit.MINUTE, 1),
                toFraction("toStartOfSecond", 0),
                toFraction("toStartOfMillisecond", 3),
                toFraction("toStartOfMicrosecond", 6),
                function("toStartOfInterval", "time_bucket")
                        .is(
                                "The start of the period of that length, counted from the origin if there is one.")
                        .takes(
                                TIME.or(INTERVAL),
                                INTERVAL.or(TIME),
                                Parameter.TEXT
                                        .named("time zone")
                                        .or(Clock.TIMESTAMP.named("origin"))
                                        .constant()
                                        .optional(),
                                TIME_ZONE)
                        .binds(PIECEWISE, TruncationFunctions::toInterval),
                function("dateTrunc", "date_trunc")
                        .is("The start of the unit, such as `'month'`.")
                        .takes(Clock.UNIT, TIME, TIME_ZONE)
                        .binds(PIECEWISE, TruncationFunctions::dateTrunc));
    }

    private static ScalarFunction toDay(
            String name, String summary, LongUnaryOperator day, String... aliases) {
        return function(name, aliases)
                .is(summary)
                .takes(TIME, TIME_ZONE)
                .binds(
                        MONOTONIC,
                        call -> day(Clock.of(call, 0, 1), StepChain.NONE.rising(day), false));
    }

    private static ScalarFunction toTime(
            String name, String period, Parameter value, IntervalUnit unit, int count) {
        return function(name)
                .is("The start of the " + period + ".")
                .takes(value, TIME_ZONE)
                .binds(PIECEWISE, call -> truncate(Clock.of(call, 0, 1), unit, count, false));
    }

    private static ScalarFunction toFraction(String name, int scale) {
        return function(name)
                .is("The time cut to " + scale + " digits of a second.")
                .takes(Clock.TIMESTAMP, TIME_ZONE)
                .binds(
                        MONOTONIC,
                        call -> {
                            Clock clock = Clock.of(call, 0, 1);
                            DataType type = clock.wideTime(Math.max(scale, clock.type().scale()));
                            return call.returns(type)
                                    .by(
                                            clock.toTicks(scale)
                                                    .times(PowersOfTen.of(type.scale() - scale))
                                                    .clampTo(type));
                        });
    }

    private static Expression toInterval(CallSite call) {
        if (call.type(0).kind() == Kind.INTERVAL) {
            Collections.swap(call.arguments(), 0, 1);
        }
        IntervalUnit unit = call.type(1).unit();
        if (unit == null || !TIME.accepts().test(call.type(0))) {
            throw call.illegalTypes();
        }
        long count = call.constant(1) == null ? 0 : call.constantLong(1, 0);
        if (count < 1 || count > MOST_UNITS) {
            throw call.badArgument(
                    "the interval must be a constant of 1 to " + MOST_UNITS + " units");
        }
        if (call.count() > 2 && call.type(2).isDateTime()) {
            return fromOrigin(call, unit, count);
        }
        if (call.count() > 3) {
            throw call.illegalTypes();
        }
        return truncate(Clock.of(call, 0, 2), unit, count, false);
    }

    /// Periods of one fixed length, of which one starts at the third argument.
    private static Expression fromOrigin(CallSite call, IntervalUnit unit, long count) {
        Clock clock = Clock.of(call, 0, 3);
        DataType given = call.type(0);
        if (!given.isDateTime()
                || call.type(2).kind() != given.kind()
                || call.type(2).scale() > given.scale()) {
            throw call.badArgument("the origin must have the type of the time");
        }
        long second = PowersOfTen.of(given.scale());
        long ticks =
                switch (unit) {
                    case YEAR, QUARTER, MONTH, WEEK -> 0;
                    case DAY -> clock.offsets().isFixed() ? 86_400 * second : 0;
                    case HOUR -> 3600 * second;
                    case MINUTE -> 60 * second;
                    case SECOND, MILLISECOND, MICROSECOND, NANOSECOND ->
                            second / PowersOfTen.of(Clock.scaleOf(unit));
                };
        if (ticks == 0 || count > Long.MAX_VALUE / 4 / ticks) {
            throw call.badArgument(
                    "with an origin, the interval must be a whole number of the time's own units, in hours or less, or in days in a zone whose clocks never change");
        }
        long length = ticks * count;
        Literal origin = call.constant(2);
        long phase =
                origin == null || origin.isNull()
                        ? 0
                        : Math.floorMod(
                                origin.longValue()
                                        * PowersOfTen.of(given.scale() - call.type(2).scale()),
                                length);
        ZoneId zone = call.namedZone(3, given);
        DataType type =
                given.kind() == Kind.DATE_TIME64
                        ? clock.wideTime(given.scale())
                        : DataType.dateTime(zone);
        return call.returns(type)
                .by(
                        clock.toTicks(given.scale())
                                .plus(-phase)
                                .floorTo(length)
                                .plus(phase)
                                .clampTo(type));
    }

    private static Expression dateTrunc(CallSite call) {
        Clock clock = Clock.of(call, 1, 2);
        return truncate(
                clock,
                Clock.unit(call, 0),
                1,
                clock.type().kind() == Kind.DATE32 || clock.type().kind() == Kind.DATE_TIME64);
    }

    /// @param extended whether the result is of the wider date or time type
    private static Expression truncate(
            Clock clock, IntervalUnit unit, long count, boolean extended) {
        return switch (unit) {
            case YEAR ->
                    day(
                            clock,
                            StepChain.NONE
                                    .rising(Civil::year)
                                    .floorTo(count)
                                    .rising(year -> Civil.epochDay(year, 1, 1)),
                            extended);
            case QUARTER -> day(clock, months(3 * count), extended);
            case MONTH -> day(clock, months(count), extended);
            case WEEK -> day(clock, StepChain.NONE.plus(-4).floorTo(7 * count).plus(4), extended);
            case DAY ->
                    time(
                            clock,
                            clock.toDays().floorTo(count).rising(clock.offsets()::startOfDay),
                            0,
                            extended);
            case HOUR -> time(clock, hours(clock, count), 0, extended);
            case MINUTE ->
                    time(
                            clock,
                            count == 1
                                    ? localMultiple(clock, 60)
                                    : clock.toSeconds().floorTo(60 * count),
                            0,
                            extended);
            case SECOND, MILLISECOND, MICROSECOND, NANOSECOND ->
                    time(
                            clock,
                            clock.toTicks(Clock.scaleOf(unit)).floorTo(count),
                            Clock.scaleOf(unit),
                            extended);
        };
    }

    private static StepChain months(long count) {
        return StepChain.NONE
                .rising(day -> Civil.monthNumber(day) - MONTHS_BEFORE_1900)
                .floorTo(count)
                .rising(month -> Civil.startOfMonthNumber(month + MONTHS_BEFORE_1900));
    }

    private static StepChain localMultiple(Clock clock, int seconds) {
        ZoneOffsets zone = clock.offsets();
        if (zone.isFixed()) {
            return clock.toSeconds().toLocal(zone).floorTo(seconds).toInstant(zone);
        }
        return clock.toSeconds()
                .risingBetweenTransitions(
                        zone, instant -> instant - Math.floorMod(zone.toLocal(instant), seconds));
    }

    /// Periods of several hours start afresh at each midnight.
    private static StepChain hours(Clock clock, long count) {
        long seconds = 3600 * count;
        return count == 1
                ? localMultiple(clock, 3600)
                : clock.toLocalSeconds()
                        .rising(local -> local - Civil.secondOfDay(local) % seconds)
                        .rising(clock.offsets()::firstInstantFrom);
    }

    private static Expression day(Clock clock, StepChain fromDay, boolean extended) {
        DataType type =
                clock.type().standard()
                        ? DataType.STANDARD_DATE
                        : extended || clock.needsWideResult() ? DataType.DATE32 : DataType.DATE;
        return finish(clock.call(), type, clock.toDays().then(fromDay).clampTo(type));
    }

    private static Expression time(Clock clock, StepChain steps, int scale, boolean extended) {
        DataType type =
                extended || scale > 0 || clock.type().standard() || clock.needsWideResult()
                        ? clock.wideTime(scale)
                        : DataType.dateTime(clock.zone());
        return finish(clock.call(), type, steps.clampTo(type));
    }

    private static Expression finish(CallSite call, DataType type, StepChain steps) {
        return call.returns(type).by(steps, call.type(0).kind() == Kind.STRING ? 1 : 0);
    }
}
