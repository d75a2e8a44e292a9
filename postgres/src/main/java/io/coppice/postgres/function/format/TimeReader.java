package io.coppice.postgres.function.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.text.PowersOfTen;
import io.coppice.core.time.Civil;
import io.coppice.core.time.StandardDays;
import io.coppice.core.time.ZoneOffsets;
import io.coppice.postgres.time.Times;
import io.coppice.postgres.time.Zones;
import io.coppice.postgres.type.TextReader;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/// Reads one date or timestamp by a picture. It is as lenient as PostgreSQL: blanks and separators
/// need not match, and the text may end before the picture or go on after it.
final class TimeReader {
    private static final Set<TimeCode> ISO =
            EnumSet.of(TimeCode.ISO_YEAR, TimeCode.IW, TimeCode.ID, TimeCode.IDDD);
    private static final Set<TimeCode> GREGORIAN =
            EnumSet.of(
                    TimeCode.YEAR,
                    TimeCode.COMMA_YEAR,
                    TimeCode.MM,
                    TimeCode.MONTH,
                    TimeCode.MON,
                    TimeCode.RM,
                    TimeCode.DD,
                    TimeCode.DDD,
                    TimeCode.D,
                    TimeCode.W,
                    TimeCode.WW);
    private static final int LONGEST_ABBREVIATION = 6;

    private final List<TimePicture.Node> nodes;
    private final String text;

    /// Each field under its main code. A zero counts as not given.
    private final Map<TimeCode, Long> fields = new EnumMap<>(TimeCode.class);

    private ZoneOffsets zone;
    private int at;

    /// How many more characters the text has had than the picture, since the last field.
    private int spare;

    private boolean fixed;
    private boolean iso;
    private boolean gregorian;
    private boolean twelveHours;
    private int yearDigits;
    private int fractionDigits = 6;
    private int offsetSign;

    TimeReader(TimePicture picture, String text, ZoneOffsets session) {
        nodes = picture.nodes();
        this.text = text;
        zone = session;
        for (int i = 0; i < nodes.size() && at < text.length(); i++) {
            read(i);
        }
    }

    private CoppiceException invalid(String cause) {
        return new CoppiceException(
                ErrorCode.CANNOT_PARSE_DATETIME,
                "Cannot read "
                        + TextReader.shown(text.getBytes(UTF_8), 0, text.getBytes(UTF_8).length)
                        + " by its picture: "
                        + cause);
    }

    private void requireInRange(boolean inRange) {
        if (!inRange) {
            throw new CoppiceException(
                    ErrorCode.DATETIME_OVERFLOW, invalid("a field is out of range").getMessage());
        }
    }

    private char next() {
        return at < text.length() ? text.charAt(at) : 0;
    }

    private int skipBlanks() {
        int start = at;
        while (next() <= ' ' && TextReader.isBlank((byte) next())) {
            at++;
        }
        return at - start;
    }

    private void skipCharacter() {
        at += at < text.length() ? Character.charCount(text.codePointAt(at)) : 0;
    }

    private void read(int place) {
        TimePicture.Node node = nodes.get(place);
        fixed |= node.code() == TimeCode.FX;
        spare += !fixed && (node.isField() || place == 0) ? skipBlanks() : 0;
        if (node.isField()) {
            iso |= ISO.contains(node.code());
            gregorian |= GREGORIAN.contains(node.code());
            if (iso && gregorian) {
                throw invalid("it mixes ISO weeks with the usual calendar");
            }
            field(node, place);
            for (int i = 0;
                    i < node.ordinal().length() && node.digits() > 0 && node.code() != TimeCode.TZM;
                    i++) {
                skipCharacter();
            }
            spare = fixed ? 0 : skipBlanks();
        } else if (fixed
                || (node.code() == TimeCode.SEPARATOR
                        ? TimePicture.isSeparator(next())
                        : spare <= 0)) {
            skipCharacter();
        } else {
            spare--;
        }
    }

    private long get(TimeCode code) {
        return fields.getOrDefault(code, 0L);
    }

    private void set(TimeCode code, long value) {
        if (get(code) != 0 && get(code) != value) {
            throw invalid("it has two values for one field");
        }
        fields.put(code, value);
    }

    private void field(TimePicture.Node node, int place) {
        TimeCode code = node.code();
        int start = at;
        twelveHours |=
                code == TimeCode.HH12
                        || code == TimeCode.MERIDIEM
                        || code == TimeCode.DOTTED_MERIDIEM;
        switch (code) {
            case FX -> {}
            case ERA, DOTTED_ERA -> set(TimeCode.ERA, word(node));
            case MERIDIEM, DOTTED_MERIDIEM -> set(TimeCode.MERIDIEM, word(node));
            case MONTH, MON, RM -> set(TimeCode.MM, word(node) + 1);
            case DAY, DY -> set(TimeCode.D, word(node) + 1);
            case ID -> set(TimeCode.D, number(place, 1) % 7 + 1);
            case HH12 -> set(TimeCode.HH24, number(place, 2));
            case IW -> set(TimeCode.WW, number(place, 2));
            case IDDD -> set(TimeCode.DDD, number(place, 3));
            case MS, US, FF -> {
                int digits = code == TimeCode.MS ? 3 : 6;
                long value = number(place, node.digits());
                set(
                        code == TimeCode.MS ? code : TimeCode.US,
                        value * PowersOfTen.of(Math.max(0, digits - (at - start))));
                fractionDigits = code == TimeCode.FF ? node.digits() : fractionDigits;
            }
            case YEAR, ISO_YEAR -> {
                long year = number(place, node.digits());
                boolean partial = node.digits() < 4 && at - start < 4;
                set(
                        TimeCode.YEAR,
                        year
                                + (!partial || year >= 1000
                                        ? 0
                                        : year < 70
                                                ? 2000
                                                : year < 100 ? 1900 : year < 520 ? 2000 : 1000));
                yearDigits = node.digits();
            }
            case COMMA_YEAR -> {
                long thousands = digits(text.length(), node);
                if (next() != ',') {
                    throw invalid("it has no value for " + node.text());
                }
                at++;
                set(TimeCode.YEAR, 1000 * thousands + digits(at + 3, node));
                yearDigits = 4;
            }
            case TZ, OF, TZH -> zone(code, place);
            case TZM -> {
                offsetSign = offsetSign == 0 ? 1 : offsetSign;
                set(code, number(place, 2));
            }
            default -> set(code, number(place, node.digits()));
        }
    }

    /// The place of the longest of a field's words that comes next.
    private int word(TimePicture.Node node) {
        List<String> words = TimeWriter.choices(node.code());
        String found =
                words.stream()
                        .filter(word -> text.regionMatches(true, at, word, 0, word.length()))
                        .max(Comparator.comparingInt(String::length))
                        .orElseThrow(() -> invalid("it has no value for " + node.text()));
        at += found.length();
        return words.indexOf(found);
    }

    /// A number takes all the digits that follow, unless the picture goes straight on to more.
    private long number(int place, int width) {
        TimePicture.Node node = nodes.get(place);
        TimePicture.Node after = place + 1 < nodes.size() ? nodes.get(place + 1) : null;
        boolean crowded =
                after != null
                        && (after.isField()
                                ? after.digits() > 0
                                : Character.isDigit(after.text().charAt(0)));
        skipBlanks();
        if (!crowded || node.filled() || !node.ordinal().isEmpty()) {
            return digits(text.length(), node);
        }
        int end = at + width;
        long value = digits(end, node);
        if (at < end) {
            throw invalid(
                    node.text() + " needs " + width + " digits. Write FM before it to take fewer");
        }
        return value;
    }

    private long digits(int end, TimePicture.Node node) {
        int sign = next() == '-' ? -1 : 1;
        at += next() == '-' || next() == '+' ? 1 : 0;
        int first = at;
        long value = 0;
        for (; at < end && next() >= '0' && next() <= '9'; at++) {
            value = 10 * value + next() - '0';
            requireInRange(value <= Integer.MAX_VALUE);
        }
        if (at == first) {
            throw invalid("it has no number for " + node.text());
        }
        return sign * value;
    }

    private void zone(TimeCode code, int place) {
        for (int end = Math.min(text.length(), at + LONGEST_ABBREVIATION);
                code == TimeCode.TZ && end > at;
                end--) {
            ZoneOffsets named =
                    Zones.abbreviated(
                            text.substring(at, end).toLowerCase(Locale.ROOT), zone.zone());
            if (named != null) {
                zone = named;
                offsetSign = 0;
                at = end;
                return;
            }
        }
        boolean signed = next() == '+' || next() == '-' || next() == ' ';
        // A minus may have been taken for a separator.
        offsetSign = (signed ? next() == '-' : spare > 0 && text.charAt(at - 1) == '-') ? -1 : 1;
        at += signed ? 1 : 0;
        set(TimeCode.TZH, number(place, 2));
        if (code != TimeCode.TZH && next() == ':') {
            at++;
            set(TimeCode.TZM, number(place, 2));
        }
    }

    long date() {
        long _ = time();
        return Times.checkedDay(day());
    }

    long instant() {
        long local = Times.at(day(), time());
        long instant =
                offsetSign == 0
                        ? Zones.toInstant(zone, local)
                        : local
                                - offsetSign
                                        * (get(TimeCode.TZH) * Times.HOUR
                                                + get(TimeCode.TZM) * Times.MINUTE);
        return Times.ticks(Times.checked(instant), fractionDigits)
                * PowersOfTen.of(6 - fractionDigits);
    }

    private long or(TimeCode code, long absent) {
        return get(code) != 0 ? get(code) : absent;
    }

    private boolean isBelow(long value, long limit) {
        return value >= 0 && value < limit;
    }

    private long time() {
        long ofDay = get(TimeCode.SSSS);
        long hour = or(TimeCode.HH24, ofDay / 3600);
        long minute = or(TimeCode.MI, ofDay / 60 % 60);
        long second = or(TimeCode.SS, ofDay % 60);
        long micros = 1000 * get(TimeCode.MS) + get(TimeCode.US);
        if (twelveHours) {
            if (hour < 1 || hour > 12) {
                throw invalid("the hour " + hour + " is not on the 12-hour clock. Use HH24");
            }
            hour = hour % 12 + 12 * get(TimeCode.MERIDIEM);
        }
        requireInRange(
                isBelow(hour, 24)
                        && isBelow(minute, 60)
                        && isBelow(second, 60)
                        && isBelow(micros, Times.SECOND)
                        && isBelow(get(TimeCode.TZH), 16)
                        && isBelow(get(TimeCode.TZM), 60));
        return hour * Times.HOUR + minute * Times.MINUTE + second * Times.SECOND + micros;
    }

    /// The year, with 0 for 1 BC.
    private long year() {
        int sign = get(TimeCode.ERA) == 0 ? 1 : -1;
        long century = sign * get(TimeCode.CC);
        long year = get(TimeCode.YEAR);
        if (century == 0 || (year != 0 && yearDigits > 2)) {
            return sign * year < 0 ? sign * year + 1 : sign * year;
        }
        long within = year == 0 ? (century > 0 ? 1 : 100) : year % 100 == 0 ? 100 : year % 100;
        return century > 0 ? (century - 1) * 100 + within : (century + 1) * 100 - within + 1;
    }

    private long day() {
        long year = year();
        boolean hasYear = get(TimeCode.YEAR) != 0 || get(TimeCode.CC) != 0;
        long week = get(TimeCode.WW);
        long start =
                get(TimeCode.J) != 0
                        ? get(TimeCode.J) + StandardDays.FIRST
                        : Civil.epochDay(year, 1, 1);
        if (iso && week != 0) {
            start =
                    Civil.monday(Civil.epochDay(Civil.year(start), 1, 4))
                            + 7 * (week - 1)
                            + (or(TimeCode.D, 2) + 5) % 7;
        }
        boolean complete = get(TimeCode.J) != 0 || (iso && week != 0);
        year = Civil.year(start);
        long month = or(TimeCode.MM, Civil.month(start));
        long day =
                get(TimeCode.W) != 0
                        ? 7 * get(TimeCode.W) - 6
                        : or(TimeCode.DD, Civil.dayOfMonth(start));
        long ofYear = week != 0 && !iso ? 7 * week - 6 : get(TimeCode.DDD);
        if (ofYear != 0 && (month <= 1 || day <= 1)) {
            if (year == 0 && get(TimeCode.ERA) == 0) {
                throw invalid("a day of the year needs a year");
            }
            if (iso) {
                return Civil.monday(Civil.epochDay(year, 1, 4)) + ofYear - 1;
            }
            requireInRange(ofYear > 0 && ofYear <= (Civil.isLeap(year) ? 366 : 365));
            long counted = Civil.epochDay(year, 1, 1) + ofYear - 1;
            month = month <= 1 ? Civil.month(counted) : month;
            day = day <= 1 ? Civil.dayOfMonth(counted) : day;
        }
        requireInRange(
                month >= 1
                        && month <= 12
                        && day >= 1
                        && day <= (hasYear || complete ? Civil.monthDays(year, (int) month) : 31));
        return Civil.epochDay(year, (int) month, (int) day);
    }
}
