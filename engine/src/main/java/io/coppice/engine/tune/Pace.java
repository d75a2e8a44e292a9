package io.coppice.engine.tune;

import java.time.Duration;

/// Keeps background work to a small share of the processor. While statements run, each piece of
/// work is followed by a pause in proportion. An idle server works without pauses, but only for a
/// minute, which it earns back at the same share.
final class Pace {
    private static final double SHARE_OF_ALL_CORES = 0.07;
    private static final long LONGEST_BURST_NANOS = Duration.ofMinutes(1).toNanos();

    private final double share;
    private long burstNanos = LONGEST_BURST_NANOS;
    private long last;

    Pace(int cores, long now) {
        share = Math.min(1, SHARE_OF_ALL_CORES * cores);
        last = now;
    }

    /// The nanoseconds to pause after working from `start` to `now`.
    long pauseAfter(long start, long now, boolean busy) {
        long worked = now - start;
        burstNanos =
                Math.min(LONGEST_BURST_NANOS, burstNanos + (long) (share * (double) (now - last)))
                        - worked;
        last = now;
        return busy || burstNanos < 0 ? (long) ((double) worked * (1 / share - 1)) : 0;
    }
}
