package io.coppice.core.text;

import io.coppice.core.time.Civil;
import io.coppice.core.time.ZoneOffsets;

/// Prints dates as `2024-01-31` and timestamps as `2024-01-31 22:00:00.250`.
public final class TimePrinter {
    private TimePrinter() {}

    public static void date(TextBuffer out, long epochDay) {
        long split = Civil.split(epochDay);
        year(out, Civil.yearOf(split));
        twoFields(out, '-', Civil.monthOf(split), Civil.dayOf(split));
    }

    /// A year of at least four digits.
    public static void year(TextBuffer out, long year) {
        if (year < 0) {
            out.append('-');
        }
        long magnitude = Math.abs(year);
        NumberPrinter.padded(
                out, magnitude, magnitude < 10_000 ? 4 : NumberPrinter.digitCount(magnitude));
    }

    public static void time(TextBuffer out, int secondOfDay) {
        NumberPrinter.padded(out, secondOfDay / 3600, 2);
        twoFields(out, ':', secondOfDay / 60 % 60, secondOfDay % 60);
    }

    /// An instant, counted in units of `10^-scale` seconds, as the zone's clocks show it.
    public static void timestamp(TextBuffer out, long ticks, int scale, ZoneOffsets zone) {
        long perSecond = PowersOfTen.of(scale);
        long second = scale == 0 ? ticks : Math.floorDiv(ticks, perSecond);
        long local = zone.toLocal(second);
        date(out, Civil.dayOfSecond(local));
        time(out.append(' '), Civil.secondOfDay(local));
        if (scale > 0) {
            NumberPrinter.padded(out.append('.'), ticks - second * perSecond, scale);
        }
    }

    private static void twoFields(TextBuffer out, char separator, int first, int second) {
        byte[] bytes = out.reserve(6);
        int position = out.size();
        bytes[position] = (byte) separator;
        NumberPrinter.pair(bytes, position + 1, first);
        bytes[position + 3] = (byte) separator;
        NumberPrinter.pair(bytes, position + 4, second);
        out.resize(position + 6);
    }
}
