package io.coppice.core.function.hashing;

import static java.lang.Long.rotateLeft;

import io.coppice.core.text.Words;

/// SipHash-2-4, whose key is zeros unless one is given.
final class SipHash {
    private long firstKey;
    private long secondKey;
    private long high;

    void useKey(long first, long second) {
        firstKey = first;
        secondKey = second;
    }

    /// The second half of the last result.
    long high() {
        return high;
    }

    /// The first half of a result of 128 bits. Unless that is the `reference`'s, it is
    /// ClickHouse's: the 64-bit hash before its halves are joined by exclusive or.
    long of(byte[] bytes, int from, int length, boolean reference) {
        long v0 = 0x736F_6D65_7073_6575L ^ firstKey;
        long v1 = 0x646F_7261_6E64_6F6DL ^ secondKey ^ (reference ? 0xEE : 0);
        long v2 = 0x6C79_6765_6E65_7261L ^ firstKey;
        long v3 = 0x7465_6462_7974_6573L ^ secondKey;
        int whole = length / 8;
        long tail = (long) length << 56;
        for (int i = 0; i < length % 8; i++) {
            tail |= (bytes[from + 8 * whole + i] & 0xFFL) << (8 * i);
        }
        long low = 0;
        // A pass for each whole word, one for the tail, and one or two that finish.
        for (int pass = 0; pass <= whole + (reference ? 2 : 1); pass++) {
            boolean finishing = pass > whole;
            long word = pass < whole ? Words.getLong(bytes, from + 8 * pass) : finishing ? 0 : tail;
            v3 ^= word;
            if (pass == whole + 1) {
                v2 ^= reference ? 0xEE : 0xFF;
            } else if (finishing) {
                low = v0 ^ v1 ^ v2 ^ v3;
                v1 ^= 0xDD;
            }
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
        high = v2 ^ v3 ^ (reference ? v0 ^ v1 : 0);
        return reference ? low : v0 ^ v1;
    }
}
