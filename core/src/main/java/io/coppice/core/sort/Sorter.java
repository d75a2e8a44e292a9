package io.coppice.core.sort;

import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.DoubleVector;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.TupleVector;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.Vectors;
import io.coppice.core.vector.WideVector;
import io.coppice.core.text.Words;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/// A stable sort of row numbers, a column at a time.
///
/// Each step turns one key (or seven bytes of a string) into 64-bit ranks and radix-sorts them.
/// Only rows that tie go on to the next step, and no comparator is called for a row.
public final class Sorter {
    private static final int NULLS_STEP = -1;
    private static final int STRING_STEP_BYTES = 7;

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
            sorter.push(offsets[run], offsets[run + 1], 0, NULLS_STEP);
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
        pending[pendingSize++] = step == NULLS_STEP && keys.get(key).validity() == null ? 0 : step;
    }

    private void refine(int from, int to, int key, int step) {
        Vector vector = keys.get(key);
        rank(vector, orders.get(key), from, to, step);
        radix.sort(from, to);
        if (key == keys.size() - 1
                && step != NULLS_STEP
                && (vector instanceof LongVector || vector instanceof DoubleVector)) {
            return;
        }
        for (int start = from, end = from; start < to; start = end) {
            while (end < to && ranks[end] == ranks[start]) {
                end++;
            }
            if (end - start > 1) {
                boolean more = continues(vector, rows[start], step);
                push(start, end, more ? key : key + 1, more ? step + 1 : NULLS_STEP);
            }
        }
    }

    /// Whether rows that tie with this one so far may still differ in the same key.
    private static boolean continues(Vector vector, int row, int step) {
        if (step == NULLS_STEP) {
            return !vector.isNull(row);
        }
        return vector instanceof BytesVector strings
                ? strings.length(row) > (step + 1) * STRING_STEP_BYTES
                : vector instanceof WideVector && step == 0;
    }

    private void rank(Vector vector, SortOrder order, int from, int to, int step) {
        long direction = order.descending() ? -1 : 0;
        if (step == NULLS_STEP) {
            for (int i = from; i < to; i++) {
                ranks[i] = vector.isNull(rows[i]) == order.nullsFirst() ? 0 : 1;
            }
        } else if (vector instanceof LongVector longs) {
            rankLongs(longs.values(), order.rankMask(), from, to);
        } else if (vector instanceof WideVector wide) {
            rankLongs(
                    step == 0 ? wide.high() : wide.low(),
                    step == 0 ? order.rankMask() : direction,
                    from,
                    to);
        } else if (vector instanceof DoubleVector doubles) {
            for (int i = from; i < to; i++) {
                ranks[i] = order.rank(doubles.values()[rows[i]]);
            }
        } else {
            rankStrings((BytesVector) vector, step * STRING_STEP_BYTES, direction, from, to);
        }
    }

    private void rankLongs(long[] values, long mask, int from, int to) {
        for (int i = from; i < to; i++) {
            ranks[i] = values[rows[i]] ^ mask;
        }
    }

    /// Seven bytes, and then how many remain (8 for more), which puts a string ahead of its
    /// extensions.
    private void rankStrings(BytesVector strings, int skipped, long direction, int from, int to) {
        byte[] bytes = strings.bytes();
        int[] offsets = strings.offsets();
        for (int i = from; i < to; i++) {
            int start = offsets[rows[i]] + skipped;
            int remaining = offsets[rows[i] + 1] - start;
            long word = Words.getPartial(bytes, start, Math.min(remaining, STRING_STEP_BYTES));
            ranks[i] =
                    (Long.reverseBytes(word) | Math.min(remaining, STRING_STEP_BYTES + 1))
                            ^ direction;
        }
    }
}
