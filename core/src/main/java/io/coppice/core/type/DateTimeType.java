package io.coppice.core.type;

import io.coppice.core.error.ErrorCode;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/// Seconds since 1970, in 32 bits.
///
/// @param zone without one, the session's applies
public record DateTimeType(@Nullable ZoneId zone) implements BaseType {
    @Override
    public Kind kind() {
        return Kind.DATE_TIME;
    }

    @Override
    public Lane lane() {
        return Lane.LONG;
    }

    @Override
    public String parameters() {
        return zone == null ? "" : "(" + DataType.quote(zone.getId()) + ")";
    }

    @Override
    public long maxValue() {
        return 0xFFFF_FFFFL;
    }

    @Override
    public int width() {
        return Integer.BYTES;
    }

    @Override
    public TypeDescriptor descriptor() {
        return TypeDescriptor.EMPTY.withTime(zone, "");
    }

    @Override
    public ValueParser parser(ZoneId sessionZone, boolean rounds) {
        return DateTime64Type.timestampParser(this, zone == null ? sessionZone : zone);
    }

    @Override
    public ErrorCode refusalCode() {
        return ErrorCode.CANNOT_PARSE_DATETIME;
    }

    @Override
    public ValuePrinter printer(ZoneId sessionZone) {
        return DateTime64Type.timestampPrinter(0, zone == null ? sessionZone : zone);
    }
}
