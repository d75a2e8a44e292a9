package io.coppice.core.type;

import io.coppice.core.error.ErrorCode;
import io.coppice.core.text.NumberParser;
import io.coppice.core.text.NumberPrinter;
import java.time.ZoneId;

/// 128 bits, ordered as their text is.
public record UuidType() implements BaseType {
    @Override
    public Kind kind() {
        return Kind.UUID;
    }

    @Override
    public Lane lane() {
        return Lane.WIDE;
    }

    @Override
    public boolean ordersUnsigned() {
        return true;
    }

    @Override
    public ValueParser parser(ZoneId sessionZone, boolean rounds) {
        NumberParser numbers = new NumberParser();
        return (text, from, to, out) ->
                numbers.uuid(text, from, to)
                        && ValueParser.taken(numbers.high(), numbers.value(), out);
    }

    @Override
    public ErrorCode refusalCode() {
        return ErrorCode.CANNOT_PARSE_UUID;
    }

    @Override
    public ValuePrinter printer(ZoneId sessionZone) {
        return (high, low, out) -> NumberPrinter.uuid(out, high, low);
    }
}
