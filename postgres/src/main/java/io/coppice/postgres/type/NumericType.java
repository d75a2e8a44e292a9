package io.coppice.postgres.type;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.function.FunctionContext;
import io.coppice.core.text.Int128;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.BytesPrinter;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Lane;
import io.coppice.core.type.Likeness;
import io.coppice.core.type.ValueSink;
import io.coppice.postgres.type.PostgresType.Base;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.ZoneId;

/// A `numeric` that no Decimal holds: one without a precision, whose values each have their own
/// scale, or one of more than 38 digits. It lies in memory as [NumericBytes].
///
/// @param precision 0 for none
public record NumericType(int precision, int digitsAfterPoint) implements OwnType {
    public static final DataType ANY = DataType.of(new NumericType(0, 0));

    private static final int MOST_DECLARED = 1000;

    /// `numeric(precision, scale)`, as a Decimal if one holds it.
    public static DataType of(int precision, int scale) {
        if (precision < 1 || precision > MOST_DECLARED || Math.abs(scale) > MOST_DECLARED) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "A numeric has a precision of 1 to 1000, and a scale of -1000 to 1000");
        }
        return precision <= DataType.MAX_PRECISION && scale >= 0 && scale <= precision
                ? DataType.decimal(precision, scale)
                : DataType.of(new NumericType(precision, scale));
    }

    /// Rounds a value to a scale, and refuses one that then has too many digits.
    public static Numeric fit(Numeric value, int precision, int scale) {
        value.round(scale, RoundingMode.HALF_UP);
        if (!value.isNaN()
                && (!value.isFinite()
                        || (value.signum() != 0 && value.wholeDigits() > precision - scale))) {
            throw new CoppiceException(
                    ErrorCode.DECIMAL_OVERFLOW,
                    "Numeric field overflow: a numeric("
                            + precision
                            + ","
                            + scale
                            + ") must round to an absolute value less than 10^"
                            + (precision - scale));
        }
        return value;
    }

    /// Appends a value to a vector of a Decimal or of this type.
    ///
    /// @param room for the bytes on their way
    public static void append(Numeric value, DataType type, TextBuffer room, ValueSink out) {
        if (type.base() instanceof NumericType own) {
            room.clear();
            NumericBytes.encode(
                    own.precision == 0 ? value : fit(value, own.precision, own.digitsAfterPoint),
                    room);
            out.appendBytes(room.bytes(), 0, room.size());
        } else if (fit(value, type.precision(), type.scale()).isNaN()) {
            throw new CoppiceException(
                    ErrorCode.NOT_IMPLEMENTED,
                    "A numeric("
                            + type.precision()
                            + ","
                            + type.scale()
                            + ") cannot hold NaN. Use numeric without a precision");
        } else if (type.lane() == Lane.LONG) {
            out.appendLong(
                    value.isSmall() ? value.unscaled() : value.exact().unscaledValue().longValue());
        } else if (value.isSmall()) {
            out.appendWide(value.unscaled() >> 63, value.unscaled());
        } else {
            BigInteger unscaled = value.exact().unscaledValue();
            out.appendWide(Int128.high(unscaled), unscaled.longValue());
        }
    }

    /// A reader of text into a Decimal or into this type.
    public static TextReader reader(DataType type) {
        Numeric value = new Numeric();
        TextBuffer room = new TextBuffer();
        return (text, from, to, out) ->
                append(NumberText.numeric(text, from, to, value), type, room, out);
    }

    @Override
    public TextReader reader(FunctionContext context) {
        return reader(DataType.of(this));
    }

    @Override
    public Base postgres() {
        return Base.NUMERIC;
    }

    @Override
    public Lane lane() {
        return Lane.BYTES;
    }

    @Override
    public String spelling() {
        return precision == 0 ? "numeric" : "numeric(" + precision + "," + digitsAfterPoint + ")";
    }

    @Override
    public int modifier() {
        return precision == 0 ? -1 : (precision << 16 | (digitsAfterPoint & 0x7FF)) + 4;
    }

    @Override
    public byte[] zeroBytes() {
        return NumericBytes.of(new Numeric().set(0, Math.max(0, digitsAfterPoint)));
    }

    @Override
    public BytesPrinter bytesPrinter(ZoneId sessionZone) {
        return (bytes, from, to, out) -> {
            Numeric value = new Numeric();
            NumericBytes.decode(bytes, from, to, value);
            value.print(out);
        };
    }

    @Override
    public String keyFunction(Likeness question) {
        return PREFIX + "_numeric_key(numeric)";
    }
}
