package io.coppice.core.hash;

import io.coppice.core.vector.Extremes;

/// An array in front of a [WordTable], for keys whose words span small ranges: the key itself is the index,
/// so only its first row is hashed. The ranges follow the data.
final class DirectIndex {
    private static final int MAX_CELLS = 1 << 20;

    private final WordTable table;
    private final long[] lows;
    private final long[] spans;
    // A key's number plus one, or 0.
    private int[] cells = {};
    private long rowsSeen;

    DirectIndex(WordTable table, int width) {
        this.table = table;
        this.lows = new long[width];
        this.spans = new long[width];
    }

    long byteSize() {
        return 4L * cells.length;
    }

    /// Numbers the keys, unless their ranges are too wide.
    boolean add(long[][] words, int rows, int[] numbers) {
        rowsSeen += rows;
        if (!cover(words, rows)) {
            return false;
        }
        for (int w = 0; w < words.length; w++) {
            mix(words[w], lows[w], w == 0 ? 0 : (int) spans[w], rows, numbers);
        }
        int[] known = cells;
        for (int i = 0; i < rows; i++) {
            int number = known[numbers[i]];
            if (number == 0) {
                number = table.addRow(words, i) + 1;
                known[numbers[i]] = number;
            }
            numbers[i] = number - 1;
        }
        return true;
    }

    private static void mix(long[] word, long low, int stride, int rows, int[] indexes) {
        int base = (int) low;
        for (int i = 0; i < rows; i++) {
            indexes[i] = indexes[i] * stride + ((int) word[i] - base);
        }
    }

    private boolean cover(long[][] words, int rows) {
        long[] mins = new long[words.length];
        long[] maxes = new long[words.length];
        boolean covered = cells.length > 0;
        for (int w = 0; w < words.length; w++) {
            mins[w] = Extremes.min(words[w], rows);
            maxes[w] = Extremes.max(words[w], rows);
            if (Long.compareUnsigned(maxes[w] - mins[w], MAX_CELLS) >= 0 || mins[w] < Long.MIN_VALUE / 4 || maxes[w] > Long.MAX_VALUE / 4) {
                return false;
            }
            covered &= mins[w] >= lows[w] && maxes[w] < lows[w] + spans[w];
        }
        // Sorted input outgrows any array, but each of its batches fits a small one.
        return covered || (cells.length > 0 && widen(mins, maxes)) || reset(mins, maxes, 4L * rows);
    }

    /// Takes in the batch with room to spare, so that a growing range is rebuilt only now and then.
    private boolean widen(long[] mins, long[] maxes) {
        long[] wideMins = new long[mins.length];
        long[] wideMaxes = new long[mins.length];
        for (int w = 0; w < mins.length; w++) {
            long high = lows[w] + spans[w] - 1;
            wideMins[w] = mins[w] < lows[w] ? mins[w] - spans[w] / 2 : lows[w];
            wideMaxes[w] = maxes[w] > high ? maxes[w] + spans[w] / 2 : high;
        }
        return reset(wideMins, wideMaxes, 4 * rowsSeen);
    }

    private boolean reset(long[] mins, long[] maxes, long allowed) {
        double needed = 1;
        for (int w = 0; w < mins.length; w++) {
            needed *= (double) (maxes[w] - mins[w]) + 1;
        }
        if (needed > Math.min(MAX_CELLS, allowed)) {
            return false;
        }
        for (int w = 0; w < mins.length; w++) {
            lows[w] = mins[w];
            spans[w] = maxes[w] - mins[w] + 1;
        }
        cells = new int[(int) needed];
        return true;
    }
}
