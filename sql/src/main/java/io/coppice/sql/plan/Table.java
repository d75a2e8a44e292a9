package io.coppice.sql.plan;

import io.coppice.core.type.DataType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Something that a [Plan.Scan] reads: a stored table, a system table, a file, `numbers()`.
public interface Table {
    /// A hidden column, such as `_part`, can be named but is no part of `*`.
    record TableColumn(String name, DataType type, boolean hidden) {}

    /// The name to show in a plan.
    String name();

    List<TableColumn> columns();

    /// About how many rows it has, for choosing the order of joins.
    long estimatedRows();

    /// Whether a second scan is cheap and gives the same rows, as it need not for a file.
    default boolean isStored() {
        return true;
    }

    /// The table as FINAL shows it, if its engine merges rows with equal keys.
    default @Nullable Table asFinal() {
        return null;
    }
}
