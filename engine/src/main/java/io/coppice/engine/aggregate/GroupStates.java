package io.coppice.engine.aggregate;

import io.coppice.core.aggregate.Accumulator;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.Vectors;
import io.coppice.engine.pipeline.RowNumbers;
import io.coppice.sql.plan.AggregateCall;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// The states of all of an aggregation's calls, for groups that are numbered from 0.
final class GroupStates {
    private final GroupLayout layout;
    private final List<Accumulator> accumulators;

    GroupStates(GroupLayout layout) {
        this.layout = layout;
        accumulators =
                layout.plan().calls().stream()
                        .map(call -> call.function().newAccumulator())
                        .toList();
    }

    Accumulator accumulator(int call) {
        return accumulators.get(call);
    }

    void grow(int groups) {
        for (Accumulator accumulator : accumulators) {
            accumulator.grow(groups);
        }
    }

    long byteSize() {
        long bytes = 0;
        for (Accumulator accumulator : accumulators) {
            bytes += accumulator.byteSize();
        }
        return bytes;
    }

    /// Adds rows of the layout's inputs.
    ///
    /// @param groups each row's group, or `null` if all rows belong to `group`
    void addInputs(Batch inputs, int @Nullable [] groups, int group, Scratch scratch) {
        for (int call = 0; call < accumulators.size(); call++) {
            int mark = scratch.mark();
            add(call, inputs, groups, group, scratch);
            scratch.release(mark);
        }
    }

    private void add(
            int number, Batch inputs, int @Nullable [] groups, int group, Scratch scratch) {
        Accumulator accumulator = accumulators.get(number);
        AggregateCall call = layout.plan().calls().get(number);
        int rows = inputs.rows();
        Vector[] arguments = new Vector[call.arguments().size()];
        long[] counted =
                call.condition() == null
                        ? null
                        : Vectors.trueRows(
                                inputs.column(layout.places().get(number).getLast()), scratch);
        for (int i = 0; i < arguments.length; i++) {
            arguments[i] = inputs.column(layout.places().get(number).get(i));
            counted = Bits.both(counted, arguments[i].validity(), rows, scratch);
        }
        int count = counted == null ? rows : Bits.count(counted, rows);
        if (count == 0) {
            return;
        }
        int[] countedGroups = groups;
        if (counted != null && count < rows) {
            int[] picked = scratch.ints(count);
            Bits.positions(counted, rows, picked);
            for (int i = 0; i < arguments.length; i++) {
                arguments[i] = arguments[i].gather(picked, count, scratch);
            }
            countedGroups = groups == null ? null : RowNumbers.pick(groups, picked, count, scratch);
        }
        for (int i = 0; counted != null && i < arguments.length; i++) {
            arguments[i] = arguments[i].withValidity(null, scratch);
        }
        if (countedGroups == null) {
            accumulator.addToGroup(group, arguments, count, scratch);
        } else {
            accumulator.add(countedGroups, arguments, count, scratch);
        }
    }

    /// Adds rows of the layout's states.
    void addStates(Batch states, int[] groups, Scratch scratch) {
        int column = layout.keyTypes().size();
        for (Accumulator accumulator : accumulators) {
            int end = column + accumulator.stateTypes().size();
            accumulator.addStates(
                    groups, states.columns().subList(column, end), states.rows(), scratch);
            column = end;
        }
    }

    /// Adds another's group `i` to group `targets[i]`. The other is not used again.
    void merge(GroupStates other, int[] targets) {
        for (int call = 0; call < accumulators.size(); call++) {
            accumulators.get(call).merge(other.accumulators.get(call), targets, targets.length);
        }
    }

    /// The keys of the groups from `from` on, with their results.
    Batch results(List<Vector> keys, int from, int count, Scratch scratch) {
        List<Vector> columns = new ArrayList<>(keys);
        accumulators.forEach(accumulator -> columns.add(accumulator.finish(from, count, scratch)));
        return new Batch(columns, count);
    }

    /// The same with their states.
    Batch states(List<Vector> keys, int from, int count, Scratch scratch) {
        List<Vector> columns = new ArrayList<>(keys);
        accumulators.forEach(
                accumulator -> columns.addAll(accumulator.states(from, count, scratch)));
        return new Batch(columns, count);
    }
}
