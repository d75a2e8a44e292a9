package io.coppice.core.function.date;

import static io.coppice.core.function.declaration.Parameter.INTEGER;
import static io.coppice.core.function.declaration.Parameter.TIME;
import static io.coppice.core.function.declaration.Parameter.TIME_ZONE;
import static io.coppice.core.function.declaration.RuleName.MONOTONIC;
import static io.coppice.core.function.declaration.RuleName.PIECEWISE;
import static io.coppice.core.function.declaration.ScalarFunction.function;

import io.coppice.core.expression.Expression;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.Parameter;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.time.Civil;
import io.coppice.core.type.DataType;
import java.util.List;

/// Week numbers, in the ten modes of ClickHouse.
public final class WeekFunctions {
    private static final Parameter MODE = INTEGER.named("mode").constant().optional();

    private WeekFunctions() {}

    public static List<ScalarFunction> all() {
        return List.of(
                function("toWeek", "week")
                        .is(
                                "The week of the year. In mode 0 weeks start on Sunday and count from 0; mode 3 is ISO's.")
                        .takes(TIME, MODE, TIME_ZONE)
                        .binds(PIECEWISE, WeekFunctions::week),
                function("toYearWeek", "yearWeek")
                        .is("The week and the year that it belongs to, as one number.")
                        .takes(TIME, MODE, TIME_ZONE)
                        .binds(MONOTONIC, WeekFunctions::yearWeek));
    }

    /// @param decidingDay the day of a week, from 0, whose year the week belongs to
    /// @param spansYears whether the days before a year's first week count to the year before, not
    ///   as week 0
    private record Weeks(boolean fromMonday, int decidingDay, boolean spansYears) {
        static Weeks of(CallSite call) {
            long mode = call.constantLong(1, 0);
            if (mode < 0 || mode > 9) {
                throw call.badArgument("the mode must be from 0 to 9");
            }
            int decidingDay =
                    switch ((int) mode) {
                        case 1, 3, 4, 6 -> 3;
                        case 8, 9 -> 6;
                        default -> 0;
                    };
            return new Weeks(mode % 2 == 1, decidingDay, mode >= 8 || (mode & 2) != 0);
        }

        long start(long day) {
            return fromMonday ? Civil.monday(day) : Civil.sunday(day);
        }

        long year(long day) {
            return Civil.year(spansYears ? start(day) + decidingDay : day);
        }

        long number(long day) {
            return Math.floorDiv(day - start(Civil.epochDay(year(day), 1, 7 - decidingDay)), 7) + 1;
        }
    }

    private static Expression week(CallSite call) {
        Weeks weeks = Weeks.of(call);
        return call.returns(DataType.UINT8)
                .by(Clock.of(call, 0, 2).toDays().cyclic(weeks::number, weeks::year, 0, 53));
    }

    private static Expression yearWeek(CallSite call) {
        Weeks mode = Weeks.of(call);
        Weeks weeks = new Weeks(mode.fromMonday, mode.decidingDay, true);
        return call.returns(DataType.UINT32)
                .by(
                        Clock.of(call, 0, 2)
                                .toDays()
                                .rising(day -> weeks.year(day) * 100 + weeks.number(day))
                                .clampTo(DataType.UINT32));
    }
}
