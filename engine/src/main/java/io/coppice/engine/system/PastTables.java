package io.coppice.engine.system;

import static java.util.Objects.requireNonNull;

import io.coppice.engine.catalog.Catalog;
import io.coppice.engine.catalog.Declarations;
import io.coppice.storage.part.DiskPart;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.table.Dropped;
import io.coppice.storage.table.Past;
import io.coppice.storage.table.RowTimes;
import io.coppice.storage.table.TableVersion;
import java.time.Instant;
import java.util.stream.Stream;

/// The system tables about dropped tables, and about the history that tables keep.
final class PastTables {
    private record CommitRow(TableDefinition table, Past.Commit commit, String statement) {}

    private record HistoryRow(TableVersion table, Past past) {}

    private PastTables() {}

    static SystemTable<Dropped> droppedTables() {
        return SystemTable.ofCatalog(
                        "dropped_tables",
                        catalog ->
                                catalog.snapshot().dropped().stream()
                                        .filter(each ->
                                                catalog.readsPast(each.table().definition()))
                                        .toList())
                .text("database", row -> row.table().definition().database())
                .text("table", row -> row.table().definition().name())
                .uuid("uuid", row -> row.table().id())
                .text("engine", row -> Declarations.engine(row.table().definition()))
                .time("table_dropped_time", row -> RowTimes.instant(row.time()))
                .time("kept_until", row -> RowTimes.instant(row.until()))
                .flag("with_database", Dropped::withDatabase)
                .count("total_rows", row -> row.table().liveRows())
                .count("total_bytes", Dropped::bytes);
    }

    static SystemTable<?> tableHistory() {
        return SystemTable.ofCatalog(
                        "table_history",
                        catalog ->
                                histories(catalog)
                                        .flatMap(row ->
                                                row.past.commitList().stream()
                                                        .flatMap(commit ->
                                                                commit.statements().stream()
                                                                        .map(id ->
                                                                                new CommitRow(
                                                                                        row.table
                                                                                                .definition(),
                                                                                        commit,
                                                                                        id))))
                                        .toList())
                .text("database", row -> row.table.database())
                .text("table", row -> row.table.name())
                .number("commit_time", RowTimes.TYPE, row -> row.commit.time())
                .text("query_id", CommitRow::statement)
                .count("added_rows", row -> row.commit.addedRows())
                .count("removed_rows", row -> row.commit.removedRows());
    }

    static SystemTable<?> retainedTables() {
        return SystemTable.ofCatalog("retained_tables", catalog -> histories(catalog).toList())
                .text("database", row -> row.table.definition().database())
                .text("table", row -> row.table.definition().name())
                .count("retention_seconds", row -> row.table.definition().retention().toSeconds())
                .number(
                        "known_since",
                        RowTimes.TYPE,
                        row ->
                                Math.max(
                                        row.past.since(),
                                        RowTimes.of(
                                                Instant.now()
                                                        .minus(
                                                                row.table
                                                                        .definition()
                                                                        .retention()))))
                .count("history_files", row -> onlyPast(row.table).count())
                .count(
                        "history_bytes",
                        row -> onlyPast(row.table).mapToLong(part -> part.entry().bytes()).sum());
    }

    private static Stream<HistoryRow> histories(Catalog catalog) {
        return catalog.readableTables().stream()
                .filter(table -> table.past() != null && catalog.readsPast(table.definition()))
                .map(table -> new HistoryRow(table, requireNonNull(table.past())));
    }

    private static Stream<DiskPart> onlyPast(TableVersion table) {
        return table.allFiles().filter(part -> table.part(part.entry().id()) == null);
    }
}
