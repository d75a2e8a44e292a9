package io.coppice.cli.server;

import io.coppice.engine.querylog.Processes;
import java.util.concurrent.locks.LockSupport;

/// Holds the warm-up back while a user's statement runs, so that the first ones have the cores and
/// the JIT to themselves. It does so for a few seconds in all, since a busy server needs the
/// warm-up too.
final class GivingWay implements Runnable {
    private static final long PAUSE_NANOS = 10_000_000;
    private static final int MOST_PAUSES = 500;

    private final Processes processes;
    private int pauses;

    GivingWay(Processes processes) {
        this.processes = processes;
    }

    @Override
    public void run() {
        for (; pauses < MOST_PAUSES && !processes.all().isEmpty(); pauses++) {
            LockSupport.parkNanos(PAUSE_NANOS);
        }
    }
}
