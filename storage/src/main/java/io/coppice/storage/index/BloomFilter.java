package io.coppice.storage.index;

import io.coppice.core.hash.KeyTable;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.storage.file.ByteSink;
import io.coppice.storage.file.ByteSource;
import java.util.List;

/// A Bloom filter over 64-bit hashes, stored as its probes (u8) and then its bits as `u64`s.
///
/// Probe `i` of a hash is the high half of `mix(hash + i * STEP) * bits`.
final class BloomFilter {
    private static final long STEP = 0x9E37_79B9_7F4A_7C15L;

    private final int probes;
    private final long[] words;

    private BloomFilter(int probes, long[] words) {
        this.probes = probes;
        this.words = words;
    }

    /// A filter just large enough for the distinct ones among the hashes.
    static BloomFilter of(Vector hashes, double falsePositiveRate, Scratch scratch) {
        KeyTable table = new KeyTable(List.of(DataType.INT64));
        table.add(List.of(hashes), hashes.size(), scratch.ints(hashes.size()), scratch);
        long[] distinct = table.keys(0, table.size(), scratch).getFirst().longs(scratch);
        double bitsEach = -Math.log(falsePositiveRate) / (Math.log(2) * Math.log(2));
        BloomFilter filter =
                new BloomFilter(
                        Math.clamp(Math.round(bitsEach * Math.log(2)), 1, 32),
                        new long[1 + (int) (table.size() * bitsEach / 64)]);
        for (int i = 0; i < table.size(); i++) {
            for (int probe = 0; probe < filter.probes; probe++) {
                long bit = filter.bit(distinct[i], probe);
                filter.words[(int) (bit >>> 6)] |= 1L << bit;
            }
        }
        return filter;
    }

    static BloomFilter read(ByteSource source) {
        int probes = source.readByte();
        long[] words = new long[source.readSize()];
        for (int i = 0; i < words.length; i++) {
            words[i] = source.readLong();
        }
        return new BloomFilter(probes, words);
    }

    void write(ByteSink sink) {
        sink.writeByte(probes);
        sink.writeCount(words.length);
        for (long word : words) {
            sink.writeLong(word);
        }
    }

    boolean mayHold(long hash) {
        for (int probe = 0; probe < probes; probe++) {
            long bit = bit(hash, probe);
            if ((words[(int) (bit >>> 6)] >>> bit & 1) == 0) {
                return false;
            }
        }
        return true;
    }

    private long bit(long hash, int probe) {
        return Math.unsignedMultiplyHigh(mix(hash + probe * STEP), 64L * words.length);
    }

    /// MurmurHash3's 64-bit finaliser.
    static long mix(long value) {
        long mixed = (value ^ value >>> 33) * 0xFF51_AFD7_ED55_8CCDL;
        mixed = (mixed ^ mixed >>> 33) * 0xC4CE_B9FE_1A85_EC53L;
        return mixed ^ mixed >>> 33;
    }
}
