package io.coppice.core.bounds;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.time.Civil;
import io.coppice.core.vector.BytesVector;
import java.util.Arrays;
import java.util.regex.Pattern;

/// Tells text that is a date or a time in ISO order: `2024-03-31`, or that with `T` or a space,
/// `23:59:07`, maybe a fraction, and maybe `Z` or an offset.
///
/// Such texts **of one form**, which is the same separator and zone, order as their times do, to
/// the second.
public final class IsoTimes {
    private static final int DATE = 10;
    private static final int TIME = 19;
    private static final int MOST_FRACTION_DIGITS = 9;
    private static final Pattern ZONE = Pattern.compile("(Z|[+-](0\\d|1[0-4])(:?[0-5]\\d)?)?");

    private IsoTimes() {}

    /// Whether there are strings, and all are valid times of one form.
    public static boolean all(BytesVector strings) {
        byte[] text = strings.bytes();
        int[] offsets = strings.offsets();
        if (strings.size() == 0 || !isValid(text, offsets[0], offsets[1])) {
            return false;
        }
        int zone = zoneStart(text, offsets[0], offsets[1]);
        if (!ZONE.matcher(new String(text, zone, offsets[1] - zone, UTF_8)).matches()) {
            return false;
        }
        for (int i = 1; i < strings.size(); i++) {
            if (!isValid(text, offsets[i], offsets[i + 1]) || !sameForm(strings, 0, i)) {
                return false;
            }
        }
        return true;
    }

    /// Whether two valid times are of one form.
    public static boolean sameForm(BytesVector times, int one, int other) {
        byte[] text = times.bytes();
        int[] offsets = times.offsets();
        if (times.length(one) == DATE || times.length(other) == DATE) {
            return times.length(one) == times.length(other);
        }
        return text[offsets[one] + DATE] == text[offsets[other] + DATE]
                && Arrays.equals(
                        text,
                        zoneStart(text, offsets[one], offsets[one + 1]),
                        offsets[one + 1],
                        text,
                        zoneStart(text, offsets[other], offsets[other + 1]),
                        offsets[other + 1]);
    }

    /// Whether a valid time names its zone.
    public static boolean hasZone(byte[] time) {
        return zoneStart(time, 0, time.length) < time.length;
    }

    /// Whether so many leading bytes of every valid time of this one's form are a valid time too.
    public static boolean endsField(byte[] time, long length) {
        return length == DATE || (length == TIME && time.length >= TIME);
    }

    /// Looks at all but the zone.
    private static boolean isValid(byte[] text, int from, int to) {
        if (to - from != DATE && to - from < TIME) {
            return false;
        }
        int century = pair(text, from);
        int year = pair(text, from + 2);
        if (century < 10
                || year < 0
                || text[from + 4] != '-'
                || text[from + 7] != '-'
                || !Civil.isValid(
                        century * 100L + year, pair(text, from + 5), pair(text, from + 8))) {
            return false;
        }
        return to - from == DATE
                || ((text[from + DATE] == ' ' || text[from + DATE] == 'T')
                        && text[from + 13] == ':'
                        && text[from + 16] == ':'
                        && isBelow(pair(text, from + 11), 24)
                        && isBelow(pair(text, from + 14), 60)
                        && isBelow(pair(text, from + 17), 60));
    }

    /// A point without digits, and digits past the nanoseconds, count as the zone's, which no valid
    /// zone starts with.
    private static int zoneStart(byte[] text, int from, int to) {
        int point = Math.min(from + TIME, to);
        if (point == to || text[point] != '.') {
            return point;
        }
        int at = point + 1;
        while (at < to && at <= point + MOST_FRACTION_DIGITS && isBelow(text[at] - '0', 10)) {
            at++;
        }
        return at == point + 1 ? point : at;
    }

    /// The number that two digits spell, or -1.
    private static int pair(byte[] text, int at) {
        int tens = text[at] - '0';
        int ones = text[at + 1] - '0';
        return isBelow(tens, 10) && isBelow(ones, 10) ? tens * 10 + ones : -1;
    }

    private static boolean isBelow(int value, int limit) {
        return value >= 0 && value < limit;
    }
}
