package io.coppice.core.function.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.expression.Expression;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.text.JsonPrinter;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.DataType;
import io.coppice.core.value.ValueWriter;
import io.coppice.core.vector.DoubleVector;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.TupleVector;
import io.coppice.core.vector.Vector;
import java.time.ZoneId;
import java.util.List;

/// `toJSONString`: any value as ClickHouse's JSON formats write it.
final class JsonOfValues {
    private interface Writer {
        void write(Vector values, int row, TextBuffer spare, TextBuffer out);
    }

    private JsonOfValues() {}

    static Expression bind(CallSite call) {
        Writer writer = of(call.argument(0).type(), call.sessionZoneFor(call.type(0)));
        return call.byRow()
                .text(in -> {
                    TextBuffer spare = new TextBuffer();
                    return (row, out) -> writer.write(in.flat(0), row, spare, out);
                });
    }

    private static Writer of(DataType type, ZoneId zone) {
        Writer present =
                switch (type.kind()) {
                    case ARRAY -> list('[', of(type.element(), zone), ']');
                    case MAP -> {
                        Writer key = quoted(type.element().elements().getFirst(), zone);
                        Writer value = of(type.element().elements().getLast(), zone);
                        yield list(
                                '{',
                                (entries, row, spare, out) -> {
                                    key.write(
                                            ((TupleVector) entries).fields().getFirst(),
                                            row,
                                            spare,
                                            out);
                                    value.write(
                                            ((TupleVector) entries).fields().getLast(),
                                            row,
                                            spare,
                                            out.append(':'));
                                },
                                '}');
                    }
                    case TUPLE -> tuple(type, zone);
                    default -> {
                        ValueWriter plain = ValueWriter.of(type, zone);
                        yield type.isAnyNumber() || type.isJson()
                                ? (values, row, _, out) -> plain.write(values, row, out)
                                : quoted(type, zone);
                    }
                };
        return (values, row, spare, out) -> {
            if (values.isNull(row)
                    || (values instanceof DoubleVector floats
                            && !Double.isFinite(floats.values()[row]))) {
                out.append("null");
            } else {
                present.write(values, row, spare, out);
            }
        };
    }

    private static Writer list(char opener, Writer element, char closer) {
        return (values, row, spare, out) -> {
            ListVector lists = (ListVector) values;
            out.append(opener);
            for (int i = lists.offsets()[row]; i < lists.offsets()[row + 1]; i++) {
                element.write(
                        lists.elements(),
                        i,
                        spare,
                        i > lists.offsets()[row] ? out.append(',') : out);
            }
            out.append(closer);
        };
    }

    private static Writer tuple(DataType type, ZoneId zone) {
        List<Writer> fields = type.elements().stream().map(field -> of(field, zone)).toList();
        List<byte[]> names = type.fieldNames().stream().map(name -> name.getBytes(UTF_8)).toList();
        return (values, row, spare, out) -> {
            out.append(names.isEmpty() ? '[' : '{');
            for (int i = 0; i < fields.size(); i++) {
                if (i > 0) {
                    out.append(',');
                }
                if (!names.isEmpty()) {
                    JsonPrinter.quote(names.get(i), out);
                    out.append(':');
                }
                fields.get(i).write(((TupleVector) values).fields().get(i), row, spare, out);
            }
            out.append(names.isEmpty() ? ']' : '}');
        };
    }

    private static Writer quoted(DataType type, ZoneId zone) {
        ValueWriter plain = ValueWriter.of(type, zone);
        return (values, row, spare, out) -> {
            spare.clear();
            plain.write(values, row, spare);
            byte[] text = spare.toByteArray();
            spare.clear();
            JsonPrinter.quote(text, spare);
            for (int at = 0; at < spare.size(); at++) {
                (spare.bytes()[at] == '/' ? out.append('\\') : out).append(spare.bytes()[at]);
            }
        };
    }
}
