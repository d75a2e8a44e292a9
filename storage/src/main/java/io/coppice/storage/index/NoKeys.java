package io.coppice.storage.index;

import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import java.util.List;

/// For an index that keeps only statistics.
final class NoKeys implements KeyScheme {
    @Override
    public List<Precision> tables() {
        return List.of();
    }

    @Override
    public void collect(Vector values, KeySet[] tables, Scratch scratch) {}

    @Override
    public List<Clause> ofValue(Vector values, int row) {
        return List.of();
    }

    @Override
    public List<Clause> ofText(byte[] text, boolean startsToken, boolean endsToken) {
        return List.of();
    }
}
