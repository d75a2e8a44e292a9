package io.coppice.engine.insert;

import io.coppice.core.task.MemoryBudget;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.engine.schedule.Worker;
import io.coppice.storage.write.BatchCopies;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/// Passes the batches of many threads on in their source's order, one thread at a time.
///
/// A thread that is ahead leaves its batches here and goes on, while there is room. Otherwise a
/// morsel of many batches, such as a Parquet row group, would stop at its first. The thread whose
/// turn it is passes on all that is due.
final class ArrivalOrder implements AutoCloseable {
    private static final long MOST_BYTES = (48L << 20) * Runtime.getRuntime().availableProcessors();

    private final MemoryBudget memory;
    private final long mostBytes;
    private final Consumer<BatchCopies.Copy> consumer;
    private final PriorityQueue<Waiting> waiting =
            new PriorityQueue<>(
                    Comparator.comparingLong(Waiting::run)
                            .thenComparingLong(Waiting::morsel)
                            .thenComparingLong(Waiting::arrival));
    private long arrivals;
    private long heldBytes;

    private record Waiting(
            long run, long morsel, long arrival, BatchCopies.Copy batch, long bytes) {}

    ArrivalOrder(QueryContext context, Consumer<BatchCopies.Copy> consumer) {
        this.memory = context.memory();
        this.mostBytes = Math.min(MOST_BYTES, context.freeMemory() / 8);
        this.consumer = consumer;
    }

    void accept(BatchCopies.Copy batch, Worker worker) {
        if (!worker.hasTurn() && hold(batch, worker)) {
            return;
        }
        worker.awaitTurn();
        passOn(worker.run(), worker.sequence());
        consumer.accept(batch);
    }

    private synchronized boolean hold(BatchCopies.Copy batch, Worker worker) {
        long bytes = batch.batch().byteSize();
        if (heldBytes + bytes > mostBytes || !memory.tryReserve(bytes)) {
            return false;
        }
        heldBytes += bytes;
        return waiting.add(new Waiting(worker.run(), worker.sequence(), arrivals++, batch, bytes));
    }

    private void passOn(long run, long morsel) {
        for (BatchCopies.Copy due = next(run, morsel); due != null; due = next(run, morsel)) {
            consumer.accept(due);
        }
    }

    private synchronized BatchCopies.@Nullable Copy next(long run, long morsel) {
        Waiting first = waiting.peek();
        if (first == null || first.run > run || (first.run == run && first.morsel > morsel)) {
            return null;
        }
        heldBytes -= first.bytes;
        memory.release(first.bytes);
        return waiting.remove().batch;
    }

    /// Passes on the rest, once all threads have ended.
    void finish() {
        passOn(Long.MAX_VALUE, Long.MAX_VALUE);
    }

    @Override
    public synchronized void close() {
        memory.release(heldBytes);
        heldBytes = 0;
        waiting.clear();
    }
}
