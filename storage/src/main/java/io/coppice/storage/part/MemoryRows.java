package io.coppice.storage.part;

import io.coppice.core.expression.Column;
import io.coppice.core.hash.KeyTable;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.BatchBuilder;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vectors;
import io.coppice.storage.schema.TableSchema;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/// The rows of a memtable, in order of arrival. All its versions share this, and each sees the rows
/// up to its own count.
final class MemoryRows {
    private static final int NONE = -1;

    final TableSchema schema;
    private final BatchBuilder rows;

    // The unique key's index, which catches up at each lookup: the last row with each key, and for
    // each row the one before it with its key.
    private @Nullable KeyTable keys;
    private int[] lastRows = {};
    private int[] earlierRows = {};
    private int indexedRows;

    // Set while the builder or the index changes, and so left set if memory runs out halfway.
    private boolean rowsTorn;
    private boolean indexTorn;

    MemoryRows(TableSchema schema) {
        this.schema = schema;
        this.rows = new BatchBuilder(schema.storedTypes(), 0);
    }

    /// The first `count` rows and then `more`. That is in place, unless another version has added
    /// its own.
    synchronized MemoryRows extended(int count, Batch more) {
        if (rows.rows() != count || rowsTorn) {
            return new MemoryRows(schema).extended(0, first(count)).extended(count, more);
        }
        rowsTorn = true;
        rows.append(more, Scratch.HEAP);
        rowsTorn = false;
        return this;
    }

    /// All rows so far, flat. Later ones leave the batch intact.
    synchronized Batch all() {
        return rows.build();
    }

    Batch first(int count) {
        return all().gather(Vectors.sequence(0, count, Scratch.HEAP), count, Scratch.HEAP);
    }

    /// For each key, the last of the first `count` rows that has it, or -1.
    synchronized int[] find(Batch wanted, int count, Scratch scratch) {
        KeyTable known = indexed(scratch);
        int[] found = scratch.ints(wanted.rows());
        known.new Finder().find(wanted.columns(), wanted.rows(), found, scratch);
        for (int i = 0; i < wanted.rows(); i++) {
            int row = found[i] < 0 ? NONE : lastRows[found[i]];
            while (row >= count) {
                row = earlierRows[row];
            }
            found[i] = row;
        }
        return found;
    }

    private KeyTable indexed(Scratch scratch) {
        if (keys == null || indexTorn) {
            indexedRows = 0;
            keys = new KeyTable(schema.uniqueKey().stream().map(Column::type).toList());
        }
        indexTorn = true;
        int fresh = rows.rows() - indexedRows;
        if (fresh > 0) {
            if (earlierRows.length < rows.rows()) {
                earlierRows = Arrays.copyOf(earlierRows, 2 * rows.rows());
                lastRows = Arrays.copyOf(lastRows, 2 * rows.rows());
            }
            int[] numbers = scratch.ints(fresh);
            int before = keys.size();
            keys.add(
                    KeyBatch.keyColumns(
                                    schema,
                                    rows.build(),
                                    Vectors.sequence(indexedRows, fresh, scratch),
                                    fresh,
                                    scratch)
                            .columns(),
                    fresh,
                    numbers,
                    scratch);
            Arrays.fill(lastRows, before, keys.size(), NONE);
            for (int i = 0; i < fresh; i++) {
                earlierRows[indexedRows] = lastRows[numbers[i]];
                lastRows[numbers[i]] = indexedRows++;
            }
        }
        indexTorn = false;
        return keys;
    }
}
