package io.coppice.formats.output;

import io.coppice.core.text.TextBuffer;
import io.coppice.core.text.Words;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Field;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.BatchBuilder;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.TupleVector;
import io.coppice.core.vector.Vector;
import io.coppice.formats.RowBinaryTypes;
import java.time.Duration;
import java.util.List;

/// ClickHouse's columnar format. A block is the counts of its columns and rows, and for each column
/// its name, its type and its values, each as [RowBinaryTypes] has it. A `Nullable` column starts
/// with a byte for each row, 1 for NULL. An array is the `u64` end of each row's elements, and then
/// those. A tuple is its fields in turn.
final class NativeWriter implements ResultWriter {
    private final Output output;
    private final TextBuffer text;
    private final RowBinaryWriter values;
    private final List<DataType> types;
    private final BatchBuilder pending;
    private final Scratch scratch = new Scratch();

    NativeWriter(Output output) {
        this.output = output;
        text = output.text;
        values = new RowBinaryWriter(output, 0);
        types = output.fields.stream().map(Field::type).toList();
        pending = new BatchBuilder(types, 0);
    }

    /// A filter leaves small batches, and a block has a cost.
    @Override
    public void write(Batch batch) {
        pending.append(batch, scratch);
        scratch.release(0);
        if (pending.rows() >= Batch.ROWS / 2) {
            writeBlock();
        }
    }

    @Override
    public void finish(Duration elapsed, long rowsRead, long bytesRead) {
        if (pending.rows() > 0) {
            writeBlock();
        }
        output.drain(true);
    }

    private void writeBlock() {
        Batch block = pending.build();
        values.writeCount(types.size());
        values.writeCount(block.rows());
        for (int i = 0; i < types.size(); i++) {
            values.writeString(output.fields.get(i).name());
            DataType type = RowBinaryTypes.narrowed(types.get(i), block.column(i));
            values.writeString(plain(RowBinaryTypes.declared(type)).toString());
            writeColumn(type, block.column(i), block.rows());
        }
        pending.clear();
        output.drain(false);
    }

    /// `LowCardinality` would announce another layout.
    private static DataType plain(DataType type) {
        return type.bare()
                .withElements(type.elements().stream().map(NativeWriter::plain).toList())
                .withNullable(type.nullable());
    }

    private void writeColumn(DataType type, Vector column, int rows) {
        for (int row = 0; type.nullable() && row < rows; row++) {
            text.append((byte) (column.isNull(row) ? 1 : 0));
        }
        switch (column) {
            case LongVector longs -> {
                int width = Math.max(1, RowBinaryTypes.width(type));
                byte[] bytes = text.reserve(rows * width + Long.BYTES);
                int start = text.size();
                for (int row = 0; row < rows; row++) {
                    Words.putLong(bytes, start + row * width, longs.values()[row]);
                }
                text.resize(start + rows * width);
            }
            case ListVector list -> {
                for (int row = 1; row <= rows; row++) {
                    values.writeWord(list.offsets()[row], Long.BYTES);
                }
                writeColumn(type.element(), list.elements(), list.offsets()[rows]);
            }
            case TupleVector tuple -> {
                for (int i = 0; i < type.elements().size(); i++) {
                    writeColumn(type.elements().get(i), tuple.fields().get(i), rows);
                }
            }
            default -> {
                for (int row = 0; row < rows; row++) {
                    values.writeValue(type, column, row);
                }
            }
        }
    }
}
