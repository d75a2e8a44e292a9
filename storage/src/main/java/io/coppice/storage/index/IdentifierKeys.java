package io.coppice.storage.index;

import java.util.ArrayList;
import java.util.List;

/// The tokens that have a digit. Short numbers keep their order, which often makes them dense
/// enough to need no hash. The other tokens are hashed.
///
/// A third table has those others' lengths. `LIKE '%9f3c07d2%'` does not say that its text is a
/// whole token, but in a granule without a longer token it can be nothing else.
final class IdentifierKeys extends TextKeys {
    private static final int NUMBERS = 0;
    private static final int OTHERS = 1;
    private static final int LENGTHS = 2;
    private static final int LONGEST_NUMBER = 7;

    /// A shorter piece is in too many tokens.
    private static final int SHORTEST_PIECE = 5;

    @Override
    public List<Precision> tables() {
        return List.of(Precision.HASHED, Precision.HASHED, Precision.EXACT);
    }

    @Override
    void collect(byte[] text, int from, int to, KeySet[] tables) {
        int longest = 0;
        for (int start = from, end = from; start < to; start = ++end) {
            int classes = 0;
            for (int next; end < to && (next = classOf(text[end])) != 0; end++) {
                classes |= next;
            }
            if ((classes & DIGIT) != 0) {
                int table = table(end - start, classes);
                tables[table].add(key(table, text, start, end));
                longest = table == OTHERS ? Math.max(longest, end - start) : longest;
            }
        }
        tables[LENGTHS].add(longest);
    }

    @Override
    public List<Clause> ofText(byte[] text, boolean startsToken, boolean endsToken) {
        List<Clause> clauses = new ArrayList<>();
        forEachToken(
                text,
                (start, end, classes) -> {
                    int length = end - start;
                    int table = table(length, classes);
                    boolean openBefore = start == 0 && !startsToken;
                    boolean openAfter = end == text.length && !endsToken;
                    if ((classes & DIGIT) == 0
                            || ((openBefore || openAfter) && length < SHORTEST_PIECE)) {
                        return;
                    }
                    List<Keys> any = new ArrayList<>();
                    if (openBefore || openAfter) {
                        any.add(new Keys(LENGTHS, length + 1L, Integer.MAX_VALUE));
                    }
                    if (table == OTHERS) {
                        any.add(Keys.one(OTHERS, key(OTHERS, text, start, end)));
                    } else {
                        addNumbers(
                                key(NUMBERS, text, start, end), length, openBefore, openAfter, any);
                    }
                    clauses.add(new Clause(any));
                });
        return clauses;
    }

    /// Adds the key of a number, and those of all short numbers that have more digits on its open
    /// sides.
    private static void addNumbers(
            long key, int length, boolean openBefore, boolean openAfter, List<Keys> keys) {
        keys.add(Keys.one(NUMBERS, key));
        for (int digit = 1; digit <= 10 && length < LONGEST_NUMBER; digit++) {
            if (openBefore) {
                addNumbers(
                        digit * Math.powExact(10L, length) + key,
                        length + 1,
                        true,
                        openAfter,
                        keys);
            }
            if (openAfter) {
                addNumbers(10 * key + digit, length + 1, false, true, keys);
            }
        }
    }

    private static int table(int length, int classes) {
        return classes == DIGIT && length <= LONGEST_NUMBER ? NUMBERS : OTHERS;
    }

    /// Each digit counts one more than it says, so that 7 and 007 differ.
    private static long key(int table, byte[] text, int start, int end) {
        if (table == OTHERS) {
            return IndexHashes.ofText(text, start, end);
        }
        long key = 0;
        for (int at = start; at < end; at++) {
            key = 10 * key + text[at] - '0' + 1;
        }
        return key;
    }
}
