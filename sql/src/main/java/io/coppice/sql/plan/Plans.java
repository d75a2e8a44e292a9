package io.coppice.sql.plan;

import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/// Walks over whole plans.
public final class Plans {
    private Plans() {}

    /// The columns that a plan reads and none of its operators gives: those of an enclosing query.
    public static Set<Column> freeColumns(Plan plan) {
        Set<Column> free = Rewrites.columns(plan.expressions());
        if (plan instanceof Plan.Scan scan) {
            free.removeAll(scan.sources().keySet());
        }
        plan.inputs().forEach(input -> input.output().forEach(free::remove));
        plan.inputs().forEach(input -> free.addAll(freeColumns(input)));
        return free;
    }

    /// Whether any expression of any operator passes the test.
    public static boolean anyExpression(Plan plan, Predicate<Expression> test) {
        return plan.expressions().stream().anyMatch(test)
                || plan.inputs().stream().anyMatch(input -> anyExpression(input, test));
    }

    /// Its scans, from left to right. Those inside a [SharedPlan] are not among them.
    public static List<Plan.Scan> scans(Plan plan) {
        List<Plan.Scan> scans = new ArrayList<>();
        forEachOperator(
                plan,
                operator -> {
                    if (operator instanceof Plan.Scan scan) {
                        scans.add(scan);
                    }
                });
        return scans;
    }

    /// Visits each operator before its inputs.
    public static void forEachOperator(Plan plan, Consumer<Plan> visitor) {
        visitor.accept(plan);
        for (Plan input : plan.inputs()) {
            forEachOperator(input, visitor);
        }
    }

    /// The plan with something of the same output in place of each scan.
    public static Plan replaceScans(Plan plan, Function<Plan.Scan, Plan> replacement) {
        return plan instanceof Plan.Scan scan
                ? replacement.apply(scan)
                : plan.mapInputs(input -> replaceScans(input, replacement));
    }

    /// The plan with the expressions of all its operators changed.
    public static Plan rewrite(Plan plan, UnaryOperator<Expression> change) {
        return withExpressions(plan.mapInputs(input -> rewrite(input, change)), change);
    }

    /// The same operator with its own expressions changed.
    public static Plan withExpressions(Plan plan, UnaryOperator<Expression> change) {
        UnaryOperator<List<Expression>> all =
                expressions -> expressions.stream().map(change).toList();
        UnaryOperator<List<SortKey>> sorted =
                keys -> keys.stream().map(key -> key.map(change)).toList();
        UnaryOperator<List<Assignment>> assigned =
                assignments ->
                        assignments.stream()
                                .map(one -> new Assignment(one.target(), change.apply(one.value())))
                                .toList();
        return switch (plan) {
            case Plan.OneRow _, Plan.Limit _, Plan.Union _ -> plan;
            case Plan.Scan scan ->
                    new Plan.Scan(
                            scan.table(),
                            scan.output(),
                            scan.sources(),
                            all.apply(scan.conjuncts()));
            case Plan.Filter filter ->
                    new Plan.Filter(filter.input(), all.apply(filter.conjuncts()));
            case Plan.Project project ->
                    new Plan.Project(project.input(), assigned.apply(project.assignments()));
            case Plan.Aggregate groups ->
                    new Plan.Aggregate(
                            groups.input(),
                            assigned.apply(groups.keys()),
                            groups.calls().stream().map(call -> call.map(change)).toList());
            case Plan.Sort sort ->
                    new Plan.Sort(sort.input(), sorted.apply(sort.keys()), sort.limit());
            case Plan.Join join ->
                    new Plan.Join(
                            join.kind(),
                            join.left(),
                            join.right(),
                            all.apply(join.leftKeys()),
                            all.apply(join.rightKeys()),
                            join.residual() == null ? null : change.apply(join.residual()),
                            join.outputs());
            case Plan.Window window ->
                    new Plan.Window(
                            window.input(),
                            all.apply(window.partition()),
                            sorted.apply(window.order()),
                            window.calls().stream().map(call -> call.map(change)).toList());
            case Plan.Fill fill -> fill;
            case Plan.LimitBy limit ->
                    new Plan.LimitBy(
                            limit.input(), all.apply(limit.keys()), limit.offset(), limit.limit());
            case Plan.Unnest unnest ->
                    new Plan.Unnest(
                            unnest.input(),
                            unnest.passed(),
                            assigned.apply(unnest.arrays()),
                            unnest.keepsEmpty(),
                            unnest.pads());
            case Plan.Expand expand ->
                    new Plan.Expand(
                            expand.input(),
                            expand.copies().stream().map(all).toList(),
                            expand.output());
        };
    }

    /// Whether an operator reads all its input before it gives a row.
    public static boolean needsAllRows(Plan plan) {
        return plan instanceof Plan.Sort
                || plan instanceof Plan.Window
                || (plan instanceof Plan.Aggregate groups && !groups.calls().isEmpty());
    }

    /// Whether a plan's first row takes about as long as all.
    public static boolean startsLate(Plan plan) {
        return (plan instanceof Plan.Project
                        || plan instanceof Plan.Filter
                        || plan instanceof Plan.Limit)
                ? startsLate(plan.inputs().getFirst())
                : needsAllRows(plan);
    }

    /// The input's columns, and then some more.
    public static Plan extend(Plan input, Collection<Assignment> more) {
        return new Plan.Project(
                input, concat(Assignment.identities(input.output()), List.copyOf(more)));
    }

    /// A scan of a table that stands for a plan with this output.
    public static Plan.Scan scanOf(Table table, List<Column> output) {
        return new Plan.Scan(
                table,
                output,
                IntStream.range(0, output.size())
                        .boxed()
                        .collect(Collectors.toMap(output::get, place -> place)),
                List.of());
    }

    public static List<Table.TableColumn> tableColumns(List<Column> output) {
        return output.stream()
                .map(column -> new Table.TableColumn(column.name(), column.type(), false))
                .toList();
    }

    public static <T> List<T> concat(List<? extends T> first, List<? extends T> second) {
        return Stream.<T>concat(first.stream(), second.stream()).toList();
    }
}
