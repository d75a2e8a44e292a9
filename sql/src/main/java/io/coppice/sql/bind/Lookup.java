package io.coppice.sql.bind;

import io.coppice.core.expression.Expression;
import io.coppice.core.type.DataType;
import java.util.List;

/// Rows in memory that are found by their key.
public interface Lookup {
    List<DataType> keyTypes();

    /// The columns outside the key.
    List<String> attributes();

    /// Whether a row has this key, whose parts have the lanes of the [#keyTypes].
    Expression has(List<Expression> key);

    /// A column of the row with this key, or else the column's default.
    Expression get(String attribute, List<Expression> key);
}
