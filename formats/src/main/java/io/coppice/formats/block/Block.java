package io.coppice.formats.block;

import io.coppice.core.type.Field;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/// A block that has been read. Its values are decoded and checked only as batches are made of it,
/// which any thread may do.
public final class Block {
    private final String place;
    private final List<Field> fields;
    private final List<RawColumn> columns;
    private final int rows;
    private final long bytes;

    public Block(String place, List<Field> fields, List<RawColumn> columns, int rows, long bytes) {
        this.place = place;
        this.fields = fields;
        this.columns = columns;
        this.rows = rows;
        this.bytes = bytes;
    }

    public List<Field> fields() {
        return fields;
    }

    public int rows() {
        return rows;
    }

    /// As it arrived.
    public long bytes() {
        return bytes;
    }

    /// How many rows the batch that starts at one has.
    public int batchRows(int from) {
        return Math.min(Batch.ROWS, rows - from);
    }

    /// The batch that starts at a row, with its share of the bytes.
    public TypedRows.Group group(int from) {
        return new TypedRows.Group() {
            @Override
            public long bytes() {
                return bytes * (from + batchRows(from)) / rows - bytes * from / rows;
            }

            @Override
            public void read(List<Integer> wanted, Scratch scratch, Consumer<Batch> taker) {
                taker.accept(batch(wanted, from, scratch));
            }
        };
    }

    /// The batch that starts at a row.
    ///
    /// @param wanted the indexes of its columns
    public Batch batch(List<Integer> wanted, int from, Scratch scratch) {
        List<Vector> vectors = new ArrayList<>();
        for (int column : wanted) {
            try {
                vectors.add(columns.get(column).slice(from, batchRows(from), null, scratch));
            } catch (BadBlock bad) {
                throw bad.at(place + ", column " + fields.get(column).name());
            }
        }
        return new Batch(vectors, batchRows(from));
    }
}
