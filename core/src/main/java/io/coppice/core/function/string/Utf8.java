package io.coppice.core.function.string;

import io.coppice.core.text.Words;

/// Steps through UTF-8 by its lead bytes. Invalid text is no error: a stray byte counts as a
/// character.
final class Utf8 {
    private static final long HIGH_BITS = 0x8080_8080_8080_8080L;

    private Utf8() {}

    /// Where the character at `at` ends.
    static int next(byte[] text, int at, int end) {
        return text[at] >= (byte) 0xC0 && text[at] < 0
                ? Math.min(end, at + Math.min(4, Integer.numberOfLeadingZeros(~text[at] << 24)))
                : at + 1;
    }

    /// Where `count` characters from `from` end, at `end` at the latest.
    static int skip(byte[] text, int from, int end, long count) {
        int at = from;
        for (long i = 0; i < count && at < end; i++) {
            at = next(text, at, end);
        }
        return at;
    }

    static int count(byte[] text, int from, int end) {
        int count = 0;
        for (int at = from; at < end; at = next(text, at, end)) {
            count++;
        }
        return count;
    }

    static boolean isAscii(byte[] text) {
        return isAscii(text, 0, text.length);
    }

    static boolean isAscii(byte[] text, int from, int to) {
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
