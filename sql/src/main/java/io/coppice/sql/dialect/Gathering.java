package io.coppice.sql.dialect;

import io.coppice.core.expression.Expression;
import io.coppice.sql.plan.SortKey;
import java.util.List;

/// One call of an aggregate, as it was written and as the query will compute it. A [Typing] makes
/// its result of the engine's aggregates: a mean, for example, of a sum and a count.
public interface Gathering {
    String name();

    /// In a call with WITHIN GROUP, those before that clause.
    List<Operand> arguments();

    boolean distinct();

    /// The ORDER BY among the arguments, or in WITHIN GROUP.
    List<SortKey> order();

    boolean withinGroup();

    /// Adds an aggregate of the engine over the call's rows: those of its group or frame that pass
    /// its FILTER. Rows with a NULL argument do not count. Where no row does, the result is NULL,
    /// unless it is a count or an array.
    Expression add(String aggregate, boolean distinct, List<Expression> arguments);
}
