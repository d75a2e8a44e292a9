package io.coppice.storage.schema;

import static java.util.Objects.requireNonNull;

import io.coppice.core.expression.Call;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.sort.SortOrder;
import io.coppice.core.type.DataType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// What storage knows about a table. Its expressions are over its own columns, whose ids never
/// change and are never used again.
///
/// @param nextId the first id that no column or index has had
/// @param uniqueKey columns in which no two live rows agree; each part has an index on them
/// @param expiry the second, since 1970, from which a row is to go, or NULL for never
/// @param backfill by column id, the value that a column has in the parts that are older than it
public record TableSchema(
        List<Column> columns,
        List<Expression> partitionBy,
        List<SortKey> orderBy,
        List<SkipIndex> indexes,
        int granularity,
        int nextId,
        List<Column> uniqueKey,
        @Nullable Reducer reducer,
        @Nullable Clustering clustering,
        @Nullable Expression expiry,
        Map<Integer, Literal> backfill) {
    public static final int DEFAULT_GRANULARITY = 8192;

    /// A key index is sorted in memory, which bounds a part that has one.
    private static final long MAX_UNIQUE_PART_ROWS = 1 << 22;

    private static final long MAX_PART_ROWS = 1 << 28;

    /// The virtual column with the name of a row's part.
    public static final Column PART =
            new Column(-1, "_part", DataType.STRING.withLowCardinality(true));

    /// The virtual column with a row's place in its part.
    public static final Column PART_OFFSET = new Column(-2, "_part_offset", DataType.UINT64);

    /// The virtual column with the number by which a row is marked as deleted. It is the offset,
    /// except in a memtable.
    public static final Column ROW_NUMBER = new Column(-3, "_row_number", DataType.UINT64);

    /// The schema of something that holds no rows, such as a view.
    public static final TableSchema NONE =
            new TableSchema(List.of(), List.of(), List.of(), List.of(), DEFAULT_GRANULARITY, 0);

    /// One key of the rows' order inside a part.
    public record SortKey(Expression expression, boolean descending) {
        public SortOrder order() {
            return new SortOrder(expression.type(), descending, false);
        }
    }

    /// A plain sorted table.
    public TableSchema(
            List<Column> columns,
            List<Expression> partitionBy,
            List<SortKey> orderBy,
            List<SkipIndex> indexes,
            int granularity,
            int nextId) {
        this(
                columns,
                partitionBy,
                orderBy,
                indexes,
                granularity,
                nextId,
                List.of(),
                null,
                null,
                null,
                Map.of());
    }

    public List<DataType> types() {
        return columns.stream().map(Column::type).toList();
    }

    /// The columns, and then any hidden one.
    public List<Column> storedColumns() {
        return reducer == null
                ? columns
                : Stream.concat(columns.stream(), Stream.of(reducer.sequence())).toList();
    }

    public List<DataType> storedTypes() {
        return storedColumns().stream().map(Column::type).toList();
    }

    public @Nullable Curve curve() {
        return clustering == null ? null : clustering.curve();
    }

    /// What the rows of a part are in order of.
    public List<SortKey> sortKeys() {
        Curve curve = curve();
        return curve == null
                ? orderBy
                : List.of(
                        new SortKey(
                                curve.key(orderBy.stream().map(SortKey::expression).toList()),
                                false));
    }

    public List<Expression> sortExpressions() {
        return sortKeys().stream().map(SortKey::expression).toList();
    }

    public List<SortOrder> sortOrders() {
        return sortKeys().stream().map(SortKey::order).toList();
    }

    /// The size at which a part is ended.
    public long partRows() {
        long limit = uniqueKey.isEmpty() ? MAX_PART_ROWS : MAX_UNIQUE_PART_ROWS;
        return clustering == null ? limit : Math.min(limit, clustering.targetRows());
    }

    /// The columns that a change of values or of type would put out of place.
    public Set<Column> placingColumns() {
        return Stream.concat(partitionBy.stream(), orderBy.stream().map(SortKey::expression))
                .flatMap(key -> key.columns().stream())
                .collect(Collectors.toSet());
    }

    /// This schema with one more index, which gets the next id.
    public TableSchema withIndex(
            String name,
            Expression expression,
            SkipIndex.Method method,
            int size,
            double falsePositiveRate) {
        return edited(draft ->
                draft.indexes.add(
                        new SkipIndex(
                                draft.nextId++,
                                name,
                                expression,
                                method,
                                size,
                                falsePositiveRate)));
    }

    /// This schema with statistics on the shard that each row belongs on. They go when one of their
    /// columns does.
    public TableSchema withPlacement(Expression shardNumber) {
        return withIndex("", shardNumber, SkipIndex.Method.MIN_MAX, SkipIndex.PLACEMENT, 0);
    }

    public TableSchema withoutIndex(String name) {
        return edited(draft -> draft.indexes.removeIf(index -> index.name().equals(name)));
    }

    /// This schema with an unnamed minimum and maximum for each sort key that is not a bare column,
    /// and for the expiry. So a filter on them skips even where their functions have no bounds
    /// rule.
    public TableSchema withKeyIndexes() {
        Set<Expression> wanted =
                Stream.concat(orderBy.stream().map(SortKey::expression), Stream.ofNullable(expiry))
                        .filter(Call.class::isInstance)
                        .collect(Collectors.toCollection(LinkedHashSet::new));
        return edited(draft -> {
            draft.indexes.removeIf(index ->
                    index.isOfPlacement()
                            ? !columns.containsAll(index.expression().columns())
                            : index.name().isEmpty() && !wanted.remove(index.expression()));
            wanted.forEach(key ->
                    draft.indexes.add(
                            new SkipIndex(
                                    draft.nextId++, "", key, SkipIndex.Method.MIN_MAX, 0, 0)));
        });
    }

    public TableSchema withOrder(List<SortKey> keys, @Nullable Clustering kept) {
        return edited(
                        draft -> {
                            draft.orderBy = keys;
                            draft.clustering = kept;
                        })
                .withKeyIndexes();
    }

    public TableSchema withCurve(Curve curve) {
        Clustering old = requireNonNull(clustering);
        return edited(draft ->
                draft.clustering = new Clustering(old.targetRows(), old.suspended(), curve));
    }

    /// This schema, in which no id below `id` is given out any more.
    public TableSchema withNextId(int id) {
        return edited(draft -> draft.nextId = Math.max(nextId, id));
    }

    public TableSchema withUniqueKey(List<Column> key) {
        return edited(draft -> draft.uniqueKey = key);
    }

    public TableSchema withReducer(Reducer.Kind kind, List<Column> arguments) {
        return edited(draft ->
                draft.reducer =
                        new Reducer(
                                kind,
                                arguments,
                                reducer != null
                                        ? reducer.sequence()
                                        : new Column(draft.nextId++, "_sequence", DataType.INT64)));
    }

    public TableSchema withExpiry(@Nullable Expression second) {
        return edited(draft -> draft.expiry = second).withKeyIndexes();
    }

    /// This schema with a new column at `place`, which gets the next id.
    ///
    /// @param fill its value in the rows so far; without one, the caller rewrites all parts
    public TableSchema withColumn(int place, String name, DataType type, @Nullable Literal fill) {
        return edited(draft -> {
            if (fill != null) {
                draft.backfill.put(draft.nextId, new Literal(type, fill.value()));
            }
            draft.columns.add(place, new Column(draft.nextId++, name, type));
        });
    }

    /// This schema without a column, which no key or index may read.
    public TableSchema withoutColumn(Column column) {
        return edited(draft -> {
            draft.columns.remove(column);
            draft.backfill.remove(column.id());
        });
    }

    /// This schema with a column under another name, or at another place.
    public TableSchema withColumnAs(Column column, String name, int place) {
        Column renamed = new Column(column.id(), name, column.type());
        UnaryOperator<Column> swap = each -> each.equals(column) ? renamed : each;
        UnaryOperator<Expression> restate = expression -> expression.substitute(swap::apply);
        return edited(draft -> {
            draft.columns.remove(column);
            draft.columns.add(place, renamed);
            draft.partitionBy = partitionBy.stream().map(restate).toList();
            draft.orderBy =
                    orderBy.stream()
                            .map(key -> new SortKey(restate.apply(key.expression), key.descending))
                            .toList();
            draft.indexes.replaceAll(index ->
                    new SkipIndex(
                            index.id(),
                            index.name(),
                            restate.apply(index.expression()),
                            index.method(),
                            index.size(),
                            index.falsePositiveRate()));
            draft.uniqueKey = uniqueKey.stream().map(swap).toList();
            draft.reducer =
                    reducer == null
                            ? null
                            : new Reducer(
                                    reducer.kind(),
                                    reducer.arguments().stream().map(swap).toList(),
                                    reducer.sequence());
            draft.expiry = expiry == null ? null : restate.apply(expiry);
        });
    }

    private TableSchema edited(Consumer<Draft> edit) {
        Draft draft = new Draft(this);
        edit.accept(draft);
        return new TableSchema(
                List.copyOf(draft.columns),
                draft.partitionBy,
                draft.orderBy,
                List.copyOf(draft.indexes),
                granularity,
                draft.nextId,
                draft.uniqueKey,
                draft.reducer,
                draft.clustering,
                draft.expiry,
                Map.copyOf(draft.backfill));
    }

    private static final class Draft {
        final List<Column> columns;
        final List<SkipIndex> indexes;
        final Map<Integer, Literal> backfill;
        List<Expression> partitionBy;
        List<SortKey> orderBy;
        int nextId;
        List<Column> uniqueKey;
        @Nullable Reducer reducer;
        @Nullable Clustering clustering;
        @Nullable Expression expiry;

        Draft(TableSchema schema) {
            columns = new ArrayList<>(schema.columns);
            indexes = new ArrayList<>(schema.indexes);
            backfill = new HashMap<>(schema.backfill);
            partitionBy = schema.partitionBy;
            orderBy = schema.orderBy;
            nextId = schema.nextId;
            uniqueKey = schema.uniqueKey;
            reducer = schema.reducer;
            clustering = schema.clustering;
            expiry = schema.expiry;
        }
    }
}
