package io.coppice.postgres.function.time;

import static io.coppice.core.function.declaration.RuleName.FOLDED;
import static io.coppice.core.function.declaration.RuleName.NO_RULE;
import static io.coppice.core.function.declaration.RuleName.PIECEWISE;
import static io.coppice.postgres.routine.Routine.routine;

import io.coppice.core.expression.Literal;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.kernel.RowKernels;
import io.coppice.core.function.kernel.StepChain;
import io.coppice.core.time.ZoneOffsets;
import io.coppice.core.type.DataType;
import io.coppice.postgres.routine.Routine;
import io.coppice.postgres.routine.Rowwise;
import io.coppice.postgres.time.Interval;
import io.coppice.postgres.time.Times;
import io.coppice.postgres.time.ZonedTime;
import io.coppice.postgres.time.Zones;
import io.coppice.postgres.type.PostgresType;
import io.coppice.postgres.type.SpanType;
import io.coppice.postgres.type.TimeOfDayType;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;

/// The present, and times on the clocks of other zones.
final class Clocks {
    private Clocks() {}

    static List<Routine> all() {
        Routine now =
                routine("now() timestamptz")
                        .is("When the transaction began.")
                        .binds(
                                FOLDED,
                                call ->
                                        Literal.of(
                                                DataType.timestamp(6, null), TimeCasts.now(call)));
        List<Routine> routines =
                new ArrayList<>(
                        List.of(
                                now,
                                now.alias("transaction_timestamp"),
                                routine("current_date() date")
                                        .is("The day on which the transaction began.")
                                        .binds(FOLDED, Clocks::today),
                                routine("clock_timestamp() timestamptz")
                                        .is("The time at this moment.")
                                        .binds(
                                                NO_RULE,
                                                call ->
                                                        call.returns(DataType.timestamp(6, null))
                                                                .computes((_, rows, scratch) ->
                                                                        RowKernels.longs(
                                                                                rows,
                                                                                scratch,
                                                                                _ ->
                                                                                        Times
                                                                                                .micros(
                                                                                                        Instant
                                                                                                                .now())))
                                                                .unbounded())));
        for (String digits : List.of("", "int4")) {
            routines.add(
                    present(
                            "current_timestamp(" + digits + ") timestamptz",
                            (instant, _) -> instant));
            routines.add(
                    present(
                            "localtimestamp(" + digits + ") timestamp",
                            (instant, zone) -> Zones.toLocal(zone, instant)));
            routines.add(
                    present(
                            "localtime(" + digits + ") time",
                            (instant, zone) -> Times.timeOfDay(Zones.toLocal(zone, instant))));
            routines.add(present("current_time(" + digits + ") timetz", TimeCasts::zonedTime));
        }
        String summary =
                "AT TIME ZONE: what a zone's clocks read at an instant, or the instant at which they read a time.";
        for (String type : List.of("timestamptz", "timestamp", "timetz")) {
            String result =
                    type.equals("timetz")
                            ? type
                            : type.equals("timestamp") ? "timestamptz" : "timestamp";
            DataType returned = PostgresType.named(result).usual();
            routines.add(
                    routine("timezone(text, " + type + ") " + result)
                            .is(summary)
                            .binds(
                                    PIECEWISE,
                                    call -> {
                                        ZoneId session = call.sessionZone();
                                        long instant = TimeCasts.now(call);
                                        return TimeSteps.configured(
                                                call,
                                                1,
                                                returned,
                                                type.equals("timetz"),
                                                texts ->
                                                        inZone(
                                                                type,
                                                                Zones.named(
                                                                        texts.getFirst(), session),
                                                                instant));
                                    }));
            routines.add(
                    routine("timezone(interval, " + type + ") " + result)
                            .is(summary)
                            .binds(
                                    PIECEWISE,
                                    call -> {
                                        Literal offset = call.constant(0);
                                        return offset != null
                                                ? call.returns(returned)
                                                        .mayThrow(type.equals("timetz"))
                                                        .by(
                                                                inZone(
                                                                        type,
                                                                        fixed(
                                                                                SpanType.at(
                                                                                        offset
                                                                                                .value(),
                                                                                        0)),
                                                                        0),
                                                                1)
                                                : Rowwise.bind(
                                                        call,
                                                        returned,
                                                        () ->
                                                                (row, out) ->
                                                                        out.appendLong(
                                                                                inZone(
                                                                                                type,
                                                                                                fixed(
                                                                                                        IntervalRoutines
                                                                                                                .at(
                                                                                                                        row,
                                                                                                                        0)),
                                                                                                0)
                                                                                        .apply(
                                                                                                row
                                                                                                        .integer(
                                                                                                                1))));
                                    }));
            routines.add(
                    TimeSteps.stepped(
                            routine("timezone(" + type + ") " + result)
                                    .is("AT LOCAL: the same in the session's zone."),
                            PIECEWISE,
                            call -> inZone(type, call.offsets(null), TimeCasts.now(call))));
        }
        return routines;
    }

    static Literal today(CallSite call) {
        return Literal.of(
                DataType.STANDARD_DATE,
                Times.day(Zones.toLocal(call.offsets(null), TimeCasts.now(call))));
    }

    private static Routine present(String signature, BiFunction<Long, ZoneOffsets, Long> reading) {
        Routine.Draft draft =
                routine(signature).is("When the statement began, to so many digits of a second.");
        return draft.binds(
                FOLDED,
                call -> {
                    if (call.count() > 0
                            && (call.constant(0) == null || call.constantLong(0, 6) < 0)) {
                        throw Rowwise.invalid("The precision of a time is a constant from 0 to 6");
                    }
                    long instant =
                            Times.rounded(
                                    TimeCasts.now(call),
                                    (int) Math.min(6, call.constantLong(0, 6)));
                    return Literal.of(
                            draft.signature().result().type().usual(),
                            reading.apply(instant, call.offsets(null)));
                });
    }

    private static ZoneOffsets fixed(Interval offset) {
        if (offset.months() != 0 || offset.days() != 0) {
            throw Rowwise.invalid(
                    "An interval that stands for a time zone is finite, and has no months or days");
        }
        return Zones.fixed(offset.micros() / Times.SECOND);
    }

    /// A time of day has no date, and so takes the offset that the zone has now.
    private static StepChain inZone(String type, ZoneOffsets zone, long now) {
        int offset = Zones.offsetAt(zone, now);
        return switch (type) {
            case "timestamptz" -> TimeSteps.toLocal(zone);
            case "timestamp" -> TimeSteps.toInstant(zone);
            default ->
                    StepChain.NONE.then(
                            time ->
                                    ZonedTime.of(
                                            Times.timeOfDay(
                                                    ZonedTime.inUtc(time) + offset * Times.SECOND),
                                            offset),
                            (_, _) ->
                                    StepChain.between(
                                            TimeOfDayType.ZONED.minValue(),
                                            TimeOfDayType.ZONED.maxValue()));
        };
    }
}
