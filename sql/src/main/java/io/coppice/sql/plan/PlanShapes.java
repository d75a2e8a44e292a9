package io.coppice.sql.plan;

import static java.util.Objects.requireNonNull;

import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/// Tells which plans are the same but for their columns' ids, as two mentions of one WITH query
/// are. Such plans give the same rows, with their columns in the same order.
///
/// An operator's shape is made of its inputs' shapes, and of its own expressions with each column
/// replaced by its position in those inputs. So a whole plan takes linear time.
public final class PlanShapes {
    private final Map<List<Object>, Integer> numbers = new HashMap<>();
    private final IdentityHashMap<Plan, Integer> known = new IdentityHashMap<>();
    private final IdentityHashMap<Table, Integer> tables = new IdentityHashMap<>();

    /// A number that equal plans share. A plan that is not deterministic equals no other.
    public int of(Plan plan) {
        Integer number = known.get(plan);
        if (number == null) {
            number = numbers.computeIfAbsent(shape(plan), _ -> numbers.size());
            known.put(plan, number);
        }
        return number;
    }

    private List<Object> shape(Plan plan) {
        List<Integer> inputs = new ArrayList<>();
        Map<Column, Integer> places = new HashMap<>();
        int place = 0;
        for (Plan input : plan.inputs()) {
            inputs.add(of(input));
            for (Column column : input.output()) {
                places.put(column, place++);
            }
        }
        if (plan instanceof Plan.Scan scan) {
            places.putAll(scan.sources());
        }
        List<Expression> own = plan.expressions();
        if (!own.stream().allMatch(Expression::deterministic)
                || !places.keySet().containsAll(Rewrites.columns(own))) {
            return List.of(new Object());
        }
        UnaryOperator<Expression> positional =
                expression ->
                        expression.substitute(column ->
                                new Column(requireNonNull(places.get(column)), "", column.type()));
        Plan restated = Plans.withExpressions(plan, positional);
        return List.of(
                plan.getClass(),
                inputs,
                restated.expressions(),
                plan.output().stream().map(Column::type).toList(),
                particulars(restated, places));
    }

    /// What an operator's expressions and types do not tell.
    private List<?> particulars(Plan plan, Map<Column, Integer> places) {
        return switch (plan) {
            case Plan.OneRow _, Plan.Filter _, Plan.Project _, Plan.Union _ -> List.of();
            case Plan.Scan scan ->
                    List.of(
                            tables.computeIfAbsent(scan.table(), _ -> tables.size()),
                            placesOf(scan.output(), places));
            case Plan.Aggregate groups ->
                    groups.calls().stream()
                            .map(call -> List.of(call.function(), call.inputs().size()))
                            .toList();
            case Plan.Join join ->
                    List.of(
                            join.kind(),
                            join.leftKeys().size(),
                            placesOf(Assignment.values(join.outputs()), places));
            case Plan.Sort sort -> List.of(sort.keys(), sort.limit());
            case Plan.Limit limit -> List.of(limit.offset(), limit.limit());
            case Plan.LimitBy limit -> List.of(limit.offset(), limit.limit());
            case Plan.Window window ->
                    List.of(
                            window.partition(),
                            window.order(),
                            window.calls().stream()
                                    .map(call ->
                                            List.of(
                                                    call.function(),
                                                    call.arguments(),
                                                    call.inputs().size(),
                                                    call.frame()))
                                    .toList());
            case Plan.Unnest unnest ->
                    List.of(placesOf(unnest.passed(), places), unnest.keepsEmpty(), unnest.pads());
            case Plan.Expand expand -> List.of(expand.copies().size());
            case Plan.Fill _ -> List.of(new Object());
        };
    }

    private static List<Integer> placesOf(
            List<? extends Expression> columns, Map<Column, Integer> places) {
        return columns.stream().map(column -> requireNonNull(places.get((Column) column))).toList();
    }
}
