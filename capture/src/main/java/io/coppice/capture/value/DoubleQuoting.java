package io.coppice.capture.value;

import io.coppice.core.text.TextBuffer;
import io.coppice.core.text.Words;
import java.util.HexFormat;

/// Text between double quotes.
public final class DoubleQuoting {
    private static final long ONES = 0x0101_0101_0101_0101L;
    private static final long HIGH_BITS = 0x8080_8080_8080_8080L;

    private DoubleQuoting() {}

    /// With a backslash before each quote and backslash.
    public static void backslashed(byte[] text, int from, int to, TextBuffer out) {
        quote(text, from, to, false, out);
    }

    /// As a JSON string.
    public static void json(byte[] text, int from, int to, TextBuffer out) {
        quote(text, from, to, true, out);
    }

    private static void quote(
            byte[] text, int from, int to, boolean escapesControls, TextBuffer out) {
        out.append('"');
        int start = from;
        for (int at = skipPlain(text, from, to); at < to; at = skipPlain(text, at + 1, to)) {
            byte next = text[at];
            if (next == '"' || next == '\\') {
                out.append(text, start, at).append('\\');
                start = at;
            } else if (escapesControls) {
                int known = "\n\r\t".indexOf(next);
                out.append(text, start, at)
                        .append('\\')
                        .append(
                                known >= 0
                                        ? "nrt".substring(known, known + 1)
                                        : "u00" + HexFormat.of().toHexDigits(next));
                start = at + 1;
            }
        }
        out.append(text, start, to).append('"');
    }

    /// Finds the next quote, backslash or control character, eight bytes at a time.
    private static int skipPlain(byte[] text, int from, int to) {
        int at = from;
        for (; at + Long.BYTES <= to; at += Long.BYTES) {
            long word = Words.getLong(text, at);
            long borrows =
                    ((word ^ '"' * ONES) - ONES)
                            | ((word ^ '\\' * ONES) - ONES)
                            | (word - ' ' * ONES);
            if ((borrows & ~word & HIGH_BITS) != 0) {
                break;
            }
        }
        while (at < to && text[at] != '"' && text[at] != '\\' && (text[at] & 0xFF) >= ' ') {
            at++;
        }
        return at;
    }
}
