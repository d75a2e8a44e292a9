package io.coppice.engine.join;

import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.Scratch;
import io.coppice.engine.join.Pairing.Pairs;
import io.coppice.engine.pipeline.Sinks;
import io.coppice.engine.schedule.Sink;
import io.coppice.engine.schedule.Worker;
import io.coppice.sql.plan.Plan;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/// Pairs one thread's left rows with all their matches on the build side. For a join that only
/// filters the right rows, it only marks those.
final class ProbeSink implements Sink {
    private final Plan.Join plan;
    private final BuildSide build;
    private final boolean[] matchedRight;
    private final Sink next;
    private final Pairing pairing;

    /// @param matchedRight marks the right rows that found a partner, if the join needs to know
    ProbeSink(Plan.Join plan, BuildSide build, boolean[] matchedRight, Sink next) {
        this.plan = plan;
        this.build = build;
        this.matchedRight = matchedRight;
        this.next = next;
        this.pairing = new Pairing(plan, build);
    }

    @Override
    public void accept(Batch batch, Worker worker) {
        Scratch scratch = worker.scratch();
        int[] numbers = pairing.probe(batch, scratch);
        if (plan.kind().filtersRight() && plan.residual() == null) {
            markKeys(numbers, batch.rows());
            return;
        }
        // Without a residual, a row's lack of a match is known at once, and it keeps its place in
        // the order.
        boolean padsInPlace = plan.kind().keepsLeft() && plan.residual() == null;
        long[] matchedLeft =
                plan.kind().keepsLeft() && !padsInPlace ? scratch.clearBits(batch.rows()) : null;
        if (build.index().isUnique()) {
            build.index().toFirstPlaces(numbers, batch.rows());
            push(
                    padsInPlace
                            ? pairing.pairOrPad(batch, numbers, scratch)
                            : pairing.pairOnce(batch, numbers, scratch),
                    matchedLeft,
                    worker);
        } else {
            pairing.pairAll(
                    batch, numbers, padsInPlace, worker, pairs -> push(pairs, matchedLeft, worker));
        }
        if (matchedLeft != null) {
            int[] leftRows = scratch.ints(batch.rows());
            int count =
                    Bits.positions(
                            Bits.not(matchedLeft, batch.rows(), scratch), batch.rows(), leftRows);
            int[] rightRows = scratch.ints(count);
            Arrays.fill(rightRows, 0, count, build.missingRow());
            Sinks.push(
                    () ->
                            pairing.output(
                                    new Pairs(batch, leftRows, rightRows, count, true), scratch),
                    worker,
                    next);
        }
    }

    private void markKeys(int[] numbers, int count) {
        int[] starts = build.index().starts();
        int[] rows = build.index().rows();
        for (int i = 0; i < count; i++) {
            if (numbers[i] != JoinIndex.NO_KEY) {
                // Whoever marked a key's first row marks its others too.
                int from = starts[numbers[i]];
                int to =
                        from < rows.length && !matchedRight[rows[from]]
                                ? starts[numbers[i] + 1]
                                : from;
                for (int place = from; place < to; place++) {
                    matchedRight[rows[place]] = true;
                }
            }
        }
    }

    private void push(Pairs candidates, long @Nullable [] matchedLeft, Worker worker) {
        Pairs pairs = pairing.passing(candidates, worker.scratch());
        for (int i = 0; matchedLeft != null && i < pairs.count(); i++) {
            Bits.set(matchedLeft, pairs.leftRows()[i]);
        }
        for (int i = 0; matchedRight.length > 0 && i < pairs.count(); i++) {
            matchedRight[pairs.rightRows()[i]] = true;
        }
        if (!plan.kind().filtersRight()) {
            Sinks.push(() -> pairing.output(pairs, worker.scratch()), worker, next);
        }
    }
}
