package io.coppice.storage.index;

import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import java.util.List;

/// An integer is its own key. Any other value's key is its hash.
final class ValueKeys implements KeyScheme {
    @Override
    public List<Precision> tables() {
        return List.of(Precision.HASHED);
    }

    @Override
    public void collect(Vector values, KeySet[] tables, Scratch scratch) {
        for (int row = 0; row < values.size(); row++) {
            if (!values.isNull(row)) {
                tables[0].add(key(values, row));
            }
        }
    }

    @Override
    public List<Clause> ofValue(Vector values, int row) {
        return List.of(Clause.of(Keys.one(0, key(values, row))));
    }

    @Override
    public List<Clause> ofText(byte[] text, boolean startsToken, boolean endsToken) {
        return List.of();
    }

    static long key(Vector values, int row) {
        return values instanceof LongVector longs
                ? longs.values()[row]
                : IndexHashes.ofValue(values, row);
    }
}
