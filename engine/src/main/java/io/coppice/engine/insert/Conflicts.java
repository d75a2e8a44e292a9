package io.coppice.engine.insert;

import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// What an insert does with a row whose unique key is taken.
public sealed interface Conflicts {
    record Refuse() implements Conflicts {}

    record Skip() implements Conflicts {}

    /// Changes the row that has the key. The expressions are over the table's columns, for that
    /// row, and over `excluded`, for the new one.
    ///
    /// @param values each of its column's type
    record Update(List<Column> excluded, Map<Column, Expression> values, @Nullable Expression where)
            implements Conflicts {}
}
