package io.coppice.core.type;

import io.coppice.core.error.ErrorCode;
import io.coppice.core.text.TimeParser;
import io.coppice.core.text.TimePrinter;
import java.time.ZoneId;

/// Days since 1970: Date or Date32.
///
/// @param standard for Date32, the standard's `date`, which holds the years 1 to 9999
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
        return kind == Kind.DATE ? 0 : standard ? DAY_OF_YEAR_1 : DAY_OF_1900;
    }

    @Override
    public long maxValue() {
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
        long min = minValue();
        long max = maxValue();
        return (text, from, to, out) ->
                times.date(text, from, to) && ValueParser.takenWithin(times.value(), min, max, out);
    }

    @Override
    public ErrorCode refusalCode() {
        return ErrorCode.CANNOT_PARSE_DATE;
    }

    @Override
    public ValuePrinter printer(ZoneId sessionZone) {
        return (_, day, out) -> TimePrinter.date(out, day);
    }
}
