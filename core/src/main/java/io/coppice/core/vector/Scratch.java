package io.coppice.core.vector;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/// Lends arrays to one thread, so that a pipeline works in the same few cache-warm buffers for
/// every batch.
///
/// A lent array is **not zeroed, and may be longer than asked for**. It is good until the owner
/// releases the mark that was taken before it; whoever keeps a vector longer calls [Vector#copy()].
/// [#HEAP] makes fresh arrays that are never taken back.
public final class Scratch {
    public static final Scratch HEAP = new Scratch(false);

    private static final int SMALLEST_CLASS = 7;
    private static final int LARGEST_CLASS = 22;
    private static final int LONGS = 0;
    private static final int DOUBLES = 32;
    private static final int INTS = 64;
    private static final int BYTES = 96;

    private final boolean pooled;
    private final List<ArrayDeque<Object>> shelves = new ArrayList<>();
    private Object[] lent = new Object[64];
    private int[] lentShelves = new int[64];
    private int lentCount;
    private long heldBytes;

    public Scratch() {
        this(true);
    }

    private Scratch(boolean pooled) {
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
            shelves.get(lentShelves[lentCount]).push(lent[lentCount]);
        }
    }

    /// The size of all arrays that this holds, lent or not.
    public long heldBytes() {
        return heldBytes;
    }

    private boolean lends(int length) {
        return pooled && length <= 1 << LARGEST_CLASS;
    }

    private Object lend(int kind, int length) {
        int sizeClass =
                Math.max(
                        SMALLEST_CLASS, 32 - Integer.numberOfLeadingZeros(Math.max(length, 1) - 1));
        Object array = shelves.get(kind + sizeClass).poll();
        if (array == null) {
            int capacity = 1 << sizeClass;
            heldBytes += (long) capacity * (kind == BYTES ? 1 : kind == INTS ? 4 : 8);
            array =
                    switch (kind) {
                        case LONGS -> new long[capacity];
                        case DOUBLES -> new double[capacity];
                        case INTS -> new int[capacity];
                        default -> new byte[capacity];
                    };
        }
        if (lentCount == lent.length) {
            lent = Arrays.copyOf(lent, lentCount * 2);
            lentShelves = Arrays.copyOf(lentShelves, lentCount * 2);
        }
        lent[lentCount] = array;
        lentShelves[lentCount++] = kind + sizeClass;
        return array;
    }
}
