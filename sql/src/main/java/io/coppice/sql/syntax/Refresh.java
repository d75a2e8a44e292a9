package io.coppice.sql.syntax;

import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;

/// When a refreshable view runs its query: `REFRESH EVERY 1 DAY OFFSET 2 HOUR`.
///
/// @param aligned whether it is EVERY, which goes by the calendar in UTC, and not AFTER, which
///   counts from the last run
/// @param months with `seconds`, the period
/// @param appends whether the rows are added, and do not replace the old ones
public record Refresh(
        boolean aligned, long months, long seconds, long offsetSeconds, boolean appends) {
    /// 1970 began on a Thursday, and weeks begin on Mondays.
    private static final long FIRST_MONDAY = 4 * 86_400;

    /// The first time after a run at which another is due.
    public Instant next(Instant last) {
        if (!aligned) {
            return last.atOffset(ZoneOffset.UTC)
                    .plusMonths(months)
                    .plusSeconds(seconds)
                    .toInstant();
        }
        Instant shifted = last.minusSeconds(offsetSeconds);
        if (months > 0) {
            LocalDate day = LocalDate.ofInstant(shifted, ZoneOffset.UTC);
            long passed = ChronoUnit.MONTHS.between(LocalDate.EPOCH, day);
            return LocalDate.EPOCH
                    .plusMonths((passed / months + 1) * months)
                    .atStartOfDay()
                    .toInstant(ZoneOffset.UTC)
                    .plusSeconds(offsetSeconds);
        }
        long origin = seconds % (7 * 86_400) == 0 ? FIRST_MONDAY : 0;
        return Instant.ofEpochSecond(
                (Math.floorDiv(shifted.getEpochSecond() - origin, seconds) + 1) * seconds
                        + origin
                        + offsetSeconds);
    }

    /// The clause, as canonical text.
    @Override
    public String toString() {
        return (aligned ? "REFRESH EVERY" : "REFRESH AFTER")
                + (months > 0 ? " " + months + " MONTH" : "")
                + words(seconds)
                + (offsetSeconds > 0 ? " OFFSET" + words(offsetSeconds) : "")
                + (appends ? " APPEND" : "");
    }

    private static String words(long count) {
        return count == 0
                ? ""
                : count % 86_400 == 0
                        ? " " + count / 86_400 + " DAY"
                        : count % 3600 == 0
                                ? " " + count / 3600 + " HOUR"
                                : count % 60 == 0
                                        ? " " + count / 60 + " MINUTE"
                                        : " " + count + " SECOND";
    }
}
