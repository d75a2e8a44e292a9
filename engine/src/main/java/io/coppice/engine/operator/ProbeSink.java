package io.coppice.engine.operator;

import io.coppice.core.expression.Column;
import io.coppice.core.expression.Evaluator;
import io.coppice.core.expression.Expression;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.Vectors;
import io.coppice.engine.schedule.Sink;
import io.coppice.engine.schedule.Worker;
import io.coppice.sql.plan.Assignment;
import io.coppice.sql.plan.Plan;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Pairs one thread's left rows with their matches on the build side.
final class ProbeSink implements Sink {
    private final Plan.Join plan;
    private final BuildSide build;
    private final boolean[] matchedRight;
    private final Sink next;
    private final List<Column> leftColumns;
    private final Evaluator keys;
    private final JoinIndex.Prober prober;
    private final List<Column> residualColumns;
    private final @Nullable Evaluator residual;

    /// Left and right row numbers, side by side.
    @SuppressWarnings("ArrayRecordComponent") // Borrowed for one batch, and never compared.
    private record Pairs(Batch left, int[] leftRows, int[] rightRows, int count) {}

    /// @param matchedRight marks the right rows that found a partner, if the join keeps the others
    ProbeSink(Plan.Join plan, BuildSide build, boolean[] matchedRight, Sink next) {
        this.plan = plan;
        this.build = build;
        this.matchedRight = matchedRight;
        this.next = next;
        leftColumns = plan.left().output();
        keys = new Evaluator(plan.leftKeys(), leftColumns);
        prober = build.index().newProber();
        Expression condition = plan.residual();
        residualColumns = condition == null ? List.of() : List.copyOf(condition.columns());
        residual = condition == null ? null : new Evaluator(List.of(condition), residualColumns);
    }

    @Override
    public void accept(Batch batch, Worker worker) {
        Scratch scratch = worker.scratch();
        int[] numbers = prober.probe(keys.evaluate(batch, scratch), scratch);
        // Without a residual, a row's lack of a match is known at once, and it keeps its place in
        // the order.
        boolean padsInPlace = plan.kind().keepsLeft() && residual == null;
        long[] matchedLeft =
                plan.kind().keepsLeft() && !padsInPlace ? scratch.clearBits(batch.rows()) : null;
        if (build.index().isUnique() && !padsInPlace) {
            push(pairUnique(batch, numbers, scratch), matchedLeft, worker);
        } else {
            pairAll(batch, numbers, padsInPlace, matchedLeft, worker);
        }
        if (matchedLeft != null) {
            int[] leftRows = scratch.ints(batch.rows());
            int count =
                    Bits.positions(
                            Bits.not(matchedLeft, batch.rows(), scratch), batch.rows(), leftRows);
            int[] rightRows = scratch.ints(count);
            Arrays.fill(rightRows, 0, count, build.missingRow());
            Sinks.push(
                    () -> output(new Pairs(batch, leftRows, rightRows, count), scratch),
                    worker,
                    next);
        }
    }

    private Pairs pairUnique(Batch batch, int[] numbers, Scratch scratch) {
        int[] leftRows = scratch.ints(batch.rows());
        int count = 0;
        for (int i = 0; i < batch.rows(); i++) {
            leftRows[count] = i;
            numbers[count] = numbers[i];
            count += ~numbers[i] >>> 31;
        }
        return new Pairs(
                batch,
                leftRows,
                GroupingSink.pick(build.index().rows(), numbers, count, scratch),
                count);
    }

    private void pairAll(
            Batch batch,
            int[] numbers,
            boolean pads,
            long @Nullable [] matchedLeft,
            Worker worker) {
        int[] starts = build.index().starts();
        int[] rows = build.index().rows();
        int[] leftRows = worker.scratch().ints(Batch.ROWS + 1);
        int[] rightRows = worker.scratch().ints(Batch.ROWS + 1);
        int count = 0;
        for (int i = 0; i < batch.rows(); i++) {
            int match = numbers[i] == JoinIndex.NO_KEY ? 0 : starts[numbers[i]];
            int end = numbers[i] == JoinIndex.NO_KEY ? 0 : starts[numbers[i] + 1];
            for (boolean padding = pads && match == end; padding || match < end; padding = false) {
                leftRows[count] = i;
                rightRows[count++] = padding ? build.missingRow() : rows[match++];
                if (count == Batch.ROWS) {
                    push(new Pairs(batch, leftRows, rightRows, count), matchedLeft, worker);
                    count = 0;
                }
            }
        }
        push(new Pairs(batch, leftRows, rightRows, count), matchedLeft, worker);
    }

    private void push(Pairs candidates, long @Nullable [] matchedLeft, Worker worker) {
        Sinks.push(
                () -> {
                    Pairs pairs = passing(candidates, worker.scratch());
                    for (int i = 0; matchedLeft != null && i < pairs.count; i++) {
                        Bits.set(matchedLeft, pairs.leftRows[i]);
                    }
                    for (int i = 0; matchedRight.length > 0 && i < pairs.count; i++) {
                        matchedRight[pairs.rightRows[i]] = true;
                    }
                    return output(pairs, worker.scratch());
                },
                worker,
                next);
    }

    private Pairs passing(Pairs pairs, Scratch scratch) {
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
                GroupingSink.pick(pairs.leftRows, kept, count, scratch),
                GroupingSink.pick(pairs.rightRows, kept, count, scratch),
                count);
    }

    private Batch output(Pairs pairs, Scratch scratch) {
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
        boolean whole = build.index().isUnique() && pairs.count == pairs.left.rows();
        return whole
                ? pairs.left.column(place)
                : pairs.left.column(place).gather(pairs.leftRows, pairs.count, scratch);
    }
}
