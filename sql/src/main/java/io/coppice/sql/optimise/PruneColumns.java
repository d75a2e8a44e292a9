package io.coppice.sql.optimise;

import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.sql.plan.AggregateCall;
import io.coppice.sql.plan.Assignment;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Rewrites;
import io.coppice.sql.plan.SortKey;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/// Removes the columns, expressions and aggregate calls that nothing above needs.
final class PruneColumns {
    private PruneColumns() {}

    static Plan apply(Plan plan) {
        return exactly(plan, plan.output());
    }

    private static Plan exactly(Plan plan, List<Column> columns) {
        return Plan.Project.keeping(prune(plan, new HashSet<>(columns)), columns);
    }

    /// A plan with at least the needed columns.
    private static Plan prune(Plan plan, Set<Column> needed) {
        Optimiser.checkAlive();
        return switch (plan) {
            case Plan.OneRow _ -> plan;
            case Plan.Scan scan -> {
                Set<Column> read = plus(needed, scan.conjuncts());
                Map<Column, Integer> sources = new LinkedHashMap<>(scan.sources());
                sources.keySet().retainAll(read);
                yield new Plan.Scan(
                        scan.table(),
                        scan.output().stream().filter(needed::contains).toList(),
                        sources,
                        scan.conjuncts());
            }
            case Plan.Filter filter ->
                    new Plan.Filter(
                            prune(filter.input(), plus(needed, filter.conjuncts())),
                            filter.conjuncts());
            case Plan.Limit limit -> limit.mapInputs(input -> prune(input, needed));
            case Plan.Sort sort -> {
                Set<Column> read = plus(needed, sort.keys().stream().map(SortKey::value).toList());
                yield new Plan.Sort(prune(sort.input(), read), sort.keys(), sort.limit());
            }
            case Plan.Project project -> {
                List<Assignment> kept = neededOf(project.assignments(), needed);
                Plan input = prune(project.input(), Rewrites.columns(Assignment.values(kept)));
                boolean passesOn =
                        kept.stream()
                                .allMatch(assignment ->
                                        assignment.target().equals(assignment.value()));
                yield passesOn && input.output().equals(Assignment.targets(kept))
                        ? input
                        : new Plan.Project(input, kept);
            }
            case Plan.Fill fill ->
                    fill.mapInputs(input -> prune(input, plus(needed, fill.expressions())));
            case Plan.LimitBy limit ->
                    limit.mapInputs(input -> prune(input, plus(needed, limit.keys())));
            case Plan.Window window -> {
                Plan.Window kept =
                        new Plan.Window(
                                window.input(),
                                window.partition(),
                                window.order(),
                                window.calls().stream()
                                        .filter(call -> needed.contains(call.target()))
                                        .toList());
                yield kept.calls().isEmpty()
                        ? prune(window.input(), needed)
                        : kept.mapInputs(input -> prune(input, plus(needed, kept.expressions())));
            }
            case Plan.Unnest unnest ->
                    new Plan.Unnest(
                            prune(unnest.input(), plus(needed, unnest.expressions())),
                            unnest.passed().stream().filter(needed::contains).toList(),
                            unnest.arrays(),
                            unnest.keepsEmpty(),
                            unnest.pads());
            case Plan.Expand expand -> {
                List<Integer> kept = places(expand.output(), needed);
                Plan.Expand narrowed =
                        new Plan.Expand(
                                expand.input(),
                                expand.copies().stream()
                                        .map(copy -> kept.stream().map(copy::get).toList())
                                        .toList(),
                                kept.stream().map(expand.output()::get).toList());
                yield narrowed.mapInputs(
                        input -> prune(input, Rewrites.columns(narrowed.expressions())));
            }
            case Plan.Aggregate aggregate -> aggregate(aggregate, needed);
            case Plan.Join join -> join(join, needed);
            case Plan.Union union -> {
                List<Integer> kept = places(union.output(), needed);
                List<Plan> inputs = new ArrayList<>();
                for (Plan input : union.inputs()) {
                    inputs.add(exactly(input, kept.stream().map(input.output()::get).toList()));
                }
                yield new Plan.Union(inputs, kept.stream().map(union.output()::get).toList());
            }
        };
    }

    private static List<Integer> places(List<Column> columns, Set<Column> needed) {
        return IntStream.range(0, columns.size())
                .filter(i -> needed.contains(columns.get(i)))
                .boxed()
                .toList();
    }

    private static Plan aggregate(Plan.Aggregate aggregate, Set<Column> needed) {
        List<AggregateCall> calls =
                aggregate.calls().stream().filter(call -> needed.contains(call.target())).toList();
        if (calls.isEmpty() && aggregate.keys().isEmpty()) {
            return new Plan.OneRow();
        }
        List<Expression> read = new ArrayList<>(Assignment.values(aggregate.keys()));
        calls.forEach(call -> read.addAll(call.inputs()));
        return new Plan.Aggregate(
                prune(aggregate.input(), Rewrites.columns(read)), aggregate.keys(), calls);
    }

    private static Plan join(Plan.Join join, Set<Column> needed) {
        List<Assignment> outputs = neededOf(join.outputs(), needed);
        List<Expression> read = new ArrayList<>(Assignment.values(outputs));
        read.addAll(join.leftKeys());
        read.addAll(join.rightKeys());
        if (join.residual() != null) {
            read.add(join.residual());
        }
        Set<Column> columns = Rewrites.columns(read);
        return new Plan.Join(
                join.kind(),
                prune(join.left(), columns),
                prune(join.right(), columns),
                join.leftKeys(),
                join.rightKeys(),
                join.residual(),
                outputs);
    }

    private static List<Assignment> neededOf(List<Assignment> assignments, Set<Column> needed) {
        return assignments.stream()
                .filter(assignment -> needed.contains(assignment.target()))
                .toList();
    }

    private static Set<Column> plus(Set<Column> columns, List<Expression> expressions) {
        Set<Column> all = Rewrites.columns(expressions);
        all.addAll(columns);
        return all;
    }
}
