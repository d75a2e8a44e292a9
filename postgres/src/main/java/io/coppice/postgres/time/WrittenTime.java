package io.coppice.postgres.time;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.time.Civil;
import io.coppice.core.time.StandardDays;
import io.coppice.core.time.ZoneOffsets;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// One date or time as people write it, read field by field as the appendix of PostgreSQL's manual
/// describes. Where the order of numbers is open, it is month, day, year.
final class WrittenTime {
    private static final Pattern CLOCK = Pattern.compile("(\\d+):(\\d*)(?::(\\d*))?(\\.\\d*)?");
    private static final Pattern PART = Pattern.compile("\\d+|[a-z]+");
    private static final Pattern WEEKDAY =
            Pattern.compile(
                    String.join("|", Times.WEEKDAYS) + "|sun|mon|tues?|weds?|thu|thurs?|fri|sat");

    /// What a text may give only once.
    private enum Part {
        YEAR,
        MONTH,
        DAY,
        TIME,
        ZONE,
        ERA,
        MERIDIEM,
        WEEKDAY
    }

    private final String type;
    private final String text;
    private final ZoneOffsets session;
    private final long now;
    private final Set<Part> given = EnumSet.noneOf(Part.class);
    private boolean timeOnly;
    private long year;
    private int month;
    private int day;
    private int dayOfYear;
    private boolean shortYear;
    private boolean namedMonth;
    private boolean counted;
    private boolean beforeChrist;
    private boolean afternoon;
    private long time;
    private ZoneOffsets zone;
    private boolean fullZoneName;

    /// `t` or `j`, while the field that it announces is still to come.
    private String label = "";

    WrittenTime(String type, String text, ZoneOffsets session, long now) {
        this.type = type;
        this.text = text;
        this.session = session;
        this.now = now;
        zone = session;
    }

    long date() {
        Long special = special();
        return special != null ? Times.day(special) : Times.checkedDay(read().epochDay());
    }

    long timestamp(boolean zoned) {
        Long special = special();
        if (special != null) {
            return special;
        }
        long local = Times.at(read().epochDay(), time);
        return Times.checked(zoned ? Zones.toInstant(zone, local) : local);
    }

    long timeOfDay(boolean zoned) {
        timeOnly = true;
        read();
        boolean dated = has(Part.YEAR) || has(Part.MONTH) || has(Part.DAY);
        require(has(Part.TIME) && (dated || !fullZoneName || zone.isFixed()));
        long on = dated ? epochDay() : zoned && !zone.isFixed() ? Times.day(localNow()) : 0;
        return zoned ? ZonedTime.of(time, Zones.offsetOfLocal(zone, Times.at(on, time))) : time;
    }

    private @Nullable Long special() {
        List<TimeToken> tokens = TimeToken.split(text);
        return switch (tokens.size() == 1 ? tokens.getFirst().text() : "") {
            case "epoch" -> 0L;
            case "infinity", "+infinity" -> Times.INFINITY;
            case "-infinity" -> Times.MINUS_INFINITY;
            default -> null;
        };
    }

    private long localNow() {
        require(now != 0);
        return Zones.toLocal(session, now);
    }

    private void require(boolean wellFormed) {
        if (!wellFormed) {
            throw DateTimeParser.invalid(type, text);
        }
    }

    private void requireInRange(boolean inRange) {
        if (!inRange) {
            throw new CoppiceException(
                    ErrorCode.DATETIME_OVERFLOW,
                    "A field of the date or time is out of range: " + DateTimeParser.shown(text));
        }
    }

    private boolean has(Part part) {
        return given.contains(part);
    }

    private boolean hasDate() {
        return has(Part.YEAR) && has(Part.MONTH) && has(Part.DAY);
    }

    private void take(Part... parts) {
        for (Part part : parts) {
            require(given.add(part));
        }
    }

    private int count(@Nullable String digits) {
        try {
            return digits == null || digits.isEmpty() ? 0 : Integer.parseInt(digits);
        } catch (NumberFormatException _) {
            require(digits.chars().allMatch(Character::isDigit));
            requireInRange(false);
            return 0;
        }
    }

    private WrittenTime read() {
        List<TimeToken> tokens = TimeToken.split(text);
        for (int i = 0; i < tokens.size(); i++) {
            String field = tokens.get(i).text();
            boolean mayBeDate =
                    !timeOnly
                            || (i == 0
                                    && tokens.size() > 1
                                    && (tokens.getLast().form() == TimeToken.Form.JOINED
                                            || tokens.get(1).form() == TimeToken.Form.CLOCK));
            String announced = label;
            label = "";
            switch (tokens.get(i).form()) {
                case CLOCK -> {
                    require(!announced.equals("j"));
                    clock(field);
                }
                case SIGNED -> {
                    require(announced.isEmpty());
                    offset(field);
                }
                case WORD -> {
                    require(announced.isEmpty());
                    word(field);
                }
                case JOINED -> joined(field, announced, mayBeDate);
                case NUMBER -> number(field, announced, mayBeDate);
            }
        }
        require(label.isEmpty());
        if (has(Part.MERIDIEM)) {
            requireInRange(time < 13 * Times.HOUR);
            time = time % (12 * Times.HOUR) + (afternoon ? 12 * Times.HOUR : 0);
        }
        requireInRange(time <= Times.DAY);
        return this;
    }

    private long epochDay() {
        long full = year;
        if (has(Part.YEAR) && !counted) {
            requireInRange(year > 0 || (shortYear && !beforeChrist));
            full = beforeChrist ? 1 - year : !shortYear ? year : year + (year < 70 ? 2000 : 1900);
        }
        if (dayOfYear > 0) {
            return Civil.epochDay(full, 1, 1) + dayOfYear - 1;
        }
        requireInRange(
                (!has(Part.MONTH) || (month >= 1 && month <= 12))
                        && (!has(Part.DAY) || (day >= 1 && day <= 31)));
        require(hasDate());
        requireInRange(Civil.isValid(full, month, day));
        return Civil.epochDay(full, month, day);
    }

    private void setDay(long epochDay) {
        take(Part.YEAR, Part.MONTH, Part.DAY);
        counted = true;
        year = Civil.year(epochDay);
        month = Civil.month(epochDay);
        day = Civil.dayOfMonth(epochDay);
    }

    private void setTime(long hour, long minute, long second, long micros) {
        take(Part.TIME);
        requireInRange(minute <= 59 && second <= 60);
        time = hour * Times.HOUR + minute * Times.MINUTE + second * Times.SECOND + micros;
    }

    private void setZone(ZoneOffsets named) {
        take(Part.ZONE);
        zone = named;
    }

    private void clock(String field) {
        Matcher parts = CLOCK.matcher(field);
        require(parts.matches());
        long micros = TimeToken.fraction(parts.group(4));
        if (parts.group(3) == null && parts.group(4) != null) {
            setTime(0, count(parts.group(1)), count(parts.group(2)), micros);
        } else {
            setTime(count(parts.group(1)), count(parts.group(2)), count(parts.group(3)), micros);
        }
    }

    private void offset(String field) {
        ZoneOffsets fixed = Zones.ofOffset(field);
        if (fixed == null) {
            throw DateTimeParser.invalid(type, text);
        }
        setZone(fixed);
    }

    /// The month of a name, or 0.
    private static int monthNamed(String word) {
        for (int i = 0; i < 12; i++) {
            String name = Times.MONTHS.get(i);
            if (name.startsWith(word)
                    && (word.length() == 3 || word.equals(name) || word.equals("sept"))) {
                return i + 1;
            }
        }
        return 0;
    }

    private void word(String word) {
        switch (word) {
            case "at", "on" -> {}
            case "t" -> {
                require(timeOnly || hasDate());
                label = word;
            }
            case "j", "jd", "julian" -> label = "j";
            case "am", "pm" -> {
                take(Part.MERIDIEM);
                afternoon = word.equals("pm");
            }
            case "ad", "bc" -> {
                take(Part.ERA);
                beforeChrist = word.equals("bc");
            }
            case "dst" -> {
                require(has(Part.ZONE) && zone.isFixed() && !fullZoneName);
                zone = Zones.fixed(zone.offsetAt(0) + 3600L);
            }
            case "allballs" -> {
                take(Part.TIME);
                setZone(ZoneOffsets.UTC);
            }
            case "now" -> {
                setDay(Times.day(localNow()));
                setTime(0, 0, 0, Times.timeOfDay(localNow()));
                setZone(Zones.fixed(Zones.offsetAt(session, now)));
            }
            case "today" -> setDay(Times.day(localNow()));
            case "tomorrow" -> setDay(Times.day(localNow()) + 1);
            case "yesterday" -> setDay(Times.day(localNow()) - 1);
            default -> name(word);
        }
    }

    private void name(String word) {
        ZoneOffsets abbreviated = Zones.abbreviated(word, session.zone());
        if (abbreviated != null) {
            setZone(abbreviated);
        } else if (!timeOnly && monthNamed(word) > 0) {
            // In `8 January`, the number was first taken for the month.
            boolean wasDay =
                    has(Part.MONTH) && !namedMonth && !has(Part.DAY) && month >= 1 && month <= 31;
            take(wasDay ? Part.DAY : Part.MONTH);
            day = wasDay ? month : day;
            month = monthNamed(word);
            namedMonth = true;
        } else if (!timeOnly && WEEKDAY.matcher(word).matches()) {
            take(Part.WEEKDAY);
        } else {
            require(Zones.spelledOut(word) != null);
            zoneName(word);
        }
    }

    private void zoneName(String name) {
        ZoneOffsets named = Zones.spelledOut(name);
        if (named == null) {
            throw Zones.unknown(name);
        }
        setZone(named);
        fullZoneName = true;
    }

    private void joined(String field, String announced, boolean mayBeDate) {
        if (announced.isEmpty() && mayBeDate && !(has(Part.MONTH) && has(Part.DAY))) {
            dateParts(field);
        } else if (announced.isEmpty() && !Character.isDigit(field.charAt(0))) {
            zoneName(field);
        } else {
            int minus = field.indexOf('-');
            require(minus > 0);
            offset(field.substring(minus));
            number(field.substring(0, minus), announced.isEmpty() ? "t" : announced, false);
        }
    }

    /// A month's name is read first, since it settles what the numbers are.
    private void dateParts(String field) {
        List<String> parts = PART.matcher(field).results().map(part -> part.group()).toList();
        boolean namedBefore = namedMonth;
        namedMonth = false;
        for (String part : parts) {
            if (!Character.isDigit(part.charAt(0))) {
                take(Part.MONTH);
                month = monthNamed(part);
                namedMonth = true;
                require(month > 0);
            }
        }
        parts.stream().filter(part -> Character.isDigit(part.charAt(0))).forEach(this::datePart);
        namedMonth |= namedBefore;
        require(
                hasDate()
                        && !has(Part.TIME)
                        && !has(Part.MERIDIEM)
                        && !has(Part.ERA)
                        && !has(Part.WEEKDAY));
    }

    private void number(String field, String announced, boolean mayBeDate) {
        int point = field.indexOf('.');
        String digits = point < 0 ? field : field.substring(0, point);
        String fraction = point < 0 ? null : field.substring(point);
        boolean noDate = !has(Part.YEAR) && !has(Part.MONTH) && !has(Part.DAY);
        if (announced.equals("j")) {
            setDay(count(digits) + StandardDays.FIRST);
            if (fraction != null) {
                setTime(0, 0, 0, (long) (Double.parseDouble("0" + fraction) * Times.DAY));
            }
        } else if (!announced.isEmpty() || !mayBeDate || (timeOnly && fraction == null)) {
            timeRun(digits, fraction);
        } else if (fraction != null) {
            if (noDate) {
                dateParts(field);
            } else {
                timeRun(digits, fraction);
            }
        } else if (digits.length() >= 6 && !hasDate() && (noDate || !has(Part.TIME))) {
            take(Part.YEAR, Part.MONTH, Part.DAY);
            int end = digits.length();
            year = count(digits.substring(0, end - 4));
            month = count(digits.substring(end - 4, end - 2));
            day = count(digits.substring(end - 2));
            shortYear = end == 6;
        } else {
            datePart(digits);
        }
    }

    /// `0405` or `040506`.
    private void timeRun(String digits, @Nullable String fraction) {
        require(digits.length() == 4 || digits.length() == 6);
        setTime(
                count(digits.substring(0, 2)),
                count(digits.substring(2, 4)),
                count(digits.substring(4)),
                TimeToken.fraction(fraction));
    }

    /// A number is the next part of the date that it can be.
    private void datePart(String digits) {
        int value = count(digits);
        boolean isLong = digits.length() >= 3;
        if (hasDate()) {
            timeRun(digits, null);
        } else if (digits.length() == 3
                && has(Part.YEAR)
                && !has(Part.MONTH)
                && value >= 1
                && value <= 366) {
            take(Part.MONTH, Part.DAY);
            dayOfYear = value;
        } else if (!has(Part.YEAR)
                && (has(Part.MONTH) ? has(Part.DAY) || (namedMonth && isLong) : isLong)) {
            take(Part.YEAR);
            year = value;
            shortYear = !isLong;
        } else if (!has(Part.MONTH)) {
            take(Part.MONTH);
            month = value;
        } else {
            take(Part.DAY);
            day = value;
        }
    }
}
