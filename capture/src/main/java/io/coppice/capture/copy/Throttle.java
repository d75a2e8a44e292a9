package io.coppice.capture.copy;

import java.util.concurrent.locks.LockSupport;

/// Holds some threads to a number of bytes a second between them.
final class Throttle {
    private static final long LONGEST_NAP_NANOS = 50_000_000;

    private final long bytesPerSecond;
    private long freeAt = System.nanoTime();

    /// @param bytesPerSecond 0 for no limit
    Throttle(long bytesPerSecond) {
        this.bytesPerSecond = bytesPerSecond;
    }

    void take(long bytes, Runnable checkAlive) {
        if (bytesPerSecond == 0) {
            return;
        }
        long until;
        synchronized (this) {
            freeAt =
                    Math.max(freeAt, System.nanoTime() - LONGEST_NAP_NANOS)
                            + bytes * 1_000_000_000 / bytesPerSecond;
            until = freeAt;
        }
        for (long left = until - System.nanoTime(); left > 0; left = until - System.nanoTime()) {
            checkAlive.run();
            LockSupport.parkNanos(Math.min(left, LONGEST_NAP_NANOS));
        }
    }
}
