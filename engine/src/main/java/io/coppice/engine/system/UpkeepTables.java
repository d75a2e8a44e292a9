package io.coppice.engine.system;

import io.coppice.engine.querylog.StatementTotals;
import io.coppice.storage.cold.ColdDisk;
import io.coppice.storage.cold.DiskDefinition;
import io.coppice.storage.file.Disk;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.table.Store;
import io.coppice.storage.transfer.LoosePart;
import io.coppice.storage.upkeep.Job;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// `system.merges`, `system.detached_parts`, `system.disks` and `system.events`.
final class UpkeepTables {
    private record DetachedRow(TableDefinition table, LoosePart part) {}

    /// @param cold absent for the local disk
    private record DiskRow(String name, String path, Disk.Space space, @Nullable ColdDisk cold) {}

    private record Event(String name, LongAdder count, String description) {}

    private UpkeepTables() {}

    static SystemTable<Job> merges() {
        return new SystemTable<>(
                        "merges",
                        state ->
                                state.upkeep().running().stream()
                                        .filter(job ->
                                                state.rights()
                                                        .readsWhole(
                                                                job.table().database(),
                                                                job.table().name()))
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
                .count("rows_read", job -> job.rowsRead().get())
                .flag("is_mutation", _ -> false);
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
                                        ? disks(state.store())
                                        : List.<DiskRow>of())
                .text("name", DiskRow::name)
                .text("path", row -> row.path + "/")
                .count("free_space", row -> row.space.free())
                .count("total_space", row -> row.space.total())
                .count("unreserved_space", row -> row.space.free())
                .count("keep_free_space", _ -> 0)
                .text("type", row -> row.cold == null ? "Local" : "ObjectStorage")
                .flag("is_encrypted", _ -> false)
                .flag("is_read_only", row -> row.cold != null && !row.cold.definition().owned())
                .flag("is_remote", row -> row.cold != null)
                .flag("is_broken", _ -> false)
                .count(
                        "cache_bytes",
                        row -> row.cold == null ? 0 : row.cold.definition().cacheBytes())
                .count("cached_bytes", row -> row.cold == null ? 0 : row.cold.cache().weight());
    }

    private static List<DiskRow> disks(Store store) {
        Disk.Space endless = new Disk.Space(Long.MAX_VALUE, Long.MAX_VALUE);
        return Stream.concat(
                        Stream.of(
                                new DiskRow(
                                        DiskDefinition.LOCAL,
                                        store.directory().toAbsolutePath().toString(),
                                        store.space(),
                                        null)),
                        store.cold().disks().stream()
                                .map(disk ->
                                        new DiskRow(
                                                disk.definition().name(),
                                                disk.definition()
                                                        .address()
                                                        .toString()
                                                        .replaceFirst("/$", ""),
                                                endless,
                                                disk)))
                .toList();
    }

    static SystemTable<?> events() {
        return new SystemTable<>(
                        "events",
                        state ->
                                state.rights().isAdmin()
                                        ? events(
                                                state.store().counters(),
                                                state.store().cold().traffic(),
                                                state.totals())
                                        : List.<Event>of())
                .text("event", Event::name)
                .count("value", event -> event.count.sum())
                .text("description", Event::description)
                .text("name", Event::name);
    }

    private static List<Event> events(
            Store.Counters counters, ColdDisk.Traffic cold, StatementTotals totals) {
        return List.of(
                new Event("Query", totals.ended, "Statements that have ended."),
                new Event("FailedQuery", totals.failures, "Statements that have failed."),
                new Event("SelectedRows", totals.readRows, "Rows that statements read."),
                new Event("SelectedBytes", totals.readBytes, "Bytes that statements read."),
                new Event("InsertedRows", totals.writtenRows, "Rows that statements wrote."),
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
                        "Rows that flushes, merges and mutations wrote."),
                new Event("DiskS3GetObject", cold.reads, "Requests for the bytes of cold parts."),
                new Event("ReadBufferFromS3Bytes", cold.readBytes, "Bytes that those asked for."),
                new Event(
                        "WriteBufferFromS3Bytes",
                        cold.writtenBytes,
                        "Bytes of the parts that moved to a bucket."));
    }
}
