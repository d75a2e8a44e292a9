package io.coppice.storage.index;

import io.coppice.core.text.Words;
import io.coppice.storage.file.ByteSink;
import io.coppice.storage.file.ByteSource;
import io.coppice.storage.file.SectionReader;
import java.util.Arrays;
import java.util.BitSet;

/// For the granules of one segment, which has which key. It is a sorted list of the numbers `place
/// * (granules + 1) + granule`, where a key's **place** is its distance from the least key if keys
///   are dense, and else a hash. A key that most granules have is listed once, with the number of
///   granules as its granule.
///
/// The list is stored as gaps, in sections of 512 numbers, so a lookup decodes one section. A gap
/// takes about two bits more than its logarithm, which is near the least that any index needs.
///
/// ```
/// in the footer  whether hashed (u8); the least key (number); the places, and the low bits that
///                were cut off the keys (counts); the gaps' lengths in bits, most frequent first
///                (bytes); the numbers, and the first section's offset (counts); for each section,
///                its first number less that of the one before, and its length (counts)
/// a section      for each later number, from the lowest bit on: half the rank of its gap's length
///                as so many zeros and a one, the rank's lowest bit, and the gap without its top bit
/// ```
final class Postings {
    static final int SECTION_NUMBERS = 512;

    private final SectionReader file;
    private final int granules;
    private final Places places;
    private final byte[] lengthByRank;
    private final int size;
    private final long[] firsts;
    private final long[] offsets;

    /// Where keys lie.
    record Places(boolean hashed, long least, long count, int cutBits) {
        long of(long key) {
            return hashed
                    ? Math.unsignedMultiplyHigh(IndexHashes.mix(key), count)
                    : (key - least) >>> cutBits;
        }

        void write(ByteSink sink) {
            sink.writeBoolean(hashed);
            sink.writeNumber(least);
            sink.writeCount(count);
            sink.writeCount(cutBits);
        }
    }

    Postings(SectionReader file, int granules, ByteSource footer) {
        this.file = file;
        this.granules = granules;
        places =
                new Places(
                        footer.readBoolean(),
                        footer.readNumber(),
                        footer.readCount(),
                        footer.readSize());
        lengthByRank = footer.readBytes();
        size = footer.readSize();
        firsts = new long[Math.ceilDiv(size, SECTION_NUMBERS)];
        offsets = new long[firsts.length + 1];
        offsets[0] = footer.readCount();
        for (int i = 0; i < firsts.length; i++) {
            firsts[i] = (i == 0 ? 0 : firsts[i - 1]) + footer.readCount();
            offsets[i + 1] = offsets[i] + footer.readCount();
        }
    }

    long heapBytes() {
        return 128 + 2L * Long.BYTES * firsts.length;
    }

    /// Adds the granules that may have one of the keys from `first` to `last`.
    void find(long first, long last, BitSet found) {
        long from = places.of(first);
        long to = places.of(last);
        if (size == 0 || Long.compareUnsigned(from, places.count) >= 0) {
            return;
        }
        long least = from * (granules + 1);
        long end = (Math.min(to, places.count - 1) + 1) * (granules + 1);
        int section = Arrays.binarySearch(firsts, least);
        for (section = section >= 0 ? section : Math.max(0, -section - 2);
                section < firsts.length
                        && firsts[section] < end
                        && found.nextClearBit(0) < granules;
                section++) {
            search(section, least, end, found);
        }
    }

    private void search(int section, long least, long end, BitSet found) {
        int length = (int) (offsets[section + 1] - offsets[section]);
        byte[] bytes = new byte[length + Long.BYTES];
        ByteSource _ = file.read(offsets[section], length, bytes);
        long number = firsts[section];
        int bit = 0;
        for (int left = Math.min(SECTION_NUMBERS, size - section * SECTION_NUMBERS);
                number < end; ) {
            if (number >= least) {
                int granule = (int) (number % (granules + 1));
                found.set(granule == granules ? 0 : granule, Math.min(granule + 1, granules));
            }
            if (--left == 0) {
                return;
            }
            long code = Words.getLong(bytes, bit >>> 3) >>> (bit & 7);
            int zeros = Long.numberOfTrailingZeros(code);
            int lowBits = lengthByRank[2 * zeros + ((int) (code >>> (zeros + 1)) & 1)] - 1;
            bit += zeros + 2;
            long top = 1L << lowBits;
            number += top | (Words.getLong(bytes, bit >>> 3) >>> (bit & 7) & (top - 1));
            bit += lowBits;
        }
    }
}
