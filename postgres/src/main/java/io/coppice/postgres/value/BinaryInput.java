package io.coppice.postgres.value;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.FunctionContext;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.time.StandardDays;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.postgres.time.Interval;
import io.coppice.postgres.time.Times;
import io.coppice.postgres.time.ZonedTime;
import io.coppice.postgres.type.LabelType;
import io.coppice.postgres.type.Network;
import io.coppice.postgres.type.NetworkType;
import io.coppice.postgres.type.Numeric;
import io.coppice.postgres.type.NumericType;
import io.coppice.postgres.type.PostgresType;
import io.coppice.postgres.type.PostgresType.Base;
import io.coppice.postgres.type.RangeBytes;
import io.coppice.postgres.type.RangeBytes.Cut;
import io.coppice.postgres.type.RangeType;
import io.coppice.postgres.type.SpanType;
import io.coppice.postgres.type.TimeOfDayType;
import io.coppice.postgres.type.TimeTypes;
import io.coppice.postgres.wire.SqlStateException;
import java.math.RoundingMode;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/// Reads values from PostgreSQL's binary format, as [BinaryValues] writes it.
public final class BinaryInput {
    private static final int MOST_DIMENSIONS = 6;

    /// Takes one value from a buffer that holds no more.
    private interface Decoder {
        void read(ByteBuffer in, VectorBuilder out);
    }

    private BinaryInput() {}

    /// A new reader, for one thread, of the format of a type's [PostgresType]. A length or a
    /// precision is applied as in an assignment. After an error, the builder may hold part of a
    /// value.
    public static ValueInput of(DataType type, FunctionContext context) {
        Decoder decoder = decoder(type.bare(), context);
        return (bytes, from, to, out) -> {
            try {
                whole(decoder, ByteBuffer.wrap(bytes, from, to - from), out);
            } catch (BufferUnderflowException _) {
                throw malformed();
            }
        };
    }

    /// The constant that some bytes hold. An array has as many dimensions as they give it.
    static Literal constant(byte[] bytes, DataType wanted, FunctionContext context) {
        DataType type = wanted.bare();
        if (type.kind() == Kind.ARRAY) {
            int dimensions = bytes.length < 4 ? 0 : ByteBuffer.wrap(bytes).getInt();
            type = PostgresType.innermost(type).withNullable(true);
            for (int i = 0; i < Math.clamp(dimensions, 1, MOST_DIMENSIONS); i++) {
                type = DataType.array(type);
            }
        }
        VectorBuilder value = new VectorBuilder(type, 1);
        of(type, context).read(bytes, 0, bytes.length, value);
        return new Literal(type, value.build());
    }

    private static CoppiceException malformed() {
        return SqlStateException.violation("The binary data is no value of its type");
    }

    static void require(boolean wellFormed) {
        if (!wellFormed) {
            throw malformed();
        }
    }

    private static void whole(Decoder decoder, ByteBuffer in, VectorBuilder out) {
        decoder.read(in, out);
        require(!in.hasRemaining());
    }

    /// The bytes behind a length.
    private static ByteBuffer part(ByteBuffer in, int length) {
        require(length >= 0 && length <= in.remaining());
        ByteBuffer part = in.slice(in.position(), length);
        in.position(in.position() + length);
        return part;
    }

    private static void framed(Decoder decoder, ByteBuffer in, VectorBuilder out) {
        int length = in.getInt();
        if (length != -1) {
            whole(decoder, part(in, length), out);
        } else if (out.type().nullable()) {
            out.appendNull();
        } else {
            throw new CoppiceException(
                    ErrorCode.CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN,
                    "The parts of this value cannot be NULL");
        }
    }

    private static Decoder decoder(DataType type, FunctionContext context) {
        PostgresType told = PostgresType.of(type);
        if (told.array()) {
            return array(type, decoder(PostgresType.innermost(type).bare(), context));
        }
        return switch (type.base()) {
            case RangeType range -> ranges(range, decoder(range.boundType(), context));
            case NetworkType network -> (in, out) -> network.append(network(in), out);
            case TimeOfDayType clock ->
                    (in, out) -> {
                        long time = in.getLong();
                        require(time >= 0 && time <= Times.DAY);
                        out.appendLong(
                                clock.fit(
                                        clock.zoned()
                                                ? ZonedTime.of(time, -(long) in.getInt())
                                                : time));
                    };
            case SpanType span ->
                    (in, out) -> {
                        long micros = in.getLong();
                        int days = in.getInt();
                        SpanType.append(span.fit(new Interval(in.getInt(), days, micros)), out);
                    };
            default -> plain(type, told.base(), context);
        };
    }

    private static Decoder plain(DataType type, Base base, FunctionContext context) {
        return switch (base) {
            case BOOL -> (in, out) -> out.appendLong(in.get() != 0 ? 1 : 0);
            case INT2 -> (in, out) -> integer(in.getShort(), type, out);
            case INT4 -> (in, out) -> integer(in.getInt(), type, out);
            case OID -> (in, out) -> out.appendLong(Integer.toUnsignedLong(in.getInt()));
            case INT8, MONEY -> (in, out) -> integer(in.getLong(), type, out);
            case FLOAT4 -> (in, out) -> out.appendDouble(in.getFloat());
            case FLOAT8 -> (in, out) -> out.appendDouble(in.getDouble());
            case UUID -> (in, out) -> out.appendWide(in.getLong(), in.getLong());
            case NUMERIC -> numeric(type, context);
            case DATE ->
                    (in, out) -> {
                        int day = in.getInt();
                        TimeTypes.append(
                                day == Integer.MIN_VALUE
                                        ? StandardDays.MINUS_INFINITY
                                        : day == Integer.MAX_VALUE
                                                ? StandardDays.INFINITY
                                                : Times.checkedDay((long) day + Times.DAY_OF_2000),
                                type,
                                out);
                    };
            case TIMESTAMP, TIMESTAMPTZ ->
                    (in, out) -> {
                        long micros = in.getLong();
                        TimeTypes.append(
                                micros == Long.MIN_VALUE
                                        ? Times.MINUS_INFINITY
                                        : micros == Long.MAX_VALUE
                                                ? Times.INFINITY
                                                : Times.checked(
                                                        Times.at(Times.DAY_OF_2000, micros)),
                                type,
                                out);
                    };
            case RECORD -> record(type.elements(), context);
            case INTERVAL ->
                    throw SqlStateException.unsupported(
                            "The binary format has no " + type + ". Use interval");
            case BYTEA ->
                    text((bytes, from, to, out) -> out.appendBytes(bytes, from, to - from), false);
            default -> text(ValueInput.of(type, context), BinaryValues.isVersioned(base));
        };
    }

    private static void integer(long value, DataType type, VectorBuilder out) {
        if (value < type.minValue() || value > type.maxValue()) {
            throw new CoppiceException(
                    ErrorCode.VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE,
                    value + " is out of range for type " + type);
        }
        out.appendLong(value);
    }

    private static Decoder text(ValueInput input, boolean versioned) {
        return (in, out) -> {
            require(!versioned || in.get() == 1);
            input.read(
                    in.array(),
                    in.arrayOffset() + in.position(),
                    in.arrayOffset() + in.limit(),
                    out);
            in.position(in.limit());
        };
    }

    private static Decoder numeric(DataType type, FunctionContext context) {
        Numeric value = new Numeric();
        TextBuffer room = new TextBuffer();
        if (!type.isInteger() && !type.isBigNumber()) {
            return (in, out) -> NumericType.append(BinaryNumerics.read(in, value), type, room, out);
        }
        ValueInput digits = ValueInput.of(type, context);
        return (in, out) -> {
            room.clear();
            BinaryNumerics.read(in, value).round(type.scale(), RoundingMode.HALF_UP).print(room);
            digits.read(room.bytes(), 0, room.size(), out);
        };
    }

    /// The family, the bits, a byte that means nothing, and the address behind its length.
    private static Network network(ByteBuffer in) {
        int family = in.get();
        int bits = in.get() & 0xFF;
        int size = in.getChar() & 0xFF;
        require(((family == 2 && size == 4) || (family == 3 && size == 16)) && bits <= 8 * size);
        byte[] address = new byte[size];
        in.get(address);
        return new Network(address, bits);
    }

    private static void requireType(int oid, PostgresType wanted) {
        // A client may know an enum or an extension's type by a number of its own.
        if (oid != wanted.oid()
                && !(wanted.base() == Base.ENUM || oid >= LabelType.FIRST_OID)
                && PostgresType.withOid(oid).isPresent()
                && !(wanted.base().isText()
                        && PostgresType.withOid(oid).orElseThrow().base().isText())) {
            throw new CoppiceException(
                    ErrorCode.TYPE_MISMATCH,
                    "The binary data has the type with the OID "
                            + oid
                            + ", not "
                            + wanted.sqlName());
        }
    }

    private static int depth(DataType type) {
        return type.kind() == Kind.ARRAY ? 1 + depth(type.element()) : 0;
    }

    private static Decoder array(DataType type, Decoder elements) {
        PostgresType element = PostgresType.of(type).base().single();
        int depth = depth(type);
        return (in, out) -> {
            int dimensions = in.getInt();
            require(dimensions >= 0 && dimensions <= MOST_DIMENSIONS && (in.getInt() & ~1) == 0);
            requireType(in.getInt(), element);
            int[] lengths = new int[dimensions];
            boolean empty = dimensions == 0;
            for (int i = 0; i < dimensions; i++) {
                lengths[i] = in.getInt();
                require(lengths[i] >= 0);
                empty |= lengths[i] == 0;
                if (in.getInt() != 1 && lengths[i] > 0) {
                    throw SqlStateException.unsupported("An array's first index is 1");
                }
            }
            if (empty) {
                out.endRow();
            } else if (dimensions != depth) {
                throw SqlStateException.unsupported(
                        "The array must have " + depth + " dimensions here, as its type does");
            } else {
                dimension(lengths, 0, elements, in, out);
            }
        };
    }

    private static void dimension(
            int[] lengths, int depth, Decoder elements, ByteBuffer in, VectorBuilder out) {
        for (int i = 0; i < lengths[depth]; i++) {
            if (depth + 1 < lengths.length) {
                dimension(lengths, depth + 1, elements, in, out.child(0));
            } else {
                framed(elements, in, out.child(0));
            }
        }
        out.endRow();
    }

    private static Decoder record(List<DataType> fields, FunctionContext context) {
        List<Decoder> decoders =
                fields.stream().map(field -> decoder(field.bare(), context)).toList();
        return (in, out) -> {
            require(in.getInt() == fields.size());
            for (int i = 0; i < fields.size(); i++) {
                requireType(in.getInt(), PostgresType.of(fields.get(i)));
                framed(decoders.get(i), in, out.child(i));
            }
            out.endRow();
        };
    }

    private static Decoder ranges(RangeType type, Decoder bounds) {
        return (in, out) -> {
            List<Cut> cuts = new ArrayList<>();
            for (int left = type.multiple() ? in.getInt() : 1; left > 0; left--) {
                ByteBuffer range = type.multiple() ? part(in, in.getInt()) : in;
                int flags = range.get();
                if ((flags & BinaryValues.EMPTY) == 0) {
                    Cut lower =
                            (flags & BinaryValues.NO_LOWER) != 0
                                    ? Cut.LOWEST
                                    : bound(
                                            type,
                                            bounds,
                                            range,
                                            (flags & BinaryValues.LOWER_INCLUDED) == 0);
                    Cut upper =
                            (flags & BinaryValues.NO_UPPER) != 0
                                    ? Cut.HIGHEST
                                    : bound(
                                            type,
                                            bounds,
                                            range,
                                            (flags & BinaryValues.UPPER_INCLUDED) != 0);
                    cuts.addAll(type.between(lower, upper));
                }
                require(!range.hasRemaining());
            }
            RangeBytes.append(RangeBytes.union(cuts), out);
        };
    }

    private static Cut bound(RangeType type, Decoder bounds, ByteBuffer in, boolean above) {
        VectorBuilder value = new VectorBuilder(type.boundType(), 1);
        framed(bounds, in, value);
        return Cut.at(value.build(), 0, above);
    }
}
