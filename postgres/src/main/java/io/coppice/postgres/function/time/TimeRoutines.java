package io.coppice.postgres.function.time;

import static io.coppice.core.function.declaration.RuleName.MONOTONIC;

import io.coppice.core.expression.Expression;
import io.coppice.core.function.declaration.FunctionEnvironment;
import io.coppice.postgres.routine.CastContext;
import io.coppice.postgres.routine.Routine;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import java.util.stream.Stream;

/// All routines of dates, times and intervals.
public final class TimeRoutines {
    private TimeRoutines() {}

    /// Under the titles that the reference gives them.
    public static SequencedMap<String, List<Routine>> families() {
        SequencedMap<String, List<Routine>> families = new LinkedHashMap<>();
        families.put(
                "Dates and times",
                Stream.of("timestamp", "timestamptz")
                        .map(to ->
                                Routine.cast("date", to, CastContext.IMPLICIT)
                                        .binds(
                                                MONOTONIC,
                                                call ->
                                                        call.cast(
                                                                call.argument(0),
                                                                Routine.target(call))))
                        .toList());
        return families;
    }

    /// One of ClickHouse's intervals as PostgreSQL's.
    public static Expression fromEngine(FunctionEnvironment environment, Expression value) {
        return environment.call("identity", List.of(value));
    }

    /// A value as ClickHouse's functions take it: a constant interval of one unit becomes theirs.
    public static Expression forEngine(Expression value) {
        return value;
    }
}
