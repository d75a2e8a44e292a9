package io.coppice.core.hash;

/// The open-addressed slots that both tables use: a hash's high half above an entry's number plus
/// one, or 0.
final class Slots {
    private Slots() {}

    /// The same entries in twice the slots, where a hash shifted right by `shift` is its first
    /// slot.
    static long[] doubled(long[] old, int shift) {
        long[] slots = new long[Math.multiplyExact(old.length, 2)];
        for (long held : old) {
            if (held != 0) {
                int slot = (int) (held >>> shift);
                while (slots[slot] != 0) {
                    slot = (slot + 1) & (slots.length - 1);
                }
                slots[slot] = held;
            }
        }
        return slots;
    }
}
