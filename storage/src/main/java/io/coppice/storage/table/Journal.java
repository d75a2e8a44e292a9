package io.coppice.storage.table;

import io.coppice.core.error.CoppiceException;
import io.coppice.storage.file.ByteSink;
import io.coppice.storage.file.ByteSource;
import io.coppice.storage.file.Disk;
import io.coppice.storage.file.FileErrors;
import io.coppice.storage.log.CommitLog;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/// Snapshots to and from a [CommitLog]. A record is a sequence number, the next free id (counts),
/// and changes (list).
public final class Journal implements AutoCloseable {
    /// Replaying this much takes about a second, if it is all single rows.
    private static final long LONGEST_WHILE_OPEN = 16L << 20;

    private static final long LONGEST_WHEN_CLOSED = 256L << 10;

    /// After a failed checkpoint, so many records pass before the next try.
    private static final int RECORDS_BEFORE_RETRY = 1000;

    private final Disk disk;
    private final Path directory;
    private final CommitLog log;
    private final AtomicLong nextId = new AtomicLong(1);
    private long sequence;
    private long retryAt;

    /// What a record says.
    public record Entry(long sequence, long nextId, List<Change> changes) {
        public static Entry read(ByteSource record, Disk disk, Path directory) {
            return new Entry(
                    record.readCount(),
                    record.readCount(),
                    record.readList(
                            () -> ChangeCodec.read(record, disk, partsDirectory(directory))));
        }
    }

    /// The tables and parts that the bytes of a damaged record seem to add. No checksum vouches for
    /// any.
    public static List<Change> guessAdditions(ByteSource damaged, Disk disk, Path directory) {
        return ChangeCodec.guessAdditions(damaged, disk, partsDirectory(directory));
    }

    public Journal(Disk disk, Path directory) {
        this.disk = disk;
        this.directory = directory;
        this.log = new CommitLog(disk, directory);
    }

    public static Path partsDirectory(Path directory) {
        return directory.resolve("parts");
    }

    public AtomicLong nextId() {
        return nextId;
    }

    /// What the log holds. It writes nothing.
    public Snapshot replay() {
        SnapshotEditor editor = new SnapshotEditor(Snapshot.EMPTY);
        log.replay(record -> {
            Entry entry = Entry.read(record, disk, directory);
            sequence = entry.sequence;
            nextId.set(entry.nextId);
            entry.changes.forEach(editor::apply);
            editor.removed().clear();
        });
        return editor.build();
    }

    synchronized void resume() {
        log.resume();
    }

    /// Replaces the log by one that holds just these changes.
    public synchronized void rewrite(List<Change> changes) {
        log.checkpoint(record(changes));
    }

    /// Makes changes durable that follow `before`.
    synchronized void append(Snapshot before, List<Change> changes) {
        if (log.needsCheckpoint()) {
            rewrite(before.asChanges());
        }
        sequence++;
        try {
            log.append(record(changes), spared(changes));
        } catch (CoppiceException failure) {
            sequence--;
            if (log.inDoubt()) {
                tryCheckpoint(before);
            }
            throw log.inDoubt() ? FileErrors.inDoubt(failure) : failure;
        }
    }

    /// Fails unless the disk has room for a small record of these changes.
    synchronized void checkRoom(List<Change> changes) {
        if (!log.needsCheckpoint()) {
            log.reserve(spared(changes) + 1L);
        }
    }

    /// How much of the log's reserve a record must leave. Marks free space only later, so they
    /// leave some for a DROP.
    private static int spared(List<Change> changes) {
        int spared = 0;
        for (Change change : changes) {
            spared =
                    Math.max(
                            spared,
                            switch (change) {
                                case Change.DropTable _,
                                        Change.SetAside _,
                                        Change.Purge _,
                                        Change.Stamp _,
                                        Change.ForgetPast _,
                                        Change.DropDatabase _,
                                        Change.DropEmptyDatabase _,
                                        Change.TruncateTable _,
                                        Change.RemovePart _,
                                        Change.RemoveRows _,
                                        Change.ForgetTokens _ ->
                                        0;
                                case Change.MarkRows _,
                                        Change.SetState _,
                                        Change.CreateDatabase _,
                                        Change.Undrop _,
                                        Change.AlterTable _ ->
                                        CommitLog.RESERVE_BYTES / 4;
                                case Change.CreateTable _,
                                        Change.AddPart _,
                                        Change.AppendRows _,
                                        Change.RememberToken _,
                                        Change.Archive _,
                                        Change.SetPast _,
                                        Change.SetCurve _ ->
                                        CommitLog.RESERVE_BYTES;
                            });
        }
        return spared;
    }

    synchronized boolean inDoubt() {
        return log.inDoubt();
    }

    /// Shortens the log if it has grown long, where `latest` is all that it holds.
    synchronized void shorten(Snapshot latest, boolean closing) {
        if (log.outgrows(closing ? LONGEST_WHEN_CLOSED : LONGEST_WHILE_OPEN)
                && sequence >= retryAt) {
            tryCheckpoint(latest);
        }
    }

    /// Leaves a copy of `latest`, which is all that the log holds and will hold until it is opened
    /// again.
    synchronized void seal(Snapshot latest) {
        log.seal(() -> record(latest.asChanges()));
    }

    private void tryCheckpoint(Snapshot latest) {
        try {
            rewrite(latest.asChanges());
        } catch (CoppiceException failure) {
            retryAt = sequence + RECORDS_BEFORE_RETRY;
            System.getLogger(Journal.class.getName())
                    .log(
                            System.Logger.Level.WARNING,
                            "Cannot checkpoint the commit log: " + failure.getMessage());
        }
    }

    private ByteSink record(List<Change> changes) {
        ByteSink record = new ByteSink();
        record.writeCount(sequence);
        record.writeCount(nextId.get());
        record.writeList(changes, change -> ChangeCodec.write(change, record));
        return record;
    }

    @Override
    public synchronized void close() {
        log.close();
    }
}
