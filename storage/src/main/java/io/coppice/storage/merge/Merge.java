package io.coppice.storage.merge;

import static java.util.Objects.requireNonNull;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Evaluator;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.sort.SortOrder;
import io.coppice.core.sort.SortedMerge;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.Vectors;
import io.coppice.storage.part.DiskPart;
import io.coppice.storage.part.MemoryPart;
import io.coppice.storage.part.Part;
import io.coppice.storage.part.PartStream;
import io.coppice.storage.reduce.Reduction;
import io.coppice.storage.scan.Runs;
import io.coppice.storage.schema.Reducer;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.schema.TableSchema;
import io.coppice.storage.spill.ExternalSort;
import io.coppice.storage.table.Chain;
import io.coppice.storage.table.Past;
import io.coppice.storage.table.RowTimes;
import io.coppice.storage.table.TableLock;
import io.coppice.storage.table.TableVersion;
import io.coppice.storage.table.Transaction;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Rewrites some parts of one partition as new ones, and stages that. It is the one path of
/// flushes, merges, reclustering and mutations: read, change, sort, reduce, expire, write.
public final class Merge implements AutoCloseable {
    /// The most parts that a background merge takes.
    static final int MAX_INPUTS = 32;

    /// A merge of sorted parts holds a granule of each in memory. More than these go through a
    /// sort.
    private static final int MAX_OPEN_INPUTS = 256;

    private static final long SORT_BYTES =
            Math.min(256L << 20, Runtime.getRuntime().maxMemory() / 16);

    /// Stands for a row's input, by its place in the merge.
    private static final Column INPUT = new Column(-4, "_input", DataType.INT64);

    private final Work work;
    private final TableVersion table;
    private final List<? extends Part> inputs;
    private final Scratch scratch = new Scratch();
    private final Scratch gathered = new Scratch();

    private TableDefinition target;
    private LongConsumer progress = _ -> {};
    private Map<Column, Expression> values = Map.of();
    private boolean cleansUp;
    private @Nullable Origins origins;
    private List<DiskPart> outputs = List.of();

    /// The table's, if the new parts are to hold the births of their rows.
    private @Nullable Past past;

    /// @param inputs in order of arrival
    public Merge(Work work, TableVersion table, List<? extends Part> inputs) {
        this.work = work;
        this.table = table;
        this.inputs = inputs;
        this.target = table.definition();
    }

    /// Writes the parts for another definition of the table, or with other values. Those are over
    /// the old columns, and may not move a row.
    public Merge changing(TableDefinition definition, Map<Column, Expression> changed) {
        target = definition;
        values = changed;
        return this;
    }

    /// Also drops the rows that exist only to cancel others.
    public Merge cleaningUp(boolean wanted) {
        cleansUp = wanted;
        return this;
    }

    /// Prepares for [#commit], for a caller that lets others mark rows meanwhile.
    public Merge tracking(LongConsumer rowsDone) {
        progress = rowsDone;
        origins = table.schema().reducer() == null ? new Origins(work.transaction().store()) : null;
        return this;
    }

    Merge reporting(LongConsumer rowsDone) {
        progress = rowsDone;
        return this;
    }

    /// Returns the new parts.
    public List<DiskPart> run() {
        past = carriedPast();
        TableSchema schema = withBirths(target.schema());
        Reducer reducer = schema.reducer();
        List<SortOrder> orders = new ArrayList<>(schema.sortOrders());
        // The rows in flight have the sort keys, the sequence or the origin, and the stored
        // columns.
        List<Column> extra =
                reducer != null
                        ? List.of(reducer.sequence())
                        : origins != null ? List.of(INPUT, TableSchema.ROW_NUMBER) : List.of();
        List<Column> columns =
                Stream.concat(extra.stream(), schema.storedColumns().stream()).toList();
        List<Expression> layout =
                Stream.concat(schema.sortExpressions().stream(), columns.stream())
                        .map(value ->
                                value.substitute(column -> values.getOrDefault(column, column)))
                        .toList();
        List<DataType> types = layout.stream().map(Expression::type).toList();
        int keyCount = orders.size();
        try (PartSequence sequence =
                new PartSequence(
                        work.transaction(),
                        target.withSchema(schema),
                        inputs.getFirst().partition(),
                        inputs,
                        inputs.stream().mapToLong(Part::liveRows).sum(),
                        work.tasks())) {
            Consumer<Batch> writing = writing(sequence, keyCount, extra.size(), columns);
            Reduction reduction = null;
            if (reducer != null) {
                orders.add(SortOrder.ascending(DataType.INT64));
                Evaluator keyed =
                        new Evaluator(
                                Stream.concat(schema.sortExpressions().stream(), columns.stream())
                                        .toList(),
                                columns);
                reduction =
                        new Reduction(
                                schema,
                                columns,
                                cleansUp,
                                batch -> writing.accept(keyed.evaluate(batch, scratch)));
            }
            Consumer<Batch> sorted = reduction == null ? writing : reduction::accept;
            if (areSortedFiles(schema)) {
                boolean keepsAll = reducer == null && schema.expiry() == null;
                new WindowMerge(
                                IntStream.range(0, inputs.size())
                                        .mapToObj(input -> granules(input, layout))
                                        .toList(),
                                orders,
                                types,
                                work.tasks(),
                                SORT_BYTES / 4)
                        .run(
                                keepsAll
                                        ? (rows, order) ->
                                                write(sequence, rows, order, keyCount, extra.size())
                                        : (rows, order) -> inBatches(rows, order, sorted));
            } else if (orders.isEmpty()) {
                IntStream.range(0, inputs.size())
                        .forEach(input -> Runs.drain(rows(input, layout), sorted));
            } else {
                try (ExternalSort sort =
                        new ExternalSort(
                                work.transaction().store(),
                                orders,
                                types,
                                work.memory(),
                                SORT_BYTES,
                                work.tasks())) {
                    IntStream.range(0, inputs.size())
                            .forEach(input -> Runs.drain(rows(input, layout), sort::add));
                    sort.finish(sorted);
                }
            }
            if (reduction != null) {
                reduction.finish();
            }
            outputs = sequence.finish();
        }
        // Where rows were replaced or expired, it is not known which.
        if (past != null
                && outputs.stream().mapToLong(Part::liveRows).sum()
                        == inputs.stream().mapToLong(Part::liveRows).sum()) {
            work.transaction().carry(table.id(), inputs, outputs);
        }
        return outputs;
    }

    /// The table's past, provided that it knows all inputs, and that no row will change.
    private @Nullable Past carriedPast() {
        TableVersion committed = work.transaction().base().table(table.id());
        Past known = committed == null ? null : committed.past();
        Reducer reducer = table.schema().reducer();
        return known != null
                        && values.isEmpty()
                        && target.schema().equals(table.schema())
                        && (reducer == null || reducer.kind() == Reducer.Kind.REPLACING)
                        && inputs.stream().allMatch(part -> known.births(part) != null)
                ? known
                : null;
    }

    private TableSchema withBirths(TableSchema schema) {
        return past == null ? schema : RowTimes.extended(schema, List.of(RowTimes.BORN), Map.of());
    }

    /// The table that the inputs are read as.
    private TableVersion source() {
        return past == null
                ? table
                : TableVersion.of(
                        table.definition().withSchema(withBirths(table.schema())), List.of());
    }

    /// Whether the inputs are in order already, and few enough to hold a granule of each.
    private boolean areSortedFiles(TableSchema schema) {
        return inputs.size() <= MAX_OPEN_INPUTS
                && inputs.stream()
                        .allMatch(part ->
                                part instanceof DiskPart file && file.isSortedBy(schema.sortKeys()))
                && (inputs.size() <= 2
                        || inputs.stream().mapToLong(this::granuleBytes).sum() <= 2 * SORT_BYTES);
    }

    /// About what a granule of a part takes once it is decoded.
    private long granuleBytes(Part part) {
        long bytes = 0;
        for (Column column : table.schema().storedColumns()) {
            PartStream stream = part.file().findStream(column.id());
            bytes +=
                    Math.max(
                            Long.BYTES * part.entry().rows(),
                            stream == null ? 0 : stream.rawBytes());
        }
        return bytes / part.granules();
    }

    private List<Expression> forInput(int input, List<Expression> layout) {
        Chain<Past.Birth> births =
                past != null && inputs.get(input) instanceof DiskPart file
                        ? past.births(file)
                        : null;
        Expression born =
                births == null || births.last().equals(Past.Birth.STORED)
                        ? RowTimes.BORN
                        : Literal.of(RowTimes.TYPE, births.last().time());
        return layout.stream()
                .map(value ->
                        value.equals(INPUT)
                                ? Literal.of(DataType.INT64, input)
                                : value.equals(RowTimes.BORN) ? born : value)
                .toList();
    }

    private Part readable(Part input) {
        if (past == null || !(input instanceof MemoryPart memtable)) {
            return input;
        }
        long[] born = RowTimes.born(memtable, requireNonNull(past.births(memtable)));
        return RowTimes.timed(memtable, withBirths(table.schema()), Map.of(RowTimes.BORN, born))
                .withMarks(memtable.marked(), memtable.touched());
    }

    private static List<Column> columnsOf(List<Expression> values) {
        return values.stream().flatMap(value -> value.columns().stream()).distinct().toList();
    }

    private Supplier<@Nullable Function<Scratch, Batch>> granules(
            int input, List<Expression> layout) {
        List<Expression> own = forInput(input, layout);
        return Runs.granules(
                source(), (DiskPart) inputs.get(input), own, columnsOf(own), work.checkCancelled());
    }

    /// Where no row is dropped or combined, the writer's threads put the rows in order.
    private void write(
            PartSequence sequence, Batch rows, int[] order, int keyCount, int extraCount) {
        List<Vector> all = rows.columns();
        progress.accept(rows.rows());
        if (origins != null) {
            Origins noted = origins;
            inBatches(
                    new Batch(all.subList(keyCount, keyCount + 2), rows.rows()),
                    order,
                    batch -> noted.append(batch.column(0), batch.column(1)));
        }
        sequence.appendOrdered(
                all.subList(0, keyCount),
                new Batch(all.subList(keyCount + extraCount, all.size()), rows.rows()),
                order,
                true);
    }

    private void inBatches(Batch rows, int[] order, Consumer<Batch> consumer) {
        for (int from = 0; from < rows.rows(); from += Batch.ROWS) {
            int count = Math.min(Batch.ROWS, rows.rows() - from);
            consumer.accept(
                    rows.gather(Arrays.copyOfRange(order, from, from + count), count, gathered));
            gathered.release(0);
        }
    }

    private SortedMerge.Run rows(int input, List<Expression> layout) {
        Part part = readable(inputs.get(input));
        List<Expression> own = forInput(input, layout);
        List<Column> columns = columnsOf(own);
        boolean plain =
                !columns.contains(TableSchema.PART) && !columns.contains(TableSchema.PART_OFFSET);
        return Runs.computed(
                part instanceof MemoryPart memtable && plain
                        ? Runs.unsorted(source(), memtable, columns)
                        : Runs.of(source(), part, columns, List.of(), work.checkCancelled()),
                own,
                columns);
    }

    private Consumer<Batch> writing(
            PartSequence sequence, int keyCount, int extraCount, List<Column> columns) {
        // In the background, a table with history leaves expired rows to be marked, which keeps
        // less.
        Expression expired =
                past != null && origins != null
                        ? null
                        : Expiry.condition(target.schema(), Instant.now());
        Evaluator expiring = expired == null ? null : new Evaluator(List.of(expired), columns);
        return batch -> {
            work.checkCancelled().run();
            progress.accept(batch.rows());
            Batch rows = batch;
            if (expiring != null) {
                Vector gone =
                        expiring.evaluate(
                                        index -> batch.column(keyCount + index),
                                        batch.rows(),
                                        scratch)
                                .column(0);
                rows =
                        batch.filter(
                                Bits.not(Vectors.trueRows(gone, scratch), batch.rows(), scratch),
                                scratch);
            }
            List<Vector> all = rows.flat(scratch).columns();
            if (origins != null && rows.rows() > 0) {
                origins.append(all.get(keyCount), all.get(keyCount + 1));
            }
            Batch stored = new Batch(all.subList(keyCount + extraCount, all.size()), rows.rows());
            if (!values.isEmpty() && target.schema().reducer() != null) {
                Reduction.checkValues(target.schema(), stored, scratch);
            }
            sequence.append(all.subList(0, keyCount), stored);
            scratch.release(0);
        };
    }

    /// Commits a [#tracking] merge, with the marks that its inputs have got since it began.
    public void commit(Runnable whileWaiting) {
        Transaction transaction = work.transaction();
        transaction.declareMerge();
        transaction.lock(table.id(), Set.of(TableLock.MARK), whileWaiting);
        TableVersion now = transaction.base().table(table.id());
        if (now == null
                || !table.schema()
                        .storedColumns()
                        .containsAll(
                                now.schema().storedColumns().stream()
                                        .filter(column ->
                                                !now.schema().backfill().containsKey(column.id()))
                                        .toList())) {
            throw new CoppiceException(ErrorCode.ABORTED, "The table changed under the merge");
        }
        if (origins != null) {
            origins.carryMarks(transaction, table.id(), inputs, outputs);
        } else if (inputs.stream()
                .anyMatch(input ->
                        !input.marked()
                                .equals(
                                        Optional.ofNullable(now.part(input.entry().id()))
                                                .map(Part::marked)
                                                .orElse(null)))) {
            // A row that went into a sum cannot be taken out again.
            throw new CoppiceException(ErrorCode.ABORTED, "Rows were deleted under the merge");
        }
        transaction.commit();
    }

    @Override
    public void close() {
        if (origins != null) {
            origins.close();
        }
    }
}
