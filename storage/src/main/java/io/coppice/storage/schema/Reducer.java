package io.coppice.storage.schema;

import io.coppice.core.expression.Column;
import java.util.List;

/// What becomes of rows with equal sort keys when they meet.
///
/// @param arguments by kind: the version and the deletion flag, as far as given; the summed
///   columns; none; the sign
/// @param sequence a hidden column that orders the rows by their inserts
public record Reducer(Kind kind, List<Column> arguments, Column sequence) {

    /// Stored files hold these names. With VERSIONED_COLLAPSING, the version is part of the sort
    /// key.
    public enum Kind {
        REPLACING,
        SUMMING,
        AGGREGATING,
        COLLAPSING,
        VERSIONED_COLLAPSING
    }
}
