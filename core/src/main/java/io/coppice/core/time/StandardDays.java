package io.coppice.core.time;

/// The days that the standard's `date` and `timestamp` hold, counted from 1970.
///
/// Each infinity is stored as a day of its own beyond the finite ones, and in a timestamp as that
/// day's midnight in UTC. So it orders, skips and changes its precision as any value does, and no
/// difference of two timestamps overflows.
public final class StandardDays {
    /// 24 November 4714 BC, the first Julian day.
    public static final long FIRST = -2_440_588;

    /// The day after the last, which is in the year 199999.
    public static final long END = Civil.epochDay(200_000, 1, 1);

    public static final long MINUS_INFINITY = -2_500_000;
    public static final long INFINITY = 73_000_000;

    private StandardDays() {}

    /// A change of time zone may take a finite value a little past the first or the last day.
    public static boolean isFinite(long day) {
        return day > MINUS_INFINITY && day < INFINITY;
    }
}
