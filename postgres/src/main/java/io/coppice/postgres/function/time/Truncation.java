package io.coppice.postgres.function.time;

import static io.coppice.core.function.declaration.RuleName.MONOTONIC;
import static io.coppice.postgres.routine.Routine.routine;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.kernel.Divider;
import io.coppice.core.function.kernel.StepChain;
import io.coppice.core.time.Civil;
import io.coppice.core.time.StandardDays;
import io.coppice.core.time.ZoneOffsets;
import io.coppice.postgres.routine.Routine;
import io.coppice.postgres.routine.Rowwise;
import io.coppice.postgres.time.Interval;
import io.coppice.postgres.time.Times;
import io.coppice.postgres.time.Unit;
import io.coppice.postgres.time.Zones;
import io.coppice.postgres.type.PostgresType.Base;
import io.coppice.postgres.type.SpanType;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;

/// `date_trunc` and `date_bin`.
final class Truncation {
    private Truncation() {}

    static List<Routine> all() {
        String start = "The start of the hour, day, week or other unit that a time lies in.";
        List<Routine> routines = new ArrayList<>();
        for (String type : List.of("timestamp", "timestamptz")) {
            routines.add(
                    routine("date_trunc(text, " + type + ") " + type)
                            .is(start)
                            .binds(
                                    MONOTONIC,
                                    call -> {
                                        ZoneOffsets zone = TimeSteps.zoneOf(call, 1);
                                        return TimeSteps.configured(
                                                call,
                                                1,
                                                call.type(1),
                                                mayFail(call),
                                                texts -> steps(texts.getFirst(), zone));
                                    }));
            routines.add(
                    routine("date_bin(interval, " + type + ", " + type + ") " + type)
                            .is(
                                    "The start of the stride that a time lies in, counted from an origin.")
                            .binds(MONOTONIC, Truncation::binned));
        }
        routines.add(
                routine("date_trunc(text, timestamptz, text) timestamptz")
                        .is(start)
                        .binds(
                                MONOTONIC,
                                call -> {
                                    ZoneId session = call.sessionZone();
                                    return TimeSteps.configured(
                                            call,
                                            1,
                                            call.type(1),
                                            mayFail(call),
                                            texts ->
                                                    steps(
                                                            texts.getFirst(),
                                                            Zones.calendar(
                                                                    texts.getLast(), session)));
                                }));
        routines.add(
                Rowwise.rowwise(
                        "date_trunc(text, interval) interval",
                        "An interval without what is finer than a unit.",
                        (row, out) -> {
                            Unit unit = unit(row.text(0), Base.INTERVAL);
                            if (unit == Unit.WEEK) {
                                throw Fields.unsupported(unit, Base.INTERVAL);
                            }
                            SpanType.append(IntervalRoutines.at(row, 1).truncated(unit), out);
                        }));
        return routines;
    }

    private static Unit unit(String name, Base base) {
        Unit unit = Fields.unit(name, base);
        if (!unit.isAtMost(Unit.MILLENNIUM)) {
            throw Fields.unsupported(unit, base);
        }
        return unit;
    }

    /// A long unit may start well before the first day.
    private static boolean mayFail(CallSite call) {
        return call.constant(0) == null
                || !unit(call.constantText(0), Base.TIMESTAMP).isAtMost(Unit.YEAR);
    }

    /// A unit below a day keeps the time's offset. A longer one starts at a local midnight.
    private static StepChain steps(String name, ZoneOffsets zone) {
        Unit unit = unit(name, Base.TIMESTAMP);
        if (unit.isAtMost(Unit.HOUR)) {
            long length = unit.micros();
            Divider divider = Divider.by(length);
            return zone.isFixed() && zone.offsetAt(0) % 3600 == 0
                    ? StepChain.NONE.floorTo(length)
                    : TimeSteps.risingBetweenChanges(
                            zone,
                            false,
                            instant -> {
                                long local = Zones.toLocal(zone, instant);
                                return instant - local + divider.floored(local) * length;
                            });
        }
        StepChain days = TimeSteps.toLocal(zone).then(TimeSteps.DAY);
        StepChain firstDays =
                switch (unit) {
                    case DAY -> days;
                    case WEEK ->
                            days.rising(
                                    day -> StandardDays.isFinite(day) ? Civil.monday(day) : day);
                    case MONTH ->
                            days.rising(day ->
                                    StandardDays.isFinite(day) ? Civil.startOfMonth(day) : day);
                    case QUARTER ->
                            days.rising(day ->
                                    StandardDays.isFinite(day) ? Civil.startOfQuarter(day) : day);
                    case YEAR ->
                            days.rising(day ->
                                    StandardDays.isFinite(day) ? Civil.startOfYear(day) : day);
                    default -> {
                        int years = unit.months() / 12;
                        int first = unit == Unit.DECADE ? 0 : 1;
                        yield days.rising(day ->
                                StandardDays.isFinite(day)
                                        ? Times.checkedDay(
                                                Civil.epochDay(
                                                        Math.floorDiv(
                                                                                Civil.year(day)
                                                                                        - first,
                                                                                years)
                                                                        * years
                                                                + first,
                                                        1,
                                                        1))
                                        : day);
                    }
                };
        return firstDays.then(TimeSteps.MIDNIGHT).then(TimeSteps.toInstant(zone));
    }

    private static Expression binned(CallSite call) {
        Literal stride = call.constant(0);
        Literal origin = call.constant(2);
        if (stride != null && origin != null) {
            return call.returns(call.type(1))
                    .mayThrow(true)
                    .by(bins(SpanType.at(stride.value(), 0), origin.longValue()), 1);
        }
        return Rowwise.bind(
                call,
                call.type(1),
                () ->
                        (row, out) ->
                                out.appendLong(
                                        Times.isFinite(row.integer(1))
                                                ? bins(IntervalRoutines.at(row, 0), row.integer(2))
                                                        .apply(row.integer(1))
                                                : row.integer(1)));
    }

    private static StepChain bins(Interval stride, long origin) {
        long length =
                stride.months() != 0
                        ? 0
                        : Interval.sum(Interval.product(stride.days(), Times.DAY), stride.micros());
        if (length <= 0 || !Times.isFinite(origin)) {
            throw new CoppiceException(
                    ErrorCode.DATETIME_OVERFLOW,
                    "date_bin needs a finite origin, and a stride above zero that has no months or years");
        }
        Divider divider = Divider.by(length);
        return StepChain.NONE.rising(time ->
                Times.isFinite(time)
                        ? Times.checked(origin + divider.floored(time - origin) * length)
                        : time);
    }
}
