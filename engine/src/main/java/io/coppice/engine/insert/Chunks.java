package io.coppice.engine.insert;

import io.coppice.core.task.MemoryBudget;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.BatchBuilder;
import io.coppice.core.vector.Scratch;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Gathers batches into pieces that are as large as memory allows, for work that gains from size.
final class Chunks implements AutoCloseable {
    private static final int MAX_ROWS = 1 << 20;
    private static final long MAX_BYTES = 128L << 20;
    private static final long UNCOUNTED_BYTES = 4L << 20;

    interface Consumer {
        /// Takes a chunk, which is flat, not empty, and its own to keep.
        void accept(Batch chunk, boolean last);
    }

    private final List<DataType> types;
    private final MemoryBudget memory;
    private final Consumer consumer;
    private @Nullable BatchBuilder rows;
    private long reservedBytes;

    Chunks(List<DataType> types, MemoryBudget memory, Consumer consumer) {
        this.types = types;
        this.memory = memory;
        this.consumer = consumer;
    }

    void append(Batch batch) {
        if (rows == null) {
            rows = new BatchBuilder(types, batch.rows());
        }
        rows.append(batch, Scratch.HEAP);
        // The work on a chunk takes about as much again.
        long wanted = 2 * (rows.byteSize() - UNCOUNTED_BYTES) - reservedBytes;
        if (rows.rows() >= MAX_ROWS
                || rows.byteSize() > MAX_BYTES
                || (wanted > 0 && !memory.tryReserve(wanted))) {
            handOver(false);
        } else if (wanted > 0) {
            reservedBytes += wanted;
        }
    }

    void finish() {
        handOver(true);
    }

    private void handOver(boolean last) {
        BatchBuilder full = rows;
        rows = null;
        if (full != null && full.rows() > 0) {
            consumer.accept(full.build(), last);
        }
    }

    @Override
    public void close() {
        memory.release(reservedBytes);
        reservedBytes = 0;
    }
}
