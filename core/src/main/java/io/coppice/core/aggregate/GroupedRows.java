package io.coppice.core.aggregate;

import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;

/// Row numbers put in order of their groups, and otherwise left in order.
///
/// @param starts where each group's rows start in `order`, and at last where they all end
@SuppressWarnings("ArrayRecordComponent")
record GroupedRows(int[] order, int[] starts) {
    static GroupedRows of(long[] owners, int rows, int groups) {
        int[] starts = new int[groups + 1];
        for (int i = 0; i < rows; i++) {
            starts[(int) owners[i] + 1]++;
        }
        for (int group = 0; group < groups; group++) {
            starts[group + 1] += starts[group];
        }
        int[] next = starts.clone();
        int[] order = new int[rows];
        for (int i = 0; i < rows; i++) {
            order[next[(int) owners[i]]++] = i;
        }
        return new GroupedRows(order, starts);
    }

    /// For each of some groups, the array of its first `limit` rows of `values`.
    ListVector lists(Vector values, int from, int count, int limit, Scratch scratch) {
        int[] offsets = scratch.ints(count + 1);
        int[] picked = scratch.ints(starts[from + count] - starts[from]);
        offsets[0] = 0;
        for (int i = 0; i < count; i++) {
            int length = Math.min(limit, starts[from + i + 1] - starts[from + i]);
            System.arraycopy(order, starts[from + i], picked, offsets[i], length);
            offsets[i + 1] = offsets[i] + length;
        }
        return new ListVector(values.gather(picked, offsets[count], scratch), offsets, count, null);
    }
}
