package io.coppice.storage.write;

import io.coppice.core.task.Tasks;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.BatchBuilder;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// The rows that an insert holds for one partition, as the batches that they came in. Nothing is
/// copied again until they are taken.
final class PartitionRows {
    /// Smaller batches are gathered, or their overhead would outweigh them.
    private static final int SMALL_ROWS = Batch.ROWS / 64;

    private static final long GATHERED_BYTES = 4 << 20;

    private final List<DataType> types;
    private final List<Batch> batches = new ArrayList<>();
    private @Nullable BatchBuilder small;
    private long batchBytes;
    private int rows;

    PartitionRows(List<DataType> types) {
        this.types = types;
    }

    int rows() {
        return rows;
    }

    /// The memory that it holds, spare room included.
    long bytes() {
        return batchBytes + (small == null ? 0 : small.byteSize());
    }

    /// @param owned whether the batch is flat, and may be kept
    void add(Batch batch, boolean owned, Scratch scratch) {
        rows += batch.rows();
        if (batch.rows() >= SMALL_ROWS) {
            seal();
            batches.add(owned ? batch : batch.flat(scratch).copy());
            batchBytes += batches.getLast().byteSize();
            return;
        }
        if (small == null) {
            small = new BatchBuilder(types, batch.rows());
        }
        small.append(batch, scratch);
        if (small.rows() >= Batch.ROWS - SMALL_ROWS || small.byteSize() > GATHERED_BYTES) {
            seal();
        }
    }

    private void seal() {
        if (small != null) {
            batches.add(small.build());
            batchBytes += small.byteSize();
            small = null;
        }
    }

    /// All rows, in flat batches.
    List<Batch> batches() {
        seal();
        return batches;
    }

    /// All rows as one batch, which it goes on holding.
    Batch whole(Tasks tasks) {
        Batch all = take(new VectorBuilder[types.size()], tasks);
        add(all, true, Scratch.HEAP);
        return all;
    }

    /// Gives up all rows as one batch. Each column's pieces are freed as soon as it is whole.
    ///
    /// @param into builders to use again, of which it makes those that are missing
    Batch take(@Nullable VectorBuilder[] into, Tasks tasks) {
        seal();
        int total = rows;
        Vector[][] columns = new Vector[types.size()][batches.size()];
        for (int i = 0; i < columns.length; i++) {
            int column = i;
            Arrays.setAll(columns[i], batch -> batches.get(batch).column(column));
        }
        boolean isWhole = batches.size() == 1;
        batches.clear();
        batchBytes = 0;
        rows = 0;
        if (!isWhole) {
            tasks.forEach(
                    columns.length,
                    i -> columns[i] = new Vector[] {joined(columns[i], into, i, total)});
        }
        return new Batch(Stream.of(columns).map(column -> column[0]).toList(), total);
    }

    private Vector joined(Vector[] pieces, @Nullable VectorBuilder[] into, int column, int total) {
        VectorBuilder whole = into[column];
        if (whole == null) {
            whole = new VectorBuilder(types.get(column), total);
            into[column] = whole;
        }
        whole.truncate(0);
        if (pieces[0] instanceof BytesVector) {
            whole.reserveBytes(
                    Stream.of(pieces)
                            .mapToLong(piece -> ((BytesVector) piece).offsets()[piece.size()])
                            .sum());
        }
        for (int i = 0; i < pieces.length; i++) {
            whole.appendFlat(pieces[i], 0, pieces[i].size());
        }
        return whole.build();
    }
}
