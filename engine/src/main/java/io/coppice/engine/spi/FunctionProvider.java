package io.coppice.engine.spi;

import io.coppice.core.expression.Literal;
import io.coppice.core.type.DataType;
import io.coppice.sql.syntax.ExpressionSyntax;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Functions that are written in SQL, and the functions of constants that their bodies need.
public interface FunctionProvider {
    /// Whether it has a body for this name, in any letter case. A name that starts with `::` is a
    /// cast.
    boolean defines(String function);

    /// The body of a function that it defines, with `$1` for the first argument.
    ExpressionSyntax definition(String function, List<DataType> arguments);

    /// Calls a function whose name starts with `system$`. Null if it is not one of its own.
    default @Nullable Literal call(
            String function, List<Literal> arguments, PlanningContext context) {
        return null;
    }
}
