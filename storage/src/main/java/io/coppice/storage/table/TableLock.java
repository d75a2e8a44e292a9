package io.coppice.storage.table;

import java.util.Set;

/// The rights that a writer takes on a table, until its commit has its place in the log. Readers
/// take none.
public enum TableLock {
    /// To add rows. Any number of writers hold it at once.
    INSERT,

    /// To mark rows, to check a unique key, or to commit a rewrite. One writer holds it at a time.
    MARK,

    /// To replace parts. One writer holds it at a time, and a background merge gives it up when
    /// another waits.
    REWRITE,

    /// To merge some parts in the background. Any number of merges hold it at once, but nobody
    /// [#REWRITE] beside them.
    MERGE,

    /// To keep inserts out, while a column is computed for all rows.
    FENCE;

    /// What a statement takes to replace parts, and miss no mark.
    public static final Set<TableLock> MUTATION = Set.of(MARK, REWRITE);

    boolean conflictsWith(TableLock other) {
        return switch (this) {
            case INSERT -> other == FENCE;
            case MARK -> other == MARK;
            case REWRITE -> other == REWRITE || other == MERGE;
            case MERGE -> other == REWRITE;
            case FENCE -> other == FENCE || other == INSERT;
        };
    }
}
