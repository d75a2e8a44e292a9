package io.coppice.storage.upkeep;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.io.Waits;
import io.coppice.storage.merge.Work;
import io.coppice.storage.table.CommitRequirements;
import io.coppice.storage.table.Store;
import io.coppice.storage.table.TableLock;
import io.coppice.storage.table.Transaction;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.function.Predicate;

/// Runs each piece of background work in a transaction of its own, and knows which must wait.
final class Chores {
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

    private final Store store;
    private final Moves moves;
    private final CountDownLatch closing;
    private final Map<Chore, Instant> notBefore = new ConcurrentHashMap<>();

    enum Duty {
        FLUSH,
        MERGE,
        EXPIRE,
        LEARN,
        MOVE,
        SWEEP,
        ARCHIVE,
        PURGE
    }

    record Chore(Duty duty, long tableId, String partitionId) {}

    Chores(Store store, Moves moves, CountDownLatch closing) {
        this.store = store;
        this.moves = moves;
        this.closing = closing;
    }

    /// Has a chore wait at least until some time.
    void postpone(Chore chore, Instant until) {
        notBefore.merge(chore, until, (one, other) -> one.isAfter(other) ? one : other);
    }

    /// Forgets the waits that are over.
    void tidy(Instant now) {
        notBefore.values().removeIf(now::isAfter);
    }

    static Runnable patience(Work work) {
        Instant deadline = Instant.now().plus(LONGEST_WAIT);
        return () -> {
            work.checkCancelled().run();
            if (Instant.now().isAfter(deadline)) {
                throw gaveWay();
            }
        };
    }

    static CoppiceException gaveWay() {
        return new CoppiceException(ErrorCode.ABORTED, "The work gave way");
    }

    boolean isStopped(Duty duty, long tableId) {
        return closing.getCount() == 0
                || switch (duty) {
                    case SWEEP, PURGE -> false;
                    case FLUSH, ARCHIVE -> store.peek().table(tableId) == null;
                    case MOVE -> store.peek().table(tableId) == null || moves.areStopped(tableId);
                    case MERGE, EXPIRE, LEARN ->
                            store.peek().table(tableId) == null || store.mergesStopped(tableId);
                };
    }

    boolean isDue(Chore chore, Instant now) {
        return !now.isBefore(notBefore.getOrDefault(chore, now));
    }

    /// Runs a chore in a transaction of its own, and tells whether it changed something. After a
    /// failure, the chore waits a while.
    boolean attempt(Chore chore, Instant now, Predicate<Work> task) {
        if (chore.duty != Duty.EXPIRE && !isDue(chore, now)) {
            return false;
        }
        Runnable checkCancelled =
                () -> {
                    if (isStopped(chore.duty, chore.tableId)
                            || (chore.duty == Duty.MERGE
                                    && store.isWanted(chore.tableId, TableLock.REWRITE))) {
                        throw gaveWay();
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

    static void warn(Throwable failure) {
        System.getLogger(Upkeep.class.getName())
                .log(
                        System.Logger.Level.WARNING,
                        "Background work on a table failed, and will be tried again: " + failure);
    }
}
