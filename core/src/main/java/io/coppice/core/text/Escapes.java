package io.coppice.core.text;

/// Backslash escapes, as in TabSeparated fields and quoted strings.
public final class Escapes {
    private static final String RAW = "\b\f\n\r\t\0\\'";
    private static final String LETTERS = "bfnrt0\\'";
    private static final byte[] LETTER_OF = new byte[256];

    static {
        for (int i = 0; i < RAW.length(); i++) {
            LETTER_OF[RAW.charAt(i)] = (byte) LETTERS.charAt(i);
        }
    }

    private Escapes() {}

    public static void escape(byte[] text, int from, int to, TextBuffer out) {
        int start = from;
        for (int i = from; i < to; i++) {
            byte letter = LETTER_OF[text[i] & 0xFF];
            if (letter != 0) {
                out.append(text, start, i).append('\\').append(letter);
                start = i + 1;
            }
        }
        out.append(text, start, to);
    }

    public static TextBuffer unescape(byte[] text, int from, int to, TextBuffer out) {
        for (int at = from; at < to; ) {
            byte next = text[at++];
            if (next == '\\') {
                at = unescapeOne(text, at, to, out);
            } else {
                out.append(next);
            }
        }
        return out;
    }

    /// Reads the escape whose backslash lies just before `from`, and returns the position after it.
    public static int unescapeOne(byte[] text, int from, int to, TextBuffer out) {
        if (from == to) {
            out.append('\\');
            return to;
        }
        if (text[from] == 'x' && to - from > 2) {
            int value =
                    Character.digit(text[from + 1], 16) << 4 | Character.digit(text[from + 2], 16);
            if (value >= 0) {
                out.append((byte) value);
                return from + 3;
            }
        }
        int known = LETTERS.indexOf(text[from]);
        out.append(known < 0 ? text[from] : (byte) RAW.charAt(known));
        return from + 1;
    }
}
