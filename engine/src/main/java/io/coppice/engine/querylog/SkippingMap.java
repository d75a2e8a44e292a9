package io.coppice.engine.querylog;

import static java.util.Objects.requireNonNull;

import io.coppice.storage.scan.GranuleOutcome;
import io.coppice.storage.scan.ScanReport;
import io.coppice.storage.scan.ScanTrace;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/// What became of each granule in the scans of one statement. It holds on to no table.
public record SkippingMap(String queryId, String user, List<Row> rows) {

    private static final int BYTES_OF_ROW = 160;

    /// The granules of one part that share an outcome and its reason.
    ///
    /// @param scan from 1, in the order in which the scans began
    /// @param stopped whether the statement was cancelled or ended in an error
    public record Row(
            int scan,
            String database,
            String table,
            ScanTrace.Stretch stretch,
            String reason,
            boolean stopped) {
        public String outcome() {
            return switch (stretch.fate().kind()) {
                case UNVISITED -> stopped ? "not reached" : "skipped";
                case DEAD, RULED_OUT, WITHOUT_KEY -> "skipped";
                case ANSWERED, COUNTED -> "answered";
                case READ -> "read";
                case READ_IN_VAIN -> "read in vain";
            };
        }

        public LongStream runStarts() {
            return everyOther(0);
        }

        public LongStream runLengths() {
            return everyOther(1);
        }

        private LongStream everyOther(int from) {
            int[] runs = stretch.runs();
            return IntStream.range(0, runs.length / 2).mapToLong(run -> runs[2 * run + from]);
        }
    }

    /// The map of scans that were traced.
    ///
    /// @param failed whether the statement was cancelled or ended in an error
    public static SkippingMap of(
            String queryId, String user, List<ScanReport> scans, boolean failed) {
        List<Row> rows = new ArrayList<>();
        for (int i = 0; i < scans.size(); i++) {
            ScanReport report = scans.get(i);
            var table = report.request().table().definition();
            Map<GranuleOutcome, String> reasons = new HashMap<>();
            for (ScanTrace.Stretch stretch : requireNonNull(report.trace()).stretches()) {
                rows.add(
                        new Row(
                                i + 1,
                                table.database(),
                                table.name(),
                                stretch,
                                reasons.computeIfAbsent(
                                        stretch.fate(), fate -> reason(fate, report, failed)),
                                failed));
            }
        }
        return new SkippingMap(queryId, user, rows);
    }

    private static String reason(GranuleOutcome fate, ScanReport report, boolean failed) {
        return switch (fate.kind()) {
            case UNVISITED ->
                    failed
                            ? "The statement was stopped before it came here"
                            : report.request().goal().first() != null
                                    ? "No row here can be among the first that were asked for"
                                    : "The query had its rows before it came here";
            case DEAD -> "All rows are deleted, or left to another step of FINAL";
            case RULED_OUT -> "No row can match " + filter(fate, report);
            case WITHOUT_KEY -> "The key index has no row here for " + filter(fate, report);
            case ANSWERED -> "Every row matches, and statistics hold the answer";
            case COUNTED -> "No stored column was needed";
            case READ ->
                    !report.request().skipping()
                            ? "use_data_skipping is 0"
                            : fate.filter() == GranuleOutcome.NO_FILTER
                                    ? "Every row matches, and its values are needed"
                                    : "Statistics could not settle "
                                            + filter(fate, report)
                                            + withoutRule(fate, report);
            case READ_IN_VAIN ->
                    "No row was left after " + filter(fate, report) + withoutRule(fate, report);
        };
    }

    private static String filter(GranuleOutcome fate, ScanReport report) {
        ScanReport.FilterReport filter = report.filters().get(fate.filter());

        return (filter.hint() ? "the run-time filter " : "") + FilterText.of(filter.expression());
    }

    private static String withoutRule(GranuleOutcome fate, ScanReport report) {
        List<String> functions = report.filters().get(fate.filter()).functionsWithoutRule();
        return functions.isEmpty()
                ? ""
                : ": there is no bounds rule for " + String.join(", ", functions);
    }

    /// Shared texts count each time, so this also bounds what a query of all maps builds.
    long byteSize() {
        return BYTES_OF_ROW
                + rows.stream()
                        .mapToLong(row ->
                                BYTES_OF_ROW
                                        + row.reason.length()
                                        + (long) Integer.BYTES * row.stretch.runs().length)
                        .sum();
    }
}
