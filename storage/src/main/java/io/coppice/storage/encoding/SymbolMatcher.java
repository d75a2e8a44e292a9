package io.coppice.storage.encoding;

import io.coppice.core.text.Words;
import java.util.Arrays;
import java.util.stream.IntStream;

/// Encodes text by a [SymbolTable], taking at each place the longest symbol that two look-ups find.
/// A **match** is a length above a code, whose low byte is what gets written.
final class SymbolMatcher {
    private static final int SLOT_BITS = 11;
    static final int SLOTS = 1 << SLOT_BITS;
    private static final int ESCAPED = 1 << 8 | SymbolTable.ESCAPE;

    // The best match of one or two bytes, by the next two; and of one, by that one.
    private final char[] byPair = new char[1 << 16];
    private final char[] byByte = new char[256];

    // The longer symbols, one for each hash of three bytes. An empty slot matches nothing.
    private final long[] symbols = new long[SLOTS];
    private final char[] matches = new char[SLOTS];

    static int slot(long word) {
        return (((int) word << 8) * 0x9E37_79B1) >>> (Integer.SIZE - SLOT_BITS);
    }

    /// Turns to a table, no two of whose longer symbols share a [#slot].
    void load(SymbolTable table) {
        Arrays.fill(byByte, (char) ESCAPED);
        Arrays.fill(matches, (char) (8 << 8));
        Arrays.fill(symbols, 0);
        // Zeros hash to slot 0, and so are found in no other.
        symbols[0] =
                IntStream.iterate(1, word -> word + 1)
                        .filter(word -> slot(word) != 0)
                        .findFirst()
                        .orElseThrow();
        for (int code = 0; code < table.size; code++) {
            if (table.lengths[code] == 1) {
                byByte[(int) table.symbols[code]] = (char) (1 << 8 | code);
            }
        }
        for (int second = 0; second < 256; second++) {
            System.arraycopy(byByte, 0, byPair, second << 8, 256);
        }
        for (int code = 0; code < table.size; code++) {
            long symbol = table.symbols[code];
            char match = (char) (table.lengths[code] << 8 | code);
            if (table.lengths[code] == 2) {
                byPair[(int) symbol] = match;
            } else if (table.lengths[code] > 2) {
                symbols[slot(symbol)] = symbol;
                matches[slot(symbol)] = match;
            }
        }
    }

    /// The match at the start of `word`, of which `left` bytes, at least one, are the string's. It
    /// has no branch, since none could be predicted.
    int match(long word, int left) {
        int slot = slot(word);
        int longer = matches[slot];
        int single = byByte[(int) word & 0xFF];
        int shorter = byPair[(int) word & 0xFFFF];
        shorter ^= (shorter ^ single) & (left - 2) >> 31;
        long differs = (word ^ symbols[slot]) << -(longer >>> 5 & 0x78);
        int fails = (int) ((differs | -differs) >> 63) | (left - (longer >>> 8)) >> 31;
        return longer ^ ((longer ^ shorter) & fails);
    }

    /// Encodes strings one by one, and returns where their codes end.
    ///
    /// Each step waits for the look-ups of the one before. So the two halves of the strings are
    /// encoded side by side, and the processor works on one while it waits for the other.
    ///
    /// @param text with eight bytes after the last string
    /// @param codes with room for twice the text, and two bytes more
    /// @param sizes gets each string's number of codes
    int encode(byte[] text, int[] offsets, int count, byte[] codes, int start, long[] sizes) {
        int half = count / 2;
        int secondStart = start + 2 * offsets[half] + 1;
        int out = start;
        int secondOut = secondStart;
        for (int row = 0; row < half; row++) {
            int first = out;
            int secondFirst = secondOut;
            int at = offsets[row];
            int end = offsets[row + 1];
            int secondAt = offsets[half + row];
            int secondEnd = offsets[half + row + 1];
            while (at < end && secondAt < secondEnd) {
                long word = Words.getLong(text, at);
                long secondWord = Words.getLong(text, secondAt);
                int match = match(word, end - at);
                int secondMatch = match(secondWord, secondEnd - secondAt);
                out = put(match, word, codes, out);
                secondOut = put(secondMatch, secondWord, codes, secondOut);
                at += match >>> 8;
                secondAt += secondMatch >>> 8;
            }
            out = encodeRest(text, at, end, codes, out);
            secondOut = encodeRest(text, secondAt, secondEnd, codes, secondOut);
            sizes[row] = (long) out - first;
            sizes[half + row] = (long) secondOut - secondFirst;
        }
        if (count % 2 == 1) {
            int first = secondOut;
            secondOut = encodeRest(text, offsets[count - 1], offsets[count], codes, secondOut);
            sizes[count - 1] = (long) secondOut - first;
        }
        System.arraycopy(codes, secondStart, codes, out, secondOut - secondStart);
        return out + secondOut - secondStart;
    }

    private int encodeRest(byte[] text, int from, int end, byte[] codes, int start) {
        int out = start;
        for (int at = from; at < end; ) {
            long word = Words.getLong(text, at);
            int match = match(word, end - at);
            out = put(match, word, codes, out);
            at += match >>> 8;
        }
        return out;
    }

    /// The byte after the code is kept only for an escape.
    private static int put(int match, long word, byte[] codes, int out) {
        codes[out] = (byte) match;
        codes[out + 1] = (byte) word;
        return out + 1 + (((match & 0xFF) + 1) >>> 8);
    }
}
