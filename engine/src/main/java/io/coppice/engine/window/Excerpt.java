package io.coppice.engine.window;

import io.coppice.sql.plan.WindowCall;
import java.util.List;
import java.util.Map;

/// One block of a [LargePartition], with the other rows that its results depend on: some on each
/// side, and some at the ends of the partition and of the block's peers.
///
/// @param from the block's first row in the excerpt; only the block's rows get right results
/// @param places each row's place in the partition, from 0
/// @param peersBefore how many runs of peers end before the block
/// @param gaps the stretches that are left out
/// @param totals for each aggregate whose frames reach across them
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record Excerpt(
        int from,
        int to,
        long[] places,
        long peersBefore,
        List<Gap> gaps,
        Map<WindowCall, PieceTotals> totals) {
    /// The pieces from `firstPiece` up to `endPiece` are left out after a row. A frame has that row
    /// exactly if it has them.
    record Gap(int row, int firstPiece, int endPiece) {}
}
