package io.coppice.core.function.date;

import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.time.Civil;
import io.coppice.core.time.ZoneOffsets;
import java.text.ParsePosition;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.SignStyle;
import java.time.format.TextStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.IsoFields;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalField;
import java.time.temporal.TemporalQueries;
import java.util.Locale;

/// MySQL's and Joda's patterns as the JDK's formatters.
final class TimePatterns {
    private static final String MYSQL_AS_JODA =
            "a=EEE b=MMM c=M d=d D=M/d/yy e=d f=SSSSSS F=yyyy-M-d h=h H=H i=m I=h j=D k=H l=h m=M M=MMMM p=a r=h:m_a R=H:m s=s S=s T=H:m:s W=EEEE y=yy Y=yyyy z=Z";

    private TimePatterns() {}

    /// For reading only.
    static DateTimeFormatter ofMySql(CallSite call, String pattern) {

        DateTimeFormatterBuilder builder = new DateTimeFormatterBuilder().parseCaseInsensitive();
        for (int at = 0; at < pattern.length(); at++) {
            char next = pattern.charAt(at);
            if (next != '%') {
                builder.appendLiteral(next);
                continue;
            }
            char code = ++at < pattern.length() ? pattern.charAt(at) : ' ';
            int found = MYSQL_AS_JODA.indexOf(code + "=");
            if (code == '%' || code == 'n' || code == 't') {
                builder.appendLiteral(code == '%' ? '%' : code == 'n' ? '\n' : '\t');
            } else if (found < 0 || code == ' ') {
                throw call.badArgument("it cannot read %" + code);
            } else {
                if (code == 'e' || code == 'k' || code == 'l') {
                    builder.optionalStart().appendLiteral(' ').optionalEnd();
                }
                int last = MYSQL_AS_JODA.indexOf(' ', found);
                append(
                        call,
                        MYSQL_AS_JODA
                                .substring(found + 2, last < 0 ? MYSQL_AS_JODA.length() : last)
                                .replace('_', ' '),
                        true,
                        builder);
            }
        }
        return builder.toFormatter(Locale.US);
    }

    static DateTimeFormatter ofJoda(CallSite call, String pattern, boolean reads) {
        DateTimeFormatterBuilder builder = new DateTimeFormatterBuilder().parseCaseInsensitive();
        append(call, pattern, reads, builder);
        return builder.toFormatter(Locale.US);
    }

    private static void append(
            CallSite call, String pattern, boolean reads, DateTimeFormatterBuilder builder) {
        boolean quoted = false;
        for (int at = 0; at < pattern.length(); ) {
            char letter = pattern.charAt(at);
            int count = 1;
            if (pattern.startsWith("''", at)) {
                builder.appendLiteral('\'');
                count = 2;
            } else if (letter == '\'') {
                quoted = !quoted;
            } else if (quoted || letter > 'z' || !Character.isLetter(letter)) {
                builder.appendLiteral(letter);
            } else {
                while (at + count < pattern.length() && pattern.charAt(at + count) == letter) {
                    count++;
                }
                field(call, letter, Math.min(count, 18), reads, builder);
            }
            at += count;
        }
        if (quoted) {
            throw call.badArgument("a quote in the format is not closed");
        }
    }

    private static void field(
            CallSite call,
            char letter,
            int count,
            boolean reads,
            DateTimeFormatterBuilder builder) {
        TextStyle style = count > 3 ? TextStyle.FULL : TextStyle.SHORT;
        switch (letter) {
            case 'E' -> builder.appendText(ChronoField.DAY_OF_WEEK, style);
            case 'a' -> builder.appendText(ChronoField.AMPM_OF_DAY);
            case 'G' -> builder.appendText(ChronoField.ERA, style);
            case 'S' ->
                    builder.appendFraction(
                                    ChronoField.NANO_OF_SECOND,
                                    reads ? 0 : Math.min(9, count),
                                    Math.min(9, count),
                                    false)
                            .appendLiteral("0".repeat(reads ? 0 : Math.max(0, count - 9)));
            case 'Z' ->
                    builder.appendOffset(
                            count == 1 ? "+HHMM" : "+HH:MM", count == 1 ? "+0000" : "+00:00");
            case 'z' -> builder.appendZoneId();
            default -> {
                TemporalField field = number(call, letter, reads);
                boolean isYear = "yYx".indexOf(letter) >= 0;
                if (letter == 'M' && count > 2) {
                    builder.appendText(field, style);
                } else if (isYear && count == 2) {
                    builder.appendValueReduced(field, 2, 2, 1970);
                } else if (reads) {
                    // The empty section keeps the JDK from reading greedily before a number of
                    // fixed width.
                    builder.optionalStart()
                            .optionalEnd()
                            .appendValue(
                                    field,
                                    1,
                                    Math.max(count, isYear ? 4 : letter == 'D' ? 3 : 2),
                                    SignStyle.NOT_NEGATIVE);
                } else {
                    builder.appendValue(field, count, 19, SignStyle.NORMAL);
                }
            }
        }
    }

    private static TemporalField number(CallSite call, char letter, boolean reads) {
        return switch (letter) {
            case 'y', 'Y' -> ChronoField.YEAR;
            case 'M' -> ChronoField.MONTH_OF_YEAR;
            case 'd' -> ChronoField.DAY_OF_MONTH;
            case 'D' -> ChronoField.DAY_OF_YEAR;
            case 'H' -> ChronoField.HOUR_OF_DAY;
            case 'k' -> ChronoField.CLOCK_HOUR_OF_DAY;
            case 'h' -> ChronoField.CLOCK_HOUR_OF_AMPM;
            case 'K' -> ChronoField.HOUR_OF_AMPM;
            case 'm' -> ChronoField.MINUTE_OF_HOUR;
            case 's' -> ChronoField.SECOND_OF_MINUTE;
            default -> {
                if (reads || "xwe".indexOf(letter) < 0) {
                    throw call.badArgument(
                            "the format cannot have the letter " + letter + " outside quotes");
                }
                yield letter == 'x'
                        ? IsoFields.WEEK_BASED_YEAR
                        : letter == 'w'
                                ? IsoFields.WEEK_OF_WEEK_BASED_YEAR
                                : ChronoField.DAY_OF_WEEK;
            }
        };
    }

    /// An absent year is 1970.
    static boolean read(DateTimeFormatter format, String text, TimeFields time) {
        ParsePosition place = new ParsePosition(0);
        TemporalAccessor read = format.parseUnresolved(text, place);
        if (read == null || place.getIndex() < text.length()) {
            return false;
        }
        for (ChronoField field : ChronoField.values()) {
            if (read.isSupported(field) && !field.range().isValidValue(read.getLong(field))) {
                return false;
            }
        }
        time.year = get(read, ChronoField.YEAR, 1970);
        time.month = get(read, ChronoField.MONTH_OF_YEAR, 1);
        time.day = get(read, ChronoField.DAY_OF_MONTH, 1);
        if (read.isSupported(ChronoField.DAY_OF_YEAR)) {
            int year = time.year;
            time.setDay(Civil.epochDay(year, 1, 1) + get(read, ChronoField.DAY_OF_YEAR, 1) - 1);
            if (time.year != year) {
                return false;
            }
        }
        int inHalf =
                get(
                                read,
                                ChronoField.HOUR_OF_AMPM,
                                get(read, ChronoField.CLOCK_HOUR_OF_AMPM, 0) % 12)
                        + 12 * get(read, ChronoField.AMPM_OF_DAY, 0);
        time.hour =
                get(
                        read,
                        ChronoField.HOUR_OF_DAY,
                        get(read, ChronoField.CLOCK_HOUR_OF_DAY, inHalf) % 24);
        time.minute = get(read, ChronoField.MINUTE_OF_HOUR, 0);
        time.second = get(read, ChronoField.SECOND_OF_MINUTE, 0);
        time.nanosecond = get(read, ChronoField.NANO_OF_SECOND, 0);
        time.offset = get(read, ChronoField.OFFSET_SECONDS, TimeFields.NO_OFFSET);
        ZoneId zone = read.query(TemporalQueries.zoneId());
        time.zone = zone == null ? null : ZoneOffsets.of(zone);
        return true;
    }

    private static int get(TemporalAccessor read, ChronoField field, int absent) {
        return read.isSupported(field) ? (int) read.getLong(field) : absent;
    }
}
