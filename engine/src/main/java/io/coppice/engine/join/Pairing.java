package io.coppice.engine.join;

import io.coppice.core.expression.Column;
import io.coppice.core.expression.Evaluator;
import io.coppice.core.expression.Expression;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.Vectors;
import io.coppice.engine.pipeline.RowNumbers;
import io.coppice.engine.schedule.Worker;
import io.coppice.sql.plan.Assignment;
import io.coppice.sql.plan.Plan;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/// Finds the build side's candidates for one thread's left rows, checks them, and makes the join's
/// rows of them.
final class Pairing {
    /// Left and right row numbers, side by side.
    ///
    /// @param leftOnce whether the left rows rise without repeats
    @SuppressWarnings("ArrayRecordComponent") // Borrowed for one batch, and never compared.
    record Pairs(Batch left, int[] leftRows, int[] rightRows, int count, boolean leftOnce) {}

    private final Plan.Join plan;
    private final BuildSide build;
    private final List<Column> leftColumns;
    private final Evaluator keys;
    private final JoinIndex.Prober prober;
    private final List<Column> residualColumns;
    private final @Nullable Evaluator residual;

    Pairing(Plan.Join plan, BuildSide build) {
        this.plan = plan;
        this.build = build;
        leftColumns = plan.left().output();
        keys = new Evaluator(plan.leftKeys(), leftColumns);
        prober = build.index().newProber();
        Expression condition = plan.residual();
        residualColumns = condition == null ? List.of() : List.copyOf(condition.columns());
        residual = condition == null ? null : new Evaluator(List.of(condition), residualColumns);
    }

    /// Each row's key number, or [JoinIndex#NO_KEY].
    int[] probe(Batch batch, Scratch scratch) {
        int[] numbers = scratch.ints(batch.rows());
        prober.probe(keys.evaluate(batch, scratch), numbers, scratch);
        return numbers;
    }

    /// Pairs each row with one place in the index's rows. A negative place is none. The places are
    /// overwritten.
    Pairs pairOnce(Batch batch, int[] places, Scratch scratch) {
        int[] leftRows = scratch.ints(batch.rows());
        int count = 0;
        for (int i = 0; i < batch.rows(); i++) {
            leftRows[count] = i;
            places[count] = places[i];
            count += ~places[i] >>> 31;
        }
        return new Pairs(
                batch,
                leftRows,
                build.index().rowsAreNumbers()
                        ? places
                        : RowNumbers.pick(build.index().rows(), places, count, scratch),
                count,
                true);
    }

    /// The same, where a row without a place is paired with the missing row.
    Pairs pairOrPad(Batch batch, int[] places, Scratch scratch) {
        int[] rows = build.index().rows();
        int missing = build.missingRow();
        boolean direct = build.index().rowsAreNumbers() || rows.length == 0;
        for (int i = 0; i < batch.rows(); i++) {
            int row = direct ? places[i] : rows[Math.max(0, places[i])];
            places[i] = row ^ ((row ^ missing) & (places[i] >> 31));
        }
        return new Pairs(
                batch, Vectors.sequence(0, batch.rows(), scratch), places, batch.rows(), true);
    }

    /// Hands over all pairs with equal keys, a batch at a time. The consumer may set a row's key
    /// number to [JoinIndex#NO_KEY], to be spared its other pairs.
    ///
    /// @param pads whether a row without any is paired with the missing row
    void pairAll(
            Batch batch, int[] numbers, boolean pads, Worker worker, Consumer<Pairs> consumer) {
        int[] starts = build.index().starts();
        int[] rows = build.index().rows();
        int[] leftRows = worker.scratch().ints(Batch.ROWS + 1);
        int[] rightRows = worker.scratch().ints(Batch.ROWS + 1);
        boolean once = build.index().isUnique();
        int count = 0;
        for (int i = 0; i < batch.rows(); i++) {
            int match = numbers[i] == JoinIndex.NO_KEY ? 0 : starts[numbers[i]];
            int end = numbers[i] == JoinIndex.NO_KEY ? 0 : starts[numbers[i] + 1];
            for (boolean padding = pads && match == end; padding || match < end; padding = false) {
                leftRows[count] = i;
                rightRows[count++] = padding ? build.missingRow() : rows[match++];
                if (count == Batch.ROWS) {
                    hand(new Pairs(batch, leftRows, rightRows, count, once), worker, consumer);
                    count = 0;
                    end = numbers[i] == JoinIndex.NO_KEY ? match : end;
                }
            }
        }
        hand(new Pairs(batch, leftRows, rightRows, count, once), worker, consumer);
    }

    private static void hand(Pairs pairs, Worker worker, Consumer<Pairs> consumer) {
        worker.checkAlive();
        int mark = worker.scratch().mark();
        consumer.accept(pairs);
        worker.scratch().release(mark);
    }

    /// The pairs for which the residual is true.
    Pairs passing(Pairs pairs, Scratch scratch) {
        if (residual == null || pairs.count == 0) {
            return pairs;
        }
        List<Vector> inputs =
                residualColumns.stream()
                        .map(column -> column(column, column.type(), pairs, scratch))
                        .toList();
        Vector verdicts = residual.evaluate(new Batch(inputs, pairs.count), scratch).column(0);
        int[] kept = scratch.ints(pairs.count);
        int count = Bits.positions(Vectors.trueRows(verdicts, scratch), pairs.count, kept);
        return new Pairs(
                pairs.left,
                RowNumbers.pick(pairs.leftRows, kept, count, scratch),
                RowNumbers.pick(pairs.rightRows, kept, count, scratch),
                count,
                pairs.leftOnce);
    }

    Batch output(Pairs pairs, Scratch scratch) {
        List<Vector> columns = new ArrayList<>(plan.outputs().size());
        for (Assignment output : plan.outputs()) {
            columns.add(column((Column) output.value(), output.target().type(), pairs, scratch));
        }
        return new Batch(columns, pairs.count);
    }

    private Vector column(Column column, DataType type, Pairs pairs, Scratch scratch) {
        int place = leftColumns.indexOf(column);
        if (place < 0) {
            return build.gather(column, type, pairs.rightRows, pairs.count, scratch);
        }
        // Rising row numbers without repeats that are as many as the rows are the rows themselves.
        boolean whole = pairs.leftOnce && pairs.count == pairs.left.rows();
        return whole
                ? pairs.left.column(place)
                : pairs.left.column(place).gather(pairs.leftRows, pairs.count, scratch);
    }
}
