package io.coppice.postgres.value;

import static java.util.Objects.requireNonNull;

import io.coppice.core.text.NumberPrinter;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.text.TimePrinter;
import io.coppice.core.time.ZoneOffsets;
import io.coppice.core.type.DataType;
import io.coppice.core.value.ValueWriter;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.DoubleVector;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Vector;
import io.coppice.postgres.type.PostgresType;
import java.time.ZoneId;
import java.util.HexFormat;

/// Values in PostgreSQL's text format.
public final class TextValues {
    private TextValues() {}

    public static Encoder of(DataType type, ZoneId zone) {
        ValueWriter plain = ValueWriter.of(type, zone);
        PostgresType told = PostgresType.of(type);
        if (told.array()) {
            return array(of(type.element(), zone));
        }
        return switch (told.base()) {
            case BOOL -> (vector, row, out) -> out.append(longAt(vector, row) != 0 ? 't' : 'f');
            case INT2, INT4, INT8 ->
                    (vector, row, out) -> NumberPrinter.signed(out, longAt(vector, row));
            case FLOAT4, FLOAT8 ->
                    (vector, row, out) -> {
                        double value = ((DoubleVector) vector).values()[row];
                        if (Double.isFinite(value)) {
                            plain.write(vector, row, out);
                        } else {
                            out.append(
                                    Double.isNaN(value)
                                            ? "NaN"
                                            : value > 0 ? "Infinity" : "-Infinity");
                        }
                    };
            case NUMERIC ->
                    (vector, row, out) -> {
                        int start = out.size();
                        plain.write(vector, row, out);
                        padFraction(out, start, type.scale());
                    };
            case TIMESTAMPTZ -> {
                ZoneOffsets offsets = ZoneOffsets.of(zone);
                yield (vector, row, out) ->
                        timestamp(longAt(vector, row), type.scale(), offsets, out);
            }
            case INTERVAL ->
                    (vector, row, out) ->
                            Intervals.writeText(
                                    longAt(vector, row), requireNonNull(type.unit()), out);
            case BYTEA -> (vector, row, out) -> hex((BytesVector) vector, row, out);
            default -> plain::write;
        };
    }

    static long longAt(Vector vector, int row) {
        return ((LongVector) vector).values()[row];
    }

    private static void padFraction(TextBuffer out, int start, int scale) {
        int point = start;
        while (point < out.size() && out.bytes()[point] != '.') {
            point++;
        }
        if (scale > 0 && point == out.size()) {
            out.append('.');
        }
        while (scale > 0 && out.size() - point <= scale) {
            out.append('0');
        }
    }

    private static void timestamp(long ticks, int scale, ZoneOffsets zone, TextBuffer out) {
        TimePrinter.timestamp(out, ticks, scale, zone);
        if (scale > 0) {
            trimFraction(out);
        }
        int offset = zone.offsetAt(Math.floorDiv(ticks, Math.powExact(10L, scale)));
        int size = Math.abs(offset);
        NumberPrinter.padded(out.append(offset < 0 ? '-' : '+'), size / 3600, 2);
        if (size % 3600 != 0) {
            NumberPrinter.padded(out.append(':'), size / 60 % 60, 2);
        }
        if (size % 60 != 0) {
            NumberPrinter.padded(out.append(':'), size % 60, 2);
        }
    }

    /// Drops the zeros that end a fraction, and its point if no digit is left.
    static void trimFraction(TextBuffer out) {
        int end = out.size();
        while (out.bytes()[end - 1] == '0') {
            end--;
        }
        out.resize(out.bytes()[end - 1] == '.' ? end - 1 : end);
    }

    private static void hex(BytesVector values, int row, TextBuffer out) {
        out.append("\\x");
        for (int i = values.offsets()[row]; i < values.offsets()[row + 1]; i++) {
            out.append(HexFormat.of().toHighHexDigit(values.bytes()[i]))
                    .append(HexFormat.of().toLowHexDigit(values.bytes()[i]));
        }
    }

    private static Encoder array(Encoder elements) {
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
            quoted = (text[i] & 0xFF) <= ' ' || "{},\"\\".indexOf(text[i]) >= 0;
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
