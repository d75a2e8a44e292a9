package io.coppice.engine.system;

import io.coppice.core.type.DataType;
import io.coppice.engine.querylog.QueryLog;
import io.coppice.engine.querylog.ScanAccount;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/// `system.query_log`.
final class QueryLogTable {
    private static final Pattern VERB =
            Pattern.compile("(?s)(?:[\\s(]++|--[^\\n]*+|/\\*(?>.*?\\*/))*+([A-Za-z]+)");

    private QueryLogTable() {}

    static SystemTable<QueryLog.Entry> queryLog() {
        return new SystemTable<>(
                        "query_log",
                        state ->
                                state.log().entries().stream()
                                        .filter(entry -> state.rights().oversees(entry.user()))
                                        .toList())
                .text(
                        "type",
                        entry ->
                                entry.exceptionCode() == 0
                                        ? "QueryFinish"
                                        : "ExceptionWhileProcessing")
                .number("event_date", DataType.DATE, entry -> PartRow.day(ended(entry)))
                .number("event_time", DataType.DATE_TIME, entry -> ended(entry).getEpochSecond())
                .number(
                        "event_time_microseconds",
                        DataType.dateTime64(6, null),
                        entry -> ChronoUnit.MICROS.between(Instant.EPOCH, ended(entry)))
                .count(
                        "query_duration_ms",
                        entry -> entry.outcome().progress().elapsed().toMillis())
                .count("read_rows", entry -> entry.outcome().progress().rowsRead())
                .count("read_bytes", entry -> entry.outcome().progress().bytesRead())
                .count("written_rows", entry -> entry.outcome().writtenRows())
                .count("result_rows", entry -> entry.outcome().resultRows())
                .count("memory_usage", entry -> entry.outcome().peakMemory())
                .text("current_database", QueryLog.Entry::database)
                .text("query", QueryLog.Entry::query)
                .text("query_id", QueryLog.Entry::queryId)
                .number("exception_code", DataType.INT32, QueryLog.Entry::exceptionCode)
                .text("exception", QueryLog.Entry::exception)
                .texts(
                        "tables",
                        entry -> entry.scans().stream().map(ScanAccount::table).distinct().toList())
                .count("parts_total", overScans(ScanAccount::totalParts))
                .count("parts_read", overScans(ScanAccount::readParts))
                .count("granules_total", overScans(ScanAccount::totalGranules))
                .count("granules_skipped", overScans(ScanAccount::skippedGranules))
                .count("granules_answered", overScans(ScanAccount::answeredGranules))
                .count("granules_read", overScans(ScanAccount::readGranules))
                .count("granules_read_in_vain", overScans(ScanAccount::vainGranules))
                .texts("predicates", overFilters(ScanAccount.Filter::text))
                .counts(
                        "predicate_granules_skipped",
                        overFilters(ScanAccount.Filter::skippedGranules))
                .texts("predicate_reasons", overFilters(ScanAccount.Filter::reason))
                .texts(
                        "scans",
                        entry ->
                                entry.scans().stream()
                                        .map(scan ->
                                                scan.table()
                                                        + "\n"
                                                        + String.join("\n", scan.lines()))
                                        .toList())
                .text("user", QueryLog.Entry::user)
                .time("query_start_time", QueryLog.Entry::started)
                .number(
                        "query_start_time_microseconds",
                        DataType.dateTime64(6, null),
                        entry -> ChronoUnit.MICROS.between(Instant.EPOCH, entry.started()))
                .text("query_kind", QueryLogTable::kind)
                .texts(
                        "databases",
                        entry ->
                                entry.scans().stream()
                                        .map(scan -> scan.table().replaceFirst("(?s)\\..*", ""))
                                        .distinct()
                                        .toList())
                .flag("is_initial_query", _ -> true)
                .text("initial_query_id", QueryLog.Entry::queryId)
                .text("initial_user", QueryLog.Entry::user)
                .text("log_comment", QueryLog.Entry::comment);
    }

    /// The statement's verb, as in `Select` or `Insert`.
    private static String kind(QueryLog.Entry entry) {
        Matcher verb = VERB.matcher(entry.query());
        String word = verb.lookingAt() ? verb.group(1).toLowerCase(Locale.ROOT) : "";
        return word.isEmpty()
                ? ""
                : word.equals("with")
                        ? "Select"
                        : Character.toUpperCase(word.charAt(0)) + word.substring(1);
    }

    private static Instant ended(QueryLog.Entry entry) {
        return entry.started().plus(entry.outcome().progress().elapsed());
    }

    private static ToLongFunction<QueryLog.Entry> overScans(ToLongFunction<ScanAccount> figure) {
        return entry -> entry.scans().stream().mapToLong(figure).sum();
    }

    private static <T> Function<QueryLog.Entry, List<T>> overFilters(
            Function<ScanAccount.Filter, T> value) {
        return entry ->
                entry.scans().stream().flatMap(scan -> scan.filters().stream()).map(value).toList();
    }
}
