package io.coppice.core.sort;

import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.DoubleVector;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.TupleVector;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.Vectors;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/// A stable sort of row numbers, a column at a time.
///
/// Each step turns a piece of one key into [KeyRanks] and radix-sorts them. Only rows that tie go
/// on to the next step, and no comparator is called for a row.
public final class Sorter {

    private final List<SortOrder> orders;
    private final List<Vector> keys;
    private final int[] rows;
    private final RadixSort radix;
    private final long[] ranks;
    // Ranges still to sort, four numbers each: from, to, key and step.
    private int[] pending = new int[64];
    private int pendingSize;

    private Sorter(List<SortOrder> orders, List<Vector> keys, int count, Scratch scratch) {
        this.orders = orders;
        this.keys =
                IntStream.range(0, orders.size())
                        .mapToObj(i -> sortable(orders.get(i), keys.get(i).flat(scratch)))
                        .toList();
        this.rows = Vectors.sequence(0, count, scratch);
        this.ranks = scratch.longs(count);
        this.radix = new RadixSort(ranks, rows, count, scratch);
    }

    /// The row numbers 0 to `count - 1`, in the order of the keys.
    public static int[] sort(
            List<SortOrder> orders, List<Vector> keys, int count, Scratch scratch) {
        return sortWithin(new int[] {0, count}, 1, orders, keys, scratch);
    }

    /// The row numbers, with each run from `offsets[i]` to `offsets[i + 1]` sorted on its own.
    public static int[] sortWithin(
            int[] offsets, int runs, List<SortOrder> orders, List<Vector> keys, Scratch scratch) {
        Sorter sorter = new Sorter(orders, keys, offsets[runs], scratch);
        for (int run = 0; run < runs; run++) {
            sorter.push(offsets[run], offsets[run + 1], 0, KeyRanks.NULLS);
        }
        while (sorter.pendingSize > 0) {
            int at = sorter.pendingSize - 4;
            sorter.pendingSize = at;
            sorter.refine(
                    sorter.pending[at],
                    sorter.pending[at + 1],
                    sorter.pending[at + 2],
                    sorter.pending[at + 3]);
        }
        return sorter.rows;
    }

    /// Arrays and tuples are rare keys. They are compared one by one, and replaced by their ranks.
    private static Vector sortable(SortOrder order, Vector key) {
        if (!(key instanceof ListVector || key instanceof TupleVector)) {
            return key;
        }
        Comparator<Integer> byValue = (i, j) -> RowOrder.compare(order.type(), key, i, key, j);
        List<Integer> sorted = IntStream.range(0, key.size()).boxed().sorted(byValue).toList();
        long[] places = new long[key.size()];
        for (int i = 1; i < places.length; i++) {
            places[sorted.get(i)] =
                    byValue.compare(sorted.get(i - 1), sorted.get(i)) == 0
                            ? places[sorted.get(i - 1)]
                            : i;
        }
        return new LongVector(places, key.size(), key.validity());
    }

    private void push(int from, int to, int key, int step) {
        if (to - from < 2 || key == keys.size()) {
            return;
        }
        if (pendingSize == pending.length) {
            pending = Arrays.copyOf(pending, pendingSize * 2);
        }
        pending[pendingSize++] = from;
        pending[pendingSize++] = to;
        pending[pendingSize++] = key;
        pending[pendingSize++] =
                step == KeyRanks.NULLS && keys.get(key).validity() == null ? 0 : step;
    }

    private void refine(int from, int to, int key, int firstStep) {
        Vector vector = keys.get(key);
        int step =
                firstStep != KeyRanks.NULLS && vector instanceof BytesVector strings
                        ? commonPrefix(strings, firstStep, from, to)
                        : firstStep;
        KeyRanks.rank(vector, orders.get(key), step, rows, from, to, ranks);
        radix.sort(from, to);
        if (key == keys.size() - 1
                && step != KeyRanks.NULLS
                && (vector instanceof LongVector || vector instanceof DoubleVector)) {
            return;
        }
        for (int start = from, end = from; start < to; start = end) {
            while (end < to && ranks[end] == ranks[start]) {
                end++;
            }
            if (end - start > 1) {
                boolean more = KeyRanks.continues(vector, rows[start], step);
                push(start, end, more ? key : key + 1, more ? KeyRanks.next(step) : KeyRanks.NULLS);
            }
        }
    }

    /// How many bytes some strings all begin with, given that it is at least `known`.
    private int commonPrefix(BytesVector strings, int known, int from, int to) {
        byte[] bytes = strings.bytes();
        int[] offsets = strings.offsets();
        int first = offsets[rows[from]];
        int common = offsets[rows[from] + 1] - first;
        for (int i = to - 1; i > from && common > known; i--) {
            int start = offsets[rows[i]];
            int differs =
                    Arrays.mismatch(
                            bytes,
                            first + known,
                            first + common,
                            bytes,
                            start + known,
                            Math.min(start + common, offsets[rows[i] + 1]));
            common = differs < 0 ? common : known + differs;
        }
        return common;
    }
}
