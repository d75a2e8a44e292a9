package io.coppice.storage.scan;

import io.coppice.core.bounds.Bounds;
import io.coppice.core.bounds.Probe;
import io.coppice.core.bounds.Range;
import io.coppice.core.bounds.Verdict;
import io.coppice.core.bounds.Zone;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.skipping.BoundsEvaluator;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.storage.key.FoundRows;
import io.coppice.storage.part.KeyBatch;
import io.coppice.storage.schema.TableSchema;
import io.coppice.storage.table.TableVersion;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// The few unique keys that a scan's filters allow, if they name them, as in `id = 7` or `a = 1 AND
/// b IN (2, 3)`.
///
/// No syntax is matched. Each filter is judged over a zone that could hold anything, except that it
/// denies every value of the column that it is asked about. If the verdict is NEVER, then no row
/// outside those values passes.
///
/// @param filter the number of one of the filters that name the keys
record PinnedKeys(Batch keys, int filter) {
    private static final int MOST_KEYS = 1 << 14;

    private record Denial(Column column, VectorBuilder asked) implements Zone, Probe {
        @Override
        public Bounds column(int id) {
            return id == column.id()
                    ? new Bounds(column.type().nullable(), Range.ANY, null, this)
                    : Bounds.of(Range.ANY, true);
        }

        @Override
        public boolean mayEqual(Vector values, int row) {
            asked.appendRow(values, row);
            return false;
        }
    }

    static @Nullable PinnedKeys of(ScanRequest request) {
        List<Column> key = request.table().schema().uniqueKey();
        List<Expression> filters = key.isEmpty() ? List.of() : request.filters();
        // A memtable that is narrowed gives its rows other offsets.
        if (filters.isEmpty()
                || request.output().contains(TableSchema.PART_OFFSET)
                || filters.stream()
                        .anyMatch(filter -> filter.columns().contains(TableSchema.PART_OFFSET))) {
            return null;
        }
        List<Vector> choices = new ArrayList<>();
        int naming = 0;
        int count = 1;
        for (Column column : key) {
            Vector fewest = null;
            for (int i = 0; i < filters.size(); i++) {
                Vector allowed = allowed(column, filters.get(i));
                if (allowed != null && (fewest == null || allowed.size() < fewest.size())) {
                    fewest = allowed;
                    naming = i;
                }
            }
            if (fewest == null || (long) count * fewest.size() > MOST_KEYS) {
                return null;
            }
            choices.add(fewest);
            count *= fewest.size();
        }
        return new PinnedKeys(combinations(choices, count), naming);
    }

    private static @Nullable Vector allowed(Column column, Expression filter) {
        if (!column.type().elements().isEmpty() || !filter.columns().contains(column)) {
            return null;
        }
        Denial denial = new Denial(column, new VectorBuilder(column.type(), 1));
        return new BoundsEvaluator(filter, List.of()).verdict(denial) == Verdict.NEVER
                        && denial.asked.size() > 0
                ? denial.asked.build()
                : null;
    }

    private static Batch combinations(List<Vector> choices, int count) {
        List<Vector> columns = new ArrayList<>();
        int stride = 1;
        for (Vector values : choices) {
            int[] picked = new int[count];
            for (int row = 0; row < count; row++) {
                picked[row] = row / stride % values.size();
            }
            columns.add(values.gather(picked, count, Scratch.HEAP));
            stride *= values.size();
        }
        return new Batch(columns, count);
    }

    /// The table with only the rows of these keys.
    TableVersion narrow(TableVersion table) {
        return new FoundRows(table, new KeyBatch(table.schema(), keys, Scratch.HEAP), Scratch.HEAP)
                .asTable();
    }
}
