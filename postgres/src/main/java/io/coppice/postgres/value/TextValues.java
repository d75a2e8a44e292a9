package io.coppice.postgres.value;

import io.coppice.core.text.NumberPrinter;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.text.TimePrinter;
import io.coppice.core.time.ZoneOffsets;
import io.coppice.core.type.DataType;
import io.coppice.core.type.IntervalUnit;
import io.coppice.core.type.Kind;
import io.coppice.core.value.ValueWriter;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.DoubleVector;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.TupleVector;
import io.coppice.core.vector.Vector;
import io.coppice.postgres.time.Interval;
import io.coppice.postgres.time.Times;
import io.coppice.postgres.type.ByteaText;
import io.coppice.postgres.type.NumberText;
import io.coppice.postgres.type.Numeric;
import io.coppice.postgres.type.PostgresType;
import io.coppice.postgres.type.PostgresType.Base;
import io.coppice.postgres.type.SpanType;
import io.coppice.postgres.type.TextReader;
import io.coppice.postgres.type.TimeTypes;
import java.time.ZoneId;
import java.util.List;
import java.util.function.LongUnaryOperator;

/// Values in PostgreSQL's text format.
public final class TextValues {
    private TextValues() {}

    /// A new writer of the rows of flat vectors, for one thread.
    public static Encoder of(DataType type, ZoneId zone) {
        ValueWriter plain = ValueWriter.of(type, zone);
        PostgresType told = PostgresType.of(type);
        if (told.array()) {
            return array(of(type.element(), zone), type.element().kind() == Kind.ARRAY);
        }
        return switch (told.base()) {
            case BOOL -> (vector, row, out) -> out.append(longAt(vector, row) != 0 ? 't' : 'f');
            case INT2, INT4, INT8 ->
                    (vector, row, out) -> NumberPrinter.signed(out, longAt(vector, row));
            case FLOAT4, FLOAT8 ->
                    (vector, row, out) ->
                            NumberText.print(
                                    ((DoubleVector) vector).values()[row],
                                    type.kind() == Kind.FLOAT32,
                                    out);
            case NUMERIC -> {
                Numeric value = new Numeric();
                yield (vector, row, out) -> value.load(type, vector, row).print(out);
            }
            case RECORD -> record(type.elements().stream().map(field -> of(field, zone)).toList());
            case DATE -> (vector, row, out) -> Times.printDate(longAt(vector, row), out);
            case TIMESTAMP, TIMESTAMPTZ -> {
                ZoneOffsets offsets = told.base() == Base.TIMESTAMP ? null : ZoneOffsets.of(zone);
                LongUnaryOperator micros = TimeTypes.micros(type);
                yield type.scale() > 6
                        ? (vector, row, out) ->
                                withNanoseconds(
                                        longAt(vector, row),
                                        type.scale(),
                                        ZoneOffsets.of(zone),
                                        out)
                        : (vector, row, out) ->
                                Times.printTimestamp(
                                        micros.applyAsLong(longAt(vector, row)), offsets, out);
            }
            case INTERVAL -> (vector, row, out) -> intervalAt(type, vector, row).print(out);
            case BYTEA ->
                    (vector, row, out) -> {
                        BytesVector bytes = (BytesVector) vector;
                        ByteaText.print(
                                bytes.bytes(), bytes.offsets()[row], bytes.offsets()[row + 1], out);
                    };
            default -> plain::write;
        };
    }

    static long longAt(Vector vector, int row) {
        return ((LongVector) vector).values()[row];
    }

    /// A value of PostgreSQL's interval, or of one of the engine's.
    static Interval intervalAt(DataType type, Vector vector, int row) {
        IntervalUnit unit = type.unit();
        return unit == null
                ? SpanType.at(vector, row)
                : Interval.counting(longAt(vector, row), unit);
    }

    private static void withNanoseconds(long ticks, int scale, ZoneOffsets zone, TextBuffer out) {
        TimePrinter.timestamp(out, ticks, scale, zone);
        int end = out.size();
        while (out.bytes()[end - 1] == '0') {
            end--;
        }
        out.resize(out.bytes()[end - 1] == '.' ? end - 1 : end);
        Times.printOffset(zone.offsetAt(Math.floorDiv(ticks, Math.powExact(10L, scale))), out);
    }

    /// A field is quoted where it must be, with its quotes and backslashes doubled. NULL is
    /// nothing.
    private static Encoder record(List<Encoder> fields) {
        TextBuffer field = new TextBuffer();
        return (vector, row, out) -> {
            out.append('(');
            for (int i = 0; i < fields.size(); i++) {
                Vector values = ((TupleVector) vector).fields().get(i);
                out.append(i > 0 ? "," : "");
                if (values.isNull(row)) {
                    continue;
                }
                field.clear();
                fields.get(i).write(values, row, field);
                byte[] text = field.bytes();
                boolean quoted = field.size() == 0;
                for (int at = 0; at < field.size() && !quoted; at++) {
                    quoted = TextReader.isBlank(text[at]) || "(),\"\\".indexOf(text[at]) >= 0;
                }
                out.append(quoted ? "\"" : "");
                for (int at = 0; at < field.size(); at++) {
                    (text[at] == '"' || text[at] == '\\' ? out.append(text[at]) : out)
                            .append(text[at]);
                }
                out.append(quoted ? "\"" : "");
            }
            out.append(')');
        };
    }

    private static Encoder array(Encoder elements, boolean nested) {
        TextBuffer element = new TextBuffer();
        return (vector, row, out) -> {
            ListVector list = (ListVector) vector;
            out.append('{');
            for (int i = list.offsets()[row]; i < list.offsets()[row + 1]; i++) {
                if (i > list.offsets()[row]) {
                    out.append(',');
                }
                if (list.elements().isNull(i)) {
                    out.append("NULL");
                    continue;
                }
                if (nested) {
                    elements.write(list.elements(), i, out);
                    continue;
                }
                element.clear();
                elements.write(list.elements(), i, element);
                appendElement(element.bytes(), element.size(), out);
            }
            out.append('}');
        };
    }

    private static void appendElement(byte[] text, int length, TextBuffer out) {
        boolean quoted = length == 0 || spellsNull(text, length);
        for (int i = 0; i < length && !quoted; i++) {
            quoted = TextReader.isBlank(text[i]) || "{},\"\\".indexOf(text[i]) >= 0;
        }
        if (!quoted) {
            out.append(text, 0, length);
            return;
        }
        out.append('"');
        for (int i = 0; i < length; i++) {
            if (text[i] == '"' || text[i] == '\\') {
                out.append('\\');
            }
            out.append(text[i]);
        }
        out.append('"');
    }

    private static boolean spellsNull(byte[] text, int length) {
        return length == 4
                && (text[0] | 0x20) == 'n'
                && (text[1] | 0x20) == 'u'
                && (text[2] | 0x20) == 'l'
                && (text[3] | 0x20) == 'l';
    }
}
