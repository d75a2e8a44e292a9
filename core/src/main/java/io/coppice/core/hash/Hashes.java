package io.coppice.core.hash;

import io.coppice.core.text.Words;
import java.util.SplittableRandom;

/// Hashes for tables in memory. They differ from process to process, so that no input collides on
/// purpose, and so must never be stored.
final class Hashes {
    private static final long SEED = new SplittableRandom().nextLong();
    private static final long ODD = 0x9E37_79B9_7F4A_7C15L;

    private Hashes() {}

    static long of(long value) {
        long mixed = (value ^ SEED) * ODD;
        return (mixed ^ mixed >>> 32) * 0xD6E8_FEB8_6659_FD93L;
    }

    static long of(byte[] bytes, int from, int length) {
        long hash = SEED + length;
        int at = from;
        for (int end = from + length - 8; at < end; at += 8) {
            hash = fold(hash ^ Words.getLong(bytes, at));
        }
        return of(hash ^ Words.getPartial(bytes, at, from + length - at));
    }

    private static long fold(long value) {
        return value * ODD ^ Math.unsignedMultiplyHigh(value, ODD);
    }
}
