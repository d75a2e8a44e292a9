package io.coppice.core.function.date;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.coppice.core.text.PowersOfTen;
import io.coppice.core.time.Civil;
import java.util.List;
import java.util.Locale;

/// Reads a time in any of the usual forms: `Fri, 05 Jan 2024 10:00:00 GMT`, `05/Jan/2024:10:00:00
/// +0100`, `5.1.24 3:04 PM`, `2024-01-05T10:00Z`, `20240105` or Unix seconds. It needs a year.
final class LooseTimes implements TimeFields.Reader {
    private static final List<String> MONTHS =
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
    private static final List<String> WEEKDAYS =
            List.of("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday");

    private final boolean monthFirst;
    private TimeFields time = new TimeFields();
    private byte[] text = new byte[0];
    private int at;
    private int end;

    /// The hours that AM or PM adds, or -1.
    private int half;

    LooseTimes(boolean monthFirst) {
        this.monthFirst = monthFirst;
    }

    @Override
    public boolean read(byte[] bytes, int from, int to, TimeFields fields) {
        text = bytes;
        at = from;
        end = to;
        time = fields;
        half = -1;
        while (at < end) {
            int next = peek(0);
            boolean read =
                    isDigit(next)
                            ? number()
                            : (next == '+' || next == '-')
                                    ? signed()
                                    : (next == '.' && time.hour >= 0)
                                            ? fraction()
                                            : isLetter(next) ? word() : skip(" ,\t\0");
            if (!read) {
                return false;
            }
        }
        time.hour =
                half >= 0 && time.hour >= 0 && time.hour <= 12 ? time.hour % 12 + half : time.hour;
        return true;
    }

    private int peek(int ahead) {
        return at + ahead < end ? text[at + ahead] : -1;
    }

    private static boolean isDigit(int next) {
        return next >= '0' && next <= '9';
    }

    private static boolean isLetter(int next) {
        return (next | 32) >= 'a' && (next | 32) <= 'z';
    }

    private boolean skip(String any) {
        boolean found = at < end && any.indexOf(peek(0)) >= 0;
        at += found ? 1 : 0;
        return found;
    }

    private int digits() {
        int count = 0;
        while (isDigit(peek(count))) {
            count++;
        }
        return count;
    }

    private int take(int count) {
        int value = 0;
        for (int i = 0; i < count; i++) {
            value = 10 * value + text[at++] - '0';
        }
        return value;
    }

    /// A number of one or two digits, or else one that no field takes.
    private int small() {
        int count = digits();
        return count == 1 || count == 2 ? take(count) : 99;
    }

    private boolean number() {
        int count = digits();
        boolean hasYear = time.year >= 0;
        if (!hasYear && time.hour < 0 && (count == 9 || count == 10 || count == 13)) {
            return unixTime(count);
        }
        if (!hasYear && (count == 8 || count == 14 || (count == 6 && time.month < 0))) {
            time.year = take(4);
            time.month = take(2);
            time.day = count > 6 ? take(2) : time.day;
            return count != 14 || compactClock(6);
        }
        if (count == 6 || (count == 4 && hasYear)) {
            return compactClock(count);
        }
        if (count == 4) {
            return fromYear();
        }
        if (count > 2) {
            return false;
        }
        int value = take(count);
        if (peek(0) == ':') {
            return clock(value);
        }
        if (time.day < 0 && skip("/.-")) {
            return fromDay(value);
        }
        int blank = peek(0) == ' ' ? 1 : 0;
        boolean beforeHalf =
                ((peek(blank) | 32) == 'a' || (peek(blank) | 32) == 'p')
                        && (peek(blank + 1) | 32) == 'm';
        if (time.day >= 0 || beforeHalf) {
            return clock(value);
        }
        time.day = value;
        return true;
    }

    private boolean unixTime(int count) {
        long seconds = 10L * take(Math.min(count, 10) - 1) + take(1);
        time.nanosecond = count == 13 ? 1_000_000 * take(3) : 0;
        time.setDay(Civil.dayOfSecond(seconds));
        time.hour = Civil.secondOfDay(seconds) / 3600;
        time.minute = Civil.secondOfDay(seconds) / 60 % 60;
        time.second = Civil.secondOfDay(seconds) % 60;
        time.offset = 0;
        return peek(0) == '.' ? fraction() && at == end : at == end;
    }

    private boolean fromYear() {
        time.year = take(4);
        if (time.month >= 0 || !skip("-/.")) {
            return true;
        }
        time.month = isLetter(peek(0)) ? month(letters()) : digits() == 4 ? take(2) : small();
        if (time.day < 0 && (skip("-/.") || digits() > 0)) {
            time.day = small();
        }
        return true;
    }

    private boolean fromDay(int first) {
        if (time.month >= 0) {
            return false;
        }
        boolean named = isLetter(peek(0));
        int other = named ? month(letters()) : small();
        boolean swapped = !named && (monthFirst ? first <= 12 : other > 12);
        time.day = swapped ? other : first;
        time.month = swapped ? first : other;
        if (time.year >= 0 || !skip("/.-")) {
            return true;
        }
        int count = digits();
        if (count != 2 && count != 4) {
            return false;
        }
        time.year = take(count);
        time.year += count == 4 ? 0 : time.year >= 70 ? 1900 : 2000;
        // The logs of web servers go on with a colon.
        at += peek(0) == ':' ? 1 : 0;
        return true;
    }

    private boolean clock(int hour) {
        boolean first = time.hour < 0;
        time.hour = hour;
        if (skip(":")) {
            time.minute = small();
            time.second = skip(":") ? small() : 0;
        }
        return first;
    }

    private boolean compactClock(int count) {
        boolean first = time.hour < 0;
        time.hour = take(2);
        time.minute = take(2);
        time.second = count == 6 ? take(2) : 0;
        return first;
    }

    private boolean fraction() {
        at++;
        int count = digits();
        int kept = Math.min(9, count);
        time.nanosecond = take(kept) * (int) PowersOfTen.of(9 - kept);
        at += count - kept;
        return true;
    }

    private boolean signed() {
        int sign = text[at++] == '-' ? -1 : 1;
        int count = digits();
        if (time.hour < 0 && time.day >= 0 && (count == 6 || (sign < 0 && peek(count) == ':'))) {
            return count == 6 ? compactClock(6) : clock(small());
        }
        if (count < 1 || count > 4) {
            return false;
        }
        int hours = take(count > 2 ? count - 2 : count);
        int minutes = count > 2 ? take(2) : skip(":") ? small() : 0;
        time.offset = sign * (3600 * hours + 60 * minutes);
        return hours < 24 && minutes < 60;
    }

    private String letters() {
        int from = at;
        while (isLetter(peek(0))) {
            at++;
        }
        return new String(text, from, at - from, ISO_8859_1).toLowerCase(Locale.ROOT);
    }

    /// From 1, or 0 for a word that starts no name.
    private static int among(List<String> names, String word) {
        for (int i = 0; i < names.size() && word.length() >= 3; i++) {
            if (names.get(i).startsWith(word)) {
                return i + 1;
            }
        }
        return 0;
    }

    private static int month(String word) {
        return among(MONTHS, word);
    }

    private boolean word() {
        boolean afterDigit = time.day >= 0;
        String word = letters();
        switch (word) {
            case "t" -> {
                return time.hour < 0;
            }
            case "st", "nd", "rd", "th" -> {
                return afterDigit;
            }
            case "am", "pm" -> half = word.equals("am") ? 0 : 12;
            case "z", "utc", "gmt" -> time.offset = 0;
            case "msk", "msd" -> time.offset = word.equals("msk") ? 3 * 3600 : 4 * 3600;
            default -> {
                if (among(WEEKDAYS, word) > 0) {
                    return true;
                }
                boolean first = time.month < 0;
                time.month = month(word);
                return first;
            }
        }
        return true;
    }
}
