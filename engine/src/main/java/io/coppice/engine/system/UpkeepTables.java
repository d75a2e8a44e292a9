package io.coppice.engine.system;

import io.coppice.sql.syntax.Right;
import io.coppice.storage.file.Disk;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.table.Store;
import io.coppice.storage.transfer.LoosePart;
import io.coppice.storage.upkeep.Job;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.LongAdder;

/// `system.merges`, `system.detached_parts`, `system.disks` and `system.events`.
final class UpkeepTables {
    private record DetachedRow(TableDefinition table, LoosePart part) {}

    private record DiskRow(Path path, Disk.Space space) {}

    private record Event(String name, LongAdder count, String description) {}

    private UpkeepTables() {}

    static SystemTable<Job> merges() {
        return new SystemTable<>(
                        "merges",
                        state ->
                                state.upkeep().running().stream()
                                        .filter(job ->
                                                state.rights()
                                                        .allows(Right.READ, job.table().database()))
                                        .toList())
                .text("database", job -> job.table().database())
                .text("table", job -> job.table().name())
                .real(
                        "elapsed",
                        job ->
                                (double) Duration.between(job.started(), Instant.now()).toMillis()
                                        / 1000)
                .real("progress", job -> (double) job.rowsRead().get() / (double) job.rows())
                .count("num_parts", job -> job.choice().inputs().size())
                .texts(
                        "source_part_names",
                        job ->
                                job.choice().inputs().stream()
                                        .map(part -> part.entry().name())
                                        .toList())
                .text("partition_id", job -> job.choice().inputs().getFirst().entry().partitionId())
                .text("reason", job -> job.choice().reason().name().toLowerCase(Locale.ROOT))
                .count("total_rows", Job::rows)
                .count("total_size_bytes_compressed", Job::bytes)
                .count("rows_read", job -> job.rowsRead().get());
    }

    static SystemTable<?> detachedParts() {
        return new SystemTable<>(
                        "detached_parts",
                        state ->
                                state.catalog().readableTables().stream()
                                        .flatMap(table ->
                                                state.detached().of(table.id()).stream()
                                                        .map(part ->
                                                                new DetachedRow(
                                                                        table.definition(), part)))
                                        .toList())
                .text("database", row -> row.table.database())
                .text("table", row -> row.table.name())
                .text("partition_id", row -> row.part.partitionId())
                .text("name", row -> row.part.name())
                .count("bytes_on_disk", row -> row.part.file().toFile().length())
                .text("path", row -> row.part.file().toAbsolutePath().toString());
    }

    static SystemTable<?> disks() {
        return new SystemTable<>(
                        "disks",
                        state ->
                                state.rights().isAdmin()
                                        ? List.of(
                                                new DiskRow(
                                                        state.store().directory(),
                                                        state.store().space()))
                                        : List.<DiskRow>of())
                .text("name", _ -> "default")
                .text("path", row -> row.path.toAbsolutePath() + "/")
                .count("free_space", row -> row.space.free())
                .count("total_space", row -> row.space.total());
    }

    static SystemTable<?> events() {
        return new SystemTable<>(
                        "events",
                        state ->
                                state.rights().isAdmin()
                                        ? events(state.store().counters())
                                        : List.<Event>of())
                .text("event", Event::name)
                .count("value", event -> event.count.sum())
                .text("description", Event::description);
    }

    private static List<Event> events(Store.Counters counters) {
        return List.of(
                new Event("Commits", counters.commits, "Transactions that changed something."),
                new Event(
                        "LoggedRows",
                        counters.loggedRows,
                        "Rows that went inline into the commit log."),
                new Event(
                        "DirectRows",
                        counters.directRows,
                        "Rows that inserts wrote straight into part files."),
                new Event(
                        "RewrittenRows",
                        counters.rewrittenRows,
                        "Rows that flushes, merges and mutations wrote."));
    }
}
