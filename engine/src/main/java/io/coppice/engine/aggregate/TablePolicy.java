package io.coppice.engine.aggregate;

import io.coppice.core.vector.Batch;

/// Decides, for one thread, how large its table of groups may grow, and when rows go past it.
///
/// The first table may be large. It ends early if new groups keep coming so fast that it is bound
/// to fill. Then a small one is tried, which stays in the cache, and is kept if it takes nearly as
/// many rows for each group. Where no table makes the rows much fewer, they go past it for a while.
final class TablePolicy {
    static final int LARGE_TABLE = 1 << 18;
    private static final int SMALL_TABLE = 1 << 14;
    private static final double NEARLY = 0.6;
    // A table pays if it takes this many rows for each group.
    private static final double WORTHWHILE = 1.8;
    private static final int ROWS_WITHOUT_TABLE = 1 << 22;

    private int mostGroups = LARGE_TABLE;
    private boolean triedSmall;
    private double rowsPerLargeGroup;
    private long rowsToPass;
    private long rows;
    // At the last look: the table's rows and groups, and the share of recent rows that were new
    // groups.
    private long rowsThen;
    private int groupsThen;
    private double newShareThen = 1;

    /// Whether rows are to go past the table for now.
    boolean isPassing() {
        return rowsToPass > 0;
    }

    void passed(int count) {
        rowsToPass -= count;
    }

    /// Has all further rows go past the table.
    void passAll() {
        rowsToPass = Long.MAX_VALUE;
    }

    /// The rows that the table has taken.
    long rows() {
        return rows;
    }

    /// Counts rows that the table has taken, and tells whether it is to be emptied.
    boolean isFullAfter(int count, int groups) {
        rows += count;
        if (groups >= mostGroups) {
            return true;
        }
        if (groups < Math.max(SMALL_TABLE, 2 * groupsThen)) {
            return false;
        }
        // The share falls in a straight line to 0 at the number of groups, if those are equally
        // likely.
        double newShare = (double) (groups - groupsThen) / (double) (rows - rowsThen);
        double fall = (newShareThen - newShare) / (groups / 2.0);
        boolean hopeless =
                groupsThen > 0 && newShare * WORTHWHILE > 1 && newShare > fall * 2 * LARGE_TABLE;
        rowsThen = rows;
        groupsThen = groups;
        newShareThen = newShare;
        return hopeless;
    }

    /// Decides how to go on after a table of so many groups, and returns how many the next should
    /// have room for.
    int emptied(int groups) {
        double rowsPerGroup = (double) rows / groups;
        if (mostGroups == LARGE_TABLE) {
            rowsPerLargeGroup = rowsPerGroup;
        }
        if (Math.max(rowsPerGroup, NEARLY * rowsPerLargeGroup) < WORTHWHILE) {
            rowsToPass = Math.max(rowsToPass, ROWS_WITHOUT_TABLE);
            mostGroups = SMALL_TABLE;
        } else {
            boolean small =
                    !triedSmall
                            || (mostGroups == SMALL_TABLE
                                    && rowsPerGroup >= NEARLY * rowsPerLargeGroup);
            mostGroups = small ? SMALL_TABLE : LARGE_TABLE;
            triedSmall = true;
        }
        rows = 0;
        rowsThen = 0;
        groupsThen = 0;
        return mostGroups == SMALL_TABLE && !isPassing() ? SMALL_TABLE + Batch.ROWS / 2 : 0;
    }
}
