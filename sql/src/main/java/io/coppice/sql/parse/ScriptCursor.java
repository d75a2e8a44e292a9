package io.coppice.sql.parse;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Locale;

/// Steps over SQL bytes one word, quoted text or symbol at a time. It knows just enough to find
/// where a statement ends.
final class ScriptCursor {
    private final byte[] text;
    private final int end;
    private int offset;

    ScriptCursor(byte[] text, int end) {
        this.text = text;
        this.end = end;
    }

    int offset() {
        return offset;
    }

    void moveTo(int target) {
        offset = target;
    }

    boolean atEnd() {
        return offset >= end;
    }

    boolean at(char symbol) {
        return is(offset, symbol);
    }

    private boolean is(int index, int symbol) {
        return index < end && (text[index] & 0xFF) == symbol;
    }

    /// Skips white space and comments. A comment that never closes is left for the parser to
    /// refuse.
    void skipBlanks() {
        while (offset < end) {
            byte next = text[offset];
            if (next == ' ' || (next >= '\t' && next <= '\r')) {
                offset++;
            } else if (is(offset, 0xEF) && is(offset + 1, 0xBB) && is(offset + 2, 0xBF)) {
                offset += 3;
            } else if ((next == '-' && is(offset + 1, '-'))
                    || (next == '#' && (is(offset + 1, ' ') || is(offset + 1, '!')))) {
                offset = endOfLine(offset);
            } else if (next == '/' && is(offset + 1, '*') && endOfComment() >= 0) {
                offset = endOfComment();
            } else {
                return;
            }
        }
    }

    private int endOfComment() {
        int depth = 1;
        int index = offset + 2;
        while (index + 1 < end) {
            int change =
                    is(index, '/') && is(index + 1, '*')
                            ? 1
                            : is(index, '*') && is(index + 1, '/') ? -1 : 0;
            index += change == 0 ? 1 : 2;
            depth += change;
            if (depth == 0) {
                return index;
            }
        }
        return -1;
    }

    /// The offset of the next line feed, or the end of the text.
    int endOfLine(int from) {
        int index = from;
        while (index < end && text[index] != '\n') {
            index++;
        }
        return index;
    }

    /// Steps over a word, a quoted text or one symbol.
    void skipToken() {
        byte first = text[offset++];
        if (first == '\'' || first == '"' || first == '`') {
            while (offset < end && text[offset] != first) {
                offset += text[offset] == '\\' ? 2 : 1;
            }
            offset = Math.min(offset + 1, end);
        } else if (first == '$' && skipHeredoc()) {
            return;
        } else if (first == '/' && at('*')) {
            offset = end;
        } else if (isWordByte(first)) {
            while (offset < end && isWordByte(text[offset])) {
                offset++;
            }
        }
    }

    /// Steps over `$tag$text$tag$`, if the dollar sign just passed starts that.
    private boolean skipHeredoc() {
        int start = offset - 1;
        int tagEnd = offset;
        while (tagEnd < end
                && text[tagEnd] > 0
                && text[tagEnd] != '$'
                && isWordByte(text[tagEnd])) {
            tagEnd++;
        }
        if (!is(tagEnd, '$') || Character.isDigit(text[offset])) {
            return false;
        }
        int length = tagEnd + 1 - start;
        int at = tagEnd + 1;
        while (at + length <= end
                && !Arrays.equals(text, start, start + length, text, at, at + length)) {
            at++;
        }
        offset = Math.min(at + length, end);
        return true;
    }

    /// Steps over a token, and gives it in upper case if it is short enough to be a keyword.
    String nextWord() {
        int start = offset;
        skipToken();
        return offset - start > 16
                ? ""
                : new String(text, start, offset - start, StandardCharsets.ISO_8859_1)
                        .toUpperCase(Locale.ROOT);
    }

    /// Moves to the next `;` outside quotes and comments, or to the end, giving up beyond `limit`.
    void skipToSemicolon(long limit) {
        for (skipBlanks(); offset < end && offset <= limit && text[offset] != ';'; skipBlanks()) {
            skipToken();
        }
    }

    /// Moves to the end of a VALUES list's statement. Returns where its ON CONFLICT starts, or -1.
    int skipValues() {
        boolean afterRow = false;
        int depth = 0;
        for (skipBlanks(); offset < end && text[offset] != ';'; skipBlanks()) {
            int start = offset;
            byte first = text[offset];
            if (afterRow && (first | 0x20) == 'o') {
                if (nextWord().equals("ON")) {
                    skipToSemicolon(end);
                    return start;
                }
            } else {
                skipToken();
            }
            depth += first == '(' ? 1 : first == ')' ? -1 : 0;
            afterRow = first == ')' && depth == 0;
        }
        return -1;
    }

    private static boolean isWordByte(byte value) {
        return value < 0
                || value == '_'
                || value == '$'
                || (value >= '0' && value <= '9')
                || ((value | 0x20) >= 'a' && (value | 0x20) <= 'z');
    }
}
