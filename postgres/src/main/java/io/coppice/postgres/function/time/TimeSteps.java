package io.coppice.postgres.function.time;

import io.coppice.core.expression.Expression;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.RuleName;
import io.coppice.core.function.kernel.Exact;
import io.coppice.core.function.kernel.StepChain;
import io.coppice.core.time.Civil;
import io.coppice.core.time.ZoneOffsets;
import io.coppice.core.type.DataType;
import io.coppice.postgres.routine.Routine;
import io.coppice.postgres.routine.Rowwise;
import io.coppice.postgres.time.Interval;
import io.coppice.postgres.time.Times;
import io.coppice.postgres.time.Zones;
import io.coppice.postgres.type.PostgresType;
import io.coppice.postgres.type.PostgresType.Base;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;

/// Steps on timestamps in microseconds, each a loop with its bounds. An infinity stays what it is.
public final class TimeSteps {
    /// From a date to its midnight.
    public static final StepChain MIDNIGHT = StepChain.NONE.rising(day -> day * Times.DAY);

    static final StepChain DAY = StepChain.NONE.rising(Times::day);

    /// No two offsets differ by this many seconds.
    private static final long REACH = 3L * Civil.SECONDS_PER_DAY;

    private TimeSteps() {}

    /// Declares a routine that is some steps on its first argument, and cannot fail.
    static Routine stepped(
            Routine.Draft draft, RuleName rule, Function<CallSite, StepChain> steps) {
        return draft.binds(
                rule,
                call ->
                        call.returns(draft.signature().result().type().usual())
                                .by(steps.apply(call)));
    }

    /// Some steps on one argument, which follow from the texts of the others.
    static Expression configured(
            CallSite call,
            int value,
            DataType result,
            boolean mayThrow,
            Function<List<String>, StepChain> steps) {
        List<Integer> others =
                IntStream.range(0, call.count()).filter(i -> i != value).boxed().toList();
        if (others.stream().allMatch(i -> call.constant(i) != null)) {
            return call.returns(result)
                    .mayThrow(mayThrow)
                    .by(steps.apply(others.stream().map(call::constantText).toList()), value);
        }
        return Rowwise.bind(
                call,
                result,
                () -> {
                    Map<List<String>, StepChain> known = new HashMap<>();
                    return (row, out) ->
                            out.appendLong(
                                    known.computeIfAbsent(
                                                    others.stream().map(row::text).toList(), steps)
                                            .apply(row.integer(value)));
                });
    }

    /// The zone on whose clocks an argument is read: the session's for an instant, and else UTC.
    public static ZoneOffsets zoneOf(CallSite call, int argument) {
        return PostgresType.of(call.type(argument)).base() == Base.TIMESTAMPTZ
                ? call.offsets(null)
                : ZoneOffsets.UTC;
    }

    public static StepChain toLocal(ZoneOffsets zone) {
        return zone.isFixed()
                ? offsetBy(zone.offsetAt(0))
                : risingBetweenChanges(zone, false, instant -> Zones.toLocal(zone, instant));
    }

    static StepChain toInstant(ZoneOffsets zone) {
        return zone.isFixed()
                ? offsetBy(-zone.offsetAt(0))
                : risingBetweenChanges(
                        Zones.written(zone),
                        true,
                        local -> Times.isFinite(local) ? Zones.toInstant(zone, local) : local);
    }

    private static StepChain offsetBy(int seconds) {
        long micros = seconds * Times.SECOND;
        return seconds == 0
                ? StepChain.NONE
                : StepChain.NONE.rising(value -> Times.isFinite(value) ? value + micros : value);
    }

    /// A step that falls only where the zone's offset changes, and by less than that can. So its
    /// extremes lie at the ends of a range, or beside a change near an end.
    ///
    /// @param local whether it takes local times
    static StepChain risingBetweenChanges(ZoneOffsets zone, boolean local, LongUnaryOperator step) {
        return StepChain.NONE.then(
                step,
                (min, max) -> {
                    long least = step.applyAsLong(min);
                    long most = step.applyAsLong(max);
                    for (long end : new long[] {min / Times.SECOND, max / Times.SECOND}) {
                        for (long change = zone.nextTransition(end - REACH);
                                change <= end + REACH;
                                change = zone.nextTransition(change)) {
                            long start =
                                    (change + (local ? zone.offsetAt(change) : 0)) * Times.SECOND;
                            if (start > min && start <= max) {
                                least = Math.min(least, step.applyAsLong(start));
                                most = Math.max(most, step.applyAsLong(start - 1));
                            }
                        }
                    }
                    return StepChain.between(least, most);
                });
    }

    /// Adds an interval, as [#plus(long, Interval, ZoneOffsets)] does. It may fail.
    static StepChain plus(Interval length, ZoneOffsets zone) {
        if (!length.isFinite()) {
            return StepChain.NONE.rising(value -> plus(value, length, zone));
        }
        StepChain steps = StepChain.NONE;
        if (length.months() != 0) {
            int months = length.months();
            // The last days of a month may all land on one day, each with its own time.
            steps =
                    steps.then(toLocal(zone))
                            .then(
                                    local -> plusMonths(local, months),
                                    (min, max) -> {
                                        long last = plusMonths(max, months);
                                        return StepChain.between(
                                                Times.day(plusMonths(min, months)) * Times.DAY,
                                                Times.isFinite(last)
                                                        ? (Times.day(last) + 1) * Times.DAY - 1
                                                        : last);
                                    })
                            .then(toInstant(zone));
        }
        if (length.days() != 0) {
            int days = length.days();
            steps =
                    steps.then(toLocal(zone))
                            .rising(local -> plusDays(local, days))
                            .then(toInstant(zone));
        }
        long micros = length.micros();
        return steps.rising(value -> plusMicros(value, micros));
    }

    /// Months and then days move a zone's calendar, and the rest is elapsed time.
    static long plus(long timestamp, Interval length, ZoneOffsets zone) {
        if (!length.isFinite()) {
            long end = length.months() < 0 ? Times.MINUS_INFINITY : Times.INFINITY;
            return Times.isFinite(timestamp) || timestamp == end ? end : Times.checked(timestamp);
        }
        long moved = timestamp;
        if (length.months() != 0 && Times.isFinite(moved)) {
            moved = Zones.toInstant(zone, plusMonths(Zones.toLocal(zone, moved), length.months()));
        }
        if (length.days() != 0 && Times.isFinite(moved)) {
            moved = Zones.toInstant(zone, plusDays(Zones.toLocal(zone, moved), length.days()));
        }
        return plusMicros(moved, length.micros());
    }

    private static long plusMonths(long local, int months) {
        return Times.isFinite(local)
                ? Times.at(Civil.plusMonths(Times.day(local), months), Times.timeOfDay(local))
                : local;
    }

    private static long plusDays(long local, int days) {
        return Times.isFinite(local)
                ? Times.at(Times.day(local) + days, Times.timeOfDay(local))
                : local;
    }

    private static long plusMicros(long timestamp, long micros) {
        return Times.isFinite(timestamp)
                ? Times.checked(Exact.saturatedSum(timestamp, micros))
                : timestamp;
    }
}
