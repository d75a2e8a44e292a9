package io.coppice.core.hash;

import io.coppice.core.text.Words;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.Scratch;
import java.util.SplittableRandom;

/// Hashes for tables in memory. They differ from process to process, so that no input collides on
/// purpose, and so must never be stored.
public final class Hashes {
    private static final long SEED = new SplittableRandom().nextLong();
    private static final long SECOND_SEED = new SplittableRandom().nextLong();
    private static final long ODD = 0x9E37_79B9_7F4A_7C15L;
    private static final long SECOND_ODD = 0xD6E8_FEB8_6659_FD93L;

    private Hashes() {}

    /// Its high bits are the good ones.
    static long of(long value) {
        long mixed = (value ^ SEED) * ODD;
        return (mixed ^ mixed >>> 32) * SECOND_ODD;
    }

    /// The hash of one more word, with all its bits good.
    static long combined(long hash, long word) {
        long mixed = of(hash + word);
        return mixed ^ mixed >>> 32;
    }

    /// Takes 16 bytes at a time. The last 16 overlap those before, so only a string under 8 bytes
    /// is masked.
    public static long of(byte[] bytes, int from, int length) {
        long hash = SEED + length * ODD;
        if (length < 8) {
            return of(hash ^ Words.getPartial(bytes, from, length));
        }
        int end = from + length;
        for (int at = from; at < end - 16; at += 16) {
            hash =
                    fold(
                            Words.getLong(bytes, at) ^ SECOND_SEED,
                            Words.getLong(bytes, at + 8) ^ hash);
        }
        return of(
                fold(
                        Words.getLong(bytes, Math.max(from, end - 16)) ^ SECOND_SEED,
                        Words.getLong(bytes, end - 8) ^ hash));
    }

    static long[] of(BytesVector strings, Scratch scratch) {
        byte[] bytes = strings.bytes();
        int[] offsets = strings.offsets();
        long[] hashes = scratch.longs(strings.size());
        for (int i = 0; i < strings.size(); i++) {
            hashes[i] = of(bytes, offsets[i], offsets[i + 1] - offsets[i]);
        }
        return hashes;
    }

    /// The bits of some floats, with one pattern for all NaNs.
    static long[] floatWords(double[] values, int rows, Scratch scratch) {
        long[] bits = scratch.longs(rows);
        for (int i = 0; i < rows; i++) {
            bits[i] = Double.doubleToLongBits(values[i]);
        }
        return bits;
    }

    private static long fold(long a, long b) {
        return a * b ^ Math.multiplyHigh(a, b);
    }
}
