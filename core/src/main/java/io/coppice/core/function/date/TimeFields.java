package io.coppice.core.function.date;

import io.coppice.core.function.kernel.Exact;
import io.coppice.core.text.PowersOfTen;
import io.coppice.core.time.Civil;
import io.coppice.core.time.ZoneOffsets;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.VectorBuilder;
import org.jspecify.annotations.Nullable;

/// The parts of a time that have been read from a text. A part that is absent is negative.
final class TimeFields {
    static final int NO_OFFSET = Integer.MIN_VALUE;

    int year;
    int month;
    int day;
    int hour;
    int minute;
    int second;
    int nanosecond;

    /// Seconds east of UTC.
    int offset;

    @Nullable ZoneOffsets zone;

    /// Reads a row's text into cleared fields, and says whether it could.
    interface Reader {
        boolean read(byte[] text, int from, int to, TimeFields fields);
    }

    void clear() {
        year = -1;
        month = -1;
        day = -1;
        hour = -1;
        minute = 0;
        second = 0;
        nanosecond = 0;
        offset = NO_OFFSET;
        zone = null;
    }

    void setDay(long epochDay) {
        long split = Civil.split(epochDay);
        year = (int) Civil.yearOf(split);
        month = Civil.monthOf(split);
        day = Civil.dayOf(split);
    }

    /// Appends the time, unless there is no such time or the type cannot hold it.
    boolean appendTo(VectorBuilder out, ZoneOffsets usual) {
        int realMonth = month < 0 ? 1 : month;
        int realDay = day < 0 ? 1 : day;
        if (year < 0
                || year > 9999
                || !Civil.isValid(year, realMonth, realDay)
                || hour > 23
                || minute > 59
                || second > 59) {
            return false;
        }
        long local =
                Civil.epochDay(year, realMonth, realDay) * Civil.SECONDS_PER_DAY
                        + 3600L * Math.max(0, hour)
                        + 60L * minute
                        + second;
        long instant =
                offset != NO_OFFSET
                        ? local - offset
                        : (zone == null ? usual : zone).toInstant(local);
        DataType type = out.type();
        long ticks =
                Exact.saturatedSum(
                        Exact.saturatedProduct(instant, PowersOfTen.of(type.scale())),
                        nanosecond / PowersOfTen.of(9 - type.scale()));
        if (ticks < type.minValue()
                || ticks > type.maxValue()
                || instant != Math.floorDiv(ticks, PowersOfTen.of(type.scale()))) {
            return false;
        }
        out.appendLong(ticks);
        return true;
    }
}
