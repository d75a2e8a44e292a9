package io.coppice.core.regex;

/// Reads characters from UTF-8. A stray byte, or the start of a character that is cut short, is one
/// U+FFFD, just where `new String` would put one.
final class Characters {
    static final int REPLACEMENT = 0xFFFD;

    private Characters() {}

    /// The character at a place, packed with its length for [#codePoint] and [#length].
    static int read(byte[] text, int at, int to) {
        int lead = text[at] & 0xFF;
        if (lead < 0x80) {
            return lead << 3 | 1;
        }
        int length = lead < 0xC2 || lead > 0xF4 ? 1 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
        int least = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
        int most = lead == 0xF4 ? 0x8F : 0xBF;
        int value = lead & 0x7F >> length;
        for (int i = 1; i < length; i++) {
            int next = at + i < to ? text[at + i] & 0xFF : 0;
            if (next < least || next > most) {
                return REPLACEMENT << 3 | i;
            }
            value = value << 6 | (next & 0x3F);
            least = 0x80;
            most = 0xBF;
        }
        return (length == 1 || (value >= 0xD800 && value <= 0xDFFF) ? REPLACEMENT : value) << 3
                | length;
    }

    static int codePoint(int read) {
        return read >>> 3;
    }

    static int length(int read) {
        return read & 7;
    }

    /// Whether a byte belongs to a character that starts before it.
    static boolean isInside(byte[] text, int from, int to, int at) {
        int start = at;
        while (start > from && at - start < 3 && text[start] < (byte) 0xC0) {
            start--;
        }
        return start < at && start + length(read(text, start, to)) > at;
    }
}
