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
import io.coppice.core.function.declaration.RuleName;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.function.kernel.StepChain;
import io.coppice.core.time.Civil;
import io.coppice.core.type.DataType;
import java.util.List;
import java.util.Locale;

/// Numbers read off the calendar and the clock, in the value's time zone.
public final class DatePartFunctions {
    /// The results are unsigned, so years BC give 0, and a year stops at what a UInt16 holds.
    private static final int LAST_YEAR = 0xFFFF;

    private DatePartFunctions() {}

    public static List<ScalarFunction> all() {
        return List.of(
                ofDay(
                        function("toYear", "year").is("The year."),
                        DataType.UINT16,
                        MONOTONIC,
                        StepChain.NONE.rising(day -> Math.clamp(Civil.year(day), 0, LAST_YEAR))),
                ofDay(
                        function("toISOYear").is("The year that the ISO week belongs to."),
                        DataType.UINT16,
                        MONOTONIC,
                        StepChain.NONE.rising(day -> Math.clamp(Civil.isoYear(day), 0, LAST_YEAR))),
                ofDay(
                        function("toQuarter", "quarter").is("The quarter, 1 to 4."),
                        DataType.UINT8,
                        PIECEWISE,
                        StepChain.NONE.cyclic(Civil::quarter, Civil::year, 1, 4)),
                ofDay(
                        function("toMonth", "month").is("The month, 1 to 12."),
                        DataType.UINT8,
                        PIECEWISE,
                        StepChain.NONE.cyclic(Civil::month, Civil::year, 1, 12)),
                ofDay(
                        function("toISOWeek").is("The ISO week, 1 to 53."),
                        DataType.UINT8,
                        PIECEWISE,
                        StepChain.NONE.cyclic(Civil::isoWeek, Civil::isoYear, 1, 53)),
                ofDay(
                        function("toDayOfYear", "dayOfYear").is("The day of the year, 1 to 366."),
                        DataType.UINT16,
                        PIECEWISE,
                        StepChain.NONE.cyclic(Civil::dayOfYear, Civil::year, 1, 366)),
                ofDay(
                        function("toDayOfMonth", "day", "dayOfMonth")
                                .is("The day of the month, 1 to 31."),
                        DataType.UINT8,
                        PIECEWISE,
                        StepChain.NONE.cyclic(Civil::dayOfMonth, Civil::monthNumber, 1, 31)),
                ofDay(
                        function("toYYYYMM").is("The year and month as one number."),
                        DataType.UINT32,
                        MONOTONIC,
                        StepChain.NONE.rising(DatePartFunctions::yearMonth)),
                ofDay(
                        function("toYYYYMMDD").is("The date as one number."),
                        DataType.UINT32,
                        MONOTONIC,
                        StepChain.NONE.rising(DatePartFunctions::yearMonthDay)),
                function("toDayOfWeek", "dayOfWeek")
                        .is(
                                "The weekday. Mode 0 counts Monday as 1, 1 Monday as 0, 2 Sunday as 0, and 3 Sunday as 1.")
                        .takes(TIME, INTEGER.named("mode").constant().optional(), TIME_ZONE)
                        .binds(PIECEWISE, DatePartFunctions::dayOfWeek),
                function("monthName")
                        .is("The month's English name.")
                        .takes(TIME)
                        .binds(
                                PIECEWISE,
                                call ->
                                        call.call(
                                                "formatDateTime",
                                                call.argument(0),
                                                Literal.of("%M"))),
                function("dateName")
                        .is("A part such as `'weekday'` or `'month'`, as text.")
                        .takes(Clock.UNIT, TIME)
                        .binds(PIECEWISE, DatePartFunctions::name),
                ofTime(function("toHour", "hour").is("The hour, 0 to 23."), 3600, 24),
                ofTime(function("toMinute", "minute").is("The minute, 0 to 59."), 60, 60),
                ofTime(function("toSecond", "second").is("The second, 0 to 59."), 1, 60),
                function("toMillisecond", "millisecond")
                        .is("The millisecond, 0 to 999.")
                        .takes(Clock.TIMESTAMP, TIME_ZONE)
                        .binds(
                                PIECEWISE,
                                call ->
                                        call.returns(DataType.UINT16)
                                                .by(
                                                        Clock.of(call, 0, 1)
                                                                .toTicks(3)
                                                                .floorModulo(1000, 0))),
                function("toYYYYMMDDhhmmss")
                        .is("The date and time as one number.")
                        .takes(TIME, TIME_ZONE)
                        .binds(
                                PIECEWISE,
                                call ->
                                        call.returns(DataType.UINT64)
                                                .by(
                                                        Clock.of(call, 0, 1)
                                                                .toLocalSeconds()
                                                                .rising(
                                                                        DatePartFunctions
                                                                                ::allDigits))));
    }

    private static ScalarFunction ofDay(
            ScalarFunction.Draft draft, DataType type, RuleName rule, StepChain part) {
        return draft.takes(TIME, TIME_ZONE)
                .binds(
                        rule,
                        call -> call.returns(type).by(Clock.of(call, 0, 1).toDays().then(part)));
    }

    private static ScalarFunction ofTime(ScalarFunction.Draft draft, int seconds, int count) {
        return draft.takes(Clock.TIMESTAMP, TIME_ZONE)
                .binds(
                        PIECEWISE,
                        call ->
                                call.returns(DataType.UINT8)
                                        .by(
                                                Clock.of(call, 0, 1)
                                                        .toLocalSeconds()
                                                        .floorDivide(seconds)
                                                        .floorModulo(count, 0)));
    }

    private static Expression name(CallSite call) {
        Expression time = call.argument(1);
        String part = call.constantText(0).toLowerCase(Locale.ROOT);
        return switch (part) {
            case "month" -> call.call("monthName", time);
            case "weekday" -> call.call("formatDateTime", time, Literal.of("%W"));
            case "week" -> call.call("toString", call.call("toISOWeek", time));
            case "year", "quarter", "dayofyear", "day", "hour", "minute", "second" ->
                    call.call("toString", call.call(part, time));
            default ->
                    throw call.badArgument(
                            "'"
                                    + part
                                    + "' is not a part. Use year, quarter, month, week, dayofyear, day, weekday, hour, minute or second");
        };
    }

    private static Expression dayOfWeek(CallSite call) {
        long mode = call.constantLong(1, 0) & 3;
        return call.returns(DataType.UINT8)
                .by(
                        Clock.of(call, 0, 2)
                                .toDays()
                                .plus(mode < 2 ? 3 : 4)
                                .floorModulo(7, mode == 0 || mode == 3 ? 1 : 0));
    }

    private static long yearMonth(long day) {
        long split = Civil.split(day);
        return Math.max(0, Civil.yearOf(split) * 100 + Civil.monthOf(split));
    }

    private static long yearMonthDay(long day) {
        long split = Civil.split(day);
        return Math.max(
                0, Civil.yearOf(split) * 10_000 + Civil.monthOf(split) * 100L + Civil.dayOf(split));
    }

    private static long allDigits(long localSecond) {
        long second = Civil.secondOfDay(localSecond);
        long date = yearMonthDay(Civil.dayOfSecond(localSecond));
        return date == 0
                ? 0
                : date * 1_000_000 + second / 3600 * 10_000 + second / 60 % 60 * 100 + second % 60;
    }
}
