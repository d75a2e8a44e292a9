package io.coppice.core.text;

import java.util.Arrays;

/// Finds its way through JSON text in place, without building anything.
///
/// A value is known by the position of its first byte, and [#ABSENT] is no value. Only [#start]
/// checks the text; the other methods take positions in text that passed.
public final class JsonText {
    public static final int ABSENT = -1;

    /// How deep arrays and objects may nest.
    public static final int DEEPEST = 1000;

    private final byte[] text;
    private int limit;

    public JsonText(byte[] text) {
        this.text = text;
    }

    /// Turns to the document that ends at `end`.
    public JsonText endingAt(int end) {
        limit = end;
        return this;
    }

    public byte[] bytes() {
        return text;
    }

    /// The value of the document that starts at `from`, or [#ABSENT] if that is not valid JSON.
    public int start(int from) {
        int value = skipBlanks(from);
        int end = end(value, 0);
        return end != ABSENT && skipBlanks(end) == limit ? value : ABSENT;
    }

    /// The byte at a position, or 0 outside the document. A value's first byte tells its kind.
    public int at(int position) {
        return position >= 0 && position < limit ? text[position] & 0xFF : 0;
    }

    /// Where a value ends.
    public int end(int value) {
        return end(value, 0);
    }

    /// The first element of an array, or the first key of an object.
    public int first(int value) {
        if (at(value) != '[' && at(value) != '{') {
            return ABSENT;
        }
        int next = skipBlanks(value + 1);
        return at(next) == ']' || at(next) == '}' ? ABSENT : next;
    }

    /// The element or the key after this one.
    public int next(int item) {
        int after = skipBlanks(end(valueOf(item)));
        return at(after) == ',' ? skipBlanks(after + 1) : ABSENT;
    }

    /// The value of a key, or an element itself.
    public int valueOf(int item) {
        if (at(item) != '"') {
            return item;
        }
        int after = skipBlanks(stringEnd(item));
        return at(after) == ':' ? skipBlanks(after + 1) : item;
    }

    /// The number of elements or members.
    public int length(int value) {
        int count = 0;
        for (int item = first(value); item != ABSENT; item = next(item)) {
            count++;
        }
        return count;
    }

    /// An element or a member's value, counted from 0, or from the end if negative.
    public int element(int value, long index) {
        long left = index < 0 ? index + length(value) : index;
        int item = left < 0 ? ABSENT : first(value);
        for (; item != ABSENT && left > 0; left--) {
            item = next(item);
        }
        return valueOf(item);
    }

    /// The value of an object's key `name[from .. to)`.
    ///
    /// @param last whether the last of equal keys counts, rather than the first
    public int member(int value, byte[] name, int from, int to, boolean last, TextBuffer spare) {
        int found = ABSENT;
        for (int key = at(value) == '{' ? first(value) : ABSENT;
                key != ABSENT && (last || found == ABSENT);
                key = next(key)) {
            spare.clear();
            unquote(key, spare);
            if (Arrays.equals(spare.bytes(), 0, spare.size(), name, from, to)) {
                found = valueOf(key);
            }
        }
        return found;
    }

    /// Appends what a string stands for.
    public void unquote(int string, TextBuffer out) {
        int position = string + 1;
        while (true) {
            int run = position;
            while (text[position] != '"' && text[position] != '\\') {
                position++;
            }
            out.append(text, run, position);
            if (text[position] == '"') {
                return;
            }
            position = unescape(position + 1, out);
        }
    }

    private int unescape(int letter, TextBuffer out) {
        if (text[letter] != 'u') {
            int control = "bfnrt".indexOf(text[letter]);
            out.append(control < 0 ? (char) text[letter] : "\b\f\n\r\t".charAt(control));
            return letter + 1;
        }
        char unit = (char) hex(letter + 1);
        boolean paired =
                Character.isHighSurrogate(unit)
                        && at(letter + 5) == '\\'
                        && at(letter + 6) == 'u'
                        && Character.isLowSurrogate((char) hex(letter + 7));
        out.append(
                paired
                        ? new String(new char[] {unit, (char) hex(letter + 7)})
                        : String.valueOf(Character.isSurrogate(unit) ? (char) 0xFFFD : unit));
        return letter + (paired ? 11 : 5);
    }

    /// Four hexadecimal digits, or a negative number.
    private int hex(int from) {
        int value = 0;
        for (int i = from; i < from + 4; i++) {
            value = value << 4 | Character.digit(at(i), 16);
        }
        return value;
    }

    private int skipBlanks(int from) {
        int position = from;
        while (at(position) == ' '
                || at(position) == '\n'
                || at(position) == '\t'
                || at(position) == '\r') {
            position++;
        }
        return position;
    }

    private int end(int value, int depth) {
        return switch (at(value)) {
            case '"' -> stringEnd(value);
            case '[' -> groupEnd(value, ']', depth);
            case '{' -> groupEnd(value, '}', depth);
            case 't' -> wordEnd(value, "true");
            case 'f' -> wordEnd(value, "false");
            case 'n' -> wordEnd(value, "null");
            default -> numberEnd(value);
        };
    }

    private int groupEnd(int value, char closer, int depth) {
        int position = skipBlanks(value + 1);
        if (at(position) == closer) {
            return position + 1;
        }
        while (depth < DEEPEST) {
            if (closer == '}') {
                position = at(position) == '"' ? skipBlanks(stringEnd(position)) : ABSENT;
                position = at(position) == ':' ? skipBlanks(position + 1) : ABSENT;
            }
            position = skipBlanks(end(position, depth + 1));
            if (at(position) != ',') {
                return at(position) == closer ? position + 1 : ABSENT;
            }
            position = skipBlanks(position + 1);
        }
        return ABSENT;
    }

    private int stringEnd(int value) {
        for (int position = value + 1; at(position) >= ' '; position++) {
            if (text[position] == '"') {
                return position + 1;
            }
            if (text[position] == '\\') {
                position++;
                if (at(position) == 'u'
                        ? hex(position + 1) < 0
                        : "\"\\/bfnrt".indexOf(at(position)) < 0) {
                    break;
                }
            }
        }
        return ABSENT;
    }

    private int wordEnd(int value, String word) {
        for (int i = 0; i < word.length(); i++) {
            if (at(value + i) != word.charAt(i)) {
                return ABSENT;
            }
        }
        return value + word.length();
    }

    private int numberEnd(int value) {
        int position = at(value) == '-' ? value + 1 : value;
        position = at(position) == '0' ? position + 1 : digitsEnd(position);
        if (at(position) == '.') {
            position = digitsEnd(position + 1);
        }
        if (at(position) == 'e' || at(position) == 'E') {
            position =
                    digitsEnd(
                            position
                                    + (at(position + 1) == '+' || at(position + 1) == '-' ? 2 : 1));
        }
        return position;
    }

    private int digitsEnd(int from) {
        int position = from;
        while (at(position) >= '0' && at(position) <= '9') {
            position++;
        }
        return position == from ? ABSENT : position;
    }
}
