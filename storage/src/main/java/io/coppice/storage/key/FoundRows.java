package io.coppice.storage.key;

import io.coppice.core.expression.Column;
import io.coppice.core.sort.SortOrder;
import io.coppice.core.sort.Sorter;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.storage.part.KeyBatch;
import io.coppice.storage.part.Part;
import io.coppice.storage.table.Change;
import io.coppice.storage.table.TableVersion;
import io.coppice.storage.table.Transaction;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import org.roaringbitmap.RoaringBitmap;

/// The live rows of a table that have some unique keys. It needs no scan: memtables are asked by a
/// hash table, and files by their bounds, their filter and their key index. One thread uses it.
///
/// The answer holds only while the caller has [io.coppice.storage.table.TableLock#MARK].
public final class FoundRows {
    private final TableVersion table;
    private final KeyBatch keys;
    private final Scratch scratch;

    /// Looks the keys up.
    public FoundRows(TableVersion table, KeyBatch keys, Scratch scratch) {
        this.table = table;
        this.keys = keys;
        this.scratch = scratch;
        // Recent rows are the likeliest to change.
        for (int part = table.parts().size() - 1; part >= 0 && keys.missing() > 0; part--) {
            table.parts().get(part).find(keys, table.schema(), part);
        }
    }

    public boolean has(int key) {
        return keys.part(key) != KeyBatch.ABSENT;
    }

    public Part part(int key) {
        return table.parts().get(keys.part(key));
    }

    /// The keys that were found, in the order of their rows, which is the one to read them in.
    public int[] found() {
        int count = keys.size() - keys.missing();
        int[] found = new int[count];
        long[] places = new long[count];
        for (int key = 0, i = 0; i < count; key++) {
            if (has(key)) {
                places[i] = (long) keys.part(key) << 28 | keys.number(key);
                found[i++] = key;
            }
        }
        int[] order =
                Sorter.sort(
                        List.of(SortOrder.ascending(DataType.INT64)),
                        List.of(LongVector.of(places)),
                        count,
                        Scratch.HEAP);
        Arrays.setAll(order, i -> found[order[i]]);
        return order;
    }

    /// A column of the rows of some found keys, flat and on the heap.
    ///
    /// @param found in the order that [#found()] gives
    public Vector read(Column column, int[] found) {
        VectorBuilder values = new VectorBuilder(column.type(), found.length);
        forEachPart(
                found,
                (part, numbers) ->
                        part.read(
                                column, table.schema(), numbers, numbers.length, values, scratch));
        return values.build();
    }

    /// Stages the deletion of the rows of some found keys.
    public void mark(Transaction transaction, int[] found) {
        forEachPart(
                found,
                (part, numbers) ->
                        transaction.stage(
                                new Change.MarkRows(
                                        table.id(),
                                        part.entry().id(),
                                        RoaringBitmap.bitmapOf(numbers))));
    }

    /// The table with all other rows left out.
    public TableVersion asTable() {
        List<Part> parts = new ArrayList<>();
        forEachPart(
                found(),
                (part, numbers) -> parts.add(part.keepingOnly(RoaringBitmap.bitmapOf(numbers))));
        return table.withParts(parts);
    }

    private void forEachPart(int[] found, BiConsumer<Part, int[]> action) {
        for (int start = 0, end = 0; start < found.length; start = end) {
            while (end < found.length && keys.part(found[end]) == keys.part(found[start])) {
                end++;
            }
            int[] numbers = new int[end - start];
            for (int i = 0; i < numbers.length; i++) {
                numbers[i] = keys.number(found[start + i]);
            }
            action.accept(part(found[start]), numbers);
        }
    }
}
