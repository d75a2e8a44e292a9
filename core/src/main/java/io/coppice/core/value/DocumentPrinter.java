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
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// Prints the values of a [DocumentType] as ClickHouse does, where each value is spelled as its
/// type is.
final class DocumentPrinter implements BytesPrinter {
    private record Respelling(
            JsonValueReader reader, VectorBuilder value, JsonValueWriter writer) {}

    /// What one thread keeps from value to value.
    private record Tools(JsonTypes types, Map<DataType, Respelling> byType) {}

    @SuppressWarnings("ThreadLocalUsage") // Each printer has its own zone.
    private final ThreadLocal<Tools> tools;

    private final DocumentType type;
    private final ZoneId zone;

    DocumentPrinter(DocumentType type, ZoneId zone) {
        this.type = type;
        this.zone = zone;
        tools = ThreadLocal.withInitial(() -> new Tools(new JsonTypes(zone), new HashMap<>()));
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
        Tools own = tools.get();
        Respelling known =
                own.byType.computeIfAbsent(
                        declared != null ? declared : own.types.of(json, value),
                        leaf ->
                                new Respelling(
                                        new JsonValueReader(leaf, zone),
                                        new VectorBuilder(leaf, 1),
                                        JsonValueWriter.shown(leaf, zone)));
        known.value.truncate(0);
        if (known.reader.read(json, value, known.value)) {
            known.writer.write(known.value.build(), 0, out);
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
