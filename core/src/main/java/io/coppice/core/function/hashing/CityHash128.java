package io.coppice.core.function.hashing;

import static io.coppice.core.function.hashing.CityHash.K0;
import static io.coppice.core.function.hashing.CityHash.K1;
import static io.coppice.core.function.hashing.CityHash.K3;
import static io.coppice.core.function.hashing.CityHash.fold;
import static io.coppice.core.function.hashing.CityHash.pair;
import static io.coppice.core.function.hashing.CityHash.upTo16;
import static java.lang.Long.rotateRight;

import io.coppice.core.text.Words;

/// CityHash128 in its version 1.0.2, the checksum of ClickHouse's compressed frames.
public record CityHash128(long low, long high) {
    private static final int ROUND_BYTES = 128;

    public static CityHash128 of(byte[] bytes, int from, int length) {
        if (length >= 16) {
            return seeded(
                    bytes,
                    from + 16,
                    length - 16,
                    Words.getLong(bytes, from) ^ K3,
                    Words.getLong(bytes, from + 8));
        }
        return length >= 8
                ? seeded(
                        bytes,
                        from,
                        0,
                        Words.getLong(bytes, from) ^ (length * K0),
                        Words.getLong(bytes, from + length - 8) ^ K1)
                : seeded(bytes, from, length, K0, K1);
    }

    private static CityHash128 seeded(byte[] bytes, int from, int length, long first, long second) {
        return length < ROUND_BYTES
                ? ofShort(bytes, from, length, first, second)
                : ofLong(bytes, from, length, first, second);
    }

    private static long scrambled(long word) {
        return fold(word * K1) * K1;
    }

    private static CityHash128 ofShort(
            byte[] bytes, int from, int length, long first, long second) {
        int end = from + length;
        long even;
        long evenSum = second;
        long odd;
        long oddSum;
        if (length <= 16) {
            even = scrambled(first);
            odd = second * K1 + upTo16(bytes, from, length);
            oddSum = fold(even + (length >= 8 ? Words.getLong(bytes, from) : odd));
        } else {
            odd = pair(Words.getLong(bytes, end - 8) + K1, first);
            oddSum = pair(second + length, odd + Words.getLong(bytes, end - 16));
            even = first + oddSum;
            for (int at = from; end - at > 16; at += 16) {
                even = (even ^ scrambled(Words.getLong(bytes, at))) * K1;
                evenSum ^= even;
                odd = (odd ^ scrambled(Words.getLong(bytes, at + 8))) * K1;
                oddSum ^= odd;
            }
        }
        long words = pair(even, odd);
        long sums = pair(oddSum, evenSum);
        return new CityHash128(words ^ sums, pair(sums, words));
    }

    private static CityHash128 ofLong(byte[] bytes, int from, int length, long first, long second) {
        long x = first;
        long y = second;
        long z = length * K1;
        long leftLow = rotateRight(y ^ K1, 49) * K1 + Words.getLong(bytes, from);
        long leftHigh = rotateRight(leftLow, 42) * K1 + Words.getLong(bytes, from + 8);
        long rightLow = rotateRight(y + z, 35) * K1 + x;
        long rightHigh = rotateRight(x + Words.getLong(bytes, from + 88), 53) * K1;
        int tail = from + length - length % ROUND_BYTES;
        for (int at = from; at < tail; at += 64) {
            long nextZ =
                    (rotateRight(x + y + leftLow + Words.getLong(bytes, at + 16), 37) * K1)
                            ^ rightHigh;
            y = (rotateRight(y + leftHigh + Words.getLong(bytes, at + 48), 42) * K1) ^ leftLow;
            x = rotateRight(z ^ rightLow, 33);
            z = nextZ;
            leftLow = CityHash.low(bytes, at, leftHigh * K1);
            leftHigh = CityHash.high(bytes, at, leftHigh * K1, z + rightLow);
            rightLow = CityHash.low(bytes, at + 32, x + rightHigh);
            rightHigh = CityHash.high(bytes, at + 32, x + rightHigh, y);
        }
        y += rotateRight(rightLow, 37) * K0 + z;
        x += rotateRight(leftLow + z, 49) * K0;
        for (int at = from + length - 32; at + 32 > tail; at -= 32) {
            y = rotateRight(y - x, 42) * K0 + leftHigh;
            rightLow += Words.getLong(bytes, at + 16);
            x = rotateRight(x, 49) * K0 + rightLow;
            rightLow += leftLow;
            leftHigh = CityHash.high(bytes, at, leftLow, leftHigh);
            leftLow = CityHash.low(bytes, at, leftLow);
        }
        x = pair(x, leftLow);
        y = pair(y, rightLow);
        return new CityHash128(
                pair(x + leftHigh, rightHigh) + y, pair(x + rightHigh, y + leftHigh));
    }
}
