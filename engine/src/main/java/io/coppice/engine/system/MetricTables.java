package io.coppice.engine.system;

import io.coppice.core.type.DataType;
import io.coppice.storage.table.TableVersion;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToLongFunction;

/// `system.metrics`, `system.asynchronous_metrics` and `system.mutations`, which monitoring tools
/// poll.
final class MetricTables {
    private record Metric(String name, long value, String description) {}

    private MetricTables() {}

    private static SystemTable<Metric> of(
            String name, Function<SystemState, List<Metric>> metrics) {
        return new SystemTable<>(
                        name,
                        state ->
                                state.rights().isAdmin() ? metrics.apply(state) : List.<Metric>of())
                .text("metric", Metric::name);
    }

    static SystemTable<?> metrics() {
        return of(
                        "metrics",
                        state ->
                                List.of(
                                        new Metric(
                                                "Query",
                                                state.processes().all().size(),
                                                "Statements that are running."),
                                        new Metric(
                                                "Merge",
                                                state.upkeep().running().size(),
                                                "Merges and flushes that are running."),
                                        new Metric(
                                                "MemoryTracking",
                                                Runtime.getRuntime().totalMemory()
                                                        - Runtime.getRuntime().freeMemory(),
                                                "The bytes of the heap that are in use."),
                                        new Metric(
                                                "PartsActive",
                                                sum(state, table -> table.parts().size()),
                                                "The parts of all tables.")))
                .number("value", DataType.INT64, Metric::value)
                .text("description", Metric::description)
                .text("name", Metric::name);
    }

    static SystemTable<?> asynchronousMetrics() {
        return of(
                        "asynchronous_metrics",
                        state ->
                                List.of(
                                        new Metric(
                                                "Uptime",
                                                ProcessHandle.current()
                                                        .info()
                                                        .startInstant()
                                                        .map(start ->
                                                                Duration.between(
                                                                                start,
                                                                                Instant.now())
                                                                        .toSeconds())
                                                        .orElse(0L),
                                                "The seconds since the process began."),
                                        new Metric(
                                                "NumberOfDatabases",
                                                state.catalog().databases().size(),
                                                "The databases."),
                                        new Metric(
                                                "NumberOfTables",
                                                state.catalog().tables().size(),
                                                "The tables and views."),
                                        new Metric(
                                                "TotalRowsOfMergeTreeTables",
                                                sum(state, TableVersion::liveRows),
                                                "The rows of all tables."),
                                        new Metric(
                                                "TotalPartsOfMergeTreeTables",
                                                sum(state, table -> table.parts().size()),
                                                "The parts of all tables."),
                                        new Metric(
                                                "TotalBytesOfMergeTreeTables",
                                                sum(
                                                        state,
                                                        table ->
                                                                table.parts().stream()
                                                                        .mapToLong(part ->
                                                                                part.entry()
                                                                                        .bytes())
                                                                        .sum()),
                                                "The bytes of all parts."),
                                        new Metric(
                                                "MaxPartCountForPartition",
                                                state.catalog().tables().stream()
                                                        .flatMap(table ->
                                                                table.partitions().stream())
                                                        .mapToLong(List::size)
                                                        .max()
                                                        .orElse(0),
                                                "The most parts that a partition has."),
                                        new Metric(
                                                "FilesystemMainPathAvailableBytes",
                                                state.store().space().free(),
                                                "The free bytes of the data directory's disk."),
                                        new Metric(
                                                "FilesystemMainPathTotalBytes",
                                                state.store().space().total(),
                                                "The size of that disk.")))
                .real("value", metric -> (double) metric.value)
                .text("description", Metric::description)
                .text("name", Metric::name);
    }

    private static long sum(SystemState state, ToLongFunction<TableVersion> figure) {
        return state.catalog().tables().stream().mapToLong(figure).sum();
    }

    /// A mutation is one commit, which its statement waits for. So none is ever pending, and this
    /// has no rows.
    static SystemTable<?> mutations() {
        return new SystemTable<>("mutations", _ -> List.<String>of())
                .text("database", row -> row)
                .text("table", row -> row)
                .text("mutation_id", row -> row)
                .text("command", row -> row)
                .time("create_time", _ -> Instant.EPOCH)
                .texts("parts_to_do_names", _ -> List.of())
                .number("parts_to_do", DataType.INT64, _ -> 0)
                .flag("is_done", _ -> true)
                .flag("is_killed", _ -> false)
                .text("latest_failed_part", row -> row)
                .time("latest_fail_time", _ -> Instant.EPOCH)
                .text("latest_fail_reason", row -> row);
    }
}
