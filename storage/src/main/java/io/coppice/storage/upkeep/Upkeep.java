package io.coppice.storage.upkeep;

import static java.util.Objects.requireNonNull;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Expression;
import io.coppice.core.task.Tasks;
import io.coppice.io.Waits;
import io.coppice.storage.clustering.Curves;
import io.coppice.storage.history.Archiver;
import io.coppice.storage.history.DroppedTables;
import io.coppice.storage.merge.Expiry;
import io.coppice.storage.merge.Matches;
import io.coppice.storage.merge.Merge;
import io.coppice.storage.merge.MergePolicy;
import io.coppice.storage.merge.Rewriter;
import io.coppice.storage.merge.Work;
import io.coppice.storage.part.DiskPart;
import io.coppice.storage.part.Part;
import io.coppice.storage.table.CommitRequirements;
import io.coppice.storage.table.Snapshot;
import io.coppice.storage.table.Store;
import io.coppice.storage.table.TableLock;
import io.coppice.storage.table.TableVersion;
import io.coppice.storage.table.Transaction;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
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
    private static final Duration PURGE_CHECK = Duration.ofMillis(250);
    private static final Duration MOVE_CHECK = Duration.ofSeconds(5);
    private static final Duration PAUSE_AFTER_FAILURE = Duration.ofMinutes(1);
    private static final Duration PAUSE_FOR_OTHERS = Duration.ofSeconds(2);
    private static final Duration PAUSE_FOR_REPLICAS = Duration.ofSeconds(10);
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(10);

    /// Failures that pass by themselves, and are reported elsewhere.
    private static final Set<ErrorCode> PASSING =
            Set.of(
                    ErrorCode.NOT_ENOUGH_SPACE,
                    ErrorCode.TABLE_IS_READ_ONLY,
                    ErrorCode.KEEPER_EXCEPTION,
                    ErrorCode.UNKNOWN_STATUS_OF_INSERT);

    /// Beyond so many small files in a partition, each more delays an insert by a millisecond, up
    /// to a second.
    private static final int SMALL_FILES_BEFORE_DELAY = 150;

    private static final long SMALL_FILE_ROWS = 1 << 17;

    private final Store store;
    private final Tasks tasks;
    private final Moves moves;
    private final Claims claims = new Claims();
    private final Semaphore wakeUp = new Semaphore(0);
    private final CountDownLatch closing = new CountDownLatch(1);
    private final Map<Chore, Instant> notBefore = new ConcurrentHashMap<>();
    private final Set<Job> running = ConcurrentHashMap.newKeySet();
    private final List<Thread> threads = new CopyOnWriteArrayList<>();

    private volatile Runnable afterPurge = () -> {};

    private enum Duty {
        FLUSH,
        MERGE,
        EXPIRE,
        LEARN,
        MOVE,
        SWEEP,
        ARCHIVE,
        PURGE
    }

    private record Chore(Duty duty, long tableId, String partitionId) {}

    /// With no help for its merges.
    public Upkeep(Store store) {
        this(store, Tasks.SERIAL);
    }

    public Upkeep(Store store, Tasks tasks) {
        this.store = store;
        this.tasks = tasks;
        this.moves = new Moves(store);
    }

    /// Says what tidies up after dropped tables have been given up.
    public void afterPurge(Runnable tidying) {
        afterPurge = tidying;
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
                                repeat(MERGE_CHECK, () -> move(Long.MAX_VALUE, Instant.now()))));
        threads.add(
                Thread.ofPlatform()
                        .daemon()
                        .name("history")
                        .start(() ->
                                repeat(
                                        ARCHIVE_CHECK,
                                        () -> archive(Long.MAX_VALUE, Instant.now()))));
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
                    warn(failure);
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
        archive(maxBytes, now);
        move(maxBytes, now);
    }

    private void archive(long maxBytes, Instant now) {
        for (TableVersion table : store.peek().unorderedTables()) {
            if (table.past() != null) {
                boolean _ = archive(table.id(), now, archiver -> archiver.expire(now));
                boolean changed = true;
                while (changed) {
                    changed =
                            archive(
                                    table.id(),
                                    now,
                                    archiver ->
                                            archiver.archive(
                                                    Math.min(maxBytes, store.space().free() / 4)));
                }
            }
        }
    }

    private boolean archive(long tableId, Instant now, Predicate<Archiver> step) {
        return attempt(
                new Chore(Duty.ARCHIVE, tableId, ""),
                now,
                work -> {
                    TableVersion table = work.transaction().table(tableId);
                    boolean changed = table.past() != null && step.test(new Archiver(work, table));
                    work.transaction().commit();
                    return changed;
                });
    }

    private void purge(Instant now) {
        Chore chore = new Chore(Duty.PURGE, 0, "");
        if (isDue(chore, now) && !store.peek().dropped().isEmpty()) {
            notBefore.remove(chore);
            boolean _ =
                    attempt(
                            chore,
                            now,
                            work -> {
                                boolean any =
                                        !DroppedTables.giveUp(work.transaction(), now).isEmpty();
                                work.transaction().commit();
                                if (any) {
                                    afterPurge.run();
                                }
                                return any;
                            });
            notBefore.putIfAbsent(chore, now.plus(PURGE_CHECK));
        }
    }

    /// A part waits until its rows are quiet and no merge wants it, so that it is sent only once.
    private void move(long maxBytes, Instant now) {
        if (store.cold().disks().isEmpty()) {
            return;
        }
        for (TableVersion table : store.peek().unorderedTables()) {
            Chore chore = new Chore(Duty.MOVE, table.id(), "");
            if (!table.parts().isEmpty() && !moves.areStopped(table.id()) && isDue(chore, now)) {
                Map<Long, String> due = new LinkedHashMap<>();
                boolean _ =
                        attempt(
                                chore,
                                now,
                                work -> {
                                    TableVersion current = work.transaction().table(table.id());
                                    moves.due(current, now, work.checkCancelled())
                                            .forEach((part, disk) -> {
                                                if (part.entry().bytes() <= maxBytes
                                                        && MergePolicy.isQuiet(part, now)
                                                        && !awaitsMerge(current, part, now)) {
                                                    due.put(part.entry().id(), disk);
                                                }
                                            });
                                    return false;
                                });
                // Each in a transaction of its own, so that no files are kept alive for long.
                due.forEach((id, disk) ->
                        attempt(
                                chore,
                                now,
                                work -> {
                                    if (work.transaction().table(table.id()).part(id)
                                            instanceof DiskPart part) {
                                        store.cold().move(part, disk, work.checkCancelled());
                                    }
                                    return false;
                                }));
                notBefore.merge(
                        chore,
                        now.plus(MOVE_CHECK),
                        (later, soon) -> later.isAfter(soon) ? later : soon);
            }
        }
        boolean _ =
                attempt(
                        new Chore(Duty.SWEEP, 0, ""),
                        now,
                        work -> {
                            work.transaction().close();
                            store.sweep(work.checkCancelled());
                            return false;
                        });
    }

    private boolean awaitsMerge(TableVersion table, DiskPart part, Instant now) {
        MergePolicy.Choice choice =
                threads.isEmpty()
                                || store.mergesStopped(table.id())
                                || store.space().free() < 4 * part.entry().bytes()
                        ? null
                        : MergePolicy.choose(
                                table,
                                table.partition(part.entry().partitionId()),
                                MAX_MERGED_BYTES,
                                now);
        return choice != null
                && choice.inputs().contains(part)
                && isDue(new Chore(Duty.MERGE, table.id(), part.entry().partitionId()), now);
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
        purge(now);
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
        notBefore.values().removeIf(now::isAfter);
        boolean changed = false;
        for (TableVersion table : store.peek().unorderedTables()) {
            boolean replicated = table.definition().isReplicated();
            if (isStopped(Duty.MERGE, table.id())
                    || table.parts().isEmpty()
                    || (replicated && !store.replication().leads(table.id()))) {
                continue;
            }
            Chore expiry = new Chore(Duty.EXPIRE, table.id(), "");
            boolean expires = table.schema().expiry() != null && isDue(expiry, now);
            boolean learns =
                    Curves.isDue(table.schema(), table.liveRows())
                            && !requireNonNull(table.schema().clustering()).suspended();
            // These would make the running merges give way, so they wait, and no other starts.
            if ((expires || learns || replicated) && claims.hasAny(table.id())) {
                continue;
            }
            if (expires) {
                notBefore.put(expiry, now.plus(EXPIRY_CHECK));
                changed |= attempt(expiry, now, work -> expire(work, table.id(), now));
            }
            if (learns) {
                changed |=
                        attempt(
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
                    attempt(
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
                if (attempt(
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
            merge.commit(patience(work));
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
        work.transaction().lock(tableId, TableLock.MUTATION, patience(work));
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

    private static Runnable patience(Work work) {
        Instant deadline = Instant.now().plus(LONGEST_WAIT);
        return () -> {
            work.checkCancelled().run();
            if (Instant.now().isAfter(deadline)) {
                giveWay();
            }
        };
    }

    private static void giveWay() {
        throw new CoppiceException(ErrorCode.ABORTED, "The work gave way");
    }

    private boolean isStopped(Duty duty, long tableId) {
        return closing.getCount() == 0
                || switch (duty) {
                    case SWEEP, PURGE -> false;
                    case FLUSH, ARCHIVE -> store.peek().table(tableId) == null;
                    case MOVE -> store.peek().table(tableId) == null || moves.areStopped(tableId);
                    case MERGE, EXPIRE, LEARN ->
                            store.peek().table(tableId) == null || store.mergesStopped(tableId);
                };
    }

    private boolean isDue(Chore chore, Instant now) {
        return !now.isBefore(notBefore.getOrDefault(chore, now));
    }

    /// Runs a chore in a transaction of its own, and tells whether it changed something. After a
    /// failure, the chore waits a while.
    private boolean attempt(Chore chore, Instant now, Predicate<Work> task) {
        if (chore.duty != Duty.EXPIRE && !isDue(chore, now)) {
            return false;
        }
        Runnable checkCancelled =
                () -> {
                    if (isStopped(chore.duty, chore.tableId)
                            || (chore.duty == Duty.MERGE
                                    && store.isWanted(chore.tableId, TableLock.REWRITE))) {
                        giveWay();
                    }
                };
        try (Transaction transaction = store.begin()) {
            transaction.demand(CommitRequirements.background(checkCancelled));
            return Waits.during(
                    checkCancelled, () -> task.test(Work.serial(transaction, checkCancelled)));
        } catch (RuntimeException | OutOfMemoryError failure) {
            ErrorCode code =
                    failure instanceof CoppiceException coded
                            ? coded.code()
                            : ErrorCode.LOGICAL_ERROR;
            if (PASSING.contains(code)) {
                notBefore.put(chore, now.plus(PAUSE_FOR_OTHERS));
            } else if (code == ErrorCode.TOO_FEW_LIVE_REPLICAS
                    || code == ErrorCode.NO_REPLICA_HAS_PART) {
                notBefore.put(chore, Instant.now().plus(PAUSE_FOR_REPLICAS));
            } else if (code != ErrorCode.ABORTED && code != ErrorCode.DEADLOCK_AVOIDED) {
                notBefore.put(chore, now.plus(PAUSE_AFTER_FAILURE));
                warn(failure);
            }
            return false;
        }
    }

    private static void warn(Throwable failure) {
        System.getLogger(Upkeep.class.getName())
                .log(
                        System.Logger.Level.WARNING,
                        "Background work on a table failed, and will be tried again: " + failure);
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
