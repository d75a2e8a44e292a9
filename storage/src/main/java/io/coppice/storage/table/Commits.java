package io.coppice.storage.table;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.storage.part.DiskPart;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/// Puts commits in order, and makes all that are waiting durable with one sync.
///
/// A commit first takes its place: it is applied to the **head**, a snapshot that only writers with
/// a lock see. Then it waits. Whichever waiter finds the log idle writes the whole group as one
/// record, and publishes the result to readers. So a writer's locks are free during the sync, and
/// upserts share syncs as plain inserts do. If the write fails, the head falls back, and everything
/// that was built on it fails too.
final class Commits {
    private final Journal journal;
    private final Readers readers;
    private final ReentrantLock guard = new ReentrantLock();

    private Head head;
    private Group gathering = new Group();
    private boolean writing;
    private boolean closed;
    private volatile boolean diskFull;

    /// No later commit has a time up to this one.
    private long lastTime;

    /// A snapshot with all commits that have their place.
    ///
    /// @param group the last of those, unless they were all durable from the start
    record Head(Snapshot snapshot, @Nullable Group group) {}

    /// The commits that share one record.
    final class Group {
        private final List<Change> changes = new ArrayList<>();
        private final List<DiskPart> added = new ArrayList<>();
        private final List<DiskPart> removed = new ArrayList<>();
        private final Condition wakeUp = guard.newCondition();
        private boolean wantsCheckpoint;
        private volatile boolean done;
        private volatile @Nullable RuntimeException failure;
    }

    Commits(Journal journal, Readers readers) {
        this.journal = journal;
        this.readers = readers;
        this.head = new Head(readers.latest(), null);
    }

    Head head() {
        guard.lock();
        try {
            return head;
        } finally {
            guard.unlock();
        }
    }

    /// Gives a commit its place, or refuses it.
    ///
    /// @param seen the group whose changes it has read, and rests on
    Group order(
            List<Change> changes,
            List<DiskPart> added,
            @Nullable Group seen,
            Authorship authorship) {
        if (diskFull) {
            // Refused here, it cannot take down a DROP that would share its record.
            journal.checkRoom(changes);
        }
        guard.lock();
        try {
            if (closed) {
                throw new CoppiceException(ErrorCode.ABORTED, "The database is closed");
            }
            check(seen);
            SnapshotEditor editor = new SnapshotEditor(head.snapshot);
            List<Change> placed = new ArrayList<>(changes.size());
            long time = Math.max(lastTime + 1, RowTimes.of(Instant.now()));
            for (Change change : changes) {
                if (change instanceof Change.SetAside aside) {
                    stamp(editor, id -> id == aside.tableId(), time, authorship, placed);
                }
                placed.add(editor.place(change, journal.nextId()::getAndIncrement));
                editor.apply(placed.getLast());
            }
            stamp(editor, _ -> true, time, authorship, placed);
            lastTime = time;
            head = new Head(editor.build(), gathering);
            gathering.changes.addAll(placed);
            gathering.added.addAll(added);
            gathering.removed.addAll(editor.removed());
            return gathering;
        } finally {
            guard.unlock();
        }
    }

    private static void stamp(
            SnapshotEditor editor,
            LongPredicate chosen,
            long time,
            Authorship authorship,
            List<Change> placed) {
        for (TableVersion table : editor.unstamped()) {
            if (chosen.test(table.id())) {
                // The clock may have been put back since the last start.
                Past past = table.past();
                placed.add(
                        authorship.stamp(
                                table, past == null ? time : Math.max(time, past.latest() + 1)));
                editor.apply(placed.getLast());
            }
        }
    }

    /// A durable snapshot with all commits so far, and a time that no later commit will have.
    Transaction.Present present() {
        Head latest;
        long time;
        guard.lock();
        try {
            lastTime = Math.max(lastTime, RowTimes.of(Instant.now()));
            time = lastTime;
            latest = head;
        } finally {
            guard.unlock();
        }
        if (latest.group != null) {
            await(latest.group);
        }
        return new Transaction.Present(latest.snapshot, time);
    }

    /// Rewrites the log as one record, which leaves no trace of inline rows that have gone to
    /// files.
    void checkpoint() {
        Group group;
        guard.lock();
        try {
            group = gathering;
            group.wantsCheckpoint = true;
        } finally {
            guard.unlock();
        }
        await(group);
    }

    /// Returns once the group is durable and visible.
    void await(Group group) {
        if (!group.done) {
            Snapshot after = null;
            guard.lock();
            try {
                while (writing && !group.done) {
                    group.wakeUp.awaitUninterruptibly();
                }
                if (!group.done) {
                    writing = true;
                    gathering = new Group();
                    after = head.snapshot;
                }
            } finally {
                guard.unlock();
            }
            if (after != null) {
                write(group, after);
            }
        }
        check(group);
    }

    private void write(Group group, Snapshot after) {
        RuntimeException failure = null;
        try {
            if (group.wantsCheckpoint) {
                journal.rewrite(after.asChanges());
            } else {
                journal.append(readers.latest(), group.changes);
            }
        } catch (CoppiceException refused) {
            failure = refused;
        } catch (RuntimeException | OutOfMemoryError unexpected) {
            failure =
                    new CoppiceException(
                            ErrorCode.ABORTED, "The commit failed: " + unexpected, unexpected);
        }
        diskFull =
                failure instanceof CoppiceException coded
                        && coded.code() == ErrorCode.NOT_ENOUGH_SPACE;
        try {
            if (failure == null) {
                readers.publish(after, group.removed);
                journal.shorten(after, false);
            } else if (!journal.inDoubt()) {
                // Otherwise the record may yet reach the disk, and its parts must stay.
                readers.publish(readers.latest(), group.added);
            }
        } finally {
            finish(group, failure);
        }
    }

    private void finish(Group group, @Nullable RuntimeException failure) {
        guard.lock();
        try {
            end(group, failure);
            if (failure != null) {
                Group later = gathering;
                gathering = new Group();
                head = new Head(readers.latest(), null);
                end(later, failure);
                readers.publish(readers.latest(), later.added);
            }
            writing = false;
            gathering.wakeUp.signal();
        } finally {
            guard.unlock();
        }
    }

    private static void end(Group group, @Nullable RuntimeException failure) {
        group.changes.clear();
        group.failure = failure;
        group.done = true;
        group.wakeUp.signalAll();
    }

    private static void check(@Nullable Group group) {
        if (group != null && group.failure instanceof CoppiceException failure) {
            throw new CoppiceException(failure.code(), failure.getMessage(), failure);
        }
    }

    /// Refuses all later commits, and waits for the earlier ones.
    void close() {
        Group last;
        guard.lock();
        try {
            closed = true;
            last = head.group;
        } finally {
            guard.unlock();
        }
        try {
            if (last != null) {
                await(last);
                journal.shorten(readers.latest(), true);
            }
        } catch (CoppiceException _) { // Its own transactions report it.
        }
        journal.seal(readers.latest());
    }
}
