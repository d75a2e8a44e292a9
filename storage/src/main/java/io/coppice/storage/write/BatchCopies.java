package io.coppice.storage.write;

import io.coppice.core.type.DataType;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ConcurrentLinkedDeque;

/// Copies batches for a [TableWriter], on any thread. While that streams, a copy is soon done with,
/// and its arrays serve the next.
public final class BatchCopies {
    private final List<DataType> types;
    private final ConcurrentLinkedDeque<List<VectorBuilder>> idle = new ConcurrentLinkedDeque<>();
    private volatile boolean recycling;

    /// A flat batch, and what to run once nothing looks at it any more.
    public record Copy(Batch batch, Runnable release) {
        /// Of a flat batch that is the taker's to keep.
        public static Copy kept(Batch batch) {
            return new Copy(batch, () -> {});
        }
    }

    BatchCopies(List<DataType> types) {
        this.types = types;
    }

    void recycle(boolean wanted) {
        recycling = wanted;
        if (!wanted) {
            idle.clear();
        }
    }

    public Copy of(Batch batch, Scratch scratch) {
        Batch flat = batch.flat(scratch);
        if (!recycling || batch.rows() < Batch.ROWS / 8) {
            return Copy.kept(flat.copy());
        }
        List<VectorBuilder> builders =
                Objects.requireNonNullElseGet(
                        idle.poll(),
                        () ->
                                types.stream()
                                        .map(type -> new VectorBuilder(type, flat.rows()))
                                        .toList());
        List<Vector> columns = new ArrayList<>();
        for (VectorBuilder builder : builders) {
            Vector values = flat.column(columns.size());
            long[] validity = values.validity();
            builder.truncate(0);
            builder.appendFlat(values.withValidity(null, scratch), 0, flat.rows());
            columns.add(
                    builder.build()
                            .withValidity(
                                    validity == null
                                            ? null
                                            : Bits.copy(validity, flat.rows(), Scratch.HEAP),
                                    Scratch.HEAP));
        }
        return new Copy(
                new Batch(columns, flat.rows()),
                () -> {
                    if (recycling) {
                        idle.push(builders);
                    }
                });
    }
}
