package io.coppice.postgres.value;

import static java.util.Objects.requireNonNull;

import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.DoubleVector;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.WideVector;
import io.coppice.postgres.type.PostgresType;
import io.coppice.postgres.type.PostgresType.Base;
import io.coppice.postgres.wire.BigEndian;
import io.coppice.postgres.wire.SqlStateException;
import java.time.ZoneId;

/// Values in PostgreSQL's binary format.
public final class BinaryValues {
    /// PostgreSQL counts from the first of January 2000.
    static final int EPOCH_DAY = 10_957;

    static final long EPOCH_MICROS = EPOCH_DAY * 86_400_000_000L;
    static final int NEGATIVE = 0x4000;

    private BinaryValues() {}

    /// Writes values of a type in the binary form.
    ///
    /// @param told the type that the client expects, which holds this one
    public static Encoder of(DataType type, PostgresType told, ZoneId zone) {
        if (type.kind() == Kind.NOTHING) {
            return TextValues.of(type, zone);
        }
        if (told.array()) {
            return array(
                    of(type.element(), new PostgresType(told.base(), false), zone), told.base());
        }
        return switch (told.base()) {
            case BOOL ->
                    (vector, row, out) ->
                            out.append((byte) (TextValues.longAt(vector, row) != 0 ? 1 : 0));
            case INT2 ->
                    (vector, row, out) ->
                            BigEndian.int16(out, (int) TextValues.longAt(vector, row));
            case INT4 ->
                    (vector, row, out) ->
                            BigEndian.int32(out, (int) TextValues.longAt(vector, row));
            case INT8 ->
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
            case NUMERIC -> numeric(TextValues.of(type, zone), type.scale());
            case DATE ->
                    (vector, row, out) ->
                            BigEndian.int32(out, (int) TextValues.longAt(vector, row) - EPOCH_DAY);
            case TIMESTAMPTZ -> {
                long coarser = Math.powExact(10L, Math.max(0, 6 - type.scale()));
                long finer = Math.powExact(10L, Math.max(0, type.scale() - 6));
                yield (vector, row, out) ->
                        BigEndian.int64(
                                out,
                                Math.floorDiv(TextValues.longAt(vector, row), finer) * coarser
                                        - EPOCH_MICROS);
            }
            case INTERVAL ->
                    (vector, row, out) ->
                            Intervals.writeBinary(
                                    TextValues.longAt(vector, row),
                                    requireNonNull(type.unit()),
                                    out);
            case UUID ->
                    (vector, row, out) -> {
                        BigEndian.int64(out, ((WideVector) vector).high()[row]);
                        BigEndian.int64(out, ((WideVector) vector).low()[row]);
                    };
            // The first byte is the format's version.
            case JSONB -> (vector, row, out) -> bytes(vector, row, out.append((byte) 1));
            case BYTEA -> BinaryValues::bytes;
            default -> TextValues.of(type, zone);
        };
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

    private static void bytes(Vector vector, int row, TextBuffer out) {
        BytesVector values = (BytesVector) vector;
        out.append(values.bytes(), values.offsets()[row], values.offsets()[row + 1]);
    }

    /// The dimensions, whether there is a NULL, the elements' type, each dimension's length and
    /// first index, and the elements.
    private static Encoder array(Encoder elements, Base base) {
        return (vector, row, out) -> {
            ListVector list = (ListVector) vector;
            int from = list.offsets()[row];
            int to = list.offsets()[row + 1];
            boolean anyNull = false;
            for (int i = from; i < to; i++) {
                anyNull |= list.elements().isNull(i);
            }
            BigEndian.int32(out, to > from ? 1 : 0);
            BigEndian.int32(out, anyNull ? 1 : 0);
            BigEndian.int32(out, base.oid());
            if (to > from) {
                BigEndian.int32(out, to - from);
                BigEndian.int32(out, 1);
            }
            for (int i = from; i < to; i++) {
                framed(elements, list.elements(), i, out);
            }
        };
    }

    /// The count of digits in base 10,000, the power of the first, the sign, the scale, and the
    /// digits. They are the decimal text in groups of four from the point.
    private static Encoder numeric(Encoder asText, int scale) {
        TextBuffer text = new TextBuffer();
        return (vector, row, out) -> {
            text.clear();
            asText.write(vector, row, text);
            int start = text.bytes()[0] == '-' ? 1 : 0;
            int point = text.size() - (scale > 0 ? scale + 1 : 0);
            int highest = (point - start - 1) / 4;
            int lowest = -Math.ceilDiv(scale, 4);
            while (highest >= lowest && group(text, start, point, highest) == 0) {
                highest--;
            }
            while (lowest <= highest && group(text, start, point, lowest) == 0) {
                lowest++;
            }
            BigEndian.int16(out, highest - lowest + 1);
            BigEndian.int16(out, highest < lowest ? 0 : highest);
            BigEndian.int16(out, start == 1 ? NEGATIVE : 0);
            BigEndian.int16(out, scale);
            for (int power = highest; power >= lowest; power--) {
                BigEndian.int16(out, group(text, start, point, power));
            }
        };
    }

    private static int group(TextBuffer text, int start, int point, int power) {
        int first = point - 4 * (power + 1) + (power < 0 ? 1 : 0);
        int group = 0;
        for (int i = first; i < first + 4; i++) {
            group = 10 * group + (i >= start && i < text.size() ? text.bytes()[i] - '0' : 0);
        }
        return group;
    }
}
