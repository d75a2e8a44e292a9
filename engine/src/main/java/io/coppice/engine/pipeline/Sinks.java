package io.coppice.engine.pipeline;

import io.coppice.core.expression.Column;
import io.coppice.core.expression.Evaluator;
import io.coppice.core.expression.Expression;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vectors;
import io.coppice.engine.schedule.Sink;
import io.coppice.engine.schedule.Worker;
import io.coppice.sql.plan.Plan;
import java.util.List;
import java.util.function.Supplier;

/// The operators that handle each batch by itself.
public final class Sinks {
    private Sinks() {}

    /// Passes on the rows for which all conjuncts are true. Each sees only the rows that passed
    /// those before.
    public static Sink filter(List<Expression> conjuncts, List<Column> layout, Sink next) {
        if (conjuncts.isEmpty()) {
            return next;
        }
        List<Evaluator> evaluators =
                conjuncts.stream()
                        .map(conjunct -> new Evaluator(List.of(conjunct), layout))
                        .toList();
        return (batch, worker) -> {
            Scratch scratch = worker.scratch();
            Batch rows = batch;
            for (int i = 0; i < evaluators.size() && rows.rows() > 0; i++) {
                rows =
                        rows.filter(
                                Vectors.trueRows(
                                        evaluators.get(i).evaluate(rows, scratch).column(0),
                                        scratch),
                                scratch);
            }
            if (rows.rows() > 0) {
                next.accept(rows, worker);
            }
        };
    }

    public static Sink project(
            List<? extends Expression> expressions, List<Column> layout, Sink next) {
        if (expressions.equals(layout)) {
            return next;
        }
        Evaluator evaluator = new Evaluator(expressions, layout);
        return (batch, worker) -> next.accept(evaluator.evaluate(batch, worker.scratch()), worker);
    }

    public static Sink expand(Plan.Expand plan, Sink next) {
        List<Evaluator> copies =
                plan.copies().stream()
                        .map(copy -> new Evaluator(copy, plan.input().output()))
                        .toList();
        return (batch, worker) ->
                copies.forEach(
                        copy -> push(() -> copy.evaluate(batch, worker.scratch()), worker, next));
    }

    /// Pushes one of many batches that a morsel makes, and takes back the arrays lent for it.
    public static void push(Supplier<Batch> making, Worker worker, Sink sink) {
        worker.checkAlive();
        int mark = worker.scratch().mark();
        Batch batch = making.get();
        if (batch.rows() > 0) {
            sink.accept(batch, worker);
        }
        worker.scratch().release(mark);
    }

    /// Pushes any number of rows as batches of the usual size.
    public static void pushAll(Batch rows, Worker worker, Sink sink) {
        pushAll(rows, 0, rows.rows(), worker, sink);
    }

    /// The same for the rows from `from` up to `to`.
    public static void pushAll(Batch rows, int from, int to, Worker worker, Sink sink) {
        for (int next = from; next < to; next += Batch.ROWS) {
            int first = next;
            push(
                    () -> rows.slice(first, Math.min(Batch.ROWS, to - first), worker.scratch()),
                    worker,
                    sink);
        }
    }
}
