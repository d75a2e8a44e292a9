package io.coppice.postgres.function.time;

import static io.coppice.core.function.declaration.RuleName.FEW_VALUES;
import static io.coppice.core.function.declaration.RuleName.MONOTONIC;
import static io.coppice.core.function.declaration.RuleName.PIECEWISE;

import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.kernel.Kernels;
import io.coppice.core.function.kernel.StepChain;
import io.coppice.core.time.ZoneOffsets;
import io.coppice.core.type.DataType;
import io.coppice.postgres.routine.CastContext;
import io.coppice.postgres.routine.Routine;
import io.coppice.postgres.routine.Rowwise;
import io.coppice.postgres.time.Times;
import io.coppice.postgres.time.ZonedTime;
import io.coppice.postgres.time.Zones;
import io.coppice.postgres.type.PostgresType;
import io.coppice.postgres.type.SpanType;
import io.coppice.postgres.type.TimeOfDayType;
import java.util.ArrayList;
import java.util.List;

/// The casts among dates, times and intervals.
final class TimeCasts {
    private TimeCasts() {}

    static List<Routine> all() {
        CastContext implicit = CastContext.IMPLICIT;
        CastContext assigned = CastContext.ASSIGNMENT;
        List<Routine> routines =
                new ArrayList<>(
                        List.of(
                                TimeSteps.stepped(
                                        Routine.cast("date", "timestamp", implicit),
                                        MONOTONIC,
                                        _ -> TimeSteps.MIDNIGHT),
                                TimeSteps.stepped(
                                        Routine.cast("date", "timestamptz", implicit),
                                        MONOTONIC,
                                        call ->
                                                TimeSteps.MIDNIGHT.then(
                                                        TimeSteps.toInstant(call.offsets(null)))),
                                TimeSteps.stepped(
                                        Routine.cast("timestamp", "timestamptz", implicit),
                                        PIECEWISE,
                                        call -> TimeSteps.toInstant(call.offsets(null))),
                                TimeSteps.stepped(
                                        Routine.cast("timestamptz", "timestamp", assigned),
                                        PIECEWISE,
                                        call -> TimeSteps.toLocal(call.offsets(null))),
                                Routine.cast("timestamptz", "timetz", assigned)
                                        .binds(
                                                FEW_VALUES,
                                                call -> {
                                                    ZoneOffsets zone = call.offsets(null);
                                                    return Rowwise.bind(
                                                            call,
                                                            TimeOfDayType.ZONED.withNullable(true),
                                                            () ->
                                                                    (row, out) -> {
                                                                        if (Times.isFinite(
                                                                                row.integer(0))) {
                                                                            out.appendLong(
                                                                                    zonedTime(
                                                                                            row
                                                                                                    .integer(
                                                                                                            0),
                                                                                            zone));
                                                                        } else {
                                                                            out.appendNull();
                                                                        }
                                                                    });
                                                }),
                                TimeSteps.stepped(
                                        Routine.cast("time", "timetz", implicit),
                                        MONOTONIC,
                                        call -> {
                                            ZoneOffsets zone = call.offsets(null);
                                            long today =
                                                    Times.day(Zones.toLocal(zone, now(call)))
                                                            * Times.DAY;
                                            return StepChain.NONE.then(
                                                    time ->
                                                            ZonedTime.of(
                                                                    time,
                                                                    Zones.offsetOfLocal(
                                                                            zone, today + time)),
                                                    (_, _) ->
                                                            StepChain.between(
                                                                    TimeOfDayType.ZONED.minValue(),
                                                                    TimeOfDayType.ZONED
                                                                            .maxValue()));
                                        }),
                                TimeSteps.stepped(
                                        Routine.cast("timetz", "time", assigned),
                                        FEW_VALUES,
                                        _ ->
                                                StepChain.NONE.then(
                                                        ZonedTime::time,
                                                        (_, _) -> StepChain.between(0, Times.DAY))),
                                Rowwise.declared(
                                        Routine.cast("time", "interval", implicit),
                                        false,
                                        () -> (row, out) -> out.appendWide(0, row.integer(0))),
                                Rowwise.declared(
                                        Routine.cast("interval", "time", assigned),
                                        false,
                                        () ->
                                                (row, out) ->
                                                        out.appendLong(
                                                                Times.timeOfDay(
                                                                        IntervalRoutines.finite(
                                                                                        row, 0)
                                                                                .micros()))),
                                Routine.cast("interval", "interval", implicit)
                                        .binds(
                                                FEW_VALUES,
                                                call ->
                                                        Routine.target(call).base()
                                                                        instanceof SpanType target
                                                                ? Rowwise.bind(
                                                                        call,
                                                                        Routine.target(call),
                                                                        () ->
                                                                                (row, out) ->
                                                                                        SpanType
                                                                                                .append(
                                                                                                        target
                                                                                                                .fit(
                                                                                                                        IntervalRoutines
                                                                                                                                .at(
                                                                                                                                        row,
                                                                                                                                        0)),
                                                                                                        out))
                                                                : call.cast(
                                                                        TimeRoutines.forEngine(
                                                                                call.argument(0)),
                                                                        Routine.target(call)))));
        for (String type : List.of("timestamp", "timestamptz")) {
            routines.add(
                    TimeSteps.stepped(
                            Routine.cast(type, "date", assigned),
                            MONOTONIC,
                            call ->
                                    TimeSteps.toLocal(TimeSteps.zoneOf(call, 0))
                                            .then(TimeSteps.DAY)));
            routines.add(
                    Routine.cast(type, "time", assigned)
                            .binds(
                                    PIECEWISE,
                                    call ->
                                            Infinities.orNull(
                                                    call,
                                                    0,
                                                    TimeOfDayType.TIME,
                                                    TimeSteps.toLocal(TimeSteps.zoneOf(call, 0))
                                                            .floorModulo(Times.DAY, 0))));
        }
        for (String type : List.of("date", "timestamp", "timestamptz")) {
            routines.add(Routine.cast(type, type, implicit).binds(MONOTONIC, TimeCasts::fitted));
        }
        for (String type : List.of("time", "timetz")) {
            routines.add(
                    Routine.cast(type, type, implicit)
                            .binds(
                                    FEW_VALUES,
                                    call -> {
                                        TimeOfDayType target =
                                                (TimeOfDayType) Routine.target(call).base();
                                        return call.returns(Routine.target(call))
                                                .computes(Kernels.onLong(target::fit))
                                                .unbounded();
                                    }));
        }
        return routines;
    }

    /// When the statement began.
    static long now(CallSite call) {
        return Times.micros(call.environment().now());
    }

    /// A date as a `timestamp` or a `timestamptz`.
    static Expression cast(CallSite call, Expression date, String type) {
        return Routine.call(
                call.environment(),
                Routine.CAST + "(date," + type + ")",
                date,
                CallSite.witness(PostgresType.named(type).usual()),
                Literal.of(DataType.INT32, 0));
    }

    static long zonedTime(long instant, ZoneOffsets zone) {
        return ZonedTime.of(
                Times.timeOfDay(Zones.toLocal(zone, instant)), Zones.offsetAt(zone, instant));
    }

    /// Rounds to a precision. A value must fit one of ClickHouse's own types.
    private static Expression fitted(CallSite call) {
        DataType target = Routine.target(call);
        if (!target.standard()) {
            return call.call(
                    "_assign",
                    call.argument(0),
                    CallSite.witness(target.withNullable(call.argument(0).type().nullable())));
        }
        int digits = target.isDate() ? 6 : target.scale();
        return call.returns(target)
                .by(
                        digits == 6
                                ? StepChain.NONE
                                : StepChain.NONE.rising(value ->
                                        Times.ticks(
                                                Math.clamp(
                                                        value,
                                                        Times.MINUS_INFINITY,
                                                        Times.INFINITY),
                                                digits)));
    }
}
