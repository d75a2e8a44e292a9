package io.coppice.sql.plan;

import io.coppice.core.aggregate.BoundAggregate;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/// One function of a [Plan.Window].
///
/// @param condition the rows that an aggregate or a [Pick] counts, if not all
public record WindowCall(
        Column target,
        Computation function,
        List<Expression> arguments,
        @Nullable Expression condition,
        Frame frame) {
    /// What is computed for each row.
    public sealed interface Computation {}

    /// A number from the row's place in its partition. The frame plays no part.
    public enum Ranking implements Computation {
        ROW_NUMBER,
        RANK,
        DENSE_RANK,
        PERCENT_RANK,
        CUME_DIST
    }

    /// The row's bucket, from 1, of so many that are as even as can be. If the call has an
    /// argument, its value in the partition's first row says how many.
    public record Tile(long buckets) implements Computation {}

    /// The first argument at another row of the frame, or the second at this row if there is none.
    /// Both have the target's type. A third between them has each row's own steps, and where it is
    /// NULL so is the result.
    ///
    /// @param steps how far from the anchor; negative goes back
    public record Pick(Anchor anchor, long steps) implements Computation {}

    /// Where a [Pick] counts from.
    public enum Anchor {
        THIS_ROW,
        FRAME_START,
        FRAME_END
    }

    public record Aggregated(BoundAggregate function) implements Computation {}

    public List<Expression> inputs() {
        List<Expression> inputs = new ArrayList<>(arguments);
        if (condition != null) {
            inputs.add(condition);
        }
        inputs.addAll(frame.expressions());
        return inputs;
    }

    public WindowCall map(UnaryOperator<Expression> change) {
        return new WindowCall(
                target,
                function,
                arguments.stream().map(change).toList(),
                condition == null ? null : change.apply(condition),
                frame.map(change));
    }
}
