package io.coppice.storage.index;

import java.util.ArrayList;
import java.util.List;

/// The tokens that have a digit. Short numbers keep their order, which often makes them dense
/// enough to need no hash. The other tokens are hashed.
///
/// A third table has the tokens' lengths. `LIKE '%9f3c07d2%'` does not say that its text is a whole
/// token, but in a granule without a longer token it can be nothing else.
final class IdentifierKeys extends TextKeys {
    private static final int NUMBERS = 0;
    private static final int OTHERS = 1;
    private static final int LENGTHS = 2;
    private static final int LONGEST_NUMBER = 7;

    /// A shorter piece of a token is hardly ever the longest token.
    private static final int SHORTEST_PIECE = 4;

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
                longest = Math.max(longest, end - start);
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
                    int table = table(end - start, classes);
                    Keys token = Keys.one(table, key(table, text, start, end));
                    boolean whole = (start > 0 || startsToken) && (end < text.length || endsToken);
                    if ((classes & DIGIT) != 0 && (whole || end - start >= SHORTEST_PIECE)) {
                        clauses.add(
                                whole
                                        ? Clause.of(token)
                                        : Clause.of(
                                                token,
                                                new Keys(
                                                        LENGTHS,
                                                        end - start + 1L,
                                                        Integer.MAX_VALUE)));
                    }
                });
        return clauses;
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
