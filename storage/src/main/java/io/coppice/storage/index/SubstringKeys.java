package io.coppice.storage.index;

import java.util.ArrayList;
import java.util.List;

/// Every four bytes in a row, with the first as the highest. A string counts as ending in a zero
/// byte, so any three bytes of it start a key.
///
/// Runs cross the borders of words, so a rare phrase of common words is found too.
final class SubstringKeys extends TextKeys {
    private static final int SHORTEST = 3;
    private static final int MOST_ASKED = 48;

    @Override
    public List<Precision> tables() {
        return List.of(Precision.SHORTENED);
    }

    @Override
    void collect(byte[] text, int from, int to, KeySet[] tables) {
        if (to - from < SHORTEST) {
            return;
        }
        KeySet keys = tables[0];
        int run = three(text, from);
        for (int at = from + SHORTEST; at < to; at++) {
            run = run << Byte.SIZE | (text[at] & 0xFF);
            keys.add(Integer.toUnsignedLong(run));
        }
        keys.add(Integer.toUnsignedLong(run << Byte.SIZE));
    }

    @Override
    public List<Clause> ofText(byte[] text, boolean startsToken, boolean endsToken) {
        List<Clause> clauses = new ArrayList<>();
        for (int at = 0; at + SHORTEST <= text.length; at += 1 + text.length / MOST_ASKED) {
            long start = (long) three(text, at) << Byte.SIZE;
            clauses.add(
                    Clause.of(
                            at + SHORTEST < text.length
                                    ? Keys.one(0, start | (text[at + SHORTEST] & 0xFF))
                                    : new Keys(0, start, start | 0xFF)));
        }
        return clauses;
    }

    private static int three(byte[] text, int at) {
        return (text[at] & 0xFF) << 16 | (text[at + 1] & 0xFF) << 8 | (text[at + 2] & 0xFF);
    }
}
