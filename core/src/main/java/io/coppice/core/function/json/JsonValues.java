package io.coppice.core.function.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.text.JsonPrinter;
import io.coppice.core.text.JsonText;
import io.coppice.core.text.NumberParser;
import io.coppice.core.text.NumberPrinter;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.DataType;
import io.coppice.core.type.JsonType;
import io.coppice.core.type.Kind;
import io.coppice.core.value.ValueReader;
import io.coppice.core.vector.VectorBuilder;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;

/// Turns JSON values into values of SQL types.
final class JsonValues {
    private JsonValues() {}

    /// Reads values as `type`. One that does not fit gives the type's default.
    static JsonPaths.Reader as(DataType type, ZoneId zone) {
        if (type.isComposite() && type.nullable()) {
            JsonPaths.Reader present = as(type.bare(), zone);
            return (json, value, spare, out) -> {
                int opener = json.at(value);
                if ((opener == '[' && type.kind() != Kind.MAP)
                        || (opener == '{' && type.kind() != Kind.ARRAY)) {
                    present.append(json, value, spare, out);
                } else {
                    out.appendNull();
                }
            };
        }
        if (type.kind() == Kind.ARRAY) {
            return list('[', as(type.element(), zone));
        }
        if (type.kind() == Kind.MAP) {
            JsonPaths.Reader keys = as(type.element().elements().get(0), zone);
            JsonPaths.Reader values = as(type.element().elements().get(1), zone);
            return list(
                    '{',
                    (json, key, spare, out) -> {
                        keys.append(json, key, spare, out.child(0));
                        values.append(json, json.valueOf(key), spare, out.child(1));
                        out.endRow();
                    });
        }
        if (type.kind() == Kind.TUPLE) {
            List<JsonPaths.Reader> fields =
                    type.elements().stream().map(field -> as(field, zone)).toList();
            List<byte[]> names =
                    type.fieldNames().stream().map(name -> name.getBytes(UTF_8)).toList();
            return (json, value, spare, out) -> {
                for (int i = 0; i < fields.size(); i++) {
                    int field =
                            names.isEmpty() || json.at(value) != '{'
                                    ? json.element(value, i)
                                    : json.member(
                                            value,
                                            names.get(i),
                                            0,
                                            names.get(i).length,
                                            false,
                                            spare);
                    fields.get(i).append(json, field, spare, out.child(i));
                }
                out.endRow();
            };
        }
        ThreadLocal<ValueReader> readers =
                ThreadLocal.withInitial(() -> ValueReader.cutting(type, zone));
        return (json, value, spare, out) -> {
            boolean read =
                    value != JsonText.ABSENT
                            && (json.at(value) != 'n' || type.base() instanceof JsonType)
                            && scalar(json, value, type, readers.get(), spare, out);
            if (!read) {
                out.appendDefault();
            }
        };
    }

    private static boolean scalar(
            JsonText json,
            int value,
            DataType type,
            ValueReader reader,
            TextBuffer text,
            VectorBuilder out) {
        int kind = json.at(value);
        text.clear();
        if (kind == '"' && !type.isDocument() && type.kind() != Kind.DYNAMIC) {
            json.unquote(value, text);
        } else if (type.isInteger() && (kind == 't' || kind == 'f')) {
            text.append(kind == 't' ? '1' : '0');
        } else if (isNumber(kind)) {
            text.append(json.bytes(), value, json.end(value));
        } else {
            JsonPrinter.compact(json, value, text);
        }
        if (reader.read(text.bytes(), 0, text.size(), out)) {
            return true;
        }
        if (!type.isInteger() || !isNumber(kind)) {
            return false;
        }
        NumberParser parser = new NumberParser();
        if (!parser.float64(text.bytes(), 0, text.size())) {
            return false;
        }
        double whole = parser.real() - parser.real() % 1;
        text.clear();
        if (Math.abs(whole) < 1e15) {
            NumberPrinter.signed(text, (long) whole);
        } else {
            text.append(String.format(Locale.ROOT, "%.0f", whole));
        }
        return reader.read(text.bytes(), 0, text.size(), out);
    }

    private static boolean isNumber(int kind) {
        return kind == '-' || (kind >= '0' && kind <= '9');
    }

    /// The elements of an array, or with `{` the keys of an object.
    static JsonPaths.Reader list(char opener, JsonPaths.Reader items) {
        return (json, value, spare, out) -> {
            for (int item = json.at(value) == opener ? json.first(value) : JsonText.ABSENT;
                    item != JsonText.ABSENT;
                    item = json.next(item)) {
                items.append(json, item, spare, out.child(0));
            }
            out.endRow();
        };
    }

    /// The value's text as it is written.
    static void verbatim(JsonText json, int value, TextBuffer unused, VectorBuilder out) {
        if (value == JsonText.ABSENT) {
            out.appendDefault();
        } else {
            out.appendBytes(json.bytes(), value, json.end(value) - value);
        }
    }

    /// A string's content, the default for `null`, and any other value as it is written.
    static void text(JsonText json, int value, TextBuffer spare, VectorBuilder out) {
        if (json.at(value) == '"') {
            spare.clear();
            json.unquote(value, spare);
            out.appendBytes(spare.bytes(), 0, spare.size());
        } else {
            verbatim(json, json.at(value) == 'n' ? JsonText.ABSENT : value, spare, out);
        }
    }

    static void compact(JsonText json, int value, TextBuffer spare, VectorBuilder out) {
        spare.clear();
        if (value != JsonText.ABSENT) {
            JsonPrinter.compact(json, value, spare);
        }
        out.appendBytes(spare.bytes(), 0, spare.size());
    }

    static void truth(JsonText json, int value, TextBuffer unused, VectorBuilder out) {
        int label = label(json, value);
        boolean zero = json.at(json.at(value) == '-' ? value + 1 : value) == '0';
        out.appendLong(json.at(value) == 't' || ((label == 'i' || label == 'u') && !zero) ? 1 : 0);
    }

    static void kind(JsonText json, int value, TextBuffer unused, VectorBuilder out) {
        out.appendLong(label(json, value));
    }

    /// The number of the value's label in `JSONType`.
    private static int label(JsonText json, int value) {
        int kind = json.at(value);
        if (!isNumber(kind)) {
            return kind == 't' || kind == 'f' ? 'b' : kind == 'n' ? 0 : kind;
        }
        NumberParser parser = new NumberParser();
        int end = json.end(value);
        return parser.signed(json.bytes(), value, end, Long.MIN_VALUE, Long.MAX_VALUE)
                ? 'i'
                : parser.unsigned(json.bytes(), value, end) ? 'u' : 'd';
    }
}
