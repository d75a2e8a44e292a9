package io.coppice.engine.catalog;

import io.coppice.core.expression.Column;
import io.coppice.storage.table.TableVersion;
import java.util.List;

/// A table or a view in a list of them.
///
/// @param provided whether its columns are those that a query of it gives, and not its stored ones
/// @param key the names of the columns of its primary key
public record Listed(TableVersion table, boolean provided, List<String> key) {
    public static Listed of(TableVersion table) {
        boolean isView = Declarations.isView(table.definition());
        // The key of what a rollup stores is none of its columns.
        return new Listed(
                table,
                isView,
                isView
                        ? List.of()
                        : table.schema().uniqueKey().stream().map(Column::name).toList());
    }
}
