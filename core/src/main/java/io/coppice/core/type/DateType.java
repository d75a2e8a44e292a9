package io.coppice.core.type;

import io.coppice.core.error.ErrorCode;
import io.coppice.core.text.TimeParser;
import io.coppice.core.text.TimePrinter;
import io.coppice.core.time.StandardDays;
import io.coppice.core.time.ZoneOffsets;
import java.time.ZoneId;

/// Days since 1970: Date or Date32.
///
/// @param standard for Date32, the standard's `date`, which holds the [StandardDays]
public record DateType(Kind kind, boolean standard) implements BaseType {
    static final long DAY_OF_YEAR_1 = -719_162;
    static final long DAY_OF_YEAR_10000 = 2_932_897;
    private static final long DAY_OF_1900 = -25_567;
    private static final long DAY_OF_2300 = 120_530;

    @Override
    public Lane lane() {
        return Lane.LONG;
    }

    @Override
    public long minValue() {
        return standard ? StandardDays.MINUS_INFINITY : firstStop();
    }

    @Override
    public long maxValue() {
        return standard ? StandardDays.INFINITY : lastStop();
    }

    @Override
    public long firstStop() {
        return kind == Kind.DATE ? 0 : standard ? DAY_OF_YEAR_1 : DAY_OF_1900;
    }

    @Override
    public long lastStop() {
        return kind == Kind.DATE ? 0xFFFF : (standard ? DAY_OF_YEAR_10000 : DAY_OF_2300) - 1;
    }

    @Override
    public int width() {
        return kind == Kind.DATE ? Short.BYTES : Integer.BYTES;
    }

    @Override
    public TypeDescriptor descriptor() {
        return TypeDescriptor.EMPTY.withFlags(standard, false);
    }

    @Override
    public ValueParser parser(ZoneId sessionZone, boolean rounds) {
        TimeParser times = new TimeParser();
        long min = firstStop();
        long max = lastStop();
        ValueParser usual =
                (text, from, to, out) ->
                        times.date(text, from, to)
                                && ValueParser.takenWithin(times.value(), min, max, out);
        return standard ? FarTimes.parser(this, ZoneOffsets.UTC, usual) : usual;
    }

    @Override
    public ErrorCode refusalCode() {
        return ErrorCode.CANNOT_PARSE_DATE;
    }

    @Override
    public ValuePrinter printer(ZoneId sessionZone) {
        ValuePrinter usual = (_, day, out) -> TimePrinter.date(out, day);
        return standard ? FarTimes.printer(this, ZoneOffsets.UTC, usual) : usual;
    }
}
