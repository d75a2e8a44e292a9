package io.coppice.core.hash;

import io.coppice.core.vector.Scratch;
import java.util.Arrays;

/// Numbers distinct keys of a fixed number of `long` words from 0, in order of arrival. Keys come
/// by column: word `w` of row `i` is `words[w][i]`. Many threads may [#find] while none adds.
final class WordTable {

    private final int width;
    private final int room;
    private long[] slots = {};
    private int shift;
    private long[] keys;
    private int size;
    // While keys come in rising order, each is the last one or new, and the slots stay empty.
    private volatile boolean rising = true;

    WordTable(int width, int expected) {
        this.width = width;
        this.room = Math.max(32, expected);
        this.keys = new long[room * width];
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

    boolean isRising() {
        return rising;
    }

    /// Numbers keys whose other words are 0 without hashing them, if they and all before them rise.
    boolean addRising(long[] values, int rows, int[] numbers) {
        long last = size == 0 ? values[0] : keys[(size - 1) * width];
        boolean falls = values[0] < last;
        for (int i = 1; i < rows; i++) {
            falls |= values[i] < values[i - 1];
        }
        if (falls) {
            return false;
        }
        if ((long) (size + rows + 1) * width > keys.length) {
            keys =
                    Arrays.copyOf(
                            keys, Math.multiplyExact(Math.max(2 * size, size + rows + 1), width));
        }
        long[] held = keys;
        int key = Math.max(0, size - 1);
        for (int i = 0; i < rows; i++) {
            long change = values[i] ^ last;
            key += (int) ((change | -change) >>> 63);
            last = values[i];
            held[key * width] = last;
            numbers[i] = key;
        }
        size = key + 1;
        return true;
    }

    /// Gives up on the order, and puts the keys so far into slots.
    synchronized void startHashing() {
        if (!rising) {
            return;
        }
        int bits = Long.SIZE - Long.numberOfLeadingZeros(Math.max(2L * size + 2, 2L * room) - 1);
        slots = new long[1 << bits];
        shift = Long.SIZE - bits;
        for (int key = 0; key < size; key++) {
            long hash = 0;
            for (int w = 0; w < width; w++) {
                hash = Hashes.of(hash + word(key, w));
            }
            Slots.place(slots, shift, hash >>> 32 << 32 | (key + 1));
        }
        rising = false;
    }

    /// One word of some keys.
    long[] words(int word, int from, int count, Scratch scratch) {
        long[] values = scratch.longs(count);
        for (int i = 0; i < count; i++) {
            values[i] = keys[(from + i) * width + word];
        }
        return values;
    }

    void add(long[][] words, int rows, int[] numbers, Scratch scratch) {
        long[] hashes = hashes(words, rows, scratch);
        int[] others = scratch.ints(Slots.STRETCH);
        long[] differences = scratch.longs(Slots.STRETCH);
        for (int from = 0; from < rows; from += Slots.STRETCH) {
            int count =
                    guess(
                            words,
                            hashes,
                            from,
                            Math.min(rows, from + Slots.STRETCH),
                            numbers,
                            others,
                            differences);
            for (int i = 0; i < count; i++) {
                numbers[others[i]] = add(hashes[others[i]], words, others[i]);
            }
        }
    }

    /// Numbers the rows whose key is in one of its first slots, without a branch, so that cache
    /// misses overlap. Lists the other rows, and returns how many they are.
    private int guess(
            long[][] words,
            long[] hashes,
            int from,
            int to,
            int[] numbers,
            int[] others,
            long[] differences) {
        Slots.guess(slots, shift, hashes, from, to, numbers);
        for (int row = from; row < to; row++) {
            differences[row - from] = numbers[row] >> 31;
        }
        long[] held = keys;
        for (int w = 0; w < width; w++) {
            long[] word = words[w];
            for (int row = from; row < to; row++) {
                differences[row - from] |= held[Math.max(0, numbers[row]) * width + w] ^ word[row];
            }
        }
        int count = 0;
        for (int row = from; row < to; row++) {
            long difference = differences[row - from];
            others[count] = row;
            count += (int) ((difference | -difference) >>> 63);
        }
        return count;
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
