package io.coppice.storage.index;

import java.util.ArrayList;
import java.util.List;

/// The hash of each token that has no digit.
final class WordKeys extends TextKeys {
    @Override
    public List<Precision> tables() {
        return List.of(Precision.HASHED);
    }

    @Override
    void collect(byte[] text, int from, int to, KeySet[] tables) {
        for (int start = from, end = from; start < to; start = ++end) {
            int classes = 0;
            for (int next; end < to && (next = classOf(text[end])) != 0; end++) {
                classes |= next;
            }
            if (classes == LETTER) {
                tables[0].add(IndexHashes.ofText(text, start, end));
            }
        }
    }

    @Override
    public List<Clause> ofText(byte[] text, boolean startsToken, boolean endsToken) {
        List<Clause> clauses = new ArrayList<>();
        forEachToken(
                text,
                (start, end, classes) -> {
                    if (classes == LETTER
                            && (start > 0 || startsToken)
                            && (end < text.length || endsToken)) {
                        clauses.add(Clause.of(Keys.one(0, IndexHashes.ofText(text, start, end))));
                    }
                });
        return clauses;
    }
}
