package io.coppice.sql.syntax;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;

/// PostgreSQL's text for an array, such as `{1,"a b",NULL}`.
public final class ArrayText {
    private final String text;
    private final StringBuilder out = new StringBuilder();
    private int at;

    private ArrayText(String text) {
        this.text = text;
    }

    /// The same array as Coppice reads it from a string: `['1','a b',NULL]`.
    public static String respell(String text) {
        ArrayText reader = new ArrayText(text.strip());
        reader.array(0);
        if (reader.at < reader.text.length()) {
            throw reader.malformed();
        }
        return reader.out.toString();
    }

    private void array(int depth) {
        if (take() != '{' || depth > Limits.NESTING) {
            throw malformed();
        }
        out.append('[');
        char next = afterBlanks() == '}' ? take() : ',';
        while (next == ',') {
            if (afterBlanks() == '{') {
                array(depth + 1);
            } else {
                element();
            }
            afterBlanks();
            next = take();
            out.append(next == ',' ? "," : "");
        }
        if (next != '}') {
            throw malformed();
        }
        out.append(']');
    }

    private void element() {
        boolean quoted = peek() == '"';
        at += quoted ? 1 : 0;
        StringBuilder value = new StringBuilder();
        boolean bare = !quoted;
        int kept = 0;
        while (quoted ? peek() != '"' : ",{}\"".indexOf(peek()) < 0) {
            char next = take();
            bare &= next != '\\';
            value.append(next == '\\' ? take() : next);
            kept = quoted || next > ' ' ? value.length() : kept;
        }
        at += quoted ? 1 : 0;
        String element = value.substring(0, kept);
        if (bare && element.isEmpty()) {
            throw malformed();
        }
        out.append(bare && element.equalsIgnoreCase("NULL") ? "NULL" : Quoting.string(element));
    }

    private char afterBlanks() {
        while (peek() <= ' ') {
            at++;
        }
        return peek();
    }

    private char peek() {
        if (at >= text.length()) {
            throw malformed();
        }
        return text.charAt(at);
    }

    private char take() {
        char next = peek();
        at++;
        return next;
    }

    private CoppiceException malformed() {
        return new CoppiceException(
                ErrorCode.CANNOT_PARSE_TEXT,
                "Cannot read "
                        + Quoting.string(text.substring(0, Math.min(text.length(), 200)))
                        + " as an array such as {1,2}");
    }
}
