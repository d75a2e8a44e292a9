package io.coppice.core.value;

import io.coppice.core.text.JsonText;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.text.ValueForm;
import io.coppice.core.type.BytesPrinter;
import io.coppice.core.type.DataType;
import io.coppice.core.type.DocumentType;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.VectorBuilder;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/// Prints the values of a [DocumentType] as ClickHouse does, where each value is spelled as its
/// type is.
final class DocumentPrinter implements BytesPrinter {
    private final DocumentType type;
    private final ZoneId zone;

    DocumentPrinter(DocumentType type, ZoneId zone) {
        this.type = type;
        this.zone = zone;
    }

    @Override
    public void print(byte[] bytes, int from, int to, TextBuffer out) {
        JsonText json = new JsonText(bytes).endingAt(to);
        if (to - from <= 2 && !type.typed().isEmpty()) {
            // The type's default lacks the defaults of its typed paths.
            VectorBuilder complete = new VectorBuilder(DataType.STRING, 1);
            boolean _ = new DocumentParser(type, zone).parse(type.zeroBytes(), 0, 2, complete);
            byte[] text = ((BytesVector) complete.build()).get(0);
            object(new JsonText(text).endingAt(text.length), 0, "", out);
        } else {
            object(json, from, "", out);
        }
    }

    /// Returns where the object ends.
    private int object(JsonText json, int object, String prefix, TextBuffer out) {
        out.append('{');
        int position = object + 1;
        while (json.at(position) == '"') {
            int value = json.end(position) + 1;
            copy(json, position, value, out);
            String path = type.typed().isEmpty() ? "" : prefix + DocumentLeaves.key(json, position);
            DataType declared = type.typed().get(path);
            if (declared == null && json.at(value) == '{') {
                position = object(json, value, type.typed().isEmpty() ? "" : path + ".", out);
            } else {
                position = json.end(value);
                leaf(json, value, position, declared, out);
            }
            if (json.at(position) == ',') {
                out.append(',');
                position++;
            }
        }
        out.append('}');
        return position + 1;
    }

    private void leaf(
            JsonText json, int value, int end, @Nullable DataType declared, TextBuffer out) {
        if (isSpelledAlike(json.bytes(), value, end)) {
            copy(json, value, end, out);
            return;
        }
        DataType known = declared != null ? declared : new JsonTypes(zone).of(json, value);
        VectorBuilder typed = new VectorBuilder(known, 1);
        if (new JsonValueReader(known, zone).read(json, value, typed)) {
            JsonValueWriter.shown(known, zone).write(typed.build(), 0, out);
        } else {
            copy(json, value, end, out);
        }
    }

    private static boolean isSpelledAlike(byte[] text, int from, int to) {
        if (text[from] == '"') {
            return !ValueForm.startsAsDate(text, from + 1, to - 1);
        }
        if (text[from] == 't' || text[from] == 'f') {
            return true;
        }
        for (int at = text[from] == '-' && text[from + 1] != '0' ? from + 1 : from; at < to; at++) {
            if ((text[at] < '0' || text[at] > '9')
                    && (text[at] != '.' || text[to - 1] == '0' || to - from > 7)) {
                return false;
            }
        }
        return true;
    }

    private static void copy(JsonText json, int from, int to, TextBuffer out) {
        int start = out.size();
        JsonValueWriter.escapeSlashes(out.append(json.bytes(), from, to), start);
    }
}
