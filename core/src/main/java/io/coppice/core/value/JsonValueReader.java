package io.coppice.core.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.text.JsonPrinter;
import io.coppice.core.text.JsonText;
import io.coppice.core.text.NumberParser;
import io.coppice.core.text.NumberPrinter;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.VectorBuilder;
import java.time.ZoneId;
import java.util.List;

/// Reads JSON values as one type, for one thread. `null`, and no value, give the type's default.
public final class JsonValueReader {
    private final DataType type;
    private final List<JsonValueReader> children;
    private final List<byte[]> names;
    private final ValueReader scalars;
    private final TextBuffer text = new TextBuffer();

    public JsonValueReader(DataType type, ZoneId zone) {
        this.type = type;
        children =
                type.elements().stream()
                        .map(element -> new JsonValueReader(element, zone))
                        .toList();
        names = type.fieldNames().stream().map(name -> name.getBytes(UTF_8)).toList();
        scalars = ValueReader.of(type, zone);
    }

    DataType type() {
        return type;
    }

    /// Appends a value, and answers whether it fits the type. If not, the caller truncates the
    /// builder.
    public boolean read(JsonText json, int value, VectorBuilder out) {
        int opener = json.at(value);
        if (opener == 0 || opener == 'n') {
            out.appendDefault();
            return true;
        }
        if (!type.isComposite()) {
            return scalar(json, value, out);
        }
        boolean fits =
                switch (type.kind()) {
                    case ARRAY -> opener == '[' && items(json, value, out.child(0));
                    case MAP -> opener == '{' && items(json, value, out.child(0));
                    default ->
                            (opener == '{'
                                            ? !names.isEmpty()
                                            : opener == '['
                                                    && json.length(value) == children.size())
                                    && fields(json, value, out);
                };
        if (fits) {
            out.endRow();
        }
        return fits;
    }

    private boolean items(JsonText json, int group, VectorBuilder out) {
        JsonValueReader reader = children.getFirst();
        for (int item = json.first(group); item != JsonText.ABSENT; item = json.next(item)) {
            if (!(type.kind() == Kind.ARRAY
                    ? reader.read(json, item, out)
                    : reader.entry(json, item, out))) {
                return false;
            }
        }
        return true;
    }

    private boolean entry(JsonText json, int key, VectorBuilder out) {
        boolean fits =
                children.get(0).read(json, key, out.child(0))
                        && children.get(1).read(json, json.valueOf(key), out.child(1));
        if (fits) {
            out.endRow();
        }
        return fits;
    }

    private boolean fields(JsonText json, int group, VectorBuilder out) {
        for (int i = 0; i < children.size(); i++) {
            int field =
                    json.at(group) == '['
                            ? json.element(group, i)
                            : json.member(group, names.get(i), 0, names.get(i).length, true, text);
            if (!children.get(i).read(json, field, out.child(i))) {
                return false;
            }
        }
        return true;
    }

    private boolean scalar(JsonText json, int value, VectorBuilder out) {
        int opener = json.at(value);
        text.clear();
        if (opener == '"' && !type.isDocument()) {
            json.unquote(value, text);
            return scalars.readString(text.bytes(), 0, text.size(), out);
        }
        if (type.isAnyNumber() && (opener == 't' || opener == 'f')) {
            text.append(opener == 't' ? '1' : '0');
        } else {
            JsonPrinter.compact(json, value, text);
        }
        return scalars.read(text.bytes(), 0, text.size(), out) || (type.isInteger() && whole(out));
    }

    /// Reads a whole number that is written as `1.0` or `1e3`.
    private boolean whole(VectorBuilder out) {
        NumberParser number = new NumberParser();
        if (!number.float64(text.bytes(), 0, text.size())
                || number.real() % 1 != 0
                || Math.abs(number.real()) > 1e15) {
            return false;
        }
        text.clear();
        NumberPrinter.signed(text, (long) number.real());
        return scalars.read(text.bytes(), 0, text.size(), out);
    }
}
