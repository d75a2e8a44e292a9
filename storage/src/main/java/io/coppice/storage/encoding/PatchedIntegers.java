package io.coppice.storage.encoding;

import io.coppice.core.expression.RangeTest;
import io.coppice.core.vector.Scratch;

/// Narrow values, of which some rows are replaced by outliers.
record PatchedIntegers(Integers inside, Integers places, Integers outliers) implements Integers {
    @Override
    public int count() {
        return inside.count();
    }

    @Override
    public long[] longs(Scratch scratch) {
        long[] values = inside.longs(scratch);
        int[] rows = places.ints(scratch);
        long[] others = outliers.longs(scratch);
        for (int i = 0, found = places.count(); i < found; i++) {
            values[rows[i]] = others[i];
        }
        return values;
    }

    @Override
    public long[] select(RangeTest test, Scratch scratch) {
        long[] bits = inside.select(test, scratch);
        int[] rows = places.ints(scratch);
        long[] passed = outliers.select(test, scratch);
        for (int i = 0, found = places.count(); i < found; i++) {
            int row = rows[i];
            bits[row >>> 6] = (bits[row >>> 6] & ~(1L << row)) | (passed[i >>> 6] >>> i & 1) << row;
        }
        return bits;
    }
}
