package io.coppice.engine.operator;

import io.coppice.core.vector.Scratch;

/// Lists of row numbers.
final class RowNumbers {
    private RowNumbers() {}

    static int[] pick(int[] values, int[] rows, int count, Scratch scratch) {
        int[] picked = scratch.ints(count);
        for (int i = 0; i < count; i++) {
            picked[i] = values[rows[i]];
        }
        return picked;
    }
}
