package io.coppice.storage.part;

import io.coppice.core.expression.Column;
import io.coppice.core.expression.Evaluator;
import io.coppice.core.task.Tasks;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Lane;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.BatchBuilder;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.core.vector.Vectors;
import io.coppice.storage.encoding.IntegerEncoder;
import io.coppice.storage.file.ByteSink;
import io.coppice.storage.file.Disk;
import io.coppice.storage.file.FileAppender;
import io.coppice.storage.file.FileKind;
import io.coppice.storage.schema.SchemaCodec;
import io.coppice.storage.schema.SkipIndex;
import io.coppice.storage.schema.TableSchema;
import io.coppice.storage.shred.Shredder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// Writes one part file, laid out as [PartFooter] says, from rows that are already in order.
/// Closing it before [#finish()] deletes the file.
public final class PartWriter implements AutoCloseable {
    /// A granule is also a batch, so it is cut short of `index_granularity` at these sizes.
    static final int MAX_GRANULE_ROWS = 1 << 16;

    private static final long MAX_GRANULE_BYTES = 32L << 20;
    private static final int MAX_GRANULE_VALUES = 1 << 21;
    private static final int STRIPE_ROWS = 1 << 17;
    private static final long PENDING_BYTES =
            Math.min(32L << 20, Runtime.getRuntime().maxMemory() / 16);
    private static final long STRIPE_BYTES = 2 * PENDING_BYTES;

    // What the dictionaries of a part may hold, and each one of them.
    private static final long DICTIONARIES_BYTES =
            Math.min(256L << 20, Runtime.getRuntime().maxMemory() / 32);
    private static final long DICTIONARY_BYTES = 16L << 20;

    private final TableSchema schema;
    private final Partition partition;
    private final Tasks tasks;
    private final FileAppender file;
    private final List<StreamWriter> streams = new ArrayList<>();

    /// By their place among the streams, which then hold just their statistics.
    private final Map<Integer, ShreddedWriter> shredded = new TreeMap<>();

    private final Evaluator indexed;
    private final int granuleRows;
    private final int stripeRows;
    private final VectorBuilder granuleStarts = new VectorBuilder(DataType.INT64, 2);
    private final BatchBuilder pending;
    private final Scratch scratch = new Scratch();

    private final KeyIndex.@Nullable Writer keyIndex;
    private long rows;
    private long expectedRows;

    // Encoded, and appended to the file while the next stripe is.
    private List<Consumer<FileAppender>> unwritten = List.of();

    public PartWriter(Disk disk, Path path, TableSchema schema, Partition partition, Tasks tasks) {
        this(() -> new FileAppender(disk, path, FileKind.PART), schema, partition, tasks, true);
    }

    /// @param dense whether size counts, or the part is only read for a moment
    PartWriter(
            Supplier<FileAppender> output,
            TableSchema schema,
            Partition partition,
            Tasks tasks,
            boolean dense) {
        this.schema = schema;
        this.partition = partition;
        this.tasks = tasks;
        long texts =
                schema.storedTypes().stream().filter(type -> type.lane() == Lane.BYTES).count();
        long room = Math.min(DICTIONARY_BYTES, DICTIONARIES_BYTES / Math.max(1, texts));
        for (Column column : schema.storedColumns()) {
            Shredder shredder = Shredder.of(column.type());
            if (shredder != null) {
                shredded.put(
                        streams.size(), new ShreddedWriter(column.type(), shredder, room, dense));
            }
            streams.add(
                    new StreamWriter(
                            column.id(), column.type(), null, room, dense, shredder == null));
        }
        schema.indexes()
                .forEach(index ->
                        streams.add(
                                new StreamWriter(
                                        index.id(),
                                        index.expression().type(),
                                        index,
                                        0,
                                        dense,
                                        index.method() != SkipIndex.Method.MIN_MAX)));
        indexed =
                new Evaluator(
                        schema.indexes().stream().map(SkipIndex::expression).toList(),
                        schema.storedColumns());
        int fitting =
                Integer.highestOneBit(Math.max(1, MAX_GRANULE_VALUES / schema.columns().size()));
        granuleRows = Math.min(schema.granularity(), Math.min(fitting, MAX_GRANULE_ROWS));
        stripeRows = STRIPE_ROWS / granuleRows * granuleRows;
        pending = new BatchBuilder(schema.storedTypes(), 0);
        keyIndex = schema.uniqueKey().isEmpty() ? null : new KeyIndex.Writer(schema);
        file = output.get();
    }

    /// Tells about how many rows will come, which shows early whether a large dictionary pays.
    public void expect(long total) {
        expectedRows = total;
    }

    public long rows() {
        return rows + pending.rows();
    }

    /// Takes the next rows.
    public void append(Batch batch) {
        Batch flat = batch.flat(scratch);
        for (int from = 0; from < flat.rows(); ) {
            // Going granule by granule lets a stripe end on a boundary when it gets too large.
            int count = Math.min(flat.rows() - from, granuleRows - pending.rows() % granuleRows);
            pending.appendFlat(flat, from, count);
            from += count;
            if (pending.rows() == stripeRows || isPendingLarge()) {
                flushPending();
            }
        }
        scratch.release(0);
    }

    private boolean isPendingLarge() {
        boolean onBoundary = pending.rows() % granuleRows == 0;
        return pending.byteSize() > PENDING_BYTES
                && pending.build().byteSize()
                        > (onBoundary ? PENDING_BYTES : 4 * MAX_GRANULE_BYTES);
    }

    /// Takes the last rows, of a flat batch in the given order, without copying them first.
    public void appendOrdered(Batch batch, int[] order) {
        appendOrdered(batch, order, 0, order.length, false);
    }

    /// The same for a stretch of the order.
    ///
    /// @param more whether rows may follow, for which an incomplete granule then waits
    public void appendOrdered(Batch batch, int[] order, int from, int to, boolean more) {
        // A few rows are better gathered with the next than encoded as a stripe of their own.
        if (more
                && to - from
                        < Math.min(
                                stripeRows / 4,
                                PENDING_BYTES / 4 * batch.rows() / Math.max(1, batch.byteSize()))) {
            appendCopied(batch, order, from, to);
            return;
        }
        int first = Math.min(to, from + Math.floorMod(-pending.rows(), granuleRows));
        appendCopied(batch, order, from, first);
        int end = more ? to - (to - first) % granuleRows : to;
        if (end > first) {
            flushPending();
            write(batch, order, first, end);
        }
        appendCopied(batch, order, end, to);
    }

    private void appendCopied(Batch batch, int[] order, int from, int to) {
        if (to > from) {
            append(batch.gather(Arrays.copyOfRange(order, from, to), to - from, scratch));
        }
    }

    private void flushPending() {
        if (pending.rows() > 0) {
            int mark = scratch.mark();
            write(pending.build(), Vectors.sequence(0, pending.rows(), scratch), 0, pending.rows());
            pending.clear();
            scratch.release(mark);
        }
    }

    private void write(Batch batch, int[] order, int first, int total) {
        int mark = scratch.mark();
        List<Vector> sources = new ArrayList<>(batch.columns());
        sources.addAll(indexed.evaluate(batch, scratch).flat(scratch).columns());
        List<int[]> varying =
                batch.columns().stream()
                        .map(PartWriter::offsets)
                        .filter(offsets -> offsets.length > 0)
                        .toList();
        // Where a granule of the longest strings would fit, no row needs weighing.
        long all = varying.stream().mapToLong(offsets -> offsets[batch.rows()]).sum();
        List<int[]> weighed =
                all > MAX_GRANULE_BYTES
                                && varying.stream()
                                                        .mapToLong(offsets ->
                                                                longest(offsets, batch.rows()))
                                                        .sum()
                                                * granuleRows
                                        > MAX_GRANULE_BYTES
                        ? varying
                        : List.of();
        long rowBytes = (weighed.isEmpty() ? batch.byteSize() : 0) / batch.rows();
        for (int from = first; from < total; ) {
            int[] starts = cutStripe(weighed, rowBytes, order, from, total);
            int count = starts[starts.length - 1];
            int[] stripeOrder = Arrays.copyOfRange(order, from, from + count);
            encodeStripe(sources, new RowRange(stripeOrder), starts);
            if (keyIndex != null) {
                keyIndex.add(batch, stripeOrder, scratch);
            }
            for (int granule = 0; granule < starts.length - 1; granule++) {
                granuleStarts.appendLong(rows + starts[granule]);
            }
            rows += count;
            from += count;
        }
        scratch.release(mark);
    }

    /// Three rounds of tasks. The second has those that cannot be split, and fills the other
    /// threads with the columns that need not wait for them.
    private void encodeStripe(List<Vector> sources, RowRange range, int[] starts) {
        List<Consumer<FileAppender>> earlier = unwritten;
        unwritten = new ArrayList<>();
        List<Consumer<Tools>> lookUps = new ArrayList<>();
        List<Consumer<Tools>> undivided = new ArrayList<>();
        List<Consumer<Tools>> uncoded = new ArrayList<>();
        List<Consumer<Tools>> coded = new ArrayList<>();
        if (!earlier.isEmpty()) {
            undivided.add(_ -> earlier.forEach(blocks -> blocks.accept(file)));
        }
        shredded.forEach((i, column) ->
                unwritten.add(
                        column.plan(
                                sources.get(i), range, starts, expectedRows, lookUps, undivided)));
        for (int i = 0; i < streams.size(); i++) {
            StreamWriter.Stripe stripe = streams.get(i).new Stripe(sources.get(i), range, starts);
            stripe.pieces.forEach(piece -> unwritten.add(piece::appendTo));
            if (stripe.isCoded()) {
                stripe.pieces.forEach(piece -> lookUps.add(_ -> stripe.lookUp(piece)));
                undivided.add(tools -> stripe.admit(expectedRows, tools.scratch()));
            }
            stripe.pieces.forEach(piece ->
                    (stripe.isCoded() ? coded : uncoded).add(tools -> stripe.encode(piece, tools)));
        }
        undivided.addAll(uncoded);
        List.of(lookUps, undivided, coded).forEach(this::run);
    }

    private void run(List<Consumer<Tools>> round) {
        if (round.isEmpty()) {
            return;
        }
        tasks.forEach(
                round.size(),
                task -> {
                    Tools tools = Tools.borrow();
                    round.get(task).accept(tools);
                    tools.giveBack();
                });
    }

    private static int longest(int[] offsets, int count) {
        int longest = 0;
        for (int i = 0; i < count; i++) {
            longest = Math.max(longest, offsets[i + 1] - offsets[i]);
        }
        return longest;
    }

    private static int[] offsets(Vector column) {
        return column instanceof BytesVector strings
                ? strings.offsets()
                : column instanceof ListVector list ? list.offsets() : new int[0];
    }

    /// Where the next stripe's granules start, counted from `from`, and where the last ends.
    ///
    /// @param rowBytes what a row takes beside what is weighed
    private int[] cutStripe(List<int[]> weighed, long rowBytes, int[] order, int from, int total) {
        IntStream.Builder starts = IntStream.builder().add(0);
        long stripeBytes = 0;
        for (int at = from;
                at < total && at - from < stripeRows && stripeBytes < STRIPE_BYTES;
                starts.add(at - from)) {
            int end = Math.min(total, at + granuleRows);
            long bytes = rowBytes * (end - at);
            for (; !weighed.isEmpty() && at < end && bytes < MAX_GRANULE_BYTES; at++) {
                for (int i = 0; i < weighed.size(); i++) {
                    bytes += weighed.get(i)[order[at] + 1] - weighed.get(i)[order[at]];
                }
            }
            at = weighed.isEmpty() ? end : at;
            stripeBytes += bytes;
        }
        return starts.build().toArray();
    }

    /// The size of the finished file.
    public long bytes() {
        return file.size();
    }

    /// Completes and syncs the file, which must have a row by now.
    public PartSummary finish() {
        flushPending();
        unwritten.forEach(blocks -> blocks.accept(file));
        ByteSink[] dictionaries = new ByteSink[streams.size()];
        tasks.forEach(streams.size(), i -> dictionaries[i] = streams.get(i).encodeDictionary());
        List<PartFooter.Stream> finished =
                IntStream.range(0, streams.size())
                        .mapToObj(i -> {
                            PartFooter.Stream entry = streams.get(i).finish(file, dictionaries[i]);
                            ShreddedWriter paths = shredded.get(i);
                            return paths == null ? entry : paths.finish(entry, file);
                        })
                        .toList();
        int granules = granuleStarts.size();
        granuleStarts.appendLong(rows);
        ByteSink starts = new ByteSink();
        IntegerEncoder.write(granuleStarts.build().longs(scratch), granules + 1, starts, scratch);
        ByteSink definition = new ByteSink();
        SchemaCodec.write(schema, definition);
        PartFooter footer =
                new PartFooter(
                        rows,
                        granules,
                        partition,
                        Extent.append(file, starts),
                        Extent.append(file, definition),
                        finished,
                        keyIndex == null ? Extent.NONE : keyIndex.finish(file));
        footer.appendTo(file);
        file.finish(true);
        return PartSummary.of(footer);
    }

    @Override
    public void close() {
        file.close();
    }
}
