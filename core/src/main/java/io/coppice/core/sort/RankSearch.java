package io.coppice.core.sort;

import java.util.Arrays;
import java.util.stream.IntStream;

/// Finds places among some rising ranks. A table by the ranks' top bits comes close, and a few
/// steps of binary search do the rest. Those are the same for every row, so they need no branch,
/// and the rows' loads overlap.
final class RankSearch {
    private static final int CELL_BITS = 12;

    private final long least;
    private final long greatest;
    private final int shift;
    // How many distinct ranks lie before each cell, and the most that lie in one.
    private final char[] before;
    private final int mostInCell;
    // The distinct ranks, and after them ones that nothing is above.
    private final long[] distinct;
    // The first place of each of them.
    private final int[] firsts;

    /// @param ranks unsigned, and fewer than 65,536
    RankSearch(long[] ranks, int count) {
        firsts =
                IntStream.rangeClosed(0, count + 1)
                        .filter(i -> i == 0 || i >= count || ranks[i] != ranks[i - 1])
                        .map(i -> Math.min(i, count))
                        .toArray();
        int size = firsts.length - 2;
        distinct = new long[2 * size + 2];
        Arrays.setAll(distinct, i -> i < size ? ranks[firsts[i]] : -1);
        least = distinct[0] ^ Long.MIN_VALUE;
        greatest = distinct[Math.max(0, size - 1)] ^ Long.MIN_VALUE;
        shift =
                Math.max(
                        0,
                        Long.SIZE
                                - Long.numberOfLeadingZeros(greatest - least)
                                - (size > 2 ? CELL_BITS : 1));
        before = new char[cell(-1) + 2];
        int most = 0;
        for (int i = 0; i < size; i++) {
            most = Math.max(most, ++before[cell(distinct[i]) + 1]);
        }
        mostInCell = most;
        for (int cell = 1; cell < before.length; cell++) {
            before[cell] += before[cell - 1];
        }
    }

    private int cell(long rank) {
        return (int)
                ((Math.min(Math.max(rank ^ Long.MIN_VALUE, least), greatest) - least) >>> shift);
    }

    /// Writes, for each sought rank, where the ranks that equal it start and end. If none does,
    /// both are where it would go.
    void find(long[] sought, int rows, int[] starts, int[] ends) {
        for (int row = 0; row < rows; row++) {
            starts[row] = before[cell(sought[row])];
        }
        for (int size = mostInCell; size > 0; size /= 2) {
            int half = (size + 1) / 2;
            for (int row = 0; row < rows; row++) {
                starts[row] += half & below(distinct[starts[row] + half - 1], sought[row]);
            }
        }
        for (int row = 0; row < rows; row++) {
            int place = starts[row];
            long difference = distinct[place] ^ sought[row];
            starts[row] = firsts[place];
            ends[row] = firsts[place + (int) (~(difference | -difference) >>> 63)];
        }
    }

    /// All ones if `a` is below `b`, both unsigned, and else 0.
    static int below(long a, long b) {
        return (int) (((~a & b) | (~(a ^ b) & (a - b))) >> 63);
    }
}
