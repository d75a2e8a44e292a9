package io.coppice.core.value;

import io.coppice.core.text.Escapes;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.BytesPrinter;
import io.coppice.core.type.DataType;
import io.coppice.core.type.DocumentType;
import io.coppice.core.type.Kind;
import io.coppice.core.type.ValuePrinter;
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
import java.math.BigDecimal;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Prints the values of one type. Many threads may share a writer.
public final class ValueWriter {
    private final DataType type;
    private final ValuePrinter printer;
    private final @Nullable BytesPrinter bytesPrinter;
    private final boolean hasQuotes;
    private final ZoneId sessionZone;
    private final Times times;
    private final List<ValueWriter> children;

    /// How a date with a time is printed.
    public enum Times {
        SIMPLE,
        /// In UTC, as `2024-01-31T10:00:00Z`.
        ISO,
        /// As the seconds since 1970.
        UNIX_TIMESTAMP
    }

    private ValueWriter(DataType type, ZoneId sessionZone, Times times) {
        this.type = type;
        this.printer =
                times != Times.SIMPLE && type.isDateTime()
                        ? printer(type, times)
                        : type.base().printer(sessionZone);
        this.bytesPrinter =
                type.base() instanceof DocumentType document
                        ? new DocumentPrinter(document, sessionZone)
                        : type.base().bytesPrinter(sessionZone);
        this.sessionZone = sessionZone;
        this.times = times;
        this.hasQuotes = type.base().isQuoted();
        this.children =
                type.elements().stream().map(element -> of(element, sessionZone, times)).toList();
    }

    public static ValueWriter of(DataType type, ZoneId sessionZone) {
        return of(type, sessionZone, Times.SIMPLE);
    }

    public static ValueWriter of(DataType type, ZoneId sessionZone, Times times) {
        return new ValueWriter(type, sessionZone, times);
    }

    private static ValuePrinter printer(DataType time, Times style) {
        if (style == Times.UNIX_TIMESTAMP) {
            return (_, ticks, out) ->
                    out.append(BigDecimal.valueOf(ticks, time.scale()).toPlainString());
        }
        ZoneId utc = ZoneId.of("UTC");
        ValuePrinter simple =
                (time.isLocalTimestamp() ? time : time.withZone(utc)).base().printer(utc);
        return (high, low, out) -> {
            int start = out.size();
            simple.print(high, low, out);
            for (int at = start; at < out.size(); at++) {
                out.bytes()[at] = out.bytes()[at] == ' ' ? (byte) 'T' : out.bytes()[at];
            }
            out.append('Z');
        };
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
            case LongVector longs -> print(0, longs.values()[row], quoted, out);
            case BytesVector values when type.isDynamic() -> {
                DynamicValues.Typed value = new DynamicValues(sessionZone).typed(values, row);
                of(value.type(), sessionZone, times).write(value.value(), 0, quoted, out);
            }
            case BytesVector strings ->
                    writeText(
                            strings.bytes(),
                            strings.offsets()[row],
                            strings.offsets()[row + 1],
                            quoted,
                            out);
            case DoubleVector doubles ->
                    print(0, Double.doubleToRawLongBits(doubles.values()[row]), quoted, out);
            case WideVector wide -> print(wide.high()[row], wide.low()[row], quoted, out);
            case ListVector list when type.kind() == Kind.MAP -> writeMap(list, row, out);
            case ListVector list -> writeList(list, row, out);
            case TupleVector tuple -> writeTuple(tuple, row, out);
            case ConstantVector constant -> write(constant.value(), 0, quoted, out);
            case DictionaryVector coded ->
                    write(coded.dictionary(), coded.codes()[row], quoted, out);
            case BitVector truths -> print(0, Bits.get(truths.bits(), row) ? 1 : 0, quoted, out);
        }
    }

    private void print(long high, long low, boolean quoted, TextBuffer out) {
        if (quoted && hasQuotes) {
            printer.printEscaped(high, low, out.append('\''));
            out.append('\'');
        } else {
            printer.print(high, low, out);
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

    private void writeText(byte[] text, int from, int to, boolean quoted, TextBuffer out) {
        if (bytesPrinter != null && !(quoted && hasQuotes)) {
            bytesPrinter.print(text, from, to, out);
        } else if (bytesPrinter != null) {
            TextBuffer printed = new TextBuffer();
            bytesPrinter.print(text, from, to, printed);
            quote(printed.bytes(), 0, printed.size(), out);
        } else if (quoted) {
            quote(text, from, to, out);
        } else {
            out.append(text, from, to);
        }
    }

    private static void quote(byte[] text, int from, int to, TextBuffer out) {
        Escapes.escape(text, from, to, out.append('\''));
        out.append('\'');
    }
}
