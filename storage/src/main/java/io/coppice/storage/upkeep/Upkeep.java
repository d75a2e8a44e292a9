package io.coppice.storage.upkeep;

import static java.util.Objects.requireNonNull;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Expression;
import io.coppice.core.task.Tasks;
import io.coppice.storage.clustering.Curves;
import io.coppice.storage.merge.Expiry;
import io.coppice.storage.merge.Matches;
import io.coppice.storage.merge.Merge;
import io.coppice.storage.merge.MergePolicy;
import io.coppice.storage.merge.Rewriter;
import io.coppice.storage.merge.Work;
import io.coppice.storage.part.DiskPart;
import io.coppice.storage.part.Part;
import io.coppice.storage.table.Snapshot;
import io.coppice.storage.table.Store;
import io.coppice.storage.table.TableLock;
import io.coppice.storage.table.TableVersion;
import io.coppice.storage.table.Transaction;
import io.coppice.storage.upkeep.Chores.Chore;
import io.coppice.storage.upkeep.Chores.Duty;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/// Keeps tables in shape without being asked. One thread flushes memtables, so that no long merge
/// holds that up. A few others merge, recluster and expire rows, and each is helped by any idle
/// cores.
public final class Upkeep implements AutoCloseable {
    private static final long MAX_MERGED_BYTES = 16L << 30;
    private static final int MERGE_THREADS =
            Math.clamp(Runtime.getRuntime().availableProcessors() / 4, 2, 4);
    private static final Duration FLUSH_CHECK = Duration.ofMillis(50);
    private static final Duration MERGE_CHECK = Duration.ofSeconds(1);
    private static final Duration PAUSE_AFTER_COMMIT = Duration.ofMillis(200);
    private static final Duration EXPIRY_CHECK = Duration.ofSeconds(10);
    private static final Duration ARCHIVE_CHECK = Duration.ofSeconds(5);

    /// Beyond so many small files in a partition, each more delays an insert by a millisecond, up
    /// to a second.
    private static final int SMALL_FILES_BEFORE_DELAY = 150;

    private static final long SMALL_FILE_ROWS = 1 << 17;

    private final Store store;
    private final Tasks tasks;
    private final Moves moves;
    private final Chores chores;
    private final ColdUpkeep cold;
    private final PastUpkeep past;
    private final Claims claims = new Claims();
    private final Semaphore wakeUp = new Semaphore(0);
    private final CountDownLatch closing = new CountDownLatch(1);
    private final Set<Job> running = ConcurrentHashMap.newKeySet();
    private final List<Thread> threads = new CopyOnWriteArrayList<>();

    /// With no help for its merges.
    public Upkeep(Store store) {
        this(store, Tasks.SERIAL);
    }

    public Upkeep(Store store, Tasks tasks) {
        this.store = store;
        this.tasks = tasks;
        moves = new Moves(store);
        chores = new Chores(store, moves, closing);
        cold = new ColdUpkeep(store, moves, chores);
        past = new PastUpkeep(store, chores);
    }

    /// Says what tidies up after dropped tables have been given up.
    public void afterPurge(Runnable tidying) {
        past.afterPurge = tidying;
    }

    public Moves moves() {
        return moves;
    }

    public void start() {
        store.onNewPart(wakeUp::release);
        threads.add(
                Thread.ofPlatform()
                        .daemon()
                        .name("flushes")
                        .start(() -> repeat(FLUSH_CHECK, () -> flush(Instant.now()))));
        threads.add(
                Thread.ofPlatform()
                        .daemon()
                        .name("moves")
                        .start(() ->
                                repeat(
                                        MERGE_CHECK,
                                        () ->
                                                cold.run(
                                                        Long.MAX_VALUE,
                                                        MAX_MERGED_BYTES,
                                                        Instant.now()))));
        threads.add(
                Thread.ofPlatform()
                        .daemon()
                        .name("history")
                        .start(() ->
                                repeat(
                                        ARCHIVE_CHECK,
                                        () -> past.archive(Long.MAX_VALUE, Instant.now()))));
        // The pause lets a burst of inserts, or the OPTIMIZE after a load, come first.
        for (int i = 0; i < MERGE_THREADS; i++) {
            threads.add(
                    Thread.ofPlatform()
                            .daemon()
                            .name("merges")
                            .start(() -> repeat(PAUSE_AFTER_COMMIT, this::mergeAndWait)));
        }
    }

    private void mergeAndWait() {
        wakeUp.drainPermits();
        boolean merged = true;
        while (merged) {
            merged = merge(MAX_MERGED_BYTES, Instant.now());
        }
        if (closing.getCount() > 0) {
            await(wakeUp);
        } else {
            wakeUp.release(MERGE_THREADS);
        }
    }

    private void repeat(Duration pause, Runnable round) {
        while (closing.getCount() > 0 && !Thread.currentThread().isInterrupted()) {
            try {
                runRounds(pause, round);
            } catch (OutOfMemoryError _) {
                // While a query fills the heap, waiting and logging fail too. The thread must
                // outlive that.
            }
        }
    }

    private void runRounds(Duration pause, Runnable round) {
        try {
            while (!closing.await(pause.toMillis(), TimeUnit.MILLISECONDS)) {
                try {
                    round.run();
                } catch (RuntimeException | OutOfMemoryError failure) {
                    Chores.warn(failure);
                }
            }
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private static void await(Semaphore signal) {
        try {
            boolean _ = signal.tryAcquire(MERGE_CHECK.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    /// Does, on this thread, all that is due at `now`, with merges of at most `maxBytes`. A
    /// short-lived process calls it before it ends, or its inserts would pile up.
    public void settle(long maxBytes, Instant now) {
        boolean changed = true;
        while (changed) {
            changed = flush(now);
            changed |= merge(maxBytes, now);
        }
        past.archive(maxBytes, now);
        cold.run(maxBytes, 0, now);
    }

    public List<Job> running() {
        return List.copyOf(running);
    }

    /// Lists the merges of a statement among those that are running.
    public Rewriter.Watcher watcher() {
        return (table, inputs, merge) -> {
            Job job =
                    new Job(
                            table,
                            new MergePolicy.Choice(MergePolicy.Reason.OPTIMIZE, inputs),
                            Instant.now(),
                            new AtomicLong());
            running.add(job);
            try {
                merge.accept(job.rowsRead()::addAndGet);
            } finally {
                running.remove(job);
            }
        };
    }

    /// How long an insert that has written files to a table should wait, so that merges keep up.
    public Duration delay(TableVersion table) {
        if (threads.isEmpty()
                || store.mergesStopped(table.id())
                || table.parts().size() <= SMALL_FILES_BEFORE_DELAY) {
            return Duration.ZERO;
        }
        long small = Math.min(SMALL_FILE_ROWS, table.schema().partRows() / 4);
        long most =
                table.partitions().stream()
                        .mapToLong(parts ->
                                parts.stream().filter(part -> part.entry().rows() < small).count())
                        .max()
                        .orElse(0);
        return Duration.ofMillis(Math.clamp(most - SMALL_FILES_BEFORE_DELAY, 0, 1000));
    }

    private boolean flush(Instant now) {
        past.purge(now);
        Snapshot snapshot = store.peek();
        long allBytes = snapshot.memoryBytes();
        boolean changed = false;
        for (TableVersion table : snapshot.unorderedTables()) {
            if (Flushes.areDue(table.memtables(), table, allBytes, now)) {
                changed |=
                        eachPartition(
                                Duty.FLUSH,
                                table,
                                now,
                                (current, parts) ->
                                        Flushes.choose(
                                                current,
                                                parts,
                                                allBytes,
                                                store.mergesStopped(table.id()),
                                                now));
            }
        }
        return changed;
    }

    private boolean merge(long maxBytes, Instant now) {
        chores.tidy(now);
        boolean changed = false;
        for (TableVersion table : store.peek().unorderedTables()) {
            boolean replicated = table.definition().isReplicated();
            if (chores.isStopped(Duty.MERGE, table.id())
                    || table.parts().isEmpty()
                    || (replicated && !store.replication().leads(table.id()))) {
                continue;
            }
            Chore expiry = new Chore(Duty.EXPIRE, table.id(), "");
            boolean expires = table.schema().expiry() != null && chores.isDue(expiry, now);
            boolean learns =
                    Curves.isDue(table.schema(), table.liveRows())
                            && !requireNonNull(table.schema().clustering()).suspended();
            // These would make the running merges give way, so they wait, and no other starts.
            if ((expires || learns || replicated) && claims.hasAny(table.id())) {
                continue;
            }
            if (expires) {
                chores.postpone(expiry, now.plus(EXPIRY_CHECK));
                changed |= chores.attempt(expiry, now, work -> expire(work, table.id(), now));
            }
            if (learns) {
                changed |=
                        chores.attempt(
                                new Chore(Duty.LEARN, table.id(), ""),
                                now,
                                work -> learn(work, table.id()));
            }
            changed |=
                    eachPartition(
                            Duty.MERGE,
                            table,
                            now,
                            (current, parts) ->
                                    MergePolicy.choose(
                                            current,
                                            replicated
                                                    ? store.replication()
                                                            .mergeable(table.id(), parts)
                                                    : claims.free(parts),
                                            maxBytes,
                                            now));
        }
        return changed;
    }

    private interface Policy {
        MergePolicy.@Nullable Choice choose(TableVersion table, List<Part> partition);
    }

    private boolean eachPartition(Duty duty, TableVersion table, Instant now, Policy policy) {
        boolean changed = false;
        for (String id : duePartitions(duty, table.id(), now, policy)) {
            changed |=
                    chores.attempt(
                            new Chore(duty, table.id(), id),
                            now,
                            work -> {
                                if (duty == Duty.MERGE) {
                                    work.transaction()
                                            .lock(
                                                    table.id(),
                                                    Set.of(TableLock.MERGE),
                                                    Upkeep::giveWay);
                                }
                                TableVersion current = work.transaction().table(table.id());
                                List<Part> parts = current.partition(id);
                                MergePolicy.Choice choice =
                                        parts.isEmpty() ? null : policy.choose(current, parts);
                                return choice != null
                                        && (duty == Duty.MERGE
                                                ? runClaimed(work, current, parts, choice)
                                                : run(work, current, choice));
                            });
        }
        return changed;
    }

    /// A first look, without any lock, since there is mostly nothing to do.
    private List<String> duePartitions(Duty duty, long tableId, Instant now, Policy policy) {
        List<String> due = new ArrayList<>();
        try (Transaction reading = store.begin()) {
            TableVersion table = reading.snapshot().table(tableId);
            for (List<Part> parts : table == null ? List.<List<Part>>of() : table.partitions()) {
                String id = parts.getFirst().entry().partitionId();
                if (chores.attempt(
                        new Chore(duty, tableId, id),
                        now,
                        _ -> policy.choose(requireNonNull(table), parts) != null)) {
                    due.add(id);
                }
            }
        }
        return due;
    }

    private boolean runClaimed(
            Work work, TableVersion table, List<Part> partition, MergePolicy.Choice choice) {
        if (!claims.claim(table, partition, choice)) {
            return false;
        }
        try {
            // Another merge may have ended since this one saw the table.
            TableVersion latest = store.peek().table(table.id());
            return latest != null
                    && choice.inputs().stream()
                            .allMatch(part -> latest.part(part.entry().id()) != null)
                    && run(
                            new Work(
                                    work.transaction(),
                                    tasks,
                                    work.memory(),
                                    work.checkCancelled()),
                            table,
                            choice);
        } finally {
            claims.release(choice);
        }
    }

    private boolean run(Work work, TableVersion table, MergePolicy.Choice choice) {
        Job job = new Job(table.definition(), choice, Instant.now(), new AtomicLong());
        // A merge must not take the last of the disk from the inserts.
        if (choice.reason() != MergePolicy.Reason.FLUSH
                && store.space().free()
                        < 2 * job.bytes() + running.stream().mapToLong(Job::bytes).sum()) {
            throw new CoppiceException(
                    ErrorCode.NOT_ENOUGH_SPACE, "The disk lacks room for a merge");
        }
        running.add(job);
        try (Merge merge = new Merge(work, table, choice.inputs())) {
            List<DiskPart> _ = merge.tracking(job.rowsRead()::addAndGet).run();
            merge.commit(Chores.patience(work));
            return true;
        } finally {
            running.remove(job);
        }
    }

    /// Expired rows are marked, which needs no room on the disk, and drops at once a part that has
    /// no others.
    private boolean expire(Work work, long tableId, Instant now) {
        TableVersion table = work.transaction().table(tableId);
        Expression expired = Expiry.condition(table.schema(), now);
        if (expired == null || !Expiry.mayApply(healthy(table), expired)) {
            return false;
        }
        work.transaction().lock(tableId, TableLock.MUTATION, Chores.patience(work));
        table = work.transaction().table(tableId);
        expired = Expiry.condition(table.schema(), now);
        Matches matches =
                expired == null
                        ? new Matches(table)
                        : Matches.find(healthy(table), List.of(expired), work.checkCancelled());
        matches.mark(work.transaction());
        work.transaction().commit();
        return matches.rows() > 0;
    }

    private static TableVersion healthy(TableVersion table) {
        return table.withParts(
                table.parts().stream()
                        .filter(part -> !(part instanceof DiskPart file && file.isKnownDamaged()))
                        .toList());
    }

    private static boolean learn(Work work, long tableId) {
        work.transaction().lock(tableId, Set.of(TableLock.REWRITE), Upkeep::giveWay);
        TableVersion table = work.transaction().table(tableId);
        if (table.schema().curve() != null) {
            Curves.learn(work.transaction(), table, work.checkCancelled());
            work.transaction().commit();
        }
        return false;
    }

    private static void giveWay() {
        throw Chores.gaveWay();
    }

    /// Gives up any running work, and waits for the threads to end.
    @Override
    public void close() {
        closing.countDown();
        wakeUp.release(MERGE_THREADS);
        try {
            for (Thread thread : threads) {
                thread.join();
            }
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
