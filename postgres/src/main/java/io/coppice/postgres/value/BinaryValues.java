package io.coppice.postgres.value;

import io.coppice.core.text.TextBuffer;
import io.coppice.core.time.StandardDays;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.DoubleVector;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.TupleVector;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.WideVector;
import io.coppice.postgres.time.Interval;
import io.coppice.postgres.time.Times;
import io.coppice.postgres.time.ZonedTime;
import io.coppice.postgres.type.Network;
import io.coppice.postgres.type.PostgresType;
import io.coppice.postgres.type.PostgresType.Base;
import io.coppice.postgres.type.RangeBytes.Cut;
import io.coppice.postgres.type.RangeType;
import io.coppice.postgres.type.TextType;
import io.coppice.postgres.type.TimeTypes;
import io.coppice.postgres.wire.BigEndian;
import io.coppice.postgres.wire.SqlStateException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/// Writes values in PostgreSQL's binary format.
public final class BinaryValues {
    // The flags that start a range.
    static final int EMPTY = 1;
    static final int LOWER_INCLUDED = 2;
    static final int UPPER_INCLUDED = 4;
    static final int NO_LOWER = 8;
    static final int NO_UPPER = 16;

    private BinaryValues() {}

    /// A new writer of the rows of flat vectors, for one thread.
    ///
    /// @param told the type that the client expects, which holds this one
    public static Encoder of(DataType type, PostgresType told, ZoneId zone) {
        if (type.kind() == Kind.NOTHING) {
            return TextValues.of(type, zone);
        }
        if (told.array()) {
            return array(
                    of(PostgresType.innermost(type), told.base().single(), zone),
                    told.base() == Base.ENUM
                            ? PostgresType.oidOf(PostgresType.innermost(type))
                            : told.base().oid());
        }
        if (type.base() instanceof RangeType range) {
            return ranges(range, of(range.boundType(), range.subtype().single(), zone));
        }
        return switch (told.base()) {
            case BOOL ->
                    (vector, row, out) ->
                            out.append((byte) (TextValues.longAt(vector, row) != 0 ? 1 : 0));
            case INT2 ->
                    (vector, row, out) ->
                            BigEndian.int16(out, (int) TextValues.longAt(vector, row));
            case INT4, OID ->
                    (vector, row, out) ->
                            BigEndian.int32(out, (int) TextValues.longAt(vector, row));
            case REGCLASS, REGTYPE, REGNAMESPACE ->
                    (vector, row, out) ->
                            out.append(((BytesVector) vector).get(row), 0, Integer.BYTES);
            case INT8, MONEY, TIME ->
                    (vector, row, out) -> {
                        long value = TextValues.longAt(vector, row);
                        if (value < 0 && type.kind() == Kind.UINT64) {
                            throw new SqlStateException(
                                    "22003", Long.toUnsignedString(value) + " does not fit bigint");
                        }
                        BigEndian.int64(out, value);
                    };
            case FLOAT4 ->
                    (vector, row, out) ->
                            BigEndian.int32(
                                    out,
                                    Float.floatToIntBits(
                                            (float) ((DoubleVector) vector).values()[row]));
            case FLOAT8 ->
                    (vector, row, out) ->
                            BigEndian.int64(
                                    out,
                                    Double.doubleToLongBits(((DoubleVector) vector).values()[row]));
            case NUMERIC -> BinaryNumerics.encoder(type);
            case DATE ->
                    (vector, row, out) -> {
                        long day = TextValues.longAt(vector, row);
                        BigEndian.int32(
                                out,
                                StandardDays.isFinite(day)
                                        ? (int) day - Times.DAY_OF_2000
                                        : day < 0 ? Integer.MIN_VALUE : Integer.MAX_VALUE);
                    };
            case TIMESTAMP, TIMESTAMPTZ -> {
                LongUnaryOperator micros = TimeTypes.micros(type);
                yield (vector, row, out) -> {
                    long value = micros.applyAsLong(TextValues.longAt(vector, row));
                    BigEndian.int64(
                            out,
                            Times.isFinite(value)
                                    ? value - Times.DAY_OF_2000 * Times.DAY
                                    : value < 0 ? Long.MIN_VALUE : Long.MAX_VALUE);
                };
            }
            case TIMETZ ->
                    (vector, row, out) -> {
                        BigEndian.int64(out, ZonedTime.time(TextValues.longAt(vector, row)));
                        BigEndian.int32(out, -ZonedTime.offset(TextValues.longAt(vector, row)));
                    };
            case INTERVAL ->
                    (vector, row, out) -> {
                        Interval value = TextValues.intervalAt(type, vector, row);
                        BigEndian.int64(out, value.micros());
                        BigEndian.int32(out, value.days());
                        BigEndian.int32(out, value.months());
                    };
            case INET, CIDR ->
                    (vector, row, out) -> {
                        byte[] bytes = ((BytesVector) vector).get(row);
                        Network value = Network.decoded(bytes, 0, bytes.length);
                        out.append((byte) (value.version() / 2))
                                .append((byte) value.bits())
                                .append((byte) (told.base() == Base.CIDR ? 1 : 0))
                                .append((byte) value.address().length)
                                .append(value.address());
                    };
            case UUID ->
                    (vector, row, out) -> {
                        BigEndian.int64(out, ((WideVector) vector).high()[row]);
                        BigEndian.int64(out, ((WideVector) vector).low()[row]);
                    };
            case CHAR ->
                    (vector, row, out) ->
                            out.append(TextType.byteOf(((BytesVector) vector).get(row)));
            case BYTEA ->
                    (vector, row, out) -> {
                        BytesVector values = (BytesVector) vector;
                        out.append(
                                values.bytes(), values.offsets()[row], values.offsets()[row + 1]);
                    };
            case RECORD -> record(type.elements(), zone);
            default -> {
                Encoder text = TextValues.of(type, zone);
                yield isVersioned(told.base())
                        ? (vector, row, out) -> text.write(vector, row, out.append((byte) 1))
                        : text;
            }
        };
    }

    /// Whether a type's binary form is its text after the byte 1.
    static boolean isVersioned(Base base) {
        return base == Base.JSONB || base == Base.JSONPATH;
    }

    /// A value behind its length, or -1 for NULL.
    public static void framed(Encoder encoder, Vector vector, int row, TextBuffer out) {
        if (vector.isNull(row)) {
            BigEndian.int32(out, -1);
            return;
        }
        int length = BigEndian.openLength(out);
        encoder.write(vector, row, out);
        BigEndian.closeLength(out, length);
    }

    /// The count of dimensions, whether there is a NULL, the elements' type, each dimension's
    /// length and first index, and the elements.
    private static Encoder array(Encoder encoder, int elementOid) {
        return (vector, row, out) -> {
            List<Integer> lengths = new ArrayList<>();
            Vector elements = vector;
            int from = row;
            int to = row + 1;
            while (elements instanceof ListVector lists && from < to) {
                for (int i = from; i < to; i++) {
                    if (lists.isNull(i) || lists.length(i) != lists.length(from)) {
                        throw SqlStateException.unsupported(
                                "The binary format has no array of arrays with different lengths. Ask for text");
                    }
                }
                lengths.add(lists.length(from));
                from = lists.offsets()[from];
                to = lists.offsets()[to];
                elements = lists.elements();
            }
            boolean anyNull = IntStream.range(from, to).anyMatch(elements::isNull);
            BigEndian.int32(out, from < to ? lengths.size() : 0);
            BigEndian.int32(out, anyNull ? 1 : 0);
            BigEndian.int32(out, elementOid);
            for (int i = 0; from < to && i < lengths.size(); i++) {
                BigEndian.int32(out, lengths.get(i));
                BigEndian.int32(out, 1);
            }
            for (int i = from; i < to; i++) {
                framed(encoder, elements, i, out);
            }
        };
    }

    /// The count of fields, and each one's type and value.
    private static Encoder record(List<DataType> fields, ZoneId zone) {
        List<PostgresType> types = fields.stream().map(PostgresType::of).toList();
        List<Encoder> encoders =
                fields.stream().map(field -> of(field, PostgresType.of(field), zone)).toList();
        return (vector, row, out) -> {
            BigEndian.int32(out, fields.size());
            for (int i = 0; i < fields.size(); i++) {
                BigEndian.int32(out, types.get(i).oid());
                framed(encoders.get(i), ((TupleVector) vector).fields().get(i), row, out);
            }
        };
    }

    /// A range is its flags and its bounds. A multirange is a count of ranges, each behind its
    /// length.
    private static Encoder ranges(RangeType type, Encoder bounds) {
        DataType boundType = type.boundType();
        return (vector, row, out) -> {
            byte[] bytes = ((BytesVector) vector).get(row);
            List<Cut> cuts = type.cuts(bytes, 0, bytes.length);
            if (type.multiple()) {
                BigEndian.int32(out, cuts.size() / 2);
            } else if (cuts.isEmpty()) {
                out.append((byte) EMPTY);
            }
            for (int i = 0; i < cuts.size(); i += 2) {
                int length = type.multiple() ? BigEndian.openLength(out) : -1;
                Cut lower = cuts.get(i);
                Cut upper = cuts.get(i + 1);
                out.append(
                        (byte)
                                ((!lower.hasValue()
                                                ? NO_LOWER
                                                : lower.isAbove() ? 0 : LOWER_INCLUDED)
                                        | (!upper.hasValue()
                                                ? NO_UPPER
                                                : upper.isAbove() ? UPPER_INCLUDED : 0)));
                Stream.of(lower, upper)
                        .filter(Cut::hasValue)
                        .forEach(cut -> framed(bounds, cut.value(boundType), 0, out));
                if (type.multiple()) {
                    BigEndian.closeLength(out, length);
                }
            }
        };
    }
}
