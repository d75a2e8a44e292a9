package io.coppice.postgres.time;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.time.Civil;
import io.coppice.core.time.ZoneOffsets;
import java.time.Instant;
import java.time.ZoneId;

/// Reads dates, times and timestamps in all of PostgreSQL's forms, for one thread. The form that
/// PostgreSQL prints is read here with no allocation, and any other by [WrittenTime].
public final class DateTimeParser {
    private static final int NO_OFFSET = Integer.MIN_VALUE;

    private final ZoneOffsets session;
    private final long now;
    private long day;
    private long time;
    private int offset;

    /// @param now the epoch where there is no clock to read, so that `today` is refused
    public DateTimeParser(ZoneId session, Instant now) {
        this.session = ZoneOffsets.of(session);
        this.now = Times.micros(now);
    }

    static CoppiceException invalid(String type, String text) {
        return new CoppiceException(
                ErrorCode.CANNOT_PARSE_DATETIME,
                "Invalid input syntax for type " + type + ": " + shown(text));
    }

    static String shown(String text) {
        return '"' + (text.length() > 200 ? text.substring(0, 200) + "..." : text) + '"';
    }

    private WrittenTime written(String type, byte[] text, int from, int to) {
        return new WrittenTime(type, new String(text, from, to - from, UTF_8), session, now);
    }

    public long date(byte[] text, int from, int to) {
        return isPlain(text, from, to) ? day : written("date", text, from, to).date();
    }

    /// Any zone in the text is ignored.
    public long timestamp(byte[] text, int from, int to) {
        return isPlain(text, from, to)
                ? day * Times.DAY + time
                : written("timestamp", text, from, to).timestamp(false);
    }

    public long instant(byte[] text, int from, int to) {
        if (!isPlain(text, from, to)) {
            return written("timestamp with time zone", text, from, to).timestamp(true);
        }
        long local = day * Times.DAY + time;
        return offset == NO_OFFSET
                ? Zones.toInstant(session, local)
                : local - offset * Times.SECOND;
    }

    public long time(byte[] text, int from, int to) {
        return clock(text, from, to) == to
                ? time
                : written("time", text, from, to).timeOfDay(false);
    }

    /// A [ZonedTime].
    public long zonedTime(byte[] text, int from, int to) {
        return written("time with time zone", text, from, to).timeOfDay(true);
    }

    /// Reads `2024-01-31`, which ` 22:00:00.25` and then `+01`, `+05:30` or `Z` may follow.
    private boolean isPlain(byte[] text, int from, int to) {
        if (to - from < 10 || text[from + 4] != '-' || text[from + 7] != '-') {
            return false;
        }
        int year = 100 * pair(text, from, 99) + pair(text, from + 2, 99);
        int month = pair(text, from + 5, 12);
        int dayOfMonth = pair(text, from + 8, 31);
        if (year < 1 || !Civil.isValid(year, month, dayOfMonth)) {
            return false;
        }
        day = Civil.epochDay(year, month, dayOfMonth);
        time = 0;
        offset = NO_OFFSET;
        int at = from + 10;
        if (at < to) {
            at = text[at] == ' ' || text[at] == 'T' ? clock(text, at + 1, to) : -1;
        }
        if (at < 0 || at == to) {
            return at == to;
        }
        if (to - at != 3 && (to - at != 6 || text[at + 3] != ':')) {
            offset = 0;
            return text[at] == 'Z' && at + 1 == to;
        }
        int minutes = 60 * pair(text, at + 1, 15) + (to - at == 6 ? pair(text, at + 4, 59) : 0);
        offset = (text[at] == '-' ? -60 : 60) * minutes;
        return minutes >= 0 && (text[at] == '-' || text[at] == '+');
    }

    /// Reads `22:00:00` and up to six digits more, and gives where they end, or -1.
    private int clock(byte[] text, int from, int to) {
        if (to - from < 8 || text[from + 2] != ':' || text[from + 5] != ':') {
            return -1;
        }
        time =
                pair(text, from, 23) * Times.HOUR
                        + pair(text, from + 3, 59) * Times.MINUTE
                        + pair(text, from + 6, 59) * Times.SECOND;
        int at = from + 8;
        if (at < to && text[at] == '.') {
            at++;
            for (long unit = Times.SECOND / 10;
                    unit > 0 && at < to && text[at] >= '0' && text[at] <= '9';
                    unit /= 10) {
                time += (text[at++] - '0') * unit;
            }
        }
        return time < 0 ? -1 : at;
    }

    /// Two digits up to a limit, or else a number so low that any sum of fields with it is
    /// negative.
    private static int pair(byte[] text, int at, int most) {
        int tens = text[at] - '0';
        int ones = text[at + 1] - '0';
        return (tens | (9 - tens) | ones | (9 - ones)) < 0 || tens * 10 + ones > most
                ? -1_000_000
                : tens * 10 + ones;
    }
}
