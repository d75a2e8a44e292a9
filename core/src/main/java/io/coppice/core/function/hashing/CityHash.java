package io.coppice.core.function.hashing;

import static java.lang.Long.rotateRight;

import io.coppice.core.text.Words;

/// CityHash64 in its version 1.0.2, which ClickHouse keeps. Later versions give other numbers.
final class CityHash {
    static final long K0 = 0xC3A5_C85C_97CB_3127L;
    static final long K1 = 0xB492_B66F_BE98_F273L;
    private static final long K2 = 0x9AE1_6A3B_2F90_404FL;
    static final long K3 = 0xC949_D7C7_509E_6557L;
    static final long PAIR = 0x9DDF_EA08_EB38_2D69L;

    private CityHash() {}

    static long of(byte[] bytes, int from, int length) {
        if (length <= 16) {
            return upTo16(bytes, from, length);
        }
        if (length <= 32) {
            return upTo32(bytes, from, length);
        }
        return length <= 64 ? upTo64(bytes, from, length) : blocks(bytes, from, length);
    }

    /// Two words as one.
    static long pair(long first, long second) {
        return fold((second ^ fold((first ^ second) * PAIR)) * PAIR) * PAIR;
    }

    static long fold(long word) {
        return word ^ word >>> 47;
    }

    static long upTo16(byte[] bytes, int from, int length) {
        int end = from + length;
        if (length > 8) {
            long last = Words.getLong(bytes, end - 8);
            return pair(Words.getLong(bytes, from), rotateRight(last + length, length)) ^ last;
        }
        if (length >= 4) {
            return pair(
                    length + (Integer.toUnsignedLong(Words.getInt(bytes, from)) << 3),
                    Integer.toUnsignedLong(Words.getInt(bytes, end - 4)));
        }
        if (length == 0) {
            return K2;
        }
        long front = (bytes[from] & 0xFFL) + ((bytes[from + length / 2] & 0xFFL) << 8);
        long back = length + ((bytes[end - 1] & 0xFFL) << 2);
        return fold((front * K2) ^ (back * K3)) * K2;
    }

    private static long upTo32(byte[] bytes, int from, int length) {
        long first = Words.getLong(bytes, from) * K1;
        long second = Words.getLong(bytes, from + 8);
        long last = Words.getLong(bytes, from + length - 8) * K2;
        long beforeLast = Words.getLong(bytes, from + length - 16) * K0;
        return pair(
                rotateRight(first - second, 43) + rotateRight(last, 30) + beforeLast,
                first + rotateRight(second ^ K3, 20) - last + length);
    }

    private record Halves(long low, long high) {}

    private static long upTo64(byte[] bytes, int from, int length) {
        int end = from + length;
        Halves head = stir(bytes, from, (length + Words.getLong(bytes, end - 16)) * K0);
        Halves tail = stir(bytes, end - 32, Words.getLong(bytes, from + 16));
        long both = fold((head.low + tail.high) * K2 + (tail.low + head.high) * K0);
        return fold(both * K0 + head.high) * K2;
    }

    private static Halves stir(byte[] bytes, int at, long seed) {
        long one = seed + Words.getLong(bytes, at);
        long two = one + Words.getLong(bytes, at + 8);
        long three = two + Words.getLong(bytes, at + 16);
        long last = Words.getLong(bytes, at + 24);
        return new Halves(
                three + last,
                rotateRight(one + last, 52)
                        + rotateRight(three, 31)
                        + rotateRight(one, 37)
                        + rotateRight(two, 7));
    }

    private static long blocks(byte[] bytes, int from, int length) {
        int end = from + length;
        long y = Words.getLong(bytes, end - 16) ^ K1;
        long leftLow = low(bytes, end - 64, length);
        long leftHigh = high(bytes, end - 64, length, y);
        long rightLow = low(bytes, end - 32, length * K1);
        long rightHigh = high(bytes, end - 32, length * K1, K0);
        long z = (Words.getLong(bytes, end - 56) ^ K0) + fold(leftHigh) * K1;
        long x = rotateRight(z + Words.getLong(bytes, from), 39) * K1;
        y = rotateRight(y, 33) * K1;
        for (int at = from; end - at > 64; at += 64) {
            long nextZ =
                    (rotateRight(x + y + leftLow + Words.getLong(bytes, at + 16), 37) * K1)
                            ^ rightHigh;
            y = (rotateRight(y + leftHigh + Words.getLong(bytes, at + 48), 42) * K1) ^ leftLow;
            x = rotateRight(z ^ rightLow, 33);
            z = nextZ;
            leftLow = low(bytes, at, leftHigh * K1);
            leftHigh = high(bytes, at, leftHigh * K1, z + rightLow);
            rightLow = low(bytes, at + 32, x + rightHigh);
            rightHigh = high(bytes, at + 32, x + rightHigh, y);
        }
        return pair(pair(leftLow, rightLow) + fold(y) * K1 + z, pair(leftHigh, rightHigh) + x);
    }

    static long low(byte[] bytes, int at, long seed) {
        return seed
                + Words.getLong(bytes, at)
                + Words.getLong(bytes, at + 8)
                + Words.getLong(bytes, at + 16)
                + Words.getLong(bytes, at + 24);
    }

    static long high(byte[] bytes, int at, long seed, long otherSeed) {
        long one = seed + Words.getLong(bytes, at);
        long three = one + Words.getLong(bytes, at + 8) + Words.getLong(bytes, at + 16);
        return rotateRight(otherSeed + one + Words.getLong(bytes, at + 24), 21)
                + rotateRight(three, 44)
                + one;
    }
}
