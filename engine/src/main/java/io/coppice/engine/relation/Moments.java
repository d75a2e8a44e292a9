package io.coppice.engine.relation;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Evaluator;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.Casts;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.engine.statement.StatementContext;
import io.coppice.sql.bind.HistoryArguments;
import io.coppice.sql.syntax.Relation;
import io.coppice.storage.table.Past;
import io.coppice.storage.table.RowTimes;
import java.util.List;
import java.util.stream.Stream;

/// Turns Snowflake's `AT` and `BEFORE` into the time of an `AS OF`.
final class Moments {
    private Moments() {}

    static Literal time(Relation.Period period, Literal given, StatementContext context) {
        long time =
                switch (period) {
                    case AS_OF ->
                            HistoryArguments.time(
                                            given, "FOR SYSTEM_TIME", context.functionContext())
                                    .longValue();
                    case AT_OFFSET -> offset(given, context);
                    case BEFORE_OFFSET -> offset(given, context) - 1;
                    case AT_STATEMENT -> commit(given, context);
                    case BEFORE_STATEMENT -> commit(given, context) - 1;
                    default ->
                            HistoryArguments.time(given, "BEFORE", context.functionContext())
                                            .longValue()
                                    - 1;
                };
        return Literal.of(HistoryArguments.TIME, time);
    }

    private static long offset(Literal given, StatementContext context) {
        double seconds =
                given.isNull() || !given.type().isNumber()
                        ? Double.NaN
                        : Evaluator.constant(
                                        Casts.cast(
                                                given, DataType.FLOAT64, context.functionContext()))
                                .doubleValue();
        if (!(seconds <= 0 && seconds > -1e10)) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "OFFSET takes the seconds from now, such as -60 for a minute ago, and not "
                            + given);
        }
        return RowTimes.of(context.started()) + Math.round(seconds * 1e6);
    }

    /// The time at which a statement's changes were committed, to any table whose history the user
    /// may read. A client may give several statements one id, which then names no time.
    private static long commit(Literal given, StatementContext context) {
        if (given.isNull() || given.type().kind() != Kind.STRING) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "STATEMENT takes a query id as a string, and not " + given);
        }
        String id = given.stringValue();
        List<Long> times =
                context.transaction().present().snapshot().unorderedTables().stream()
                        .filter(table -> context.catalog().readsPast(table.definition()))
                        .flatMap(table -> Stream.ofNullable(table.past()))
                        .flatMap(past -> past.commitList().stream())
                        .filter(commit -> commit.statements().contains(id))
                        .map(Past.Commit::time)
                        .distinct()
                        .toList();
        if (times.size() != 1) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    (times.isEmpty()
                                    ? "No statement with the id "
                                            + given
                                            + " is known to have changed a table that keeps its history"
                                    : "Several commits have the id " + given)
                            + ". Find the change in system.table_history, and write TIMESTAMP => its time");
        }
        return times.getFirst();
    }
}
