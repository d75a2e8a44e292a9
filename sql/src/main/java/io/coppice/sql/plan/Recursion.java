package io.coppice.sql.plan;

import io.coppice.core.expression.Expression;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// A recursive WITH query, as a table. Its rows are those of a first plan, and then those that a
/// step makes of the rows of the round before, until a round has none.
public interface Recursion extends Table {
    /// The rows of the round before, for the step to scan.
    Table previous();

    /// Gives it its optimised plans, once.
    ///
    /// @param keys for a UNION without ALL, what is equal in equal rows, over [#columns] by their
    ///   places as ids. Null for UNION ALL.
    void define(Plan first, Plan step, @Nullable List<Expression> keys);
}
