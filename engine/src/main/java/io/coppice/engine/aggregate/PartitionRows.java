package io.coppice.engine.aggregate;

import io.coppice.core.hash.RowTable;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.Vectors;
import io.coppice.engine.buffer.Chunker;
import io.coppice.engine.buffer.HeldColumns;
import io.coppice.engine.buffer.RowPiece;
import io.coppice.engine.pipeline.Sinks;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.engine.schedule.Sink;
import io.coppice.engine.schedule.Worker;
import io.coppice.sql.plan.Plans;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/// Turns the rows of one partition of an aggregation into groups. All rows are at hand, with their
/// hashes, so a [RowTable] finds the groups without hashing or copying a key.
final class PartitionRows {
    private static final long SLICE_BYTES = 4 << 20;

    /// Rows with a hash after their other columns.
    ///
    /// @param states whether they are the layout's states, or else its inputs
    record Share(RowPiece piece, boolean states) {}

    /// The columns of both kinds of share.
    record Shapes(GroupLayout layout, HeldColumns inputs, HeldColumns states) {
        static Shapes of(GroupLayout layout, QueryContext context) {
            List<DataType> hash = List.of(DataType.INT64);
            int keys = layout.keyTypes().size();
            HeldColumns inputs = HeldColumns.of(Plans.concat(layout.inputTypes(), hash), context);
            return new Shapes(
                    layout,
                    inputs,
                    inputs.firstAnd(
                            keys,
                            HeldColumns.of(
                                    Plans.concat(
                                            layout.stateTypes()
                                                    .subList(keys, layout.stateTypes().size()),
                                            hash),
                                    context)));
        }

        HeldColumns of(boolean ofStates) {
            return ofStates ? states : inputs;
        }
    }

    private final Shapes shapes;
    private final Batch keys;
    private final long[] hashes;
    private final GroupStates states;
    // Each group's first row.
    private final int[] firsts;
    private int size;

    PartitionRows(Shapes shapes, List<Share> shares, Scratch scratch) {
        this.shapes = shapes;
        List<RowPiece.InMemory> pieces = new ArrayList<>(shares.size());
        for (Share share : shares) {
            pieces.add(share.piece.load(scratch));
        }
        keys = shapes.inputs.join(pieces, 0, shapes.layout.keyTypes().size(), scratch);
        hashes = scratch.longs(keys.rows());
        int row = 0;
        for (RowPiece.InMemory piece : pieces) {
            System.arraycopy(
                    piece.batch().columns().getLast().longs(scratch),
                    piece.from(),
                    hashes,
                    row,
                    piece.rows());
            row += piece.rows();
        }
        firsts = Vectors.sequence(0, keys.rows(), scratch);
        states = new GroupStates(shapes.layout);
        int mark = scratch.mark();
        int[] groups = number(scratch);
        states.grow(size);
        if (!shapes.layout.plan().calls().isEmpty()) {
            addAll(shares, pieces, groups, scratch);
        }
        scratch.release(mark);
    }

    private int[] number(Scratch scratch) {
        int rows = keys.rows();
        int[] groups = scratch.ints(rows);
        new RowTable(keys.columns(), rows, 0, scratch).add(firsts, rows, hashes, groups, scratch);
        int count = 0;
        for (int row = 0; row < rows; row++) {
            int first = groups[row];
            groups[row] = count;
            groups[row] = groups[first];
            firsts[count] = row;
            count += ~(first - row) >>> 31;
        }
        size = count;
        return groups;
    }

    /// Feeds the calls with batches of the usual size, in the shares' order.
    private void addAll(
            List<Share> shares, List<RowPiece.InMemory> pieces, int[] groups, Scratch scratch) {
        List<RowPiece> batch = new ArrayList<>();
        int start = 0;
        int rows = 0;
        for (int i = 0; i < pieces.size(); i++) {
            RowPiece.InMemory piece = pieces.get(i);
            boolean ofStates = shares.get(i).states;
            boolean last = i + 1 == pieces.size() || shares.get(i + 1).states != ofStates;
            for (int from = 0; from < piece.rows(); ) {
                int count = Math.min(piece.rows() - from, Batch.ROWS - rows);
                batch.add(count == piece.rows() ? piece : piece.part(from, count));
                from += count;
                rows += count;
                if (rows == Batch.ROWS || last) {
                    add(batch, ofStates, groups, start, scratch);
                    batch.clear();
                    start += rows;
                    rows = 0;
                }
            }
        }
    }

    private void add(
            List<RowPiece> pieces, boolean ofStates, int[] allGroups, int start, Scratch scratch) {
        int mark = scratch.mark();
        HeldColumns columns = shapes.of(ofStates);
        Batch values =
                columns.join(pieces, keys.columns().size(), columns.types().size() - 1, scratch);
        int[] groups = scratch.ints(values.rows());
        System.arraycopy(allGroups, start, groups, 0, values.rows());
        List<Vector> all = new ArrayList<>();
        for (int key = 0; key < keys.columns().size(); key++) {
            // Only a key that a call reads is copied.
            boolean read = !ofStates && shapes.layout.isRead(key);
            all.add(
                    read
                            ? keys.column(key).slice(start, values.rows(), scratch)
                            : keys.column(key));
        }
        all.addAll(values.columns());
        if (ofStates) {
            states.addStates(new Batch(all, values.rows()), groups, scratch);
        } else {
            states.addInputs(new Batch(all, values.rows()), groups, -1, scratch);
        }
        scratch.release(mark);
    }

    private List<Vector> keysOf(int from, int count, Scratch scratch) {
        int[] rows = scratch.ints(count);
        System.arraycopy(firsts, from, rows, 0, count);
        return (size == keys.rows()
                        ? keys.slice(from, count, scratch)
                        : keys.gather(rows, count, scratch))
                .columns();
    }

    long byteSize() {
        return keys.byteSize()
                + (Long.BYTES + Integer.BYTES) * (long) keys.rows()
                + states.byteSize();
    }

    /// Pushes the keys, and then the results, of all groups.
    void emit(Worker worker, Sink sink) {
        for (int from = 0; from < size; from += Batch.ROWS) {
            int first = from;
            int count = Math.min(Batch.ROWS, size - from);
            Sinks.push(
                    () ->
                            states.results(
                                    keysOf(first, count, worker.scratch()),
                                    first,
                                    count,
                                    worker.scratch()),
                    worker,
                    sink);
        }
    }

    /// Hands over all groups as rows of states, with their hashes.
    void forEachStates(Consumer<Batch> target, Scratch scratch) {
        int slice = Math.clamp(SLICE_BYTES * size / Math.max(1, byteSize()), 1, Chunker.ROWS);
        for (int from = 0; from < size; from += slice) {
            int mark = scratch.mark();
            int count = Math.min(slice, size - from);
            long[] ofGroups = scratch.longs(count);
            for (int i = 0; i < count; i++) {
                ofGroups[i] = hashes[firsts[from + i]];
            }
            target.accept(
                    new Batch(
                            Plans.concat(
                                    states.states(
                                                    keysOf(from, count, scratch),
                                                    from,
                                                    count,
                                                    scratch)
                                            .columns(),
                                    List.of(new LongVector(ofGroups, count))),
                            count));
            scratch.release(mark);
        }
    }
}
