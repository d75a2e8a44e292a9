package io.coppice.core.skipping;

import io.coppice.core.bounds.Bounds;
import io.coppice.core.expression.Expression;
import java.util.List;
import org.jspecify.annotations.Nullable;
import io.coppice.core.vector.Vector;
import io.coppice.core.bounds.Verdict;
import io.coppice.core.bounds.Zone;

/// Bounds an expression over zones, for one thread.
public final class BoundsEvaluator {
    private final Expression expression;

    /// @param facts expressions (bare columns too) that zones may know more about, through [Zone#fact]
    public BoundsEvaluator(Expression expression, List<Expression> facts) {
        this.expression = expression;
    }

    /// Never fails: an error in a rule means unknown.
    public Bounds bounds(Zone zone) {
        return Bounds.unknown(expression.type());
    }

    /// Whether the expression, as a filter, keeps the zone's rows.
    public Verdict verdict(Zone zone) {
        return Verdict.MAYBE;
    }

    /// The expression's value, as a flat vector of one row that may be NULL, if all the zone's rows
    /// provably share it.
    public @Nullable Vector constant(Zone zone) {
        return null;
    }

    /// The names of the expression's functions that have no rule of their own.
    public List<String> functionsWithoutRule() {
        return List.of();
    }
}
