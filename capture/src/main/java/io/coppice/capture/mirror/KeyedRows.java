package io.coppice.capture.mirror;

import io.coppice.capture.state.ColumnLayout;
import io.coppice.capture.state.FollowedTable;
import io.coppice.core.expression.Column;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.core.vector.WideVector;
import io.coppice.storage.key.FoundRows;
import io.coppice.storage.part.KeyBatch;
import io.coppice.storage.schema.TableSchema;
import io.coppice.storage.table.TableVersion;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;

/// Takes current rows out of their table by their keys.
final class KeyedRows {
    private record Key(long high, long low) {
        static Key of(Vector keys, int row) {
            return keys instanceof WideVector wide
                    ? new Key(wide.high()[row], wide.low()[row])
                    : new Key(0, ((LongVector) keys).values()[row]);
        }
    }

    private KeyedRows() {}

    /// Marks one row for each key, as far as there is one, and hands the rows over with the places
    /// of their keys.
    static void take(
            Writes writes,
            FollowedTable.Stored stored,
            Vector keys,
            BiConsumer<StoredRows, int[]> consumer) {
        TableVersion table = writes.lockNoting(stored.current());
        Set<Integer> unset = stored.layout().endingIds();
        // Any other keying is that of a table with one leaf.
        boolean needsLeaf = stored.layout().keying() == ColumnLayout.Keying.HASH;
        List<Column> columns =
                table.schema().columns().stream()
                        .filter(column ->
                                column.id() != ColumnLayout.Own.KEY.id()
                                        && (needsLeaf || column.id() != ColumnLayout.Own.LEAF.id())
                                        && !unset.contains(column.id()))
                        .toList();
        Scratch scratch = new Scratch();
        KeyBatch batch =
                new KeyBatch(table.schema(), new Batch(List.of(keys), keys.size()), scratch);
        FoundRows found = new FoundRows(table, batch, scratch);
        int[] first = batch.firstEqual();
        int[] places = IntStream.of(found.found()).filter(key -> first[key] == key).toArray();
        found.mark(writes.transaction(), places);
        // A slice at a time, since a change that names only a key may stand for a large row.
        for (int from = 0; from < places.length; from += Batch.ROWS) {
            int[] slice =
                    Arrays.copyOfRange(places, from, Math.min(places.length, from + Batch.ROWS));
            consumer.accept(
                    StoredRows.of(
                            columns,
                            new Batch(
                                    columns.stream()
                                            .map(column -> found.read(column, slice))
                                            .toList(),
                                    slice.length)),
                    slice);
        }
        if (places.length < keys.size()) {
            Map<Key, Deque<Integer>> left = new HashMap<>();
            IntStream.range(0, keys.size())
                    .filter(key -> first[key] != key || !found.has(key))
                    .forEach(key ->
                            left.computeIfAbsent(Key.of(keys, key), _ -> new ArrayDeque<>())
                                    .add(key));
            takeCopies(writes, writes.read(stored.current()), columns, left, consumer);
        }
    }

    /// The index finds one row for a key, and a table without a key may have many equal rows. One
    /// scan finds the rest.
    private static void takeCopies(
            Writes writes,
            TableVersion table,
            List<Column> columns,
            Map<Key, Deque<Integer>> left,
            BiConsumer<StoredRows, int[]> consumer) {
        Column key = Scans.column(table, ColumnLayout.Own.KEY.id());
        Scans.forEach(
                table,
                List.of(key, TableSchema.ROW_NUMBER),
                List.of(),
                (part, rows) -> {
                    int[] picked = new int[rows.size()];
                    int[] places = new int[rows.size()];
                    int count = 0;
                    for (int row = 0; row < rows.size() && !left.isEmpty(); row++) {
                        Key own = Key.of(rows.column(key.id()), row);
                        Deque<Integer> waiting = left.get(own);
                        if (waiting != null) {
                            picked[count] = row;
                            places[count++] = waiting.remove();

                            if (waiting.isEmpty()) {
                                left.remove(own);
                            }
                        }
                    }
                    if (count > 0) {
                        int[] numbers =
                                Arrays.stream(
                                                rows.column(TableSchema.ROW_NUMBER.id())
                                                        .gather(picked, count, Scratch.HEAP)
                                                        .longs(Scratch.HEAP),
                                                0,
                                                count)
                                        .mapToInt(number -> (int) number)
                                        .toArray();
                        Scans.mark(writes, table, part, rows, picked, count);
                        consumer.accept(
                                StoredRows.of(
                                        columns,
                                        new Batch(
                                                columns.stream()
                                                        .map(column -> {
                                                            VectorBuilder values =
                                                                    new VectorBuilder(
                                                                            column.type(),
                                                                            numbers.length);
                                                            part.read(
                                                                    column,
                                                                    table.schema(),
                                                                    numbers,
                                                                    numbers.length,
                                                                    values,
                                                                    new Scratch());
                                                            return values.build();
                                                        })
                                                        .toList(),
                                                count)),
                                places);
                    }
                });
    }
}
