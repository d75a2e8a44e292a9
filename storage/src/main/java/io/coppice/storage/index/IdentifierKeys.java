package io.coppice.storage.index;

import java.util.ArrayList;
import java.util.List;

/// The tokens that have a digit.
///
/// | token | key |
/// |---|---|
/// | a short number | Its value, which often makes keys dense enough to need no hash. |
/// | a **name**: letters and then digits, as `user77` | The hash of its digits with the letter before them, so `%ser77 %` finds it. |
/// | any other | Its hash. |
///
/// Two more tables have the lengths of the names and of the others. `LIKE '%9f3c07d2%'` does not
/// say that its text is a whole token, but in a granule without a longer token it can be nothing
/// else.
final class IdentifierKeys extends TextKeys {
    private static final int NUMBERS = 0;
    private static final int HASHES = 1;
    private static final int NAME_LENGTHS = 2;
    private static final int OTHER_LENGTHS = 3;
    private static final int LONGEST_NUMBER = 7;

    /// A shorter piece is in too many tokens.
    private static final int SHORTEST_PIECE = 5;

    @Override
    public List<Precision> tables() {
        return List.of(Precision.HASHED, Precision.HASHED, Precision.EXACT, Precision.EXACT);
    }

    @Override
    void collect(byte[] text, int from, int to, KeySet[] tables) {
        for (int start = from, end = from; start < to; start = ++end) {
            int classes = 0;
            for (int next; end < to && (next = classOf(text[end])) != 0; end++) {
                classes |= next;
            }
            if (isNumber(end - start, classes)) {
                tables[NUMBERS].add(number(text, start, end));
            } else if ((classes & DIGIT) != 0) {
                int letter = lastLetterOfName(text, start, end);
                tables[HASHES].add(IndexHashes.ofText(text, Math.max(letter, start), end));
                tables[letter < 0 ? OTHER_LENGTHS : NAME_LENGTHS].add((long) end - start);
            }
        }
    }

    @Override
    public List<Clause> ofText(byte[] text, boolean startsToken, boolean endsToken) {
        List<Clause> clauses = new ArrayList<>();
        forEachToken(
                text,
                (start, end, classes) -> {
                    int length = end - start;
                    boolean openBefore = start == 0 && !startsToken;
                    boolean openAfter = end == text.length && !endsToken;
                    boolean open = openBefore || openAfter;
                    if ((classes & DIGIT) == 0 || (open && length < SHORTEST_PIECE)) {
                        return;
                    }
                    int letter = lastLetterOfName(text, start, end);
                    List<Keys> any = new ArrayList<>();
                    if (open) {
                        any.add(new Keys(OTHER_LENGTHS, length + 1L, Integer.MAX_VALUE));
                    }
                    if (openAfter || (openBefore && letter < 0)) {
                        any.add(new Keys(NAME_LENGTHS, length + 1L, Integer.MAX_VALUE));
                    }
                    if (isNumber(length, classes)) {
                        addNumbers(number(text, start, end), length, openBefore, openAfter, any);
                    } else {
                        any.add(
                                Keys.one(
                                        HASHES,
                                        IndexHashes.ofText(text, Math.max(letter, start), end)));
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

    private static boolean isNumber(int length, int classes) {
        return classes == DIGIT && length <= LONGEST_NUMBER;
    }

    /// Each digit counts one more than it says, so that 7 and 007 differ.
    private static long number(byte[] text, int start, int end) {
        long key = 0;
        for (int at = start; at < end; at++) {
            key = 10 * key + text[at] - '0' + 1;
        }
        return key;
    }

    /// Of a token with a digit. -1 if it is no name.
    private static int lastLetterOfName(byte[] text, int start, int end) {
        int digit = start;
        while (classOf(text[digit]) == LETTER) {
            digit++;
        }
        int at = digit;
        while (at < end && classOf(text[at]) == DIGIT) {
            at++;
        }
        return at == end && digit > start ? digit - 1 : -1;
    }
}
