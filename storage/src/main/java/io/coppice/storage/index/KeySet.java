package io.coppice.storage.index;

import java.util.Arrays;

/// The distinct keys of one granule, for one table of an index.
final class KeySet {
    private static final long SPREAD = 0x9E37_79B9_7F4A_7C15L;

    private final int most;
    // An empty slot is 0, so that key is kept apart.
    private long[] slots = new long[1 << 8];
    private int shift = Long.SIZE - 8;
    private boolean hasZero;
    private long[] keys = new long[slots.length / 4];
    private int size;
    private boolean overflowed;

    KeySet(int most) {
        this.most = most;
    }

    void add(long key) {
        if (slots[(int) ((key * SPREAD) >>> shift)] != key || key == 0) {
            addSlowly(key);
        }
    }

    private void addSlowly(long key) {
        int slot = slotOf(key);
        if (key == 0 ? hasZero : slots[slot] == key) {
            return;
        }
        if (size == keys.length) {
            if (size >= most) {
                overflowed = true;
                return;
            }
            grow();
            slot = slotOf(key);
        }
        if (key == 0) {
            hasZero = true;
        } else {
            slots[slot] = key;
        }
        keys[size++] = key;
    }

    private int slotOf(long key) {
        int slot = (int) ((key * SPREAD) >>> shift);
        while (slots[slot] != key && slots[slot] != 0) {
            slot = (slot + 1) & (slots.length - 1);
        }
        return slot;
    }

    private void grow() {
        keys = Arrays.copyOf(keys, 2 * keys.length);
        slots = new long[2 * slots.length];
        shift--;
        for (int i = 0; i < size; i++) {
            slots[slotOf(keys[i])] = keys[i];
        }
    }

    /// Whether there were too many keys, so that some are missing.
    boolean overflowed() {
        return overflowed;
    }

    int size() {
        return size;
    }

    long[] keys() {
        return keys;
    }

    void clear() {
        Arrays.fill(slots, 0);
        hasZero = false;
        overflowed = false;
        size = 0;
    }
}
