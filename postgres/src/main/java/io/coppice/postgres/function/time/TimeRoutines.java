package io.coppice.postgres.function.time;

import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.declaration.FunctionEnvironment;
import io.coppice.postgres.routine.Routine;
import io.coppice.postgres.type.SpanType;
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
                Stream.of(
                                TimeCasts.all(),
                                TimeArithmetic.all(),
                                IntervalRoutines.all(),
                                Extraction.all(),
                                Truncation.all(),
                                Clocks.all(),
                                TimeMaking.all(),
                                Periods.all(),
                                IntervalAggregates.all())
                        .flatMap(List::stream)
                        .toList());
        return families;
    }

    /// Numerics that are only compared with one another, perhaps in a form that cannot fail.
    public static List<Expression> compared(
            FunctionEnvironment environment, List<Expression> values) {
        return Extraction.compared(environment, values);
    }

    /// One of ClickHouse's intervals as PostgreSQL's.
    public static Expression fromEngine(FunctionEnvironment environment, Expression value) {
        return Routine.call(environment, IntervalRoutines.FROM_ENGINE, value);
    }

    /// A value as ClickHouse's functions take it: a constant interval of one unit becomes theirs.
    public static Expression forEngine(Expression value) {
        return value instanceof Literal constant
                        && !constant.isNull()
                        && value.type().base() instanceof SpanType
                ? SpanType.inOneUnit(SpanType.at(constant.value(), 0))
                : value;
    }
}
