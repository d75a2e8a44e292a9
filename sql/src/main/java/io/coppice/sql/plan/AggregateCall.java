package io.coppice.sql.plan;

import io.coppice.core.aggregate.BoundAggregate;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/// One aggregate of a [Plan.Aggregate], over the rows where the condition, if any, is true.
public record AggregateCall(
        Column target,
        BoundAggregate function,
        List<Expression> arguments,
        @Nullable Expression condition) {

    /// The arguments, and then the condition.
    public List<Expression> inputs() {
        List<Expression> inputs = new ArrayList<>(arguments);
        if (condition != null) {
            inputs.add(condition);
        }
        return inputs;
    }

    public AggregateCall map(UnaryOperator<Expression> change) {
        return new AggregateCall(
                target,
                function,
                arguments.stream().map(change).toList(),
                condition == null ? null : change.apply(condition));
    }
}
