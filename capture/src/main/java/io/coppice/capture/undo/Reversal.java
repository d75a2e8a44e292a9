package io.coppice.capture.undo;

import io.coppice.capture.state.ColumnLayout;
import io.coppice.capture.state.FollowedTable;
import java.util.List;

/// What puts one table's rows back.
///
/// @param key the columns in which no two of its own rows agree, if there are any
record Reversal(FollowedTable table, List<ColumnLayout.Held> key, List<Step> steps) {
    static final long NONE = -1;

    /// A row to remove or to restore.
    ///
    /// @param pair is the same for the two steps of a row that keeps its key, and else `NONE`
    /// @param copies without a key, how many such rows the table must have beforehand; else `NONE`
    /// @param values constants, each after a comma
    record Step(boolean restores, long pair, long copies, String values) {}

    long count(boolean paired, boolean restores) {
        return steps.stream()
                .filter(step -> (step.pair != NONE) == paired && step.restores == restores)
                .count();
    }
}
