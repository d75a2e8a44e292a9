package io.coppice.core.value;

import io.coppice.core.text.JsonText;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.DocumentType;
import java.util.Map;
import java.util.TreeMap;

/// Lists the paths of a document of ClickHouse's.
public final class DocumentLeaves {
    private DocumentLeaves() {}

    /// Where the value of each path is, in the order of the paths. A typed path may have none.
    public static Map<String, Integer> of(JsonText json, int document, DocumentType type) {
        Map<String, Integer> leaves = new TreeMap<>();
        type.typed().keySet().forEach(path -> leaves.put(path, JsonText.ABSENT));
        collect(json, document, "", type, leaves);
        return leaves;
    }

    private static void collect(
            JsonText json,
            int object,
            String prefix,
            DocumentType type,
            Map<String, Integer> leaves) {
        for (int key = json.first(object); key != JsonText.ABSENT; key = json.next(key)) {
            String path = prefix + key(json, key);
            int value = json.valueOf(key);
            if (json.at(value) == '{' && !type.typed().containsKey(path)) {
                collect(json, value, path + ".", type, leaves);
            } else {
                leaves.put(path, value);
            }
        }
    }

    static String key(JsonText json, int key) {
        TextBuffer name = new TextBuffer();
        json.unquote(key, name);
        return name.toString();
    }
}
