package io.coppice.storage.merge;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.task.Tasks;
import io.coppice.storage.part.Part;
import io.coppice.storage.table.Store;
import io.coppice.storage.table.TableVersion;
import io.coppice.storage.table.Transaction;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/// Keeps the parts of each partition few, on one thread of its own.
public final class BackgroundMerges implements AutoCloseable {
    private static final long MAX_MERGED_BYTES = 16L << 30;
    private static final Duration IDLE_CHECK = Duration.ofSeconds(5);
    private static final Duration PAUSE_AFTER_COMMIT = Duration.ofMillis(200);
    private static final Duration PAUSE_AFTER_FAILURE = Duration.ofMinutes(1);

    private final Store store;
    private final Semaphore wakeUp = new Semaphore(0);
    private final CountDownLatch closing = new CountDownLatch(1);
    private final Set<Long> stoppedTables = ConcurrentHashMap.newKeySet();
    private final Map<String, Instant> retryAfter = new ConcurrentHashMap<>();
    private volatile boolean allStopped;
    private @Nullable Thread thread;

    public BackgroundMerges(Store store) {
        this.store = store;
    }

    public void start() {
        store.onCommit(wakeUp::release);
        thread = Thread.ofPlatform().daemon().name("merges").start(this::run);
    }

    /// Stops or resumes merges of all tables.
    public void setStopped(boolean stopped) {
        allStopped = stopped;
        stoppedTables.clear();
        wakeUp.release();
    }

    /// Stops or resumes merges of one table. A running merge gives up.
    public void setStopped(long tableId, boolean stopped) {
        if (stopped) {
            stoppedTables.add(tableId);
        } else {
            stoppedTables.remove(tableId);
            wakeUp.release();
        }
    }

    /// Runs, on this thread, all merges of at most `maxBytes` that are due. A short-lived process
    /// calls it before it ends, or its inserts would pile up.
    public void settle(long maxBytes) {
        boolean merged = true;
        while (merged) {
            merged = false;
            for (Map.Entry<Long, String> partition : duePartitions(maxBytes)) {
                merged |= tryMerge(partition.getKey(), partition.getValue(), maxBytes);
            }
        }
    }

    private void run() {
        try {
            // The pause lets a burst of inserts, or the OPTIMIZE after a load, come first.
            while (!closing.await(PAUSE_AFTER_COMMIT.toMillis(), TimeUnit.MILLISECONDS)) {
                wakeUp.drainPermits();
                settle(MAX_MERGED_BYTES);
                boolean _ = wakeUp.tryAcquire(IDLE_CHECK.toMillis(), TimeUnit.MILLISECONDS);
            }
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    /// Pairs of a table's id and a partition's.
    private List<Map.Entry<Long, String>> duePartitions(long maxBytes) {
        List<Map.Entry<Long, String>> due = new ArrayList<>();
        Instant now = Instant.now();
        retryAfter.values().removeIf(now::isAfter);
        try (Transaction transaction = store.begin()) {
            for (TableVersion table : transaction.snapshot().tables()) {
                long id = table.definition().id();
                for (List<Part> parts :
                        isStopped(id) ? List.<List<Part>>of() : table.partitions()) {
                    String partition = parts.getFirst().entry().partitionId();
                    if (!retryAfter.containsKey(id + "/" + partition)
                            && !MergePolicy.choose(parts, maxBytes, now).isEmpty()) {
                        due.add(Map.entry(id, partition));
                    }
                }
            }
        }
        return due;
    }

    private boolean isStopped(long tableId) {
        return allStopped || closing.getCount() == 0 || stoppedTables.contains(tableId);
    }

    private boolean tryMerge(long tableId, String partition, long maxBytes) {
        Semaphore lock = store.rewriteLock(tableId);
        if (lock.hasQueuedThreads() || !lock.tryAcquire()) {
            return false;
        }
        Runnable giveWay =
                () -> {
                    if (isStopped(tableId) || lock.hasQueuedThreads()) {
                        throw new CoppiceException(ErrorCode.ABORTED, "The merge gave way");
                    }
                };
        try (Transaction transaction = store.begin()) {
            TableVersion table = transaction.snapshot().table(tableId);
            if (table == null) {
                return false;
            }
            List<Part> inputs =
                    MergePolicy.choose(
                            table.parts().stream()
                                    .filter(part -> part.entry().partitionId().equals(partition))
                                    .toList(),
                            maxBytes,
                            Instant.now());
            new Rewriter(transaction, table, Tasks.SERIAL, giveWay).merge(inputs);
            giveWay.run();
            transaction.commit();
            return !inputs.isEmpty();
        } catch (RuntimeException | OutOfMemoryError failure) {
            if (!(failure instanceof CoppiceException coded && coded.code() == ErrorCode.ABORTED)) {
                retryAfter.put(tableId + "/" + partition, Instant.now().plus(PAUSE_AFTER_FAILURE));
                System.getLogger(BackgroundMerges.class.getName())
                        .log(
                                System.Logger.Level.WARNING,
                                "A merge failed, and will be tried again: " + failure);
            }
            return false;
        } finally {
            lock.release();
        }
    }

    /// Gives up any running merge, and waits for the thread to end.
    @Override
    public void close() {
        closing.countDown();
        wakeUp.release();
        try {
            if (thread != null) {
                thread.join();
            }
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
