package io.coppice.core.function.date;

import static io.coppice.core.function.declaration.Parameter.ANY;
import static io.coppice.core.function.declaration.Parameter.INTEGER;
import static io.coppice.core.function.declaration.Parameter.NUMBER;
import static io.coppice.core.function.declaration.Parameter.TEXT;
import static io.coppice.core.function.declaration.Parameter.TIME;
import static io.coppice.core.function.declaration.Parameter.TIME_ZONE;
import static io.coppice.core.function.declaration.RuleName.FOLDED;
import static io.coppice.core.function.declaration.RuleName.INTERVAL_ARITHMETIC;
import static io.coppice.core.function.declaration.RuleName.MONOTONIC;
import static io.coppice.core.function.declaration.RuleName.NO_RULE;
import static io.coppice.core.function.declaration.RuleName.PIECEWISE;
import static io.coppice.core.function.declaration.ScalarFunction.function;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.Parameter;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.function.kernel.Exact;
import io.coppice.core.function.kernel.Kernels;
import io.coppice.core.function.kernel.StepChain;
import io.coppice.core.text.PowersOfTen;
import io.coppice.core.time.Civil;
import io.coppice.core.time.ZoneOffsets;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;

/// Other countings of days, slots of time, and times from numbers.
public final class CalendarFunctions {
    private static final int DAYS_BEFORE_1970 = 719_528;
    private static final int MODIFIED_JULIAN_1970 = 40_587;
    private static final int HALF_HOUR = 1800;
    private static final int MOST_SLOTS = 10_000_000;
    private static final Parameter SCALE = INTEGER.named("scale").constant();
    private static final Parameter ZONE = TEXT.named("time zone").constant();

    private static final Parameter INTERVAL =
            Parameter.of("interval", type -> type.kind() == Kind.INTERVAL).constant();

    private CalendarFunctions() {}

    public static List<ScalarFunction> all() {
        List<ScalarFunction> functions =
                new ArrayList<>(
                        List.of(
                                function("timezoneOffset")
                                        .is("The seconds by which the time's zone is ahead of UTC.")
                                        .takes(Clock.TIMESTAMP)
                                        .binds(call -> {
                                            Clock clock = Clock.of(call, 0, 1);
                                            return call.returns(DataType.INT32)
                                                    .costs(5)
                                                    .computes(
                                                            Kernels.chain(
                                                                    clock.toSeconds(),
                                                                    Kernels.onLong(
                                                                            clock.offsets()
                                                                                    ::offsetAt)))
                                                    .unbounded();
                                        }),
                                fraction("toMicrosecond", 6),
                                fraction("toNanosecond", 9),
                                ofDays(
                                        "toDaysSinceYearZero",
                                        "The days since 0000-01-01.",
                                        DataType.UINT32,
                                        day -> day + DAYS_BEFORE_1970,
                                        "TO_DAYS"),
                                ofDays(
                                        "toMonthNumSinceEpoch",
                                        "The months since 1970.",
                                        DataType.UINT32,
                                        day ->
                                                12 * (Civil.year(day) - 1970)
                                                        + Civil.month(day)
                                                        - 1),
                                ofDays(
                                        "toYearNumSinceEpoch",
                                        "The years since 1970.",
                                        DataType.UINT16,
                                        day -> Civil.year(day) - 1970),
                                function("toDaysInMonth")
                                        .is("How many days the month has.")
                                        .takes(TIME, TIME_ZONE)
                                        .binds(call ->
                                                call.returns(DataType.UINT8)
                                                        .costs(5)
                                                        .computes(
                                                                Kernels.chain(
                                                                        Clock.of(call, 0, 1)
                                                                                .toDays(),
                                                                        Kernels.onLong(day ->
                                                                                Civil.endOfMonth(
                                                                                                day)
                                                                                        - Civil
                                                                                                .startOfMonth(
                                                                                                        day)
                                                                                        + 1)))
                                                        .bounds(_ -> StepChain.between(28, 31))),
                                function("toLastDayOfWeek")
                                        .is("Six days after `toStartOfWeek`.")
                                        .takes(
                                                TIME,
                                                INTEGER.named("mode").constant().optional(),
                                                TIME_ZONE)
                                        .binds(
                                                MONOTONIC,
                                                call ->
                                                        call.call(
                                                                "addDays",
                                                                call.as("toStartOfWeek"),
                                                                Literal.of(DataType.UINT8, 6))),
                                function("fromDaysSinceYearZero", "FROM_DAYS")
                                        .is("The Date so many days after 0000-01-01.")
                                        .takes(INTEGER)
                                        .binds(MONOTONIC, call -> fromDays(call, DataType.DATE)),
                                function("fromDaysSinceYearZero32")
                                        .is("The same as a Date32.")
                                        .takes(INTEGER)
                                        .binds(MONOTONIC, call -> fromDays(call, DataType.DATE32)),
                                function("timeSlot")
                                        .is("The start of the half hour.")
                                        .takes(Clock.TIMESTAMP, TIME_ZONE)
                                        .binds(
                                                MONOTONIC,
                                                call -> {
                                                    Clock clock = Clock.of(call, 0, 1);
                                                    DataType type =
                                                            clock.needsWideResult()
                                                                    ? clock.wideTime(0)
                                                                    : DataType.dateTime(
                                                                            clock.zone());
                                                    return call.returns(type)
                                                            .by(
                                                                    clock.toSeconds()
                                                                            .floorTo(HALF_HOUR)
                                                                            .clampTo(type));
                                                }),
                                function("timeSlots")
                                        .is(
                                                "The starts of the slots that a time and the seconds after it touch. A slot has 1800 or so many seconds.")
                                        .takes(
                                                Clock.TIMESTAMP,
                                                NUMBER.named("size"),
                                                NUMBER.named("slot").optional())
                                        .binds(CalendarFunctions::slots),
                                function("toStartOfNanosecond")
                                        .is("The time, with nine digits of a second.")
                                        .takes(Clock.TIMESTAMP, TIME_ZONE)
                                        .binds(
                                                MONOTONIC,
                                                call ->
                                                        call.cast(
                                                                call.argument(0),
                                                                DataType.dateTime64(
                                                                        9,
                                                                        call.namedZone(
                                                                                1, call.type(0))))),
                                function("tumbleStart")
                                        .is("As `toStartOfInterval`.")
                                        .takes(Clock.TIMESTAMP, INTERVAL, TIME_ZONE)
                                        .binds(MONOTONIC, call -> call.as("toStartOfInterval")),
                                function("tumbleEnd")
                                        .is("One interval after that.")
                                        .takes(Clock.TIMESTAMP, INTERVAL, TIME_ZONE)
                                        .binds(
                                                MONOTONIC,
                                                call ->
                                                        call.call(
                                                                "plus",
                                                                call.as("tumbleStart"),
                                                                call.argument(1))),
                                function("tumble")
                                        .is("A tuple of both.")
                                        .takes(Clock.TIMESTAMP, INTERVAL, TIME_ZONE)
                                        .binds(
                                                MONOTONIC,
                                                call ->
                                                        call.call(
                                                                "tuple",
                                                                call.as("tumbleStart"),
                                                                call.as("tumbleEnd"))),
                                function("nowInBlock")
                                        .is("The time at which the row is computed.")
                                        .takes(TIME_ZONE)
                                        .binds(
                                                NO_RULE,
                                                call ->
                                                        call.byRow()
                                                                .integers(
                                                                        DataType.dateTime(
                                                                                call.namedZone(
                                                                                        0,
                                                                                        DataType
                                                                                                .DATE_TIME)),
                                                                        _ -> {
                                                                            long now =
                                                                                    Instant.now()
                                                                                            .getEpochSecond();
                                                                            return _ -> now;
                                                                        })),
                                function("timeDiff")
                                        .is("The seconds from the first time to the second.")
                                        .takes(TIME, TIME)
                                        .binds(
                                                INTERVAL_ARITHMETIC,
                                                call ->
                                                        call.call(
                                                                "dateDiff",
                                                                Literal.of("second"),
                                                                call.argument(0),
                                                                call.argument(1))),
                                function("toInterval")
                                        .is("An interval of so many of a unit.")
                                        .takes(INTEGER, Clock.UNIT)
                                        .binds(
                                                MONOTONIC,
                                                call ->
                                                        call.call(
                                                                "toInterval"
                                                                        + Clock.unit(call, 1)
                                                                                .title(),
                                                                call.argument(0))),
                                function("UTCTimestamp", "UTC_timestamp")
                                        .is("`now()` in UTC.")
                                        .binds(FOLDED, call -> call.call("now", Literal.of("UTC"))),
                                function("toUTCTimestamp", "to_utc_timestamp")
                                        .is("The time less a zone's offset.")
                                        .takes(Clock.TIMESTAMP, ZONE)
                                        .binds(call ->
                                                call.call(
                                                        "subtractSeconds",
                                                        call.argument(0),
                                                        call.call(
                                                                "timezoneOffset",
                                                                call.as("toTimeZone")))),
                                function("fromUTCTimestamp", "from_utc_timestamp")
                                        .is("The time plus a zone's offset.")
                                        .takes(Clock.TIMESTAMP, ZONE)
                                        .binds(call ->
                                                call.call(
                                                        "addSeconds",
                                                        call.argument(0),
                                                        call.call(
                                                                "timezoneOffset",
                                                                call.as("toTimeZone")))),
                                function("toDateTime32")
                                        .is("As `toDateTime`.")
                                        .takes(ANY, TIME_ZONE)
                                        .binds(PIECEWISE, call -> call.as("toDateTime")),
                                function("toDateTime")
                                        .is("As `toDateTime64`, unless the scale is 0.")
                                        .takes(ANY, SCALE, TIME_ZONE)
                                        .binds(
                                                PIECEWISE,
                                                call ->
                                                        TimeParsingFunctions.withScale(
                                                                call,
                                                                "toDateTime",
                                                                "toDateTime64")),
                                function("dateName")
                                        .is("The same, in a time zone.")
                                        .takes(Clock.UNIT, TIME, ZONE)
                                        .binds(
                                                PIECEWISE,
                                                call ->
                                                        call.call(
                                                                "dateName",
                                                                call.argument(0),
                                                                call.type(1).isDate()
                                                                        ? call.argument(1)
                                                                        : call.call(
                                                                                "toTimeZone",
                                                                                call.argument(1),
                                                                                call.argument(2)))),
                                function("makeDateTime")
                                        .is(
                                                "The time of a year, month, day, hour, minute and second, or the start of 1970 if there is none.")
                                        .takes(
                                                NUMBER, NUMBER, NUMBER, NUMBER, NUMBER, NUMBER,
                                                TIME_ZONE)
                                        .binds(call ->
                                                fromParts(
                                                        call,
                                                        DataType.dateTime(
                                                                call.namedZone(
                                                                        6, DataType.DATE_TIME)),
                                                        6)),
                                function("makeDateTime64")
                                        .is("The same, with a fraction in ticks of a scale.")
                                        .takes(
                                                NUMBER,
                                                NUMBER,
                                                NUMBER,
                                                NUMBER,
                                                NUMBER,
                                                NUMBER,
                                                NUMBER.named("fraction").optional(),
                                                SCALE.optional(),
                                                TIME_ZONE)
                                        .binds(call ->
                                                fromParts(
                                                        call,
                                                        DataType.dateTime64(
                                                                Math.clamp(
                                                                        call.constantLong(7, 3),
                                                                        -1,
                                                                        1000),
                                                                call.namedZone(
                                                                        8, DataType.DATE_TIME)),
                                                        Math.min(7, call.count()))),
                                function("YYYYMMDDhhmmssToDateTime")
                                        .is("The time that a number spells.")
                                        .takes(NUMBER, TIME_ZONE)
                                        .binds(call -> spelled(call, "makeDateTime", 6))));
        for (String wide : List.of("", "32")) {
            String name = "makeDate" + wide;
            functions.add(
                    function(name)
                            .is("The same, of any numbers.")
                            .takes(NUMBER, NUMBER, NUMBER)
                            .binds(call -> call.coerced(DataType.INT64).as(name)));
            functions.add(
                    function(name)
                            .is("The same, of a year and a day of the year.")
                            .takes(NUMBER.named("year"), NUMBER.named("day"))
                            .binds(call -> {
                                DataType type = wide.isEmpty() ? DataType.DATE : DataType.DATE32;
                                return call.coerced(DataType.INT64)
                                        .byRow()
                                        .integers(
                                                type,
                                                in ->
                                                        row -> {
                                                            long day =
                                                                    Civil.epochDay(
                                                                                    in.small(
                                                                                            0, row),
                                                                                    1,
                                                                                    1)
                                                                            + in.small(1, row)
                                                                            - 1;
                                                            return Civil.year(day)
                                                                                    != in.small(
                                                                                            0, row)
                                                                            || day
                                                                                    < type.base()
                                                                                            .firstStop()
                                                                            || day
                                                                                    > type.base()
                                                                                            .lastStop()
                                                                    ? 0
                                                                    : day;
                                                        });
                            }));
            functions.add(
                    function("YYYYMMDDToDate" + wide)
                            .is("The date that a number spells.")
                            .takes(NUMBER)
                            .binds(call -> spelled(call, name, 3)));
        }
        for (String suffix : List.of("", "OrNull")) {
            boolean strict = suffix.isEmpty();
            functions.add(
                    function("toModifiedJulianDay" + suffix)
                            .is(
                                    strict
                                            ? "The Modified Julian Day of a text `YYYY-MM-DD`."
                                            : "The same, or NULL.")
                            .takes(TEXT.named("written time"))
                            .binds(call ->
                                    call.byRow()
                                            .failing(strict)
                                            .built(
                                                    DataType.INT32.withNullable(!strict),
                                                    in ->
                                                            (row, out) -> {
                                                                try {
                                                                    out.appendLong(
                                                                            LocalDate.parse(
                                                                                                    in.text(
                                                                                                                                    0)
                                                                                                                            .length(
                                                                                                                                    row)
                                                                                                                    == 10
                                                                                                            ? in
                                                                                                                    .string(
                                                                                                                            0,
                                                                                                                            row)
                                                                                                            : "")
                                                                                            .toEpochDay()
                                                                                    + MODIFIED_JULIAN_1970);
                                                                } catch (
                                                                        DateTimeException invalid) {
                                                                    if (strict) {
                                                                        throw new CoppiceException(
                                                                                ErrorCode
                                                                                        .CANNOT_PARSE_DATE,
                                                                                "Function "
                                                                                        + call
                                                                                                .name()
                                                                                        + " takes a date as YYYY-MM-DD",
                                                                                invalid);
                                                                    }
                                                                    out.appendNull();
                                                                }
                                                            })));
            functions.add(
                    function("fromModifiedJulianDay" + suffix)
                            .is(
                                    strict
                                            ? "The text of a Modified Julian Day."
                                            : "The same, or NULL.")
                            .takes(INTEGER)
                            .binds(call ->
                                    call.byRow()
                                            .failing(strict)
                                            .built(
                                                    DataType.STRING.withNullable(!strict),
                                                    in ->
                                                            (row, out) -> {
                                                                LocalDate date =
                                                                        LocalDate.ofEpochDay(
                                                                                (long)
                                                                                                in
                                                                                                        .small(
                                                                                                                0,
                                                                                                                row)
                                                                                        - MODIFIED_JULIAN_1970);
                                                                if (date.getYear() >= 0
                                                                        && date.getYear() <= 9999) {
                                                                    out.appendString(
                                                                            date.toString());
                                                                } else if (strict) {
                                                                    throw call.badArgument(
                                                                            "the day is not in the years 0 to 9999");
                                                                } else {
                                                                    out.appendNull();
                                                                }
                                                            })));
        }
        return functions;
    }

    private static ScalarFunction fraction(String name, int scale) {
        return function(name)
                .is(
                        "The "
                                + name.substring(2).toLowerCase(Locale.ROOT)
                                + "s since the second began.")
                .takes(Clock.TIMESTAMP, TIME_ZONE)
                .binds(
                        PIECEWISE,
                        call -> {
                            int given = call.type(0).scale();
                            return call.returns(DataType.UINT32)
                                    .by(
                                            StepChain.NONE
                                                    .floorModulo(PowersOfTen.of(given), 0)
                                                    .times(PowersOfTen.of(9 - given))
                                                    .floorDivide(PowersOfTen.of(9 - scale)));
                        });
    }

    private static ScalarFunction ofDays(
            String name,
            String summary,
            DataType type,
            LongUnaryOperator rising,
            String... aliases) {
        return function(name, aliases)
                .is(summary)
                .takes(TIME, TIME_ZONE)
                .binds(
                        PIECEWISE,
                        call ->
                                call.returns(type)
                                        .by(
                                                Clock.of(call, 0, 1)
                                                        .toDays()
                                                        .rising(rising)
                                                        .wrapTo(type)));
    }

    private static Expression fromDays(CallSite call, DataType type) {
        return call.coerced(DataType.INT64)
                .returns(type)
                .by(StepChain.NONE.clampTo(DataType.INT32).plus(-DAYS_BEFORE_1970).clampTo(type));
    }

    /// Calls a function of the parts of a number's digits: two for each, and the rest for the
    /// first.
    private static Expression spelled(CallSite call, String name, int parts) {
        Expression number = call.cast(call.arguments().removeFirst(), DataType.INT64);
        for (int i = 0; i < parts; i++) {
            Expression rest =
                    call.call("intDiv", number, Literal.of(DataType.INT64, PowersOfTen.of(2 * i)));
            call.arguments()
                    .addFirst(
                            i == parts - 1
                                    ? rest
                                    : call.call("modulo", rest, Literal.of(DataType.INT64, 100)));
        }
        return call.as(name);
    }

    /// A day, hour, minute or second that is a little too great runs on, as in ClickHouse.
    private static Expression fromParts(CallSite call, DataType type, int parts) {
        for (int i = 0; i < parts; i++) {
            call.coerced(i, DataType.INT64);
        }
        ZoneOffsets zone = call.offsets(type.zone());
        long ticks = PowersOfTen.of(type.scale());
        return call.byRow()
                .integers(
                        type,
                        in ->
                                row -> {
                                    boolean valid =
                                            in.small(1, row) >= 1
                                                    && in.small(1, row) <= 12
                                                    && in.small(2, row) >= 1
                                                    && in.small(2, row) <= 31
                                                    && in.small(0, row) >= 1;
                                    long seconds = 0;
                                    for (int i = 3; i < 6; i++) {
                                        valid &= in.small(i, row) >= 0 && in.small(i, row) <= 99;
                                        seconds = 60 * seconds + in.small(i, row);
                                    }
                                    if (!valid) {
                                        return type.kind() == Kind.DATE_TIME
                                                ? 0
                                                : zone.toInstant(
                                                                Civil.epochDay(1900, 1, 1)
                                                                        * Civil.SECONDS_PER_DAY)
                                                        * ticks;
                                    }
                                    long day =
                                            Civil.epochDay(
                                                            Math.min(in.small(0, row), 9999),
                                                            in.small(1, row),
                                                            1)
                                                    + in.small(2, row)
                                                    - 1;
                                    long whole =
                                            Exact.saturatedProduct(
                                                    zone.toInstant(
                                                            day * Civil.SECONDS_PER_DAY + seconds),
                                                    ticks);
                                    return Math.clamp(
                                            Exact.saturatedSum(
                                                    whole,
                                                    parts > 6
                                                            ? Math.clamp(
                                                                    in.integer(6, row),
                                                                    0,
                                                                    ticks - 1)
                                                            : 0),
                                            type.minValue(),
                                            type.maxValue());
                                });
    }

    private static Expression slots(CallSite call) {
        int scale =
                IntStream.range(0, call.count()).map(i -> call.type(i).scale()).max().orElseThrow();
        DataType type =
                call.type(0).kind() == Kind.DATE_TIME
                        ? call.type(0)
                        : DataType.dateTime64(scale, call.type(0).zone());
        call.coerced(0, type);
        for (int i = 1; i < call.count(); i++) {
            call.coerced(i, DataType.decimal(DataType.MAX_LONG_PRECISION, type.scale()));
        }
        return call.byRow()
                .failing()
                .arrays(
                        type,
                        in ->
                                (row, out) -> {
                                    long size =
                                            in.count() > 2
                                                    ? in.integer(2, row)
                                                    : HALF_HOUR * PowersOfTen.of(type.scale());
                                    long length = in.integer(1, row);
                                    if (size <= 0
                                            || length < 0
                                            || length / size > MOST_SLOTS - out.size()) {
                                        throw call.badArgument(
                                                "a slot must be longer than 0, the span cannot be negative, and a batch has at most "
                                                        + MOST_SLOTS
                                                        + " slots");
                                    }
                                    long last =
                                            Math.floorDiv(
                                                    Math.min(
                                                            Exact.saturatedSum(
                                                                    in.integer(0, row), length),
                                                            type.maxValue() - 1),
                                                    size);
                                    for (long slot = Math.floorDiv(in.integer(0, row), size);
                                            slot <= last;
                                            slot++) {
                                        out.appendLong(
                                                Math.max(
                                                        type.minValue(),
                                                        Exact.saturatedProduct(slot, size)));
                                    }
                                });
    }
}
