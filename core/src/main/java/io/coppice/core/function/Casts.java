package io.coppice.core.function;

import io.coppice.core.expression.Expression;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.CommonTypes;
import io.coppice.core.type.DataType;
import java.util.List;

/// Conversions between types.
public final class Casts {
    private Casts() {}

    /// `CAST(value AS target)`, with ClickHouse's meaning: integers wrap. The result has exactly
    /// that type.
    public static Expression cast(Expression value, DataType target, FunctionContext context) {
        return FunctionRegistry.builtIn()
                .call("_cast", List.of(value, CallSite.witness(target)), context);
    }

    /// The conversion on the way into a column. A value that the column cannot hold is refused,
    /// with an error that shows it, and never wrapped or zeroed; fractions finer than the column
    /// are cut off.
    public static Expression assign(Expression value, DataType target, FunctionContext context) {
        return FunctionRegistry.builtIn()
                .call("_assign", List.of(value, CallSite.witness(target)), context);
    }

    /// The least type that holds all of `types`, or a `NO_COMMON_TYPE` error.
    public static DataType commonType(List<DataType> types) {
        return CommonTypes.of(types);
    }
}
