package io.coppice.storage.schema;

import io.coppice.core.expression.Call;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.sort.SortOrder;
import io.coppice.core.type.DataType;
import java.util.ArrayList;
import java.util.List;

/// What storage knows about a table. Its expressions are over its own columns, whose ids never
/// change and are never used again.
///
/// @param nextId the first id that no column or index has had
public record TableSchema(
        List<Column> columns,
        List<Expression> partitionBy,
        List<SortKey> orderBy,
        List<SkipIndex> indexes,
        int granularity,
        int nextId) {
    public static final int DEFAULT_GRANULARITY = 8192;

    /// The virtual column with the name of a row's part.
    public static final Column PART =
            new Column(-1, "_part", DataType.STRING.withLowCardinality(true));

    /// The virtual column with a row's place in its part.
    public static final Column PART_OFFSET = new Column(-2, "_part_offset", DataType.UINT64);

    /// The schema of something that holds no rows, such as a view.
    public static final TableSchema NONE =
            new TableSchema(List.of(), List.of(), List.of(), List.of(), DEFAULT_GRANULARITY, 0);

    /// One key of the rows' order inside a part.
    public record SortKey(Expression expression, boolean descending) {
        public SortOrder order() {
            return new SortOrder(expression.type(), descending, false);
        }
    }

    public List<DataType> types() {
        return columns.stream().map(Column::type).toList();
    }

    public List<Expression> sortExpressions() {
        return orderBy.stream().map(SortKey::expression).toList();
    }

    public List<SortOrder> sortOrders() {
        return orderBy.stream().map(SortKey::order).toList();
    }

    /// This schema with one more index, which gets the next id.
    public TableSchema withIndex(
            String name,
            Expression expression,
            SkipIndex.Method method,
            int size,
            double falsePositiveRate) {
        List<SkipIndex> all = new ArrayList<>(indexes);
        all.add(new SkipIndex(nextId, name, expression, method, size, falsePositiveRate));
        return new TableSchema(
                columns, partitionBy, orderBy, List.copyOf(all), granularity, nextId + 1);
    }

    public TableSchema withoutIndex(String name) {
        return new TableSchema(
                columns,
                partitionBy,
                orderBy,
                indexes.stream().filter(index -> !index.name().equals(name)).toList(),
                granularity,
                nextId);
    }

    /// This schema with an unnamed minimum and maximum for each sort key that is not a bare column,
    /// so that a filter on the key skips even where its function has no bounds rule.
    public TableSchema withSortKeyIndexes() {
        TableSchema schema = this;
        for (Expression key : sortExpressions()) {
            if (key instanceof Call) {
                schema = schema.withIndex("", key, SkipIndex.Method.MIN_MAX, 0, 0);
            }
        }
        return schema;
    }
}
