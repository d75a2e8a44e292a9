package io.coppice.core.text;

import io.coppice.core.time.Civil;
import io.coppice.core.time.ZoneOffsets;

/// Reads a whole byte range as a date or a timestamp. A method answers whether the text was valid,
/// and leaves the result in the parser, so one parser serves one thread.
public final class TimeParser {
    private static final int NO_OFFSET = Integer.MIN_VALUE;

    private final NumberParser numbers = new NumberParser();
    private boolean signedYears;
    private long value;
    private long day;
    private int position;
    private int secondOfDay;
    private int nanosecond;
    private int offset;

    /// A parser of texts whose year has a sign and four to six digits, and of no others.
    public static TimeParser ofSignedYears() {
        TimeParser parser = new TimeParser();
        parser.signedYears = true;
        return parser;
    }

    /// The last epoch day, or count of ticks.
    public long value() {
        return value;
    }

    /// The fraction of a second in the last timestamp, whole, whatever scale was asked for.
    public int nanosecond() {
        return nanosecond;
    }

    /// `2024-01-31`, `2024/1/31`, `2024.01.31` or `20240131`. A valid time of day may follow, and
    /// is dropped.
    public boolean date(byte[] text, int from, int to) {
        boolean valid;
        if (!signedYears
                && to - from == 8
                && text[from] != '-'
                && numbers.signed(text, from, to, 0, 99_999_999)) {
            int digits = (int) numbers.value();
            valid = setDay(digits / 10_000, digits / 100 % 100, digits % 100);
        } else {
            valid = readDay(text, from, to) && readTime(text, to);
        }
        value = day;
        return valid;
    }

    /// An instant in units of `10^-scale` seconds; a finer fraction is cut off. The text is a date
    /// with an optional time (after a space or `T`) and an optional `Z`, `+08`, `+0800` or
    /// `+08:00`, or else Unix seconds. Without an offset it is read on the zone's clocks.
    public boolean timestamp(byte[] text, int from, int to, int scale, ZoneOffsets zone) {
        if (!signedYears && !startsWithYear(text, from, to)) {
            nanosecond = 0;
            if (!numbers.decimal(text, from, to, 19, scale)) {
                return false;
            }
            value = numbers.value();
            return numbers.high() == value >> 63;
        }
        if (!readDay(text, from, to) || !readTime(text, to)) {
            return false;
        }
        long local = day * Civil.SECONDS_PER_DAY + secondOfDay;
        long second = offset == NO_OFFSET ? zone.toInstant(local) : local - offset;
        long whole = second * PowersOfTen.of(scale);
        value = whole + (nanosecond == 0 ? 0 : nanosecond / PowersOfTen.of(9 - scale));
        return Math.multiplyHigh(second, PowersOfTen.of(scale)) == whole >> 63 && value >= whole;
    }

    /// Any sign may divide the fields, though one point alone would be that of a number.
    private static boolean startsWithYear(byte[] text, int from, int to) {
        byte sign = to - from < 8 ? 0 : text[from + 4];
        return sign == '-'
                || (sign > ' '
                        && !Character.isLetterOrDigit(sign)
                        && (text[from + 6] == sign || text[from + 7] == sign));
    }

    private boolean readSignedDay(byte[] text, int from, int to) {
        position = from;
        boolean negative = skip(text, to, '-');
        if (!negative && !skip(text, to, '+')) {
            return false;
        }
        int year = 0;
        while (atDigit(text, to) && position <= from + 6) {
            year = 10 * year + text[position++] - '0';
        }
        int month = position > from + 4 && skip(text, to, '-') ? field(text, to) : -1;
        return skip(text, to, '-') && setDay(negative ? -year : year, month, field(text, to));
    }

    private boolean readDay(byte[] text, int from, int to) {
        if (signedYears) {
            return readSignedDay(text, from, to);
        }
        if (!startsWithYear(text, from, to)) {
            return false;
        }
        int century = pair(text, from);
        int year = pair(text, from + 2);
        position = from + 5;
        int month = field(text, to);
        if ((century | year) < 0 || !skip(text, to, text[from + 4])) {
            return false;
        }
        return setDay(century * 100 + year, month, field(text, to));
    }

    private boolean setDay(int year, int month, int dayOfMonth) {
        if (!Civil.isValid(year, month, dayOfMonth)) {
            return false;
        }
        day = Civil.epochDay(year, month, dayOfMonth);
        return true;
    }

    private boolean readTime(byte[] text, int to) {
        secondOfDay = 0;
        nanosecond = 0;
        offset = NO_OFFSET;
        if (position == to) {
            return true;
        }
        if (!skip(text, to, ' ') && !skip(text, to, 'T')) {
            return false;
        }
        int hour = field(text, to);
        int minute = skip(text, to, ':') ? field(text, to) : -1;
        int second = skip(text, to, ':') ? field(text, to) : 0;
        if ((hour | minute | second) < 0 || hour > 23 || minute > 59 || second > 59) {
            return false;
        }
        secondOfDay = hour * 3600 + minute * 60 + second;
        if (skip(text, to, '.')) {
            int start = position;
            for (int weight = 100_000_000; atDigit(text, to); weight /= 10) {
                nanosecond += (text[position++] - '0') * weight;
            }
            if (position == start) {
                return false;
            }
        }
        return position == to || readOffset(text, to);
    }

    private boolean readOffset(byte[] text, int to) {
        skip(text, to, ' ');
        if (NumberParser.isWord(text, position, to, "z")
                || NumberParser.isWord(text, position, to, "utc")) {
            offset = 0;
            return true;
        }
        boolean west = skip(text, to, '-');
        if (!west && !skip(text, to, '+')) {
            return false;
        }
        int hours = field(text, to);
        int minutes = skip(text, to, ':') || position < to ? field(text, to) : 0;
        int seconds = skip(text, to, ':') ? field(text, to) : 0;
        offset = (hours * 3600 + minutes * 60 + seconds) * (west ? -1 : 1);
        return position == to
                && (hours | minutes | seconds) >= 0
                && hours <= 18
                && minutes <= 59
                && seconds <= 59;
    }

    private boolean skip(byte[] text, int to, int character) {
        boolean found = position < to && text[position] == character;
        position += found ? 1 : 0;
        return found;
    }

    private boolean atDigit(byte[] text, int to) {
        return position < to && text[position] >= '0' && text[position] <= '9';
    }

    /// One or two digits, or -1.
    private int field(byte[] text, int to) {
        if (!atDigit(text, to)) {
            return -1;
        }
        int first = text[position++] - '0';
        return atDigit(text, to) ? first * 10 + (text[position++] - '0') : first;
    }

    private static int pair(byte[] text, int at) {
        int tens = text[at] - '0';
        int ones = text[at + 1] - '0';
        return (tens | (9 - tens) | ones | (9 - ones)) < 0 ? -1 : tens * 10 + ones;
    }
}
