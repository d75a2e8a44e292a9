package io.coppice.engine.statement;

import io.coppice.core.sort.RowOrder;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Field;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.DoubleVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import java.util.ArrayList;
import java.util.List;

/// The least and the greatest value in each column of a result, for the setting `extremes`. NULL
/// and NaN count only where there is nothing else.
final class ResultExtremes {
    private final List<DataType> types;

    /// For each column, its least and its greatest value so far, or nothing.
    private final List<VectorBuilder> ends;

    ResultExtremes(List<Field> fields) {
        types = fields.stream().map(Field::type).toList();
        ends = new ArrayList<>(types.stream().map(type -> new VectorBuilder(type, 2)).toList());
    }

    void add(Batch batch) {
        for (int column = 0; column < types.size() && batch.rows() > 0; column++) {
            DataType type = types.get(column);
            VectorBuilder all = ends.get(column);
            all.append(batch.column(column), Scratch.HEAP);
            Vector values = all.build();
            int[] best = {0, 0};
            for (int row = 1; row < values.size() && type.isComparable(); row++) {
                for (int end = 0; end < 2 && isValue(values, row); end++) {
                    if (!isValue(values, best[end])
                            || RowOrder.compare(type, values, row, values, best[end])
                                            * (1 - 2 * end)
                                    < 0) {
                        best[end] = row;
                    }
                }
            }
            ends.set(column, new VectorBuilder(type, 2));
            ends.get(column).append(values.gather(best, 2, Scratch.HEAP), Scratch.HEAP);
        }
    }

    private static boolean isValue(Vector values, int row) {
        return !values.isNull(row)
                && !(values instanceof DoubleVector floats && Double.isNaN(floats.values()[row]));
    }

    /// After at least one row.
    Batch rows() {
        return new Batch(ends.stream().map(VectorBuilder::build).toList(), 2);
    }
}
