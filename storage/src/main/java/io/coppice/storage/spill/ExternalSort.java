package io.coppice.storage.spill;

import io.coppice.core.sort.ParallelSorter;
import io.coppice.core.sort.SortOrder;
import io.coppice.core.sort.SortedMerge;
import io.coppice.core.task.MemoryBudget;
import io.coppice.core.task.Tasks;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.BatchBuilder;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vectors;
import io.coppice.storage.table.Store;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/// A stable sort of any number of rows, whose first columns are the keys. Rows are sorted in memory
/// while they fit, and else in runs that go to disk and are merged. One thread uses it.
public final class ExternalSort implements AutoCloseable {
    private static final long UNCOUNTED_BYTES = 1L << 20;
    private static final long BATCH_BYTES = 1L << 20;
    private static final int MAX_MERGED_RUNS = 64;

    private final Store store;
    private final List<SortOrder> orders;
    private final List<DataType> types;
    private final MemoryBudget memory;
    private final long maxRunBytes;
    private final Tasks tasks;
    private final List<SpillFile> runs = new ArrayList<>();
    private final Scratch scratch = new Scratch();
    private BatchBuilder buffer;
    private long reservedBytes;

    /// @param maxRunBytes the size at which rows go to disk even if the budget has room
    public ExternalSort(
            Store store,
            List<SortOrder> orders,
            List<DataType> types,
            MemoryBudget memory,
            long maxRunBytes,
            Tasks tasks) {
        this.tasks = tasks;
        this.store = store;
        this.orders = orders;
        this.types = types;
        this.memory = memory;
        this.maxRunBytes = Math.max(maxRunBytes, UNCOUNTED_BYTES);
        this.buffer = new BatchBuilder(types, 0);
    }

    public void add(Batch batch) {
        buffer.append(batch, scratch);
        scratch.release(0);
        // The sort itself takes two ranks and two row numbers a row.
        long bytes = buffer.byteSize() + 24L * buffer.rows();
        long wanted = bytes - UNCOUNTED_BYTES - reservedBytes;
        if (bytes > maxRunBytes || (wanted > 0 && !memory.tryReserve(wanted))) {
            spill();
        } else if (wanted > 0) {
            reservedBytes += wanted;
        }
    }

    /// Hands all rows over in order.
    public void finish(Consumer<Batch> consumer) {
        if (runs.isEmpty()) {
            drainBuffer(consumer);
            return;
        }
        spill();
        // Each pass merges neighbours in place, which keeps the sort stable.
        // Reading a run takes a few times its batch, and a few small arrays for each column.
        int most =
                Math.clamp(
                        maxRunBytes / Math.max(BATCH_BYTES / 2, 2048L * types.size()),
                        4,
                        MAX_MERGED_RUNS);
        while (runs.size() > most) {
            for (int first = 0; first < runs.size() - 1; first++) {
                List<SpillFile> group =
                        List.copyOf(runs.subList(first, Math.min(runs.size(), first + most)));
                SpillFile merged = newRun(first);
                SortedMerge.merge(
                        group,
                        orders,
                        types,
                        batch ->
                                inPieces(
                                        batch,
                                        Vectors.sequence(0, batch.rows(), Scratch.HEAP),
                                        piece -> merged.append(piece, scratch)));
                merged.finish();
                runs.removeAll(group);
                group.forEach(SpillFile::close);
            }
        }
        SortedMerge.merge(runs, orders, types, consumer);
    }

    private SpillFile newRun(int place) {
        SpillFile run = new SpillFile(store.disk(), store.newSpillPath(), types);
        runs.add(place, run);
        return run;
    }

    private void spill() {
        SpillFile run = newRun(runs.size());
        drainBuffer(batch -> run.append(batch, scratch));
        run.finish();
    }

    private void drainBuffer(Consumer<Batch> consumer) {
        Batch rows = buffer.build();
        buffer = new BatchBuilder(types, 0);
        inPieces(rows, ParallelSorter.sort(orders, rows.columns(), rows.rows(), tasks), consumer);
    }

    private void inPieces(Batch rows, int[] order, Consumer<Batch> consumer) {
        int step =
                Math.clamp(BATCH_BYTES * rows.rows() / Math.max(rows.byteSize(), 1), 1, Batch.ROWS);
        for (int from = 0; from < rows.rows(); from += step) {
            int count = Math.min(step, rows.rows() - from);
            consumer.accept(
                    rows.gather(Arrays.copyOfRange(order, from, from + count), count, scratch));
            scratch.release(0);
        }
    }

    @Override
    public void close() {
        memory.release(reservedBytes);
        reservedBytes = 0;
        runs.forEach(SpillFile::close);
    }
}
