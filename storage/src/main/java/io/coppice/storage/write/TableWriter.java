package io.coppice.storage.write;

import static java.util.Objects.requireNonNull;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Evaluator;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.hash.KeyTable;
import io.coppice.core.sort.SortOrder;
import io.coppice.core.sort.Sorter;
import io.coppice.core.task.MemoryBudget;
import io.coppice.core.task.Tasks;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.BatchBuilder;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.storage.part.Partition;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.schema.TableSchema;
import io.coppice.storage.table.Transaction;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// Splits one insert's rows by partition, sorts them, and stages them as parts. One thread uses it.
///
/// When the buffered rows outgrow their share of memory, the largest partitions are written early.
/// Such parts are the insert's spill: they become visible with the rest, at the commit, and merges
/// join them.
public final class TableWriter implements AutoCloseable {
    private static final int MAX_PARTITIONS = 50_000;
    private static final long MAX_BUFFERED_BYTES = 384L << 20;

    // Below this a part costs more than it frees, so the budget is asked only for what exceeds it.
    private static final long UNCOUNTED_BYTES = 4L << 20;

    private final Transaction transaction;
    private final TableDefinition table;
    private final TableSchema schema;
    private final Tasks tasks;
    private final MemoryBudget memory;
    private final Evaluator partitionKey;
    private final KeyTable partitionNumbers;
    private final List<Buffer> buffers = new ArrayList<>();
    private final Scratch scratch = new Scratch();
    private long bufferedBytes;
    private long reservedBytes;
    private long rows;

    private static final class Buffer {
        final Partition partition;
        @Nullable BatchBuilder rows;
        long bytes;

        Buffer(Partition partition) {
            this.partition = partition;
        }
    }

    public TableWriter(
            Transaction transaction, TableDefinition table, Tasks tasks, MemoryBudget memory) {
        this.transaction = transaction;
        this.table = table;
        this.schema = table.schema();
        this.tasks = tasks;
        this.memory = memory;
        partitionKey = new Evaluator(schema.partitionBy(), schema.columns());
        partitionNumbers =
                new KeyTable(schema.partitionBy().stream().map(Expression::type).toList());
    }

    public long rows() {
        return rows;
    }

    /// Takes the next rows.
    ///
    /// @param batch all the table's columns, in order and of their types
    public void append(Batch batch) {
        if (batch.rows() == 0) {
            return;
        }
        if (schema.partitionBy().isEmpty()) {
            if (buffers.isEmpty()) {
                buffers.add(new Buffer(Partition.of(List.of())));
            }
            buffer(0, batch);
        } else {
            split(batch);
        }
        rows += batch.rows();
        scratch.release(0);
        // Sorting takes about as much again as the rows do.
        long wanted = 2 * (bufferedBytes - UNCOUNTED_BYTES) - reservedBytes;
        if (bufferedBytes > MAX_BUFFERED_BYTES || (wanted > 0 && !memory.tryReserve(wanted))) {
            writeLargest();
        } else if (wanted > 0) {
            reservedBytes += wanted;
        }
    }

    private void split(Batch batch) {
        int count = batch.rows();
        int[] numbers = scratch.ints(count);
        partitionNumbers.add(
                partitionKey.evaluate(batch, scratch).columns(), count, numbers, scratch);
        if (partitionNumbers.size() > MAX_PARTITIONS) {
            throw new CoppiceException(
                    ErrorCode.TOO_MANY_PARTS,
                    "The rows fall into more than "
                            + MAX_PARTITIONS
                            + " partitions, which is the limit for one insert. Choose a coarser PARTITION BY: every column skips without it");
        }
        while (buffers.size() < partitionNumbers.size()) {
            List<Vector> key = partitionNumbers.keys(buffers.size(), 1, Scratch.HEAP);
            buffers.add(
                    new Buffer(
                            Partition.of(
                                    IntStream.range(0, key.size())
                                            .mapToObj(i ->
                                                    new Literal(
                                                            schema.partitionBy().get(i).type(),
                                                            key.get(i)))
                                            .toList())));
        }
        long[] ranks = scratch.longs(count);
        for (int i = 0; i < count; i++) {
            ranks[i] = numbers[i];
        }
        int[] order =
                Sorter.sort(
                        List.of(SortOrder.ascending(DataType.INT64)),
                        List.of(new LongVector(ranks, count)),
                        count,
                        scratch);
        for (int start = 0, end = 0; start < count; start = end) {
            int number = numbers[order[start]];
            while (end < count && numbers[order[end]] == number) {
                end++;
            }
            int mark = scratch.mark();
            int[] picked = scratch.ints(end - start);
            System.arraycopy(order, start, picked, 0, end - start);
            buffer(
                    number,
                    end - start == count ? batch : batch.gather(picked, end - start, scratch));
            scratch.release(mark);
        }
    }

    private void buffer(int number, Batch batch) {
        Buffer buffer = buffers.get(number);
        if (buffer.rows == null) {
            buffer.rows = new BatchBuilder(schema.types(), batch.rows());
        }
        buffer.rows.append(batch, scratch);
        long bytes = buffer.rows.byteSize();
        bufferedBytes += bytes - buffer.bytes;
        buffer.bytes = bytes;
    }

    private void writeLargest() {
        List<Buffer> largest = new ArrayList<>();
        long freed = 0;
        for (Buffer buffer :
                buffers.stream()
                        .sorted(Comparator.comparingLong((Buffer each) -> each.bytes).reversed())
                        .toList()) {
            if (freed > bufferedBytes / 2) {
                break;
            }
            largest.add(buffer);
            freed += buffer.bytes;
        }
        write(largest);
    }

    /// Stages all rows that are still buffered.
    public void finish() {
        write(buffers.stream().filter(buffer -> buffer.rows != null).toList());
    }

    private void write(List<Buffer> chosen) {
        chosen.forEach(buffer -> bufferedBytes -= buffer.bytes);
        tasks.forEach(
                chosen.size(),
                i -> {
                    Buffer buffer = chosen.get(i);
                    Batch batch = requireNonNull(buffer.rows).build();
                    buffer.rows = null;
                    buffer.bytes = 0;
                    Batch keys =
                            new Evaluator(schema.sortExpressions(), schema.columns())
                                    .evaluate(batch, Scratch.HEAP);
                    int[] order =
                            Sorter.sort(
                                    schema.sortOrders(),
                                    keys.columns(),
                                    batch.rows(),
                                    Scratch.HEAP);
                    Tasks columnTasks = batch.rows() < Batch.ROWS ? Tasks.SERIAL : tasks;
                    transaction.writePart(
                            table,
                            buffer.partition,
                            List.of(),
                            columnTasks,
                            writer -> writer.appendOrdered(batch, order));
                });
    }

    @Override
    public void close() {
        memory.release(reservedBytes);
        reservedBytes = 0;
    }
}
