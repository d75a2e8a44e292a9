package io.coppice.sql.optimise;

import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.sql.plan.Assignment;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Rewrites;
import io.coppice.sql.plan.SortKey;
import java.util.ArrayList;
import java.util.List;

/// Gets projections out of the way, so that an aggregate, a sort, a limit or a join stands right on
/// a scan or on another join. There the executor can answer from statistics, and skip at run time.
///
/// A projection is merged into a projection or an aggregate above it, and lifted above a sort or a
/// limit. One that only renames columns is lifted above a join too.
final class InlineProjections {
    private InlineProjections() {}

    static Plan apply(Plan original) {
        return intoRoot(original.mapInputs(InlineProjections::apply));
    }

    /// Looks only at the top operator and its inputs.
    static Plan intoRoot(Plan plan) {
        Optimiser.checkAlive();
        if (plan instanceof Plan.Join join) {
            return join(join);
        }
        if (plan.inputs().size() != 1
                || !(plan.inputs().getFirst() instanceof Plan.Project below)) {
            return plan;
        }
        Substitution substitution = new Substitution(below.assignments());
        boolean deterministic =
                Assignment.values(below.assignments()).stream().allMatch(Expression::deterministic);
        return switch (plan) {
            case Plan.Project project when mergeable(project, substitution) ->
                    new Plan.Project(
                            below.input(),
                            project.assignments().stream().map(substitution::apply).toList());
            case Plan.Aggregate aggregate when substitution.acceptsAll(inputs(aggregate)) ->
                    new Plan.Aggregate(
                            below.input(),
                            aggregate.keys().stream().map(substitution::apply).toList(),
                            aggregate.calls().stream()
                                    .map(call -> call.map(substitution::apply))
                                    .toList());
            case Plan.Sort sort
                    when deterministic
                            && substitution.acceptsAll(
                                    sort.keys().stream().map(SortKey::value).toList()) -> {
                List<SortKey> keys =
                        sort.keys().stream().map(key -> key.map(substitution::apply)).toList();
                yield new Plan.Project(
                        new Plan.Sort(below.input(), keys, sort.limit()), below.assignments());
            }
            case Plan.Limit limit when deterministic ->
                    new Plan.Project(
                            new Plan.Limit(below.input(), limit.offset(), limit.limit()),
                            below.assignments());
            default -> plan;
        };
    }

    private static boolean mergeable(Plan.Project project, Substitution substitution) {
        return substitution.acceptsAll(Assignment.values(project.assignments()));
    }

    private static List<Expression> inputs(Plan.Aggregate aggregate) {
        List<Expression> inputs = new ArrayList<>(Assignment.values(aggregate.keys()));
        aggregate.calls().forEach(call -> inputs.addAll(call.inputs()));
        return inputs;
    }

    private static Plan join(Plan.Join join) {
        List<Assignment> renamings = new ArrayList<>();
        Plan left = withoutRenaming(join.left(), renamings);
        Plan right = withoutRenaming(join.right(), renamings);
        Substitution substitution = new Substitution(renamings);
        List<Assignment> outputs = join.outputs().stream().map(substitution::apply).toList();
        // An inner join that only passes columns on can be reordered with its neighbours.
        boolean lift =
                join.kind() == Plan.Join.Kind.INNER
                        && outputs.stream()
                                .allMatch(output ->
                                        output.target().type().equals(output.value().type()));
        Plan result =
                new Plan.Join(
                        join.kind(),
                        left,
                        right,
                        join.leftKeys().stream().map(substitution::apply).toList(),
                        join.rightKeys().stream().map(substitution::apply).toList(),
                        join.residual() == null ? null : substitution.apply(join.residual()),
                        lift
                                ? Rewrites.columns(Assignment.values(outputs)).stream()
                                        .map(Assignment::identity)
                                        .toList()
                                : outputs);
        return lift ? new Plan.Project(result, outputs) : result;
    }

    private static Plan withoutRenaming(Plan side, List<Assignment> renamings) {
        if (side instanceof Plan.Project project
                && Assignment.values(project.assignments()).stream()
                        .allMatch(Column.class::isInstance)) {
            renamings.addAll(project.assignments());
            return project.input();
        }
        side.output().forEach(column -> renamings.add(Assignment.identity(column)));
        return side;
    }
}
