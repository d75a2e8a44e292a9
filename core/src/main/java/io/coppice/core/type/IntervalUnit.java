package io.coppice.core.type;

import java.util.Locale;

/// What an interval counts.
public enum IntervalUnit {
    NANOSECOND,
    MICROSECOND,
    MILLISECOND,
    SECOND,
    MINUTE,
    HOUR,
    DAY,
    WEEK,
    MONTH,
    QUARTER,
    YEAR;

    /// The name as it ends `IntervalDay` and `toIntervalDay`.
    public String title() {
        return name().charAt(0) + name().substring(1).toLowerCase(Locale.ROOT);
    }
}
