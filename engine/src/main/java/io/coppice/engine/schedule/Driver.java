package io.coppice.engine.schedule;

import io.coppice.io.Waits;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// Runs one pipeline: takes morsels from its source, and pushes them through on one thread or
/// several.
///
/// When a morsel fails, the earlier ones still finish, and the earliest failure is the one that is
/// thrown. So the outcome is that of a single thread: a LIMIT that is met before a bad row hides
/// it.
final class Driver<M> {
    private static final long SPIN_NANOS = 50_000;

    private final QueryContext context;
    private final Supplier<@Nullable M> morsels;
    private final Supplier<MorselReader<M>> readers;
    private final Supplier<Sink> sinks;
    private final int morselsBeforeHelp;
    private final long run;
    private final Object source = new Object();
    private final List<Worker> workers = new ArrayList<>();
    private long taken;
    private volatile boolean exhausted;
    private int helpers;
    private int sleepers;
    // The least number of any morsel in hand.
    private volatile long earliest = Worker.BETWEEN_MORSELS;
    private @Nullable Throwable failure;
    private volatile long failedSequence = Long.MAX_VALUE;

    /// Unwinds a morsel that comes after a failed one.
    private static final class Overtaken extends RuntimeException {
        Overtaken() {
            super(null, null, false, false);
        }
    }

    Driver(
            QueryContext context,
            Supplier<@Nullable M> morsels,
            Supplier<MorselReader<M>> readers,
            Supplier<Sink> sinks,
            int morselsBeforeHelp) {
        this.context = context;
        this.morsels = morsels;
        this.readers = readers;
        this.sinks = sinks;
        this.morselsBeforeHelp = morselsBeforeHelp;
        this.run = context.nextRun();
    }

    void run() {
        work();
        synchronized (this) {
            // A helper that has not begun by now finds the source exhausted, and touches nothing.
            workers.forEach(worker -> worker.ticket.wake());
            await(workers::isEmpty);
            if (failure instanceof Error error) {
                throw error;
            }
            if (failure != null) {
                throw (RuntimeException) failure;
            }
        }
    }

    private void help() {
        Waits.during(context::checkAlive, this::work);
    }

    private void work() {
        Worker worker =
                new Worker(this, context.scheduler().borrowScratch(), run, context.newTicket());
        synchronized (this) {
            workers.add(worker);
        }
        try {
            MorselReader<M> reader = null;
            Sink sink = null;
            for (M morsel = take(worker); morsel != null; morsel = take(worker)) {
                if (reader == null || sink == null) {
                    reader = readers.get();
                    sink = sinks.get();
                }
                reader.read(morsel, worker, sink);
                worker.scratch().release(0);
            }
        } catch (RuntimeException | Error thrown) {
            fail(worker, thrown);
        } finally {
            worker.ticket.close();
            context.scheduler().giveBack(worker.scratch());
            synchronized (this) {
                workers.remove(worker);
                announce();
            }
        }
    }

    private @Nullable M take(Worker worker) {
        assign(worker, Worker.BETWEEN_MORSELS);
        if (!exhausted && context.needsSlot()) {
            worker.ticket.await(() -> exhausted || context.isCancelled());
        }
        synchronized (source) {
            if (exhausted) {
                return null;
            }
            long sequence = taken++;
            assign(worker, sequence);
            worker.setPosition(sequence);
            // Set first, so that a source that throws is not asked again.
            exhausted = true;
            context.checkAlive();
            M morsel = morsels.get();
            exhausted = morsel == null || failedSequence != Long.MAX_VALUE;
            if (!exhausted
                    && sequence >= morselsBeforeHelp
                    && helpers < context.threads() - 1
                    && context.scheduler().tryHelp(this::help)) {
                helpers++;
            }
            return exhausted ? null : morsel;
        }
    }

    private synchronized void assign(Worker worker, long sequence) {
        worker.sequence = sequence;
        announce();
    }

    private void announce() {
        long least = Worker.BETWEEN_MORSELS;
        for (Worker worker : workers) {
            least = Math.min(least, worker.sequence);
        }
        earliest = least;
        if (sleepers > 0) {
            notifyAll();
        }
    }

    private synchronized void fail(Worker worker, Throwable thrown) {
        exhausted = true;
        if (failure == null || worker.sequence < failedSequence) {
            failure = thrown;
            failedSequence = worker.sequence;
        }
    }

    boolean hasTurn(Worker worker) {
        return earliest >= worker.sequence;
    }

    void awaitTurn(Worker worker) {
        // A turn mostly comes sooner than a thread can be put to sleep and woken.
        for (long start = System.nanoTime();
                earliest < worker.sequence && System.nanoTime() - start < SPIN_NANOS; ) {
            Thread.onSpinWait();
        }
        synchronized (this) {
            await(() -> earliest >= worker.sequence);
        }
        checkAlive(worker);
    }

    void checkAlive(Worker worker) {
        if (failedSequence < worker.sequence) {
            throw new Overtaken();
        }
        context.checkAlive();
    }

    /// Waits, with the monitor held. An interrupt cancels the query, but its threads are still
    /// waited for.
    private void await(BooleanSupplier condition) {
        if (!condition.getAsBoolean()) {
            context.scheduler()
                    .whileIdle(() -> {
                        while (!condition.getAsBoolean()) {
                            sleepers++;
                            try {
                                wait();
                            } catch (InterruptedException interrupted) {
                                context.cancel();
                            } finally {
                                sleepers--;
                            }
                        }
                    });
        }
    }
}
