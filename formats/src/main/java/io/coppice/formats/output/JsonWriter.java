package io.coppice.formats.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.function.kernel.BigNumbers;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Field;
import io.coppice.core.type.Kind;
import io.coppice.core.value.DynamicValues;
import io.coppice.core.value.ValueWriter;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.ConstantVector;
import io.coppice.core.vector.DictionaryVector;
import io.coppice.core.vector.DoubleVector;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.TupleVector;
import io.coppice.core.vector.Vector;
import io.coppice.formats.FormatSettings;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;

/// The JSON formats: a row a line, or one document with the columns, the rows and the statistics,
/// laid out as ClickHouse's is. Bytes that are not UTF-8 become U+FFFD, and NaN and infinities
/// become `null`.
final class JsonWriter extends RowWriter {
    enum Style {
        OBJECT_LINES,
        /// Objects in one array.
        LISTED_ROWS,
        /// Objects in one object, as `row_1` and so on.
        NAMED_ROWS,
        OBJECT_DOCUMENT,
        ARRAY_LINES,
        ARRAY_DOCUMENT
    }

    private final Style style;
    private final FormatSettings.JsonStyle options;
    private final boolean document;
    private final boolean strings;
    private final String rowStart;
    private final String rowEnd;
    private final List<byte[]> prefixes = new ArrayList<>();
    private final List<Shape> shapes;
    private boolean dataEnded;

    private record Shape(
            DataType type, ValueWriter writer, List<Shape> children, List<String> keys) {
        static Shape of(DataType type, FormatSettings settings) {
            return new Shape(
                    type,
                    settings.writer(type),
                    type.elements().stream().map(element -> of(element, settings)).toList(),
                    type.fieldNames().stream().map(name -> quoted(name) + ":").toList());
        }
    }

    /// @param strings whether every value is written as a string
    /// @param headerRows 1 for the names, 2 for the types too
    JsonWriter(Output output, Style style, boolean strings, int headerRows) {
        super(output);
        this.strings = strings;
        this.style = style;
        this.options = output.settings.json();
        document = style == Style.OBJECT_DOCUMENT || style == Style.ARRAY_DOCUMENT;
        rowStart =
                (document ? "\t\t" : "")
                        + (style == Style.ARRAY_LINES || style == Style.ARRAY_DOCUMENT ? "[" : "{");
        rowEnd =
                switch (style) {
                    case OBJECT_LINES -> "}\n";
                    case LISTED_ROWS, NAMED_ROWS -> "}";
                    case OBJECT_DOCUMENT -> "\n\t\t}";
                    case ARRAY_LINES -> "]\n";
                    case ARRAY_DOCUMENT -> "]";
                };
        shapes =
                output.fields.stream()
                        .map(field -> Shape.of(field.type(), output.settings))
                        .toList();
        for (Field field : output.fields) {
            String separator = prefixes.isEmpty() ? "" : ",";
            String prefix =
                    switch (style) {
                        case OBJECT_LINES, LISTED_ROWS, NAMED_ROWS ->
                                separator + quoted(field.name()) + ":";
                        case OBJECT_DOCUMENT ->
                                separator + "\n\t\t\t" + quoted(field.name()) + ": ";
                        case ARRAY_LINES, ARRAY_DOCUMENT -> prefixes.isEmpty() ? "" : ", ";
                    };
            prefixes.add(prefix.getBytes(UTF_8));
        }
        text.append(style == Style.LISTED_ROWS ? "[\n" : style == Style.NAMED_ROWS ? "{\n" : "");
        for (int header = 0; header < headerRows; header++) {
            boolean names = header == 0;
            text.append(
                    output.fields.stream()
                            .map(field -> quoted(names ? field.name() : field.type().toString()))
                            .collect(Collectors.joining(", ", rowStart, rowEnd)));
        }
        if (document) {
            text.append(
                    output.fields.stream()
                            .map(field ->
                                    "\t\t{\n\t\t\t\"name\": "
                                            + quoted(field.name())
                                            + ",\n\t\t\t\"type\": "
                                            + quoted(field.type().toString())
                                            + "\n\t\t}")
                            .collect(
                                    Collectors.joining(
                                            ",\n",
                                            "{\n\t\"meta\":\n\t[\n",
                                            "\n\t],\n\n\t\"data\":\n\t[\n")));
        }
    }

    @Override
    void writeRow(Batch batch, int row) {
        text.append(rows == 0 || rowEnd.endsWith("\n") ? "" : ",\n")
                .append(style == Style.NAMED_ROWS ? "\t\"row_" + (rows + 1) + "\": " : "")
                .append(rowStart);
        writeCells(batch, row, prefixes);
        text.append(rowEnd);
    }

    @Override
    public void append(Appendix appendix, Batch batch) {
        if (!document) {
            return;
        }
        endData();
        if (appendix == Appendix.TOTALS) {
            writeMember("\n\t", "totals", batch, 0);
        } else {
            text.append("\n\t\"extremes\":\n\t{");
            writeMember("\n\t\t", "min", batch, 0);
            text.append(',');
            writeMember("\n\t\t", "max", batch, 1);
            text.append("\n\t}");
        }
        text.append(",\n");
    }

    private void writeMember(String margin, String name, Batch batch, int row) {
        boolean object = rowStart.endsWith("{");
        text.append(margin + quoted(name) + (object ? ":" + margin + "{" : ": ["));
        writeCells(
                batch,
                row,
                prefixes.stream()
                        .map(prefix ->
                                new String(prefix, UTF_8).replace("\n\t\t", margin).getBytes(UTF_8))
                        .toList());
        text.append(object ? margin + "}" : "]");
    }

    private void endData() {
        text.append(dataEnded ? "" : "\n\t],\n");
        dataEnded = true;
    }

    private void writeCells(Batch batch, int row, List<byte[]> labels) {
        for (int column = 0; column < shapes.size(); column++) {
            text.append(labels.get(column));
            Vector vector = batch.column(column);
            if (!strings) {
                writeValue(shapes.get(column), vector, row);
            } else if (vector.isNull(row)) {
                text.append(quoted(Terminal.NULL));
            } else {
                quote(output.cell(shapes.get(column).writer, vector, row), text);
            }
        }
    }

    @Override
    public void noteRowsBeforeLimit(LongSupplier count) {
        rowsBeforeLimit = document ? count.getAsLong() : -1;
    }

    @Override
    void writeEnd(Duration elapsed, long rowsRead, long bytesRead) {
        text.append(
                style == Style.LISTED_ROWS ? "\n]\n" : style == Style.NAMED_ROWS ? "\n}\n" : "");
        if (document) {
            endData();
            text.append(
                    "\n\t\"rows\": "
                            + rows
                            + (rowsBeforeLimit < 0
                                    ? ""
                                    : ",\n\n\t\"rows_before_limit_at_least\": " + rowsBeforeLimit)
                            + (!output.settings.writesStatistics()
                                    ? ""
                                    : ",\n\n\t\"statistics\":\n\t{\n\t\t\"elapsed\": "
                                            + BigDecimal.valueOf(elapsed.toNanos(), 9)
                                                    .toPlainString()
                                            + ",\n\t\t\"rows_read\": "
                                            + rowsRead
                                            + ",\n\t\t\"bytes_read\": "
                                            + bytesRead
                                            + "\n\t}")
                            + "\n}\n");
        }
    }

    private void writeValue(Shape shape, Vector vector, int row) {
        if (vector.isNull(row)) {
            text.append("null");
        } else if (vector instanceof DoubleVector floats
                && !Double.isFinite(floats.values()[row])) {
            text.append(
                    options.quotesDenormals()
                            ? "\"" + output.cell(shape.writer, vector, row) + "\""
                            : "null");
        } else if (vector instanceof ConstantVector constant) {
            writeValue(shape, constant.value(), 0);
        } else if (vector instanceof DictionaryVector coded) {
            writeValue(shape, coded.dictionary(), coded.codes()[row]);
        } else if (vector instanceof ListVector map && shape.type.kind() == Kind.MAP) {
            writeMap(shape.children.getFirst().children, map, row);
        } else if (vector instanceof ListVector list) {
            text.append('[');
            for (int i = list.offsets()[row]; i < list.offsets()[row + 1]; i++) {
                text.append(i == list.offsets()[row] ? "" : ",");
                writeValue(shape.children.getFirst(), list.elements(), i);
            }
            text.append(']');
        } else if (vector instanceof TupleVector tuple
                && !shape.keys.isEmpty()
                && options.tuplesAsObjects()) {
            for (int i = 0; i < shape.children.size(); i++) {
                text.append(i == 0 ? '{' : ',').append(shape.keys.get(i));
                writeValue(shape.children.get(i), tuple.fields().get(i), row);
            }
            text.append('}');
        } else if (vector instanceof TupleVector tuple) {
            for (int i = 0; i < shape.children.size(); i++) {
                text.append(i == 0 ? '[' : ',');
                writeValue(shape.children.get(i), tuple.fields().get(i), row);
            }
            text.append(shape.children.isEmpty() ? "[]" : "]");
        } else if (shape.type.isDynamic()) {
            DynamicValues.Typed value =
                    new DynamicValues(output.settings.zone()).typed((BytesVector) vector, row);
            writeValue(Shape.of(value.type(), output.settings), value.value(), 0);
        } else if (shape.type.isDocument() && !shape.type.isJson()) {
            shape.writer.write(vector, row, text);
        } else if (shape.type.isAnyNumber() && !isQuoted(shape.type)) {
            shape.writer.write(vector, row, text);
        } else {
            quote(output.cell(shape.writer, vector, row), text);
        }
    }

    private boolean isQuoted(DataType number) {
        return number.isAnyInteger()
                ? options.quotesLongIntegers() && BigNumbers.bits(number) >= 64
                : number.isAnyDecimal()
                        ? options.quotesDecimals()
                        : options.quotesLongFloats() && number.kind() == Kind.FLOAT64;
    }

    private void writeMap(List<Shape> sides, ListVector map, int row) {
        List<Vector> entries = ((TupleVector) map.elements()).fields();
        text.append('{');
        for (int i = map.offsets()[row]; i < map.offsets()[row + 1]; i++) {
            text.append(i == map.offsets()[row] ? "" : ",");
            quote(output.cell(sides.get(0).writer, entries.get(0), i), text);
            text.append(':');
            writeValue(sides.get(1), entries.get(1), i);
        }
        text.append('}');
    }

    private static String quoted(String value) {
        TextBuffer out = new TextBuffer();
        quote(new TextBuffer().append(value), true, out);
        return out.toString();
    }

    private void quote(TextBuffer value, TextBuffer out) {
        quote(value, options.escapesSlashes(), out);
    }

    private static void quote(TextBuffer value, boolean escapesSlashes, TextBuffer out) {
        byte[] bytes = value.bytes();
        int size = value.size();
        for (int i = 0; i < size; i++) {
            if (bytes[i] < 0) {
                bytes = value.toString().getBytes(UTF_8);
                size = bytes.length;
                break;
            }
        }
        out.append('"');
        for (int i = 0; i < size; i++) {
            byte next = bytes[i];
            // The slash is escaped so that a string cannot close a script element around it.
            int escape = "\"\\/\b\f\n\r\t".indexOf(next);
            if (next == (byte) 0xE2
                    && bytes[i + 1] == (byte) 0x80
                    && (bytes[i + 2] & ~1) == (byte) 0xA8) {
                // The separators of lines and paragraphs would end a string of JavaScript's.
                out.append((bytes[i + 2] & 1) == 0 ? "\\u2028" : "\\u2029");
                i += 2;
            } else if (escape >= 0 && (escapesSlashes || next != '/')) {
                out.append('\\').append("\"\\/bfnrt".charAt(escape));
            } else if (next >= 0 && next < ' ') {
                out.append("\\u00" + HexFormat.of().withUpperCase().toHexDigits(next));
            } else {
                out.append(next);
            }
        }
        out.append('"');
    }
}
