package io.coppice.engine.aggregate;

import io.coppice.core.aggregate.Accumulator;
import io.coppice.core.hash.KeyTable;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.ConstantVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.engine.pipeline.Sinks;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.engine.schedule.Reservation;
import io.coppice.engine.schedule.Sink;
import io.coppice.engine.schedule.Worker;
import java.util.List;
import java.util.function.BiConsumer;

/// Groups and their aggregate states, for one thread at a time.
final class GroupTable implements AutoCloseable {
    // Fewer groups than this are large each, and splitting them would not help.
    private static final int FEWEST_SPILLED = 256;
    private static final long SMALL_BYTES = 256 << 10;
    private static final long SLICE_BYTES = 4 << 20;

    private final GroupLayout layout;
    private final QueryContext context;
    private final Reservation memory;
    private KeyTable keys;
    private GroupStates states;

    /// @param expected how many groups it has room for at first
    GroupTable(GroupLayout layout, QueryContext context, int expected) {
        this.context = context;
        this.layout = layout;
        memory = new Reservation(context.memory(), "The aggregation");
        clear(expected);
    }

    private void clear(int expected) {
        keys = new KeyTable(layout.keyTypes(), expected);
        states = new GroupStates(layout);
        states.grow(size());
        memory.close();
    }

    /// A table grows by doubling, so it needs as much again as it has.
    boolean lacksRoom() {
        return lacksRoomFor(1);
    }

    /// Whether that many more tables of its size would not fit.
    boolean lacksRoomFor(int tables) {
        return outgrows(SMALL_BYTES) && outgrows(context.freeMemory() / tables);
    }

    /// Whether it is larger than that, and spilling would help.
    boolean outgrows(long bytes) {
        return size() >= FEWEST_SPILLED && byteSize() > bytes;
    }

    /// Without keys there is one group, even without rows.
    int size() {
        return layout.keyTypes().isEmpty() ? 1 : keys.size();
    }

    long byteSize() {
        return keys.byteSize() + states.byteSize();
    }

    long stateBytes() {
        return states.byteSize();
    }

    Accumulator accumulator(int call) {
        return states.accumulator(call);
    }

    /// The group of the keys' first row.
    int groupOf(List<Vector> key, Scratch scratch) {
        return key.isEmpty()
                ? 0
                : groupsOf(
                        new Batch(key, key.getFirst().size()).slice(0, 1, scratch).columns(),
                        1,
                        scratch)[0];
    }

    int[] groupsOf(List<Vector> key, int rows, Scratch scratch) {
        int[] groups = scratch.ints(rows);
        keys.add(key, rows, groups, scratch);
        states.grow(size());
        return groups;
    }

    /// Adds rows of the layout's inputs. The caller accounts for the memory.
    void add(Batch inputs, Scratch scratch) {
        List<Vector> key = layout.keys(inputs);
        boolean oneGroup = true;
        for (Vector column : key) {
            oneGroup &= column instanceof ConstantVector;
        }
        states.addInputs(
                inputs,
                oneGroup ? null : groupsOf(key, inputs.rows(), scratch),
                oneGroup ? groupOf(key, scratch) : -1,
                scratch);
    }

    /// Counts what the table has grown by.
    void account() {
        memory.update(byteSize());
    }

    /// The same, but returns false where that would fail. Another thread may have taken the room
    /// that there just was.
    boolean tryAccount() {
        return memory.tryUpdate(byteSize());
    }

    /// Adds another table's groups, and frees it.
    void absorb(GroupTable other) {
        int[] targets = new int[other.size()];
        Scratch scratch = new Scratch();
        for (int from = 0;
                !layout.keyTypes().isEmpty() && from < targets.length;
                from += Batch.ROWS) {
            context.checkAlive();
            int count = Math.min(Batch.ROWS, targets.length - from);
            System.arraycopy(
                    groupsOf(other.keys.keys(from, count, scratch), count, scratch),
                    0,
                    targets,
                    from,
                    count);
            scratch.release(0);
            account();
        }
        states.merge(other.states, targets);
        other.close();
        account();
    }

    /// Pushes the keys, and then the results, of all groups.
    void emit(Worker worker, Sink sink) {
        for (int from = 0; from < size(); from += Batch.ROWS) {
            int first = from;
            int count = Math.min(Batch.ROWS, size() - from);
            Sinks.push(
                    () ->
                            states.results(
                                    keys.keys(first, count, worker.scratch()),
                                    first,
                                    count,
                                    worker.scratch()),
                    worker,
                    sink);
        }
    }

    /// Hands over all groups as their keys and states, and starts afresh.
    ///
    /// @param expected how many groups to make room for
    void moveTo(BiConsumer<Batch, Scratch> target, int expected, Scratch scratch) {
        int slice = Math.clamp(SLICE_BYTES * size() / Math.max(1, byteSize()), 1, Batch.ROWS);
        for (int from = 0; from < size(); from += slice) {
            context.checkAlive();
            int mark = scratch.mark();
            int count = Math.min(slice, size() - from);
            target.accept(
                    states.states(keys.keys(from, count, scratch), from, count, scratch), scratch);
            scratch.release(mark);
        }
        clear(expected);
    }

    @Override
    public void close() {
        clear(0);
    }
}
