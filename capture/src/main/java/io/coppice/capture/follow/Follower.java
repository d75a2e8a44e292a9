package io.coppice.capture.follow;

import io.coppice.capture.copy.Threads;
import io.coppice.capture.source.Connections;
import io.coppice.capture.source.Lsn;
import io.coppice.capture.source.SourceException;
import io.coppice.capture.state.CaptureState;
import io.coppice.capture.state.Coverage;
import io.coppice.capture.state.Definition;
import io.coppice.capture.state.FollowedTable;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.engine.schedule.Scheduler;
import io.coppice.storage.table.Transaction;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;

/// The threads of one capture. It connects again whenever the stream breaks, and stops for good
/// only at a gap.
public final class Follower implements AutoCloseable {
    private static final long FIRST_BACKOFF_MILLIS = 100;
    private static final long LONGEST_BACKOFF_MILLIS = 5000;
    private static final long MONITOR_MILLIS = 1000;
    private static final long WAIT_NANOS = 5_000_000;
    private static final int FAILURES_BEFORE_GIVING_UP = 8;

    private final Capture capture;
    private final Connections connections;
    private final Health health = new Health();
    private final Observations observations = new Observations();
    private final Monitor monitor;
    private final CountDownLatch closing = new CountDownLatch(1);
    private final List<Thread> threads = new ArrayList<>();

    private interface Loop {
        void run() throws InterruptedException;
    }

    public Follower(Capture capture) {
        this.capture = capture;
        connections = new Connections(capture.url());
        monitor = new Monitor(capture, connections, observations, health);
        start(
                "capture-monitor",
                () -> {
                    do {
                        monitor.tick();
                    } while (!closing.await(MONITOR_MILLIS, TimeUnit.MILLISECONDS));
                });
        if (capture.definition().mode() == Definition.Mode.RUNNING) {
            start("capture-apply", this::follow);
        }
    }

    private void start(String name, Loop loop) {
        threads.add(
                Thread.ofPlatform()
                        .daemon()
                        .name(name)
                        .stackSize(Scheduler.STACK_BYTES)
                        .start(() -> {
                            try {
                                loop.run();
                            } catch (InterruptedException interrupted) {
                                Thread.currentThread().interrupt();
                            }
                        }));
    }

    public Health health() {
        return health;
    }

    private void follow() throws InterruptedException {
        long backoff = 0;
        while (!closing.await(backoff, TimeUnit.MILLISECONDS)) {
            try {
                if (!followOnce()) {
                    return;
                }
            } catch (RuntimeException | Error failure) {
                backoff =
                        health.streamTrouble == null
                                ? FIRST_BACKOFF_MILLIS
                                : Math.min(2 * backoff, LONGEST_BACKOFF_MILLIS);
                health.streamTrouble = Health.troubleOf(failure);
            }
        }
    }

    /// Returns whether to go on.
    private boolean followOnce() throws InterruptedException {
        try {
            Streaming.run(capture, observations, health, connections)
                    .ifPresent(gap ->
                            edit((state, transaction) ->
                                    CaptureState.save(
                                            transaction,
                                            capture.name(),
                                            state.definition()
                                                    .in(
                                                            Definition.Mode.STOPPED,
                                                            gap
                                                                    + ". The changes after "
                                                                    + Lsn.text(
                                                                            state.checkpoint()
                                                                                    .position())
                                                                    + ", at "
                                                                    + Coverage.text(
                                                                            state.checkpoint()
                                                                                    .time())
                                                                    + ", are missing. To copy the tables again and keep their history, run ALTER CAPTURE "
                                                                    + capture.name()
                                                                    + " RESYNC"))));
            return false;
        } catch (TableFailure failure) {
            edit((state, transaction) ->
                    CaptureState.save(
                            transaction,
                            capture.name(),
                            state.table(failure.table())
                                    .orElseThrow(() -> failure)
                                    .lostAt(
                                            state.checkpoint().time() + 1,
                                            String.valueOf(failure.getMessage()))));
            return true;
        }
    }

    private void edit(BiConsumer<CaptureState, Transaction> change) {
        try (Transaction transaction = capture.services().store().begin()) {
            change.accept(
                    CaptureState.of(transaction.snapshot(), capture.name()).orElseThrow(),
                    transaction);
            transaction.commit();
        }
    }

    /// Waits until the stream has passed all that the source has committed, and with `copies` until
    /// no table awaits one.
    ///
    /// @return false if this follower was closed first
    public boolean catchUp(boolean copies, Runnable checkAlive) {
        long urgedAt = System.nanoTime();
        health.urgedAt = urgedAt;
        capture.read(CaptureState::definition).checkRunning(capture.name());
        Set<Long> failures = new HashSet<>();
        try {
            for (long mark = monitor.mark();
                    !connections.isClosed();
                    LockSupport.parkNanos(WAIT_NANOS)) {
                checkAlive.run();
                capture.read(CaptureState::definition).checkRunning(capture.name());
                Health.Trouble trouble = health.streamTrouble;
                if (trouble != null
                        && failures.add(trouble.at())
                        && failures.size() >= FAILURES_BEFORE_GIVING_UP) {
                    throw trouble.failure();
                }
                if (!observations.includes(mark) && (!copies || areCopied(urgedAt))) {
                    monitor.refresh();
                    return true;
                }
            }
        } catch (SourceException failure) {
            if (!connections.isClosed()) {
                throw failure;
            }
        }
        return false;
    }

    private boolean areCopied(long urgedAt) {
        if (!health.copying.isEmpty()) {
            return false;
        }
        List<String> failures = new ArrayList<>();
        for (FollowedTable table : capture.read(CaptureState::tables)) {
            Optional<Health.Trouble> trouble =
                    health.trouble(table).filter(failure -> failure.at() - urgedAt > 0);
            if (table.awaitsCopy() && trouble.isEmpty()) {
                return false;
            }
            trouble.ifPresent(failure ->
                    failures.add(table.source().name() + ": " + failure.failure().getMessage()));
        }
        if (!failures.isEmpty()) {
            throw new CoppiceException(
                    ErrorCode.POSTGRESQL_REPLICATION_INTERNAL_ERROR,
                    "The capture "
                            + capture.name()
                            + " has caught up, but for "
                            + String.join("; ", failures)
                            + ". Mend that, or leave the table out with ALTER CAPTURE ... DROP TABLE");
        }
        return true;
    }

    @Override
    public void close() {
        closing.countDown();
        connections.close();
        threads.forEach(Threads::join);
    }
}
