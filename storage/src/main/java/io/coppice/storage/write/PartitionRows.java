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
    private final List<Held> held = new ArrayList<>();
    private @Nullable BatchBuilder small;
    private long heldBytes;
    private int rows;

    private record Held(BatchCopies.Copy copy, long bytes) {}

    PartitionRows(List<DataType> types) {
        this.types = types;
    }

    int rows() {
        return rows;
    }

    /// The memory that it holds, spare room included.
    long bytes() {
        return heldBytes + (small == null ? 0 : small.byteSize());
    }

    /// @param owned the same rows, if they may be kept
    void add(Batch batch, BatchCopies.@Nullable Copy owned, Scratch scratch) {
        if (owned == null) {
            copy(batch, scratch);
        } else {
            adopt(owned, scratch);
        }
    }

    private void copy(Batch batch, Scratch scratch) {
        if (batch.rows() >= SMALL_ROWS) {
            adopt(BatchCopies.Copy.kept(batch.flat(scratch).copy()), scratch);
            return;
        }
        if (small == null) {
            small = new BatchBuilder(types, batch.rows());
        }
        small.append(batch, scratch);
        rows += batch.rows();
        if (small.rows() >= Batch.ROWS - SMALL_ROWS || small.byteSize() > GATHERED_BYTES) {
            seal();
        }
    }

    private void adopt(BatchCopies.Copy copy, Scratch scratch) {
        if (copy.batch().rows() < SMALL_ROWS) {
            copy(copy.batch(), scratch);
            copy.release().run();
        } else {
            seal();
            hold(copy, copy.batch().byteSize());
            rows += copy.batch().rows();
        }
    }

    private void hold(BatchCopies.Copy copy, long bytes) {
        held.add(new Held(copy, bytes));
        heldBytes += bytes;
    }

    private void seal() {
        if (small != null) {
            hold(BatchCopies.Copy.kept(small.build()), small.byteSize());
            small = null;
        }
    }

    /// All rows, in flat batches.
    List<Batch> batches() {
        seal();
        return held.stream().map(piece -> piece.copy.batch()).toList();
    }

    /// All rows as one batch, which it goes on holding.
    Batch whole(Tasks tasks) {
        Batch all = take(tasks);
        adopt(BatchCopies.Copy.kept(all), Scratch.HEAP);
        return all;
    }

    /// Gives up all rows as one batch.
    Batch take(Tasks tasks) {
        seal();
        if (held.size() > 1) {
            return take(Integer.MAX_VALUE, Long.MAX_VALUE, new VectorBuilder[types.size()], tasks);
        }
        heldBytes = 0;
        rows = 0;
        return held.removeFirst().copy.batch();
    }

    /// Gives up the first batches as one, until it has enough rows or bytes. Each column's pieces
    /// are freed as soon as it is whole.
    ///
    /// @param into builders to use again, of which it makes those that are missing
    Batch take(int enoughRows, long enoughBytes, @Nullable VectorBuilder[] into, Tasks tasks) {
        seal();
        int count = 0;
        int total = 0;
        for (long bytes = 0;
                count < held.size() && total < enoughRows && bytes < enoughBytes;
                count++) {
            total += held.get(count).copy.batch().rows();
            bytes += held.get(count).bytes;
            heldBytes -= held.get(count).bytes;
        }
        List<Held> taken = held.subList(0, count);
        Vector[][] columns = new Vector[types.size()][count];
        for (int i = 0; i < columns.length; i++) {
            int column = i;
            Arrays.setAll(columns[i], piece -> taken.get(piece).copy.batch().column(column));
        }
        List<Runnable> releases = taken.stream().map(piece -> piece.copy.release()).toList();
        taken.clear();
        rows -= total;
        int size = total;
        tasks.forEach(
                columns.length, i -> columns[i] = new Vector[] {joined(columns[i], into, i, size)});
        releases.forEach(Runnable::run);
        return new Batch(Stream.of(columns).map(column -> column[0]).toList(), total);
    }

    private Vector joined(Vector[] pieces, @Nullable VectorBuilder[] into, int column, int total) {
        VectorBuilder whole = into[column];
        if (whole == null) {
            whole = new VectorBuilder(types.get(column), rows == 0 ? total : total + total / 8);
            into[column] = whole;
        }
        whole.truncate(0);
        if (pieces[0] instanceof BytesVector) {
            whole.reserveBytes(
                    Stream.of(pieces)
                            .mapToLong(piece -> ((BytesVector) piece).offsets()[piece.size()])
                            .sum());
        }
        for (Vector piece : pieces) {
            whole.appendFlat(piece, 0, piece.size());
        }
        return whole.build();
    }
}
