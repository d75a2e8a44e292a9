package io.coppice.engine.operator;

import io.coppice.core.expression.Column;
import io.coppice.core.expression.Evaluator;
import io.coppice.core.expression.Expression;
import io.coppice.core.hash.KeyTable;
import io.coppice.core.sort.SortOrder;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.Vectors;
import io.coppice.engine.buffer.CollectedRows;
import io.coppice.engine.pipeline.Pipeline;
import io.coppice.engine.pipeline.ScanHints;
import io.coppice.engine.pipeline.Sinks;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.engine.schedule.Reservation;
import io.coppice.engine.schedule.Sink;
import io.coppice.engine.schedule.Worker;
import io.coppice.engine.sort.FullSort;
import io.coppice.engine.sort.Leaders;
import io.coppice.engine.sort.RangeSort;
import io.coppice.engine.sort.SortedRows;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Plans;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// LIMIT BY. It counts each key's rows in the source's order, and holds no row back while its keys
/// fit in memory. Past that, rows with new keys are numbered and sorted by their keys to be
/// counted, and all that are kept are sorted back by their numbers.
final class LimitEach {
    private static final SortOrder BY_NUMBER = SortOrder.ascending(DataType.INT64);
    private static final long SMALL_BYTES = 256 << 10;

    private final Plan.LimitBy plan;
    private final QueryContext context;
    private final List<DataType> keyTypes;
    private final List<DataType> numberedTypes;
    private KeyTable keys;
    private long[] seen = new long[1];
    // Set when the table is full.
    private KeyTable.@Nullable Finder known;
    private long number;

    LimitEach(Plan.LimitBy plan, QueryContext context) {
        this.plan = plan;
        this.context = context;
        keyTypes = plan.keys().stream().map(Expression::type).toList();
        numberedTypes =
                Plans.concat(
                        List.of(DataType.INT64), plan.output().stream().map(Column::type).toList());
        keys = new KeyTable(keyTypes);
    }

    void run(Pipeline input, Supplier<Sink> sinks) {
        try (Reservation memory = new Reservation(context.memory(), "LIMIT BY");
                CollectedRows kept =
                        new CollectedRows(context, numberedTypes, RangeSort.mostBytes(context));
                CollectedRows uncounted =
                        new CollectedRows(
                                context,
                                Plans.concat(keyTypes, numberedTypes),
                                RangeSort.mostBytes(context))) {
            runInput(
                    input,
                    () -> {
                        Evaluator evaluator = new Evaluator(plan.keys(), plan.input().output());
                        Sink next = sinks.get();
                        return (batch, worker) -> {
                            Batch key = evaluator.evaluate(batch, worker.scratch());
                            worker.awaitTurn();
                            if (known != null) {
                                holdBack(known, key, batch, worker, kept, uncounted);
                                return;
                            }
                            long[] wanted =
                                    count(
                                            groupsOf(key, worker.scratch()),
                                            key.rows(),
                                            worker.scratch());
                            long bytes = keys.byteSize() + (long) Long.BYTES * seen.length;
                            if (!memory.tryUpdate(bytes)
                                    || (bytes > SMALL_BYTES && 4 * bytes > context.freeMemory())) {
                                known = keys.new Finder();
                            }
                            Sinks.push(() -> batch.filter(wanted, worker.scratch()), worker, next);
                        };
                    });
            if (known != null) {
                known = null;
                keys = new KeyTable(keyTypes);
                memory.clear();
                sort(
                        uncounted,
                        keyTypes.stream().map(SortOrder::ascending).toList(),
                        new SortedKeys(kept));
                Sink sink = sinks.get();
                sort(
                        kept,
                        List.of(BY_NUMBER),
                        (batch, worker) -> sink.accept(columnsFrom(1, batch), worker));
            }
        }
    }

    /// A sort below need only keep each key's first rows.
    private void runInput(Pipeline input, Supplier<Sink> sinks) {
        if (plan.input() instanceof Plan.Sort sort && sort.limit() < 0 && !sort.keys().isEmpty()) {
            new FullSort(sort, context)
                    .run(
                            input,
                            ScanHints.ALL,
                            0,
                            new Leaders.Wanted(
                                    plan.keys(),
                                    sort.keys().getFirst(),
                                    plan.offset() + plan.limit(),
                                    false),
                            sinks);
        } else {
            input.run(plan.input(), ScanHints.ALL, sinks);
        }
    }

    private int[] groupsOf(Batch key, Scratch scratch) {
        int[] groups = Vectors.zeros(key.rows(), scratch);
        if (!plan.keys().isEmpty()) {
            keys.add(key.columns(), key.rows(), groups, scratch);
        }
        if (keys.size() > seen.length) {
            seen = Arrays.copyOf(seen, Math.max(keys.size(), 2 * seen.length));
        }
        return groups;
    }

    /// A bit for each row that is wanted. A negative group is none.
    private long[] count(int[] groups, int rows, Scratch scratch) {
        long[] wanted = scratch.clearBits(rows);
        for (int i = 0; i < rows; i++) {
            long place = groups[i] < 0 ? -1 : seen[groups[i]]++ - plan.offset();
            wanted[i >>> 6] |= (place >= 0 && place < plan.limit() ? 1L : 0L) << i;
        }
        return wanted;
    }

    private void holdBack(
            KeyTable.Finder finder,
            Batch key,
            Batch batch,
            Worker worker,
            Sink kept,
            Sink uncounted) {
        Scratch scratch = worker.scratch();
        int rows = batch.rows();
        int[] groups = scratch.ints(rows);
        finder.find(key.columns(), rows, groups, scratch);
        long[] numbers = scratch.longs(rows);
        long[] unknown = scratch.clearBits(rows);
        for (int i = 0; i < rows; i++) {
            numbers[i] = number++;
            unknown[i >>> 6] |= (long) (groups[i] >>> 31) << i;
        }
        List<Vector> numbered =
                Plans.concat(List.of(new LongVector(numbers, rows)), batch.columns());
        Sinks.push(
                () -> new Batch(numbered, rows).filter(count(groups, rows, scratch), scratch),
                worker,
                kept);
        Sinks.push(
                () ->
                        new Batch(Plans.concat(key.columns(), numbered), rows)
                                .filter(unknown, scratch),
                worker,
                uncounted);
    }

    private void sort(CollectedRows rows, List<SortOrder> orders, Sink sink) {
        RangeSort sort = new RangeSort(context, rows, orders);
        sort.visitAll(orders.size(), new SortedRows(sort, context, 0, sink));
    }

    private static Batch columnsFrom(int first, Batch batch) {
        return new Batch(batch.columns().subList(first, batch.columns().size()), batch.rows());
    }

    /// Counts rows that come sorted by their keys. Keys that tie in a sort, like the two zeros, can
    /// still differ, so it forgets its keys only between two that do not tie.
    private final class SortedKeys implements Sink {
        private final Sink kept;
        private final List<SortOrder> orders = keyTypes.stream().map(SortOrder::ascending).toList();

        SortedKeys(Sink kept) {
            this.kept = kept;
            seen = new long[1];
        }

        @Override
        public void accept(Batch batch, Worker worker) {
            Scratch scratch = worker.scratch();
            Batch key =
                    new Batch(batch.columns().subList(0, keyTypes.size()), batch.rows())
                            .flat(scratch);
            int last = batch.rows() - 1;
            int tail = last;
            while (tail > 0
                    && SortOrder.compare(orders, key.columns(), tail - 1, key.columns(), last)
                            == 0) {
                tail--;
            }
            if (tail > 0) {
                add(key.slice(0, tail, scratch), batch.slice(0, tail, scratch), worker);
                keys = new KeyTable(keyTypes);
                seen = new long[1];
            }
            add(
                    key.slice(tail, batch.rows() - tail, scratch),
                    batch.slice(tail, batch.rows() - tail, scratch),
                    worker);
        }

        private void add(Batch key, Batch batch, Worker worker) {
            long[] wanted = count(groupsOf(key, worker.scratch()), key.rows(), worker.scratch());
            Sinks.push(
                    () -> columnsFrom(keyTypes.size(), batch).filter(wanted, worker.scratch()),
                    worker,
                    kept);
        }
    }
}
