package io.coppice.postgres.function.time;

import static io.coppice.core.function.declaration.RuleName.FEW_VALUES;
import static io.coppice.core.function.declaration.RuleName.MONOTONIC;
import static io.coppice.postgres.routine.Routine.routine;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Expression;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.kernel.RowKernels;
import io.coppice.core.time.Civil;
import io.coppice.core.time.ZoneOffsets;
import io.coppice.core.type.DataType;
import io.coppice.postgres.routine.Routine;
import io.coppice.postgres.routine.Row;
import io.coppice.postgres.routine.Rowwise;
import io.coppice.postgres.time.Interval;
import io.coppice.postgres.time.Times;
import io.coppice.postgres.time.Zones;
import java.util.ArrayList;
import java.util.List;

/// Dates and times from their parts, and series of them.
final class TimeMaking {
    private static final int MOST_ROWS = 10_000_000;
    private static final String PARTS =
            "(year int4, month int4, mday int4, hour int4, min int4, sec float8";

    private TimeMaking() {}

    static List<Routine> all() {
        String summary = "The date or time of some parts. A negative year is BC.";
        List<Routine> routines =
                new ArrayList<>(
                        List.of(
                                Rowwise.rowwise(
                                        "make_date(year int4, month int4, day int4) date",
                                        summary,
                                        (row, out) -> out.appendLong(day(row))),
                                Rowwise.rowwise(
                                        "make_time(hour int4, min int4, sec float8) time",
                                        summary,
                                        (row, out) -> out.appendLong(time(row, 0))),
                                Rowwise.rowwise(
                                        "make_timestamp" + PARTS + ") timestamp",
                                        summary,
                                        (row, out) ->
                                                out.appendLong(
                                                        Times.checked(
                                                                Times.at(day(row), time(row, 3))))),
                                routine("to_timestamp(float8) timestamptz")
                                        .is("The time so many seconds after 1970.")
                                        .binds(
                                                MONOTONIC,
                                                call ->
                                                        call.returns(DataType.timestamp(6, null))
                                                                .mayThrow(true)
                                                                .costs(2)
                                                                .computes(
                                                                        (arguments,
                                                                                rows,
                                                                                scratch) -> {
                                                                            double[] seconds =
                                                                                    arguments[0]
                                                                                            .doubles(
                                                                                                    scratch);
                                                                            return RowKernels.longs(
                                                                                    rows,
                                                                                    scratch,
                                                                                    row ->
                                                                                            ofSeconds(
                                                                                                    seconds[
                                                                                                            row]));
                                                                        })
                                                                .monotonic())));
        for (String more : List.of("", ", timezone text")) {
            routines.add(
                    routine("make_timestamptz" + PARTS + more + ") timestamptz")
                            .is(summary)
                            .binds(
                                    FEW_VALUES,
                                    call -> {
                                        ZoneOffsets session = call.offsets(null);
                                        return Rowwise.bind(
                                                call,
                                                DataType.timestamp(6, null),
                                                () ->
                                                        (row, out) ->
                                                                out.appendLong(
                                                                        Times.checked(
                                                                                Zones.toInstant(
                                                                                        row.count()
                                                                                                        > 6
                                                                                                ? Zones
                                                                                                        .offsetOrNamed(
                                                                                                                row
                                                                                                                        .text(
                                                                                                                                6),
                                                                                                                session
                                                                                                                        .zone())
                                                                                                : session,
                                                                                        Times.at(
                                                                                                day(
                                                                                                        row),
                                                                                                time(
                                                                                                        row,
                                                                                                        3))))));
                                    }));
        }
        for (String signature :
                List.of(
                        "timestamp, timestamp, interval) setof timestamp",
                        "timestamptz, timestamptz, interval) setof timestamptz",
                        "timestamptz, timestamptz, interval, text) setof timestamptz")) {
            routines.add(
                    routine("generate_series(" + signature)
                            .is("The times from one to another, a step apart.")
                            .binds(FEW_VALUES, TimeMaking::series));
        }
        return routines;
    }

    private static CoppiceException badField() {
        return new CoppiceException(
                ErrorCode.DATETIME_OVERFLOW, "A field of the date or time is out of range");
    }

    private static long day(Row row) {
        long year = row.integer(0) < 0 ? row.integer(0) + 1 : row.integer(0);
        if (row.integer(0) == 0
                || !Civil.isValid(year, (int) row.integer(1), (int) row.integer(2))) {
            throw badField();
        }
        return Times.checkedDay(Civil.epochDay(year, (int) row.integer(1), (int) row.integer(2)));
    }

    private static long time(Row row, int first) {
        long hour = row.integer(first);
        long minute = row.integer(first + 1);
        double micros = Math.rint(row.real(first + 2) * Times.SECOND);
        long time = hour * Times.HOUR + minute * Times.MINUTE + (long) micros;
        if (hour < 0
                || minute < 0
                || minute > 59
                || !(micros >= 0 && micros <= Times.MINUTE)
                || time > Times.DAY) {
            throw badField();
        }
        return time;
    }

    private static long ofSeconds(double seconds) {
        if (Double.isInfinite(seconds)) {
            return seconds < 0 ? Times.MINUS_INFINITY : Times.INFINITY;
        }
        double micros =
                Math.rint(
                        (seconds - (double) Times.DAY_OF_2000 * Civil.SECONDS_PER_DAY)
                                * Times.SECOND);
        return Times.checked(
                Double.isNaN(seconds)
                        ? Long.MAX_VALUE
                        : Times.at(Times.DAY_OF_2000, (long) micros));
    }

    private static Expression series(CallSite call) {
        ZoneOffsets session = TimeSteps.zoneOf(call, 0);
        return Rowwise.bind(
                call,
                DataType.array(call.type(0)),
                () ->
                        (row, out) -> {
                            ZoneOffsets zone =
                                    row.count() > 3
                                            ? Zones.calendar(row.text(3), session.zone())
                                            : session;
                            Interval step = IntervalRoutines.at(row, 2);
                            if (step.signum() == 0 || !step.isFinite()) {
                                throw Rowwise.invalid(
                                        "The step of generate_series cannot be zero or infinite");
                            }
                            for (long time = row.integer(0);
                                    step.signum() > 0
                                            ? time <= row.integer(1)
                                            : time >= row.integer(1);
                                    time = TimeSteps.plus(time, step, zone)) {
                                if (out.child(0).size() >= MOST_ROWS) {
                                    throw new CoppiceException(
                                            ErrorCode.TOO_LARGE_ARRAY_SIZE,
                                            "generate_series gives at most "
                                                    + MOST_ROWS
                                                    + " times");
                                }
                                out.child(0).appendLong(time);
                            }
                            out.endRow();
                        });
    }
}
