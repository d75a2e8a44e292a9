package io.coppice.core.aggregate;

import java.util.Arrays;

/// A bounded summary of some `long`s, which tells the value at any rank.
///
/// Values that agree in all but their lowest `shift` bits share a bucket, which keeps their least,
/// their greatest and their count. The shift is the smallest that leaves at most [#MOST_BUCKETS].
/// So few distinct values are kept exactly, and the summary depends only on the values, never on
/// their order.
final class Histogram {
    static final int MOST_BUCKETS = 8192;

    /// A bucket takes three numbers: its least value, its greatest, and its count.
    static final int WIDTH = 3;

    private static final long[] NONE = {};

    private long[] buckets = NONE;
    private long[] pending = NONE;
    private int pendingCount;

    void add(long value) {
        if (pendingCount == pending.length) {
            if (pendingCount == 2 * MOST_BUCKETS) {
                settle();
            } else {
                pending = Arrays.copyOf(pending, Math.max(4, 2 * pendingCount));
            }
        }
        pending[pendingCount++] = value;
    }

    /// Adds the rising buckets of another histogram.
    void addBuckets(long[] others) {
        long values = 0;
        for (int at = 0; at < others.length; at += WIDTH) {
            values +=
                    others[at] == others[at + 1]
                            ? Math.min(others[at + 2], MOST_BUCKETS)
                            : MOST_BUCKETS;
        }
        if (values >= Math.min(MOST_BUCKETS, buckets.length + 16)) {
            combine(others);
            return;
        }
        for (int at = 0; at < others.length; at += WIDTH) {
            for (long left = others[at + 2]; left > 0; left--) {
                add(others[at]);
            }
        }
    }

    /// The buckets, rising.
    long[] buckets() {
        settle();
        return buckets;
    }

    long byteSize() {
        return 64 + 8L * (buckets.length + pending.length);
    }

    private void settle() {
        if (pendingCount == 0) {
            return;
        }
        Arrays.sort(pending, 0, pendingCount);
        long[] singles = new long[WIDTH * pendingCount];
        for (int i = 0; i < pendingCount; i++) {
            singles[WIDTH * i] = pending[i];
            singles[WIDTH * i + 1] = pending[i];
            singles[WIDTH * i + 2] = 1;
        }
        pendingCount = 0;
        combine(singles);
    }

    private void combine(long[] others) {
        long[] all = new long[buckets.length + others.length];
        long spread = 0;
        for (int at = 0, mine = 0, theirs = 0; at < all.length; at += WIDTH) {
            if (theirs == others.length
                    || (mine < buckets.length && buckets[mine] <= others[theirs])) {
                System.arraycopy(buckets, mine, all, at, WIDTH);
                mine += WIDTH;
            } else {
                System.arraycopy(others, theirs, all, at, WIDTH);
                theirs += WIDTH;
            }
            spread |= all[at] ^ all[at + 1];
        }
        // Each side's shift was the smallest that would do, so it shows in the bits by which the
        // ends of its buckets differ.
        int shift = Math.min(Long.SIZE - Long.numberOfLeadingZeros(spread), Long.SIZE - 1);
        int length = coarsen(all, all.length, shift);
        while (length > WIDTH * MOST_BUCKETS) {
            length = coarsen(all, length, ++shift);
        }
        buckets = Arrays.copyOf(all, length);
    }

    private static int coarsen(long[] all, int length, int shift) {
        int last = -WIDTH;
        for (int at = 0; at < length; at += WIDTH) {
            if (last >= 0 && all[at] >> shift == all[last] >> shift) {
                all[last + 1] = Math.max(all[last + 1], all[at + 1]);
                all[last + 2] += all[at + 2];
            } else {
                last += WIDTH;
                System.arraycopy(all, at, all, last, WIDTH);
            }
        }
        return last + WIDTH;
    }

    long count() {
        settle();
        long count = 0;
        for (int at = 0; at < buckets.length; at += WIDTH) {
            count += buckets[at + 2];
        }
        return count;
    }

    /// The value that has `rank` others ahead of it, taking those of a bucket to be evenly spread.
    /// There must be a value.
    long at(long rank) {
        settle();
        long left = rank;
        for (int at = 0; at < buckets.length; at += WIDTH) {
            long count = buckets[at + 2];
            if (left < count) {
                return left == count - 1
                        ? buckets[at + 1]
                        : buckets[at]
                                + Math.round(
                                        (double) (buckets[at + 1] - buckets[at])
                                                * (double) left
                                                / (double) (count - 1));
            }
            left -= count;
        }
        return buckets[buckets.length - 2];
    }
}
