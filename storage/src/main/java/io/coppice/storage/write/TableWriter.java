package io.coppice.storage.write;

import static java.util.Objects.requireNonNull;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Evaluator;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.hash.KeyTable;
import io.coppice.core.sort.ParallelSorter;
import io.coppice.core.task.MemoryBudget;
import io.coppice.core.task.Tasks;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.BatchBuilder;
import io.coppice.core.vector.ConstantVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.core.vector.Vectors;
import io.coppice.storage.clustering.Curves;
import io.coppice.storage.merge.PartSequence;
import io.coppice.storage.merge.Rewriter;
import io.coppice.storage.merge.Work;
import io.coppice.storage.part.DiskPart;
import io.coppice.storage.part.Partition;
import io.coppice.storage.reduce.Reduction;
import io.coppice.storage.schema.Clustering;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.schema.TableSchema;
import io.coppice.storage.table.Store;
import io.coppice.storage.table.TableVersion;
import io.coppice.storage.table.Transaction;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Splits one insert's rows by partition, and stages them: inline if they are few, and else sorted
/// into parts. One thread uses it.
///
/// When the buffered rows outgrow their share of memory, the largest partitions are written early.
/// Such parts are the insert's spill: they become visible with the rest, at the commit.
///
/// Rows that come in the order of the sort key need not wait: once there are enough to trust that,
/// they stream into a part that stays open. So such an insert holds little, and leaves nothing to
/// merge.
///
/// The caller holds [TableLock#INSERT]. It is also the caller who keeps a unique key unique.
public final class TableWriter implements AutoCloseable {
    /// The most that all memtables hold. Beyond it even small inserts write files, which slows them
    /// to the pace of the disk.
    public static final long MAX_MEMORY_BYTES =
            Math.min(256L << 20, Runtime.getRuntime().maxMemory() / 12);

    private static final int MAX_INLINE_ROWS = 1 << 14;
    private static final long MAX_INLINE_BYTES = 2L << 20;
    private static final long MAX_INLINE_BYTES_A_TRANSACTION = 8L << 20;
    private static final int MAX_PARTITIONS = 50_000;
    private static final long MAX_BUFFERED_BYTES =
            Math.min(384L << 20, Runtime.getRuntime().maxMemory() / 5);

    // Below this a part costs more than it frees, so the budget is asked only for what exceeds it.
    private static final long UNCOUNTED_BYTES = 4L << 20;

    private static final int ROWS_BEFORE_STREAMING = 1 << 19;
    private static final long BYTES_BEFORE_STREAMING = Math.min(64L << 20, MAX_BUFFERED_BYTES / 2);
    private static final int STREAMED_ROWS = 1 << 17;
    private static final long STREAMED_BYTES = BYTES_BEFORE_STREAMING / 2;

    // Each holds a file, and its dictionaries.
    private static final int MAX_STREAMS = 4;

    private final Work work;
    private final Transaction transaction;
    private TableDefinition table;
    private final TableSchema schema;

    private final MemoryBudget memory;
    private final Evaluator partitionKey;
    private final KeyTable partitionNumbers;
    private final long sequence;
    private final List<DiskPart> written = Collections.synchronizedList(new ArrayList<>());
    private int rounds;
    private final List<Buffer> buffers = new ArrayList<>();
    private final List<Buffer> streaming = new ArrayList<>();
    private final @Nullable VectorBuilder[] streamed;
    private final BatchCopies copies;
    private final UnsplitRows unsplit;
    private Scratch scratch = Scratch.HEAP;
    private long bufferedBytes;
    private long reservedBytes;
    private long rows;

    private static final class Buffer {
        final Partition partition;
        final PartitionRows rows;

        // Absent once the rows were out of order, or if they cannot stream.
        @Nullable KeyOrder order;
        @Nullable PartSequence stream;

        // How many rows the insert had when the last came here.
        long lastFed;

        // How many sequences of parts it was written to.
        int sequences;

        Buffer(Partition partition, TableSchema schema) {
            this.partition = partition;
            rows = new PartitionRows(schema.types());
            order =
                    schema.reducer() == null && schema.curve() == null
                            ? new KeyOrder(schema)
                            : null;
        }
    }

    public TableWriter(Work work, TableDefinition table) {
        this.work = work;
        this.transaction = work.transaction();
        this.table = table;
        this.schema = table.schema();
        this.memory = work.memory();
        this.sequence =
                schema.reducer() == null
                        ? 0
                        : table.isReplicated()
                                ? transaction.store().replication().nextSequence(table)
                                : transaction.store().newId();
        streamed = new VectorBuilder[schema.columns().size()];
        copies = new BatchCopies(schema.types());
        unsplit = new UnsplitRows(schema.types());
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
        append(batch, null);
    }

    /// Makes what [#adopt] takes, so that other threads can do the copying.
    public BatchCopies copies() {
        return copies;
    }

    /// Takes the next rows as a copy, which it releases when it is done with them.
    public void adopt(BatchCopies.Copy copy) {
        append(copy.batch(), copy);
    }

    /// @param owned the same rows, if they may be kept
    private void append(Batch batch, BatchCopies.@Nullable Copy owned) {
        if (batch.rows() == 0) {
            return;
        }
        if (schema.reducer() != null) {
            Reduction.checkValues(schema, batch, scratch);
        }
        if (schema.partitionBy().isEmpty()) {
            if (buffers.isEmpty()) {
                buffers.add(new Buffer(Partition.of(List.of()), schema));
            }
            buffer(0, batch, owned);
        } else {
            route(batch, owned);
        }
        rows += batch.rows();
        scratch.release(0);
        // Pooling pays only from the second batch on.
        scratch = scratch.equals(Scratch.HEAP) && rows >= Batch.ROWS ? new Scratch() : scratch;
        // Sorting takes about as much again as the rows do.
        long wanted = 2 * (bufferedBytes - UNCOUNTED_BYTES) - reservedBytes;
        if (bufferedBytes > MAX_BUFFERED_BYTES || (wanted > 0 && !memory.tryReserve(wanted))) {
            writeLargest();
        } else if (wanted > 0) {
            reservedBytes += wanted;
        }
    }

    private void route(Batch batch, BatchCopies.@Nullable Copy owned) {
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
                                            .toList()),
                            schema));
        }
        int others = 0;
        for (int i = 0; i < count; i++) {
            others |= numbers[i] ^ numbers[0];
        }
        if (others == 0 && unsplit.rows() == 0) {
            copies.recycle(buffers.get(numbers[0]).stream != null);
            buffer(numbers[0], batch, owned);
            return;
        }
        bufferedBytes -= unsplit.bytes();
        unsplit.add(batch, owned, numbers, scratch);
        bufferedBytes += unsplit.bytes();
        if (unsplit.rows() >= STREAMED_ROWS || unsplit.bytes() >= STREAMED_BYTES) {
            copies.recycle(true);
            dealOut();
        }
    }

    private void dealOut() {
        if (unsplit.rows() > 0) {
            bufferedBytes -= unsplit.bytes();
            for (UnsplitRows.Share share :
                    unsplit.split(buffers.size(), tasksFor(unsplit.rows()))) {
                buffer(share.partition(), share.rows(), BatchCopies.Copy.kept(share.rows()));
            }
        }
    }

    private void buffer(int number, Batch batch, BatchCopies.@Nullable Copy owned) {
        Buffer buffer = buffers.get(number);
        PartitionRows held = buffer.rows;
        bufferedBytes -= held.bytes();
        held.add(batch, owned, scratch);
        bufferedBytes += held.bytes();
        buffer.lastFed = rows;
        if (buffer.stream == null
                ? held.rows() >= ROWS_BEFORE_STREAMING || held.bytes() >= BYTES_BEFORE_STREAMING
                : held.rows() >= STREAMED_ROWS || held.bytes() >= STREAMED_BYTES) {
            boolean _ = stream(buffer);
        }
    }

    /// Empties a buffer into its open part, if its rows are in order and it has or can get one.
    private boolean stream(Buffer buffer) {
        if (buffer.order == null) {
            return false;
        }
        if (buffer.stream == null && streaming.size() == MAX_STREAMS) {
            Buffer stalest =
                    Collections.min(streaming, Comparator.comparingLong(open -> open.lastFed));
            if (rows - stalest.lastFed < STREAMED_ROWS) {
                return false;
            }
            write(List.of(stalest));
        }
        bufferedBytes -= buffer.rows.bytes();
        if (!requireNonNull(buffer.order).continuesWith(buffer.rows.batches(), work.tasks())) {
            bufferedBytes += buffer.rows.bytes();
            buffer.order = null;
            endStream(buffer);
            return false;
        }
        if (buffer.stream == null) {
            buffer.stream = newSequence(buffer, schema.partRows());
            streaming.add(buffer);
            copies.recycle(true);
            rounds++;
        }
        while (buffer.rows.rows() > 0) {
            Batch batch = buffer.rows.take(STREAMED_ROWS, STREAMED_BYTES, streamed, work.tasks());
            int mark = scratch.mark();
            buffer.stream.appendOrdered(
                    KeyOrder.keys(schema, batch),
                    batch,
                    Vectors.sequence(0, batch.rows(), scratch),
                    true);
            scratch.release(mark);
        }
        return true;
    }

    private void endStream(Buffer buffer) {
        if (buffer.stream != null) {
            written.addAll(buffer.stream.finish());
            buffer.stream = null;
            streaming.remove(buffer);
            copies.recycle(!streaming.isEmpty());
        }
    }

    private PartSequence newSequence(Buffer buffer, long expectedRows) {
        buffer.sequences++;
        return new PartSequence(
                transaction,
                table,
                buffer.partition,
                List.of(),
                expectedRows,
                tasksFor(expectedRows));
    }

    private Tasks tasksFor(long count) {
        return count < Batch.ROWS ? Tasks.SERIAL : work.tasks();
    }

    private void writeLargest() {
        dealOut();
        List<Buffer> largest = new ArrayList<>();
        long freed = 0;
        long half = bufferedBytes / 2;
        for (Buffer buffer :
                buffers.stream()
                        .sorted(
                                Comparator.comparingLong((Buffer each) -> each.rows.bytes())
                                        .reversed())
                        .toList()) {
            long bytes = buffer.rows.bytes();
            if (freed > half || bytes == 0) {
                break;
            }
            freed += bytes;
            // Only a partition that has much of the insert is worth an open file.
            if ((buffer.stream == null && bytes < half / 2) || !stream(buffer)) {
                largest.add(buffer);
            }
        }
        write(largest);
    }

    /// The partitions that have had rows.
    public List<String> partitionIds() {
        return buffers.stream().map(buffer -> buffer.partition.id()).toList();
    }

    /// Stages the buffered rows as files, so that the transaction sees them. More may follow.
    public void flush() {
        dealOut();
        write(buffers);
    }

    /// Stages all rows that are still buffered. In a clustered table, the insert's parts then do
    /// not overlap each other.
    public void finish() {
        dealOut();
        if (rounds == 0 && fitsInline()) {
            for (Buffer buffer : buffers) {
                Batch batch = take(buffer);
                if (batch.rows() > 0) {
                    transaction.appendRows(table, buffer.partition, batch);
                }
            }
            return;
        }
        flush();
        Clustering clustering = schema.clustering();
        if (rounds > 1
                && clustering != null
                && !clustering.suspended()
                && (schema.curve() != null
                        || buffers.stream().anyMatch(buffer -> buffer.sequences > 1))) {
            TableVersion all = transaction.table(table.id());
            if (!table.isReplicated() && Curves.isDue(all.schema(), all.liveRows())) {
                Curves.learn(transaction, all, work.checkCancelled());
            }
            Set<Long> own =
                    written.stream().map(part -> part.entry().id()).collect(Collectors.toSet());
            new Rewriter(work, transaction.table(table.id()))
                    .optimize(part -> own.contains(part.entry().id()), false);
        }
    }

    /// Whether any file has been written.
    public boolean wroteFiles() {
        return !written.isEmpty();
    }

    private boolean fitsInline() {
        Store store = transaction.store();
        return rows <= MAX_INLINE_ROWS
                && !table.isReplicated()
                && !store.mergesStopped(table.id())
                && transaction.inlineBytes() <= MAX_INLINE_BYTES_A_TRANSACTION
                && (bufferedBytes <= MAX_INLINE_BYTES
                        || buffers.stream()
                                        .flatMap(buffer -> buffer.rows.batches().stream())
                                        .mapToLong(Batch::byteSize)
                                        .sum()
                                <= MAX_INLINE_BYTES)
                && transaction.base().memoryBytes() <= MAX_MEMORY_BYTES;
    }

    /// Writes all rows of some buffers, and leaves none of their parts open.
    private void write(List<Buffer> emptied) {
        for (Buffer buffer : emptied) {
            if (buffer.stream != null && buffer.rows.rows() > 0) {
                boolean _ = stream(buffer);
            }
            endStream(buffer);
        }
        List<Buffer> chosen = emptied.stream().filter(buffer -> buffer.rows.rows() > 0).toList();
        if (chosen.isEmpty()) {
            return;
        }
        rounds++;
        TableVersion old = transaction.base().table(table.id());
        long before = old == null ? 0 : old.liveRows();
        // A curve is learned from an insert only where that is most of the table. Replicas leave it
        // to their leader, so that inserts never conflict.
        if (rounds == 1
                && !table.isReplicated()
                && rows > before
                && Curves.isDue(schema, before + rows)) {
            BatchBuilder sample = new BatchBuilder(schema.types(), 0);
            for (Buffer buffer : chosen) {
                Batch all = buffer.rows.whole(work.tasks());
                sample.append(
                        Curves.sample(all, (double) all.rows() / (double) rows), Scratch.HEAP);
            }
            table =
                    Curves.learn(
                            transaction, table, sample.build(), schema.columns(), before + rows);
        }
        work.tasks().forEach(chosen.size(), i -> writeSorted(chosen.get(i)));
        bufferedBytes =
                unsplit.bytes() + buffers.stream().mapToLong(buffer -> buffer.rows.bytes()).sum();
    }

    private void writeSorted(Buffer buffer) {
        Batch batch = take(buffer);
        List<Vector> keys = keys(batch);
        int[] order =
                ParallelSorter.sort(
                        table.schema().sortOrders(), keys, batch.rows(), tasksFor(batch.rows()));
        try (PartSequence parts = newSequence(buffer, batch.rows())) {
            parts.appendOrdered(keys, batch, order, false);
            written.addAll(parts.finish());
        }
    }

    private List<Vector> keys(Batch batch) {
        return KeyOrder.keys(table.schema(), batch);
    }

    /// Empties a buffer, and gives its rows with all stored columns. Equal keys within one insert
    /// are reduced at once.
    private Batch take(Buffer buffer) {
        Batch batch = buffer.rows.take(tasksFor(buffer.rows.rows()));
        if (schema.reducer() == null) {
            return batch;
        }
        Batch stored =
                new Batch(
                        Stream.concat(
                                        batch.columns().stream(),
                                        Stream.of(
                                                new ConstantVector(
                                                        LongVector.of(sequence), batch.rows())))
                                .toList(),
                        batch.rows());
        List<Vector> keys = keys(stored);
        Batch keyed =
                new Batch(
                        Stream.concat(keys.stream(), stored.columns().stream()).toList(),
                        batch.rows());
        int[] order =
                ParallelSorter.sort(
                        schema.sortOrders(), keys, batch.rows(), tasksFor(batch.rows()));
        BatchBuilder reduced = new BatchBuilder(schema.storedTypes(), 0);
        Scratch own = new Scratch();
        Reduction reduction =
                new Reduction(
                        schema,
                        schema.storedColumns(),
                        false,
                        result -> reduced.append(result, own));
        for (int from = 0; from < batch.rows(); from += Batch.ROWS) {
            int count = Math.min(Batch.ROWS, batch.rows() - from);
            reduction.accept(
                    keyed.gather(Arrays.copyOfRange(order, from, from + count), count, own));
            own.release(0);
        }
        reduction.finish();
        return reduced.build();
    }

    @Override
    public void close() {
        streaming.forEach(buffer -> requireNonNull(buffer.stream).close());
        streaming.clear();
        memory.release(reservedBytes);
        reservedBytes = 0;
    }
}
