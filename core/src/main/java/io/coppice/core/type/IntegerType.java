package io.coppice.core.type;

import io.coppice.core.error.ErrorCode;
import io.coppice.core.text.NumberParser;
import io.coppice.core.text.NumberPrinter;
import java.time.ZoneId;

/// The integers, and Bool, which counts as an unsigned one of 8 bits.
///
/// @param truth for UInt8, the result of a comparison: always 0 or 1
/// @param rounds a [rule of a declaration][DataType#stored]: a fraction is rounded on the way in
public record IntegerType(Kind kind, boolean truth, boolean rounds) implements BaseType {
    public int bits() {
        return switch (kind) {
            case INT16, UINT16 -> 16;
            case INT32, UINT32 -> 32;
            case INT64, UINT64 -> 64;
            default -> 8;
        };
    }

    public boolean isSigned() {
        return kind == Kind.INT8 || kind == Kind.INT16 || kind == Kind.INT32 || kind == Kind.INT64;
    }

    IntegerType withRounding(boolean wanted) {
        return new IntegerType(kind, truth, wanted && kind != Kind.BOOL && !truth);
    }

    @Override
    public Lane lane() {
        return Lane.LONG;
    }

    @Override
    public boolean ordersUnsigned() {
        return kind == Kind.UINT64;
    }

    @Override
    public long minValue() {
        return isSigned() ? -1L << (bits() - 1) : 0;
    }

    @Override
    public long maxValue() {
        return kind == Kind.BOOL || truth ? 1 : isSigned() ? ~minValue() : -1L >>> (64 - bits());
    }

    @Override
    public int width() {
        return bits() / Byte.SIZE;
    }

    @Override
    public TypeDescriptor descriptor() {
        return TypeDescriptor.EMPTY.withFlags(rounds, truth);
    }

    @Override
    public ValueParser parser(ZoneId sessionZone, boolean roundsDigits) {
        NumberParser numbers = new NumberParser();
        long min = minValue();
        long max = maxValue();
        return switch (kind) {
            case BOOL ->
                    (text, from, to, out) ->
                            numbers.bool(text, from, to) && ValueParser.taken(numbers.value(), out);
            case UINT64 ->
                    (text, from, to, out) ->
                            numbers.unsigned(text, from, to)
                                    && ValueParser.taken(numbers.value(), out);
            default ->
                    (text, from, to, out) ->
                            numbers.signed(text, from, to, min, max)
                                    && ValueParser.taken(numbers.value(), out);
        };
    }

    @Override
    public ErrorCode refusalCode() {
        return kind == Kind.BOOL ? ErrorCode.CANNOT_PARSE_BOOL : ErrorCode.CANNOT_PARSE_TEXT;
    }

    @Override
    public ValuePrinter printer(ZoneId sessionZone) {
        return switch (kind) {
            case BOOL -> (_, value, out) -> out.append(value != 0 ? "true" : "false");
            case UINT64 -> (_, value, out) -> NumberPrinter.unsigned(out, value);
            default -> ValuePrinter.SIGNED;
        };
    }

    @Override
    public boolean isQuoted() {
        return false;
    }

    static IntegerType restore(Kind kind, TypeDescriptor stored) {
        return new IntegerType(kind, stored.truth(), stored.flag());
    }
}
