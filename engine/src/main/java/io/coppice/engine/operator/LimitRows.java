package io.coppice.engine.operator;

import io.coppice.core.expression.Expression;
import io.coppice.core.vector.Batch;
import io.coppice.engine.pipeline.Pipeline;
import io.coppice.engine.pipeline.ScanHints;
import io.coppice.engine.pipeline.Sinks;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.engine.schedule.Sink;
import io.coppice.engine.sort.FullSort;
import io.coppice.engine.sort.TopRows;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Plans;
import io.coppice.storage.scan.Goal;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// LIMIT and OFFSET. It takes rows in its source's order, and stops the pipeline when it has
/// enough.
final class LimitRows {
    private final Plan.Limit plan;
    private long seen;

    /// Unwinds the pipeline up to the limit that threw it.
    private static final class Enough extends RuntimeException {
        final transient LimitRows limit;

        Enough(LimitRows limit) {
            super(null, null, false, false);
            this.limit = limit;
        }
    }

    LimitRows(Plan.Limit plan) {
        this.plan = plan;
    }

    static Plan.@Nullable Limit outermost(Plan plan) {
        return plan instanceof Plan.Limit limit
                ? limit
                : plan.inputs().isEmpty() ? null : outermost(plan.inputs().getFirst());
    }

    /// What gives its rows to a limit, through any sort.
    static Plan source(Plan plan) {
        return plan instanceof Plan.Limit
                        || plan instanceof Plan.Project
                        || plan instanceof Plan.Sort
                ? source(plan.inputs().getFirst())
                : plan;
    }

    void run(Pipeline input, QueryContext context, Supplier<Sink> sinks) {
        if (plan.limit() == 0) {
            return;
        }
        // Pages of an unordered result line up only if they all come in the table's order. And
        // other rows than the first could raise an error that the first do not, which skipping must
        // never add.
        ScanHints hints =
                ScanHints.ALL.withGoal(
                        new Goal.FewRows(
                                plan.offset() == 0
                                        && !Plans.anyExpression(
                                                plan.input(), Expression::mayThrow)));
        try {
            if (plan.offset() + plan.limit() <= Batch.ROWS && !endsInSort(plan.input())) {
                runFew(plan.input(), input, hints, sinks);
            } else if (!runPage(plan.input(), input, context, () -> limited(sinks.get()))) {
                input.run(plan.input(), hints, () -> limited(sinks.get()));
            }
        } catch (Enough enough) {
            if (!enough.limit.equals(this)) {
                throw enough;
            }
        }
    }

    static boolean endsInSort(Plan below) {
        return below instanceof Plan.Project project
                ? endsInSort(project.input())
                : below instanceof Plan.Sort;
    }

    /// Computes the select list only for the rows that are wanted, so that no other can raise an
    /// error.
    private void runFew(Plan below, Pipeline input, ScanHints hints, Supplier<Sink> sinks) {
        if (below instanceof Plan.Project project) {
            runFew(
                    project.input(),
                    input,
                    hints,
                    () ->
                            Sinks.project(
                                    project.expressions(), project.input().output(), sinks.get()));
        } else {
            input.run(below, hints, () -> limited(sinks.get()));
        }
    }

    /// Leaves the offset to a sort below, if there is one. It need not put those rows in order.
    private boolean runPage(
            Plan below, Pipeline input, QueryContext context, Supplier<Sink> sinks) {
        if (below instanceof Plan.Project project) {
            return project.expressions().stream().allMatch(Expression::deterministic)
                    && runPage(
                            project.input(),
                            input,
                            context,
                            () ->
                                    Sinks.project(
                                            project.expressions(),
                                            project.input().output(),
                                            sinks.get()));
        }
        if (plan.offset() == 0 || !(below instanceof Plan.Sort sort) || TopRows.suits(sort)) {
            return false;
        }
        seen = plan.offset();
        new FullSort(sort, context).run(input, ScanHints.ALL, plan.offset(), null, sinks);
        return true;
    }

    private Sink limited(Sink next) {
        long end = plan.offset() + plan.limit();
        return (batch, worker) -> {
            worker.awaitTurn();
            int from = Math.clamp(plan.offset() - seen, 0, batch.rows());
            int to = Math.clamp(end - seen, 0, batch.rows());
            seen += batch.rows();
            if (to > from) {
                next.accept(batch.slice(from, to - from, worker.scratch()), worker);
            }
            if (seen >= end) {
                throw new Enough(this);
            }
        };
    }
}
