package io.coppice.sql.bind;

import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Call;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Likeness;
import io.coppice.sql.plan.Assignment;
import io.coppice.sql.plan.Conjuncts;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.PlanPrinter;
import io.coppice.sql.plan.Plans;
import io.coppice.sql.plan.Rewrites;
import io.coppice.sql.plan.Table;
import io.coppice.sql.syntax.Position;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/// Joins a subquery to the rows whose columns it reads, so that it runs once for all of them.
///
/// Most subqueries read those columns only in WHERE. Such conjuncts are lifted to become the join's
/// condition; past a GROUP BY, equalities can follow as further keys. Any other subquery goes to
/// [DomainPusher].
final class Decorrelator {
    /// A plan that is yet to be filtered by conjuncts that read the outer rows.
    private record Lifted(Plan plan, List<Expression> conjuncts) {}

    private final Binding binding;
    private final Plan outer;
    private final Set<Column> outerColumns;
    private final Position position;

    Decorrelator(Binding binding, Plan outer, Position position) {
        this.binding = binding;
        this.outer = outer;
        this.outerColumns = new HashSet<>(outer.output());
        this.position = position;
    }

    /// The outer rows for which the subquery has a row, or those for which it has none.
    Plan filter(Plan subquery, boolean wanted) {
        return join(
                wanted ? Plan.Join.Kind.SEMI : Plan.Join.Kind.ANTI,
                forExistence(subquery),
                List.of());
    }

    /// The outer rows, with whether the subquery has a row.
    Plan mark(Plan subquery, Column target) {
        Assignment marker = binding.assign("exists", Literal.of(true));
        return join(
                Plan.Join.Kind.ANY,
                new Plan.Project(forExistence(subquery), List.of(marker)),
                List.of(new Assignment(target, marker.target())));
    }

    /// A lateral join, whose outputs are columns of both sides.
    Plan lateral(Plan.Join.Kind kind, Plan subquery, List<Assignment> outputs) {
        Plan below = belowProjections(subquery);
        boolean givesRow =
                kind == Plan.Join.Kind.INNER
                        || below instanceof Plan.OneRow
                        || (below instanceof Plan.Aggregate all && all.keys().isEmpty());
        Plan grafted = givesRow ? grafted(subquery) : null;
        if (grafted != null) {
            return new Plan.Project(
                    grafted,
                    outputs.stream()
                            .map(output ->
                                    new Assignment(
                                            output.target(),
                                            binding.cast(
                                                    output.value(),
                                                    output.target().type(),
                                                    position)))
                            .toList());
        }
        return join(
                kind,
                subquery,
                outputs.stream()
                        .filter(output -> !outerColumns.contains(output.target()))
                        .toList());
    }

    private static Plan belowProjections(Plan plan) {
        return plan instanceof Plan.Project project ? belowProjections(project.input()) : plan;
    }

    /// Over the outer rows, a subquery that starts from one row and then treats each row by itself.
    /// Null for any other.
    private @Nullable Plan grafted(Plan plan) {
        if (plan instanceof Plan.OneRow) {
            return outer;
        }
        if (plan instanceof Plan.Aggregate all) {
            Lifted totals =
                    all.keys().isEmpty() && !isCorrelated(all.expressions()) ? group(all) : null;
            return totals == null
                    ? null
                    : join(Plan.Join.Kind.LEFT, totals, Assignment.identities(all.output()));
        }
        Plan input = plan.inputs().size() == 1 ? grafted(plan.inputs().getFirst()) : null;
        List<Column> passed = outer.output();
        return input == null
                ? null
                : switch (plan) {
                    case Plan.Filter filter -> new Plan.Filter(input, filter.conjuncts());
                    case Plan.Project project ->
                            new Plan.Project(input, outputs(project.assignments()));
                    case Plan.Unnest unnest ->
                            new Plan.Unnest(
                                    input,
                                    Plans.concat(passed, unnest.passed()),
                                    unnest.arrays(),
                                    unnest.keepsEmpty(),
                                    unnest.pads());
                    case Plan.Expand expand ->
                            new Plan.Expand(
                                    input,
                                    expand.copies().stream()
                                            .map(copy -> Plans.<Expression>concat(passed, copy))
                                            .toList(),
                                    Plans.concat(passed, expand.output()));
                    default -> null;
                };
    }

    /// The outer rows, with the one value of the subquery.
    ///
    /// @param guard tells the rows that need the value, unless all do
    Plan value(Plan subquery, Column target, @Nullable Expression guard) {
        if (belowProjections(subquery) instanceof Plan.OneRow && guard == null) {
            return lateral(
                    Plan.Join.Kind.INNER,
                    subquery,
                    outputs(List.of(new Assignment(target, subquery.output().getFirst()))));
        }
        Expression value = subquery.output().getFirst();
        Plan below = subquery;
        for (;
                below instanceof Plan.Project project
                        && Assignment.values(project.assignments()).stream()
                                .allMatch(Expression::deterministic);
                below = project.input()) {
            value =
                    Rewrites.replace(
                            value,
                            project.assignments().stream()
                                    .collect(
                                            Collectors.toMap(
                                                    Assignment::target, Assignment::value)));
        }
        if (below instanceof Plan.OneRow) {
            return withValue(outer, value, target, guard);
        }
        Lifted totals =
                below instanceof Plan.Aggregate all
                                && all.keys().isEmpty()
                                && !isCorrelated(all.expressions())
                        ? group(all)
                        : null;
        if (totals == null) {
            return join(
                    Plan.Join.Kind.SINGLE,
                    guard == null || givesOneRow(below)
                            ? subquery
                            : new Plan.Filter(subquery, List.of(guard)),
                    List.of(new Assignment(target, subquery.output().getFirst())));
        }
        // What the join gives for a missing group, NULL or a count of 0, is what the aggregates
        // give for no rows.
        Plan joined = join(Plan.Join.Kind.LEFT, totals, Assignment.identities(below.output()));
        return withValue(joined, value, target, guard);
    }

    private static boolean givesOneRow(Plan plan) {
        return plan instanceof Plan.Limit limit
                ? limit.limit() <= 1
                : plan instanceof Plan.Aggregate all && all.keys().isEmpty();
    }

    private Plan withValue(Plan rows, Expression value, Column target, @Nullable Expression guard) {
        Expression guarded =
                guard == null || !value.mayThrow()
                        ? value
                        : binding.call("if", position, guard, value, Literal.nullOf(value.type()));
        return new Plan.Project(
                rows,
                outputs(
                        List.of(
                                new Assignment(
                                        target, binding.cast(guarded, target.type(), position)))));
    }

    private static Plan forExistence(Plan plan) {
        return switch (plan) {
            case Plan.Project project -> forExistence(project.input());
            case Plan.Sort sort -> forExistence(sort.input());
            case Plan.Limit limit when limit.offset() == 0 && limit.limit() > 0 ->
                    forExistence(limit.input());
            default -> plan;
        };
    }

    private Plan join(Plan.Join.Kind kind, Plan subquery, List<Assignment> added) {
        Lifted lifted = lift(subquery);
        if (lifted != null) {
            return join(kind, lifted, added);
        }
        List<Column> read =
                Plans.freeColumns(subquery).stream().filter(outerColumns::contains).toList();
        // Values that are equal may yet be told apart, as 1.0 and 1.00 are, so their text is part
        // of the domain.
        List<Assignment> texts =
                read.stream()
                        .filter(column -> column.type().hasKey(Likeness.EQUALITY))
                        .map(column ->
                                binding.assign(
                                        column.name(), binding.call("toString", position, column)))
                        .toList();
        List<Column> domain = Plans.concat(read, Assignment.targets(texts));
        Plan rows = texts.isEmpty() ? outer : Plans.extend(outer, texts);
        DomainPusher pusher = new DomainPusher(binding, rows, domain, position);
        if (pusher.readsRandomRows()) {
            rows = held(rows);
            pusher = new DomainPusher(binding, rows, domain, position);
        }
        DomainPusher.Pushed pushed = pusher.push(subquery);
        return new Plan.Join(
                kind,
                rows,
                pushed.plan(),
                pusher.keys(domain),
                pusher.keys(pushed.domain()),
                null,
                outputs(added));
    }

    /// The rows, computed once.
    private Plan held(Plan rows) {
        if (Subqueries.isCorrelated(rows)) {
            throw position.error(
                    ErrorCode.NOT_IMPLEMENTED,
                    "This correlated subquery cannot be run over rows that come from a random function. Put them into a table first.");
        }
        Table table = binding.hold(rows);
        return table == null ? rows : Plans.scanOf(table, rows.output());
    }

    private Plan join(Plan.Join.Kind kind, Lifted right, List<Assignment> added) {
        return new Plan.Join(
                kind,
                outer,
                right.plan,
                List.of(),
                List.of(),
                Conjuncts.and(right.conjuncts, binding.context()),
                outputs(added));
    }

    private List<Assignment> outputs(List<Assignment> added) {
        return Plans.concat(Assignment.identities(outer.output()), added);
    }

    private boolean isCorrelated(List<Expression> expressions) {
        return !Collections.disjoint(outerColumns, Rewrites.columns(expressions));
    }

    private @Nullable Lifted lift(Plan plan) {
        if (Collections.disjoint(outerColumns, Plans.freeColumns(plan))) {
            return new Lifted(plan, List.of());
        }
        if (plan instanceof Plan.Filter filter) {
            return filter(filter);
        }
        // A random value is drawn anew for each outer value.
        if (isCorrelated(plan.expressions())
                || !plan.expressions().stream().allMatch(Expression::deterministic)) {
            return null;
        }
        return switch (plan) {
            case Plan.Sort sort -> {
                Lifted below = lift(sort.input());
                yield below == null
                        ? null
                        : new Lifted(sort.mapInputs(_ -> below.plan), below.conjuncts);
            }
            case Plan.Aggregate groups when !groups.keys().isEmpty() -> group(groups);
            case Plan.Project project -> project(project);
            default -> null;
        };
    }

    private @Nullable Lifted filter(Plan.Filter filter) {
        Lifted below = lift(filter.input());
        if (below == null) {
            return null;
        }
        List<Expression> lifted = new ArrayList<>(below.conjuncts);
        List<Expression> staying = new ArrayList<>();
        for (Expression conjunct : filter.conjuncts()) {
            boolean guarded = conjunct.mayThrow() && !lifted.isEmpty();
            (guarded || isCorrelated(List.of(conjunct)) ? lifted : staying).add(conjunct);
        }
        return new Lifted(Plan.Filter.over(below.plan, staying), lifted);
    }

    private @Nullable Lifted project(Plan.Project project) {
        Lifted below = lift(project.input());
        if (below == null) {
            return null;
        }
        Set<Column> needed = Rewrites.columns(below.conjuncts);
        needed.retainAll(new HashSet<>(below.plan.output()));
        project.output().forEach(needed::remove);
        return new Lifted(
                new Plan.Project(
                        below.plan,
                        Plans.concat(project.assignments(), Assignment.identities(needed))),
                below.conjuncts);
    }

    private @Nullable Lifted group(Plan.Aggregate groups) {
        Lifted below = lift(groups.input());
        if (below == null || below.conjuncts.isEmpty()) {
            return null;
        }
        Set<Column> inner = new HashSet<>(below.plan.output());
        List<Assignment> keys = new ArrayList<>(groups.keys());
        List<Expression> equalities = new ArrayList<>();
        for (Expression conjunct : below.conjuncts) {
            int side = innerSide(conjunct, inner);
            if (side < 0) {
                return null;
            }
            List<Expression> sides = new ArrayList<>(((Call) conjunct).arguments());
            keys.add(binding.assign(PlanPrinter.text(sides.get(side)), sides.get(side)));
            sides.set(side, keys.getLast().target());
            equalities.add(((Call) conjunct).withArguments(sides));
        }
        return new Lifted(new Plan.Aggregate(below.plan, keys, groups.calls()), equalities);
    }

    /// The side of an equality that reads inner columns, if only one of its values can equal an
    /// outer value. Else -1.
    private int innerSide(Expression conjunct, Set<Column> inner) {
        if (!(conjunct instanceof Call call)
                || !call.name().equals("equals")
                || !call.deterministic()) {
            return -1;
        }
        for (int side = 0; side < 2; side++) {
            Expression own = call.arguments().get(side);
            Expression other = call.arguments().get(1 - side);
            DataType type = own.type().bare();
            boolean oneToOne =
                    type.isInteger()
                            ? other.type().isInteger()
                            : type.equals(other.type().bare())
                                    && !type.isFloat()
                                    && type.elements().isEmpty();
            if (oneToOne
                    && !own.columns().isEmpty()
                    && inner.containsAll(own.columns())
                    && Collections.disjoint(inner, other.columns())) {
                return side;
            }
        }
        return -1;
    }
}
