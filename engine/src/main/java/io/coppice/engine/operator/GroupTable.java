package io.coppice.engine.operator;

import io.coppice.core.aggregate.Accumulator;
import io.coppice.core.hash.KeyTable;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.engine.schedule.Reservation;
import io.coppice.sql.plan.Plan;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/// One thread's groups and their aggregate states.
final class GroupTable {
    // Fewer groups than this are large each, and splitting them would not help.
    private static final int FEWEST_SPILLED = 256;
    private static final long SMALL_BYTES = 256 << 10;

    private final Plan.Aggregate plan;
    private final List<DataType> keyTypes;
    private final Reservation memory;
    private KeyTable keys;
    private List<Accumulator> accumulators;

    GroupTable(Plan.Aggregate plan, Reservation memory) {
        this.plan = plan;
        this.memory = memory;
        keyTypes = plan.keys().stream().map(key -> key.target().type()).toList();
        clear();
    }

    /// Forgets all groups, and gives back their memory.
    void clear() {
        keys = new KeyTable(keyTypes);
        accumulators = plan.calls().stream().map(call -> call.function().newAccumulator()).toList();
        grow();
        memory.close();
    }

    List<DataType> keyTypes() {
        return keyTypes;
    }

    /// A table grows by doubling, so it needs as much again as it has.
    boolean lacksRoom(QueryContext context) {
        return outgrows(SMALL_BYTES) && outgrows(context.freeMemory());
    }

    /// Whether it is larger than that, and spilling would help.
    boolean outgrows(long bytes) {
        return size() >= FEWEST_SPILLED && byteSize() > bytes;
    }

    /// Without keys there is one group, even without rows.
    int size() {
        return plan.keys().isEmpty() ? 1 : keys.size();
    }

    long byteSize() {
        long bytes = keys.byteSize();
        for (Accumulator accumulator : accumulators) {
            bytes += accumulator.byteSize();
        }
        return bytes;
    }

    Accumulator accumulator(int call) {
        return accumulators.get(call);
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
        grow();
        return groups;
    }

    private void grow() {
        for (Accumulator accumulator : accumulators) {
            accumulator.grow(size());
        }
    }

    /// Counts what the table has grown by.
    void account() {
        memory.update(byteSize());
    }

    /// Adds another table's groups, and frees it.
    void absorb(GroupTable other, QueryContext context) {
        int[] targets = new int[other.size()];
        Scratch scratch = new Scratch();
        for (int from = 0; !plan.keys().isEmpty() && from < targets.length; from += Batch.ROWS) {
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
        for (int call = 0; call < accumulators.size(); call++) {
            accumulators.get(call).merge(other.accumulators.get(call), targets, targets.length);
        }
        other.free();
        account();
    }

    /// The keys, and then the results, of some groups.
    Batch results(int from, int count, Scratch scratch) {
        List<Vector> columns = new ArrayList<>(keys.keys(from, count, scratch));
        accumulators.forEach(accumulator -> columns.add(accumulator.finish(from, count, scratch)));
        return new Batch(columns, count);
    }

    /// The keys, and then the states, of some groups.
    Batch states(int from, int count, Scratch scratch) {
        List<Vector> columns = new ArrayList<>(keys.keys(from, count, scratch));
        accumulators.forEach(
                accumulator -> columns.addAll(accumulator.states(from, count, scratch)));
        return new Batch(columns, count);
    }

    /// The types of the columns of [#states].
    List<DataType> stateTypes() {
        return Stream.concat(
                        keyTypes.stream(),
                        accumulators.stream()
                                .flatMap(accumulator -> accumulator.stateTypes().stream()))
                .toList();
    }

    void addStates(Batch states, Scratch scratch) {
        int column = keyTypes.size();
        int[] groups = groupsOf(states.columns().subList(0, column), states.rows(), scratch);
        for (Accumulator accumulator : accumulators) {
            int end = column + accumulator.stateTypes().size();
            accumulator.addStates(
                    groups, states.columns().subList(column, end), states.rows(), scratch);
            column = end;
        }
    }

    void free() {
        memory.close();
    }
}
