package io.coppice.core.aggregate;

import io.coppice.core.type.DataType;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import java.util.List;

/// Another accumulator, with each group's count beside it for the result to use.
abstract class Counted implements Accumulator {
    final Accumulator inner;
    final Counts counts = new Counts();

    Counted(Accumulator inner) {
        this.inner = inner;
    }

    @Override
    public final void grow(int groups) {
        inner.grow(groups);
        counts.grow(groups);
    }

    @Override
    public final void add(int[] groups, Vector[] arguments, int rows, Scratch scratch) {
        inner.add(groups, arguments, rows, scratch);
        counts.add(groups, arguments, rows, scratch);
    }

    @Override
    public final void addToGroup(int group, Vector[] arguments, int rows, Scratch scratch) {
        inner.addToGroup(group, arguments, rows, scratch);
        counts.addToGroup(group, arguments, rows, scratch);
    }

    @Override
    public final void addSummary(int group, Summary summary) {
        inner.addSummary(group, summary);
        counts.addSummary(group, summary);
    }

    @Override
    public final void merge(Accumulator other, int[] targets, int count) {
        inner.merge(((Counted) other).inner, targets, count);
        counts.merge(((Counted) other).counts, targets, count);
    }

    @Override
    public final long byteSize() {
        return inner.byteSize() + counts.byteSize();
    }

    @Override
    public final List<DataType> stateTypes() {
        return States.joined(inner.stateTypes(), counts.stateTypes());
    }

    @Override
    public final List<Vector> states(int from, int count, Scratch scratch) {
        return States.joined(
                inner.states(from, count, scratch), counts.states(from, count, scratch));
    }

    @Override
    public final void addStates(int[] groups, List<Vector> states, int rows, Scratch scratch) {
        inner.addStates(groups, states.subList(0, states.size() - 1), rows, scratch);
        counts.addStates(groups, List.of(states.getLast()), rows, scratch);
    }
}
