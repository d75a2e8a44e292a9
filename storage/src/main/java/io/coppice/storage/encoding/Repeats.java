package io.coppice.storage.encoding;

import io.coppice.core.text.Words;

/// Estimates from how often values repeat.
final class Repeats {
    private Repeats() {}

    /// About how many distinct values a sample has missed, from how many it has once and twice
    /// (Chao's estimator).
    static double unseen(int once, int twice) {
        return once * (once - 1.0) / (2 * (twice + 1.0));
    }

    /// A quick hash of 31 bits. Strings that collide are only stored less well.
    static int fingerprint(byte[] bytes, int from, int length) {
        long hash = length;
        int at = from;
        for (int last = from + length - Long.BYTES; at < last; at += Long.BYTES) {
            hash = Long.rotateLeft((hash ^ Words.getLong(bytes, at)) * 0x9E37_79B9_7F4A_7C15L, 29);
        }
        hash = (hash ^ Words.getPartial(bytes, at, from + length - at)) * 0x9E37_79B9_7F4A_7C15L;
        return (int) (((hash ^ hash >>> 32) * 0xD6E8_FEB8_6659_FD93L) >>> 33);
    }
}
