package io.coppice.core.function;

import io.coppice.core.type.DataType;
import io.coppice.core.expression.Expression;
import java.util.List;

/// Conversions between types.
public final class Casts {
    private Casts() {}

    /// `CAST(value AS target)`, with ClickHouse's meaning: integers wrap. The result has exactly that type.
    public static Expression cast(Expression value, DataType target, FunctionContext context) {
        throw new UnsupportedOperationException();
    }

    /// The conversion on the way into a column. A value that the column cannot hold is refused, with an
    /// error that shows it, and never wrapped or zeroed; fractions finer than the column are cut off.
    public static Expression assign(Expression value, DataType target, FunctionContext context) {
        throw new UnsupportedOperationException();
    }

    /// The least type that holds all of `types`, or a `NO_COMMON_TYPE` error.
    public static DataType commonType(List<DataType> types) {
        throw new UnsupportedOperationException();
    }
}
