package io.coppice.core.hash;

/// The open-addressed slots that both tables use: a hash's high half above an entry's number plus
/// one, or 0.
final class Slots {
    /// How many rows are looked up at a time.
    static final int STRETCH = 256;

    private Slots() {}

    /// Writes the entry in each hash's first slot or in the next, if its half of the hash agrees,
    /// and else -1. The loads are independent, so their misses overlap.
    static void guess(long[] slots, int shift, long[] hashes, int from, int to, int[] numbers) {
        int mask = slots.length - 1;
        for (int i = from; i < to; i++) {
            long hash = hashes[i];
            int slot = (int) (hash >>> shift);
            long first = slots[slot];
            long second = slots[(slot + 1) & mask];
            long ifFirst = (((first ^ hash) >>> 32) - 1) >> 63;
            long ifSecond = (((second ^ hash) >>> 32) - 1) >> 63;
            numbers[i] = (int) ((first & ifFirst) | (second & ifSecond & ~ifFirst)) - 1;
        }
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
