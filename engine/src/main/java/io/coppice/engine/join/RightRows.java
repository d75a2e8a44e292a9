package io.coppice.engine.join;

import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.task.Tasks;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.engine.buffer.Chunker;
import io.coppice.engine.buffer.CollectedRows;
import io.coppice.engine.buffer.HeldColumns;
import io.coppice.engine.buffer.RowPiece;
import io.coppice.engine.pipeline.SpilledPartitions;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.engine.schedule.Reservation;
import io.coppice.engine.schedule.Worker;
import io.coppice.sql.plan.Assignment;
import io.coppice.sql.plan.Conjuncts;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Plans;
import io.coppice.sql.plan.Rewrites;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/// Gathers a join's right side in its source's order, and indexes it. If it does not fit in memory,
/// it goes to files by the hashes of its keys.
final class RightRows implements AutoCloseable {
    // What the index takes for each row, while it is built.
    private static final long INDEX_BYTES = 36;
    private static final long SMALL_BYTES = 1 << 20;

    private final Plan.Join join;
    private final QueryContext context;
    private final int level;
    private final Reservation memory;
    private final List<Column> columns;
    private final List<DataType> types;
    private final List<DataType> keyTypes;
    private final CollectedRows rows;
    private List<RowPiece> pieces = List.of();
    private @Nullable SpilledPartitions spilled;

    /// @param level how often the rows have been split before
    RightRows(Plan.Join join, QueryContext context, int level) {
        this.join = join;
        this.context = context;
        this.level = level;
        memory =
                new Reservation(
                        context.memory(),
                        level == 0
                                ? "The right side of the join"
                                : "One key's rows on the right side of the join");
        List<Expression> used = new ArrayList<>(Assignment.values(join.outputs()));
        used.addAll(Conjuncts.of(join.residual()));
        Set<Column> read = Rewrites.columns(used);
        columns = join.right().output().stream().filter(read::contains).toList();
        types = columns.stream().map(this::outputType).toList();
        keyTypes = join.rightKeys().stream().map(Expression::type).toList();
        rows =
                new CollectedRows(
                        context, layout().stream().map(Expression::type).toList(), Long.MAX_VALUE);
    }

    private DataType outputType(Column column) {
        return join.outputs().stream()
                .filter(output -> output.value().equals(column))
                .map(output -> output.target().type())
                .findAny()
                .orElse(column.type());
    }

    /// What it keeps of each row: the keys, and then the columns that the join's output or residual
    /// reads.
    List<Expression> layout() {
        return Plans.concat(join.rightKeys(), columns);
    }

    /// Takes rows of the [#layout()].
    void add(Batch batch, Worker worker) {
        rows.accept(batch, worker);
        if (rows.store().hasSpilled() && !SpilledJoin.isPossible(join, level)) {
            // Fails as soon as the rows are sure not to fit.
            synchronized (this) {
                memory.update(rows.store().bytesInMemory() + INDEX_BYTES * rows.rows());
            }
        }
    }

    /// Ends the adding, and gives the files if the rows do not fit.
    @Nullable SpilledPartitions finish() {
        pieces = rows.finish();
        long bytes = RowPiece.bytes(pieces) + INDEX_BYTES * RowPiece.rows(pieces);
        // Half as much again is left for the rest of the query.
        if (bytes <= SMALL_BYTES
                || bytes + bytes / 2 <= context.freeMemory() + rows.store().bytesInMemory()
                || !SpilledJoin.isPossible(join, level)) {
            memory.update(bytes - rows.store().bytesInMemory());
            return null;
        }
        HeldColumns held = rows.store().columns();
        SpilledPartitions files = new SpilledPartitions(context, held.types(), level);
        spilled = files;
        context.runEach(
                RowPiece.grouped(pieces, Batch.ROWS, Chunker.bytesFor(context)),
                (some, worker, _) -> {
                    Batch batch = held.join(some, worker.scratch()).flat(worker.scratch());
                    worker.awaitTurn();
                    SpilledJoin.add(files, batch, keyTypes, worker.scratch());
                },
                () -> (_, _) -> {});
        forget();
        return files;
    }

    private void forget() {
        pieces = List.of();
        rows.close();
    }

    /// The files, if the rows did not fit.
    @Nullable SpilledPartitions spilled() {
        return spilled;
    }

    /// Indexes the rows, if they did fit.
    BuildSide build() {
        int width = keyTypes.size();
        int count = Math.toIntExact(RowPiece.rows(pieces));
        Tasks tasks = count < JoinIndex.FEWEST_SHARED_ROWS ? Tasks.SERIAL : context;
        List<RowPiece.InMemory> loaded =
                pieces.stream().map(piece -> piece.load(Scratch.HEAP)).toList();
        Vector[] whole = new Vector[width + columns.size()];
        tasks.forEach(
                whole.length,
                column ->
                        whole[column] =
                                column < width
                                        ? rows.store()
                                                .columns()
                                                .join(loaded, column, column + 1, Scratch.HEAP)
                                                .column(0)
                                        : BuildSide.column(
                                                loaded, column, types.get(column - width)));
        forget();
        BuildSide build =
                new BuildSide(
                        columns,
                        new Batch(List.of(whole).subList(width, whole.length), count + 1),
                        new JoinIndex(
                                keyTypes.stream().map(DataType::bare).toList(),
                                new Batch(List.of(whole).subList(0, width), count),
                                tasks));
        memory.close();
        memory.update(build.values().byteSize() + build.index().byteSize());
        return build;
    }

    @Override
    public void close() {
        memory.close();
        rows.close();
        if (spilled != null) {
            spilled.close();
        }
    }
}
