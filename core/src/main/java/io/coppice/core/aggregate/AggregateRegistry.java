package io.coppice.core.aggregate;

import io.coppice.core.type.DataType;
import java.util.List;
import io.coppice.core.expression.Literal;

/// Finds aggregate functions by name, and binds calls to them.
public final class AggregateRegistry {
    private AggregateRegistry() {}

    /// Whether this names an aggregate, without any `If` suffix.
    public static boolean contains(String name) {
        throw new UnsupportedOperationException();
    }

    public static List<String> names() {
        throw new UnsupportedOperationException();
    }

    /// @param parameters the constants in the first brackets of `quantile(0.5)(x)`
    /// @param distinct whether the call says `DISTINCT`
    public static BoundAggregate bind(String name, List<Literal> parameters, List<DataType> arguments, boolean distinct) {
        throw new UnsupportedOperationException();
    }
}
