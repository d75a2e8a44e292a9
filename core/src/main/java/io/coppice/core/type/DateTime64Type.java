package io.coppice.core.type;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.text.TimeParser;
import io.coppice.core.text.TimePrinter;
import io.coppice.core.time.StandardDays;
import io.coppice.core.time.ZoneOffsets;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/// Ticks since 1970, with `scale` digits after the second.
///
/// @param zone without one, the session's applies
/// @param standard whether it is the standard's `timestamp`, which holds the [StandardDays]
/// @param local whether it is a reading of a clock rather than an instant. Its zone is then UTC.
public record DateTime64Type(int scale, @Nullable ZoneId zone, boolean standard, boolean local)
        implements BaseType {
    private static final long SECONDS_A_DAY = 86_400;

    public DateTime64Type {
        int finest = standard ? 6 : 9;
        if (scale < 0 || scale > finest) {
            throw new CoppiceException(
                    ErrorCode.ARGUMENT_OUT_OF_BOUND,
                    (standard ? "timestamp(" : "DateTime64(")
                            + scale
                            + ") is not a type: the precision is 0 to "
                            + finest);
        }
    }

    @Override
    public Kind kind() {
        return Kind.DATE_TIME64;
    }

    @Override
    public Lane lane() {
        return Lane.LONG;
    }

    @Override
    public String parameters() {
        return "(" + scale + (zone == null ? "" : ", " + DataType.quote(zone.getId())) + ")";
    }

    @Override
    public long minValue() {
        return standard
                ? StandardDays.MINUS_INFINITY * SECONDS_A_DAY * Math.powExact(10L, scale)
                : firstStop();
    }

    @Override
    public long maxValue() {
        return standard
                ? StandardDays.INFINITY * SECONDS_A_DAY * Math.powExact(10L, scale)
                : lastStop();
    }

    @Override
    public long firstStop() {
        return scale == 9
                ? Long.MIN_VALUE
                : DateType.DAY_OF_YEAR_1 * SECONDS_A_DAY * Math.powExact(10L, scale);
    }

    @Override
    public long lastStop() {
        return scale >= 8
                ? Long.MAX_VALUE
                : DateType.DAY_OF_YEAR_10000 * SECONDS_A_DAY * Math.powExact(10L, scale) - 1;
    }

    @Override
    public TypeDescriptor descriptor() {
        return TypeDescriptor.EMPTY
                .withFlags(standard, local)
                .withSize(0, scale)
                .withTime(zone, "");
    }

    @Override
    public ValueParser parser(ZoneId sessionZone, boolean rounds) {
        ZoneId shown = zone == null ? sessionZone : zone;
        ValueParser usual = timestampParser(this, shown);
        return standard ? FarTimes.parser(this, ZoneOffsets.of(shown), usual) : usual;
    }

    @Override
    public ErrorCode refusalCode() {
        return ErrorCode.CANNOT_PARSE_DATETIME;
    }

    @Override
    public ValuePrinter printer(ZoneId sessionZone) {
        ZoneId shown = zone == null ? sessionZone : zone;
        ValuePrinter usual = timestampPrinter(scale, shown);
        return standard ? FarTimes.printer(this, ZoneOffsets.of(shown), usual) : usual;
    }

    static ValueParser timestampParser(BaseType type, ZoneId zone) {
        TimeParser times = new TimeParser();
        ZoneOffsets offsets = ZoneOffsets.of(zone);
        int scale = type.scale();
        long min = type.firstStop();
        long max = type.lastStop();
        return (text, from, to, out) ->
                times.timestamp(text, from, to, scale, offsets)
                        && ValueParser.takenWithin(times.value(), min, max, out);
    }

    static ValuePrinter timestampPrinter(int scale, ZoneId zone) {
        ZoneOffsets offsets = ZoneOffsets.of(zone);
        return (_, ticks, out) -> TimePrinter.timestamp(out, ticks, scale, offsets);
    }
}
