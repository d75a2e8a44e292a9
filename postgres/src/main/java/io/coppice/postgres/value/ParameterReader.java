package io.coppice.postgres.value;

import io.coppice.core.expression.Literal;
import io.coppice.core.function.FunctionContext;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.DataType;
import io.coppice.core.type.IntervalUnit;
import io.coppice.core.type.Kind;
import io.coppice.core.type.Lane;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.core.vector.Vectors;
import io.coppice.postgres.type.Numeric;
import io.coppice.postgres.type.NumericType;
import io.coppice.postgres.type.OidType;
import io.coppice.postgres.type.PostgresType;
import io.coppice.postgres.type.PostgresType.Base;
import io.coppice.postgres.type.SpanType;
import java.time.Instant;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/// Reads the value of a parameter as a constant. It never becomes SQL.
///
/// A number or an interval gets one of the engine's own types where that holds it, which both
/// dialects can use.
public final class ParameterReader {
    private ParameterReader() {}

    /// Reads a parameter's value.
    ///
    /// @param expected the type that its place calls for, if there is one
    public static Literal read(
            PostgresType type,
            byte @Nullable [] bytes,
            boolean binary,
            @Nullable DataType expected,
            ZoneId zone) {
        DataType wanted = dataType(type, expected);
        if (bytes == null) {
            return type.array() || type.base() == Base.NUMERIC || type.base() == Base.INTERVAL
                    ? Literal.nullOf(
                            type.array() && type.base() != Base.ENUM
                                    ? DataType.NOTHING
                                    : sample(type, expected).type())
                    : Literal.nullOf(wanted);
        }

        FunctionContext context = new FunctionContext(zone, Instant.now(), "");
        Literal value =
                binary
                        ? BinaryInput.constant(bytes, wanted, context)
                        : ValueInput.constant(bytes, wanted, context);
        if (wanted.equals(NumericType.ANY)) {
            return decimal(value, expected);
        }
        return wanted.equals(SpanType.ANY)
                ? SpanType.inOneUnit(SpanType.at(value.value(), 0))
                : value;
    }

    /// A value that was read, as ClickHouse's dialect takes it. There a `timestamp` is on the
    /// session's clocks, every string is a String, and an array of numerics has one scale.
    public static Literal forClickHouse(Literal value, ZoneId zone) {
        DataType inner = PostgresType.innermost(value.type());
        DataType wanted =
                inner.isLocalTimestamp()
                        ? DataType.timestamp(6, null)
                        : inner.base() instanceof NumericType
                                ? sharedDecimal(value)
                                : inner.base() instanceof OidType ? DataType.INT64 : inner;
        if (inner.isProvided() && inner.kind() == Kind.STRING) {
            return new Literal(
                    PostgresType.withInnermost(value.type(), DataType.STRING), value.value());
        }
        if (wanted.bare().equals(inner.bare())) {
            return value;
        }
        DataType whole = PostgresType.withInnermost(value.type(), wanted);
        if (value.isNull()) {
            return Literal.nullOf(whole);
        }
        TextBuffer text = new TextBuffer();
        TextValues.of(value.type(), zone).write(value.value(), 0, text);
        return ValueInput.constant(text.toByteArray(), whole, FunctionContext.inZone(zone));
    }

    private static DataType sharedDecimal(Literal numerics) {
        Vector values = numerics.value();
        while (values instanceof ListVector lists) {
            values = lists.elements();
        }
        int scale = 0;
        for (int i = 0; i < values.size(); i++) {
            scale =
                    values.isNull(i)
                            ? scale
                            : Math.max(
                                    scale, new Numeric().load(NumericType.ANY, values, i).scale());
        }
        return DataType.decimal(DataType.MAX_PRECISION, Math.min(scale, DataType.MAX_PRECISION));
    }

    /// A value that stands in while a statement is described. No text would suit every function, so
    /// that is NULL.
    public static Literal sample(PostgresType type, @Nullable DataType expected) {
        if (type.base() == Base.ENUM || type.base() == Base.RECORD) {
            return Literal.nullOf(
                    expected != null && PostgresType.of(expected).equals(type)
                            ? expected
                            : DataType.NOTHING);
        }
        DataType usual = dataType(type, null);
        DataType held =
                usual.equals(NumericType.ANY)
                        ? DataType.decimal(DataType.MAX_LONG_PRECISION, 0)
                        : usual.equals(SpanType.ANY)
                                ? DataType.interval(IntervalUnit.SECOND)
                                : usual;
        if (held.kind() == Kind.STRING) {
            return Literal.nullOf(held);
        }
        return held.lane() == Lane.LONG
                ? Literal.of(held, 1)
                : Literal.ofRow(held, Vectors.defaults(held, 1, Scratch.HEAP), 0);
    }

    /// Only its place can tell which enum or record a parameter is.
    private static DataType dataType(PostgresType type, @Nullable DataType expected) {
        return switch (type.base()) {
            case ENUM, RECORD ->
                    expected != null && PostgresType.of(expected).equals(type)
                            ? expected.bare()
                            : new PostgresType(
                                            type.base() == Base.ENUM ? Base.TEXT : Base.RECORD,
                                            type.array())
                                    .usual();

            default -> type.usual();
        };
    }

    private static Literal decimal(Literal given, @Nullable DataType expected) {
        Numeric value = new Numeric().load(NumericType.ANY, given.value(), 0);
        int digits =
                value.isFinite()
                        ? Math.max(0, value.wholeDigits()) + value.scale()
                        : Integer.MAX_VALUE;
        if (digits > DataType.MAX_PRECISION) {
            return given;
        }
        if (expected != null
                && expected.isInteger()
                && value.scale() == 0
                && value.signum() >= 0
                && value.exact().unscaledValue().bitLength() <= Long.SIZE) {
            return Literal.of(DataType.UINT64, value.exact().longValue());
        }
        DataType type =
                DataType.decimal(
                        digits <= DataType.MAX_LONG_PRECISION
                                ? DataType.MAX_LONG_PRECISION
                                : DataType.MAX_PRECISION,
                        value.scale());
        VectorBuilder held = new VectorBuilder(type, 1);
        NumericType.append(value, type, new TextBuffer(), held);
        return new Literal(type, held.build());
    }
}
