package io.coppice.core.skipping;

import io.coppice.core.bounds.Bounds;
import io.coppice.core.bounds.Ranges;
import io.coppice.core.expression.Call;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Evaluator;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.core.vector.Vectors;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// The few-values rule for AND, OR and CASE over one column: the whole expression runs on each of
/// the zone's values. Bounding its branches apart would forget that they see the same value.
final class WholeEvaluation {
    private final Column column;

    private final Call call;
    private @Nullable Evaluator evaluator;

    private WholeEvaluation(Call call, Column column) {
        this.call = call;
        this.column = column;
    }

    static @Nullable WholeEvaluation of(Call call) {
        if (!call.movable() || !call.type().elements().isEmpty()) {
            return null;
        }
        List<Column> columns = List.copyOf(call.columns());
        return columns.size() == 1 ? new WholeEvaluation(call, columns.getFirst()) : null;
    }

    Column column() {
        return column;
    }

    /// The exact bounds, if the column's values are listed.
    @Nullable Bounds apply(Bounds ofColumn) {
        Vector values = ofColumn.values();
        if (values == null || values.size() == 0) {
            return null;
        }
        VectorBuilder inputs = new VectorBuilder(column.type(), values.size() + 1);
        inputs.append(values, Scratch.HEAP);
        if (ofColumn.mayBeNull() && column.type().nullable()) {
            inputs.appendNull();
        }
        if (evaluator == null) {
            evaluator = new Evaluator(List.of(call), List.of(column));
        }
        Batch results =
                evaluator.evaluate(new Batch(List.of(inputs.build()), inputs.size()), Scratch.HEAP);
        Vector present = Vectors.withoutNulls(results.column(0), Scratch.HEAP).flat(Scratch.HEAP);
        return present.size() == 0
                ? Bounds.ONLY_NULL
                : new Bounds(
                        present.size() < results.rows(),
                        Ranges.hull(call.type(), present),
                        present,
                        null);
    }
}
