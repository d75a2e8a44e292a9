package io.coppice.core.hash;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.Vectors;
import java.util.Arrays;
import java.util.List;

/// Finds the first row with each key, among rows that are all at hand. It copies no key: a slot
/// holds a row's number under some bits of its [RowHashes], and rows whose bits agree are then
/// compared.
///
/// The top bits of a hash choose a **region** of the slots. Several threads may fill a region each,
/// and then all may search.
public final class RowTable {
    public static final int ABSENT = -1;
    // Rows are taken so many at a time, which keeps their slots in the cache between two passes.
    private static final int STRETCH = 1024;
    private static final int MOST_SLOT_BITS = 30;

    private final List<Vector> keys;
    private final int[] slots;
    private final int shift;
    private final int regionMask;
    private final int rowMask;

    /// @param regionBits 0, or few enough to leave each region thousands of rows, so that none can
    ///   fill up
    public RowTable(List<Vector> keys, int rows, int regionBits, Scratch scratch) {
        int bits = Long.SIZE - Long.numberOfLeadingZeros(2L * rows + 1);
        if (bits > MOST_SLOT_BITS) {
            throw new CoppiceException(
                    ErrorCode.TOO_LARGE_ARRAY_SIZE, "One hash table is limited to 2^29 rows");
        }
        this.keys = keys;
        slots = Vectors.zeros(1 << bits, scratch);
        shift = Long.SIZE - bits;
        regionMask = (1 << (bits - regionBits)) - 1;
        rowMask = -1 >>> Integer.numberOfLeadingZeros(rows | 1);
    }

    public long byteSize() {
        return 4L * slots.length;
    }

    /// Adds some rising rows, and writes to `firsts[row]` the first row with the same key.
    ///
    /// @param hashes by row
    public void add(int[] rows, int count, long[] hashes, int[] firsts, Scratch scratch) {
        resolve(keys, rows, count, hashes, firsts, true, scratch);
    }

    /// Writes to `firsts[row]`, for some rows of other keys, the first row here with the same, or
    /// [#ABSENT].
    public void find(
            List<Vector> sought,
            int[] rows,
            int count,
            long[] hashes,
            int[] firsts,
            Scratch scratch) {
        resolve(sought, rows, count, hashes, firsts, false, scratch);
    }

    private void resolve(
            List<Vector> sought,
            int[] rows,
            int count,
            long[] hashes,
            int[] firsts,
            boolean adds,
            Scratch scratch) {
        int mark = scratch.mark();
        int[] open = scratch.ints(STRETCH);
        int[] places = scratch.ints(STRETCH);
        int[] candidates = scratch.ints(STRETCH);
        for (int from = 0; from < count; from += STRETCH) {
            int size = Math.min(STRETCH, count - from);
            System.arraycopy(rows, from, open, 0, size);
            start(open, size, hashes, places, candidates);
            while (size > 0) {
                size = probe(open, size, hashes, places, candidates, firsts, adds);
                size = size == 0 ? 0 : reject(sought, open, size, places, candidates, scratch);
            }
        }
        scratch.release(mark);
    }

    /// Finds each row's first slot, and loads it. The loads are independent, so their misses
    /// overlap.
    private void start(int[] open, int size, long[] hashes, int[] places, int[] loaded) {
        for (int i = 0; i < size; i++) {
            places[i] = (int) (hashes[open[i]] >>> shift);
        }
        for (int i = 0; i < size; i++) {
            loaded[i] = slots[places[i]];
        }
    }

    /// Moves each row on to an empty slot or to a candidate, and keeps those that found a
    /// candidate.
    private int probe(
            int[] open,
            int size,
            long[] hashes,
            int[] places,
            int[] candidates,
            int[] firsts,
            boolean adds) {
        int[] held = slots;
        int tagMask = ~rowMask;
        int kept = 0;
        for (int i = 0; i < size; i++) {
            int row = open[i];
            int tag = (int) (hashes[row] >>> 8) & tagMask;
            int place = places[i];
            int slot = held[place];
            while (slot != 0 && (slot & tagMask) != tag) {
                place = after(place);
                slot = held[place];
            }
            int found = (slot & rowMask) - 1;
            if (adds) {
                held[place] = slot == 0 ? tag | (row + 1) : slot;
            }
            firsts[row] = adds && slot == 0 ? row : found;
            open[kept] = row;
            places[kept] = place;
            candidates[kept] = found;
            kept += ~found >>> 31;
        }
        return kept;
    }

    private int after(int place) {
        return (place & ~regionMask) | ((place + 1) & regionMask);
    }

    /// Keeps the rows whose candidate has another key, and moves them past it.
    private int reject(
            List<Vector> sought,
            int[] open,
            int size,
            int[] places,
            int[] candidates,
            Scratch scratch) {
        int mark = scratch.mark();
        long[] differences = scratch.longs(size);
        Arrays.fill(differences, 0, size, 0);
        for (int key = 0; key < keys.size(); key++) {
            RowEquality.compare(
                    sought.get(key), open, keys.get(key), candidates, size, differences, scratch);
        }
        int kept = 0;
        for (int i = 0; i < size; i++) {
            if (differences[i] != 0) {
                open[kept] = open[i];
                places[kept++] = after(places[i]);
            }
        }
        scratch.release(mark);
        return kept;
    }
}
