package io.coppice.core.function.hashing;

import io.coppice.core.text.Words;

/// The first variant of MetroHash for 64 bits, with the seed 0. Libraries have only the later one.
final class MetroHash {
    private static final long[] K = {0xC83A_91E1L, 0x8648_DBDBL, 0x7BDE_C03BL, 0x2F58_70A5L};

    /// For a tail of 1, 2, 4 and 8 bytes.
    private static final int[] TAIL_ROTATIONS = {25, 13, 15, 33};

    private MetroHash() {}

    static long of(byte[] bytes, int from, int length) {
        long hash = K[2] * K[0] + length;
        int at = from;
        if (length >= 32) {
            long a = hash;
            long b = hash;
            long c = hash;
            long d = hash;
            for (; at + 32 <= from + length; at += 32) {
                a = Long.rotateRight(a + Words.getLong(bytes, at) * K[0], 29) + c;
                b = Long.rotateRight(b + Words.getLong(bytes, at + 8) * K[1], 29) + d;
                c = Long.rotateRight(c + Words.getLong(bytes, at + 16) * K[2], 29) + a;
                d = Long.rotateRight(d + Words.getLong(bytes, at + 24) * K[3], 29) + b;
            }
            c ^= Long.rotateRight((a + d) * K[0] + b, 33) * K[1];
            d ^= Long.rotateRight((b + c) * K[1] + a, 33) * K[0];
            a ^= Long.rotateRight((a + c) * K[0] + d, 33) * K[1];
            b ^= Long.rotateRight((b + d) * K[1] + c, 33) * K[0];
            hash += a ^ b;
        }
        if ((length & 16) != 0) {
            long a = Long.rotateRight(hash + Words.getLong(bytes, at) * K[0], 33) * K[1];
            long b = Long.rotateRight(hash + Words.getLong(bytes, at + 8) * K[1], 33) * K[2];
            a ^= Long.rotateRight(a * K[0], 35) + b;
            hash += b ^ (Long.rotateRight(b * K[3], 35) + a);
            at += 16;
        }
        for (int power = 3; power >= 0; power--) {
            if ((length & (1 << power)) != 0) {
                long word = 0;
                for (int i = 0; i < 1 << power; i++) {
                    word |= (bytes[at++] & 0xFFL) << (8 * i);
                }
                hash += word * K[3];
                hash ^= Long.rotateRight(hash, TAIL_ROTATIONS[power]) * K[1];
            }
        }
        hash = (hash ^ Long.rotateRight(hash, 33)) * K[0];
        return hash ^ Long.rotateRight(hash, 33);
    }
}
