package io.coppice.server.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.text.JsonPrinter;
import io.coppice.core.text.TextBuffer;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;

/// Writes the answers of the console's routes.
final class Json {
    private Json() {}

    static void write(Object value, OutputStream stream) throws IOException {
        TextBuffer text = new TextBuffer();
        append(value, text);
        stream.write(text.bytes(), 0, text.size());
    }

    private static void append(Object value, TextBuffer text) {
        String separator = "";
        switch (value) {
            case String string -> JsonPrinter.quote(string.getBytes(UTF_8), text);
            case List<?> list -> {
                text.append('[');
                for (Object element : list) {
                    append(element, text.append(separator));
                    separator = ",";
                }
                text.append(']');
            }
            case Map<?, ?> map -> {
                text.append('{');
                for (Map.Entry<?, ?> member : map.entrySet()) {
                    append(member.getKey(), text.append(separator));
                    append(member.getValue(), text.append(':'));
                    separator = ",";
                }
                text.append('}');
            }
            default -> text.append(value.toString());
        }
    }
}
