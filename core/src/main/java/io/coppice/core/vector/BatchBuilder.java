package io.coppice.core.vector;

import io.coppice.core.type.DataType;
import java.util.List;

/// Collects batches into one flat batch on the heap.
public final class BatchBuilder {
    private final List<VectorBuilder> columns;
    private int rows;

    public BatchBuilder(List<DataType> types, int expectedRows) {
        columns = types.stream().map(type -> new VectorBuilder(type, expectedRows)).toList();
    }

    public void append(Batch batch, Scratch temporary) {
        for (int i = 0; i < columns.size(); i++) {
            columns.get(i).append(batch.column(i), temporary);
        }
        rows += batch.rows();
    }

    /// Appends `count` rows of a flat batch.
    public void appendFlat(Batch batch, int from, int count) {
        for (int i = 0; i < columns.size(); i++) {
            columns.get(i).appendFlat(batch.column(i), from, count);
        }
        rows += count;
    }

    public int rows() {
        return rows;
    }

    public long byteSize() {
        long total = 0;
        for (VectorBuilder column : columns) {
            total += column.byteSize();
        }
        return total;
    }

    /// The rows so far, in this builder's own arrays: good until [#clear()].
    public Batch build() {
        return new Batch(columns.stream().map(VectorBuilder::build).toList(), rows);
    }

    public void clear() {
        columns.forEach(column -> column.truncate(0));
        rows = 0;
    }
}
