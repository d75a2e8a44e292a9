package io.coppice.engine.rollup;

import io.coppice.engine.spi.StreamPosition;
import io.coppice.storage.table.Snapshot;
import io.coppice.storage.table.Transaction;

/// A capture's commit that its views are yet to follow.
///
/// @param from the capture's position in the transaction's base
/// @param now with the tables' changes, and none of the views'
record PendingCommit(
        Transaction transaction, StreamPosition from, Snapshot now, NetDeltas deltas) {}
