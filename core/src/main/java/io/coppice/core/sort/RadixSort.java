package io.coppice.core.sort;

import io.coppice.core.vector.Scratch;
import java.util.Arrays;

/// Sorts ranges of unsigned ranks, stably, and carries a row number along with each.
final class RadixSort {
    private static final int INSERTION_LIMIT = 48;
    private static final int MAX_DIGIT_BITS = 12;

    private final long[] ranks;
    private final int[] rows;
    private final int size;
    private final Scratch scratch;
    private long[] spareRanks = {};
    private int[] spareRows = {};
    private int[] starts = {};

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
            sortByDigits(from, to);
        }
    }

    private void sortByDigits(int from, int to) {
        if (starts.length == 0) {
            spareRanks = scratch.longs(size);
            spareRows = scratch.ints(size);
            starts = scratch.ints(1 << MAX_DIGIT_BITS);
        }
        long min = Long.MAX_VALUE;
        long max = Long.MIN_VALUE;
        long differing = 0;
        for (int i = from; i < to; i++) {
            min = Math.min(min, ranks[i] ^ Long.MIN_VALUE);
            max = Math.max(max, ranks[i] ^ Long.MIN_VALUE);
            differing |= ranks[i] ^ ranks[from];
        }
        int lowest = Long.numberOfTrailingZeros(differing);
        int bits = 64 - Long.numberOfLeadingZeros(max - min) - lowest;
        int passes = Math.ceilDiv(bits, to - from < 4096 ? 8 : MAX_DIGIT_BITS);
        int digitBits = Math.ceilDiv(bits, passes);
        for (int pass = 0; pass < passes; pass++) {
            boolean out = pass % 2 == 0;
            distribute(
                    out ? ranks : spareRanks,
                    out ? rows : spareRows,
                    out ? spareRanks : ranks,
                    out ? spareRows : rows,
                    from,
                    to,
                    min ^ Long.MIN_VALUE,
                    lowest + pass * digitBits,
                    (1 << digitBits) - 1);
        }
        if (passes % 2 == 1) {
            System.arraycopy(spareRanks, from, ranks, from, to - from);
            System.arraycopy(spareRows, from, rows, from, to - from);
        }
    }

    private void distribute(
            long[] sourceRanks,
            int[] sourceRows,
            long[] targetRanks,
            int[] targetRows,
            int from,
            int to,
            long base,
            int shift,
            int mask) {
        int[] next = starts;
        Arrays.fill(next, 0, mask + 1, 0);
        for (int i = from; i < to; i++) {
            next[(int) ((sourceRanks[i] - base) >>> shift) & mask]++;
        }
        for (int digit = 0, start = from; digit <= mask; digit++) {
            int count = next[digit];
            next[digit] = start;
            start += count;
        }
        for (int i = from; i < to; i++) {
            int place = next[(int) ((sourceRanks[i] - base) >>> shift) & mask]++;
            targetRanks[place] = sourceRanks[i];
            targetRows[place] = sourceRows[i];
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
