package io.coppice.engine.querylog;

import io.coppice.core.expression.Column;
import io.coppice.sql.plan.PlanPrinter;
import io.coppice.storage.scan.IndexUse;
import io.coppice.storage.scan.ScanPattern;
import io.coppice.storage.scan.ScanReport;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/// What became of the granules of one scan, in a form that holds on to no table. Every granule was
/// skipped by a filter, skipped by a limit, answered from statistics, or read.
public record ScanAccount(
        String table,
        long totalParts,
        long selectedParts,
        long readParts,
        long totalGranules,
        long limitedGranules,
        long deadGranules,
        long answeredGranules,
        long readGranules,
        long vainGranules,
        long readRows,
        List<Filter> filters,
        List<String> aids,
        ScanPattern pattern) {
    /// What one conjunct achieved.
    ///
    /// @param atRunTime whether it came from the other side of a join
    /// @param reason why it skipped nothing; empty if it skipped something
    public record Filter(
            String text,
            boolean atRunTime,
            long skippedParts,
            long skippedGranules,
            String reason) {
        String line() {
            String subject = (atRunTime ? "run-time filter " : "") + text;
            return reason.isEmpty()
                    ? "Skipped by "
                            + subject
                            + ": "
                            + count(skippedGranules, "granule")
                            + ", "
                            + count(skippedParts, "whole part")
                    : "Nothing skipped by " + subject + ": " + reason;
        }
    }

    public static ScanAccount of(ScanReport report) {
        List<Filter> filters =
                report.filters().stream()
                        .map(filter ->
                                new Filter(
                                        PlanPrinter.text(filter.expression()),
                                        filter.hint(),
                                        filter.skippedParts(),
                                        filter.skippedGranules(),
                                        reason(filter, report)))
                        .toList();
        // A selected granule of which no column is needed is answered by its row count.
        long answered =
                report.answeredGranules() + report.selectedGranules() - report.readGranules();
        return new ScanAccount(
                report.request().table().definition().qualifiedName(),
                report.totalParts(),
                report.selectedParts(),
                report.readParts(),
                report.totalGranules(),
                report.unvisitedGranules(),
                report.deadGranules(),
                answered,
                report.readGranules(),
                report.vainGranules(),
                report.readRows(),
                filters,
                aids(report),
                ScanPattern.of(report));
    }

    /// A line for each index beside the parts that skipped something, and one for the memory of
    /// filters.
    private static List<String> aids(ScanReport report) {
        List<String> lines = new ArrayList<>(0);
        for (IndexUse use : report.indexes()) {
            if (use.savedRows() > 0) {
                List<Column> columns = report.request().table().schema().columns();
                lines.add(
                        "With the index of "
                                + use.index().kind().name().toLowerCase(Locale.ROOT)
                                + " of "
                                + PlanPrinter.text(
                                        use.index()
                                                .expression()
                                                .substitute(column ->
                                                        columns.get(columns.indexOf(column))))
                                + ": "
                                + count(use.savedRows(), "row")
                                + " skipped");
            }
        }
        long remembered =
                report.filters().stream()
                        .mapToLong(ScanReport.FilterReport::rememberedGranules)
                        .sum();
        if (remembered > 0) {
            lines.add(
                    "Remembered from earlier queries: "
                            + count(remembered, "granule")
                            + " without a match");
        }
        return lines;
    }

    private static String reason(ScanReport.FilterReport filter, ScanReport report) {
        if (filter.skippedGranules() > 0) {
            return "";
        }
        if (!report.request().skipping()) {
            return "use_data_skipping is 0";
        }
        if (report.selectedGranules() + report.answeredGranules() == 0) {
            return "no granule was left for it";
        }
        if (filter.undecidedGranules() == 0) {
            return "it holds for every row that reached it";
        }
        if (!filter.functionsWithoutRule().isEmpty()) {
            return "there is no bounds rule for "
                    + String.join(", ", filter.functionsWithoutRule());
        }
        boolean mostlyUndecided =
                2 * filter.undecidedGranules()
                        > report.selectedGranules() + report.answeredGranules();
        if (filter.emptiedGranules() == 0 && !mostlyUndecided) {
            return "every granule that reached it has a match";
        }
        String columns =
                filter.expression().columns().stream()
                        .map(Column::name)
                        .collect(Collectors.joining(", "));
        return "the values of "
                + columns
                + " are scattered, so statistics could not settle it for "
                + count(filter.undecidedGranules(), "granule");
    }

    private static String count(long number, String noun) {
        return number + " " + noun + (number == 1 ? "" : "s");
    }

    public long skippedGranules() {
        return limitedGranules
                + deadGranules
                + filters.stream().mapToLong(Filter::skippedGranules).sum();
    }

    /// The lines that EXPLAIN ANALYZE shows.
    public List<String> lines() {
        List<String> lines = new ArrayList<>();
        lines.add(
                "Parts: "
                        + totalParts
                        + " total, "
                        + (totalParts - selectedParts)
                        + " skipped, "
                        + (selectedParts - readParts)
                        + " answered from statistics, "
                        + readParts
                        + " read");
        lines.add(
                "Granules: "
                        + totalGranules
                        + " total, "
                        + skippedGranules()
                        + " skipped, "
                        + answeredGranules
                        + " answered from statistics, "
                        + readGranules
                        + " read, "
                        + vainGranules
                        + " read in vain");
        filters.forEach(filter -> lines.add(filter.line()));
        lines.addAll(aids);
        if (limitedGranules > 0) {
            lines.add("Skipped by a limit or top-k: " + count(limitedGranules, "granule"));
        }
        if (deadGranules > 0) {
            lines.add(
                    "Skipped as deleted, or left to another step of FINAL: "
                            + count(deadGranules, "granule"));
        }
        lines.add("Rows read: " + readRows);
        return lines;
    }
}
