package io.coppice.core.vector;

import io.coppice.core.type.DataType;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/// Some rows, as one vector for each column. It may have rows and no columns.
///
/// A batch handed to a consumer is good only during that call, since its arrays may come from a
/// [Scratch]. To keep it, [#copy()] it.
public record Batch(List<Vector> columns, int rows) {
    /// The number of rows that sources aim to put in a batch.
    public static final int ROWS = 8192;

    public Vector column(int index) {
        return columns.get(index);
    }

    public Batch gather(int[] picked, int count, Scratch scratch) {
        return map(column -> column.gather(picked, count, scratch), count);
    }

    /// The rows whose bit is set.
    public Batch filter(long[] bits, Scratch scratch) {
        int count = Bits.count(bits, rows);
        if (count == rows) {
            return this;
        }
        int[] picked = scratch.ints(count);
        Bits.positions(bits, rows, picked);
        return gather(picked, count, scratch);
    }

    public Batch slice(int from, int count, Scratch scratch) {
        return from == 0 && count == rows
                ? this
                : gather(Vectors.sequence(from, count, scratch), count, scratch);
    }

    public Batch flat(Scratch scratch) {
        return map(column -> column.flat(scratch), rows);
    }

    public Batch copy() {
        return map(Vector::copy, rows);
    }

    public long byteSize() {
        long total = 0;
        for (Vector column : columns) {
            total += column.byteSize();
        }
        return total;
    }

    private Batch map(UnaryOperator<Vector> change, int count) {
        List<Vector> changed = new ArrayList<>(columns.size());
        for (Vector column : columns) {
            changed.add(change.apply(column));
        }
        return new Batch(changed, count);
    }

    /// One row of the types' defaults.
    public static Batch ofDefaults(List<DataType> types) {
        return new Batch(
                types.stream().map(type -> Vectors.defaults(type, 1, Scratch.HEAP)).toList(), 1);
    }
}
