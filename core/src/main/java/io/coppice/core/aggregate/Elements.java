package io.coppice.core.aggregate;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.Vectors;
import java.util.Arrays;
import java.util.List;

/// The elements of some arrays side by side, each with its row's group and its place in its array.
@SuppressWarnings("ArrayRecordComponent")
record Elements(int[] groups, LongVector places, List<Vector> values, int count) {
    static Elements of(int[] rowGroups, List<Vector> arrays, Scratch scratch) {
        List<ListVector> lists = arrays.stream().map(array -> array.asList(scratch)).toList();
        int rows = lists.getFirst().size();
        int[] offsets = lists.getFirst().offsets();
        if (!lists.stream()
                .allMatch(
                        list -> Arrays.equals(offsets, 0, rows + 1, list.offsets(), 0, rows + 1))) {
            throw new CoppiceException(
                    ErrorCode.SIZES_OF_ARRAYS_DONT_MATCH,
                    "The arrays that an aggregate takes from one row must be equally long");
        }
        int count = offsets[rows];
        int[] groups = Vectors.owners(offsets, rows, scratch);
        long[] places = scratch.longs(count);
        for (int i = 0; i < count; i++) {
            places[i] = (long) i - offsets[groups[i]];
            groups[i] = rowGroups[groups[i]];
        }
        return new Elements(
                groups,
                new LongVector(places, count),
                lists.stream().map(list -> list.elements().slice(0, count, scratch)).toList(),
                count);
    }
}
