package io.coppice.capture.mirror;

/// For each key, a stack of the versions that a batch of changes has begun and not yet ended. A
/// stack is higher than one only in a table without a key.
final class OpenVersions {
    static final int NONE = -1;

    private final long[] highs;
    private final long[] lows;
    private final int[] below;

    /// For each slot, a change that has the slot's key, plus one.
    private final int[] owners;

    private final int[] tops;

    OpenVersions(int changes) {
        highs = new long[changes];
        lows = new long[changes];
        below = new int[changes];
        owners = new int[Integer.highestOneBit(changes) << 2];
        tops = new int[owners.length];
    }

    long high(int change) {
        return highs[change];
    }

    long low(int change) {
        return lows[change];
    }

    void push(int change, long high, long low) {
        highs[change] = high;
        lows[change] = low;
        int slot = slot(high, low);
        below[change] = owners[slot] == 0 ? NONE : tops[slot];
        owners[slot] = change + 1;
        tops[slot] = change;
    }

    /// Ends a version with this key, and returns the change that began it.
    int pop(long high, long low) {
        int slot = slot(high, low);
        int top = owners[slot] == 0 ? NONE : tops[slot];
        if (top != NONE) {
            tops[slot] = below[top];
        }
        return top;
    }

    private int slot(long high, long low) {
        int mask = owners.length - 1;
        int slot = (int) ((low * 0x9E37_79B9_7F4A_7C15L) >>> 32) & mask;
        while (owners[slot] != 0
                && (lows[owners[slot] - 1] != low || highs[owners[slot] - 1] != high)) {
            slot = (slot + 1) & mask;
        }
        return slot;
    }
}
