package io.coppice.core.aggregate;

import java.util.Arrays;
import java.util.SplittableRandom;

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

    private static final int SLOT_BITS = 15;
    private static final long SCATTER = new SplittableRandom().nextLong() | 1;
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

    /// Whether some buckets hold their values exactly, and so few that adding each is cheap.
    static boolean areFewValues(long[] buckets) {
        long values = 0;
        for (int at = 0; at < buckets.length; at += WIDTH) {
            values +=
                    buckets[at] == buckets[at + 1]
                            ? Math.min(buckets[at + 2], MOST_BUCKETS)
                            : MOST_BUCKETS;
        }
        return values < Math.min(MOST_BUCKETS, buckets.length + 256);
    }

    /// Adds the rising buckets of another histogram.
    void addBuckets(long[] others) {
        combine(others);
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
        int left =
                buckets.length == 0 || pendingCount < MOST_BUCKETS
                        ? pendingCount
                        : countInBuckets();
        pendingCount = 0;
        if (left > 0) {
            combine(bucketsOf(pending, 0, left));
        }
    }

    /// A bucket for each distinct value of a range, which it sorts.
    static long[] bucketsOf(long[] values, int from, int to) {
        Arrays.sort(values, from, to);
        long[] singles = new long[WIDTH * (to - from)];
        for (int i = from, at = 0; i < to; i++, at += WIDTH) {
            singles[at] = values[i];
            singles[at + 1] = values[i];
            singles[at + 2] = 1;
        }
        int length = coarsen(singles, singles.length, 0);
        return length == singles.length ? singles : Arrays.copyOf(singles, length);
    }

    /// Counts the pending values that have a bucket already, which soon most have, without sorting
    /// them. The others move to the front, and their number is returned.
    private int countInBuckets() {
        int shift = shiftOf(buckets);
        char[] slots = new char[1 << SLOT_BITS];
        for (int at = 0; at < buckets.length; at += WIDTH) {
            slots[slotOf(buckets[at] >> shift, shift, slots)] = (char) (at + 1);
        }
        int left = 0;
        for (int i = 0; i < pendingCount; i++) {
            long value = pending[i];
            int at = slots[slotOf(value >> shift, shift, slots)] - 1;
            if (at < 0) {
                pending[left++] = value;
            } else {
                buckets[at] = Math.min(buckets[at], value);
                buckets[at + 1] = Math.max(buckets[at + 1], value);
                buckets[at + 2]++;
            }
        }
        return left;
    }

    /// The slot that holds the place of a key's bucket, plus one, or else a free one.
    private int slotOf(long key, int shift, char[] slots) {
        int slot = (int) ((key * SCATTER) >>> -SLOT_BITS);
        while (slots[slot] != 0 && buckets[slots[slot] - 1] >> shift != key) {
            slot = (slot + 1) & (slots.length - 1);
        }
        return slot;
    }

    /// A histogram's shift was the smallest that would do, so it shows in the bits by which the
    /// ends of its buckets differ.
    private static int shiftOf(long[] buckets) {
        long spread = 0;
        for (int at = 0; at < buckets.length; at += WIDTH) {
            spread |= buckets[at] ^ buckets[at + 1];
        }
        return Math.min(Long.SIZE - Long.numberOfLeadingZeros(spread), Long.SIZE - 1);
    }

    private void combine(long[] others) {
        long[] all = new long[buckets.length + others.length];
        for (int at = 0, mine = 0, theirs = 0; at < all.length; at += WIDTH) {
            if (theirs == others.length
                    || (mine < buckets.length && buckets[mine] <= others[theirs])) {
                System.arraycopy(buckets, mine, all, at, WIDTH);
                mine += WIDTH;
            } else {
                System.arraycopy(others, theirs, all, at, WIDTH);
                theirs += WIDTH;
            }
        }
        // Two neighbours share a bucket from the shift on that drops the highest bit in which they
        // differ.
        int[] joinedAt = new int[Long.SIZE + 1];
        for (int at = WIDTH; at < all.length; at += WIDTH) {
            joinedAt[Long.SIZE - Long.numberOfLeadingZeros(all[at] ^ all[at - WIDTH])]++;
        }
        int least = shiftOf(all);
        int shift = 0;
        for (int count = all.length / WIDTH - joinedAt[0];
                shift < least || count > MOST_BUCKETS;
                count -= joinedAt[shift]) {
            shift++;
        }
        int length = coarsen(all, all.length, shift);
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
