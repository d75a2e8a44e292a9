package io.coppice.core.type;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.text.NumberParser;
import io.coppice.core.text.NumberPrinter;
import java.time.ZoneId;

/// A number of `precision` digits, of which `scale` follow the point.
public record DecimalType(int precision, int scale) implements BaseType {
    public DecimalType {
        if (precision < 1 || precision > DataType.MAX_PRECISION || scale < 0 || scale > precision) {
            throw new CoppiceException(
                    ErrorCode.ARGUMENT_OUT_OF_BOUND,
                    "Decimal("
                            + precision
                            + ", "
                            + scale
                            + ") is not a type: the precision is 1 to 38, and the scale 0 to the precision");
        }
    }

    @Override
    public Kind kind() {
        return Kind.DECIMAL;
    }

    @Override
    public Lane lane() {
        return precision > DataType.MAX_LONG_PRECISION ? Lane.WIDE : Lane.LONG;
    }

    @Override
    public String parameters() {
        return "(" + precision + ", " + scale + ")";
    }

    @Override
    public long minValue() {
        return -maxValue();
    }

    @Override
    public long maxValue() {
        return Math.powExact(10L, Math.min(precision, DataType.MAX_LONG_PRECISION)) - 1;
    }

    @Override
    public int width() {
        return precision <= 9 ? Integer.BYTES : Long.BYTES;
    }

    @Override
    public TypeDescriptor descriptor() {
        return TypeDescriptor.EMPTY.withSize(precision, scale);
    }

    @Override
    public ValueParser parser(ZoneId sessionZone, boolean rounds) {
        NumberParser numbers = new NumberParser();
        boolean wide = lane() == Lane.WIDE;
        return (text, from, to, out) ->
                numbers.decimal(text, from, to, precision, scale, rounds)
                        && (wide
                                ? ValueParser.taken(numbers.high(), numbers.value(), out)
                                : ValueParser.taken(numbers.value(), out));
    }

    @Override
    public ValuePrinter printer(ZoneId sessionZone) {
        return lane() == Lane.WIDE
                ? (high, low, out) -> NumberPrinter.decimal(out, high, low, scale)
                : (_, value, out) -> NumberPrinter.decimal(out, value, scale);
    }

    @Override
    public boolean isQuoted() {
        return false;
    }
}
