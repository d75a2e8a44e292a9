package io.coppice.storage.part;

import static java.util.Objects.requireNonNull;

import io.coppice.core.expression.Column;
import io.coppice.core.expression.Evaluator;
import io.coppice.core.sort.Sorter;
import io.coppice.core.task.Tasks;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.core.vector.Vectors;
import io.coppice.storage.file.FileAppender;
import io.coppice.storage.file.FileKind;
import io.coppice.storage.file.MemoryFile;
import io.coppice.storage.file.SectionReader;
import io.coppice.storage.schema.TableSchema;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/// A memtable: the rows of small inserts into one partition, whose only durable copy is in the
/// commit log.
///
/// Adding rows costs only their own size. The first scan of a version sorts and encodes it as a
/// part file on the heap, so scans need no second path. Row numbers count in order of arrival.
public final class MemoryPart implements Part {
    /// A memtable takes no more rows beyond these, which bounds what a scan must encode.
    private static final int FULL_ROWS = 1 << 14;

    private static final long FULL_BYTES = 2L << 20;

    private final PartEntry entry;
    private final Partition partition;
    private final MemoryRows rows;
    private final int count;
    private final int removed;
    private final Marks marks;
    private final Instant touched;
    private @Nullable Encoded encoded;

    /// @param numbers of the file's rows
    @SuppressWarnings("ArrayRecordComponent") // Never changed, and never compared.
    private record Encoded(PartFile file, PartSummary summary, int[] numbers) {}

    private MemoryPart(
            PartEntry like,
            long bytes,
            Partition partition,
            MemoryRows rows,
            int count,
            int removed,
            Marks marks,
            Instant touched) {
        this.entry =
                new PartEntry(
                        like.id(),
                        like.partitionId(),
                        like.id(),
                        0,
                        count - marks.count(count),
                        bytes,
                        like.written());
        this.partition = partition;
        this.rows = rows;
        this.count = count;
        this.removed = removed;
        this.marks = marks;
        this.touched = touched;
    }

    public static MemoryPart empty(long id, Partition partition, TableSchema schema, Instant now) {
        return new MemoryPart(
                new PartEntry(id, partition.id(), id, 0, 0, 0, now),
                0,
                partition,
                new MemoryRows(schema),
                0,
                0,
                Marks.NONE,
                now);
    }

    /// This memtable with more rows, which have the stored columns of its [#schema()].
    public MemoryPart append(Batch more, Instant now) {
        return new MemoryPart(
                entry,
                entry.bytes() + more.byteSize(),
                partition,
                rows.extended(count, more),
                count + more.rows(),
                removed,
                marks,
                now);
    }

    /// This memtable without its first `end` rows, which a file now holds.
    public MemoryPart withoutFirst(int end) {
        return new MemoryPart(
                entry,
                entry.bytes(),
                partition,
                rows,
                count,
                end,
                marks.with(RoaringBitmap.bitmapOfRange(0, end)),
                touched);
    }

    public boolean isFull() {
        return count >= FULL_ROWS || entry.bytes() >= FULL_BYTES;
    }

    /// The table's schema when the memtable was begun.
    public TableSchema schema() {
        return rows.schema;
    }

    /// How many rows it was ever given.
    public int count() {
        return count;
    }

    /// How many of those have gone to a file.
    public int removed() {
        return removed;
    }

    /// All rows that it was ever given.
    public Batch allRows() {
        return rows.first(count);
    }

    public int[] liveNumbers() {
        int[] numbers = new int[count + Long.SIZE];
        return Arrays.copyOf(
                numbers, Bits.positions(marks.live(0, count, Scratch.HEAP), count, numbers));
    }

    /// The rows with these numbers, flat, and with these of the table's columns.
    public Batch rows(
            int[] numbers, int wanted, List<Column> columns, TableSchema table, Scratch scratch) {
        Batch all = rows.all();
        List<Column> own = rows.schema.storedColumns();
        return new Batch(
                columns.stream()
                        .map(column ->
                                own.contains(column)
                                        ? all.column(own.indexOf(column))
                                                .gather(numbers, wanted, scratch)
                                        : Vectors.repeat(
                                                        requireNonNull(
                                                                        table.backfill()
                                                                                .get(column.id()))
                                                                .value(),
                                                        wanted,
                                                        scratch)
                                                .flat(scratch))
                        .toList(),
                wanted);
    }

    private synchronized Encoded encoded() {
        if (encoded == null) {
            TableSchema schema = rows.schema;
            int[] live = liveNumbers();
            Batch batch = rows(live, live.length, schema.storedColumns(), schema, Scratch.HEAP);
            int[] order =
                    Sorter.sort(
                            schema.sortOrders(),
                            new Evaluator(schema.sortExpressions(), schema.storedColumns())
                                    .evaluate(batch, Scratch.HEAP)
                                    .columns(),
                            live.length,
                            Scratch.HEAP);
            MemoryFile memory = new MemoryFile();
            Path name = Path.of(entry.name());
            try (PartWriter writer =
                    new PartWriter(
                            () -> new FileAppender(memory, name, FileKind.PART),
                            schema.withUniqueKey(List.of()),
                            partition,
                            Tasks.SERIAL,
                            false)) {
                writer.appendOrdered(batch, order);
                PartSummary summary = writer.finish();
                Arrays.setAll(order, i -> live[order[i]]);
                encoded =
                        new Encoded(
                                new PartFile(new SectionReader(name, memory, FileKind.PART)),
                                summary,
                                order);
            }
        }
        return encoded;
    }

    /// Its rows are the live ones.
    @Override
    public PartEntry entry() {
        return entry;
    }

    @Override
    public PartSummary summary() {
        return encoded().summary;
    }

    @Override
    public Partition partition() {
        return partition;
    }

    @Override
    public int granules() {
        return (int)
                Math.ceilDiv(
                        entry.rows(),
                        Math.min(rows.schema.granularity(), PartWriter.MAX_GRANULE_ROWS));
    }

    @Override
    public PartFile file() {
        return encoded().file;
    }

    @Override
    public Marks hidden() {
        return Marks.NONE;
    }

    @Override
    public RoaringBitmap marked() {
        return marks.bitmap(count);
    }

    @Override
    public Instant touched() {
        return touched;
    }

    @Override
    public MemoryPart withMarks(RoaringBitmap numbers, Instant now) {
        return new MemoryPart(
                entry, entry.bytes(), partition, rows, count, removed, marks.with(numbers), now);
    }

    @Override
    public MemoryPart keepingOnly(RoaringBitmap numbers) {
        return new MemoryPart(
                entry,
                entry.bytes(),
                partition,
                rows,
                count,
                removed,
                marks.keepingOnly(numbers),
                touched);
    }

    @Override
    public void toNumbers(long[] offsets, int size) {
        int[] numbers = encoded().numbers;
        for (int i = 0; i < size; i++) {
            offsets[i] = numbers[(int) offsets[i]];
        }
    }

    @Override
    public void find(KeyBatch keys, TableSchema table, int partIndex) {
        int mark = keys.scratch().mark();
        int[] found = rows.find(keys.values(), count, keys.scratch());
        for (int key = 0; key < keys.size(); key++) {
            // An earlier row with the same key was marked when this one came.
            if (found[key] >= 0 && !marks.contains(found[key])) {
                keys.found(key, partIndex, found[key]);
            }
        }
        keys.scratch().release(mark);
    }

    @Override
    public void read(
            Column column,
            TableSchema table,
            int[] numbers,
            int wanted,
            VectorBuilder values,
            Scratch scratch) {
        int mark = scratch.mark();
        values.append(rows(numbers, wanted, List.of(column), table, scratch).column(0), scratch);
        scratch.release(mark);
    }
}
