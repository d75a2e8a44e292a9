package io.coppice.core.hash;

import io.coppice.core.vector.Scratch;
import java.util.Arrays;

/// Numbers distinct keys of a fixed number of `long` words from 0, in order of arrival. Keys come
/// by column: word `w` of row `i` is `words[w][i]`. Many threads may [#find] while none adds.
final class WordTable {

    private final int width;
    private long[] slots = new long[64];
    private int shift = 58;
    private long[] keys;
    private int size;

    @SuppressWarnings(
            "UnusedVariable") // Written so that the JIT keeps the loads that warm the cache.
    private long touched;

    WordTable(int width) {
        this.width = width;
        this.keys = new long[32 * width];
    }

    int size() {
        return size;
    }

    long word(int key, int word) {
        return keys[key * width + word];
    }

    long byteSize() {
        return 8L * (slots.length + keys.length);
    }

    void add(long[][] words, int rows, int[] numbers, Scratch scratch) {
        long[] hashes = hashes(words, rows, scratch);
        for (int base = 0; base < rows; base += Slots.STRETCH) {
            int end = Math.min(rows, base + Slots.STRETCH);
            touched = Slots.prefetch(slots, shift, hashes, base, end);
            for (int i = base; i < end; i++) {
                numbers[i] = add(hashes[i], words, i);
            }
        }
    }

    /// Writes each key's number, or -1.
    void find(long[][] words, int rows, int[] numbers, Scratch scratch) {
        long[] hashes = hashes(words, rows, scratch);
        for (int i = 0; i < rows; i++) {
            numbers[i] = (int) slots[locate(hashes[i], words, i)] - 1;
        }
    }

    private static long[] hashes(long[][] words, int rows, Scratch scratch) {
        long[] hashes = scratch.longs(rows);
        Arrays.fill(hashes, 0, rows, 0);
        for (long[] word : words) {
            for (int i = 0; i < rows; i++) {
                hashes[i] = Hashes.of(hashes[i] + word[i]);
            }
        }
        return hashes;
    }

    private int add(long hash, long[][] words, int row) {
        int slot = locate(hash, words, row);
        if (slots[slot] != 0) {
            return (int) slots[slot] - 1;
        }
        if ((size + 1) * width > keys.length) {
            keys = Arrays.copyOf(keys, Math.multiplyExact(keys.length, 2));
        }
        for (int w = 0; w < width; w++) {
            keys[size * width + w] = words[w][row];
        }
        slots[slot] = hash >>> 32 << 32 | ++size;
        if (size * 2 > slots.length) {
            slots = Slots.doubled(slots, --shift);
        }
        return size - 1;
    }

    private int locate(long hash, long[][] words, int row) {
        for (int slot = (int) (hash >>> shift); ; slot = (slot + 1) & (slots.length - 1)) {
            long held = slots[slot];
            if (held == 0 || ((held ^ hash) >>> 32 == 0 && matches((int) held - 1, words, row))) {
                return slot;
            }
        }
    }

    private boolean matches(int key, long[][] words, int row) {
        if (width == 1) {
            return keys[key] == words[0][row];
        }
        long difference = 0;
        for (int w = 0; w < width; w++) {
            difference |= keys[key * width + w] ^ words[w][row];
        }
        return difference == 0;
    }
}
