package io.coppice.postgres.function.time;

import static io.coppice.core.function.declaration.RuleName.MONOTONIC;
import static io.coppice.core.function.declaration.RuleName.PIECEWISE;
import static io.coppice.postgres.routine.Routine.routine;
import static java.util.Objects.requireNonNull;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Kernel;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.kernel.Kernels;
import io.coppice.core.function.kernel.RowKernels;
import io.coppice.core.function.kernel.StepChain;
import io.coppice.core.time.StandardDays;
import io.coppice.core.time.ZoneOffsets;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.WideVector;
import io.coppice.postgres.routine.Routine;
import io.coppice.postgres.routine.Row;
import io.coppice.postgres.routine.Rowwise;
import io.coppice.postgres.routine.Signature;
import io.coppice.postgres.time.Interval;
import io.coppice.postgres.time.Times;
import io.coppice.postgres.time.ZonedTime;
import io.coppice.postgres.time.Zones;
import io.coppice.postgres.type.SpanType;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongBinaryOperator;

/// The sums and differences of dates, times and timestamps.
final class TimeArithmetic {
    private static final String MOVED =
            "A time moved by an interval. Months and days follow the calendar.";
    private static final String ELAPSED = "The time between two, in days of 24 hours.";

    private TimeArithmetic() {}

    static List<Routine> all() {
        List<Routine> routines = new ArrayList<>();
        commuting(routines, byDays("+", 1));
        routines.add(byDays("-", -1));
        routines.add(
                routine("-(date, date) int4")
                        .is("The days between two dates.")
                        .binds(
                                MONOTONIC,
                                call ->
                                        rising(
                                                call,
                                                DataType.INT32,
                                                (a, b) -> {
                                                    if (!StandardDays.isFinite(a)
                                                            || !StandardDays.isFinite(b)) {
                                                        throw new CoppiceException(
                                                                ErrorCode.DATETIME_OVERFLOW,
                                                                "Infinite dates cannot be subtracted");
                                                    }
                                                    return a - b;
                                                })));
        String joined = "A date at a time of day.";
        commuting(
                routines,
                routine("+(date, time) timestamp")
                        .is(joined)
                        .binds(
                                MONOTONIC,
                                call ->
                                        rising(
                                                call,
                                                DataType.localTimestamp(6),
                                                TimeArithmetic::onDay)));
        commuting(
                routines,
                routine("+(date, timetz) timestamptz")
                        .is(joined)
                        .binds(
                                MONOTONIC,
                                call ->
                                        rising(
                                                call,
                                                DataType.timestamp(6, null),
                                                (day, time) -> onDay(day, ZonedTime.inUtc(time)))));
        for (String signature :
                List.of(
                        "timestamp(date, time) timestamp",
                        "timestamptz(date, timetz) timestamptz")) {
            Routine.Draft draft = routine(signature).is(joined);
            routines.add(
                    draft.binds(
                            MONOTONIC,
                            call ->
                                    Routine.call(
                                            call.environment(),
                                            draft.signature().key().replaceFirst("\\w+", "+"),
                                            call.argument(0),
                                            call.argument(1))));
        }
        routines.add(
                routine("timestamptz(date, time) timestamptz")
                        .is(joined)
                        .binds(
                                PIECEWISE,
                                call ->
                                        Routine.call(
                                                call.environment(),
                                                "timezone(timestamp)",
                                                Routine.call(
                                                        call.environment(),
                                                        "+(date,time)",
                                                        call.argument(0),
                                                        call.argument(1)))));
        for (String symbol : List.of("+", "-")) {
            boolean back = symbol.equals("-");
            List<Routine> moves = new ArrayList<>();
            moves.add(
                    routine(symbol + "(date, interval) timestamp")
                            .is(MOVED)
                            .binds(
                                    PIECEWISE,
                                    call ->
                                            moved(
                                                    call,
                                                    DataType.localTimestamp(6),
                                                    ZoneOffsets.UTC,
                                                    back)));
            for (String type : List.of("timestamp", "timestamptz")) {
                moves.add(
                        routine(symbol + "(" + type + ", interval) " + type)
                                .is(MOVED)
                                .binds(
                                        PIECEWISE,
                                        call ->
                                                moved(
                                                        call,
                                                        call.type(0),
                                                        TimeSteps.zoneOf(call, 0),
                                                        back)));
            }
            String around = "A time of day moved around the clock.";
            moves.add(
                    Rowwise.rowwise(
                            symbol + "(time, interval) time",
                            around,
                            (row, out) -> out.appendLong(around(row.integer(0), row, back))));
            moves.add(
                    Rowwise.rowwise(
                            symbol + "(timetz, interval) timetz",
                            around,
                            (row, out) ->
                                    out.appendLong(
                                            ZonedTime.of(
                                                    around(
                                                            ZonedTime.time(row.integer(0)),
                                                            row,
                                                            back),
                                                    ZonedTime.offset(row.integer(0))))));
            if (back) {
                routines.addAll(moves);
            } else {
                moves.forEach(move -> commuting(routines, move));
            }
            String name = back ? "date_subtract" : "date_add";
            routines.add(moves.get(2).alias(name));
            routines.add(
                    routine(name + "(timestamptz, interval, text) timestamptz")
                            .is("The same on the calendar of a time zone.")
                            .binds(
                                    PIECEWISE,
                                    call -> {
                                        ZoneId session = call.sessionZone();
                                        return call.constant(2) != null
                                                ? moved(
                                                        call,
                                                        call.type(0),
                                                        Zones.calendar(
                                                                call.constantText(2), session),
                                                        back)
                                                : Rowwise.bind(
                                                        call,
                                                        call.type(0),
                                                        () ->
                                                                (row, out) ->
                                                                        out.appendLong(
                                                                                TimeSteps.plus(
                                                                                        row.integer(
                                                                                                0),
                                                                                        signed(
                                                                                                IntervalRoutines
                                                                                                        .at(
                                                                                                                row,
                                                                                                                1),
                                                                                                back),
                                                                                        Zones
                                                                                                .calendar(
                                                                                                        row
                                                                                                                .text(
                                                                                                                        2),
                                                                                                        session))));
                                    }));
        }
        for (String type : List.of("timestamp", "timestamptz")) {
            routines.add(
                    routine("-(" + type + ", " + type + ") interval")
                            .is(ELAPSED)
                            .binds(
                                    MONOTONIC,
                                    call ->
                                            call.returns(SpanType.ANY)
                                                    .mayThrow(true)
                                                    .costs(3)
                                                    .computes(differences(false))
                                                    .unbounded()));
        }
        routines.add(
                Rowwise.rowwise(
                        "-(time, time) interval",
                        ELAPSED,
                        (row, out) -> out.appendWide(0, row.integer(0) - row.integer(1))));
        routines.add(
                routine("_elapsed(any, any) numeric")
                        .is("The span of the interval between two timestamps.")
                        .binds(
                                MONOTONIC,
                                call ->
                                        call.returns(IntervalRoutines.SPAN)
                                                .mayThrow(true)
                                                .costs(2)
                                                .computes(differences(true))
                                                .monotonic()));
        return routines;
    }

    /// Adds a sum, and the same with its operands the other way round.
    static void commuting(List<Routine> routines, Routine routine) {
        Signature signature = routine.signature();
        routines.add(routine);
        routines.add(
                routine(signature.text().replaceFirst("\\((\\w+), (\\w+)\\)", "($2, $1)"))
                        .is(routine.summary())
                        .binds(
                                requireNonNull(routine.function()).rule(),
                                call ->
                                        Routine.call(
                                                call.environment(),
                                                signature.key(),
                                                call.argument(1),
                                                call.argument(0))));
    }

    private static Routine byDays(String symbol, int sign) {
        LongBinaryOperator moved =
                (day, count) ->
                        StandardDays.isFinite(day) ? Times.checkedDay(day + sign * count) : day;
        return routine(symbol + "(date, int4) date")
                .is("So many days later or earlier.")
                .binds(MONOTONIC, call -> rising(call, DataType.STANDARD_DATE, moved));
    }

    private static Expression rising(CallSite call, DataType type, LongBinaryOperator operation) {
        return call.returns(type).mayThrow(true).computes(Kernels.onLongs(operation)).monotonic();
    }

    private static long onDay(long day, long time) {
        return StandardDays.isFinite(day) ? Times.checked(day * Times.DAY + time) : day * Times.DAY;
    }

    private static long around(long time, Row row, boolean back) {
        long micros = IntervalRoutines.finite(row, 1).micros();
        return Times.timeOfDay(back ? time - micros : time + micros);
    }

    private static Interval signed(Interval length, boolean back) {
        return back ? length.negated() : length;
    }

    private static Expression moved(CallSite call, DataType type, ZoneOffsets zone, boolean back) {
        StepChain start = call.type(0).isDate() ? TimeSteps.MIDNIGHT : StepChain.NONE;
        CallSite.Result result = call.returns(type).mayThrow(true);
        Literal constant = call.constant(1);
        if (constant != null) {
            return result.by(
                    start.then(
                            TimeSteps.plus(signed(SpanType.at(constant.value(), 0), back), zone)));
        }
        return result.costs(10)
                .computes((arguments, rows, scratch) -> {
                    long[] times = start.apply(arguments, rows, scratch).longs(scratch);
                    Vector lengths = arguments[1].flat(scratch);
                    return RowKernels.longs(
                            rows,
                            scratch,
                            row ->
                                    TimeSteps.plus(
                                            times[row],
                                            signed(SpanType.at(lengths, row), back),
                                            zone));
                })
                .unbounded();
    }

    /// The interval between two timestamps, if either is infinite.
    static Interval infiniteDifference(long a, long b) {
        if (a == b) {
            throw Interval.outOfRange();
        }
        return Interval.infinite(a - b);
    }

    /// @param spans whether only the intervals' spans are wanted
    private static Kernel differences(boolean spans) {
        return (arguments, rows, scratch) -> {
            long[] a = arguments[0].longs(scratch);
            long[] b = arguments[1].longs(scratch);
            long[] high = scratch.longs(rows);
            long[] low = scratch.longs(rows);
            for (int row = 0; row < rows; row++) {
                long elapsed = a[row] - b[row];
                if (Times.isFinite(a[row]) && Times.isFinite(b[row])) {
                    high[row] = spans ? elapsed >> 63 : elapsed / Times.DAY & 0xFFFF_FFFFL;
                    low[row] = spans ? elapsed : elapsed % Times.DAY;
                } else {
                    Interval infinite = infiniteDifference(a[row], b[row]);
                    high[row] = spans ? IntervalRoutines.spanHigh(infinite) : infinite.high();
                    low[row] = spans ? IntervalRoutines.spanLow(infinite) : infinite.micros();
                }
            }
            return new WideVector(high, low, rows);
        };
    }
}
