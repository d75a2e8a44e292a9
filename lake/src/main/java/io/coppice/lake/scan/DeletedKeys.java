package io.coppice.lake.scan;

import io.coppice.core.bounds.Bounds;
import io.coppice.core.bounds.Lattice;
import io.coppice.core.bounds.Range;
import io.coppice.core.hash.KeyTable;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.TupleVector;
import io.coppice.core.vector.Vector;
import io.coppice.lake.metadata.ContentFile;
import io.coppice.lake.metadata.IcebergField;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/// The equality deletes of one partition that compare the same columns.
///
/// However many files there are, a row is looked up once: one table holds each key with the
/// sequence number of its last delete, and a row is gone if its file is older than that. Only files
/// that may delete from a data file of the scan are read.
final class DeletedKeys {
    /// Each is an [IcebergField#pathTo] a key.
    final List<IcebergField> columns;

    private final List<ContentFile> files = new ArrayList<>();
    private final Set<ContentFile> needed = Collections.newSetFromMap(new IdentityHashMap<>());
    private @Nullable KeyTable keys;
    private long[] sequences = {};

    DeletedKeys(List<IcebergField> columns) {
        this.columns = columns;
    }

    void add(ContentFile file) {
        files.add(file);
    }

    /// Whether they may delete from a data file. All are asked before any is read.
    boolean register(ContentFile data) {
        boolean applies = false;
        for (ContentFile file : files) {
            if (data.sequence() < file.sequence()
                    && !(applies && needed.contains(file))
                    && mayShareKey(file, data)) {
                needed.add(file);
                applies = true;
            }
        }
        return applies;
    }

    private boolean mayShareKey(ContentFile deletes, ContentFile data) {
        return columns.stream()
                .filter(column -> column.children().isEmpty() && !column.type().isFloat())
                .allMatch(column -> {
                    Bounds shared =
                            Lattice.intersection(
                                    column.type(), bounds(column, deletes), bounds(column, data));
                    return shared.mayBeNull() || !(shared.range() instanceof Range.None);
                });
    }

    private static Bounds bounds(IcebergField column, ContentFile file) {
        return MetadataBounds.fitted(
                column.type(),
                MetadataBounds.byMetrics(column.type(), file.metricsOf(column.id()), true));
    }

    /// What looks rows up, for one thread. The first call reads the files.
    synchronized KeyTable.Finder finder(DeleteFiles reader) {
        if (keys == null) {
            KeyTable table =
                    new KeyTable(
                            columns.stream().map(column -> column.innermost().type()).toList());
            sequences = new long[0];
            files.stream()
                    .filter(needed::contains)
                    .forEach(file ->
                            reader.readKeys(
                                    file,
                                    columns,
                                    batch -> {
                                        long before =
                                                table.byteSize()
                                                        + (long) Long.BYTES * sequences.length;
                                        int[] numbers = new int[batch.rows()];
                                        table.add(
                                                keysOf(batch.columns(), Scratch.HEAP),
                                                batch.rows(),
                                                numbers,
                                                Scratch.HEAP);
                                        if (table.size() > sequences.length) {
                                            sequences = Arrays.copyOf(sequences, 2 * table.size());
                                        }
                                        for (int number : numbers) {
                                            sequences[number] =
                                                    Math.max(sequences[number], file.sequence());
                                        }
                                        reader.reserve(
                                                Math.max(
                                                        0,
                                                        table.byteSize()
                                                                + (long) Long.BYTES
                                                                        * sequences.length
                                                                - before));
                                    }));
            keys = table;
        }
        return keys.new Finder();
    }

    /// Clears the bits of the rows that are deleted.
    ///
    /// @param values of the [#columns]
    void strike(
            KeyTable.Finder finder,
            List<Vector> values,
            long sequence,
            long[] live,
            Scratch scratch) {
        int rows = values.getFirst().size();
        int[] numbers = scratch.ints(rows);
        finder.find(keysOf(values, scratch), rows, numbers, scratch);
        long[] deletedAt = sequences;
        for (int row = 0; row < rows; row++) {
            if (numbers[row] >= 0 && sequence < deletedAt[numbers[row]]) {
                Bits.clear(live, row);
            }
        }
    }

    private static List<Vector> keysOf(List<Vector> values, Scratch scratch) {
        return values.stream().map(value -> innermost(value.flat(scratch), scratch)).toList();
    }

    /// A key is NULL if a struct around it is.
    private static Vector innermost(Vector value, Scratch scratch) {
        if (!(value instanceof TupleVector struct)) {
            return value;
        }
        Vector key = innermost(struct.fields().getFirst(), scratch);
        return key.withValidity(
                Bits.both(key.validity(), struct.validity(), struct.size(), scratch), scratch);
    }
}
