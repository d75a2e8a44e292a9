package io.coppice.postgres.type;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.type.ValueSink;

/// Reads PostgreSQL's text of single values, for one thread.
public interface TextReader {
    /// Appends the whole range as one value, or else throws PostgreSQL's error and appends nothing.
    void read(byte[] text, int from, int to, ValueSink out);

    /// The error for text that is no value of a type.
    static CoppiceException invalid(String type, byte[] text, int from, int to) {
        return new CoppiceException(
                ErrorCode.CANNOT_PARSE_TEXT,
                "Invalid input syntax for type " + type + ": " + shown(text, from, to));
    }

    /// A text in quotes, cut to a length that suits a message.
    static String shown(byte[] text, int from, int to) {
        return '"'
                + new String(text, from, Math.min(to - from, 200), UTF_8)
                + (to - from > 200 ? "...\"" : "\"");
    }

    static boolean isBlank(byte character) {
        return character == ' ' || (character >= '\t' && character <= '\r');
    }

    /// Where a text starts without its blanks.
    static int start(byte[] text, int from, int to) {
        int start = from;
        while (start < to && isBlank(text[start])) {
            start++;
        }
        return start;
    }

    /// Where a text ends without its blanks.
    static int end(byte[] text, int from, int to) {
        int end = to;
        while (end > from && isBlank(text[end - 1])) {
            end--;
        }
        return end;
    }
}
