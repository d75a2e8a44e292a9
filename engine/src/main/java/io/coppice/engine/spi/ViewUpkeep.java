package io.coppice.engine.spi;

import io.coppice.storage.table.Transaction;

/// Keeps the materialized views over one capture's tables equal to their queries.
public interface ViewUpkeep {
    /// A new place for the rows that one transaction adds to those tables and removes from them.
    RowDeltas newDeltas();

    /// Stages the views' changes in a transaction, and then runs `commit`. A view that fails is set
    /// aside, and fails nothing else.
    ///
    /// @param transaction has all of the tables' changes, and the capture's new [StreamPosition]
    void commit(Transaction transaction, RowDeltas deltas, Runnable commit);

    /// Computes all views that read the tables anew, so that their files hold nothing that the
    /// tables have lost.
    void rewriteAll();
}
