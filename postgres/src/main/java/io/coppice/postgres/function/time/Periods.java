package io.coppice.postgres.function.time;

import static io.coppice.core.function.declaration.RuleName.FEW_VALUES;
import static io.coppice.core.function.declaration.RuleName.RANGE_TEST;
import static io.coppice.postgres.routine.Routine.routine;

import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.time.Civil;
import io.coppice.core.time.ZoneOffsets;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.postgres.routine.Routine;
import io.coppice.postgres.routine.Row;
import io.coppice.postgres.routine.Rowwise;
import io.coppice.postgres.time.Interval;
import io.coppice.postgres.time.Times;
import io.coppice.postgres.time.Zones;
import io.coppice.postgres.type.SpanType;
import java.util.ArrayList;
import java.util.List;

/// `age`, `OVERLAPS` and `isfinite`.
final class Periods {
    private Periods() {}

    static List<Routine> all() {
        List<Routine> routines = new ArrayList<>();
        String finite = "Whether it is no infinity.";
        for (String type : List.of("date", "timestamp", "timestamptz")) {
            routines.add(
                    routine("isfinite(" + type + ") bool")
                            .is(finite)
                            .binds(
                                    RANGE_TEST,
                                    call ->
                                            call.call(
                                                    "and",
                                                    call.call(
                                                            "greater",
                                                            call.argument(0),
                                                            Literal.of(
                                                                    call.type(0),
                                                                    call.type(0).minValue())),
                                                    call.call(
                                                            "less",
                                                            call.argument(0),
                                                            Literal.of(
                                                                    call.type(0),
                                                                    call.type(0).maxValue())))));
        }
        routines.add(
                Rowwise.rowwise(
                        "isfinite(interval) bool",
                        finite,
                        (row, out) ->
                                out.appendLong(IntervalRoutines.at(row, 0).isFinite() ? 1 : 0)));
        for (String type : List.of("timestamp", "timestamptz")) {
            Routine between =
                    routine("age(" + type + ", " + type + ") interval")
                            .is("The years, months, days and time from the second to the first.")
                            .binds(
                                    FEW_VALUES,
                                    call -> {
                                        ZoneOffsets zone = TimeSteps.zoneOf(call, 0);
                                        return Rowwise.bind(
                                                call,
                                                SpanType.ANY,
                                                () ->
                                                        (row, out) ->
                                                                SpanType.append(
                                                                        age(
                                                                                row.integer(0),
                                                                                row.integer(1),
                                                                                zone),
                                                                        out));
                                    });
            routines.add(between);
            routines.add(
                    routine("age(" + type + ") interval")
                            .is("The same up to today's midnight.")
                            .binds(
                                    FEW_VALUES,
                                    call ->
                                            Routine.call(
                                                    call.environment(),
                                                    between.signature().key(),
                                                    TimeCasts.cast(call, Clocks.today(call), type),
                                                    call.argument(0))));
        }
        for (String type : List.of("timestamp", "timestamptz", "time", "timetz")) {
            List<String> ends = type.equals("timetz") ? List.of(type) : List.of(type, "interval");
            for (String first : ends) {
                for (String second : ends) {
                    routines.add(
                            routine(
                                            "overlaps("
                                                    + String.join(", ", type, first, type, second)
                                                    + ") bool")
                                    .is(
                                            "Whether two periods share a moment. An end may be given as a length.")
                                    .seeingNulls()
                                    .binds(
                                            FEW_VALUES,
                                            call -> {
                                                if (first.equals(type) && second.equals(type)) {
                                                    return call.returns(
                                                                    DataType.BOOL.withNullable(
                                                                            true))
                                                            .costs(20)
                                                            .computes(
                                                                    Row.kernel(
                                                                            call,
                                                                            DataType.BOOL
                                                                                    .withNullable(
                                                                                            true),
                                                                            () ->
                                                                                    Periods
                                                                                            ::overlaps))
                                                            .unbounded();
                                                }
                                                return Routine.call(
                                                        call.environment(),
                                                        "overlaps("
                                                                + String.join(
                                                                        ",", type, type, type, type)
                                                                + ")",
                                                        call.argument(0),
                                                        end(call, 0, first, type),
                                                        call.argument(2),
                                                        end(call, 2, second, type));
                                            }));
                }
            }
        }
        return routines;
    }

    private static Expression end(CallSite call, int start, String given, String type) {
        return given.equals(type)
                ? call.argument(start + 1)
                : Routine.call(
                        call.environment(),
                        "+(" + type + ",interval)",
                        call.argument(start),
                        call.argument(start + 1));
    }

    /// Each field is subtracted apart. A borrowed month has the days of the earlier time's month.
    private static Interval age(long a, long b, ZoneOffsets zone) {
        if (!Times.isFinite(a) || !Times.isFinite(b)) {
            return TimeArithmetic.infiniteDifference(a, b);
        }
        long later = Zones.toLocal(zone, Math.max(a, b));
        long earlier = Zones.toLocal(zone, Math.min(a, b));
        long start = Civil.split(Times.day(earlier));
        long time = Times.timeOfDay(later) - Times.timeOfDay(earlier);
        long days = Civil.dayOfMonth(Times.day(later)) - Civil.dayOf(start) + Times.day(time);
        long months = Civil.monthNumber(Times.day(later)) - Civil.monthNumber(Times.day(earlier));
        Interval age =
                days >= 0
                        ? Interval.of(months, days, Times.timeOfDay(time))
                        : Interval.of(
                                months - 1,
                                days + Civil.monthDays(Civil.yearOf(start), Civil.monthOf(start)),
                                Times.timeOfDay(time));
        return a < b ? age.negated() : age;
    }

    /// A period with one NULL end starts at the other, and nobody knows how long it is.
    private static void overlaps(Row row, VectorBuilder out) {
        if ((row.isNull(0) && row.isNull(1)) || (row.isNull(2) && row.isNull(3))) {
            out.appendNull();
            return;
        }
        int earlier = start(row, 0) < start(row, 2) ? 0 : 2;
        long next = start(row, 2 - earlier);
        boolean inside =
                isKnown(row, earlier)
                        && next < Math.max(row.integer(earlier), row.integer(earlier + 1));
        boolean together = next == start(row, earlier);
        if ((inside && !together) || (isKnown(row, 0) && isKnown(row, 2))) {
            out.appendLong(inside || together ? 1 : 0);
        } else {
            out.appendNull();
        }
    }

    private static boolean isKnown(Row row, int period) {
        return !row.isNull(period) && !row.isNull(period + 1);
    }

    private static long start(Row row, int period) {
        return Math.min(
                row.isNull(period) ? Long.MAX_VALUE : row.integer(period),
                row.isNull(period + 1) ? Long.MAX_VALUE : row.integer(period + 1));
    }
}
