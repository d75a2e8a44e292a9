package io.coppice.core.text;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.List;

/// The keys that lead from the top of a JSON document to one of its values.
///
/// @param keys each with one character for each of its bytes
public record DocumentPath(List<String> keys, Choice choice) {
    /// Which member counts where an object repeats a key.
    public enum Choice {
        FIRST,
        LAST,
        /// ClickHouse's `JSON` may have a key twice: with a value, and then with an object. Only
        /// the value counts, and an object is none.
        LEAF
    }

    private static final List<ValueForm> LEAF_FORMS =
            ValueForm.ALL.stream().filter(form -> form != ValueForm.OBJECT).toList();

    /// The forms that count as a value.
    public List<ValueForm> forms() {
        return choice == Choice.LEAF ? LEAF_FORMS : ValueForm.ALL;
    }

    public static String key(byte[] bytes) {
        return new String(bytes, ISO_8859_1);
    }

    /// Follows the path through one document after another, for one thread.
    public final class Finder {
        private final byte[][] names =
                keys.stream().map(key -> key.getBytes(ISO_8859_1)).toArray(byte[][]::new);
        private final TextBuffer spare = new TextBuffer();

        /// The value in the valid document that starts at `from`, or [JsonText#ABSENT].
        public int find(JsonText json, int from) {
            int value = json.skipBlanks(from);
            for (int i = 0; i < names.length; i++) {
                boolean last =
                        choice == Choice.LAST || (choice == Choice.LEAF && i < names.length - 1);
                value = json.member(value, names[i], 0, names[i].length, last, spare);
            }
            return json.at(value) == 0 || (choice == Choice.LEAF && json.at(value) == '{')
                    ? JsonText.ABSENT
                    : value;
        }
    }
}
