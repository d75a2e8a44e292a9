package io.coppice.engine.relation;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Literal;
import io.coppice.engine.catalog.Traits;
import io.coppice.engine.source.StoredSource;
import io.coppice.engine.source.VersionsSource;
import io.coppice.engine.statement.StatementContext;
import io.coppice.sql.bind.Environment;
import io.coppice.sql.bind.HistoryArguments;
import io.coppice.sql.syntax.Relation;
import io.coppice.storage.history.PastRows;
import io.coppice.storage.table.Past;
import io.coppice.storage.table.RowTimes;
import io.coppice.storage.table.TableVersion;
import io.coppice.storage.table.Transaction;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Reads the past of a table with the setting `history_retention`. It goes by the latest commit,
/// and not by the statement's snapshot, so that an answer never changes.
final class TableHistories {
    private final StatementContext context;
    private final TableVersion table;
    private final Past past;

    /// The first and the last time that are known.
    private final long since;

    private final long now;

    private TableHistories(TableVersion table, Past past, long present, StatementContext context) {
        this.context = context;
        this.table = table;
        this.past = past;
        since =
                Math.max(
                        past.since(),
                        RowTimes.of(
                                RowTimes.instant(present).minus(table.definition().retention())));
        now = Math.max(present, past.latest());
    }

    /// Null unless the table keeps its history.
    static @Nullable TableHistories of(TableVersion seen, StatementContext context) {
        if (seen.past() == null) {
            return null;
        }
        Transaction.Present present = context.transaction().present();
        TableVersion table = present.snapshot().table(seen.id());
        Past past = table == null ? null : table.past();
        return table == null || past == null
                ? null
                : new TableHistories(table, past, present.time(), context);
    }

    Environment.Stored during(Relation.Period period, List<Literal> arguments) {
        List<Long> times =
                arguments.stream()
                        .map(time ->
                                HistoryArguments.time(
                                                time, "FOR SYSTEM_TIME", context.functionContext())
                                        .longValue())
                        .toList();
        if (period == Relation.Period.AS_OF) {
            long time = known(times.getFirst());
            PastRows rows = rows(time, time);
            return new Environment.StoredTable(
                    new StoredSource(rows.asTable()),
                    Traits.of(rows.definition(), context.environment()));
        }
        long first = times.isEmpty() ? since : times.getFirst();
        long last =
                times.isEmpty()
                        ? now
                        : Math.min(
                                now, times.getLast() - (period == Relation.Period.FROM_TO ? 1 : 0));
        if (!times.isEmpty() && times.getFirst() < since) {
            throw tooEarly(times.getFirst());
        }
        return versions(first, last);
    }

    Environment.Changed changes(long from, long to) {
        long last = Math.min(to, now);
        return new Environment.Changed(
                versions(known(from), last),
                past.eraAt(last).definitionAt(last).schema().uniqueKey().stream()
                        .map(Column::name)
                        .toList());
    }

    private Environment.Stored versions(long first, long last) {
        if (first > last) {
            TableVersion none = rows(now, now).versions().getFirst().withParts(List.of());
            return new Environment.StoredTable(new VersionsSource(List.of(none)));
        }
        long start = past.eraAt(last).start();
        if (start > first) {
            throw new CoppiceException(
                    ErrorCode.NOT_IMPLEMENTED,
                    "A column of "
                            + table.definition().qualifiedName()
                            + " was dropped, retyped or computed at "
                            + text(start)
                            + ", and a span cannot cross that. Begin it then, or end it before. AS OF works at any time");
        }
        return new Environment.StoredTable(new VersionsSource(rows(first, last).versions()));
    }

    private PastRows rows(long first, long last) {
        // What learns from scans must not take the columns of that time for the table's.
        return new PastRows(
                table,
                StoredSource.idOfProjections(table.id()),
                first,
                last,
                context.query()::checkAlive);
    }

    private long known(long time) {
        if (time < since) {
            throw tooEarly(time);
        }
        if (time > now) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    text(time) + " lies in the future. It is now " + text(now));
        }
        return time;
    }

    private CoppiceException tooEarly(long time) {
        return new CoppiceException(
                ErrorCode.BAD_ARGUMENTS,
                "The rows of "
                        + table.definition().qualifiedName()
                        + " at "
                        + text(time)
                        + " are not known: that is before its history began, or beyond its history_retention. They are known since "
                        + text(since));
    }

    private static String text(long time) {
        return RowTimes.instant(time).toString();
    }
}
