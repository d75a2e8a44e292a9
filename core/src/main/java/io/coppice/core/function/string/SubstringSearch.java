package io.coppice.core.function.string;

import io.coppice.core.simd.SimdKernels;
import io.coppice.core.text.Words;
import io.coppice.core.vector.BitVector;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import java.util.Arrays;

/// Finds a substring, looking at eight places at once for its first, middle and last byte.
public final class SubstringSearch {
    private static final long ONES = 0x0101_0101_0101_0101L;
    private static final long HIGH_BITS = 0x8080_8080_8080_8080L;

    /// Judges a row by the first place at which it holds a needle.
    interface HitTest {
        boolean test(int row, int found);
    }

    private SubstringSearch() {}

    public static int find(byte[] text, int from, int to, byte[] needle) {
        return find(text, from, to, needle, 0, needle.length);
    }

    /// The first place in `[from, to)` at which the needle lies whole, or -1.
    public static int find(byte[] text, int from, int to, byte[] needle, int start, int end) {
        int length = end - start;
        if (length == 0) {
            return from <= to ? from : -1;
        }
        if (length == 1) {
            int found = Words.indexOf(text, from, to, needle[start]);
            return found < to ? found : -1;
        }
        int last = length - 1;
        int middle = length >> 1;
        long firsts = (needle[start] & 0xFF) * ONES;
        long middles = (needle[start + middle] & 0xFF) * ONES;
        long lasts = (needle[start + last] & 0xFF) * ONES;
        int at = from;
        for (; at <= to - last - 8; at += 8) {
            long differences =
                    (Words.getLong(text, at) ^ firsts)
                            | (Words.getLong(text, at + middle) ^ middles)
                            | (Words.getLong(text, at + last) ^ lasts);
            for (long hits = (differences - ONES) & ~differences & HIGH_BITS;
                    hits != 0;
                    hits &= hits - 1) {
                int candidate = at + (Long.numberOfTrailingZeros(hits) >>> 3);
                if (Arrays.equals(text, candidate, candidate + length, needle, start, end)) {
                    return candidate;
                }
            }
        }
        for (; at <= to - length; at++) {
            if (text[at] == needle[start]
                    && Arrays.equals(text, at, at + length, needle, start, end)) {
                return at;
            }
        }
        return -1;
    }

    /// The rows that hold a needle that is not empty and then pass a test, from one search of the
    /// whole buffer.
    static BitVector rowsHolding(
            BytesVector strings, byte[] needle, HitTest confirms, Scratch scratch) {
        int rows = strings.size();
        int[] offsets = strings.offsets();
        long[] bits = scratch.clearBits(rows);
        int row = 0;
        while (row < rows) {
            int found = findInBuffer(strings.bytes(), offsets[row], offsets[rows], needle);
            if (found < 0) {
                break;
            }
            while (offsets[row + 1] <= found) {
                row++;
            }
            if (found + needle.length <= offsets[row + 1] && confirms.test(row, found)) {
                Bits.set(bits, row);
            }
            row++;
        }
        return new BitVector(bits, rows);
    }

    /// Where each row first holds a needle that is not empty, from 1, or else 0.
    static LongVector positions(BytesVector strings, byte[] needle, Scratch scratch) {
        long[] positions = scratch.longs(strings.size());
        Arrays.fill(positions, 0, strings.size(), 0);
        rowsHolding(
                strings,
                needle,
                (row, found) -> {
                    positions[row] = found - strings.offsets()[row] + 1L;
                    return true;
                },
                scratch);
        return new LongVector(positions, strings.size());
    }

    /// A search of long text, where the vector kernel passes over most of it.
    private static int findInBuffer(byte[] text, int from, int to, byte[] needle) {
        SimdKernels kernels = SimdKernels.current();
        for (int at = from; at < to; ) {
            int candidate = kernels.skipToCandidate(text, at, to, needle);
            int places = Math.min(to - candidate, candidate == at ? 256 : 1);
            int found =
                    find(
                            text,
                            candidate,
                            (int) Math.min(to, candidate + places + (needle.length - 1L)),
                            needle);
            if (found >= 0) {
                return found;
            }
            at = candidate + places;
        }
        return -1;
    }
}
