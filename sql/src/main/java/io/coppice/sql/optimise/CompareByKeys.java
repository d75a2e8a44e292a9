package io.coppice.sql.optimise;

import io.coppice.core.aggregate.AggregateRegistry;
import io.coppice.core.aggregate.BoundAggregate;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.FunctionContext;
import io.coppice.core.function.FunctionRegistry;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Likeness;
import io.coppice.sql.plan.AggregateCall;
import io.coppice.sql.plan.Assignment;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Plans;
import io.coppice.sql.plan.SortKey;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/// Has operators compare [keys][BaseType#keyFunction] in the place of the values that have one.
/// `GROUP BY email`, where letter case does not count, groups by the key and keeps any of each
/// group's spellings. Unlike the other rewrites, this one is needed for right answers.
final class CompareByKeys {
    private final FunctionContext context;
    private final NewColumns columns;
    private final boolean oneZero;

    /// @param oneZero whether -0 and 0 fall into one group, as in the standard and not in
    ///   ClickHouse
    CompareByKeys(FunctionContext context, NewColumns columns, boolean oneZero) {
        this.oneZero = oneZero;
        this.context = context;
        this.columns = columns;
    }

    Plan apply(Plan plan) {
        return Plans.anyExpression(
                        plan, value -> value.type().hasKey(Likeness.ORDER) || groupsByKey(value))
                ? rewrite(plan)
                : plan;
    }

    private Plan rewrite(Plan original) {
        Plan plan = original.mapInputs(this::rewrite);
        return switch (plan) {
            case Plan.Sort sort -> new Plan.Sort(sort.input(), ordered(sort.keys()), sort.limit());
            case Plan.Window window ->
                    new Plan.Window(
                            window.input(),
                            equal(window.partition()),
                            ordered(window.order()),
                            window.calls());
            case Plan.LimitBy limit ->
                    new Plan.LimitBy(
                            limit.input(), equal(limit.keys()), limit.offset(), limit.limit());
            case Plan.Join join ->
                    new Plan.Join(
                            join.kind(),
                            join.left(),
                            join.right(),
                            equal(join.leftKeys()),
                            equal(join.rightKeys()),
                            join.residual(),
                            join.outputs());
            case Plan.Aggregate groups
                    when groups.keys().stream().anyMatch(key -> groupsByKey(key.value())) ->
                    grouped(groups);
            default -> plan;
        };
    }

    private boolean groupsByKey(Expression value) {
        return value.type().hasKey(Likeness.EQUALITY) || (oneZero && value.type().isFloat());
    }

    private Plan grouped(Plan.Aggregate groups) {
        List<Assignment> keys = new ArrayList<>();
        List<AggregateCall> calls = new ArrayList<>(groups.calls());
        Map<Column, Expression> chosen = new HashMap<>();
        for (Assignment key : groups.keys()) {
            if (!groupsByKey(key.value())) {
                keys.add(key);
                continue;
            }
            keys.add(columns.assign(call(Likeness.EQUALITY.function(), key.value())));
            // In a tuple, a NULL array is a value that can be chosen.
            boolean wraps = key.value().type().isComposite();
            Expression value = wraps ? call("tuple", key.value()) : key.value();
            BoundAggregate any =
                    AggregateRegistry.bind("any", List.of(), List.of(value.type()), false);
            Column target = wraps ? columns.named(key.target().name(), any.type()) : key.target();
            calls.add(new AggregateCall(target, any, List.of(value), null));
            chosen.put(
                    key.target(),
                    wraps ? call("tupleElement", target, Literal.of(DataType.UINT8, 1)) : target);
        }
        return new Plan.Project(
                new Plan.Aggregate(groups.input(), keys, calls),
                groups.output().stream()
                        .map(column -> new Assignment(column, chosen.getOrDefault(column, column)))
                        .toList());
    }

    private List<SortKey> ordered(List<SortKey> keys) {
        return keys.stream().map(key -> key.map(value -> key(value, Likeness.ORDER))).toList();
    }

    private List<Expression> equal(List<Expression> values) {
        return values.stream().map(value -> key(value, Likeness.EQUALITY)).toList();
    }

    private Expression key(Expression value, Likeness question) {
        return value.type().hasKey(question) ? call(question.function(), value) : value;
    }

    private Expression call(String name, Expression... arguments) {
        return FunctionRegistry.builtIn().call(name, List.of(arguments), context);
    }
}
