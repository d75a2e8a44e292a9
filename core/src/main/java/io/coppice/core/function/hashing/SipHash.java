package io.coppice.core.function.hashing;

import static java.lang.Long.rotateLeft;

import io.coppice.core.text.Words;

/// SipHash-2-4 with a key of zeros.
final class SipHash {
    private SipHash() {}

    static long of(byte[] bytes, int from, int length) {
        long v0 = 0x736F_6D65_7073_6575L;
        long v1 = 0x646F_7261_6E64_6F6DL;
        long v2 = 0x6C79_6765_6E65_7261L;
        long v3 = 0x7465_6462_7974_6573L;
        int whole = length / 8;
        long tail = (long) length << 56;
        for (int i = 0; i < length % 8; i++) {
            tail |= (bytes[from + 8 * whole + i] & 0xFFL) << (8 * i);
        }
        // A pass for each whole word, one for the tail, and one that finishes.
        for (int pass = 0; pass <= whole + 1; pass++) {
            boolean finishing = pass > whole;
            long word = pass < whole ? Words.getLong(bytes, from + 8 * pass) : finishing ? 0 : tail;
            v3 ^= word;
            v2 ^= finishing ? 0xFF : 0;
            for (int round = finishing ? 4 : 2; round > 0; round--) {
                v0 += v1;
                v2 += v3;
                v1 = rotateLeft(v1, 13) ^ v0;
                v3 = rotateLeft(v3, 16) ^ v2;
                v0 = rotateLeft(v0, 32) + v3;
                v2 += v1;
                v1 = rotateLeft(v1, 17) ^ v2;
                v3 = rotateLeft(v3, 21) ^ v0;
                v2 = rotateLeft(v2, 32);
            }
            v0 ^= word;
        }
        return v0 ^ v1 ^ v2 ^ v3;
    }
}
