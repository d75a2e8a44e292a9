package io.coppice.engine.spi;

import static java.util.Objects.requireNonNull;

import io.coppice.core.expression.Column;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.BatchBuilder;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.sql.plan.Plans;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/// The rows that one transaction has added to some tables and removed from them. Only the columns
/// that a view reads are kept. One thread uses it.
public final class RowDeltas {
    /// A transaction that changes more than this has its views computed anew.
    private static final long MOST_BYTES = Runtime.getRuntime().maxMemory() / 16;

    private final Function<Long, @Nullable List<Column>> wanted;
    private final Map<Long, Kept> kept = new HashMap<>();
    private final Set<Long> unknown = new HashSet<>();
    private long bytes;

    private record Kept(List<Column> columns, BatchBuilder rows) {}

    /// @param wanted the columns to keep of a table, by its id. Null keeps nothing of it.
    public RowDeltas(Function<Long, @Nullable List<Column>> wanted) {
        this.wanted = wanted;
    }

    /// Keeps some rows of a table.
    ///
    /// @param columns by id. They are copied.
    /// @param sign 1 for rows that were added, and -1 for those that were removed
    public void note(long table, Map<Integer, Vector> columns, int rows, int sign) {
        if (rows == 0 || unknown.contains(table)) {
            return;
        }
        Kept delta = kept.computeIfAbsent(table, this::begin);
        if (delta == null
                || bytes > MOST_BYTES
                || !delta.columns.stream().allMatch(column -> columns.containsKey(column.id()))) {
            lose(table);
            return;
        }
        long[] signs = new long[rows];
        Arrays.fill(signs, sign);
        List<Vector> values = new ArrayList<>();
        delta.columns.forEach(column -> values.add(requireNonNull(columns.get(column.id()))));
        values.add(new LongVector(signs, rows));
        bytes -= delta.rows.byteSize();
        delta.rows.append(new Batch(values, rows), Scratch.HEAP);
        bytes += delta.rows.byteSize();
    }

    private @Nullable Kept begin(long table) {
        List<Column> columns = wanted.apply(table);
        return columns == null
                ? null
                : new Kept(
                        columns,
                        new BatchBuilder(
                                Plans.concat(
                                        columns.stream().map(Column::type).toList(),
                                        List.of(DataType.INT64)),
                                0));
    }

    /// Notes that a table changes in a way that is not told row by row.
    public void lose(long table) {
        unknown.add(table);
        Kept delta = kept.remove(table);
        bytes -= delta == null ? 0 : delta.rows.byteSize();
    }

    public boolean touches(long table) {
        return unknown.contains(table) || kept.containsKey(table);
    }

    /// Some columns of a changed table's rows, and then their signs. Null if they were not kept.
    public @Nullable Batch of(long table, List<Column> columns) {
        Kept delta = kept.get(table);
        if (delta == null || !delta.columns.containsAll(columns)) {
            return null;
        }
        Batch all = delta.rows.build();
        List<Vector> values = new ArrayList<>();
        columns.forEach(column -> values.add(all.column(delta.columns.indexOf(column))));
        values.add(all.columns().getLast());
        return new Batch(values, all.rows());
    }
}
