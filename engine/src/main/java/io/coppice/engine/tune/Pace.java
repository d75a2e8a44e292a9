package io.coppice.engine.tune;

import java.time.Duration;

/// Keeps one thread to a small share of the processor. While statements run, its work is followed
/// by pauses in proportion. On an idle server it works without pauses, but only for a minute, which
/// it earns back at the same share.
final class Pace {
    private static final double SHARE_OF_ALL_CORES = 0.06;
    private static final long LONGEST_BURST_NANOS = Duration.ofMinutes(1).toNanos();
    private static final long SHORTEST_PAUSE_NANOS = Duration.ofMillis(20).toNanos();

    // The gaps between a client's statements are not idleness.
    private static final long QUIET_NANOS = Duration.ofMillis(500).toNanos();

    private final double share;
    private long burst = LONGEST_BURST_NANOS;
    private long owed;
    private long idleFrom;
    private long lastTime;
    private long lastWorked;

    Pace(int cores, long now) {
        share = Math.min(1, SHARE_OF_ALL_CORES * cores);
        lastTime = now;
        idleFrom = now;
    }

    /// How long to pause now. All times are nanoseconds.
    ///
    /// @param worked the thread's processor time since it started
    long pause(long now, long worked, boolean busy) {
        long work = worked - lastWorked;
        burst =
                Math.min(LONGEST_BURST_NANOS, burst + (long) (share * (double) (now - lastTime)))
                        - work;
        lastTime = now;
        lastWorked = worked;
        idleFrom = busy ? now + QUIET_NANOS : idleFrom;
        owed += now - idleFrom < 0 || burst < 0 ? (long) ((double) work * (1 / share - 1)) : 0;
        long pause = owed < SHORTEST_PAUSE_NANOS ? 0 : owed;
        owed -= pause;
        return pause;
    }
}
