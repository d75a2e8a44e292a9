package io.coppice.engine.operator;

import static java.util.Objects.requireNonNull;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Evaluator;
import io.coppice.core.expression.Expression;
import io.coppice.core.hash.KeyTable;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Field;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Scratch;
import io.coppice.engine.buffer.CollectedRows;
import io.coppice.engine.buffer.RowPiece;
import io.coppice.engine.pipeline.ReusedSinks;
import io.coppice.engine.pipeline.Sinks;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.engine.schedule.Reservation;
import io.coppice.engine.schedule.Sink;
import io.coppice.engine.source.PlainSource;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Recursion;
import io.coppice.sql.plan.Table;
import java.util.BitSet;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// Runs a [Recursion] round by round. Each round's rows go on as soon as it ends, so a LIMIT above
/// stops an endless one. It holds the rows of two rounds, which can spill, and for a UNION without
/// ALL the keys of all rows so far.
public final class RecursiveSource extends PlainSource implements Recursion {
    /// Nothing tells how many rounds there will be.
    private static final int LIKELY_ROUNDS = 10;

    private final Round previous;
    private @Nullable Plan first;
    private @Nullable Plan step;
    private @Nullable List<Expression> keys;

    /// @param firstRows about how many rows the first round has
    public RecursiveSource(String name, List<Field> fields, long firstRows) {
        super(name, fields);
        previous = new Round(name, fields, firstRows);
    }

    @Override
    public Table previous() {
        return previous;
    }

    @Override
    public void define(Plan firstPlan, Plan stepPlan, @Nullable List<Expression> rowKeys) {
        first = firstPlan;
        step = stepPlan;
        keys = rowKeys;
    }

    @Override
    public long estimatedRows() {
        return LIKELY_ROUNDS * previous.estimatedRows();
    }

    @Override
    protected void read(List<Integer> wanted, QueryContext context, Supplier<Sink> sinks) {
        List<DataType> types = fields().stream().map(Field::type).toList();
        ReusedSinks reused = new ReusedSinks(sinks);
        Executor executor = new Executor(context);
        try (Reservation memory = new Reservation(context.memory(), "WITH RECURSIVE")) {
            KeyTable seen =
                    keys == null || keys.isEmpty()
                            ? null
                            : new KeyTable(keys.stream().map(Expression::type).toList());
            for (Plan plan = requireNonNull(first); ; plan = requireNonNull(step)) {
                context.checkAlive();
                CollectedRows rows = new CollectedRows(context, types, Long.MAX_VALUE);
                try {
                    executor.run(plan, () -> seen == null ? rows : unseen(seen, memory, rows));
                } finally {
                    previous.replace(rows);
                }
                previous.pieces = rows.finish();
                if (RowPiece.rows(previous.pieces) == 0) {
                    return;
                }
                previous.read(wanted, context, reused.forNextRun());
            }
        } finally {
            previous.replace(null);
        }
    }

    /// Passes on the rows whose keys are new.
    private Sink unseen(KeyTable seen, Reservation memory, Sink next) {
        List<Column> layout =
                IntStream.range(0, fields().size())
                        .mapToObj(place -> new Column(place, "", fields().get(place).type()))
                        .toList();
        Evaluator evaluator = new Evaluator(requireNonNull(keys), layout);
        return (batch, worker) -> {
            Scratch scratch = worker.scratch();
            Batch key = evaluator.evaluate(batch, scratch);
            int[] numbers = scratch.ints(batch.rows());
            worker.awaitTurn();
            int known = seen.size();
            seen.add(key.columns(), batch.rows(), numbers, scratch);
            memory.update(seen.byteSize());
            BitSet taken = new BitSet();
            long[] kept = scratch.clearBits(batch.rows());
            for (int row = 0; row < batch.rows(); row++) {
                if (numbers[row] >= known && !taken.get(numbers[row] - known)) {
                    taken.set(numbers[row] - known);
                    kept[row >>> 6] |= 1L << row;
                }
            }
            Sinks.push(() -> batch.filter(kept, scratch), worker, next);
        };
    }

    /// The rows of the last round that has ended.
    private static final class Round extends PlainSource {
        private final long likelyRows;
        private @Nullable CollectedRows held;
        private List<RowPiece> pieces = List.of();

        Round(String name, List<Field> fields, long likelyRows) {
            super(name + " (last round)", fields);
            this.likelyRows = likelyRows;
        }

        void replace(@Nullable CollectedRows rows) {
            if (held != null) {
                held.close();
            }
            held = rows;
            pieces = List.of();
        }

        @Override
        public long estimatedRows() {
            return likelyRows;
        }

        @Override
        protected void read(List<Integer> wanted, QueryContext context, Supplier<Sink> sinks) {
            if (held == null) {
                throw new CoppiceException(
                        ErrorCode.INCORRECT_QUERY,
                        "A recursive query can read itself only in FROM, not in the subquery of an expression");
            }
            context.runEach(
                    pieces,
                    (piece, worker, sink) -> {
                        Batch rows = piece.load(worker.scratch()).batch();
                        sink.accept(
                                new Batch(wanted.stream().map(rows::column).toList(), rows.rows()),
                                worker);
                    },
                    sinks);
        }
    }
}
