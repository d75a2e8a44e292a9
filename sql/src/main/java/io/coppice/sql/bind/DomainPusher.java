package io.coppice.sql.bind;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.sql.plan.Assignment;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Plans;
import io.coppice.sql.plan.Rewrites;
import io.coppice.sql.syntax.Position;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/// Computes a correlated subquery for each distinct value of the outer columns that it reads: its
/// domain.
///
/// The domain is joined in where the subquery stops being correlated, and each operator above
/// treats it as a further key: a GROUP BY groups by it, and a LIMIT becomes a LIMIT BY.
final class DomainPusher {
    /// A plan's rows for every value of the domain, with the columns that hold that value.
    record Pushed(Plan plan, List<Column> domain) {}

    private final Binding binding;
    private final Plan source;
    private final List<Column> outer;
    private final Position position;

    DomainPusher(Binding binding, Plan outerRows, List<Column> outer, Position position) {
        this.binding = binding;
        this.outer = outer;
        this.position = position;
        this.source = withoutEarlierSubqueries(outerRows);
    }

    /// The domain may hold more values than are needed. Without this, each subquery would double
    /// the plan.
    private Plan withoutEarlierSubqueries(Plan plan) {
        boolean adds =
                plan instanceof Plan.Project
                        || (plan instanceof Plan.Join join
                                && join.kind() != Plan.Join.Kind.INNER
                                && !join.kind().keepsRight());
        return adds && plan.inputs().getFirst().output().containsAll(outer)
                ? withoutEarlierSubqueries(plan.inputs().getFirst())
                : plan;
    }

    /// Whether the outer rows would differ if they were computed again for the domain.
    boolean readsRandomRows() {
        return Plans.anyExpression(source, expression -> !expression.deterministic());
    }

    /// Join keys under which NULL equals NULL and NaN equals NaN, as they do inside a tuple.
    List<Expression> keys(List<Column> columns) {
        return columns.stream()
                .map(column ->
                        column.type().nullable() || column.type().isFloat()
                                ? binding.call("tuple", position, column)
                                : (Expression) column)
                .toList();
    }

    private Pushed domain() {
        Plan values =
                new Plan.Aggregate(
                        source,
                        outer.stream()
                                .map(column -> binding.assign(column.name(), column))
                                .toList(),
                        List.of());
        binding.domainKeys().addAll(values.output());
        return new Pushed(values, values.output());
    }

    /// The plan of a FROM, in which lateral joins leave out the values of rows that its WHERE will
    /// drop.
    static Plan narrowed(Plan from, List<Expression> conjuncts, Binding binding) {
        if (binding.domainKeys().isEmpty()) {
            return from;
        }
        Plan plan = from.mapInputs(input -> narrowed(input, conjuncts, binding));
        if (!(plan instanceof Plan.Aggregate domain)
                || !domain.calls().isEmpty()
                || domain.keys().stream().anyMatch(key -> key.target().equals(key.value()))
                || !binding.domainKeys().containsAll(domain.output())) {
            return plan;
        }
        Set<Column> given = new HashSet<>(domain.input().output());
        return domain.mapInputs(rows ->
                Plan.Filter.over(
                        rows,
                        conjuncts.stream()
                                .filter(conjunct ->
                                        conjunct.movable()
                                                && !conjunct.columns().isEmpty()
                                                && given.containsAll(conjunct.columns()))
                                .toList()));
    }

    Pushed push(Plan plan) {
        if (isIndependent(plan)) {
            Pushed values = domain();
            return new Pushed(
                    new Plan.Join(
                            Plan.Join.Kind.INNER,
                            plan,
                            values.plan,
                            List.of(),
                            List.of(),
                            null,
                            Assignment.identities(Plans.concat(plan.output(), values.domain))),
                    values.domain);
        }
        if (plan instanceof Plan.Scan scan) {
            return recursive(scan);
        }
        if (plan instanceof Plan.Union union) {
            return union(union);
        }
        if (plan instanceof Plan.Limit limit
                && limit.input() instanceof Plan.Project project
                && project.input() instanceof Plan.Sort sort) {
            // A sort right below a LIMIT BY keeps only the first rows of each key.
            return push(
                    new Plan.Project(
                            new Plan.Limit(sort, limit.offset(), limit.limit()),
                            project.assignments()));
        }
        if (plan instanceof Plan.Join join && join.kind() == Plan.Join.Kind.RIGHT) {
            return push(
                    new Plan.Join(
                            Plan.Join.Kind.LEFT,
                            /* left= */ join.right(),
                            /* right= */ join.left(),
                            join.rightKeys(),
                            join.leftKeys(),
                            join.residual(),
                            join.outputs()));
        }
        Pushed below = push(plan.inputs().getFirst());
        Plan input = below.plan;
        List<Column> domain = below.domain;
        Map<Column, Column> own = new HashMap<>();
        outer.forEach(column -> own.put(column, domain.get(own.size())));
        List<Assignment> passed = Assignment.identities(domain);
        Plan restated =
                Plans.withExpressions(plan, expression -> Rewrites.replace(expression, own));
        if (restated instanceof Plan.Aggregate totals && totals.keys().isEmpty()) {
            Pushed every = domain();
            return new Pushed(
                    new Plan.Join(
                            Plan.Join.Kind.LEFT,
                            every.plan,
                            new Plan.Aggregate(input, passed, totals.calls()),
                            keys(every.domain),
                            keys(domain),
                            null,
                            Assignment.identities(Plans.concat(totals.output(), every.domain))),
                    every.domain);
        }
        if (restated instanceof Plan.Join join && join.kind() == Plan.Join.Kind.FULL) {
            return full(join, below);
        }
        return new Pushed(
                switch (restated) {
                    case Plan.Project project ->
                            new Plan.Project(input, Plans.concat(project.assignments(), passed));
                    case Plan.Aggregate groups ->
                            new Plan.Aggregate(
                                    input, Plans.concat(groups.keys(), passed), groups.calls());
                    case Plan.Limit limit ->
                            new Plan.LimitBy(
                                    input, List.copyOf(domain), limit.offset(), limit.limit());
                    case Plan.Fill _ ->
                            throw new CoppiceException(
                                    ErrorCode.NOT_IMPLEMENTED,
                                    "A correlated subquery cannot have WITH FILL");
                    case Plan.LimitBy limit ->
                            new Plan.LimitBy(
                                    input,
                                    Plans.concat(limit.keys(), domain),
                                    limit.offset(),
                                    limit.limit());
                    case Plan.Window window ->
                            new Plan.Window(
                                    input,
                                    Plans.concat(window.partition(), domain),
                                    window.order(),
                                    window.calls());
                    case Plan.Unnest unnest ->
                            new Plan.Unnest(
                                    input,
                                    Plans.concat(unnest.passed(), domain),
                                    unnest.arrays(),
                                    unnest.keepsEmpty(),
                                    unnest.pads());
                    case Plan.Expand expand ->
                            new Plan.Expand(
                                    input,
                                    expand.copies().stream()
                                            .map(copy -> Plans.<Expression>concat(copy, domain))
                                            .toList(),
                                    Plans.concat(expand.output(), domain));
                    case Plan.Join join -> join(join, below);
                    case Plan.Filter _, Plan.Sort _, Plan.Scan _, Plan.OneRow _, Plan.Union _ ->
                            restated.mapInputs(_ -> input);
                },
                domain);
    }

    private boolean isIndependent(Plan plan) {
        return Collections.disjoint(outer, Plans.freeColumns(plan));
    }

    private Plan join(Plan.Join join, Pushed left) {
        Pushed right =
                isIndependent(join.right())
                        ? new Pushed(join.right(), List.of())
                        : push(join.right());
        return new Plan.Join(
                join.kind(),
                left.plan,
                right.plan,
                Plans.concat(
                        join.leftKeys(), right.domain.isEmpty() ? List.of() : keys(left.domain)),
                Plans.concat(join.rightKeys(), keys(right.domain)),
                join.residual(),
                Plans.concat(join.outputs(), Assignment.identities(left.domain)));
    }

    /// Each side has rows for every value of the domain, and a row of the result has the value of a
    /// side that is there.
    private Pushed full(Plan.Join join, Pushed left) {
        Pushed right = push(join.right());
        List<Assignment> padded =
                Plans.concat(left.domain, right.domain).stream()
                        .map(column ->
                                new Assignment(
                                        binding.column(
                                                column.name(), column.type().withNullable(true)),
                                        column))
                        .toList();
        Plan both =
                new Plan.Join(
                        join.kind(),
                        left.plan,
                        right.plan,
                        Plans.concat(join.leftKeys(), keys(left.domain)),
                        Plans.concat(join.rightKeys(), keys(right.domain)),
                        join.residual(),
                        Plans.concat(join.outputs(), padded));
        List<Assignment> domain =
                IntStream.range(0, outer.size())
                        .mapToObj(i ->
                                binding.assign(
                                        outer.get(i).name(),
                                        binding.cast(
                                                binding.call(
                                                        "coalesce",
                                                        position,
                                                        padded.get(i).target(),
                                                        padded.get(outer.size() + i).target()),
                                                outer.get(i).type(),
                                                position)))
                        .toList();
        return new Pushed(
                new Plan.Project(both, Plans.concat(Assignment.identities(join.output()), domain)),
                Assignment.targets(domain));
    }

    /// Only the scans of a recursive query read outer columns.
    private Pushed recursive(Plan.Scan scan) {
        List<Column> domain = newDomain();
        List<Column> output = Plans.concat(scan.output(), domain);
        return new Pushed(
                scan.table() instanceof RecursivePlans query
                        ? query.carrying(outer, scan, this::withDomain, binding)
                                .scan(output, binding, position)
                        : Plans.scanOf(((RecursivePlans.Previous) scan.table()).rows(), output),
                domain);
    }

    /// The plan's own columns, and then the domain's.
    private Plan withDomain(Plan plan) {
        Pushed pushed = push(plan);
        return Plan.Project.keeping(pushed.plan, Plans.concat(plan.output(), pushed.domain));
    }

    private List<Column> newDomain() {
        return outer.stream().map(column -> binding.column(column.name(), column.type())).toList();
    }

    private Pushed union(Plan.Union union) {
        List<Column> domain = newDomain();
        return new Pushed(
                new Plan.Union(
                        union.inputs().stream().map(this::withDomain).toList(),
                        Plans.concat(union.output(), domain)),
                domain);
    }
}
