package io.coppice.postgres.time;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.text.NumberPrinter;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.time.Civil;
import io.coppice.core.type.IntervalUnit;

/// A length of time in months, days and microseconds, which stay apart since none is a fixed number
/// of another. An infinity has the greatest or the least value in all three.
///
/// It is stored in the wide lane. The high half has the months in its upper 32 bits and the days in
/// its lower, and the low half has the microseconds.
public record Interval(int months, int days, long micros) {
    public static final Interval ZERO = new Interval(0, 0, 0);
    public static final Interval INFINITY =
            new Interval(Integer.MAX_VALUE, Integer.MAX_VALUE, Long.MAX_VALUE);
    public static final Interval MINUS_INFINITY =
            new Interval(Integer.MIN_VALUE, Integer.MIN_VALUE, Long.MIN_VALUE);

    /// Where months must be counted in days.
    public static final int MONTH_DAYS = 30;

    /// A finite interval, or an error.
    public static Interval of(long months, long days, long micros) {
        Interval result = new Interval((int) months, (int) days, micros);
        if (result.months != months || result.days != days || !result.isFinite()) {
            throw outOfRange();
        }
        return result;
    }

    public static Interval unpacked(long high, long low) {
        return new Interval((int) (high >> 32), (int) high, low);
    }

    public static Interval infinite(long sign) {
        return sign < 0 ? MINUS_INFINITY : INFINITY;
    }

    /// So many of one of the engine's units.
    public static Interval counting(long amount, IntervalUnit unit) {
        return switch (unit) {
            case YEAR -> of(product(amount, 12), 0, 0);
            case QUARTER -> of(product(amount, 3), 0, 0);
            case MONTH -> of(amount, 0, 0);
            case WEEK -> of(0, product(amount, 7), 0);
            case DAY -> of(0, amount, 0);
            case HOUR -> of(0, 0, product(amount, Times.HOUR));
            case MINUTE -> of(0, 0, product(amount, Times.MINUTE));
            case SECOND -> of(0, 0, product(amount, Times.SECOND));
            case MILLISECOND -> of(0, 0, product(amount, 1000));
            case MICROSECOND -> of(0, 0, amount);
            case NANOSECOND -> of(0, 0, amount / 1000);
        };
    }

    public static CoppiceException outOfRange() {
        return new CoppiceException(ErrorCode.DATETIME_OVERFLOW, "The interval is out of range");
    }

    /// The sum of two parts of intervals, or an error.
    public static long sum(long a, long b) {
        long sum = a + b;
        if (((a ^ sum) & (b ^ sum)) < 0) {
            throw outOfRange();
        }
        return sum;
    }

    public static long product(long a, long b) {
        if (Math.multiplyHigh(a, b) != (a * b) >> 63) {
            throw outOfRange();
        }
        return a * b;
    }

    /// The whole part of a float, or an error.
    public static long whole(double value) {
        if (!(value >= -0x1p63 && value < 0x1p63)) {
            throw outOfRange();
        }
        return (long) value;
    }

    public long high() {
        return (long) months << 32 | Integer.toUnsignedLong(days);
    }

    public boolean isFinite() {
        return months != days
                || !(months == Integer.MAX_VALUE
                        ? micros == Long.MAX_VALUE
                        : months == Integer.MIN_VALUE && micros == Long.MIN_VALUE);
    }

    /// The whole days of its span, by which intervals are compared.
    public long spanDays() {
        return (long) months * MONTH_DAYS + days + Times.day(micros);
    }

    public int signum() {
        return spanDays() != 0 ? Long.signum(spanDays()) : Long.signum(Times.timeOfDay(micros));
    }

    public Interval negated() {
        return isFinite()
                ? of(-(long) months, -(long) days, product(micros, -1))
                : infinite(-(long) months);
    }

    public Interval plus(Interval other) {
        if (isFinite() && other.isFinite()) {
            return of(
                    (long) months + other.months,
                    (long) days + other.days,
                    sum(micros, other.micros));
        }
        if (!isFinite() && !other.isFinite() && months != other.months) {
            throw outOfRange();
        }
        return isFinite() ? other : this;
    }

    public Interval minus(Interval other) {
        if (!isFinite() || !other.isFinite()) {
            return plus(other.isFinite() ? ZERO : other.negated());
        }
        return of(
                (long) months - other.months,
                (long) days - other.days,
                ~sum(~micros, other.micros));
    }

    public Interval times(double factor) {
        if (isFinite() && Double.isFinite(factor)) {
            return spread(months * factor, days * factor, (double) micros * factor);
        }
        return infiniteBy(signum() * Math.signum(factor));
    }

    public Interval dividedBy(double divisor) {
        if (divisor == 0) {
            throw new CoppiceException(ErrorCode.ILLEGAL_DIVISION, "Division by zero");
        }
        return isFinite()
                ? spread(months / divisor, days / divisor, (double) micros / divisor)
                : infiniteBy(months / divisor);
    }

    private static Interval infiniteBy(double sign) {
        if (sign == 0 || Double.isNaN(sign)) {
            throw outOfRange();
        }
        return sign < 0 ? MINUS_INFINITY : INFINITY;
    }

    /// A fraction of a month becomes days, and one of a day becomes time. Nothing is carried
    /// upward.
    private static Interval spread(double months, double days, double micros) {
        Interval whole = of(whole(months), whole(days), 0);
        double moreDays = toMillionths((months - whole.months) * MONTH_DAYS);
        double seconds =
                toMillionths(
                        (days - whole.days + moreDays - (int) moreDays) * Civil.SECONDS_PER_DAY);
        int fullDays = (int) (seconds / Civil.SECONDS_PER_DAY);
        seconds -= (double) fullDays * Civil.SECONDS_PER_DAY;
        return of(
                whole.months,
                (long) whole.days + fullDays + (int) moreDays,
                whole(Math.rint(micros + seconds * Times.SECOND)));
    }

    private static double toMillionths(double value) {
        return Math.rint(value * 1e6) / 1e6;
    }

    /// Without what is finer than a unit other than the week.
    public Interval truncated(Unit unit) {
        return !isFinite()
                ? this
                : unit.isAtMost(Unit.HOUR)
                        ? new Interval(months, days, micros - micros % unit.micros())
                        : unit == Unit.DAY
                                ? new Interval(months, days, 0)
                                : new Interval(months - months % unit.months(), 0, 0);
    }

    /// With each 24 hours as a day, and one sign for both.
    public Interval justifiedHours() {
        if (!isFinite()) {
            return this;
        }
        long allDays = days + micros / Times.DAY;
        long time = micros % Times.DAY;
        int borrowed = borrowed(allDays, time);
        return of(months, allDays - borrowed, time + borrowed * Times.DAY);
    }

    /// With each 30 days as a month, and one sign for both.
    public Interval justifiedDays() {
        if (!isFinite()) {
            return this;
        }
        long allMonths = (long) months + days / MONTH_DAYS;
        int borrowed = borrowed(allMonths, days % MONTH_DAYS);
        return of(allMonths - borrowed, days % MONTH_DAYS + (long) borrowed * MONTH_DAYS, micros);
    }

    /// With both, and one sign for all three parts.
    public Interval justified() {
        if (!isFinite()) {
            return this;
        }
        long time = Times.timeOfDay(micros);
        int borrowed = borrowed(spanDays(), time);
        long allDays = spanDays() - borrowed;
        return of(allDays / MONTH_DAYS, allDays % MONTH_DAYS, time + borrowed * Times.DAY);
    }

    /// What a larger unit lends to a smaller one of the other sign.
    private static int borrowed(long larger, long smaller) {
        return Long.signum(larger) * Long.signum(smaller) < 0 ? Long.signum(larger) : 0;
    }

    /// Prints it as `1 year 2 mons -3 days +04:05:06.7`.
    public void print(TextBuffer out) {
        if (!isFinite()) {
            out.append(months < 0 ? "-infinity" : "infinity");
            return;
        }
        int last =
                print(
                        days,
                        " day",
                        print(months % 12, " mon", print(months / 12, " year", 0, out), out),
                        out);
        if (micros != 0 || last == 0) {
            out.append(last == 0 ? "" : " ").append(micros < 0 ? "-" : last < 0 ? "+" : "");
            Times.printTime(micros, out);
        }
    }

    /// Takes and gives the last count that was printed, or 0.
    private static int print(int count, String unit, int last, TextBuffer out) {
        if (count == 0) {
            return last;
        }
        NumberPrinter.signed(
                out.append(last == 0 ? "" : last < 0 && count > 0 ? " +" : " "), count);
        out.append(unit).append(count == 1 ? "" : "s");
        return count;
    }
}
