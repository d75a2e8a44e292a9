package io.coppice.postgres.function.time;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.function.kernel.Exact;
import io.coppice.core.function.kernel.StepChain;
import io.coppice.core.time.Civil;
import io.coppice.core.time.StandardDays;
import io.coppice.core.time.ZoneOffsets;
import io.coppice.postgres.routine.Rowwise;
import io.coppice.postgres.time.Interval;
import io.coppice.postgres.time.Times;
import io.coppice.postgres.time.Unit;
import io.coppice.postgres.time.ZonedTime;
import io.coppice.postgres.time.Zones;
import io.coppice.postgres.type.PostgresType.Base;
import java.util.Locale;

/// The fields of finite dates, times and intervals, as whole numbers.
final class Fields {
    private static final StepChain NONE = StepChain.NONE;

    private Fields() {}

    static Unit unit(String name, Base base) {
        Unit unit = Unit.named(name);
        if (unit == null) {
            throw Rowwise.invalid(
                    "The unit \""
                            + name
                            + "\" is not recognized for type "
                            + base.single().sqlName());
        }
        return unit;
    }

    static CoppiceException unsupported(Unit unit, Base base) {
        return new CoppiceException(
                ErrorCode.NOT_IMPLEMENTED,
                "The unit \""
                        + unit.name().toLowerCase(Locale.ROOT)
                        + "\" is not supported for type "
                        + base.single().sqlName());
    }

    /// The digits of a field that lie after its point.
    static int scale(Unit unit, Base base) {
        return unit == Unit.MILLISECOND
                ? 3
                : unit == Unit.SECOND || (unit == Unit.EPOCH && base != Base.DATE) ? 6 : 0;
    }

    /// From a value to a field. A timestamp's Julian day is in microseconds. An interval has no
    /// steps.
    static StepChain steps(Unit unit, Base base, ZoneOffsets zone) {
        boolean ofZone = unit.compareTo(Unit.TIMEZONE) >= 0;
        boolean ofClock = unit.isAtMost(Unit.HOUR);
        boolean exists =
                unit == Unit.EPOCH
                        || switch (base) {
                            case DATE -> !ofZone && !ofClock;
                            case TIME -> ofClock;
                            case TIMETZ -> ofClock || ofZone;
                            case TIMESTAMP -> !ofZone;
                            case INTERVAL -> unit.isAtMost(Unit.MILLENNIUM);
                            default -> true;
                        };
        if (!exists) {
            throw unsupported(unit, base);
        }
        if (base == Base.INTERVAL) {
            return NONE;
        }
        if (unit == Unit.EPOCH) {
            return base == Base.DATE
                    ? NONE.times(Civil.SECONDS_PER_DAY)
                    : base == Base.TIMETZ ? NONE.rising(ZonedTime::inUtc) : NONE;
        }
        if (ofZone) {
            StepChain offset =
                    NONE.then(
                            base == Base.TIMETZ
                                    ? ZonedTime::offset
                                    : instant -> Zones.offsetAt(zone, instant),
                            (_, _) ->
                                    StepChain.between(
                                            -Civil.SECONDS_PER_DAY, Civil.SECONDS_PER_DAY));
            return unit == Unit.TIMEZONE
                    ? offset
                    : unit == Unit.TIMEZONE_HOUR
                            ? offset.truncateDivide(3600)
                            : offset.then(
                                    seconds -> seconds / 60 % 60,
                                    (_, _) -> StepChain.between(-59, 59));
        }
        StepChain local =
                base == Base.TIMETZ
                        ? NONE.then(ZonedTime::time, (_, _) -> StepChain.between(0, Times.DAY))
                        : TimeSteps.toLocal(zone);
        if (base == Base.DATE) {
            return ofDay(unit);
        }
        return switch (unit) {
            case MICROSECOND, MILLISECOND, SECOND -> local.floorModulo(Times.MINUTE, 0);
            case MINUTE -> local.floorDivide(Times.MINUTE).floorModulo(60, 0);
            case HOUR ->
                    local.floorDivide(Times.HOUR)
                            .floorModulo(base == Base.TIME || base == Base.TIMETZ ? 25 : 24, 0);
            case JULIAN -> local.plus(-StandardDays.FIRST * Times.DAY);
            default -> local.then(TimeSteps.DAY).then(ofDay(unit));
        };
    }

    private static StepChain ofDay(Unit unit) {
        return switch (unit) {
            case DAY -> NONE.cyclic(Civil::dayOfMonth, Civil::monthNumber, 1, 31);
            case WEEK -> NONE.cyclic(Civil::isoWeek, Civil::isoYear, 1, 53);
            case MONTH -> NONE.cyclic(Civil::month, Civil::year, 1, 12);
            case QUARTER -> NONE.cyclic(Civil::quarter, Civil::year, 1, 4);
            case DOY -> NONE.cyclic(Civil::dayOfYear, Civil::year, 1, 366);
            case DOW -> NONE.plus(4).floorModulo(7, 0);
            case ISODOW -> NONE.plus(3).floorModulo(7, 1);
            case YEAR -> NONE.rising(day -> skippingZero(Civil.year(day)));
            case ISOYEAR -> NONE.rising(day -> skippingZero(Civil.isoYear(day)));
            case DECADE -> NONE.rising(day -> Math.floorDiv(Civil.year(day), 10));
            case CENTURY -> NONE.rising(day -> skippingZero(Math.ceilDiv(Civil.year(day), 100)));
            case MILLENNIUM ->
                    NONE.rising(day -> skippingZero(Math.ceilDiv(Civil.year(day), 1000)));
            default -> NONE.plus(-StandardDays.FIRST);
        };
    }

    /// The year before 1 is -1, and so is the century.
    private static long skippingZero(long count) {
        return count > 0 ? count : count - 1;
    }

    /// An interval's field. Its epoch stops at the limits of a long.
    static long of(Interval value, Unit unit) {
        int months = value.months();
        return switch (unit) {
            case MICROSECOND, MILLISECOND, SECOND -> value.micros() % Times.MINUTE;
            case MINUTE -> value.micros() / Times.MINUTE % 60;
            case HOUR -> value.micros() / Times.HOUR;
            case DAY -> value.days();
            case WEEK -> value.days() / 7;
            case MONTH -> months % 12;
            case QUARTER -> months % 12 / 3 + (months < 0 ? -1 : 1);
            case EPOCH -> {
                long seconds = calendarSeconds(value) + value.micros() / Times.SECOND;
                yield Exact.saturatedSum(
                        Exact.saturatedProduct(seconds, Times.SECOND),
                        value.micros() % Times.SECOND);
            }
            default -> months / unit.months();
        };
    }

    /// The seconds of an interval's months and days, with 365.25 days to a year.
    static long calendarSeconds(Interval value) {
        return (1461L * (value.months() / 12)
                        + 4L * Interval.MONTH_DAYS * (value.months() % 12)
                        + 4L * value.days())
                * (Civil.SECONDS_PER_DAY / 4);
    }
}
