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

    /// The first byte of a hole, which stands for a value that lies elsewhere. No JSON has this
    /// byte.
    public static final byte HOLE = 1;

    public static final int HOLE_BYTES = 4;

    private static final long ONES = 0x0101_0101_0101_0101L;

    private final byte[] text;
    private int limit;
    private boolean hasHoles;

    private boolean escaped;

    public JsonText(byte[] text) {
        this.text = text;
    }

    /// Turns to the document that ends at `end`.
    public JsonText endingAt(int end) {
        limit = end;
        return this;
    }

    /// Takes holes for values from now on.
    public JsonText withHoles() {
        hasHoles = true;
        return this;
    }

    /// Whether the string that was last passed over has an escape.
    public boolean wasEscaped() {
        return escaped;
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

    /// Where some text ends if it stands at a position, and else [#ABSENT]. Documents mostly repeat
    /// all but the values of the one before, and this tells so quickly.
    public int after(int position, byte[] expected, int from, int to) {
        int length = to - from;
        if (position < 0 || length > limit - position) {
            return ABSENT;
        }
        long differences = 0;
        int done = 0;
        for (; done + Long.BYTES <= length; done += Long.BYTES) {
            differences |=
                    Words.getLong(text, position + done) ^ Words.getLong(expected, from + done);
        }
        differences |=
                Words.getPartial(text, position + done, length - done)
                        ^ Words.getPartial(expected, from + done, length - done);
        return differences == 0 ? position + length : ABSENT;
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
        return seek(value, name, from, to, last, false, spare);
    }

    /// As [#start] and then [#member], in one pass over the document.
    public int startAtMember(
            int document, byte[] name, int from, int to, boolean last, TextBuffer spare) {
        return seek(skipBlanks(document), name, from, to, last, true, spare);
    }

    private int seek(
            int object,
            byte[] name,
            int from,
            int to,
            boolean last,
            boolean checks,
            TextBuffer spare) {
        int found = ABSENT;
        int position = at(object) == '{' ? object : ABSENT;
        do {
            int key = position == ABSENT ? ABSENT : skipBlanks(position + 1);
            int keyEnd = at(key) == '"' ? stringEnd(key) : ABSENT;
            position = skipBlanks(keyEnd);
            if (at(position) != ':') {
                return ABSENT;
            }
            int value = skipBlanks(position + 1);
            if ((last || found == ABSENT) && spells(key, keyEnd, name, from, to, spare)) {
                found = value;
                if (!last && !checks) {
                    return found;
                }
            }
            position = skipBlanks(end(value, 1));
        } while (at(position) == ',');
        return !checks || (at(position) == '}' && skipBlanks(position + 1) == limit)
                ? found
                : ABSENT;
    }

    /// Whether the string that was last passed over stands for `name[from .. to)`.
    public boolean spells(int string, int end, byte[] name, int from, int to, TextBuffer spare) {
        if (!escaped) {
            return end - string - 2 == to - from
                    && Arrays.equals(text, string + 1, end - 1, name, from, to);
        }
        spare.clear();
        unquote(string, spare);
        return Arrays.equals(spare.bytes(), 0, spare.size(), name, from, to);
    }

    /// Appends what a string stands for.
    public void unquote(int string, TextBuffer out) {
        int position = string + 1;
        while (true) {
            int run = position;
            position = plainEnd(position);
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

    /// The first position from here on that is no blank.
    public int skipBlanks(int from) {
        return at(from) > ' ' ? from : blanksEnd(from);
    }

    private int blanksEnd(int from) {
        int position = from;
        for (int next = at(position);
                next == ' ' || next == '\n' || next == '\t' || next == '\r';
                next = at(position)) {
            position++;
        }
        return position;
    }

    private int end(int value, int depth) {
        return at(value) == '"' ? stringEnd(value) : otherEnd(value, depth);
    }

    private int otherEnd(int value, int depth) {
        return switch (at(value)) {
            case '[' -> groupEnd(value, ']', depth);
            case '{' -> groupEnd(value, '}', depth);
            case 't' -> wordEnd(value, "true");
            case 'f' -> wordEnd(value, "false");
            case 'n' -> wordEnd(value, "null");
            case HOLE -> hasHoles ? value + HOLE_BYTES : ABSENT;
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
        int position = plainEnd(value + 1);
        escaped = at(position) != '"';
        return escaped ? escapedStringEnd(position) : position + 1;
    }

    private int escapedStringEnd(int from) {
        int position = from;
        while (at(position) == '\\') {
            if (at(position + 1) == 'u'
                    ? hex(position + 2) < 0
                    : "\"\\/bfnrt".indexOf(at(position + 1)) < 0) {
                return ABSENT;
            }
            position = plainEnd(position + 2);
        }
        return at(position) == '"' ? position + 1 : ABSENT;
    }

    /// The next quote, backslash or control character, looking at eight bytes at once. Without one,
    /// a place at or past the document's end.
    private int plainEnd(int from) {
        int position = from;
        for (; position < limit; position += Long.BYTES) {
            long word =
                    Words.getPartial(
                            text,
                            position,
                            position <= text.length - Long.BYTES
                                    ? Long.BYTES
                                    : text.length - position);
            long stops =
                    (((word ^ ('"' * ONES)) - ONES)
                                    | ((word ^ ('\\' * ONES)) - ONES)
                                    | (word - ' ' * ONES))
                            & ~word
                            & (ONES << 7);
            if (stops != 0) {
                return position + (Long.numberOfTrailingZeros(stops) >>> 3);
            }
        }
        return position;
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
        while (position < limit && position >= 0 && (char) (text[position] - '0') <= 9) {
            position++;
        }
        return position == from ? ABSENT : position;
    }
}
