package io.coppice.sql.plan;

import io.coppice.core.bounds.Range;
import io.coppice.core.type.DataType;
import io.coppice.core.type.StreamSet;
import io.coppice.core.vector.Vector;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/// Something that a [Plan.Scan] reads: a stored table, a system table, a file, `numbers()`.
public interface Table {
    /// A hidden column, such as `_part`, can be named but is no part of `*`.
    record TableColumn(String name, DataType type, boolean hidden) {}

    /// What is known of a column's values without reading them.
    ///
    /// @param distinct about how many there are at most, or NaN
    /// @param values a flat vector of all or most of them, if they are few
    record Profile(double distinct, Range.@Nullable Longs range, @Nullable Vector values) {
        public static final Profile UNKNOWN = new Profile(Double.NaN, null, null);
    }

    /// The name to show in a plan.
    String name();

    List<TableColumn> columns();

    /// About how many rows it has, for choosing the order of joins.
    long estimatedRows();

    /// The table as it was at a time, if it knows that itself.
    default @Nullable Table asOf(Instant time) {
        return null;
    }

    default Profile profile(int column) {
        return Profile.UNKNOWN;
    }

    /// The columns of its primary key, in which no two rows agree. Empty if it has none.
    default List<Integer> uniqueKey() {
        return List.of();
    }

    /// Whether a second scan is cheap and gives the same rows, as it need not for a file.
    default boolean isStored() {
        return true;
    }

    /// The same table for a scan that needs only some streams of some columns, given by their
    /// indexes. It may leave the other streams unread.
    default Table reading(Map<Integer, StreamSet> needed) {
        return this;
    }

    /// Throws if the user may not read one of these columns.
    default void checkRead(Collection<Integer> columns) {}

    /// The table as FINAL shows it, if its engine merges rows with equal keys.
    default @Nullable Table asFinal() {
        return null;
    }

    /// For a table whose rows lie on other servers, the last rewrite of any plan that scans it. It
    /// decides what runs where.
    default @Nullable UnaryOperator<Plan> placement() {
        return null;
    }
}
