package io.coppice.sql.optimise;

import io.coppice.core.expression.Call;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.FunctionContext;
import io.coppice.core.function.FunctionRegistry;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vectors;
import io.coppice.sql.plan.AggregateCall;
import io.coppice.sql.plan.Assignment;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Plans;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// Runs INTERSECT and EXCEPT as a join where the result is part of a small side. The small side's
/// values then skip and filter the large one, whose rows are never grouped.
///
/// The binder's plan groups the rows of both sides, and keeps the groups by where they came from:
///
/// ```
/// Filter sides = 3 (both), or 1 (only the first)
///   Aggregate groupBitOr(side) AS sides BY all columns
///     Union of the first with side 1, and the second with side 2
/// ```
final class SetOperationsAsJoins {
    private static final double LEAST_ROWS = 10_000;
    private static final double LEAST_RATIO = 4;

    private final FunctionContext context;
    private final Estimator estimator = new Estimator();

    SetOperationsAsJoins(FunctionContext context) {
        this.context = context;
    }

    Plan apply(Plan original) {
        Plan plan = original.mapInputs(this::apply);
        if (plan instanceof Plan.Filter filter
                && filter.input() instanceof Plan.Aggregate groups
                && groups.input() instanceof Plan.Union union
                && tellsSides(groups, union)
                && groups.keys().stream()
                        .allMatch(key ->
                                key.value() instanceof Column && isPlain(key.target().type()))
                && filter.conjuncts().getFirst() instanceof Call test
                && test.name().equals("equals")
                && test.arguments().getFirst().equals(groups.output().getLast())
                && test.arguments().getLast() instanceof Literal wanted
                && (wanted.equals(side(1)) || wanted.equals(side(3)))) {
            Plan joined = join(groups, union, wanted);
            return joined == null ? plan : filter.mapInputs(_ -> joined);
        }
        return plan;
    }

    private static Literal side(int bits) {
        return Literal.of(DataType.UINT8, bits);
    }

    /// Whether a join finds values of this type equal when a GROUP BY does, NULL apart.
    private static boolean isPlain(DataType type) {
        return !type.isFloat() && type.elements().isEmpty() && type.kind() != Kind.NOTHING;
    }

    private static boolean tellsSides(Plan.Aggregate groups, Plan.Union union) {
        if (groups.calls().size() != 1 || groups.keys().isEmpty() || union.inputs().size() != 2) {
            return false;
        }
        AggregateCall call = groups.calls().getFirst();
        return call.function().name().equals("groupBitOr")
                && call.inputs().equals(List.of(union.output().getLast()))
                && IntStream.range(0, 2)
                        .allMatch(i ->
                                union.inputs().get(i) instanceof Plan.Project tagged
                                        && tagged.assignments()
                                                .getLast()
                                                .value()
                                                .equals(side(i + 1)));
    }

    private @Nullable Plan join(Plan.Aggregate groups, Plan.Union union, Literal wanted) {
        boolean intersects = wanted.equals(side(3));
        Function<Plan, List<Column>> values =
                branch ->
                        groups.keys().stream()
                                .map(key ->
                                        branch.output()
                                                .get(union.output().indexOf((Column) key.value())))
                                .toList();
        ToDoubleFunction<Plan> distinct =
                branch -> estimator.groups(Set.copyOf(values.apply(branch)), branch);
        List<Plan> sides = union.inputs();
        if (intersects
                && distinct.applyAsDouble(sides.getFirst())
                        > distinct.applyAsDouble(sides.getLast())) {
            sides = sides.reversed();
        }
        Plan small = sides.getFirst();
        Plan large = sides.getLast();
        if (distinct.applyAsDouble(large)
                < Math.max(LEAST_ROWS, LEAST_RATIO * distinct.applyAsDouble(small))) {
            return null;
        }
        List<Column> targets = Assignment.targets(groups.keys());
        List<Column> own = values.apply(small);
        Plan candidates =
                new Plan.Aggregate(
                        small,
                        IntStream.range(0, own.size())
                                .mapToObj(i -> new Assignment(targets.get(i), own.get(i)))
                                .toList(),
                        List.of());
        return Plans.extend(
                new Plan.Join(
                        intersects ? Plan.Join.Kind.RIGHT_SEMI : Plan.Join.Kind.RIGHT_ANTI,
                        large,
                        candidates,
                        keys(values.apply(large)),
                        keys(targets),
                        null,
                        Assignment.identities(targets)),
                List.of(new Assignment(groups.output().getLast(), wanted)));
    }

    /// Keys that are never NULL, since here NULL equals NULL.
    private List<Expression> keys(List<Column> values) {
        FunctionRegistry functions = FunctionRegistry.builtIn();
        List<Expression> keys = new ArrayList<>();
        for (Column value : values) {
            if (value.type().nullable()) {
                DataType plain = value.type().withNullable(false);
                Literal standIn = Literal.ofRow(plain, Vectors.defaults(plain, 1, Scratch.HEAP), 0);
                keys.add(functions.call("ifNull", List.of(value, standIn), context));
                keys.add(functions.call("isNull", List.of(value), context));
            } else {
                keys.add(value);
            }
        }
        return keys;
    }
}
