package io.coppice.engine.rollup;

import io.coppice.core.bounds.Range;
import io.coppice.core.expression.Column;
import io.coppice.core.hash.RowBytes;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Field;
import io.coppice.core.type.Kind;
import io.coppice.core.type.Lane;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.TupleVector;
import io.coppice.core.vector.Vector;
import io.coppice.engine.source.StoredSource;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Plans;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.schema.TableSchema;
import io.coppice.storage.table.Change;
import io.coppice.storage.table.TableVersion;
import io.coppice.storage.table.Transaction;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/// How a view's rows are stored. This is a stored format.
///
/// A view that follows a capture has a row for each group of its [Shape]: the keys, the [Measures],
/// and last the keys' bytes, which are the table's unique key. A scheduled view has the columns of
/// its result.
final class StoredGroups {
    private StoredGroups() {}

    /// @param firstId the first id that no column of the table has had
    static TableSchema schema(Shape shape, int firstId) {
        List<Column> columns = new ArrayList<>();
        for (DataType type :
                Plans.concat(
                        shape.columns().stream().map(Column::type).toList(),
                        List.of(DataType.STRING))) {
            columns.add(new Column(firstId + columns.size(), "c" + columns.size(), type));
        }
        // Readers mostly filter by the first key.
        Column first = columns.getFirst();
        boolean sorts =
                !shape.keys().isEmpty()
                        && (first.type().lane() == Lane.LONG || first.type().kind() == Kind.STRING);
        return schema(
                        columns,
                        sorts ? List.of(new TableSchema.SortKey(first, false)) : List.of(),
                        firstId)
                .withUniqueKey(List.of(columns.getLast()));
    }

    static TableSchema schema(List<Field> result, int firstId) {
        return schema(
                IntStream.range(0, result.size())
                        .mapToObj(i ->
                                new Column(firstId + i, result.get(i).name(), result.get(i).type()))
                        .toList(),
                List.of(),
                firstId);
    }

    private static TableSchema schema(
            List<Column> columns, List<TableSchema.SortKey> order, int firstId) {
        return new TableSchema(
                columns,
                List.of(),
                order,
                List.of(),
                TableSchema.DEFAULT_GRANULARITY,
                firstId + columns.size());
    }

    /// Removes a view's rows, and gives it another schema if it needs one.
    static TableDefinition emptied(
            Transaction transaction, long view, IntFunction<TableSchema> schema) {
        TableDefinition before = transaction.table(view).definition();
        transaction.stage(new Change.TruncateTable(view));
        TableSchema wanted = schema.apply(before.schema().nextId());
        if (outline(wanted).equals(outline(before.schema()))) {
            return before;
        }
        transaction.stage(new Change.AlterTable(before, before.withSchema(wanted)));
        return before.withSchema(wanted);
    }

    private static List<Object> outline(TableSchema schema) {
        return List.of(
                schema.types(),
                schema.columns().stream().map(Column::name).toList(),
                schema.orderBy().size(),
                schema.uniqueKey().size());
    }

    /// For each row, the bytes of its first columns.
    static Vector keyBytes(Batch groups, int keys) {
        return RowBytes.encode(
                new TupleVector(groups.columns().subList(0, keys), groups.rows(), null),
                Scratch.HEAP);
    }

    /// Some flat groups as stored rows.
    static Batch keyed(Batch groups, int keys) {
        return new Batch(
                Plans.concat(groups.columns(), List.of(keyBytes(groups, keys))), groups.rows());
    }

    /// The view's whole query, over its stored groups.
    static Plan read(Shape shape, TableVersion view) {
        StoredSource source = new StoredSource(view);
        Range.Longs counts = source.profile(shape.keys().size()).range();
        return shape.finish(
                Plans.scanOf(source, shape.columns()), counts == null || counts.max() > 1);
    }
}
