package io.coppice.core.aggregate;

import io.coppice.core.hash.KeyTable;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.TupleVector;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.Vectors;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Shows another accumulator only the first of each group's equal rows.
final class DistinctRows implements Accumulator {
    private final List<DataType> types;
    private final Accumulator inner;
    // While all rows belong to group 0, as without GROUP BY, the keys leave the group out.
    private KeyTable seen;
    private boolean grouped;
    private int groupCount;
    private @Nullable Listing listing;

    /// The distinct rows, kept from one call of [#states] to the next.
    private record Listing(Vector rows, GroupedRows byGroup) {}

    DistinctRows(List<DataType> types, Accumulator inner) {
        this.types = types;
        this.inner = inner;
        this.seen = new KeyTable(types);
    }

    @Override
    public void grow(int groups) {
        inner.grow(groups);
        groupCount = Math.max(groupCount, groups);
        if (groups > 1 && !grouped) {
            KeyTable ungrouped = seen;
            int count = ungrouped.size();
            seen = new KeyTable(Stream.concat(types.stream(), Stream.of(DataType.INT64)).toList());
            grouped = true;
            List<Vector> keys = new ArrayList<>(ungrouped.keys(0, count, Scratch.HEAP));
            keys.add(new LongVector(new long[count], count));
            seen.add(keys, count, new int[count], Scratch.HEAP);
        }
    }

    @Override
    public void add(int[] groups, Vector[] arguments, int rows, Scratch scratch) {
        List<Vector> keys = new ArrayList<>(List.of(arguments));
        if (grouped) {
            long[] wide = scratch.longs(rows);
            for (int i = 0; i < rows; i++) {
                wide[i] = groups[i];
            }
            keys.add(new LongVector(wide, rows));
        }
        int next = seen.size();
        int[] numbers = scratch.ints(rows);
        seen.add(keys, rows, numbers, scratch);
        int fresh = seen.size() - next;
        if (fresh == 0) {
            return;
        }
        // Keys are numbered in order of arrival, so a row is new exactly when it has the next
        // number.
        int[] freshRows = scratch.ints(fresh);
        int[] freshGroups = scratch.ints(fresh);
        for (int i = 0, found = 0; found < fresh; i++) {
            freshRows[found] = i;
            freshGroups[found] = groups[i];
            found += numbers[i] == next + found ? 1 : 0;
        }
        inner.add(
                freshGroups,
                new Batch(List.of(arguments), rows)
                        .gather(freshRows, fresh, scratch)
                        .columns()
                        .toArray(Vector[]::new),
                fresh,
                scratch);
    }

    @Override
    public void merge(Accumulator other, int[] targets, int count) {
        DistinctRows rows = (DistinctRows) other;
        Scratch scratch = new Scratch();
        for (int from = 0; from < rows.seen.size(); from += Batch.ROWS) {
            int size = Math.min(Batch.ROWS, rows.seen.size() - from);
            List<Vector> keys = rows.seen.keys(from, size, scratch);
            long[] sources =
                    (rows.grouped
                                    ? keys.getLast()
                                    : Vectors.defaults(DataType.INT64, size, scratch))
                            .longs(scratch);
            int[] groups = scratch.ints(size);
            for (int i = 0; i < size; i++) {
                groups[i] = targets[(int) sources[i]];
            }
            add(groups, keys.subList(0, types.size()).toArray(Vector[]::new), size, scratch);
            scratch.release(0);
        }
    }

    @Override
    public Vector finish(int from, int count, Scratch scratch) {
        return inner.finish(from, count, scratch);
    }

    @Override
    public long byteSize() {
        return seen.byteSize() + inner.byteSize();
    }

    @Override
    public List<DataType> stateTypes() {
        return List.of(DataType.array(DataType.tuple(types)));
    }

    @Override
    public List<Vector> states(int from, int count, Scratch scratch) {
        int rows = seen.size();
        if (listing == null
                || listing.rows.size() != rows
                || listing.byGroup.starts().length <= from + count) {
            List<Vector> keys = seen.keys(0, rows, Scratch.HEAP);
            listing =
                    new Listing(
                            new TupleVector(keys.subList(0, types.size()), rows, null),
                            GroupedRows.of(
                                    grouped ? keys.getLast().longs(Scratch.HEAP) : new long[rows],
                                    rows,
                                    groupCount));
        }
        return List.of(
                listing.byGroup.lists(listing.rows, from, count, Integer.MAX_VALUE, scratch));
    }

    @Override
    public void addStates(int[] groups, List<Vector> states, int rows, Scratch scratch) {
        States.addElements(this, groups, states.getFirst().asList(scratch), true, scratch);
    }
}
