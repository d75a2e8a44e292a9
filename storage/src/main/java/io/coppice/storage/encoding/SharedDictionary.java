package io.coppice.storage.encoding;

import io.coppice.core.hash.BytesTable;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vectors;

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
    private final BytesTable table = new BytesTable();
    private Takes takes = Takes.ALL;
    private long rowsSeen;
    private long recentRows;
    private long recentHits;

    // Part of the fingerprints of strings that came once, each in a slot by the rest.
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

    /// Sets `codes[i]` for the strings `order[i]`: an entry, 0 for NULL, or else a negative number.
    public void lookUp(BytesVector strings, int[] order, int from, int to, int[] codes) {
        byte[] bytes = strings.bytes();
        int[] offsets = strings.offsets();
        for (int i = from; i < to; i++) {
            int row = order[i];
            int length = offsets[row + 1] - offsets[row];
            int code = strings.isNull(row) ? 0 : table.find(bytes, offsets[row], length);
            codes[i] = code >= 0 ? code : ~Repeats.fingerprint(bytes, offsets[row], length);
        }
    }

    /// Gives codes to those of the first `rows` missed strings that deserve one.
    ///
    /// @param expectedRows about how many the part will have
    public void admit(
            BytesVector strings,
            int[] order,
            int rows,
            int[] codes,
            long expectedRows,
            Scratch scratch) {
        int[] missed = scratch.ints(rows);
        int misses = 0;
        for (int i = 0; i < rows; i++) {
            missed[misses] = i;
            misses += codes[i] >>> 31;
        }
        rowsSeen += rows;
        if (takes == Takes.ALL
                && misses > 0
                && !allFit(strings, order, codes, missed, misses, rows, expectedRows, scratch)) {
            takes =
                    rowsSeen < ROWS_BEFORE_VERDICT && expectedRows < ROWS_BEFORE_VERDICT
                            ? Takes.NONE
                            : Takes.REPEATED;
        }
        if (takes == Takes.ALL) {
            for (int i = 0; i < misses; i++) {
                codes[missed[i]] = add(strings, order[missed[i]]);
            }
        } else if (takes == Takes.REPEATED) {
            int admitted = admitRepeated(strings, order, codes, missed, misses);
            recentRows += rows;
            recentHits += rows - misses + admitted;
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

    private int add(BytesVector strings, int row) {
        return table.add(strings.bytes(), strings.offsets()[row], strings.length(row));
    }

    /// Counts the distinct misses by their fingerprints, and forecasts how many more will come.
    private boolean allFit(
            BytesVector strings,
            int[] order,
            int[] codes,
            int[] missed,
            int misses,
            int rows,
            long expectedRows,
            Scratch scratch) {
        int slots = 4 * Integer.highestOneBit(misses);
        int[] prints = Vectors.zeros(slots, scratch);
        int[] times = Vectors.zeros(slots, scratch);
        int[] reached = new int[4];
        long bytes = table.entries().byteSize();
        // Strings that were made to collide use these up, and then count as too many.
        long probesLeft = 16L * misses;
        for (int i = 0; i < misses; i++) {
            int print = codes[missed[i]];
            int slot = print & (slots - 1);
            for (; prints[slot] != 0 && prints[slot] != print; slot = (slot + 1) & (slots - 1)) {
                if (--probesLeft < 0) {
                    return false;
                }
            }
            prints[slot] = print;
            bytes += times[slot] == 0 ? Integer.BYTES + strings.length(order[missed[i]]) : 0;
            if (times[slot] < 3) {
                reached[++times[slot]]++;
            }
        }
        int entries = table.size() + reached[1];
        if (entries > MOST_ENTRIES || bytes > mostBytes) {
            return false;
        }
        double forecast =
                entries + Repeats.unseen(reached[1] - reached[2], reached[2] - reached[3]);
        return (bytes <= SMALL_BYTES
                        && entries <= Math.clamp(rowsSeen / 2, ALWAYS_CODED_ENTRIES, SMALL_ENTRIES))
                || (reached[1] <= rows / 16 && entries <= rowsSeen / 2)
                || (forecast <= Math.min(MOST_ENTRIES, Math.max(rowsSeen, expectedRows) / 2)
                        && forecast / entries * (double) bytes <= (double) mostBytes);
    }

    /// Returns how many rows it gave a code.
    private int admitRepeated(
            BytesVector strings, int[] order, int[] codes, int[] missed, int misses) {
        long room = mostBytes / 2 - table.entries().byteSize();
        if (room <= 0 || table.size() >= MOST_FREQUENT_ENTRIES) {
            seenOnce = new char[0];
            return 0;
        }
        if (seenOnce.length == 0) {
            seenOnce = new char[Integer.highestOneBit(Math.clamp(mostBytes / 64, 1, 1 << 18))];
        }
        int admitted = 0;
        for (int i = 0; i < misses && room > 0 && table.size() < MOST_FREQUENT_ENTRIES; i++) {
            int print = codes[missed[i]];
            int slot = print & (seenOnce.length - 1);
            if (seenOnce[slot] == (char) (print >>> 16)) {
                int known = table.size();
                codes[missed[i]] = add(strings, order[missed[i]]);
                room -= table.size() > known ? Integer.BYTES + strings.length(order[missed[i]]) : 0;
                admitted++;
            }
            seenOnce[slot] = (char) (print >>> 16);
        }
        return admitted;
    }
}
