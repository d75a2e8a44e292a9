package io.coppice.postgres.time;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.function.kernel.Exact;
import io.coppice.core.text.NumberPrinter;
import io.coppice.core.text.PowersOfTen;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.text.TimePrinter;
import io.coppice.core.time.Civil;
import io.coppice.core.time.StandardDays;
import io.coppice.core.time.ZoneOffsets;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Dates, timestamps and times of day. A date counts days from 1970, and the others microseconds,
/// from 1970 or from midnight. [StandardDays] has the range and the infinities.
public final class Times {
    public static final long SECOND = 1_000_000;
    public static final long MINUTE = 60 * SECOND;
    public static final long HOUR = 60 * MINUTE;
    public static final long DAY = 24 * HOUR;

    public static final long MINUS_INFINITY = StandardDays.MINUS_INFINITY * DAY;
    public static final long INFINITY = StandardDays.INFINITY * DAY;

    /// PostgreSQL counts from the first of January 2000.
    public static final int DAY_OF_2000 = 10_957;

    /// In English, and in lower case.
    public static final List<String> MONTHS =
            List.of(
                    "january",
                    "february",
                    "march",
                    "april",
                    "may",
                    "june",
                    "july",
                    "august",
                    "september",
                    "october",
                    "november",
                    "december");

    public static final List<String> WEEKDAYS =
            List.of("sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday");

    private static final long FIRST = StandardDays.FIRST * DAY;
    private static final long END = StandardDays.END * DAY;

    private Times() {}

    public static boolean isFinite(long timestamp) {
        return timestamp > MINUS_INFINITY && timestamp < INFINITY;
    }

    public static long micros(Instant instant) {
        return instant.getEpochSecond() * SECOND + instant.getNano() / 1000;
    }

    public static long day(long timestamp) {
        return Math.floorDiv(timestamp, DAY);
    }

    public static long timeOfDay(long timestamp) {
        return Math.floorMod(timestamp, DAY);
    }

    public static long checked(long timestamp) {
        if (timestamp < FIRST || timestamp >= END) {
            throw outOfRange("timestamp");
        }
        return timestamp;
    }

    public static long checkedDay(long day) {
        if (day < StandardDays.FIRST || day >= StandardDays.END) {
            throw outOfRange("date");
        }
        return day;
    }

    /// A time after a day's midnight. It may lie a little outside the range, as a local time can.
    public static long at(long day, long time) {
        if (day < StandardDays.FIRST - 1 || day > StandardDays.END) {
            throw outOfRange("timestamp");
        }
        return Exact.saturatedSum(day * DAY, time);
    }

    public static CoppiceException outOfRange(String type) {
        return new CoppiceException(
                ErrorCode.DATETIME_OVERFLOW,
                "The " + type + " is out of range, which is 4714 BC to the year 199999");
    }

    /// Rounds to some digits of a second, with a half away from zero.
    public static long rounded(long micros, int digits) {
        long unit = PowersOfTen.of(6 - digits);
        return Math.addExact(micros, micros < 0 ? -unit / 2 : unit / 2) / unit * unit;
    }

    /// A timestamp in units of `10^-digits` seconds. A half rounds away from the year 2000.
    public static long ticks(long timestamp, int digits) {
        long origin = DAY_OF_2000 * DAY;
        return digits == 6
                ? timestamp
                : (rounded(timestamp - origin, digits) + origin) / PowersOfTen.of(6 - digits);
    }

    /// The year as people count it, without its era: the year 0 is 1 BC.
    public static long yearOfEra(long year) {
        return year > 0 ? year : 1 - year;
    }

    public static void printDate(long day, TextBuffer out) {
        if (StandardDays.isFinite(day)) {
            printEra(printDay(day, out), out);
        } else {
            out.append(day < 0 ? "-infinity" : "infinity");
        }
    }

    /// Prints a timestamp, on the clocks of a zone and with their offset if there is one.
    public static void printTimestamp(long timestamp, @Nullable ZoneOffsets zone, TextBuffer out) {
        if (!isFinite(timestamp)) {
            out.append(timestamp < 0 ? "-infinity" : "infinity");
            return;
        }
        int offset = zone == null ? 0 : Zones.offsetAt(zone, timestamp);
        long local = timestamp + offset * SECOND;
        long year = printDay(day(local), out);
        printTime(timeOfDay(local), out.append(' '));
        if (zone != null) {
            printOffset(offset, out);
        }
        printEra(year, out);
    }

    private static long printDay(long day, TextBuffer out) {
        long split = Civil.split(day);
        TimePrinter.year(out, yearOfEra(Civil.yearOf(split)));
        NumberPrinter.padded(out.append('-'), Civil.monthOf(split), 2);
        NumberPrinter.padded(out.append('-'), Civil.dayOf(split), 2);
        return Civil.yearOf(split);
    }

    private static void printEra(long year, TextBuffer out) {
        if (year <= 0) {
            out.append(" BC");
        }
    }

    /// Prints a length of time, without its sign, as `04:05:06.7`.
    public static void printTime(long micros, TextBuffer out) {
        long seconds = Math.abs(micros / SECOND);
        long fraction = Math.abs(micros % SECOND);
        NumberPrinter.padded(
                out, seconds / 3600, Math.max(2, NumberPrinter.digitCount(seconds / 3600)));
        NumberPrinter.padded(out.append(':'), seconds / 60 % 60, 2);
        NumberPrinter.padded(out.append(':'), seconds % 60, 2);
        if (fraction != 0) {
            int digits = 6;
            for (; fraction % 10 == 0; fraction /= 10) {
                digits--;
            }
            NumberPrinter.padded(out.append('.'), fraction, digits);
        }
    }

    /// Prints seconds east of UTC, as `+02` or `-03:30`.
    public static void printOffset(int offset, TextBuffer out) {
        int size = Math.abs(offset);
        NumberPrinter.padded(out.append(offset < 0 ? '-' : '+'), size / 3600, 2);
        if (size % 3600 != 0) {
            NumberPrinter.padded(out.append(':'), size / 60 % 60, 2);
        }
        if (size % 60 != 0) {
            NumberPrinter.padded(out.append(':'), size % 60, 2);
        }
    }
}
