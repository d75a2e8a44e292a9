package io.coppice.storage.table;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.storage.file.ByteSink;
import io.coppice.storage.file.Disk;
import io.coppice.storage.file.FileErrors;
import io.coppice.storage.log.CommitLog;
import io.coppice.storage.part.Part;
import io.coppice.storage.part.PartEntry;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Collectors;

/// One data directory, owned by this process while it is open. Everything goes through [#begin()].
///
/// ```
/// lock          held by the owner
/// commits.log   see CommitLog; a record is a sequence number, the next free id (counts), and changes (list)
/// parts/        one file for each part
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
    private final Path directory;
    private final Closeable lock;
    private final CommitLog log;
    private final AtomicLong nextId = new AtomicLong(1);
    private final Readers readers = new Readers();
    private final ReentrantLock committing = new ReentrantLock();
    private final Map<Long, Semaphore> rewriteLocks = new ConcurrentHashMap<>();
    private final List<Runnable> listeners = new CopyOnWriteArrayList<>();
    private long sequence;
    private boolean closed;

    private Store(Disk disk, Path directory, Closeable lock) {
        this.disk = disk;
        this.directory = directory;
        this.lock = lock;
        this.log = new CommitLog(disk, directory);
    }

    /// Opens a directory, and creates it if it is missing.
    public static Store open(Disk disk, Path directory) {
        Store store = null;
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
            store = new Store(disk, directory, lock);
            store.recover();
            return store;
        } catch (IOException | RuntimeException failure) {
            if (store != null) {
                store.close();
            }
            if (failure instanceof RuntimeException unchecked) {
                throw unchecked;
            }
            throw new CoppiceException(
                    ErrorCode.CANNOT_OPEN_FILE,
                    "Cannot use " + directory + " as a data directory: " + failure,
                    failure);
        }
    }

    private void recover() throws IOException {
        SnapshotEditor editor = new SnapshotEditor(Snapshot.EMPTY);
        boolean logged = disk.list(directory).contains(CommitLog.FILE_NAME);
        if (logged) {
            log.replay(record -> {
                sequence = record.readCount();
                nextId.set(record.readCount());
                record.readList(() -> ChangeCodec.read(record, this::part)).forEach(editor::apply);
            });
        }
        List<String> files =
                disk.list(partsDirectory()).stream()
                        .filter(name -> name.endsWith(PartEntry.SUFFIX))
                        .toList();
        if (!logged) {
            if (!files.isEmpty()) {
                throw FileErrors.cannotRead(
                        directory.resolve(CommitLog.FILE_NAME),
                        new NoSuchFileException(CommitLog.FILE_NAME));
            }
            Change first = new Change.CreateDatabase(DEFAULT_DATABASE);
            editor.apply(first);
            log.checkpoint(record(List.of(first)));
        }
        Snapshot snapshot = editor.build();
        readers.publish(snapshot, List.of());
        Set<Path> live =
                snapshot.tables().stream()
                        .flatMap(table -> table.parts().stream())
                        .map(Part::path)
                        .collect(Collectors.toSet());
        for (String name : files) {
            if (!live.contains(partsDirectory().resolve(name))) {
                disk.delete(partsDirectory().resolve(name));
            }
        }
        for (String name : disk.list(directory.resolve("spill"))) {
            if (name.endsWith(SPILL_SUFFIX)) {
                disk.delete(directory.resolve("spill").resolve(name));
            }
        }
    }

    public Path directory() {
        return directory;
    }

    public Disk disk() {
        return disk;
    }

    /// Starts a transaction on the latest snapshot. Readers need one too, which keeps their files
    /// alive.
    public Transaction begin() {
        return new Transaction(this, readers.enter());
    }

    /// An id for a table or a part that nothing in this directory has had.
    public long newId() {
        return nextId.getAndIncrement();
    }

    /// A path for a temporary file.
    public Path newSpillPath() {
        return directory.resolve("spill").resolve(newId() + SPILL_SUFFIX);
    }

    /// The lock that whoever replaces a table's parts holds, from before [#begin()] until the
    /// commit. Without it nothing is lost, but one of two rewrites fails.
    public Semaphore rewriteLock(long tableId) {
        return rewriteLocks.computeIfAbsent(tableId, _ -> new Semaphore(1, true));
    }

    /// Runs `listener` after each commit, on the committing thread.
    public void onCommit(Runnable listener) {
        listeners.add(listener);
    }

    Path partsDirectory() {
        return directory.resolve("parts");
    }

    Part part(PartEntry entry) {
        return new Part(entry, disk, partsDirectory());
    }

    /// Makes the changes durable and visible. Takes over their new parts, even if it fails.
    void commit(List<Change> changes, List<Part> added) {
        committing.lock();
        try {
            SnapshotEditor editor = new SnapshotEditor(readers.latest());
            Snapshot next;
            try {
                if (closed) {
                    throw new CoppiceException(ErrorCode.ABORTED, "The database is closed");
                }
                changes.forEach(editor::apply);
                // Built first, so that nothing can fail between the record and its effect.
                next = editor.build();
                prepare(!added.isEmpty());
            } catch (RuntimeException refusal) {
                added.forEach(Part::delete);
                throw refusal;
            }
            append(changes, added);
            readers.publish(next, editor.removed());
            if (log.wantsCheckpoint()) {
                tryCheckpoint();
            }
        } finally {
            committing.unlock();
        }
        listeners.forEach(Runnable::run);
    }

    private void prepare(boolean addsParts) {
        if (log.inDoubt()) {
            log.checkpoint(record(readers.latest().asChanges()));
        }
        try {
            if (addsParts) {
                disk.syncDirectory(partsDirectory());
            }
        } catch (IOException failure) {
            throw FileErrors.cannotWrite(partsDirectory(), failure);
        }
    }

    private void append(List<Change> changes, List<Part> added) {
        sequence++;
        try {
            log.append(record(changes));
        } catch (CoppiceException failure) {
            // The record may yet reach the disk. Its parts must stay, unless a new log rules it
            // out.
            if (tryCheckpoint()) {
                added.forEach(Part::delete);
            }
            throw failure;
        }
    }

    private boolean tryCheckpoint() {
        try {
            log.checkpoint(record(readers.latest().asChanges()));
            return true;
        } catch (CoppiceException failure) {
            System.getLogger(Store.class.getName())
                    .log(
                            System.Logger.Level.WARNING,
                            "Cannot checkpoint the commit log: " + failure.getMessage());
            return false;
        }
    }

    private ByteSink record(List<Change> changes) {
        ByteSink record = new ByteSink();
        record.writeCount(sequence);
        record.writeCount(nextId.get());
        record.writeList(changes, change -> ChangeCodec.write(change, record));
        return record;
    }

    /// Releases the directory. Its transactions must have ended.
    @Override
    public void close() {
        committing.lock();
        try (lock;
                log) {
            closed = true;
            readers.latest().tables().forEach(table -> table.parts().forEach(Part::close));
        } catch (IOException failure) {
            throw FileErrors.cannotWrite(directory.resolve("lock"), failure);
        } finally {
            committing.unlock();
        }
    }
}
