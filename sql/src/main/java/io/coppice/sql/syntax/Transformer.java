package io.coppice.sql.syntax;

import java.util.List;
import org.jspecify.annotations.Nullable;

/// What may follow `*` or `COLUMNS(...)`, and changes the columns that it stands for.
public sealed interface Transformer {
    /// `EXCEPT (a, b)`, or with a pattern `EXCEPT ('^tmp_')`.
    record Except(List<String> names, ExpressionSyntax.@Nullable StringLiteral pattern)
            implements Transformer {}

    /// `REPLACE (value AS column, ...)`.
    ///
    /// @param strict whether each name must be that of a column
    record Replace(List<ExpressionSyntax.Aliased> values, boolean strict) implements Transformer {}

    /// `APPLY (function)`: a name, a call with the parameters of an aggregate, or a lambda.
    record Apply(ExpressionSyntax function) implements Transformer {}
}
