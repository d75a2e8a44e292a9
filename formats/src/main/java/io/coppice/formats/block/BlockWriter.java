package io.coppice.formats.block;

import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.Field;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Scratch;
import java.util.List;

/// Gathers batches into blocks, laid out as [BlockLayout] tells. A client pays for each block, so a
/// full one is several batches long.
public final class BlockWriter {
    static final int FULL_ROWS = 1 << 16;
    private static final int FULL_BYTES = 4 << 20;

    /// Field 1 says that these are no overflow rows, and field 2 that they are in no bucket.
    private static final byte[] INFO = {1, 0, 2, -1, -1, -1, -1, 0};

    private final List<Field> fields;
    private final BlockLayout layout;
    private final List<ColumnEncoder> columns;
    private final Scratch scratch = new Scratch();
    private int rows;

    public BlockWriter(List<Field> fields, BlockLayout layout) {
        this.fields = fields;
        this.layout = layout;
        columns =
                fields.stream()
                        .map(field -> new ColumnEncoder(layout.written(field.type()), layout))
                        .toList();
    }

    public void append(Batch batch) {
        for (int i = 0; i < columns.size(); i++) {
            columns.get(i).append(batch.column(i), batch.rows(), scratch);
            scratch.release(0);
        }
        rows += batch.rows();
    }

    /// Those that wait.
    public int rows() {
        return rows;
    }

    public boolean isFull() {
        return rows >= FULL_ROWS
                || columns.stream().mapToLong(ColumnEncoder::byteSize).sum() >= FULL_BYTES;
    }

    /// Writes the rows that wait as one block. Without any, it tells just names and types.
    public void drainTo(TextBuffer out) {
        if (layout.hasInfo()) {
            out.append(INFO);
        }
        BinaryText.count(out, columns.size());
        BinaryText.count(out, rows);
        for (int i = 0; i < columns.size(); i++) {
            ColumnEncoder column = columns.get(i);
            BinaryText.string(out, fields.get(i).name());
            BinaryText.string(out, column.type().toString());
            if (layout.hasSerializationKinds()) {
                out.append((byte) 0);
            }
            if (rows > 0) {
                column.writeVersions(out);
                column.drainTo(out);
            }
        }
        rows = 0;
    }
}
