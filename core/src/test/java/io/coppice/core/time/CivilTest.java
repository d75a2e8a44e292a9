package io.coppice.core.time;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.LocalDate;
import java.time.temporal.IsoFields;
import java.util.Random;
import org.junit.jupiter.api.Test;

class CivilTest {
    @Test
    void agreesWithTheJdkCalendar() {
        Random random = new Random(1);
        for (int i = 0; i < 30_000; i++) {
            long day = i < 3000 ? 10_000 + i : random.nextLong(-5_000_000, 5_000_000);
            LocalDate date = LocalDate.ofEpochDay(day);
            int months = random.nextInt(-500, 500);
            long[] actual = {
                Civil.year(day),
                Civil.month(day),
                Civil.dayOfMonth(day),
                Civil.dayOfYear(day),
                Civil.dayOfWeek(day),
                Civil.isoWeek(day),
                Civil.isoYear(day),
                Civil.endOfMonth(day),
                Civil.plusMonths(day, months),
                Civil.epochDay(date.getYear(), date.getMonthValue(), date.getDayOfMonth())
            };
            long[] expected = {
                date.getYear(),
                date.getMonthValue(),
                date.getDayOfMonth(),
                date.getDayOfYear(),
                date.getDayOfWeek().getValue(),
                date.get(IsoFields.WEEK_OF_WEEK_BASED_YEAR),
                date.get(IsoFields.WEEK_BASED_YEAR),
                date.withDayOfMonth(date.lengthOfMonth()).toEpochDay(),
                date.plusMonths(months).toEpochDay(),
                day
            };
            assertThat(actual).as("%s", date).isEqualTo(expected);
        }
    }
}
