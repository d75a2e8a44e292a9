package io.coppice.storage.table;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.storage.cold.ColdTier;
import io.coppice.storage.file.Disk;
import io.coppice.storage.file.FileErrors;
import io.coppice.storage.log.CommitLog;
import io.coppice.storage.part.DiskPart;
import io.coppice.storage.part.PartEntry;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.stream.Stream;

/// One data directory, owned by this process while it is open. Everything goes through [#begin()].
///
/// ```
/// lock          held by the owner
/// commits.log   see Journal
/// commits.copy  see LogCopy
/// parts/        one file for each part, and its SideFiles
/// cold/         see ColdTier
/// spill/        temporary files, deleted on opening
/// ```
///
/// A part's file and name are synced before the record that adds it, and the file is deleted only
/// after the record that removes it, once no transaction can see it. So whatever the log does not
/// list is left over from a crash, and is deleted on opening.
public final class Store implements AutoCloseable {
    public static final String DEFAULT_DATABASE = "default";

    private static final String SPILL_SUFFIX = ".spill";

    private final Disk disk;
    private final ColdTier cold;
    private final Path directory;
    private final Closeable lock;
    private final Journal journal;
    private final Counters counters = new Counters();
    private final List<Runnable> listeners = new CopyOnWriteArrayList<>();
    private final List<Consumer<List<Change>>> watchers = new CopyOnWriteArrayList<>();
    private final Stops mergeStops = new Stops();
    private volatile boolean full;
    private volatile Replication replication = Replication.ABSENT;

    final Readers readers = new Readers();
    final Locks locks = new Locks();
    final Commits commits;

    /// What has been committed since the directory was opened.
    public static final class Counters {
        public final LongAdder commits = new LongAdder();

        /// Rows that went inline into the log.
        public final LongAdder loggedRows = new LongAdder();

        /// Rows that inserts wrote straight into part files.
        public final LongAdder directRows = new LongAdder();

        /// Rows that flushes, merges and mutations wrote.
        public final LongAdder rewrittenRows = new LongAdder();
    }

    private Store(ColdTier cold, Path directory, Closeable lock, Journal journal)
            throws IOException {
        this.cold = cold;
        this.disk = cold.files();
        this.directory = directory;
        this.lock = lock;
        this.journal = journal;
        readers.publish(recover(), List.of());
        this.commits = new Commits(journal, readers);
    }

    /// Opens a directory, and creates it if it is missing.
    public static Store open(Disk disk, Path directory) {
        try {
            disk.list(directory);
            Closeable lock = disk.tryLock(directory.resolve("lock"));
            if (lock == null) {
                throw new CoppiceException(
                        ErrorCode.CANNOT_OPEN_FILE,
                        "The directory "
                                + directory
                                + " is in use by another process. Stop that one, or query it over HTTP");
            }
            Journal journal = null;
            try {
                ColdTier cold = new ColdTier(disk, directory);
                journal = new Journal(cold.files(), directory);
                return new Store(cold, directory, lock, journal);
            } catch (IOException | RuntimeException failure) {
                try (lock;
                        Journal _ = journal) {
                    throw failure;
                }
            }
        } catch (IOException failure) {
            throw new CoppiceException(
                    ErrorCode.CANNOT_OPEN_FILE,
                    "Cannot use " + directory + " as a data directory: " + failure,
                    failure);
        }
    }

    private Snapshot recover() throws IOException {
        boolean logged = disk.exists(directory.resolve(CommitLog.FILE_NAME));
        List<String> names = disk.list(partsDirectory());
        List<String> files =
                names.stream().filter(name -> name.endsWith(PartEntry.SUFFIX)).toList();
        if (!logged) {
            // The rows of small inserts may be all that there was.
            if (!files.isEmpty()
                    || CommitLog.hasExisted(disk, directory)
                    || disk.exists(directory.resolve("spill"))) {
                throw FileErrors.cannotRead(
                        directory.resolve(CommitLog.FILE_NAME),
                        new NoSuchFileException(CommitLog.FILE_NAME));
            }
            journal.rewrite(List.of(new Change.CreateDatabase(DEFAULT_DATABASE)));
        }
        Snapshot snapshot = journal.replay();
        if (logged) {
            journal.resume();
        }
        Map<String, DiskPart> live = new HashMap<>();
        files(snapshot).forEach(part -> live.put(part.entry().fileName(), part));
        for (String name : names) {
            if (isLeftOver(name, live)) {
                disk.delete(partsDirectory().resolve(name));
            }
        }
        for (String name : disk.list(directory.resolve("spill"))) {
            if (name.endsWith(SPILL_SUFFIX)) {
                disk.delete(directory.resolve("spill").resolve(name));
            }
        }
        return snapshot;
    }

    /// Whether a file is a part that the log does not list, or lies beside such a part. One that
    /// lies beside a live part is handed to it.
    private static boolean isLeftOver(String name, Map<String, DiskPart> live) {
        int suffix = name.lastIndexOf(PartEntry.SUFFIX + ".");
        if (name.endsWith(PartEntry.SUFFIX) || suffix < 0) {
            return name.endsWith(PartEntry.SUFFIX) && !live.containsKey(name);
        }
        int end = suffix + PartEntry.SUFFIX.length();
        DiskPart part = live.get(name.substring(0, end));
        return part == null || !part.sideFiles().adopt(name.substring(end + 1));
    }

    private static Stream<DiskPart> files(Snapshot snapshot) {
        return snapshot.keptTables().stream().flatMap(TableVersion::allFiles);
    }

    public Path directory() {
        return directory;
    }

    public Disk disk() {
        return disk;
    }

    public ColdTier cold() {
        return cold;
    }

    /// Deletes the objects of cold parts that nothing needs any more, or fails.
    public void sweep(Runnable checkCancelled) {
        cold.sweep(() -> files(peek()), checkCancelled);
    }

    public Disk.Space space() {
        try {
            return disk.space(directory);
        } catch (IOException failure) {
            throw FileErrors.cannotRead(directory, failure);
        }
    }

    /// Notes that a write failed for lack of room. Under a quota, [#space()] does not show that.
    public void noteFull() {
        full = true;
    }

    /// Whether no part has been written since [#noteFull()].
    public boolean isFull() {
        return full;
    }

    public Counters counters() {
        return counters;
    }

    public Replication replication() {
        return replication;
    }

    /// To be called before any transaction begins.
    public void replicateBy(Replication decider) {
        replication = decider;
    }

    /// Starts a transaction on the latest snapshot. Readers need one too, which keeps their files
    /// alive.
    public Transaction begin() {
        return new Transaction(this);
    }

    /// The latest snapshot, for what needs no file of it.
    public Snapshot peek() {
        return readers.latest();
    }

    /// An id for a table or a part that nothing in this directory has had. Ids rise.
    public long newId() {
        return journal.nextId().getAndIncrement();
    }

    /// Makes all ids from now on at least `id`.
    public void skipIdsTo(long id) {
        journal.nextId().accumulateAndGet(id, Math::max);
    }

    /// A path for a temporary file.
    public Path newSpillPath() {
        return directory.resolve("spill").resolve(newId() + SPILL_SUFFIX);
    }

    public Path partsDirectory() {
        return Journal.partsDirectory(directory);
    }

    /// Whether some transaction waits for this lock.
    public boolean isWanted(long tableId, TableLock wanted) {
        return locks.isWanted(tableId, wanted);
    }

    /// Stops or resumes merges of all tables, until the directory is closed.
    public void setMergesStopped(boolean stopped) {
        mergeStops.set(null, stopped);
    }

    public void setMergesStopped(long tableId, boolean stopped) {
        mergeStops.set(tableId, stopped);
    }

    /// Whether a table's parts are to stay apart: none are merged, and no insert joins another in a
    /// memtable.
    public boolean mergesStopped(long tableId) {
        return mergeStops.covers(tableId);
    }

    /// Rewrites the commit log as one record. Inline rows that have since gone to files then leave
    /// no trace in it.
    public void checkpoint() {
        commits.checkpoint();
    }

    /// Runs `listener` after each commit that adds a file, on the committing thread.
    public void onNewPart(Runnable listener) {
        listeners.add(listener);
    }

    /// Shows `watcher` each commit once it is durable, on the committing thread. It must not throw.
    public void onCommit(Consumer<List<Change>> watcher) {
        watchers.add(watcher);
    }

    void committed(List<Change> changes) {
        counters.commits.increment();
        boolean newPart = false;
        for (Change change : changes) {
            if (change instanceof Change.AppendRows append) {
                counters.loggedRows.add(append.rows().rows());
            } else if (change instanceof Change.AddPart(_, DiskPart part)) {
                (part.entry().inserted() ? counters.directRows : counters.rewrittenRows)
                        .add(part.entry().rows());
                newPart = true;
            }
        }
        if (newPart) {
            full = false;
            listeners.forEach(Runnable::run);
        }
        for (Consumer<List<Change>> watcher : watchers) {
            watcher.accept(changes);
        }
    }

    /// Releases the directory. Its transactions must have ended.
    @Override
    public void close() {
        try (lock;
                journal;
                cold) {
            commits.close();
            files(readers.latest()).forEach(DiskPart::close);
        } catch (IOException failure) {
            throw FileErrors.cannotWrite(directory.resolve("lock"), failure);
        }
    }
}
