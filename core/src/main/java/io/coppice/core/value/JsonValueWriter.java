package io.coppice.core.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.text.JsonPrinter;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.text.Words;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.DoubleVector;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.TupleVector;
import io.coppice.core.vector.Vector;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Prints the values of one type as JSON. Many threads may share a writer.
public interface JsonValueWriter {
    /// Appends a row of a flat vector.
    void write(Vector values, int row, TextBuffer out);

    /// As ClickHouse's JSON formats write them.
    static JsonValueWriter shown(DataType type, ZoneId zone) {
        return of(type, zone);
    }

    /// As a document holds them, which is the same in every time zone.
    static JsonValueWriter held(DataType type) {
        return of(type, null);
    }

    private static JsonValueWriter of(DataType type, @Nullable ZoneId zone) {
        JsonValueWriter present =
                switch (type.kind()) {
                    case ARRAY -> list('[', of(type.element(), zone), ']');
                    case MAP -> {
                        JsonValueWriter key = quoted(type.element().elements().getFirst(), zone);
                        JsonValueWriter value = of(type.element().elements().getLast(), zone);
                        yield list(
                                '{',
                                (entries, row, out) -> {
                                    key.write(
                                            ((TupleVector) entries).fields().getFirst(), row, out);
                                    value.write(
                                            ((TupleVector) entries).fields().getLast(),
                                            row,
                                            out.append(':'));
                                },
                                '}');
                    }
                    case TUPLE -> tuple(type, zone);
                    case DYNAMIC, VARIANT ->
                            (values, row, out) -> {
                                DynamicValues.Typed value =
                                        new DynamicValues(zone == null ? ZoneOffset.UTC : zone)
                                                .typed((BytesVector) values, row);
                                of(value.type(), zone).write(value.value(), 0, out);
                            };
                    default -> {
                        if (type.isDocument() && zone == null) {
                            yield (values, row, out) -> out.append(((BytesVector) values).get(row));
                        }
                        if (type.isFloat() && zone == null) {
                            yield withPoint(plain(type, null));
                        }
                        yield type.isAnyNumber() || type.isDocument()
                                ? plain(type, zone)::write
                                : quoted(type, zone);
                    }
                };
        return (values, row, out) -> {
            if (values.isNull(row)
                    || (values instanceof DoubleVector floats
                            && !Double.isFinite(floats.values()[row]))) {
                out.append("null");
            } else {
                present.write(values, row, out);
            }
        };
    }

    /// Without a point, a float in a document would be an integer.
    private static JsonValueWriter withPoint(ValueWriter floats) {
        return (values, row, out) -> {
            int start = out.size();
            floats.write(values, row, out);
            if (Words.indexOf(out.bytes(), start, out.size(), (byte) '.') == out.size()
                    && Words.indexOf(out.bytes(), start, out.size(), (byte) 'e') == out.size()) {
                out.append(".0");
            }
        };
    }

    private static ValueWriter plain(DataType type, @Nullable ZoneId zone) {
        return zone == null
                ? ValueWriter.of(type, ZoneOffset.UTC, ValueWriter.Times.ISO)
                : ValueWriter.of(type, zone);
    }

    private static JsonValueWriter list(char opener, JsonValueWriter element, char closer) {
        return (values, row, out) -> {
            ListVector lists = (ListVector) values;
            out.append(opener);
            for (int i = lists.offsets()[row]; i < lists.offsets()[row + 1]; i++) {
                element.write(
                        lists.elements(), i, i > lists.offsets()[row] ? out.append(',') : out);
            }
            out.append(closer);
        };
    }

    private static JsonValueWriter tuple(DataType type, @Nullable ZoneId zone) {
        List<JsonValueWriter> fields =
                type.elements().stream().map(field -> of(field, zone)).toList();
        List<byte[]> names = type.fieldNames().stream().map(name -> name.getBytes(UTF_8)).toList();
        return (values, row, out) -> {
            out.append(names.isEmpty() ? '[' : '{');
            for (int i = 0; i < fields.size(); i++) {
                if (i > 0) {
                    out.append(',');
                }
                if (!names.isEmpty()) {
                    JsonPrinter.quote(names.get(i), out);
                    out.append(':');
                }
                fields.get(i).write(((TupleVector) values).fields().get(i), row, out);
            }
            out.append(names.isEmpty() ? ']' : '}');
        };
    }

    private static JsonValueWriter quoted(DataType type, @Nullable ZoneId zone) {
        ValueWriter plain = plain(type, zone);
        return (values, row, out) -> {
            int start = out.size();
            plain.write(values, row, out.append('"'));
            boolean needsEscape = false;
            for (int at = start + 1; at < out.size(); at++) {
                byte next = out.bytes()[at];
                needsEscape |= (next & 0xE0) == 0 || next == '"' || next == '\\';
            }
            if (needsEscape) {
                byte[] text = Arrays.copyOfRange(out.bytes(), start + 1, out.size());
                out.resize(start);
                JsonPrinter.quote(text, out);
            } else {
                out.append('"');
            }
            if (zone != null) {
                escapeSlashes(out, start);
            }
        };
    }

    /// Escapes the slashes from `start` on, so that a string cannot close a script element around
    /// it.
    static void escapeSlashes(TextBuffer out, int start) {
        int first = Words.indexOf(out.bytes(), start, out.size(), (byte) '/');
        if (first < out.size()) {
            byte[] rest = Arrays.copyOfRange(out.bytes(), first, out.size());
            out.resize(first);
            for (byte next : rest) {
                (next == '/' ? out.append('\\') : out).append(next);
            }
        }
    }
}
