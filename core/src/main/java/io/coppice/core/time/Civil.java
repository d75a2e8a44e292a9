package io.coppice.core.time;

/// The proleptic Gregorian calendar on epoch days (day 0 is 1970-01-01). It holds for any day that
/// a 64-bit count of seconds can reach.
///
/// Years are counted from March inside, which puts the leap day last and makes month lengths a
/// linear function of the month.
public final class Civil {
    public static final int SECONDS_PER_DAY = 86_400;

    /// The calendar, weekdays included, repeats after this many days: 400 years.
    public static final long DAYS_PER_ERA = 146_097;

    // Shifting by whole eras keeps every dividend positive, so division needs no sign correction.
    private static final long SHIFT_ERAS = 1_000_000_000L;
    private static final long SHIFT_DAYS = 719_468 + SHIFT_ERAS * DAYS_PER_ERA;
    private static final long SHIFT_YEARS = SHIFT_ERAS * 400;

    // Divides a century's quarter days by 1461, exactly.
    private static final long YEAR_RECIPROCAL = 2_939_745;

    /// For each day from the first of March on: its [#split] in the year 0.
    private static final short[] FROM_MARCH = new short[512];

    static {
        for (int days = 0; days < 366; days++) {
            int months = (5 * days + 2) / 153;
            int nextYear = months / 10;
            FROM_MARCH[days] =
                    (short)
                            (nextYear << 9
                                    | (months + 3 - 12 * nextYear) << 5
                                    | (days - (153 * months + 2) / 5 + 1));
        }
    }

    private Civil() {}

    /// The year, month and day in one word, to be read by [#yearOf], [#monthOf] and [#dayOf].
    public static long split(long epochDay) {
        long quarters = 4 * (epochDay + SHIFT_DAYS) + 3;
        long century = quarters / DAYS_PER_ERA;
        int inCentury = (int) (quarters - century * DAYS_PER_ERA) | 3;
        int yearOfCentury = (int) ((inCentury * YEAR_RECIPROCAL) >>> Integer.SIZE);
        int dayFromMarch = (inCentury - yearOfCentury * 1461) >> 2;
        return ((100 * century + yearOfCentury - SHIFT_YEARS) << 9)
                + FROM_MARCH[dayFromMarch & 511];
    }

    public static long yearOf(long split) {
        return split >> 9;
    }

    public static int monthOf(long split) {
        return (int) (split >> 5) & 15;
    }

    public static int dayOf(long split) {
        return (int) split & 31;
    }

    /// The epoch day of a date whose month is 1 to 12.
    public static long epochDay(long year, int month, int day) {
        int beforeMarch = (month - 3) >>> 31;
        long years = year + SHIFT_YEARS - beforeMarch;
        int monthFromMarch = month - 3 + 12 * beforeMarch;
        long centuries = years / 100;
        long yearStart = ((1461 * years) >> 2) - centuries + (centuries >> 2);
        return yearStart + (153 * monthFromMarch + 2) / 5 + day - 1 - SHIFT_DAYS;
    }

    public static boolean isValid(long year, int month, int day) {
        return month >= 1
                && month <= 12
                && day >= 1
                && (day <= 28 || day <= monthDays(year, month));
    }

    public static boolean isLeap(long year) {
        return (year & 3) == 0 && (year % 100 != 0 || (year & 15) == 0);
    }

    public static int monthDays(long year, int month) {
        if (month == 2) {
            return isLeap(year) ? 29 : 28;
        }
        return 30 + ((month ^ month >> 3) & 1);
    }

    public static long year(long epochDay) {
        return yearOf(split(epochDay));
    }

    public static int quarter(long epochDay) {
        return (month(epochDay) + 2) / 3;
    }

    public static int month(long epochDay) {
        return monthOf(split(epochDay));
    }

    public static int dayOfMonth(long epochDay) {
        return dayOf(split(epochDay));
    }

    public static int dayOfYear(long epochDay) {
        return (int) (epochDay - startOfYear(epochDay)) + 1;
    }

    /// Monday is 1 and Sunday is 7.
    public static int dayOfWeek(long epochDay) {
        return Math.floorMod(epochDay + 3, 7) + 1;
    }

    /// Months since January of the year 0.
    public static long monthNumber(long epochDay) {
        long split = split(epochDay);
        return yearOf(split) * 12 + monthOf(split) - 1;
    }

    public static long startOfMonthNumber(long monthNumber) {
        return epochDay(Math.floorDiv(monthNumber, 12), Math.floorMod(monthNumber, 12) + 1, 1);
    }

    public static long startOfYear(long epochDay) {
        return epochDay(year(epochDay), 1, 1);
    }

    public static long startOfQuarter(long epochDay) {
        long split = split(epochDay);
        return epochDay(yearOf(split), (monthOf(split) - 1) / 3 * 3 + 1, 1);
    }

    public static long startOfMonth(long epochDay) {
        return epochDay - dayOfMonth(epochDay) + 1;
    }

    public static long endOfMonth(long epochDay) {
        long split = split(epochDay);
        return epochDay - dayOf(split) + monthDays(yearOf(split), monthOf(split));
    }

    public static long monday(long epochDay) {
        return epochDay - Math.floorMod(epochDay + 3, 7);
    }

    public static long sunday(long epochDay) {
        return epochDay - Math.floorMod(epochDay + 4, 7);
    }

    /// An ISO week belongs to the year of its Thursday.
    public static long isoYear(long epochDay) {
        return year(monday(epochDay) + 3);
    }

    public static int isoWeek(long epochDay) {
        return (dayOfYear(monday(epochDay) + 3) + 6) / 7;
    }

    public static long startOfIsoYear(long epochDay) {
        return monday(epochDay(isoYear(epochDay), 1, 4));
    }

    /// Moves by whole months. A day that the new month lacks becomes its last day.
    public static long plusMonths(long epochDay, long months) {
        long split = split(epochDay);
        long number = yearOf(split) * 12 + monthOf(split) - 1 + months;
        long year = Math.floorDiv(number, 12);
        int month = (int) (number - year * 12) + 1;
        return epochDay(
                year,
                month,
                dayOf(split) <= 28 ? dayOf(split) : Math.min(dayOf(split), monthDays(year, month)));
    }

    public static long dayOfSecond(long epochSecond) {
        return Math.floorDiv(epochSecond, SECONDS_PER_DAY);
    }

    public static int secondOfDay(long epochSecond) {
        return Math.floorMod(epochSecond, SECONDS_PER_DAY);
    }
}
