package io.coppice.storage.table;

import static java.util.Objects.requireNonNull;

import io.coppice.core.expression.Column;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Scratch;
import io.coppice.storage.file.FileErrors;
import io.coppice.storage.part.DiskPart;
import io.coppice.storage.part.MemoryPart;
import io.coppice.storage.part.Part;
import io.coppice.storage.part.Partition;
import io.coppice.storage.schema.TableDefinition;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/// A snapshot, plus staged changes that only it sees until it commits. Closing it without a commit
/// leaves nothing behind. Several threads may stage changes at once.
///
/// A writer first takes its [TableLock]s, which moves the snapshot up to the latest commit. Without
/// them nothing is lost, but one of two writers may fail, and a unique key is not safe.
public final class Transaction implements AutoCloseable {
    private final Store store;
    private final Readers.Lease lease;
    private final List<Change> changes = new ArrayList<>();
    private final List<DiskPart> staged = new ArrayList<>();
    private final Map<Long, Set<TableLock>> held = new HashMap<>(0);

    // Its inline rows lie in memtables of its own, so that their numbers do not depend on other
    // writers.
    private final Set<Long> ownMemtables = new HashSet<>(0);
    private final Map<Map.Entry<Long, String>, Long> openMemtables = new HashMap<>(0);
    private final Set<Long> editedMemtables = new HashSet<>(0);
    private long inlineBytes;

    private Snapshot base;
    private Commits.@Nullable Group seen;
    private Snapshot view;
    private int changesInView;
    private boolean closed;
    private volatile CommitRequirements terms = CommitRequirements.DEFAULT;
    private final Authorship authorship = new Authorship();
    private final List<Runnable> onClose = new ArrayList<>(0);

    Transaction(Store store) {
        this(store, store.readers.enter());
    }

    private Transaction(Store store, Readers.Lease lease) {
        this.store = store;
        this.lease = lease;
        this.base = lease.snapshot();
        this.view = base;
    }

    /// Another transaction on the snapshot that this one began with, which must still be open.
    public Transaction again() {
        return new Transaction(store, lease.another().get());
    }

    public Store store() {
        return store;
    }

    /// The snapshot that it rests on.
    public synchronized Snapshot base() {
        return base;
    }

    /// That snapshot, with its own changes.
    public synchronized Snapshot snapshot() {
        if (changesInView < changes.size()) {
            SnapshotEditor editor = new SnapshotEditor(view);
            changes.subList(changesInView, changes.size()).forEach(editor::apply);
            view = editor.build();
            changesInView = changes.size();
        }
        return view;
    }

    /// A table in [#snapshot()], which must not have been dropped.
    public TableVersion table(long id) {
        TableVersion table = snapshot().table(id);
        if (table == null) {
            throw TableDraft.conflict("The table was dropped");
        }
        return table;
    }

    /// Takes locks until the commit or the end. If any is new, the snapshot moves up: look tables
    /// up again.
    ///
    /// @param whileWaiting runs now and then, and throws to give up
    public void lock(long tableId, Set<TableLock> locks, Runnable whileWaiting) {
        synchronized (this) {
            if (held.computeIfAbsent(tableId, _ -> EnumSet.noneOf(TableLock.class))
                    .containsAll(locks)) {
                return;
            }
        }
        store.locks.acquire(this, tableId, locks, whileWaiting);
        synchronized (this) {
            requireNonNull(held.get(tableId)).addAll(locks);
        }
        TableVersion table = base().table(tableId);
        if (table != null && table.definition().isReplicated()) {
            store.replication().prepare(this, table.definition(), locks, whileWaiting);
        }
        moveUp();
    }

    public CommitRequirements terms() {
        return terms;
    }

    /// Sets the terms for replicated tables. An earlier statement's quorum still holds.
    public void demand(CommitRequirements wanted) {
        terms = wanted.after(terms);
    }

    /// Declares that it only merges parts, so a replica that has the old ones may go on showing
    /// them.
    public void declareMerge() {
        authorship.merge = true;
    }

    public boolean isMerge() {
        return authorship.merge;
    }

    /// Names the statement that stages the next changes.
    public synchronized void identify(String statement) {
        authorship.statement = statement;
    }

    /// Declares that some new parts hold just the live rows of some committed ones, with their
    /// births.
    public synchronized void carry(
            long tableId, List<? extends Part> inputs, List<DiskPart> outputs) {
        Map<Long, RoaringBitmap> rows = new HashMap<>();
        for (Part part : inputs) {
            long size =
                    part instanceof MemoryPart memtable ? memtable.count() : part.entry().rows();
            RoaringBitmap live = RoaringBitmap.flip(part.marked(), 0L, size);
            live.runOptimize();
            rows.put(part.entry().id(), live);
        }
        authorship.carry(
                tableId,
                rows,
                outputs.stream().map(part -> part.entry().id()).collect(Collectors.toSet()));
    }

    /// Everything that was committed up to a time, in microseconds since 1970.
    public record Present(Snapshot snapshot, long time) {}

    /// The state from which to read the past. Its files stay until this transaction ends.
    public Present present() {
        return store.commits.present();
    }

    /// Runs an action when it ends, before its locks are freed.
    public synchronized void onClose(Runnable action) {
        onClose.add(action);
    }

    /// Moves the snapshot up to the latest commit, under the staged changes. That commit may still
    /// be on its way to the disk: see [#awaitSeen()].
    @SuppressWarnings("ReferenceEquality") // A snapshot is known by its identity.
    public synchronized void moveUp() {
        Commits.Head head = store.commits.head();
        if (head.snapshot() != base) {
            // What has been read so far must not outlive a failed commit that it came from.
            awaitSeen();
            base = head.snapshot();
            seen = head.group();
            view = base;
            changesInView = 0;
        }
    }

    /// Returns once all that the snapshot shows is durable. A commit needs no such call, but
    /// showing rows to a client does.
    public synchronized void awaitSeen() {
        if (seen != null) {
            store.commits.await(seen);
        }
    }

    /// Stages a change. One that does not fit fails at the next [#snapshot()] or at the commit.
    public synchronized void stage(Change change) {
        switch (change) {
            case Change.CreateTable(TableDefinition definition) -> definition.checkStorable();
            case Change.AlterTable alter -> {
                alter.after().checkStorable();
                openMemtables.clear();
            }
            case Change.AddPart(long tableId, DiskPart part) -> {
                staged.add(part);
                openMemtables.remove(Map.entry(tableId, part.entry().partitionId()));
            }
            case Change.MarkRows mark -> editedMemtables.add(mark.partId());
            case Change.RemoveRows remove -> editedMemtables.add(remove.partId());
            default -> {}
        }
        authorship.noteChange();
        changes.add(change);
    }

    /// Stages rows that go inline into the log. The batch is flat, has the stored columns, and is
    /// not changed afterwards.
    public synchronized void appendRows(TableDefinition table, Partition partition, Batch rows) {
        long id =
                openMemtables.computeIfAbsent(
                        Map.entry(table.id(), partition.id()), _ -> store.newId());
        ownMemtables.add(id);
        authorship.noteChange();
        inlineBytes += rows.byteSize();
        changes.add(
                new Change.AppendRows(
                        table.id(), id, partition, table.schema().storedColumns(), rows));
    }

    /// A place among a transaction's changes.
    public record Savepoint(int changes, int parts, long inlineBytes) {}

    public synchronized Savepoint savepoint() {
        return new Savepoint(changes.size(), staged.size(), inlineBytes);
    }

    /// Forgets what was staged after a savepoint. The locks stay.
    public synchronized void rollBackTo(Savepoint savepoint) {
        if (changes.size() > savepoint.changes) {
            changes.subList(savepoint.changes, changes.size()).clear();
            List<DiskPart> dropped = staged.subList(savepoint.parts, staged.size());
            dropped.forEach(DiskPart::delete);
            dropped.clear();
            inlineBytes = savepoint.inlineBytes;
            openMemtables.clear();
            view = base;
            changesInView = 0;
        }
    }

    /// The size of the rows that it has staged inline.
    public synchronized long inlineBytes() {
        return inlineBytes;
    }

    /// Stages the removal of a part, with just the rows that this version of it has.
    public void remove(long tableId, Part part) {
        long id = part.entry().id();
        stage(
                part instanceof MemoryPart memtable
                        ? new Change.RemoveRows(tableId, id, memtable.removed(), memtable.count())
                        : new Change.RemovePart(tableId, id));
    }

    /// Makes all staged changes durable and visible at once, or none, and closes the transaction.
    public void commit() {
        commitLater().run();
    }

    /// Gives the commit its place, and closes the transaction. What it returns must be run, and
    /// returns once the commit is durable and visible. So one thread can have many commits share a
    /// sync.
    public synchronized Runnable commitLater() {
        if (closed) {
            throw new IllegalStateException("the transaction has ended");
        }
        try {
            if (changes.isEmpty()) {
                return this::awaitSeen;
            }
            List<Change> settled = withOwnMemtablesSettled();
            List<TableDefinition> replicated = replicatedTables();
            if (replicated.isEmpty()) {
                return place(settled, staged);
            }
            store.replication().commit(this, List.copyOf(settled), replicated);
            return () -> {};
        } finally {
            close();
        }
    }

    public synchronized List<Change> changes() {
        return List.copyOf(changes);
    }

    /// The replicated tables that the changes touch.
    private List<TableDefinition> replicatedTables() {
        List<TableDefinition> touched = new ArrayList<>(0);
        for (Change change : changes) {
            if (change instanceof Change.CreateTable create) {
                touched.add(create.definition());
            } else if (change instanceof Change.DropDatabase drop) {
                base.tables(drop.name()).forEach(table -> touched.add(table.definition()));
            } else {
                TableVersion table = base.table(change.table().orElse(-1));
                if (table != null && table.definition().isReplicated()) {
                    touched.add(table.definition());
                }
            }
        }
        touched.removeIf(table -> !table.isReplicated());
        return touched.isEmpty() ? touched : touched.stream().distinct().toList();
    }

    /// Commits some changes in this directory alone, in place of those that are staged. It is for
    /// [Replication], once it has decided them.
    public synchronized void commitDecided(List<Change> decided) {
        List<DiskPart> added =
                decided.stream()
                        .filter(Change.AddPart.class::isInstance)
                        .map(change -> ((Change.AddPart) change).part())
                        .toList();
        if (!decided.isEmpty()) {
            place(decided, added).run();
        }
    }

    private Runnable place(List<Change> settled, List<DiskPart> added) {
        if (!added.isEmpty()) {
            syncPartNames();
        }
        Commits.Group group;
        try {
            group = store.commits.order(settled, added, seen, authorship);
        } catch (InsertTokens.Repeated repeated) {
            // The caller reports success, so the first insert must be durable.
            seen = store.commits.head().group();
            awaitSeen();
            throw repeated;
        }
        staged.removeAll(new HashSet<>(added));
        return () -> {
            store.commits.await(group);
            store.committed(settled);
        };
    }

    /// The changes, where each memtable of its own that it has edited is replaced by the rows that
    /// are left.
    private List<Change> withOwnMemtablesSettled() {
        editedMemtables.retainAll(ownMemtables);
        if (editedMemtables.isEmpty()) {
            return changes;
        }
        Snapshot result = snapshot();
        Set<Long> placed = new HashSet<>();
        List<Change> settled = new ArrayList<>();
        for (Change change : changes.reversed()) {
            switch (change) {
                case Change.MarkRows mark when editedMemtables.contains(mark.partId()) -> {}
                case Change.RemoveRows remove when editedMemtables.contains(remove.partId()) -> {}
                case Change.AppendRows append when editedMemtables.contains(append.partId()) -> {
                    TableVersion table = result.table(append.tableId());
                    if (table != null
                            && placed.add(append.partId())
                            && table.part(append.partId()) instanceof MemoryPart left) {
                        int[] live = left.liveNumbers();
                        List<Column> columns = left.schema().storedColumns();
                        settled.add(
                                new Change.AppendRows(
                                        append.tableId(),
                                        append.partId(),
                                        append.partition(),
                                        columns,
                                        left.rows(
                                                live,
                                                live.length,
                                                columns,
                                                table.schema(),
                                                Scratch.HEAP)));
                    }
                }
                default -> settled.add(change);
            }
        }
        return settled.reversed();
    }

    private void syncPartNames() {
        try {
            store.disk().syncDirectory(store.partsDirectory());
        } catch (IOException failure) {
            throw FileErrors.cannotWrite(store.partsDirectory(), failure);
        }
    }

    @Override
    public synchronized void close() {
        if (!closed) {
            closed = true;
            onClose.forEach(Runnable::run);
            held.keySet().forEach(tableId -> store.locks.release(this, tableId));
            staged.forEach(DiskPart::delete);
            lease.leave().run();
        }
    }
}
