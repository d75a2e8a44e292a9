package io.coppice.engine.join;

import io.coppice.core.aggregate.Accumulator;
import io.coppice.core.aggregate.AggregateRegistry;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.FunctionRegistry;
import io.coppice.core.function.InLists;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Lane;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.Vectors;
import io.coppice.engine.pipeline.Pipeline;
import io.coppice.engine.pipeline.ScanHints;
import io.coppice.engine.pipeline.Sinks;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.engine.schedule.Reservation;
import io.coppice.engine.schedule.Sink;
import io.coppice.engine.schedule.Worker;
import io.coppice.sql.plan.Assignment;
import io.coppice.sql.plan.Plan;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/// Joins by building an index on the right side, and streaming the left side past it.
///
/// Where a left row needs a match, the right side's keys go down to the left side's scans as an IN
/// list, or as their range if they are very many. There they skip zones and drop rows before any
/// other column is read. So do [RangeHints].
public final class HashJoin {
    // Longer lists would cost more to build than they save.
    private static final int MOST_HINTED_INTEGERS = 1 << 20;
    private static final int MOST_HINTED_KEYS = 1 << 16;

    private final Plan.Join plan;
    private final QueryContext context;

    private final int level;

    /// @param level how often its rows have been split, for want of memory
    public HashJoin(Plan.Join plan, QueryContext context, int level) {
        this.level = level;
        this.plan = plan;
        this.context = context;
    }

    public void run(Pipeline input, ScanHints hints, Supplier<Sink> sinks) {
        try (RightRows right = new RightRows(plan, context, level);
                Reservation memory = new Reservation(context.memory(), "The ASOF join")) {
            // Dropping rows from a side whose place would be filled with defaults could make new
            // rows, and so could dropping the one match that counts.
            Plan.Join.Kind kind = plan.kind();
            boolean findsPartner = !kind.givesAllPairs() && !kind.filtersRight();
            ScanHints onRight =
                    kind.keepsLeft() || findsPartner
                            ? ScanHints.ALL
                            : passedDown(hints, plan.right()).withGoal(ScanHints.ALL.goal());
            if (level == 0 && kind.isAsOf() && context.options().skipping()) {
                onRight = onRight.withHints(new AsOfHints(plan, context, input).find());
            }
            input.run(
                    plan.right(),
                    onRight,
                    () -> Sinks.project(right.layout(), plan.right().output(), right::add));
            ScanHints onLeft =
                    kind.keepsRight() || kind.filtersRight()
                            ? ScanHints.ALL
                            : passedDown(hints, plan.left());
            if (right.finish() != null) {
                SpilledJoin.run(
                        plan,
                        right,
                        input,
                        onLeft.withGoal(ScanHints.ALL.goal()),
                        context,
                        level,
                        sinks);
                return;
            }
            BuildSide build = right.build();
            if (build.index().isEmpty() && !kind.keepsLeft() && !kind.keepsRight()) {
                return;
            }
            if (level == 0 && !kind.keepsLeft() && context.options().skipping()) {
                onLeft =
                        onLeft.withHints(keyHints(build.index()))
                                .withHints(RangeHints.of(plan, build, context));
            }
            if (findsPartner) {
                NearestRows nearest = kind.isAsOf() ? new NearestRows(plan, build) : null;
                memory.update(nearest == null ? 0 : nearest.byteSize());
                input.run(
                        plan.left(),
                        onLeft,
                        () -> new PartnerSink(plan, build, nearest, sinks.get()));
                return;
            }
            // Threads only ever set these, and are joined before they are read.
            boolean[] matched =
                    new boolean
                            [kind.keepsRight() || kind.filtersRight() ? build.values().rows() : 0];
            input.run(plan.left(), onLeft, () -> new ProbeSink(plan, build, matched, sinks.get()));
            if (matched.length > 0) {
                context.emit(
                        sinks, (_, worker, sink) -> pushRightRows(build, matched, worker, sink));
            }
        }
    }

    private ScanHints passedDown(ScanHints hints, Plan side) {
        List<Column> available = side.output();
        return hints.through(
                ScanHints.definitions(
                        plan.outputs().stream()
                                .filter(output ->
                                        available.contains((Column) output.value())
                                                && output.target()
                                                        .type()
                                                        .equals(output.value().type()))
                                .toList()));
    }

    private List<Expression> keyHints(JoinIndex index) {
        List<Expression> hints = new ArrayList<>();
        for (int i = 0; i < plan.leftKeys().size(); i++) {
            Expression key = plan.leftKeys().get(i);
            DataType type = key.type().bare();
            if (!key.movable()
                    || type.lane() == Lane.LIST
                    || type.lane() == Lane.TUPLE
                    || index.isEmpty()) {
                continue;
            }
            if (index.keyCount()
                    <= (type.lane() == Lane.LONG ? MOST_HINTED_INTEGERS : MOST_HINTED_KEYS)) {
                hints.add(InLists.of(key, type, index.distinctKeys(i), context.functions()));
            } else if (type.lane() == Lane.LONG
                    || type.isNumber()
                    || type.equals(DataType.STRING)) {
                hints.add(within(key, "greaterOrEquals", "min", index.keys(i)));
                hints.add(within(key, "lessOrEquals", "max", index.keys(i)));
            }
        }
        return hints;
    }

    /// Compares a key with an extreme of some values.
    private Expression within(Expression key, String comparison, String extreme, Vector values) {
        DataType type = key.type().bare();
        Accumulator bound =
                AggregateRegistry.bind(extreme, List.of(), List.of(type), false).newAccumulator();
        bound.grow(1);
        Vector present = Vectors.withoutNulls(values, Scratch.HEAP);
        bound.addToGroup(0, new Vector[] {present}, present.size(), Scratch.HEAP);
        return FunctionRegistry.builtIn()
                .call(
                        comparison,
                        List.of(key, Literal.ofRow(type, bound.finish(0, 1, Scratch.HEAP), 0)),
                        context.functions());
    }

    /// Pushes the right rows without a match, or for a semi join those with one.
    private void pushRightRows(BuildSide build, boolean[] matched, Worker worker, Sink sink) {
        int[] kept =
                IntStream.range(0, build.missingRow())
                        .filter(row -> matched[row] == (plan.kind() == Plan.Join.Kind.RIGHT_SEMI))
                        .toArray();
        for (int from = 0; from < kept.length; from += Batch.ROWS) {
            int[] rows = Arrays.copyOfRange(kept, from, Math.min(kept.length, from + Batch.ROWS));
            Function<Assignment, Vector> column =
                    output ->
                            build.columns().contains((Column) output.value())
                                    ? build.gather(
                                            (Column) output.value(),
                                            output.target().type(),
                                            rows,
                                            rows.length,
                                            worker.scratch())
                                    : Vectors.defaults(
                                            output.target().type(), rows.length, worker.scratch());
            Sinks.push(
                    () -> new Batch(plan.outputs().stream().map(column).toList(), rows.length),
                    worker,
                    sink);
        }
    }
}
