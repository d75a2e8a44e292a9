package io.coppice.core.function.string;

import io.coppice.core.text.Words;

/// Steps through UTF-8 by its lead bytes. Invalid text is no error: a stray byte counts as a
/// character.
public final class Utf8 {
    private static final long HIGH_BITS = 0x8080_8080_8080_8080L;

    private Utf8() {}

    /// Where the character at `at` ends.
    public static int next(byte[] text, int at, int end) {
        return text[at] >= (byte) 0xC0 && text[at] < 0
                ? Math.min(end, at + Math.min(4, Integer.numberOfLeadingZeros(~text[at] << 24)))
                : at + 1;
    }

    /// Where `count` characters from `from` end, at `end` at the latest.
    public static int skip(byte[] text, int from, int end, long count) {
        int at = from;
        for (long left = count; left > 0 && at < end; ) {
            int plain = (int) Math.min(left, asciiRun(text, at, end));
            at = plain > 0 ? at + plain : next(text, at, end);
            left -= Math.max(plain, 1);
        }
        return at;
    }

    public static int count(byte[] text, int from, int end) {
        int count = 0;
        for (int at = from; at < end; ) {
            int plain = asciiRun(text, at, end);
            at = plain > 0 ? at + plain : next(text, at, end);
            count += Math.max(plain, 1);
        }
        return count;
    }

    /// How many of the next eight bytes are ASCII, up to the first that is not.
    private static int asciiRun(byte[] text, int at, int end) {
        if (text[at] < 0 || at > text.length - Long.BYTES) {
            return 0;
        }
        return Math.min(
                end - at, Long.numberOfTrailingZeros(Words.getLong(text, at) & HIGH_BITS) >>> 3);
    }

    public static boolean isAscii(byte[] text) {
        return isAscii(text, 0, text.length);
    }

    public static boolean isAscii(byte[] text, int from, int to) {
        long seen = 0;
        int at = from;
        for (; at <= to - 8; at += 8) {
            seen |= Words.getLong(text, at);
        }
        for (; at < to; at++) {
            seen |= text[at];
        }
        return (seen & HIGH_BITS) == 0;
    }
}
