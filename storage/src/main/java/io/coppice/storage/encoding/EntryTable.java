package io.coppice.storage.encoding;

import io.coppice.core.text.Words;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.VectorBuilder;
import java.util.SplittableRandom;

/// Numbers the strings of a [SharedDictionary]. Its caller keeps their hashes, so a string is
/// hashed once whether it is found, counted or added. Many threads may [#findAll] while none adds.
final class EntryTable {
    // No input collides on purpose, since this differs from process to process.
    private static final long SEED = new SplittableRandom().nextLong();
    private static final long ODD = 0x9E37_79B9_7F4A_7C15L;
    private static final int STRETCH = 256;
    private static final int MOST_CACHED_ENTRIES = 1 << 10;

    // A hash above its entry's number plus one, or 0.
    private long[] slots = new long[64];
    private final VectorBuilder strings = new VectorBuilder(DataType.STRING, 16);
    private BytesVector entries = (BytesVector) strings.build();

    @SuppressWarnings(
            "UnusedVariable") // Written so that the JIT keeps the loads that warm the cache.
    private int touched;

    int size() {
        return entries.size();
    }

    /// Later additions leave the vector intact.
    BytesVector entries() {
        return entries;
    }

    /// A negative number, so that no entry's is mistaken for it.
    private static int hash(byte[] bytes, int from, int length) {
        long hash = SEED + length;
        int at = from;
        int end = from + length;
        if (length <= Long.BYTES) {
            hash = fold(hash ^ Words.getPartial(bytes, from, length), ODD);
        } else {
            for (; at + 2 * Long.BYTES < end; at += 2 * Long.BYTES) {
                hash =
                        fold(
                                hash ^ Words.getLong(bytes, at),
                                ~SEED ^ Words.getLong(bytes, at + Long.BYTES));
            }
            hash =
                    fold(
                            hash ^ Words.getLong(bytes, Math.max(from, end - 2 * Long.BYTES)),
                            ~SEED ^ Words.getLong(bytes, end - Long.BYTES));
        }
        return (int) ((hash * ODD) >>> 32) | Integer.MIN_VALUE;
    }

    private static long fold(long one, long other) {
        return (one * other) ^ Math.multiplyHigh(one, other);
    }

    /// Gives each of some neighbouring strings its entry's number, or else its hash.
    void findAll(BytesVector source, int first, int[] codes) {
        byte[] bytes = source.bytes();
        int[] offsets = source.offsets();
        for (int base = 0; base < codes.length; base += STRETCH) {
            int end = Math.min(codes.length, base + STRETCH);
            hashAll(bytes, offsets, first, base, end, codes);
            if (size() > MOST_CACHED_ENTRIES) {
                prefetch(codes, base, end);
            }
            findAll(bytes, offsets, first, base, end, codes);
        }
    }

    private static void hashAll(
            byte[] bytes, int[] offsets, int first, int from, int to, int[] codes) {
        for (int i = from; i < to; i++) {
            codes[i] = hash(bytes, offsets[first + i], offsets[first + i + 1] - offsets[first + i]);
        }
    }

    private void findAll(byte[] bytes, int[] offsets, int first, int from, int to, int[] codes) {
        for (int i = from; i < to; i++) {
            int entry =
                    (int) slots[locate(codes[i], bytes, offsets[first + i], offsets[first + i + 1])]
                            - 1;
            codes[i] = entry & (codes[i] | ~(entry >> 31));
        }
    }

    /// Loads what the look-ups will, in loops without a branch, so that the cache misses overlap.
    private void prefetch(int[] hashes, int from, int to) {
        long[] table = slots;
        int[] offsets = entries.offsets();
        byte[] bytes = entries.bytes();
        int sum = 0;
        for (int i = from; i < to; i++) {
            sum += (int) table[hashes[i] & (table.length - 1)];
        }
        for (int i = from; i < to; i++) {
            long held = table[hashes[i] & (table.length - 1)];
            int same = (int) (((held >>> 32 ^ (hashes[i] & 0xFFFF_FFFFL)) - 1) >> 63);
            sum += bytes[offsets[((int) held - 1) & same]];
        }
        touched = sum;
    }

    private int locate(int hash, byte[] bytes, int from, int to) {
        for (int slot = hash & (slots.length - 1); ; slot = (slot + 1) & (slots.length - 1)) {
            long held = slots[slot];
            if (held == 0
                    || ((int) (held >>> 32) == hash && matches((int) held - 1, bytes, from, to))) {
                return slot;
            }
        }
    }

    private boolean matches(int entry, byte[] bytes, int from, int to) {
        byte[] own = entries.bytes();
        int start = entries.offsets()[entry];
        int length = to - from;
        if (entries.length(entry) != length) {
            return false;
        }
        if (length <= Long.BYTES) {
            return Words.getPartial(own, start, length) == Words.getPartial(bytes, from, length);
        }
        long differs =
                Words.getLong(own, start + length - Long.BYTES)
                        ^ Words.getLong(bytes, to - Long.BYTES);
        for (int at = 0; at < length - Long.BYTES; at += Long.BYTES) {
            differs |= Words.getLong(own, start + at) ^ Words.getLong(bytes, from + at);
        }
        return differs == 0;
    }

    /// The number of a string for which [#findAll] gave this hash. It is added if it is new.
    int add(int hash, BytesVector source, int row) {
        int from = source.offsets()[row];
        int slot = locate(hash, source.bytes(), from, source.offsets()[row + 1]);
        if (slots[slot] != 0) {
            return (int) slots[slot] - 1;
        }
        strings.appendBytes(source.bytes(), from, source.length(row));
        // So that even an empty last entry has a byte to prefetch.
        strings.reserveBytes(1);
        entries = (BytesVector) strings.build();
        slots[slot] = (long) hash << 32 | size();
        // A table that fits the cache can afford to have few collisions.
        if (size() * (size() <= MOST_CACHED_ENTRIES ? 8 : 2) > slots.length) {
            long[] old = slots;
            slots = new long[2 * old.length];
            for (long held : old) {
                int place = (int) (held >>> 32) & (slots.length - 1);
                while (held != 0 && slots[place] != 0) {
                    place = (place + 1) & (slots.length - 1);
                }
                slots[place] |= held;
            }
        }
        return size() - 1;
    }
}
