package io.coppice.engine.rollup;

import io.coppice.core.expression.Column;
import io.coppice.core.hash.KeyTable;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Scratch;
import io.coppice.engine.spi.RowDeltas;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// One commit's changes as the views need them. A removed row cancels an added one that is the same
/// in the columns that a view reads, so an update of other columns is no change. Views that read
/// the same columns share the result.
final class NetDeltas {
    private record Wanted(long table, List<Column> columns) {}

    private final RowDeltas deltas;
    private final Map<Wanted, Batch> known = new HashMap<>();

    NetDeltas(RowDeltas deltas) {
        this.deltas = deltas;
    }

    boolean touches(long table) {
        return deltas.touches(table);
    }

    /// As [RowDeltas#of].
    ///
    /// @param cancels whether it is worth the time to cancel rows
    @Nullable Batch of(long table, List<Column> columns, boolean cancels) {
        Wanted wanted = new Wanted(table, columns);
        Batch rows = deltas.of(table, columns);
        return rows == null || !cancels
                ? known.getOrDefault(wanted, rows)
                : known.computeIfAbsent(wanted, _ -> net(rows, columns));
    }

    private static Batch net(Batch rows, List<Column> columns) {
        int count = rows.rows();
        long[] signs = rows.columns().getLast().longs(Scratch.HEAP);
        if (Math.abs(Arrays.stream(signs, 0, count).sum()) == count) {
            return rows;
        }
        int[] numbers = numbers(rows, columns);
        int[] balances = new int[count];
        for (int row = 0; row < count; row++) {
            balances[numbers[row]] += (int) signs[row];
        }
        int[] picked = new int[count];
        int kept = 0;
        for (int row = 0; row < count; row++) {
            if (balances[numbers[row]] * signs[row] > 0) {
                balances[numbers[row]] -= (int) signs[row];
                picked[kept++] = row;
            }
        }
        return kept == count ? rows : rows.gather(picked, kept, Scratch.HEAP).flat(Scratch.HEAP);
    }

    /// A number for each row, which equal rows share.
    private static int[] numbers(Batch rows, List<Column> columns) {
        int[] numbers = new int[rows.rows()];
        if (!columns.isEmpty()) {
            KeyTable distinct =
                    new KeyTable(columns.stream().map(Column::type).toList(), rows.rows());
            Batch values = new Batch(rows.columns().subList(0, columns.size()), rows.rows());
            Scratch scratch = new Scratch();
            int[] some = new int[Batch.ROWS];
            for (int from = 0; from < rows.rows(); from += Batch.ROWS) {
                int count = Math.min(Batch.ROWS, rows.rows() - from);
                distinct.add(values.slice(from, count, scratch).columns(), count, some, scratch);
                System.arraycopy(some, 0, numbers, from, count);
                scratch.release(0);
            }
        }
        return numbers;
    }
}
