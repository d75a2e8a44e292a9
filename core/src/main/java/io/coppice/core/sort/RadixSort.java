package io.coppice.core.sort;

import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vectors;

/// Sorts ranges of unsigned ranks, stably, and carries a row number along with each.
///
/// It deals the ranks into about as many bins as there are ranks, by their place between the least
/// and the greatest. Evenly spread ranks are then all but sorted, and a crowded bin is dealt again.
final class RadixSort {
    private static final int INSERTION_LIMIT = 24;
    private static final int MAX_DIGIT_BITS = 15;

    private final long[] ranks;
    private final int[] rows;
    private final int size;
    private final Scratch scratch;
    private long[] spareRanks = {};
    private int[] spareRows = {};

    RadixSort(long[] ranks, int[] rows, int size, Scratch scratch) {
        this.ranks = ranks;
        this.rows = rows;
        this.size = size;
        this.scratch = scratch;
    }

    void sort(int from, int to) {
        if (to - from <= INSERTION_LIMIT) {
            insertionSort(from, to);
            return;
        }
        int rising = from + 1;
        while (rising < to && Long.compareUnsigned(ranks[rising - 1], ranks[rising]) <= 0) {
            rising++;
        }
        if (rising < to) {
            if (spareRanks.length == 0) {
                spareRanks = scratch.longs(size);
                spareRows = scratch.ints(size);
            }
            sortByDigit(from, to);
        }
    }

    private void sortByDigit(int from, int to) {
        long min = Long.MAX_VALUE;
        long max = Long.MIN_VALUE;
        long differing = 0;
        for (int i = from; i < to; i++) {
            min = Math.min(min, ranks[i] ^ Long.MIN_VALUE);
            max = Math.max(max, ranks[i] ^ Long.MIN_VALUE);
            differing |= ranks[i] ^ ranks[from];
        }
        int lowest = Long.numberOfTrailingZeros(differing);
        int digitBits =
                Math.min(MAX_DIGIT_BITS, Integer.SIZE - Integer.numberOfLeadingZeros(to - from));
        int shift = Math.max(lowest, Long.SIZE - Long.numberOfLeadingZeros(max - min) - digitBits);
        int bins = (int) ((max - min) >>> shift) + 1;
        int mark = scratch.mark();
        int[] ends = Vectors.zeros(bins, scratch);
        deal(from, to, min ^ Long.MIN_VALUE, shift, ends, bins);
        if (shift > lowest) {
            // One pass of insertion finishes each stretch of sparse bins.
            int sparse = from;
            for (int bin = 0, start = from; bin < bins; start = ends[bin++]) {
                if (ends[bin] - start > INSERTION_LIMIT) {
                    insertionSort(sparse, start);
                    sort(start, ends[bin]);
                    sparse = ends[bin];
                }
            }
            insertionSort(sparse, to);
        }
        scratch.release(mark);
    }

    /// Leaves each bin's end in `next`.
    private void deal(int from, int to, long base, int shift, int[] next, int bins) {
        long[] sourceRanks = spareRanks;
        int[] sourceRows = spareRows;
        System.arraycopy(ranks, from, sourceRanks, from, to - from);
        System.arraycopy(rows, from, sourceRows, from, to - from);
        for (int i = from; i < to; i++) {
            next[(int) ((sourceRanks[i] - base) >>> shift)]++;
        }
        for (int bin = 0, start = from; bin < bins; bin++) {
            int count = next[bin];
            next[bin] = start;
            start += count;
        }
        for (int i = from; i < to; i++) {
            int place = next[(int) ((sourceRanks[i] - base) >>> shift)]++;
            ranks[place] = sourceRanks[i];
            rows[place] = sourceRows[i];
        }
    }

    private void insertionSort(int from, int to) {
        for (int i = from + 1; i < to; i++) {
            long rank = ranks[i];
            int row = rows[i];
            int place = i;
            for (; place > from && Long.compareUnsigned(ranks[place - 1], rank) > 0; place--) {
                ranks[place] = ranks[place - 1];
                rows[place] = rows[place - 1];
            }
            ranks[place] = rank;
            rows[place] = row;
        }
    }
}
