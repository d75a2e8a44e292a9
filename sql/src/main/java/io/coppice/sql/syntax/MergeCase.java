package io.coppice.sql.syntax;

import java.util.List;
import org.jspecify.annotations.Nullable;

/// One WHEN of a MERGE. A row gets the first that applies.
///
/// @param action null for DO NOTHING
/// @param columns those that get values. For an INSERT that names none, they are the table's first.
public record MergeCase(
        Match match,
        @Nullable ExpressionSyntax condition,
        @Nullable Verb action,
        List<String> columns,
        List<ExpressionSyntax> values) {
    public enum Verb {
        INSERT,
        UPDATE,
        DELETE,
        MERGE;

        /// What stands for it in a query of changes.
        public int code() {
            return name().charAt(0);
        }
    }

    /// Which of the two sides have a row.
    public enum Match {
        BOTH,
        SOURCE_ONLY,
        TARGET_ONLY
    }

    /// The one case of an UPDATE or a DELETE.
    public static MergeCase always(Verb action, List<ColumnAssignment> assignments) {
        return new MergeCase(
                Match.BOTH,
                null,
                action,
                assignments.stream().map(ColumnAssignment::column).toList(),
                assignments.stream().map(ColumnAssignment::value).toList());
    }
}
