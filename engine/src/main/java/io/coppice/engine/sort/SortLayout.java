package io.coppice.engine.sort;

import io.coppice.core.expression.Expression;
import io.coppice.core.sort.SortOrder;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Batch;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.SortKey;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/// The columns that a sort holds: its keys, and then the output columns that are not keys
/// themselves.
record SortLayout(List<SortOrder> orders, List<Expression> columns, List<Integer> outputPlaces) {
    static SortLayout of(Plan.Sort sort) {
        List<Expression> columns =
                sort.keys().stream()
                        .map(SortKey::value)
                        .collect(Collectors.toCollection(ArrayList::new));
        sort.output().stream()
                .filter(column -> !columns.contains(column))
                .toList()
                .forEach(columns::add);
        return new SortLayout(
                sort.keys().stream().map(SortLayout::orderOf).toList(),
                columns,
                sort.output().stream().map(columns::indexOf).toList());
    }

    static SortOrder orderOf(SortKey key) {
        return new SortOrder(key.value().type(), key.descending(), key.nullsFirst());
    }

    List<DataType> types() {
        return columns.stream().map(Expression::type).toList();
    }

    Batch output(Batch held) {
        return new Batch(outputPlaces.stream().map(held::column).toList(), held.rows());
    }
}
