package io.coppice.sql.bind;

import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.sql.plan.Table;
import java.util.List;

/// The table whose rows a statement changes, as the binder needs it.
public interface ChangedTable {
    /// Its own columns come first. The last two say where a row lies: its part, and its number
    /// there.
    Table rows();

    /// Its own columns.
    List<Column> columns();

    List<TextSearch> textSearches();

    /// The columns with these names, or an error.
    List<Column> named(List<String> names);

    /// A column's DEFAULT, over [#columns].
    Expression defaultOf(Column column);

    /// The value in the column's type. It fails where the column refuses it.
    Expression stored(Column column, Expression value);
}
