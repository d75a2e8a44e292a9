package io.coppice.engine.buffer;

import io.coppice.core.type.Lane;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.engine.schedule.QueryContext;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;

/// Gathers one thread's batches into chunks, which are large enough to be dealt into hundreds of
/// buckets.
public final class Chunker {
    /// The rows that a chunk aims at.
    public static final int ROWS = 1 << 15;

    private final HeldColumns columns;
    private final long enoughBytes;
    private final BiConsumer<Batch, Scratch> target;
    private final Scratch own = new Scratch();
    private final List<ColumnBuffer> buffers = new ArrayList<>();
    private int rows;
    private long bytes;

    /// @param target takes each chunk, which is good only during the call
    public Chunker(HeldColumns columns, QueryContext context, BiConsumer<Batch, Scratch> target) {
        this.columns = columns;
        this.enoughBytes = bytesFor(context);
        this.target = target;
    }

    /// The bytes that end a chunk of wide rows. Each thread has a few chunks in hand that nobody
    /// counts.
    public static long bytesFor(QueryContext context) {
        return Math.clamp(context.freeMemory() / 32 / context.threads(), 64 << 10, 4 << 20);
    }

    public void add(Batch batch, Scratch scratch) {
        if (rows + batch.rows() > ROWS) {
            flush(scratch);
        }
        for (int column = 0; column < batch.columns().size(); column++) {
            if (rows == 0) {
                buffers.add(columns.newBuffer(column, Math.max(ROWS, batch.rows()), own));
            }
            Vector values = batch.column(column);
            buffers.get(column)
                    .append(
                            columns.types().get(column).lane() == Lane.BYTES
                                    ? HeldColumns.codedOrFlat(values, scratch)
                                    : values,
                            0,
                            batch.rows(),
                            scratch);
        }
        rows += batch.rows();
        bytes += batch.byteSize();
        if (bytes >= enoughBytes) {
            flush(scratch);
        }
    }

    /// Hands over what it has.
    public void flush(Scratch scratch) {
        if (rows > 0) {
            int mark = scratch.mark();
            target.accept(
                    new Batch(buffers.stream().map(ColumnBuffer::build).toList(), rows), scratch);
            scratch.release(mark);
            buffers.clear();
            own.release(0);
            rows = 0;
            bytes = 0;
        }
    }
}
