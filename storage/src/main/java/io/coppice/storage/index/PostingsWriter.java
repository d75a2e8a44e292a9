package io.coppice.storage.index;

import io.coppice.storage.file.ByteSink;
import io.coppice.storage.file.FileAppender;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/// Gathers one table's keys, granule by granule, and writes them as [Postings].
final class PostingsWriter {
    static final int GRANULE_BITS = 10;
    private static final int GRANULE_MASK = (1 << GRANULE_BITS) - 1;
    private static final int RADIX_BITS = 11;

    /// With a granule, a place must fit the 56 bits that one load gives at any bit.
    private static final long MOST_PLACES = 1L << 44;

    private final KeyScheme.Precision precision;
    private final int[] ends = new int[1 << GRANULE_BITS];
    private int granules;
    // At first keys, then places with their granules, and at last the numbers to store.
    private long[] entries = new long[0];
    private long[] spare = new long[0];
    private int size;
    private long pending;
    private int pendingBits;

    PostingsWriter(KeyScheme.Precision precision) {
        this.precision = precision;
    }

    int size() {
        return size;
    }

    void addGranule(KeySet keys) {
        if (size + keys.size() > entries.length) {
            entries = Arrays.copyOf(entries, Math.max(size + keys.size(), 2 * size));
        }
        System.arraycopy(keys.keys(), 0, entries, size, keys.size());
        size += keys.size();
        ends[granules++] = size;
    }

    /// Writes what has been added, and starts anew.
    ///
    /// @param sparseness an absent key finds a granule with about the inverse of this chance
    /// @param allowance the bytes beyond which keys are shortened, if they may be
    void write(double sparseness, long allowance, FileAppender file, ByteSink footer) {
        Postings.Places places = places(sparseness);
        for (int granule = 0, i = 0; granule < granules; granule++) {
            for (; i < ends[granule]; i++) {
                entries[i] = places.of(entries[i]) << GRANULE_BITS | granule;
            }
        }
        sort(GRANULE_BITS, places.count());
        int count = toNumbers(2);
        long mostBits =
                precision == KeyScheme.Precision.SHORTENED ? Byte.SIZE * allowance : Long.MAX_VALUE;
        // The frequent keys go first: they take the most room, and rule out the least.
        for (int share = 8; share <= 32 && exceeds(count, mostBits); share *= 4) {
            count = toNumbers(share);
        }
        if (exceeds(count, mostBits)) {
            places = new Postings.Places(false, 0, places.count() >>> Byte.SIZE, Byte.SIZE);
            for (int i = 0; i < size; i++) {
                entries[i] =
                        entries[i] >>> (GRANULE_BITS + Byte.SIZE) << GRANULE_BITS
                                | (entries[i] & GRANULE_MASK);
            }
            sort(0, places.count());
            count = toNumbers(2);
        }
        places.write(footer);
        encode(count, file, footer);
        size = 0;
        granules = 0;
    }

    private Postings.Places places(double sparseness) {
        if (precision != KeyScheme.Precision.HASHED) {
            return new Postings.Places(false, 0, 1L << Integer.SIZE, 0);
        }
        long least = Long.MAX_VALUE;
        long greatest = Long.MIN_VALUE;
        for (int i = 0; i < size; i++) {
            least = Math.min(least, entries[i]);
            greatest = Math.max(greatest, entries[i]);
        }
        long hashed = (long) Math.clamp(size * sparseness, 1, MOST_PLACES);
        return Long.compareUnsigned(greatest - least, hashed) < 0
                ? new Postings.Places(false, least, greatest - least + 1, 0)
                : new Postings.Places(true, 0, hashed, 0);
    }

    /// A stable radix sort by the bits from `lowest` on.
    private void sort(int lowest, long places) {
        if (spare.length < size) {
            spare = new long[size];
        }
        int bits = GRANULE_BITS + Long.SIZE - Long.numberOfLeadingZeros(places - 1) - lowest;
        int width = Math.ceilDiv(bits, Math.max(1, Math.ceilDiv(bits, RADIX_BITS)));
        int mask = (1 << width) - 1;
        for (int shift = lowest; shift < lowest + bits; shift += width) {
            long[] from = entries;
            long[] to = spare;
            int[] starts = new int[mask + 2];
            for (int i = 0; i < size; i++) {
                starts[((int) (from[i] >>> shift) & mask) + 1]++;
            }
            for (int digit = 0; digit < mask; digit++) {
                starts[digit + 1] += starts[digit];
            }
            for (int i = 0; i < size; i++) {
                to[starts[(int) (from[i] >>> shift) & mask]++] = from[i];
            }
            entries = to;
            spare = from;
        }
    }

    /// Puts the numbers for the sorted entries into `spare`, and returns how many there are.
    ///
    /// @param share a key that more than one in so many granules have is taken to be in all
    private int toNumbers(int share) {
        int count = 0;
        for (int i = 0; i < size; ) {
            long place = entries[i] >>> GRANULE_BITS;
            long base = place * (granules + 1);
            int first = count;
            for (long last = -1;
                    i < size && entries[i] >>> GRANULE_BITS == place;
                    last = entries[i++]) {
                if (entries[i] != last) {
                    spare[count++] = base + (entries[i] & GRANULE_MASK);
                }
            }
            if (count - first > Math.max(granules / share, 8)) {
                count = first;
                spare[count++] = base + granules;
            }
        }
        return count;
    }

    /// How many gaps have each length in bits.
    private int[] gapLengths(int count) {
        int[] frequency = new int[Long.SIZE];
        for (int i = 1; i < count; i++) {
            frequency[Long.SIZE - Long.numberOfLeadingZeros(spare[i] - spare[i - 1])]++;
        }
        return frequency;
    }

    /// Whether the numbers take more than about so many bits.
    private boolean exceeds(int count, long bits) {
        if ((long) count * Long.SIZE <= bits) {
            return false;
        }
        int[] frequency = gapLengths(count);
        return IntStream.range(0, Long.SIZE)
                        .mapToLong(length -> (length + 2L) * frequency[length])
                        .sum()
                > bits;
    }

    private void encode(int count, FileAppender file, ByteSink footer) {
        int[] frequency = gapLengths(count);
        int[] rank = new int[Long.SIZE];
        List<Integer> lengths =
                IntStream.range(0, Long.SIZE)
                        .filter(length -> frequency[length] > 0)
                        .boxed()
                        .sorted(Comparator.comparingInt(length -> -frequency[length]))
                        .toList();
        footer.writeList(lengths, footer::writeByte);
        Arrays.setAll(rank, lengths::indexOf);
        footer.writeCount(count);
        footer.writeCount(file.size());
        ByteSink section = new ByteSink();
        for (int first = 0; first < count; first += Postings.SECTION_NUMBERS) {
            section.clear();
            for (int i = first + 1; i < Math.min(count, first + Postings.SECTION_NUMBERS); i++) {
                long gap = spare[i] - spare[i - 1];
                int length = Long.SIZE - Long.numberOfLeadingZeros(gap);
                int zeros = rank[length] >>> 1;
                put((2L * (rank[length] & 1) + 1) << zeros, zeros + 2, section);
                put(gap ^ Long.highestOneBit(gap), length - 1, section);
            }
            for (; pendingBits > 0; pendingBits -= Byte.SIZE, pending >>>= Byte.SIZE) {
                section.writeByte((int) pending);
            }
            pendingBits = 0;
            footer.writeCount(
                    spare[first] - (first == 0 ? 0 : spare[first - Postings.SECTION_NUMBERS]));
            footer.writeCount(section.seal(0));
            long _ = file.append(section);
        }
    }

    private void put(long value, int bits, ByteSink section) {
        pending |= value << pendingBits;
        pendingBits += bits;
        if (pendingBits >= Long.SIZE) {
            section.writeLong(pending);
            pendingBits -= Long.SIZE;
            pending = value >>> (bits - pendingBits);
        }
    }
}
