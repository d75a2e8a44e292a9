package io.coppice.storage.transfer;

import io.coppice.core.expression.Column;
import io.coppice.storage.file.Disk;
import io.coppice.storage.file.FarFile;
import io.coppice.storage.file.Folders;
import io.coppice.storage.merge.Work;
import io.coppice.storage.part.DiskPart;
import io.coppice.storage.part.Part;
import io.coppice.storage.part.PartEntry;
import io.coppice.storage.schema.TableSchema;
import io.coppice.storage.table.Change;
import io.coppice.storage.table.Snapshot;
import io.coppice.storage.table.Store;
import io.coppice.storage.table.TableVersion;
import io.coppice.storage.table.Transaction;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;

/// The parts that have been taken out of tables, in `detached/<table id>/`.
///
/// Moving a part is a commit and some file operations, and a crash may come between them. So the
/// commit also records what is left to do, and [#tidy()] does it, as often as it takes.
public final class Detached {
    /// In the store's state: the files of this staging folder go to that table's, or that part's
    /// files go.
    private static final String ARRIVE = "detached/arrive/";

    private static final String LEAVE = "detached/leave/";
    private static final String STAGING = "staging-";

    private final Store store;
    private final Disk disk;
    private final Folders folders;
    private final Path root;

    public Detached(Store store) {
        this.store = store;
        this.disk = store.disk();
        this.folders = new Folders(disk);
        this.root = store.directory().resolve("detached");
    }

    public Path folder(long tableId) {
        return root.resolve(Long.toString(tableId));
    }

    public List<LoosePart> of(long tableId) {
        return LoosePart.in(disk, folder(tableId));
    }

    /// Stages the move of some parts out of their table. It opens none, so they may be damaged. A
    /// part whose file is missing just goes, and a cold one is fetched.
    public void detach(Work work, TableVersion table, List<Part> parts) {
        String staging = STAGING + store.newId();
        Path folder = root.resolve(staging);
        folders.create(folder);
        for (Part part : parts) {
            if (!(part instanceof DiskPart stored) || exists(stored)) {
                String name = part.entry().name();
                while (disk.exists(new LoosePart(folder(table.id()), name).file())) {
                    name =
                            PartEntry.name(
                                    part.entry().partitionId(),
                                    store.newId(),
                                    part.entry().level());
                }
                new LoosePart(folder, name).write(disk, table, part, work.checkCancelled());
            }
            work.transaction().remove(table.id(), part);
        }
        folders.sync(folder);
        work.transaction().stage(new Change.SetState(ARRIVE + staging, Long.toString(table.id())));
    }

    private boolean exists(DiskPart part) {
        FarFile far = part.far();
        return far == null ? disk.exists(part.path()) : far.exists();
    }

    /// Whether a loose part's file can join a table as it is. Its streams must mean the same there,
    /// and no row of it may need a look.
    public static boolean fits(TableSchema loose, TableSchema table) {
        return table.uniqueKey().isEmpty()
                && table.reducer() == null
                && loose.reducer() == null
                && loose.nextId() == table.nextId()
                && loose.columns().equals(table.columns())
                && loose.types().equals(table.types())
                && loose.columns().stream()
                        .map(Column::name)
                        .toList()
                        .equals(table.columns().stream().map(Column::name).toList())
                && loose.partitionBy().equals(table.partitionBy())
                && loose.indexes().equals(table.indexes())
                && loose.backfill().equals(table.backfill());
    }

    /// Stages a part that [#fits] as one of a table.
    public void link(Work work, long tableId, DiskPart part) {
        // A cold part's object is shared, and not read.
        if (part.far() == null) {
            part.file().verify(work.checkCancelled());
        }
        DiskPart _ =
                adopt(
                        work,
                        tableId,
                        part,
                        path -> Folders.writing(path, () -> disk.link(part.path(), path)));
    }

    /// Has `place` put a foreign part's file at a path, and stages it under a new id.
    public static DiskPart adopt(Work work, long tableId, DiskPart part, Consumer<Path> place) {
        Store store = work.transaction().store();
        PartEntry old = part.entry();
        long id = store.newId();
        PartEntry entry =
                new PartEntry(
                        id,
                        old.partitionId(),
                        id,
                        old.level(),
                        old.rows(),
                        old.bytes(),
                        old.written());
        Path path = store.partsDirectory().resolve(entry.fileName());
        place.accept(path);
        DiskPart adopted = new DiskPart(entry, store.disk(), path, part.summary(), Instant.now());
        work.transaction().stage(new Change.AddPart(tableId, adopted));
        if (!part.marked().isEmpty()) {
            work.transaction().stage(new Change.MarkRows(tableId, id, part.marked()));
        }
        return adopted;
    }

    /// Whether a change completes a detaching, and so keeps rows.
    public static boolean isArrival(Change change) {
        return change instanceof Change.SetState set && set.key().startsWith(ARRIVE);
    }

    /// Whether a change deletes a loose part.
    public static boolean isDeparture(Change change) {
        return change instanceof Change.SetState set && set.key().startsWith(LEAVE);
    }

    /// Stages the deletion of a table's loose part.
    public void remove(Transaction transaction, long tableId, LoosePart part) {
        transaction.stage(new Change.SetState(leaving(tableId, part), ""));
    }

    public static boolean isLeaving(Snapshot snapshot, long tableId, LoosePart part) {
        return snapshot.state().containsKey(leaving(tableId, part));
    }

    private static String leaving(long tableId, LoosePart part) {
        return LEAVE + tableId + "/" + part.name();
    }

    /// Does what the commits so far have left to do, and deletes the parts of dropped tables.
    public synchronized void tidy() {
        if (!disk.exists(root)) {
            return;
        }
        List<String> names = folders.list(root);
        try (Transaction transaction = store.begin()) {
            transaction
                    .snapshot()
                    .state()
                    .forEach((key, value) -> {
                        if (key.startsWith(ARRIVE)) {
                            arrive(
                                    root.resolve(key.substring(ARRIVE.length())),
                                    root.resolve(value));
                        } else if (key.startsWith(LEAVE)) {
                            String[] place = key.substring(LEAVE.length()).split("/", 2);
                            leave(new LoosePart(root.resolve(place[0]), place[1]));
                        } else {
                            return;
                        }
                        transaction.stage(new Change.SetState(key, null));
                    });
            transaction.commit();
        }
        List<Long> kept = store.peek().keptTables().stream().map(TableVersion::id).toList();
        for (String name : names) {
            if (name.matches("[0-9]{1,18}") && !kept.contains(Long.parseLong(name))) {
                folders.delete(root.resolve(name));
            }
        }
    }

    /// Tidies up after a crash. No statement may be running.
    public void recover() {
        tidy();
        folders.list(root).stream()
                .filter(name -> name.startsWith(STAGING))
                .forEach(name -> folders.delete(root.resolve(name)));
    }

    private void arrive(Path staging, Path folder) {
        folders.create(folder);
        for (String name : folders.list(staging)) {
            Folders.writing(
                    folder,
                    () -> {
                        // Linked and only then deleted, since a rename between folders is not
                        // durable in one step.
                        if (!disk.exists(folder.resolve(name))) {
                            disk.link(staging.resolve(name), folder.resolve(name));
                        }
                    });
        }
        folders.sync(folder);
        folders.delete(staging);
    }

    private void leave(LoosePart part) {
        if (disk.exists(part.folder())) {
            Folders.writing(
                    part.file(),
                    () -> {
                        disk.delete(part.file());
                        disk.delete(part.note());
                    });
            folders.sync(part.folder());
        }
    }
}
