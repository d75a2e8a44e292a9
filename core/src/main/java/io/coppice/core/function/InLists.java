package io.coppice.core.function;

import io.coppice.core.type.DataType;
import io.coppice.core.expression.Expression;
import java.util.List;
import io.coppice.core.expression.Literal;
import io.coppice.core.vector.Vector;

/// Builds `value IN (constants)`, as the call `in(value, <literal array of the value's type>)`.
///
/// Constants count by value: one that the value's type cannot hold, or a NULL, matches nothing. The result
/// is NULL where the value is. It is also the filter that a join's build side puts on the other side, so
/// it is cheap to build for a million values, and runs as a bitmap test where they are dense.
public final class InLists {
    private InLists() {}

    /// @param items each of its own type
    public static Expression of(Expression value, List<Literal> items, FunctionContext context) {
        throw new UnsupportedOperationException();
    }

    /// @param items a flat vector on the heap, which may hold repeats
    public static Expression of(Expression value, DataType itemType, Vector items, FunctionContext context) {
        throw new UnsupportedOperationException();
    }
}
