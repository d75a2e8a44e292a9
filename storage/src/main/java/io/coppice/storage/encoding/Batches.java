package io.coppice.storage.encoding;

import io.coppice.core.type.DataType;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Scratch;
import io.coppice.storage.file.ByteSink;
import io.coppice.storage.file.ByteSource;
import java.util.List;

/// A batch as its number of rows, and each column in a block.
public final class Batches {

    private Batches() {}

    public static void write(Batch batch, List<DataType> types, ByteSink sink, Scratch scratch) {
        sink.writeCount(batch.rows());
        for (int i = 0; i < types.size(); i++) {
            BlockEncoder.writeWhole(types.get(i), batch.column(i), sink, scratch);
        }
    }

    public static Batch read(List<DataType> types, ByteSource source, Scratch scratch) {
        int rows = source.readSize();

        return new Batch(
                types.stream().map(type -> Block.readWhole(type, rows, source, scratch)).toList(),
                rows);
    }
}
