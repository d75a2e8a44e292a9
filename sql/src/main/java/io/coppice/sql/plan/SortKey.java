package io.coppice.sql.plan;

import io.coppice.core.expression.Expression;
import java.util.function.UnaryOperator;

/// One key of a [Plan.Sort]. `nullsFirst` holds in either direction.
public record SortKey(Expression value, boolean descending, boolean nullsFirst) {
    public SortKey map(UnaryOperator<Expression> change) {
        return new SortKey(change.apply(value), descending, nullsFirst);
    }
}
