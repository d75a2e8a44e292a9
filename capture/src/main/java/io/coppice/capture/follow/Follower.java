package io.coppice.capture.follow;

import io.coppice.capture.copy.Threads;
import io.coppice.capture.source.Connections;
import io.coppice.capture.source.SourceException;
import io.coppice.capture.state.CaptureState;
import io.coppice.capture.state.Definition;
import io.coppice.capture.state.FollowedTable;
import io.coppice.capture.stream.StreamException;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.engine.schedule.Scheduler;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/// The threads of one capture. It connects again whenever the stream breaks, and stops for good
/// only at a gap.
public final class Follower implements AutoCloseable {
    private static final long FIRST_BACKOFF_MILLIS = 100;
    private static final long LONGEST_BACKOFF_MILLIS = 5000;
    private static final long MONITOR_MILLIS = 1000;
    private static final long WAIT_NANOS = 5_000_000;
    private static final long URGE_NANOS = 200_000_000;
    private static final int FAILURES_BEFORE_GIVING_UP = 8;
    private static final int FAILURES_BEFORE_SKIPPING = 6;

    /// What a value that is too large for this process causes.
    private static final Set<ErrorCode> TOO_LARGE =
            Set.of(
                    ErrorCode.MEMORY_LIMIT_EXCEEDED,
                    ErrorCode.TOO_LARGE_STRING_SIZE,
                    ErrorCode.TOO_LARGE_ARRAY_SIZE);

    private final Connections connections;
    private final BiConsumer<Follower, String> skipAhead;
    private final CaptureHealth health = new CaptureHealth();
    private final Observations observations = new Observations();
    private final CountDownLatch closing = new CountDownLatch(1);
    private final Semaphore urges = new Semaphore(0);
    private final Queue<Thread> threads = new ConcurrentLinkedQueue<>();
    private volatile Capture capture;
    private volatile @Nullable Monitor monitor;
    private volatile long urgedAt = System.nanoTime() - URGE_NANOS;

    private interface Loop {
        void run() throws InterruptedException;
    }

    /// @param skipAhead is told why the stream cannot be read, and has the capture go on from a new
    ///   copy. It must not wait for this follower's threads.
    public Follower(Capture capture, BiConsumer<Follower, String> skipAhead) {
        this.capture = capture;
        this.skipAhead = skipAhead;
        connections = new Connections(capture.url());
        start("capture-monitor", this::watch);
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

    private void watch() throws InterruptedException {
        while (!renew()) {
            if (closing.await(MONITOR_MILLIS, TimeUnit.MILLISECONDS)) {
                return;
            }
        }
        Monitor own = new Monitor(capture, connections, observations, health);
        own.tick(false);
        monitor = own;
        if (capture.definition().mode() == Definition.Mode.RUNNING) {
            start("capture-apply", this::follow);
        }
        for (boolean urged = awaitUrge(); closing.getCount() > 0; urged = awaitUrge()) {
            own.tick(urged);
        }
    }

    private boolean awaitUrge() throws InterruptedException {
        return urges.tryAcquire(MONITOR_MILLIS, TimeUnit.MILLISECONDS);
    }

    private boolean renew() {
        try {
            capture = Renewal.run(capture, connections);
            health.streamTrouble = null;
            return true;
        } catch (RuntimeException failure) {
            health.streamTrouble = CaptureHealth.troubleOf(failure);
            return false;
        }
    }

    /// Asks for a mark on the source, so that the past becomes final up to now. It does not wait.
    public void urge() {
        if (System.nanoTime() - urgedAt >= URGE_NANOS && urges.availablePermits() == 0) {
            urgedAt = System.nanoTime();
            urges.release();
        }
    }

    public CaptureHealth health() {
        return health;
    }

    private void follow() throws InterruptedException {
        long backoff = 0;
        int unreadable = 0;
        while (!closing.await(backoff, TimeUnit.MILLISECONDS)) {
            try {
                if (!followOnce()) {
                    return;
                }
            } catch (RuntimeException | Error thrown) {
                boolean first = health.streamTrouble == null;
                CaptureHealth.Trouble trouble = CaptureHealth.troubleOf(thrown);
                CoppiceException failure = trouble.failure();
                health.streamTrouble = trouble;
                backoff =
                        first
                                ? FIRST_BACKOFF_MILLIS
                                : Math.min(2 * backoff, LONGEST_BACKOFF_MILLIS);
                unreadable =
                        failure instanceof StreamException || TOO_LARGE.contains(failure.code())
                                ? (first ? 1 : unreadable + 1)
                                : 0;
                if (unreadable == FAILURES_BEFORE_SKIPPING) {
                    skipAhead.accept(this, failure.getMessage());
                    return;
                }
            }
        }
    }

    /// Returns whether to go on.
    private boolean followOnce() throws InterruptedException {
        try {
            Streaming.run(capture, observations, health, connections, null)
                    .ifPresent(gap -> gap.stop(capture));
            return false;
        } catch (TableFailure failure) {
            failure.loseTable(capture);
            return true;
        }
    }

    /// Waits until the stream has passed all that the source has committed, and with `copies` until
    /// no table awaits one.
    ///
    /// @return false if this follower was closed first, or the source went over to another log
    public boolean catchUp(boolean copies, Runnable checkAlive) {
        long began = System.nanoTime();
        health.urgedAt = began;
        int generation = observations.generation();
        Set<Long> failures = new HashSet<>();
        try {
            for (long mark = 0; !connections.isClosed(); pause(began)) {
                checkAlive.run();
                capture.read(CaptureState::definition).checkRunning(capture.name());
                CaptureHealth.Trouble trouble = health.streamTrouble;
                if (trouble != null
                        && failures.add(trouble.at())
                        && failures.size() >= FAILURES_BEFORE_GIVING_UP) {
                    throw trouble.failure();
                }
                Monitor own = monitor;
                if (own == null) {
                    continue;
                }
                mark = mark == 0 ? own.mark() : mark;
                boolean passed = !observations.includes(mark);
                if (generation != observations.generation()) {
                    return false;
                }
                if (passed && (!copies || areCopied(began))) {
                    own.refresh();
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

    /// A long wait looks less often, and so leaves the cores to the stream that it waits for.
    private static void pause(long began) {
        LockSupport.parkNanos(
                Math.clamp((System.nanoTime() - began) / 50, WAIT_NANOS, 10 * WAIT_NANOS));
    }

    private boolean areCopied(long since) {
        if (!health.copying.isEmpty()) {
            return false;
        }
        List<String> failures = new ArrayList<>();
        for (FollowedTable table : capture.read(CaptureState::tables)) {
            Optional<CaptureHealth.Trouble> trouble =
                    health.trouble(table).filter(failure -> failure.at() - since > 0);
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
        urges.release();
        // The first thread starts the second.
        for (Thread thread = threads.poll(); thread != null; thread = threads.poll()) {
            Threads.join(thread);
        }
    }
}
