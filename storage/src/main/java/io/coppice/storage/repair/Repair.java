package io.coppice.storage.repair;

import static java.util.Objects.requireNonNull;

import io.coppice.core.expression.Column;
import io.coppice.storage.file.Disk;
import io.coppice.storage.file.Folders;
import io.coppice.storage.part.DiskPart;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.table.Change;
import io.coppice.storage.table.Journal;
import io.coppice.storage.table.Snapshot;
import io.coppice.storage.table.TableVersion;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/// Builds a new data directory from all that is intact in a damaged one, which it only reads.
///
/// 1. [Timeline] reads the commits, from the log and from its copy.
/// 2. [Replay] applies them, and finds tables for the files that lost commits wrote.
/// 3. [TableRepair] copies each table's parts, or their granules that still read.
/// 4. [#finish] writes the new log. Until then the directory is none.
///
/// Every row ends in its table, in a table of [#LOST_AND_FOUND], or in a [Finding] as lost. A table
/// that a lost commit may have changed is in a finding too.
public final class Repair {
    public static final String LOST_AND_FOUND = "lost_and_found";

    /// Stands for the table of a file that nothing links to any.
    static final long NO_TABLE = 0;

    /// What only the layers above storage know of tables.
    public interface Catalog {
        /// The properties of a table that has these columns and no key.
        Map<String, String> declare(List<Column> columns);

        /// Whether a definition that no checksum vouches for agrees with itself.
        boolean isSound(TableDefinition table);
    }

    private final Disk disk;
    private final Path target;
    private final List<Finding> findings = new ArrayList<>();
    private final Replay replay;
    private final Snapshot contents;

    /// Copies the parts into `target`, which must have none.
    public Repair(Disk disk, Path source, Path target, Catalog catalog) {
        this.disk = disk;
        this.target = target;
        replay = new Replay(disk, source, catalog::isSound, findings);
        Folders folders = new Folders(disk);
        PartCopies copies = new PartCopies(disk, Journal.partsDirectory(target), findings);
        folders.create(copies.folder());
        List<Change> changes = new ArrayList<>();
        LostAndFound lostAndFound = new LostAndFound(replay, catalog, copies);
        PastRepair tables = new PastRepair(replay, copies, lostAndFound);
        // Dropped tables come first, while their names are free.
        for (TableHistory table : replay.dropped.values()) {
            if (table.definition != null) {
                String database = table.definition.database();
                changes.add(new Change.CreateDatabase(database));
                changes.addAll(tables.run(table));
                changes.add(requireNonNull(replay.drops.get(table.id)));
                changes.add(new Change.DropEmptyDatabase(database));
            }
        }
        replay.databases.forEach(name -> changes.add(new Change.CreateDatabase(name)));
        replay.state.forEach((key, value) -> changes.add(new Change.SetState(key, value)));
        replay.tables.values().forEach(table -> changes.addAll(tables.run(table)));
        changes.addAll(lostAndFound.changes());
        folders.sync(copies.folder());
        contents = withUniqueKeys(Snapshot.EMPTY.with(changes));
        findings.sort(Comparator.comparing(Finding::kind));
    }

    /// The key under which the state says why a table may lack rows, or have wrong ones. Whatever
    /// keeps a table equal to another removes it once that is so again.
    public static String markOf(long tableId) {
        return "repaired/" + tableId;
    }

    private Snapshot withUniqueKeys(Snapshot snapshot) {
        List<Change> marks = new ArrayList<>();
        for (TableVersion table : snapshot.tables()) {
            if (!table.schema().uniqueKey().isEmpty()
                    && requireNonNull(replay.tables.get(table.id())).inDoubt) {
                List<Change.MarkRows> own = RepeatedKeys.of(table);
                closeFiles(table);
                marks.addAll(own);
                long rows =
                        own.stream().mapToLong(mark -> mark.numbers().getLongCardinality()).sum();
                if (rows > 0) {
                    findings.add(
                            new Finding(
                                    Finding.Kind.IN_DOUBT,
                                    table.definition().qualifiedName(),
                                    rows,
                                    rows
                                            + " rows were left out, since later ones have their unique keys"));
                }
            }
        }
        return snapshot.with(marks);
    }

    private static void closeFiles(TableVersion table) {
        table.allFiles().forEach(DiskPart::close);
    }

    /// What the new directory is to hold.
    public Snapshot contents() {
        return contents;
    }

    /// The worst first. There is none if the directory was whole.
    public List<Finding> findings() {
        return List.copyOf(findings);
    }

    public boolean hasLostCommits() {
        return replay.hasGap;
    }

    /// Makes the target a data directory, with [#contents()] and these changes.
    public void finish(List<Change> amendments) {
        try (Journal journal = new Journal(disk, target)) {
            journal.nextId().set(replay.nextId);
            journal.rewrite(contents.with(amendments).asChanges());
        } finally {
            contents.keptTables().forEach(Repair::closeFiles);
        }
    }
}
