package io.coppice.sql.optimise;

import io.coppice.core.expression.Call;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Evaluator;
import io.coppice.core.expression.Expression;
import io.coppice.core.function.FunctionContext;
import io.coppice.core.type.DataType;
import io.coppice.sql.plan.Assignment;
import io.coppice.sql.plan.Conjuncts;
import io.coppice.sql.plan.Plan;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// Moves each conjunct as near to the scans as it can go, since a scan skips by its conjuncts.
///
/// A conjunct that can throw moves only if all before it moved with it, so it never gets ahead of a
/// guard. One that is not deterministic stays where it is.
final class PushPredicates {
    private final FunctionContext context;

    PushPredicates(FunctionContext context) {
        this.context = context;
    }

    Plan apply(Plan plan) {
        return push(plan, List.of());
    }

    /// The rows of the plan for which the conjuncts, which are deterministic, are true.
    Plan push(Plan plan, List<Expression> conjuncts) {
        Optimiser.checkAlive();
        return switch (plan) {
            case Plan.Scan scan -> {
                Set<Expression> all = new LinkedHashSet<>(scan.conjuncts());
                all.addAll(conjuncts);
                yield new Plan.Scan(scan.table(), scan.output(), scan.sources(), List.copyOf(all));
            }
            case Plan.Filter filter -> {
                List<Expression> all =
                        new ArrayList<>(FactorConjuncts.apply(filter.conjuncts(), context));
                all.addAll(conjuncts);
                Split split = Split.of(all, conjunct -> conjunct.deterministic() ? conjunct : null);
                yield Plan.Filter.over(push(filter.input(), split.moving()), split.staying());
            }
            case Plan.Project project -> through(project, project.assignments(), conjuncts);
            // Without keys, an aggregate gives a row even when no row reaches it.
            case Plan.Aggregate aggregate when !aggregate.keys().isEmpty() ->
                    through(
                            aggregate,
                            aggregate.keys().stream()
                                    .filter(key -> isExact(key.target().type()))
                                    .toList(),
                            conjuncts);
            case Plan.Sort sort when sort.limit() < 0 ->
                    sort.mapInputs(input -> push(input, conjuncts));
            case Plan.Union union ->
                    withoutEmptyBranches(
                            (Plan.Union)
                                    union.mapInputs(input ->
                                            push(input, inBranch(conjuncts, union, input))));
            case Plan.Join join -> new PushIntoJoin(this, context, join).push(conjuncts);
            case Plan.Window window -> through(window, wholeGroups(window.partition()), conjuncts);
            case Plan.Fill fill ->
                    Plan.Filter.over(fill.mapInputs(input -> push(input, List.of())), conjuncts);
            case Plan.LimitBy limit -> through(limit, wholeGroups(limit.keys()), conjuncts);
            case Plan.Unnest unnest -> {
                Split split =
                        Split.of(
                                conjuncts,
                                conjunct ->
                                        conjunct.movable()
                                                        && unnest.passed()
                                                                .containsAll(conjunct.columns())
                                                ? conjunct
                                                : null);
                yield Plan.Filter.over(
                        unnest.mapInputs(input -> push(input, split.moving())), split.staying());
            }
            case Plan.Expand _, Plan.Aggregate _, Plan.Sort _, Plan.Limit _, Plan.OneRow _ ->
                    Plan.Filter.over(plan.mapInputs(this::apply), conjuncts);
        };
    }

    /// Whether equal values of a type are alike for every function. `0.0` and `-0.0` are not.
    static boolean isExact(DataType type) {
        return !type.isFloat() && type.elements().stream().allMatch(PushPredicates::isExact);
    }

    /// The keys that a filter may read ahead of an operator, since it then drops whole groups of
    /// rows.
    private static List<Assignment> wholeGroups(List<Expression> keys) {
        return keys.stream()
                .filter(key -> key instanceof Column && isExact(key.type()))
                .map(key -> Assignment.identity((Column) key))
                .toList();
    }

    private Plan through(Plan plan, List<Assignment> assignments, List<Expression> conjuncts) {
        Substitution substitution = new Substitution(assignments);
        Split split =
                Split.of(
                        conjuncts,
                        conjunct ->
                                substitution.accepts(conjunct)
                                        ? substitution.apply(conjunct)
                                        : null);
        List<Expression> moving = new ArrayList<>(split.moving());
        // A constant of the operator's, such as the label of a union's branch, may settle a
        // conjunct.
        for (Expression conjunct : split.moving()) {
            if (conjunct instanceof Call && conjunct.movable() && conjunct.columns().isEmpty()) {
                if (!Conjuncts.of(Evaluator.constant(conjunct)).isEmpty()) {
                    return new Plan.Limit(plan.mapInputs(this::apply), 0, 0);
                }
                moving.remove(conjunct);
            }
        }
        Set<Column> passed = Set.copyOf(Assignment.targets(assignments));
        for (Expression conjunct : split.staying()) {
            ImplyConjuncts.on(passed, conjunct, context).stream()
                    .filter(substitution::accepts)
                    .map(substitution::apply)
                    .filter(Expression::movable)
                    .forEach(moving::add);
        }
        return Plan.Filter.over(plan.mapInputs(input -> push(input, moving)), split.staying());
    }

    private static Plan withoutEmptyBranches(Plan.Union union) {
        List<Plan> inputs = union.inputs().stream().filter(input -> !isEmpty(input)).toList();
        if (inputs.size() != 1) {
            return inputs.isEmpty() ? union : new Plan.Union(inputs, union.output());
        }
        List<Column> own = inputs.getFirst().output();
        return new Plan.Project(
                inputs.getFirst(),
                IntStream.range(0, own.size())
                        .mapToObj(i -> new Assignment(union.output().get(i), own.get(i)))
                        .toList());
    }

    private static boolean isEmpty(Plan plan) {
        return plan instanceof Plan.Project project
                ? isEmpty(project.input())
                : plan instanceof Plan.Limit limit && limit.limit() == 0;
    }

    private static List<Expression> inBranch(
            List<Expression> conjuncts, Plan.Union union, Plan branch) {
        List<Column> columns = branch.output();
        return conjuncts.stream()
                .map(conjunct ->
                        conjunct.substitute(column -> columns.get(union.output().indexOf(column))))
                .toList();
    }

    /// Conjuncts that go below an operator, in their form there, and those that stay above it.
    private record Split(List<Expression> moving, List<Expression> staying) {
        static Split of(
                List<Expression> conjuncts, Function<Expression, @Nullable Expression> below) {
            Split split = new Split(new ArrayList<>(), new ArrayList<>());
            for (Expression conjunct : conjuncts) {
                Expression moved = below.apply(conjunct);
                if (moved != null && (!moved.mayThrow() || split.staying.isEmpty())) {
                    split.moving.addAll(Conjuncts.of(moved));
                } else {
                    split.staying.add(conjunct);
                }
            }
            return split;
        }
    }
}
