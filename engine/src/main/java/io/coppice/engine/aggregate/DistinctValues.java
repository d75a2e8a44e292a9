package io.coppice.engine.aggregate;

import static java.util.Objects.requireNonNull;

import io.coppice.core.aggregate.AggregateRegistry;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vectors;
import io.coppice.engine.pipeline.Pipeline;
import io.coppice.engine.pipeline.ScanHints;
import io.coppice.engine.pipeline.Sinks;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.engine.schedule.Sink;
import io.coppice.sql.plan.AggregateCall;
import io.coppice.sql.plan.Assignment;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Plans;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/// Runs aggregates over distinct values, such as `count(DISTINCT x)`, as **branches** that all read
/// one input. Each has a GROUP BY with `x` as one more key, which is finished on all threads and
/// can spill. The other calls have a branch of their own. A last aggregation by the keys alone
/// takes each call's rows from its branch.
public final class DistinctValues {
    private static final Map<String, String> OVER_DISTINCT =
            Map.of("uniqExact", "count", "sumDistinct", "sum", "avgDistinct", "avg");
    // Below the ids of a plan's own columns, and of a table's virtual ones.
    private static final int FIRST_ID = -100_000;

    private final Plan.Aggregate plan;
    private final QueryContext context;
    private final List<Plan.Aggregate> branches = new ArrayList<>();
    private final List<AggregateCall> last = new ArrayList<>();
    // What the branches give. Each has a flag that is true in the rows that count.
    private final List<Column> between;
    private final List<Column> flags = new ArrayList<>();

    private DistinctValues(Plan.Aggregate plan, QueryContext context) {
        this.plan = plan;
        this.context = context;
        between = new ArrayList<>(Assignment.targets(plan.keys()));
    }

    /// Runs any aggregation, in branches if that suits it.
    public static void run(
            Plan.Aggregate plan,
            QueryContext context,
            Pipeline input,
            ScanHints hints,
            Supplier<Sink> sinks) {
        Plan.Aggregate split = DistinctCounts.split(plan);
        DistinctValues distinct = new DistinctValues(plan, context);
        if (split.equals(plan)
                && plan.calls().stream().anyMatch(DistinctValues::isDistinct)
                && distinct.divide()) {
            Plan.Aggregate whole =
                    new Plan.Aggregate(
                            new Plan.Union(List.of(), distinct.between),
                            Assignment.identities(Assignment.targets(plan.keys())),
                            distinct.last);
            new Aggregation(whole, context)
                    .run(
                            (_, onKeys, into) ->
                                    distinct.runFrom(0, List.of(), input, onKeys, into),
                            hints,
                            sinks);
        } else {
            new Aggregation(split, context).run(input, hints, sinks);
        }
    }

    private static boolean isDistinct(AggregateCall call) {
        return OVER_DISTINCT.containsKey(call.function().name())
                && call.arguments().stream()
                        .skip(1)
                        .noneMatch(argument -> argument.type().nullable());
    }

    /// Makes the branches, and tells whether the last step gives the calls' own types.
    private boolean divide() {
        Map<List<Expression>, List<AggregateCall>> byInputs = new LinkedHashMap<>();
        List<AggregateCall> others = new ArrayList<>();
        for (AggregateCall call : plan.calls()) {
            (isDistinct(call)
                            ? byInputs.computeIfAbsent(
                                    Plans.concat(
                                            call.arguments(),
                                            List.of(
                                                    call.condition() == null
                                                            ? Literal.of(true)
                                                            : call.condition())),
                                    _ -> new ArrayList<>())
                            : others)
                    .add(call);
        }
        byInputs.forEach((inputs, calls) -> {
            List<Assignment> more =
                    inputs.stream()
                            .map(input -> new Assignment(newColumn(input.type()), input))
                            .toList();
            boolean always = inputs.getLast().equals(Literal.of(true));
            branches.add(
                    new Plan.Aggregate(
                            plan.input(),
                            Plans.concat(
                                    plan.keys(), more.subList(0, more.size() - (always ? 1 : 0))),
                            List.of()));
            flags.add(more.getLast().target());
            calls.forEach(call ->
                    addLast(
                            call,
                            requireNonNull(OVER_DISTINCT.get(call.function().name())),
                            more.getFirst().target(),
                            more.getLast().target()));
        });
        if (!others.isEmpty()) {
            Column flag = newColumn(DataType.TRUTH);
            List<AggregateCall> calls = new ArrayList<>();
            for (AggregateCall call : others) {
                calls.add(
                        new AggregateCall(
                                newColumn(call.function().type()),
                                call.function(),
                                call.arguments(),
                                call.condition()));
                addLast(call, "any", calls.getLast().target(), flag);
            }
            branches.add(new Plan.Aggregate(plan.input(), plan.keys(), calls));
            flags.add(flag);
        }
        last.sort(Comparator.comparingInt(call -> plan.output().indexOf(call.target())));
        return plan.expressions().stream().allMatch(Expression::deterministic)
                && IntStream.range(0, last.size())
                        .allMatch(i ->
                                last.get(i)
                                        .function()
                                        .type()
                                        .equals(plan.calls().get(i).function().type()));
    }

    private Column newColumn(DataType type) {
        between.add(new Column(FIRST_ID - between.size(), "value", type));
        return between.getLast();
    }

    private void addLast(AggregateCall call, String function, Column value, Column flag) {
        last.add(
                new AggregateCall(
                        call.target(),
                        AggregateRegistry.bind(function, List.of(), List.of(value.type()), false),
                        List.of(value),
                        flag));
    }

    /// Starts the branches one inside the other, and the input inside the last.
    ///
    /// @param started the sinks of the branches before this one
    private void runFrom(
            int number,
            List<Supplier<Sink>> started,
            Pipeline input,
            ScanHints onKeys,
            Supplier<Sink> sinks) {
        Plan.Aggregate branch = branches.get(number);
        List<Expression> padded =
                between.stream()
                        .map(column ->
                                branch.output().contains(column) ? column : padding(column, number))
                        .toList();
        new Aggregation(branch, context)
                .run(
                        (source, below, into) -> {
                            List<Supplier<Sink>> all = Plans.concat(started, List.of(into));
                            if (number + 1 < branches.size()) {
                                runFrom(number + 1, all, input, onKeys, sinks);
                            } else {
                                input.run(
                                        source,
                                        below.withGoal(below.goal()),
                                        () -> toEach(all.stream().map(Supplier::get).toList()));
                            }
                        },
                        onKeys,
                        () -> Sinks.project(padded, branch.output(), sinks.get()));
    }

    private Expression padding(Column column, int branch) {
        return column.equals(flags.get(branch))
                ? Literal.of(true)
                : Literal.ofRow(column.type(), Vectors.defaults(column.type(), 1, Scratch.HEAP), 0);
    }

    private static Sink toEach(List<Sink> sinks) {
        return (batch, worker) -> sinks.forEach(sink -> Sinks.push(() -> batch, worker, sink));
    }
}
