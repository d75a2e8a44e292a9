package io.coppice.core.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/// Prints valid JSON again in a fixed form.
public final class JsonPrinter {
    // A larger exponent stays as it is written, so that short text never becomes huge.
    private static final Pattern MODEST_EXPONENT = Pattern.compile(".{1,1000}[eE][+-]?\\d{1,3}");

    /// The order of keys in `jsonb`.
    public static final Comparator<byte[]> KEY_ORDER =
            Comparator.<byte[]>comparingInt(key -> key.length)
                    .thenComparing(Arrays::compareUnsigned);

    private JsonPrinter() {}

    /// Without blanks between the tokens.
    public static void compact(JsonText json, int value, TextBuffer out) {
        for (int position = value, end = json.end(value); position < end; ) {
            int next = json.at(position) == '"' ? json.end(position) : position + 1;
            if (json.at(position) > ' ') {
                out.append(json.bytes(), position, next);
            }
            position = next;
        }
    }

    /// As PostgreSQL prints `jsonb`: keys by length and then by bytes, only the last of equal keys,
    /// a space after each comma and colon, the fewest escapes, and numbers without exponents.
    public static void normalise(JsonText json, int value, TextBuffer out) {
        switch (json.at(value)) {
            case '{' -> object(json, value, out);
            case '[' -> {
                out.append('[');
                for (int first = json.first(value), item = first;
                        item != JsonText.ABSENT;
                        item = json.next(item)) {
                    normalise(json, item, item == first ? out : out.append(", "));
                }
                out.append(']');
            }
            case '"' -> {
                int end = json.end(value);
                if (Words.indexOf(json.bytes(), value, end, (byte) '\\') == end) {
                    out.append(json.bytes(), value, end);
                } else {
                    quote(unquoted(json, value), out);
                }
            }
            default -> {
                String token = new String(json.bytes(), value, json.end(value) - value, UTF_8);
                out.append(
                        ((token.indexOf('e') > 0 || token.indexOf('E') > 0)
                                        && MODEST_EXPONENT.matcher(token).matches())
                                ? new BigDecimal(token).toPlainString()
                                : token);
            }
        }
    }

    private static void object(JsonText json, int value, TextBuffer out) {
        Map<byte[], Integer> members = members(json, value, KEY_ORDER);
        String separator = "";
        out.append('{');
        for (Map.Entry<byte[], Integer> member : members.entrySet()) {
            quote(member.getKey(), out.append(separator));
            normalise(json, member.getValue(), out.append(": "));
            separator = ", ";
        }
        out.append('}');
    }

    private static byte[] unquoted(JsonText json, int string) {
        TextBuffer plain = new TextBuffer(json.end(string) - string);
        json.unquote(string, plain);
        return plain.toByteArray();
    }

    /// As a JSON string.
    public static void quote(byte[] plain, TextBuffer out) {
        out.append('"');
        for (byte next : plain) {
            int escape =
                    ((next & 0xE0) == 0 || next == '"' || next == '\\')
                            ? "\"\\\b\f\n\r\t".indexOf(next)
                            : -1;
            if (escape >= 0) {
                out.append('\\').append("\"\\bfnrt".charAt(escape));
            } else if (next >= 0 && next < ' ') {
                out.append("\\u00").append(HexFormat.of().toHexDigits(next));
            } else {
                out.append(next);
            }
        }
        out.append('"');
    }

    /// Without blanks, with keys in the order of their bytes, only the last of equal keys, and the
    /// fewest escapes.
    public static void sorted(JsonText json, int value, TextBuffer out) {
        int opener = json.at(value);
        if (opener == '{') {
            String separator = "";
            out.append('{');
            for (Map.Entry<byte[], Integer> member :
                    members(json, value, Arrays::compareUnsigned).entrySet()) {
                quote(member.getKey(), out.append(separator));
                sorted(json, member.getValue(), out.append(':'));
                separator = ",";
            }
            out.append('}');
        } else if (opener == '[') {
            out.append('[');
            for (int first = json.first(value), item = first;
                    item != JsonText.ABSENT;
                    item = json.next(item)) {
                sorted(json, item, item == first ? out : out.append(','));
            }
            out.append(']');
        } else if (opener == '"') {
            normalise(json, value, out);
        } else {
            out.append(json.bytes(), value, json.end(value));
        }
    }

    private static Map<byte[], Integer> members(
            JsonText json, int object, Comparator<byte[]> order) {
        Map<byte[], Integer> members = new TreeMap<>(order);
        for (int key = json.first(object); key != JsonText.ABSENT; key = json.next(key)) {
            members.put(unquoted(json, key), json.valueOf(key));
        }
        return members;
    }
}
