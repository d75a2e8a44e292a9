package io.coppice.engine.join;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Evaluator;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Scratch;
import io.coppice.engine.join.Pairing.Pairs;
import io.coppice.engine.pipeline.Sinks;
import io.coppice.engine.schedule.Sink;
import io.coppice.engine.schedule.Worker;
import io.coppice.sql.plan.Plan;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Finds at most one partner for each of one thread's left rows, which keep their order: the semi,
/// anti, any, single and ASOF joins.
final class PartnerSink implements Sink {
    private final Plan.Join plan;
    private final BuildSide build;
    private final @Nullable NearestRows nearest;
    private final Evaluator sought;
    private final Sink next;
    private final Pairing pairing;

    PartnerSink(Plan.Join plan, BuildSide build, @Nullable NearestRows nearest, Sink next) {
        this.plan = plan;
        this.build = build;
        this.nearest = nearest;
        this.sought =
                new Evaluator(
                        nearest == null ? List.of() : List.of(nearest.leftValue()),
                        plan.left().output());
        this.next = next;
        this.pairing = new Pairing(plan, build);
    }

    @Override
    public void accept(Batch batch, Worker worker) {
        Scratch scratch = worker.scratch();
        int rows = batch.rows();
        int[] numbers = pairing.probe(batch, scratch);
        int[] partners = scratch.ints(rows);
        Arrays.fill(partners, 0, rows, build.missingRow());
        if (nearest != null) {
            nearest.find(sought.evaluate(batch, scratch).column(0).flat(scratch), numbers);
            note(pairing.passing(pairing.pairOnce(batch, numbers, scratch), scratch), partners);
        } else if (build.index().isUnique()
                || (plan.residual() == null && plan.kind() != Plan.Join.Kind.SINGLE)) {
            build.index().toFirstPlaces(numbers, rows);
            note(pairing.passing(pairing.pairOnce(batch, numbers, scratch), scratch), partners);
        } else {
            pairing.pairAll(
                    batch,
                    numbers,
                    false,
                    worker,
                    candidates -> {
                        Pairs pairs = pairing.passing(candidates, scratch);
                        note(pairs, partners);
                        if (pairs.count() > 0 && plan.kind() != Plan.Join.Kind.SINGLE) {
                            numbers[pairs.leftRows()[pairs.count() - 1]] = JoinIndex.NO_KEY;
                        }
                    });
        }
        Sinks.push(() -> pairing.output(kept(batch, partners, scratch), scratch), worker, next);
    }

    private void note(Pairs pairs, int[] partners) {
        int missing = build.missingRow();
        for (int i = 0; i < pairs.count(); i++) {
            if (partners[pairs.leftRows()[i]] == missing) {
                partners[pairs.leftRows()[i]] = pairs.rightRows()[i];
            } else if (plan.kind() == Plan.Join.Kind.SINGLE) {
                throw new CoppiceException(
                        ErrorCode.INCORRECT_RESULT_OF_SCALAR_SUBQUERY,
                        "A correlated subquery used as a value gave more than one row. Aggregate it, add LIMIT 1, or use IN");
            }
        }
    }

    private Pairs kept(Batch batch, int[] partners, Scratch scratch) {
        int missing = build.missingRow();
        int ifMissing = plan.kind().keepsLeft() ? 1 : 0;
        int ifFound = plan.kind() == Plan.Join.Kind.ANTI ? 0 : 1;
        int[] leftRows = scratch.ints(batch.rows());
        int count = 0;
        for (int i = 0; i < batch.rows(); i++) {
            int partner = partners[i];
            leftRows[count] = i;
            partners[count] = partner;
            count += partner == missing ? ifMissing : ifFound;
        }
        return new Pairs(batch, leftRows, partners, count, true);
    }
}
