package io.coppice.core.aggregate;

import io.coppice.core.vector.Vector;
import org.jspecify.annotations.Nullable;

/// Exact statistics of one argument over a zone, which stand in for its rows.
///
/// @param count the rows that are not NULL, at least one
/// @param extreme for [Need#MIN] or [Need#MAX], that value, as a flat vector of one row
/// @param sumHigh for [Need#SUM], the high half of the 128-bit sum
public record Summary(long count, @Nullable Vector extreme, long sumHigh, long sumLow) {
    /// The statistic that an aggregate can take instead of rows.
    public enum Need {
        COUNT,
        MIN,
        MAX,
        SUM,
        /// No statistic will do.
        ROWS_THEMSELVES
    }
}
