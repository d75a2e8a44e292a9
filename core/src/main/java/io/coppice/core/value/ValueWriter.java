package io.coppice.core.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.text.Addresses;
import io.coppice.core.text.Escapes;
import io.coppice.core.text.NumberPrinter;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.text.TimePrinter;
import io.coppice.core.time.ZoneOffsets;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.BitVector;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.ConstantVector;
import io.coppice.core.vector.DictionaryVector;
import io.coppice.core.vector.DoubleVector;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.TupleVector;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.WideVector;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;

/// Prints the values of one type. Many threads may share a writer.
public final class ValueWriter {
    private final DataType type;
    private final ZoneOffsets zone;
    private final List<ValueWriter> children;
    private final int[] labelValues;
    private final byte[][] labelNames;

    private ValueWriter(DataType type, ZoneId sessionZone) {
        this.type = type;
        this.zone = ZoneOffsets.of(type.zone() == null ? sessionZone : type.zone());
        this.children = type.elements().stream().map(element -> of(element, sessionZone)).toList();
        this.labelValues = type.labels().stream().mapToInt(DataType.Label::value).toArray();
        this.labelNames =
                type.labels().stream()
                        .map(label -> label.name().getBytes(UTF_8))
                        .toArray(byte[][]::new);
    }

    public static ValueWriter of(DataType type, ZoneId sessionZone) {
        return new ValueWriter(type, sessionZone);
    }

    /// One row in its quoted form, for messages.
    public String show(Vector vector, int row) {
        TextBuffer out = new TextBuffer();
        writeQuoted(vector, row, out);
        return out.toString();
    }

    /// A row of a vector in any form, as `toString` gives it: strings raw, and NULL as `NULL`.
    public void write(Vector vector, int row, TextBuffer out) {
        write(vector, row, false, out);
    }

    /// A row as it stands inside an array: strings, enums, dates and UUIDs in quotes, with escapes.
    public void writeQuoted(Vector vector, int row, TextBuffer out) {
        write(vector, row, true, out);
    }

    private void write(Vector vector, int row, boolean quoted, TextBuffer out) {
        if (vector.isNull(row)) {
            out.append("NULL");
            return;
        }
        switch (vector) {
            case LongVector longs -> writeLong(longs.values()[row], quoted, out);
            case BytesVector strings ->
                    writeText(
                            strings.bytes(),
                            strings.offsets()[row],
                            strings.offsets()[row + 1],
                            quoted,
                            out);
            case DoubleVector doubles -> writeDouble(doubles.values()[row], out);
            case WideVector wide -> writeWide(wide.high()[row], wide.low()[row], quoted, out);
            case ListVector list when type.kind() == Kind.MAP -> writeMap(list, row, out);
            case ListVector list -> writeList(list, row, out);
            case TupleVector tuple -> writeTuple(tuple, row, out);
            case ConstantVector constant -> write(constant.value(), 0, quoted, out);
            case DictionaryVector coded ->
                    write(coded.dictionary(), coded.codes()[row], quoted, out);
            case BitVector truths -> writeLong(Bits.get(truths.bits(), row) ? 1 : 0, quoted, out);
        }
    }

    private void writeLong(long value, boolean quoted, TextBuffer out) {
        switch (type.kind()) {
            case BOOL -> out.append(value != 0 ? "true" : "false");
            case UINT64 -> NumberPrinter.unsigned(out, value);
            case DECIMAL -> NumberPrinter.decimal(out, value, type.scale());
            case DATE, DATE32 -> {
                TimePrinter.date(quote(quoted, out), value);
                quote(quoted, out);
            }
            case DATE_TIME, DATE_TIME64 -> {
                TimePrinter.timestamp(quote(quoted, out), value, type.scale(), zone);
                quote(quoted, out);
            }
            case IPV4 -> {
                Addresses.printIpv4(quote(quoted, out), value);
                quote(quoted, out);
            }
            case ENUM8, ENUM16 -> {
                // What lies under a NULL need not be a label.
                byte[] name =
                        labelNames[Math.max(0, Arrays.binarySearch(labelValues, (int) value))];
                writeText(name, 0, name.length, quoted, out);
            }
            default -> NumberPrinter.signed(out, value);
        }
    }

    private void writeDouble(double value, TextBuffer out) {
        if (type.kind() == Kind.FLOAT32) {
            NumberPrinter.float32(out, (float) value);
        } else {
            NumberPrinter.float64(out, value);
        }
    }

    private void writeWide(long high, long low, boolean quoted, TextBuffer out) {
        if (type.isDecimal()) {
            NumberPrinter.decimal(out, high, low, type.scale());
        } else if (type.kind() == Kind.IPV6) {
            Addresses.printIpv6(quote(quoted, out), high, low);
            quote(quoted, out);
        } else {
            NumberPrinter.uuid(quote(quoted, out), high, low);
            quote(quoted, out);
        }
    }

    private void writeList(ListVector list, int row, TextBuffer out) {
        out.append('[');
        for (int i = list.offsets()[row]; i < list.offsets()[row + 1]; i++) {
            children.getFirst()
                    .writeQuoted(
                            list.elements(), i, i > list.offsets()[row] ? out.append(',') : out);
        }
        out.append(']');
    }

    private void writeMap(ListVector map, int row, TextBuffer out) {
        List<ValueWriter> sides = children.getFirst().children;
        List<Vector> entries = ((TupleVector) map.elements()).fields();
        out.append('{');
        for (int i = map.offsets()[row]; i < map.offsets()[row + 1]; i++) {
            sides.get(0)
                    .writeQuoted(entries.get(0), i, i > map.offsets()[row] ? out.append(',') : out);
            sides.get(1).writeQuoted(entries.get(1), i, out.append(':'));
        }
        out.append('}');
    }

    private void writeTuple(TupleVector tuple, int row, TextBuffer out) {
        out.append('(');
        for (int i = 0; i < children.size(); i++) {
            children.get(i).writeQuoted(tuple.fields().get(i), row, i > 0 ? out.append(',') : out);
        }
        out.append(')');
    }

    private static void writeText(byte[] text, int from, int to, boolean quoted, TextBuffer out) {
        if (quoted) {
            Escapes.escape(text, from, to, out.append('\''));
            out.append('\'');
        } else {
            out.append(text, from, to);
        }
    }

    private static TextBuffer quote(boolean quoted, TextBuffer out) {
        return quoted ? out.append('\'') : out;
    }
}
