package io.coppice.core.function.hashing;

import com.dynatrace.hash4j.hashing.HashValue128;
import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import io.coppice.core.function.conversion.StoredBytes;
import io.coppice.core.text.Words;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Vector;
import java.security.MessageDigest;
import java.util.Arrays;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.codec.digest.MurmurHash2;
import org.jspecify.annotations.Nullable;

/// Runs one algorithm for one thread. A result is its first 64 bits, and leaves any more in
/// [#high].
final class Hasher {
    private static final long UNSIGNED = 0xFFFF_FFFFL;
    private static final Hasher64 XX = Hashing.xxh64();

    private final Algorithm algorithm;
    private final byte[] room = new byte[32];
    private final SipHash sip = new SipHash();
    private @Nullable MessageDigest md5;
    long high;

    Hasher(Algorithm algorithm) {
        this.algorithm = algorithm;
    }

    void useKey(long first, long second) {
        sip.useKey(first, second);
    }

    long of(byte[] bytes, int from, int length) {
        return switch (algorithm) {
            case CITY -> CityHash.of(bytes, from, length);
            case XX -> XX.hashBytesToLong(bytes, from, length);
            case SIP -> sip.of(bytes, from, length, false) ^ sip.high();
            case SIP_128, SIP_REFERENCE -> {
                long low = sip.of(bytes, from, length, algorithm == Algorithm.SIP_REFERENCE);
                high = sip.high();
                yield low;
            }
            default -> ofRarer(bytes, from, length);
        };
    }

    private long ofRarer(byte[] bytes, int from, int length) {
        return switch (algorithm) {
            case XX_32 -> Hashing.xxh32().hashBytesToInt(bytes, from, length) & UNSIGNED;
            case XX_3 -> Hashing.xxh3_64().hashBytesToLong(bytes, from, length);
            case FARM, FARM_HASH -> Hashing.farmHashNa().hashBytesToLong(bytes, from, length);
            case METRO -> MetroHash.of(bytes, from, length);
            case WY -> Hashing.wyhashFinal3().hashBytesToLong(bytes, from, length);
            case MURMUR2_32 ->
                    MurmurHash2.hash32(atStart(bytes, from, length), length, 0) & UNSIGNED;
            case KAFKA ->
                    MurmurHash2.hash32(atStart(bytes, from, length), length, 0x9747_B28C)
                            & Integer.MAX_VALUE;
            case MURMUR2_64 -> MurmurHash2.hash64(atStart(bytes, from, length), length, 0);
            case GCC -> MurmurHash2.hash64(atStart(bytes, from, length), length, 0xC70F_6907);
            case MURMUR3_32 -> Hashing.murmur3_32().hashBytesToInt(bytes, from, length) & UNSIGNED;
            case HALF_MD5 -> {
                md5 = md5 == null ? DigestUtils.getMd5Digest() : md5;
                md5.update(bytes, from, length);
                yield Long.reverseBytes(Words.getLong(md5.digest(), 0));
            }
            default -> {
                HashValue128 hash = Hashing.murmur3_128().hashBytesTo128Bits(bytes, from, length);
                high = hash.getMostSignificantBits();
                yield hash.getLeastSignificantBits()
                        ^ (algorithm == Algorithm.MURMUR3_64 ? high : 0);
            }
        };
    }

    private byte[] atStart(byte[] bytes, int from, int length) {
        if (length > room.length) {
            return Arrays.copyOfRange(bytes, from, from + length);
        }
        System.arraycopy(bytes, from, room, 0, length);
        return room;
    }

    /// The hash of a value of fixed width.
    long of(DataType type, int width, Vector values, int row) {
        StoredBytes.put(type, values, row, room);
        return of(room, 0, width);
    }

    long combined(long before, long beforeHigh, long next, long nextHigh) {
        return switch (algorithm) {
            case CITY, XX, XX_3, FARM_HASH, METRO -> CityHash.pair(before, next);
            case FARM -> {
                long mixed = (before ^ next) * CityHash.PAIR;
                mixed = (next ^ mixed ^ mixed >>> 47) * CityHash.PAIR;
                mixed = (mixed ^ mixed >>> 44) * CityHash.PAIR;
                yield (mixed ^ mixed >>> 41) * CityHash.PAIR;
            }
            case XX_32, MURMUR2_32, KAFKA, MURMUR3_32 -> HashFunctions.hash32(before) ^ next;
            case MURMUR2_64, GCC, MURMUR3_64 -> HashFunctions.hash64(before) ^ next;
            default -> {
                boolean wide = algorithm.bits == 128;
                Words.putLong(room, 0, before);
                Words.putLong(room, 8, wide ? beforeHigh : next);
                Words.putLong(room, 16, next);
                Words.putLong(room, 24, nextHigh);
                yield of(room, 0, wide ? 32 : 16);
            }
        };
    }
}
