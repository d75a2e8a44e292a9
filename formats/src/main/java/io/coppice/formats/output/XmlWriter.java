package io.coppice.formats.output;

import io.coppice.core.type.DataType;
import io.coppice.core.type.Field;
import io.coppice.core.type.Kind;
import io.coppice.core.value.ValueWriter;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.ConstantVector;
import io.coppice.core.vector.DictionaryVector;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.TupleVector;
import io.coppice.core.vector.Vector;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.LongSupplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/// One XML document with the columns, the rows and the statistics, laid out as ClickHouse's is.
/// Bytes that are not UTF-8, and the control characters that XML cannot hold, become U+FFFD.
final class XmlWriter extends RowWriter {
    private static final Pattern ELEMENT_NAME = Pattern.compile("[A-Za-z_][\\w.-]*");
    private static final Pattern FORBIDDEN =
            Pattern.compile("[\\x00-\\x08\\x0B\\x0C\\x0E-\\x1F\\uFFFE\\uFFFF]");

    private final List<String> tags;
    private final Map<DataType, ValueWriter> writers = new HashMap<>();
    private boolean dataEnded;

    XmlWriter(Output output) {
        super(output);
        tags =
                output.fields.stream()
                        .map(field ->
                                ELEMENT_NAME.matcher(field.name()).matches()
                                        ? field.name()
                                        : "field")
                        .toList();
        text.append("<?xml version='1.0' encoding='UTF-8' ?>\n<result>\n\t<meta>\n\t\t<columns>\n");
        for (Field field : output.fields) {
            text.append(
                    "\t\t\t<column>\n"
                            + element(4, "name", escaped(field.name()))
                            + element(4, "type", escaped(field.type().toString()))
                            + "\t\t\t</column>\n");
        }
        text.append("\t\t</columns>\n\t</meta>\n\t<data>\n");
    }

    private static String element(int depth, String tag, Object content) {
        return "\t".repeat(depth) + "<" + tag + ">" + content + "</" + tag + ">\n";
    }

    private static String escaped(String value) {
        return FORBIDDEN
                .matcher(value)
                .replaceAll("\uFFFD")
                .replace("&", "&amp;")
                .replace("<", "&lt;")
                .replace("]]>", "]]&gt;");
    }

    @Override
    void writeRow(Batch batch, int row) {
        writeCells(2, "row", batch, row);
    }

    private void writeCells(int depth, String tag, Batch batch, int row) {
        text.append("\t".repeat(depth) + "<" + tag + ">\n");
        for (int column = 0; column < tags.size(); column++) {
            text.append(
                    element(
                            depth + 1,
                            tags.get(column),
                            content(output.fields.get(column).type(), batch.column(column), row)));
        }
        text.append("\t".repeat(depth) + "</" + tag + ">\n");
    }

    private String content(DataType type, Vector vector, int row) {
        if (vector.isNull(row)) {
            return "\\N";
        }
        if (vector instanceof ConstantVector constant) {
            return content(type, constant.value(), 0);
        }
        if (vector instanceof DictionaryVector coded) {
            return content(type, coded.dictionary(), coded.codes()[row]);
        }
        if (vector instanceof ListVector list && type.kind() == Kind.MAP) {
            List<DataType> sides = type.element().elements();
            List<Vector> entries = ((TupleVector) list.elements()).fields();
            return listed(
                    "map",
                    list.offsets()[row],
                    list.offsets()[row + 1],
                    i ->
                            "<key>"
                                    + content(sides.getFirst(), entries.getFirst(), i)
                                    + "</key><value>"
                                    + content(sides.getLast(), entries.getLast(), i)
                                    + "</value>");
        }
        if (vector instanceof ListVector list && type.kind() == Kind.ARRAY) {
            return listed(
                    "array",
                    list.offsets()[row],
                    list.offsets()[row + 1],
                    i -> content(type.element(), list.elements(), i));
        }
        if (vector instanceof TupleVector tuple && type.kind() == Kind.TUPLE) {
            return listed(
                    "tuple",
                    0,
                    tuple.fields().size(),
                    i -> content(type.elements().get(i), tuple.fields().get(i), row));
        }
        return escaped(
                output.cell(writers.computeIfAbsent(type, output.settings::writer), vector, row)
                        .toString());
    }

    private static String listed(String tag, int from, int to, IntFunction<String> item) {
        return IntStream.range(from, to)
                .mapToObj(i -> "<elem>" + item.apply(i) + "</elem>")
                .collect(Collectors.joining("", "<" + tag + ">", "</" + tag + ">"));
    }

    @Override
    public void append(Appendix appendix, Batch batch) {
        endData();
        if (appendix == Appendix.TOTALS) {
            writeCells(1, "totals", batch, 0);
        } else {
            text.append("\t<extremes>\n");
            writeCells(2, "min", batch, 0);
            writeCells(2, "max", batch, 1);
            text.append("\t</extremes>\n");
        }
    }

    private void endData() {
        text.append(dataEnded ? "" : "\t</data>\n");
        dataEnded = true;
    }

    @Override
    public void noteRowsBeforeLimit(LongSupplier count) {
        rowsBeforeLimit = count.getAsLong();
    }

    @Override
    void writeEnd(Duration elapsed, long rowsRead, long bytesRead) {
        endData();
        text.append(element(1, "rows", rows));
        text.append(
                rowsBeforeLimit < 0
                        ? ""
                        : element(1, "rows_before_limit_at_least", rowsBeforeLimit));
        if (output.settings.writesStatistics()) {
            text.append(
                    "\t<statistics>\n"
                            + element(
                                    2,
                                    "elapsed",
                                    BigDecimal.valueOf(elapsed.toNanos(), 9).toPlainString())
                            + element(2, "rows_read", rowsRead)
                            + element(2, "bytes_read", bytesRead)
                            + "\t</statistics>\n");
        }
        text.append("</result>\n");
    }
}
