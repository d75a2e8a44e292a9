package io.coppice.core.aggregate;

import java.util.Arrays;

/// Finds the value at a rank without sorting, by quickselect.
public final class Selection {
    private static final int SORTED_BELOW = 8;

    private Selection() {}

    /// Moves the value that sorting would put at `place` there, with none greater before it and
    /// none less after it, and returns it.
    public static long select(long[] values, int start, int end, int place) {
        int from = start;
        int to = end;
        // After so many poor pivots, sorting bounds the time.
        for (int tries = Long.SIZE; to - from >= SORTED_BELOW && tries > 0; tries--) {
            long first = values[from + (to - from) / 4];
            long middle = values[from + (to - from) / 2];
            long last = values[to - 1 - (to - from) / 4];
            long pivot = Math.max(Math.min(first, middle), Math.min(Math.max(first, middle), last));
            int split = partition(values, from, to, pivot);
            if (place < split) {
                to = split;
            } else if (split > from) {
                from = split;
            } else {
                // The pivot is the least value, so those equal to it come next.
                from = pivot == Long.MAX_VALUE ? to : partition(values, from, to, pivot + 1);
                if (place < from) {
                    return pivot;
                }
            }
        }
        if (to - from > 2) {
            Arrays.sort(values, from, to);
        } else if (to - from == 2) {
            long least = Math.min(values[from], values[from + 1]);
            values[from + 1] = Math.max(values[from], values[from + 1]);
            values[from] = least;
        }
        return values[place];
    }

    /// Moves the values below the pivot to the front, without a branch, and returns where they end.
    private static int partition(long[] values, int from, int to, long pivot) {
        int split = from;
        for (int i = from; i < to; i++) {
            long value = values[i];
            values[i] = values[split];
            values[split] = value;
            long difference = value - pivot;
            split += (int) ((difference ^ ((value ^ pivot) & (difference ^ value))) >>> 63);
        }
        return split;
    }
}
