package io.coppice.storage.encoding;

import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vectors;
import java.util.List;

/// Builds the dictionary that the blocks of one column of a part share, a stripe at a time. Many
/// threads may [#lookUp] at once, and then one [#admit]s the strings that they missed.
///
/// It takes every string for as long as all of the column's promise to fit. After that it takes a
/// string only when it comes a second time, so skewed values still get codes for most of their
/// rows. Where even that finds few, it stops looking.
public final class SharedDictionary {
    private static final int MOST_ENTRIES = 1 << 19;
    private static final int MOST_FREQUENT_ENTRIES = (1 << 17) - (1 << 13);
    private static final int ALWAYS_CODED_ENTRIES = 16;

    // Up to here the statistics can say which entries a granule holds, so no forecast is asked.
    private static final int SMALL_ENTRIES = 1 << 15;
    private static final int SMALL_BYTES = 4 << 20;

    /// A block is coded if one of this many of its strings is an entry.
    public static final int ROWS_A_HIT = 5;

    private static final int ROWS_BEFORE_VERDICT = 1 << 14;

    private enum Takes {
        ALL,
        REPEATED,
        NONE
    }

    private final long mostBytes;
    private final EntryTable table = new EntryTable();
    private Takes takes = Takes.ALL;
    private long rowsSeen;
    private long recentRows;
    private long recentHits;

    // Part of the hashes of strings that came once, each in a slot by the rest.
    private char[] seenOnce = {};

    /// @param mostBytes that its strings may take
    public SharedDictionary(long mostBytes) {
        this.mostBytes = mostBytes;
    }

    public boolean isInUse() {
        return takes != Takes.NONE;
    }

    public BytesVector entries() {
        return table.entries();
    }

    /// Some neighbouring strings of a vector, from `first` on.
    ///
    /// @param codes for each an entry, 0 for NULL, or else a negative number
    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    public record Lookup(BytesVector strings, int first, int[] codes) {}

    public Lookup lookUp(BytesVector strings, int first, int count) {
        int[] codes = new int[count];
        table.findAll(strings, first, codes);
        long[] validity = strings.validity();
        for (int i = 0; validity != null && i < count; i++) {
            codes[i] &= -(int) (validity[(first + i) >>> 6] >>> (first + i) & 1);
        }
        return new Lookup(strings, first, codes);
    }

    /// Gives codes to those missed strings of a stripe that deserve one.
    ///
    /// @param expectedRows about how many the part will have
    public void admit(List<Lookup> stripe, long expectedRows, Scratch scratch) {
        int rows = stripe.stream().mapToInt(lookup -> lookup.codes.length).sum();
        int misses =
                stripe.stream()
                        .mapToInt(lookup -> misses(lookup.codes, 0, lookup.codes.length))
                        .sum();
        rowsSeen += rows;
        if (takes == Takes.ALL && misses > 0) {
            Misses counted = count(stripe, misses, scratch);
            if (!allFit(counted, rows, expectedRows)) {
                boolean hopeless =
                        rows >= ROWS_BEFORE_VERDICT
                                ? (rows - counted.distinct) * ROWS_A_HIT < rows
                                : Math.max(rowsSeen, expectedRows) < ROWS_BEFORE_VERDICT;
                takes = hopeless ? Takes.NONE : Takes.REPEATED;
            }
        }
        if (takes == Takes.ALL && misses > 0) {
            stripe.forEach(this::admitAll);
        } else if (takes == Takes.REPEATED) {
            recentRows += rows;
            recentHits +=
                    rows
                            - misses
                            + stripe.stream()
                                    .mapToInt(
                                            lookup -> admitRepeated(lookup, expectedRows, scratch))
                                    .sum();
            if (recentRows >= ROWS_BEFORE_VERDICT) {
                if (recentHits * ROWS_A_HIT < recentRows) {
                    takes = Takes.NONE;
                    seenOnce = new char[0];
                }
                recentRows = 0;
                recentHits = 0;
            }
        }
    }

    /// How many of some strings have no code.
    public static int misses(int[] codes, int from, int to) {
        int misses = 0;
        for (int i = from; i < to; i++) {
            misses += codes[i] >>> 31;
        }
        return misses;
    }

    private void admitAll(Lookup lookup) {
        int[] codes = lookup.codes;
        for (int i = 0; i < codes.length; i++) {
            if (codes[i] < 0) {
                codes[i] = table.add(codes[i], lookup.strings, lookup.first + i);
            }
        }
    }

    /// The distinct strings that a stripe missed, their bytes, and about how many more will come.
    private record Misses(int distinct, long bytes, double unseen) {}

    private static Misses count(List<Lookup> stripe, int misses, Scratch scratch) {
        int slots = 4 * Integer.highestOneBit(misses);
        // A hash, whose lowest two bits count up to three.
        int[] counted = Vectors.zeros(slots, scratch);
        int[] reached = new int[4];
        long bytes = 0;
        for (Lookup lookup : stripe) {
            bytes += count(lookup, counted, slots - 1, reached);
        }
        return new Misses(
                reached[1],
                bytes,
                Repeats.unseen(reached[1] - reached[2], reached[2] - reached[3]));
    }

    private boolean allFit(Misses misses, int rows, long expectedRows) {
        int entries = table.size() + misses.distinct;
        long bytes = table.entries().byteSize() + misses.bytes;
        if (entries > MOST_ENTRIES || bytes > mostBytes) {
            return false;
        }
        double forecast = entries + misses.unseen;
        return (bytes <= SMALL_BYTES
                        && entries <= Math.clamp(rowsSeen / 2, ALWAYS_CODED_ENTRIES, SMALL_ENTRIES))
                || (misses.distinct <= rows / 16 && entries <= rowsSeen / 2)
                || (forecast
                                <= (double)
                                        Math.min(MOST_ENTRIES, Math.max(rowsSeen, expectedRows) / 2)
                        && forecast / entries * (double) bytes <= (double) mostBytes);
    }

    /// Returns the bytes of the strings that it sees first.
    ///
    /// @param reached how many strings have come at least once, twice and three times
    private static long count(Lookup lookup, int[] counted, int mask, int[] reached) {
        long bytes = 0;
        for (int i = 0; i < lookup.codes.length; i++) {
            int hash = lookup.codes[i];
            if (hash < 0) {
                int slot = (hash >>> 2) & mask;
                while (counted[slot] != 0 && (counted[slot] | 3) != (hash | 3)) {
                    slot = (slot + 1) & mask;
                }
                int times = counted[slot] & 3;
                bytes += times == 0 ? Integer.BYTES + lookup.strings.length(lookup.first + i) : 0;
                if (times < 3) {
                    reached[times + 1]++;
                    counted[slot] = (hash & ~3) + times + 1;
                }
            }
        }
        return bytes;
    }

    private boolean isFull() {
        return table.size() >= MOST_FREQUENT_ENTRIES || table.entries().byteSize() >= mostBytes / 2;
    }

    /// Returns how many rows it gave a code.
    private int admitRepeated(Lookup lookup, long expectedRows, Scratch scratch) {
        if (isFull()) {
            seenOnce = new char[0];
            return 0;
        }
        if (seenOnce.length == 0) {
            seenOnce =
                    new char
                            [Integer.highestOneBit(
                                    Math.clamp(
                                            Math.min(
                                                    mostBytes / 64,
                                                    2 * Math.max(rowsSeen, expectedRows)),
                                            1,
                                            1 << 18))];
        }
        int[] codes = lookup.codes;
        int[] repeated = scratch.ints(codes.length);
        int found = 0;
        for (int i = 0; i < codes.length; i++) {
            int slot = codes[i] & (seenOnce.length - 1);
            int missed = codes[i] >> 31;
            int changes = seenOnce[slot] ^ (char) (codes[i] >>> 16);
            seenOnce[slot] = (char) (seenOnce[slot] ^ (changes & missed));
            repeated[found] = i;
            found += ((changes - 1) & missed) >>> 31;
        }
        int admitted = 0;
        for (; admitted < found && !isFull(); admitted++) {
            int row = repeated[admitted];
            codes[row] = table.add(codes[row], lookup.strings, lookup.first + row);
        }
        return admitted;
    }
}
