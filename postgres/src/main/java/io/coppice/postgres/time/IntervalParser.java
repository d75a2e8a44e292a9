package io.coppice.postgres.time;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.error.CoppiceException;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// Reads one interval: `1 year 2 mons 04:05`, `@ 3 days ago`, `1-2 3 4:05:06`, `P1Y2MT4H` or
/// `P0001-02-03T04:05:06`.
public final class IntervalParser {
    private static final Pattern CLOCK =
            Pattern.compile("([-+]?)(\\d+):(\\d*)(?::(\\d*))?(\\.\\d*)?");
    private static final Pattern AMOUNT = Pattern.compile("([-+]?)(\\d*)(?:-(\\d+)|(\\.\\d*))?");
    private static final String DECIMAL = "-?(?:\\d+\\.?\\d*|\\.\\d+)(?:[eE][-+]?\\d+)?";
    private static final Pattern ISO_PART = Pattern.compile("(" + DECIMAL + ")([YMWDHS]?)");

    private static final byte[][] PRINTED = {
        " year".getBytes(UTF_8), " mon".getBytes(UTF_8), " day".getBytes(UTF_8)
    };

    private final String text;
    private final Set<Unit> seen = EnumSet.noneOf(Unit.class);
    private long months;
    private long days;
    private long micros;

    private IntervalParser(String text) {
        this.text = text;
    }

    /// Reads an interval of a type with some fields.
    ///
    /// @param last the unit of a number that has none
    /// @param inMinutes whether `1:30` is minutes and seconds
    public static Interval parse(String text, Unit last, boolean inMinutes) {
        IntervalParser parser = new IntervalParser(text);
        try {
            return text.startsWith("P") ? parser.iso() : parser.fields(last, inMinutes);
        } catch (NumberFormatException _) {
            throw Interval.outOfRange();
        }
    }

    /// Reads what PostgreSQL prints for a finite interval, such as `1 year -2 days +04:05:06.7`,
    /// many times faster than [#parse] does. It gives null for any other text.
    public static @Nullable Interval printed(byte[] text, int from, int to) {
        long months = 0;
        long days = 0;
        int next = 0;
        for (int at = from; at < to; ) {
            int sign = text[at] == '-' ? -1 : 1;
            at += text[at] == '-' || text[at] == '+' ? 1 : 0;
            long count = 0;
            int start = at;
            for (; at < to && at < start + 7 && text[at] >= '0' && text[at] <= '9'; at++) {
                count = 10 * count + text[at] - '0';
            }
            if (at == start || at == to) {
                return null;
            }
            if (text[at] == ':') {
                long rest = afterHours(text, at, to);
                return rest < 0
                        ? null
                        : Interval.of(months, days, sign * (count * Times.HOUR + rest));
            }
            while (next < PRINTED.length
                    && !Arrays.equals(
                            text,
                            at,
                            Math.min(to, at + PRINTED[next].length),
                            PRINTED[next],
                            0,
                            PRINTED[next].length)) {
                next++;
            }
            if (next == PRINTED.length) {
                return null;
            }
            months += next == 0 ? 12L * sign * count : next == 1 ? sign * count : 0;
            days = next == 2 ? sign * count : days;
            at += PRINTED[next++].length;
            at += at < to && text[at] == 's' ? 1 : 0;
            if (at == to) {
                return Interval.of(months, days, 0);
            }
            if (text[at++] != ' ') {
                return null;
            }
        }
        return null;
    }

    /// The microseconds of `:05:06.7`, or -1.
    private static long afterHours(byte[] text, int from, int to) {
        if (to - from < 6
                || to - from > 13
                || text[from + 3] != ':'
                || text[from + 1] > '5'
                || text[from + 4] > '5'
                || (to - from > 6 && text[from + 6] != '.')) {
            return -1;
        }
        long digits = 0;
        for (int at = from + 1; at < from + 13; at += at == from + 2 || at == from + 5 ? 2 : 1) {
            int digit = at < to ? text[at] - '0' : 0;
            if (digit < 0 || digit > 9) {
                return -1;
            }
            digits = 10 * digits + digit;
        }
        return digits / (100 * Times.SECOND) * Times.MINUTE + digits % (100 * Times.SECOND);
    }

    private CoppiceException invalid() {
        return DateTimeParser.invalid("interval", text);
    }

    /// A unit follows its number, so the fields are read from the last.
    private Interval fields(Unit last, boolean inMinutes) {
        List<TimeToken> tokens = TimeToken.split(text);
        if (tokens.size() == 1 && tokens.getFirst().text().matches("[-+]?infinity")) {
            return Interval.infinite(tokens.getFirst().text().startsWith("-") ? -1 : 1);
        }
        boolean ago = !tokens.isEmpty() && tokens.getLast().text().equals("ago");
        Unit unit = ago ? null : last;
        boolean named = false;
        for (TimeToken token : tokens.subList(0, tokens.size() - (ago ? 1 : 0)).reversed()) {
            if (token.form() == TimeToken.Form.WORD) {
                unit = named ? null : Unit.named(token.text());
                if (unit == null) {
                    throw invalid();
                }
            } else if (token.text().contains(":")) {
                clock(token.text(), inMinutes);
                unit = Unit.DAY;
            } else {
                unit = amount(token.text(), unit);
            }
            named = token.form() == TimeToken.Form.WORD;
        }
        if (named || seen.isEmpty()) {
            throw invalid();
        }
        return ago ? Interval.of(months, days, micros).negated() : total();
    }

    /// The greatest values in all three parts spell an infinity.
    private Interval total() {
        Interval calendar = Interval.of(months, days, 0);
        return new Interval(calendar.months(), calendar.days(), micros);
    }

    private void once(Unit first, Unit last) {
        for (Unit unit : EnumSet.range(first, last)) {
            if (!seen.add(unit)) {
                throw invalid();
            }
        }
    }

    private void clock(String field, boolean inMinutes) {
        Matcher parts = CLOCK.matcher(field);
        if (!parts.matches()) {
            throw invalid();
        }
        once(Unit.MICROSECOND, Unit.HOUR);
        boolean noHours = parts.group(4) == null && (inMinutes || parts.group(5) != null);
        long hours = noHours ? 0 : count(parts.group(2));
        long minutes = count(parts.group(noHours ? 2 : 3));
        long seconds = count(parts.group(noHours ? 3 : 4));
        if (minutes > 59 || seconds > 60) {
            throw Interval.outOfRange();
        }
        micros =
                Interval.sum(
                        Interval.product(hours, Times.HOUR),
                        minutes * Times.MINUTE
                                + seconds * Times.SECOND
                                + TimeToken.fraction(parts.group(5)));
        micros = parts.group(1).equals("-") ? -micros : micros;
    }

    private static long count(@Nullable String digits) {
        return digits == null || digits.isEmpty() ? 0 : Long.parseLong(digits);
    }

    /// Adds a number, and gives the unit of one that stands before it without its own.
    private Unit amount(String field, @Nullable Unit unit) {
        Matcher parts = AMOUNT.matcher(field);
        if (!parts.matches()) {
            throw invalid();
        }
        int sign = parts.group(1).equals("-") ? -1 : 1;
        long whole = Long.parseLong(parts.group(1) + "0" + parts.group(2));
        if (parts.group(3) != null) {
            if (count(parts.group(3)) > 11) {
                throw Interval.outOfRange();
            }
            once(Unit.MONTH, Unit.MONTH);
            add(
                    Interval.sum(Interval.product(whole, 12), sign * count(parts.group(3))),
                    0,
                    Unit.MONTH);
            return Unit.MONTH;
        }
        if (unit == null || unit == Unit.QUARTER || !unit.isAtMost(Unit.MILLENNIUM)) {
            throw invalid();
        }
        double fraction =
                parts.group(4) == null ? 0 : sign * Double.parseDouble("0" + parts.group(4));
        once(unit == Unit.SECOND && fraction != 0 ? Unit.MICROSECOND : unit, unit);
        add(whole, fraction, unit);
        return unit == Unit.HOUR ? Unit.DAY : unit;
    }

    /// A fraction of a year rounds to months. That of any other unit spills into the smaller ones.
    private void add(long whole, double fraction, Unit unit) {
        if (unit.isAtMost(Unit.HOUR)) {
            micros = Interval.sum(micros, Interval.product(whole, unit.micros()));
            addTime(fraction * (double) unit.micros());
            return;
        }
        if (whole != (int) whole) {
            throw Interval.outOfRange();
        }
        if (!unit.isAtMost(Unit.MONTH)) {
            months +=
                    whole * unit.months()
                            + (long) Math.rint(fraction * (unit.months() / 12.0) * 12);
            return;
        }
        int length = unit == Unit.MONTH ? Interval.MONTH_DAYS : unit == Unit.WEEK ? 7 : 1;
        months += unit == Unit.MONTH ? whole : 0;
        days += (unit == Unit.MONTH ? 0 : whole * length) + (int) (fraction * length);
        addTime((fraction * length - (int) (fraction * length)) * Times.DAY);
    }

    /// A half rounds toward zero.
    private void addTime(double more) {
        long whole = (long) more;
        micros =
                Interval.sum(
                        micros,
                        whole
                                + (more - (double) whole > 0.5
                                        ? 1
                                        : more - (double) whole < -0.5 ? -1 : 0));
    }

    private Interval iso() {
        String[] halves = text.substring(1).split("T", -1);
        if (text.length() == 1 || halves.length > 2) {
            throw invalid();
        }
        isoHalf(halves[0], List.of(Unit.YEAR, Unit.MONTH, Unit.DAY), "YMD", '-', 8);
        isoHalf(
                halves.length > 1 ? halves[1] : "",
                List.of(Unit.HOUR, Unit.MINUTE, Unit.SECOND),
                "HMS",
                ':',
                6);
        return total();
    }

    /// Three units: each with its letter, or in order between separators, or as one run of digits.
    private void isoHalf(
            String half, List<Unit> units, String letters, char separator, int runLength) {
        if (half.matches("\\d{" + runLength + "}")) {
            long run = Long.parseLong(half);
            add(run / 10_000, 0, units.get(0));
            add(run / 100 % 100, 0, units.get(1));
            add(run % 100, 0, units.get(2));
            return;
        }
        Matcher part = ISO_PART.matcher(half);
        boolean lettered = false;
        for (int at = 0, place = 0; at < half.length(); place++) {
            if (!part.region(at, half.length()).lookingAt()
                    || (place > 0 && lettered == part.group(2).isEmpty())) {
                throw invalid();
            }
            lettered = !part.group(2).isEmpty();
            at = part.end();
            int index = lettered ? letters.indexOf(part.group(2)) : place;
            boolean weeks = part.group(2).equals("W") && separator == '-';
            if ((!weeks && (index < 0 || index > 2))
                    || (!lettered
                            && at < half.length()
                            && (half.charAt(at++) != separator || at == half.length()))) {
                throw invalid();
            }
            double value = Double.parseDouble(part.group(1));
            if (Math.abs(value) > 1e15) {
                throw Interval.outOfRange();
            }
            add((long) value, value - (double) (long) value, weeks ? Unit.WEEK : units.get(index));
        }
    }
}
