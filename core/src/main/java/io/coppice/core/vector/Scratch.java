package io.coppice.core.vector;

import java.lang.reflect.Array;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Lends arrays to one thread, so that a pipeline works in the same few cache-warm buffers for
/// every batch.
///
/// A lent array is **not zeroed, and may be longer than asked for**. It is good until the owner
/// releases the mark that was taken before it; whoever keeps a vector longer calls [Vector#copy()].
/// [#HEAP] makes fresh arrays that are never taken back.
public final class Scratch {
    public static final Scratch HEAP = new Scratch(false, null);

    private static final int SMALLEST_CLASS = 7;
    private static final int LARGEST_CLASS = 22;
    // The collector gives whole regions to an array of half a region or more, which nearly doubles
    // some.
    private static final long HEAP_REGION_BYTES =
            Math.clamp(
                    Long.highestOneBit(Runtime.getRuntime().maxMemory() >> 10), 1 << 20, 32 << 20);
    private static final int LONGS = 0;
    private static final int DOUBLES = 32;
    private static final int INTS = 64;
    private static final int BYTES = 96;

    private final boolean pooled;
    private final @Nullable SpareArrays spares;
    private final List<ArrayDeque<Object>> shelves = new ArrayList<>();
    private Object[] lent = new Object[8];
    private int[] lentShelves = new int[8];
    private int lentCount;
    private long heldBytes;

    public Scratch() {
        this(true, null);
    }

    /// One for rows that are held long. It has no arrays of its own, but borrows from `spares`, and
    /// gives back to those.
    public Scratch(SpareArrays spares) {
        this(false, spares);
    }

    private Scratch(boolean pooled, @Nullable SpareArrays spares) {
        this.spares = spares;
        this.pooled = pooled;
        for (int i = 0; pooled && i < BYTES + 32; i++) {
            shelves.add(new ArrayDeque<>(0));
        }
    }

    public long[] longs(int length) {
        return lends(length) ? (long[]) lend(LONGS, length) : new long[length];
    }

    public double[] doubles(int length) {
        return lends(length) ? (double[]) lend(DOUBLES, length) : new double[length];
    }

    public int[] ints(int length) {
        return lends(length) ? (int[]) lend(INTS, length) : new int[length];
    }

    public byte[] bytes(int length) {
        return lends(length) ? (byte[]) lend(BYTES, length) : new byte[length];
    }

    /// A bitmap for `bits` rows, all clear.
    public long[] clearBits(int bits) {
        long[] words = longs(Bits.words(bits));
        Arrays.fill(words, 0, Bits.words(bits), 0);
        return words;
    }

    public int mark() {
        return lentCount;
    }

    /// Takes back every array lent since `mark`.
    public void release(int mark) {
        while (lentCount > mark) {
            lentCount--;
            if (spares == null) {
                shelves.get(lentShelves[lentCount]).push(lent[lentCount]);
            } else {
                spares.give(
                        lentShelves[lentCount], Array.getLength(lent[lentCount]), lent[lentCount]);
                Arrays.fill(lent, lentCount, lentCount + 1, null);
            }
        }
    }

    /// The size of all arrays that this holds, lent or not.
    public long heldBytes() {
        return heldBytes;
    }

    private boolean lends(int length) {
        return spares != null || (pooled && length <= 1 << LARGEST_CLASS);
    }

    private Object lend(int kind, int length) {
        if (spares != null) {
            int capacity = SpareArrays.capacity(length);
            Object spare = spares.take(kind, capacity);
            long bytes = bytesOf(kind, capacity);
            heldBytes +=
                    2 * bytes < HEAP_REGION_BYTES
                            ? bytes
                            : (bytes / HEAP_REGION_BYTES + 1) * HEAP_REGION_BYTES;
            return lent(spare == null ? newArray(kind, capacity) : spare, kind);
        }
        int sizeClass =
                Math.max(
                        SMALLEST_CLASS, 32 - Integer.numberOfLeadingZeros(Math.max(length, 1) - 1));
        Object array = shelves.get(kind + sizeClass).poll();
        if (array == null) {
            heldBytes += bytesOf(kind, 1 << sizeClass);
            array = newArray(kind, 1 << sizeClass);
        }
        return lent(array, kind + sizeClass);
    }

    static long bytesOf(int kind, int length) {
        return (long) length * (kind == BYTES ? 1 : kind == INTS ? 4 : 8);
    }

    private static Object newArray(int kind, int length) {
        return switch (kind) {
            case LONGS -> new long[length];
            case DOUBLES -> new double[length];
            case INTS -> new int[length];
            default -> new byte[length];
        };
    }

    private Object lent(Object array, int shelf) {
        if (lentCount == lent.length) {
            lent = Arrays.copyOf(lent, lentCount * 2);
            lentShelves = Arrays.copyOf(lentShelves, lentCount * 2);
        }
        lent[lentCount] = array;
        lentShelves[lentCount++] = shelf;
        return array;
    }
}
