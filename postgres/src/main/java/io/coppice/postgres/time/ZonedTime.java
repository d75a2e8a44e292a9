package io.coppice.postgres.time;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;

/// A `timetz` in one long: its microseconds from midnight in UTC, times 2^17, plus its seconds west
/// of UTC. The longs order as the values do. This is a stored format.
public final class ZonedTime {
    /// No offset reaches 16 hours.
    public static final int MOST_OFFSET = 16 * 3600 - 1;

    private static final int OFFSET_BITS = 17;

    private ZonedTime() {}

    /// Packs a time of day with its seconds east of UTC.
    public static long of(long time, long offset) {
        if (Math.abs(offset) > MOST_OFFSET) {
            throw new CoppiceException(
                    ErrorCode.DATETIME_OVERFLOW, "A time zone's offset must be less than 16 hours");
        }
        return ((time - offset * Times.SECOND) << OFFSET_BITS) - offset;
    }

    /// Seconds east of UTC.
    public static int offset(long packed) {
        return (int) -(packed << -OFFSET_BITS >> -OFFSET_BITS);
    }

    /// The time on UTC's clocks, which may lie in the day before or after.
    public static long inUtc(long packed) {
        return (packed + offset(packed)) >> OFFSET_BITS;
    }

    public static long time(long packed) {
        return inUtc(packed) + offset(packed) * Times.SECOND;
    }
}
