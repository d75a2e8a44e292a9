package io.coppice.postgres.type;

import io.coppice.core.function.FunctionContext;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Lane;
import io.coppice.core.type.ValuePrinter;
import io.coppice.postgres.time.DateTimeParser;
import io.coppice.postgres.time.Times;
import io.coppice.postgres.time.ZonedTime;
import io.coppice.postgres.type.PostgresType.Base;
import java.time.ZoneId;

/// `time`, as microseconds from midnight up to `24:00`, or `timetz`, as a [ZonedTime].
///
/// @param digits after the seconds' point, or -1 if none are declared
public record TimeOfDayType(boolean zoned, int digits) implements OwnType {
    public static final DataType TIME = DataType.of(new TimeOfDayType(false, -1));
    public static final DataType ZONED = DataType.of(new TimeOfDayType(true, -1));

    /// Rounds a value to the precision.
    public long fit(long value) {
        return digits < 0
                ? value
                : zoned
                        ? ZonedTime.of(
                                Times.rounded(ZonedTime.time(value), digits),
                                ZonedTime.offset(value))
                        : Times.rounded(value, digits);
    }

    @Override
    public Base postgres() {
        return zoned ? Base.TIMETZ : Base.TIME;
    }

    @Override
    public Lane lane() {
        return Lane.LONG;
    }

    @Override
    public long minValue() {
        return zoned ? ZonedTime.of(0, ZonedTime.MOST_OFFSET) : 0;
    }

    @Override
    public long maxValue() {
        return zoned ? ZonedTime.of(Times.DAY, -ZonedTime.MOST_OFFSET) : Times.DAY;
    }

    @Override
    public String spelling() {
        return postgres().single().name() + (digits < 0 ? "" : "(" + digits + ")");
    }

    @Override
    public int modifier() {
        return digits;
    }

    @Override
    public TextReader reader(FunctionContext context) {
        DateTimeParser parser = new DateTimeParser(context.sessionZone(), context.now());
        return (text, from, to, out) ->
                out.appendLong(
                        fit(
                                zoned
                                        ? parser.zonedTime(text, from, to)
                                        : parser.time(text, from, to)));
    }

    @Override
    public ValuePrinter printer(ZoneId sessionZone) {
        return (_, value, out) -> {
            Times.printTime(zoned ? ZonedTime.time(value) : value, out);
            if (zoned) {
                Times.printOffset(ZonedTime.offset(value), out);
            }
        };
    }
}
