package io.coppice.storage.transfer;

import static java.util.Objects.requireNonNull;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.storage.file.Disk;
import io.coppice.storage.file.FileErrors;
import io.coppice.storage.log.CommitLog;
import io.coppice.storage.merge.Work;
import io.coppice.storage.part.DiskPart;
import io.coppice.storage.part.MemoryPart;
import io.coppice.storage.part.Part;
import io.coppice.storage.schema.Reducer;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.table.Change;
import io.coppice.storage.table.Journal;
import io.coppice.storage.table.Snapshot;
import io.coppice.storage.table.Store;
import io.coppice.storage.table.TableVersion;
import io.coppice.storage.table.Transaction;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/// Some tables as of one snapshot, in a folder that is itself a data directory. Its commit log is
/// written last, so a backup is whole or is none.
public final class Backup implements AutoCloseable {
    /// The start of the keys of the states that say what a table has tuned itself to. Those go with
    /// the table, while the files that follow from them are built again.
    public static final String TUNING = "tuning/";

    private final Snapshot contents;
    private final long nextId;

    private Backup(Snapshot contents, long nextId) {
        this.contents = contents;
        this.nextId = nextId;
    }

    public static String tuningOf(long tableId) {
        return TUNING + tableId + "/";
    }

    private static List<Change> tuning(Snapshot snapshot, long tableId, long asId) {
        String prefix = tuningOf(tableId);
        return snapshot.state().subMap(prefix, prefix + Character.MAX_VALUE).entrySet().stream()
                .<Change>map(state ->
                        new Change.SetState(
                                tuningOf(asId) + state.getKey().substring(prefix.length()),
                                state.getValue()))
                .toList();
    }

    /// Checks and copies some tables of one database. Writers go on meanwhile.
    public static void write(Work work, String database, List<TableVersion> tables, Path folder) {
        Store store = work.transaction().store();
        Disk disk = store.disk();
        Folders folders = new Folders(disk);
        folders.create(folder);
        Path parts = Journal.partsDirectory(folder);
        checkUnused(folders, folder);
        try (Closeable lock = disk.tryLock(folder.resolve("lock"));
                Journal journal = new Journal(disk, folder)) {
            if (lock == null) {
                throw new CoppiceException(
                        ErrorCode.BACKUP_ALREADY_EXISTS,
                        "Another backup is being written to " + folder);
            }
            checkUnused(folders, folder);
            folders.create(parts);
            List<Change> changes =
                    new ArrayList<>(
                            Stream.of(Store.DEFAULT_DATABASE, database)
                                    .distinct()
                                    .map(Change.CreateDatabase::new)
                                    .toList());
            for (TableVersion table : tables) {
                for (Part part : table.parts()) {
                    if (part instanceof DiskPart stored) {
                        stored.file().verify(work.checkCancelled());
                        folders.copy(
                                stored.path(),
                                parts.resolve(stored.entry().fileName()),
                                work.checkCancelled());
                    }
                }
                changes.addAll(table.asChanges());
                changes.addAll(tuning(work.transaction().snapshot(), table.id(), table.id()));
            }
            folders.sync(parts);
            journal.nextId().set(store.newId());
            journal.rewrite(changes);
        } catch (IOException failure) {
            throw FileErrors.cannotWrite(folder, failure);
        }
    }

    /// What an unfinished backup has left does not count.
    private static void checkUnused(Folders folders, Path folder) {
        if (!Set.of("lock", "parts", CommitLog.FILE_NAME + ".new")
                .containsAll(folders.list(folder))) {
            throw new CoppiceException(
                    ErrorCode.BACKUP_ALREADY_EXISTS,
                    folder + " already exists, and a backup replaces nothing. Choose another name");
        }
    }

    /// Opens a backup, and changes nothing in it.
    public static Backup open(Disk disk, Path folder) {
        if (!disk.exists(folder.resolve(CommitLog.FILE_NAME))) {
            throw new CoppiceException(
                    ErrorCode.BACKUP_NOT_FOUND, "There is no finished backup in " + folder);
        }
        try (Journal journal = new Journal(disk, folder)) {
            return new Backup(journal.replay(), journal.nextId().get());
        }
    }

    public Snapshot contents() {
        return contents;
    }

    /// Checks one of its tables, and stages a copy as the new table `as`, which has the same
    /// schema.
    public void restore(Work work, TableVersion table, TableDefinition as) {
        Transaction transaction = work.transaction();
        Folders folders = new Folders(transaction.store().disk());
        // A reducer orders rows by the ids of their inserts, so later inserts need later ids.
        transaction.store().skipIdsTo(nextId);
        transaction.stage(new Change.CreateTable(as));
        // Each replica tunes itself.
        if (!as.isReplicated()) {
            tuning(contents, table.id(), as.id()).forEach(transaction::stage);
        }
        Reducer reducer = as.schema().reducer();
        for (Part part : table.parts()) {
            if (reducer != null && table.definition().isReplicated()) {
                // Replicas count their inserts together, apart from any directory's ids.
                Vector latest =
                        requireNonNull(
                                part.statistics(reducer.sequence().id(), as.schema()).end(0, true));
                transaction.store().skipIdsTo(latest.longs(Scratch.HEAP)[0] + 1);
            }
            switch (part) {
                case DiskPart stored ->
                        Detached.adopt(
                                work,
                                as.id(),
                                stored,
                                path -> folders.copy(stored.path(), path, work.checkCancelled()));
                case MemoryPart memtable -> {
                    int[] live = memtable.liveNumbers();
                    transaction.appendRows(
                            as,
                            part.partition(),
                            memtable.rows(
                                    live,
                                    live.length,
                                    as.schema().storedColumns(),
                                    as.schema(),
                                    Scratch.HEAP));
                }
            }
        }
        table.asChanges().stream()
                .filter(Change.RememberToken.class::isInstance)
                .forEach(change ->
                        transaction.stage(
                                new Change.RememberToken(
                                        as.id(), ((Change.RememberToken) change).token())));
    }

    @Override
    public void close() {
        contents.tables().stream()
                .flatMap(table -> table.parts().stream())
                .filter(DiskPart.class::isInstance)
                .forEach(part -> ((DiskPart) part).close());
    }
}
