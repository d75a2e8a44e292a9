package io.coppice.storage.upkeep;

import io.coppice.core.aggregate.Accumulator;
import io.coppice.core.expression.Expression;
import io.coppice.core.hash.KeyTable;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.ConstantVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.Vectors;
import io.coppice.storage.projection.Projection;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// The groups of one stretch of a part, on their way into a grouped projection.
final class StretchGroups {
    private final Projection projection;
    private final @Nullable KeyTable keys;
    private final List<Accumulator> states;
    private long rows;

    StretchGroups(Projection projection) {
        this.projection = projection;
        keys =
                projection.keys().isEmpty()
                        ? null
                        : new KeyTable(projection.keys().stream().map(Expression::type).toList());
        states =
                projection.measures().stream()
                        .map(measure -> measure.toState().newAccumulator())
                        .toList();
    }

    /// @param inputs the values of [Projection#inputs]
    void add(Batch inputs, Scratch scratch) {
        int[] groups = scratch.ints(inputs.rows());
        int place = projection.keys().size();
        if (keys == null) {
            Arrays.fill(groups, 0, inputs.rows(), 0);
        } else {
            keys.add(inputs.columns().subList(0, place), inputs.rows(), groups, scratch);
        }
        for (int i = 0; i < states.size(); i++) {
            Projection.Measure measure = projection.measures().get(i);
            List<Vector> arguments =
                    inputs.columns().subList(place, place + measure.arguments().size());
            place += measure.inputs().size();
            states.get(i).grow(size());
            states.get(i)
                    .addWhere(
                            measure.condition() == null
                                    ? null
                                    : Vectors.trueRows(inputs.column(place - 1), scratch),
                            groups,
                            arguments,
                            inputs.rows(),
                            scratch);
        }
        rows += inputs.rows();
    }

    int size() {
        return keys == null ? 1 : keys.size();
    }

    long rows() {
        return rows;
    }

    long byteSize() {
        return (keys == null ? 0 : keys.byteSize())
                + states.stream().mapToLong(Accumulator::byteSize).sum();
    }

    /// The projection's columns, flat.
    Batch finish(long end) {
        List<Vector> columns =
                new ArrayList<>(keys == null ? List.of() : keys.keys(0, size(), Scratch.HEAP));
        states.forEach(state -> columns.add(state.finish(0, size(), Scratch.HEAP)));
        columns.add(new ConstantVector(LongVector.of(end), size()));
        return new Batch(columns, size()).flat(Scratch.HEAP);
    }
}
