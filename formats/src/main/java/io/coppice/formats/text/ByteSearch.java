package io.coppice.formats.text;

import io.coppice.core.text.Words;

/// Finds bytes eight at a time.
public final class ByteSearch {
    private static final long ONES = 0x0101_0101_0101_0101L;
    private static final long LOW_BITS = 0x7F7F_7F7F_7F7F_7F7FL;

    private ByteSearch() {}

    /// The top bit of each of the word's bytes that equals `wanted`.
    public static long matches(long word, int wanted) {
        long differing = word ^ (ONES * wanted);
        return ~(((differing & LOW_BITS) + LOW_BITS) | differing | LOW_BITS);
    }

    /// The first place of any of three ASCII bytes, or `to`.
    public static int find(byte[] bytes, int from, int to, int a, int b, int c) {
        int at = from;
        for (; at + 8 <= to; at += 8) {
            long word = Words.getLong(bytes, at);
            long found = matches(word, a) | matches(word, b) | matches(word, c);
            if (found != 0) {
                return at + (Long.numberOfTrailingZeros(found) >>> 3);
            }
        }
        while (at < to && bytes[at] != a && bytes[at] != b && bytes[at] != c) {
            at++;
        }
        return at;
    }

    public static int find(byte[] bytes, int from, int to, int wanted) {
        return find(bytes, from, to, wanted, wanted, wanted);
    }

    public static int count(byte[] bytes, int from, int to, int wanted) {
        int count = 0;
        int at = from;
        for (; at + 8 <= to; at += 8) {
            count += Long.bitCount(matches(Words.getLong(bytes, at), wanted));
        }
        for (; at < to; at++) {
            count += bytes[at] == wanted ? 1 : 0;
        }
        return count;
    }
}
