package io.coppice.engine.window;

import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.sort.SortOrder;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.Vectors;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Plans;
import io.coppice.sql.plan.SortKey;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/// The columns that a window holds: the keys of its partitions and of its order, and then whatever
/// else its output and its functions need.
record WindowLayout(Plan.Window plan, List<SortOrder> orders, List<Expression> columns) {
    static WindowLayout of(Plan.Window plan) {
        List<SortKey> keys =
                Plans.concat(
                        plan.partition().stream()
                                .map(key -> new SortKey(key, false, false))
                                .toList(),
                        plan.order());
        List<Expression> values = keys.stream().map(SortKey::value).toList();
        Set<Expression> others = new LinkedHashSet<>(plan.input().output());
        plan.expressions().stream().filter(read -> !(read instanceof Literal)).forEach(others::add);
        values.forEach(others::remove);
        return new WindowLayout(
                plan,
                keys.stream()
                        .map(key ->
                                new SortOrder(
                                        key.value().type(), key.descending(), key.nullsFirst()))
                        .toList(),
                Plans.concat(values, List.copyOf(others)));
    }

    List<DataType> types() {
        return columns.stream().map(Expression::type).toList();
    }

    /// The value of one of the window's expressions in some held rows.
    Vector valueOf(Expression expression, Batch rows, Scratch scratch) {
        return expression instanceof Literal literal
                ? Vectors.repeat(literal.value(), rows.rows(), scratch)
                : rows.column(columns.indexOf(expression));
    }
}
