package io.coppice.core.hash;

/// The open-addressed slots that both tables use: a hash's high half above an entry's number plus
/// one, or 0.
final class Slots {
    /// How many rows are prefetched at a time.
    static final int STRETCH = 256;

    private static final int MOST_CACHED = 1 << 16;

    private Slots() {}

    /// Loads the first slots of some hashes, if the table is too large for the cache. The loads are
    /// independent, so their misses overlap. The caller must keep the result somewhere.
    static long prefetch(long[] slots, int shift, long[] hashes, int from, int to) {
        long sum = 0;
        for (int i = slots.length > MOST_CACHED ? from : to; i < to; i++) {
            sum += slots[(int) (hashes[i] >>> shift)];
        }
        return sum;
    }

    /// The same entries in twice the slots, where a hash shifted right by `shift` is its first
    /// slot.
    static long[] doubled(long[] old, int shift) {
        long[] slots = new long[Math.multiplyExact(old.length, 2)];
        for (long held : old) {
            if (held != 0) {
                place(slots, shift, held);
            }
        }
        return slots;
    }

    /// Adds an entry that is not there yet.
    static void place(long[] slots, int shift, long entry) {
        int slot = (int) (entry >>> shift);
        while (slots[slot] != 0) {
            slot = (slot + 1) & (slots.length - 1);
        }
        slots[slot] = entry;
    }
}
