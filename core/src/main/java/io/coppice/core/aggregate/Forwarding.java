package io.coppice.core.aggregate;

import io.coppice.core.type.DataType;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import java.util.List;

/// Leaves everything to another accumulator. Each suffix overrides what it changes.
abstract class Forwarding implements Accumulator {
    final Accumulator inner;

    Forwarding(Accumulator inner) {
        this.inner = inner;
    }

    @Override
    public final void grow(int groups) {
        inner.grow(groups);
    }

    @Override
    public final void addSummary(int group, Summary summary) {
        inner.addSummary(group, summary);
    }

    @Override
    public final void merge(Accumulator other, int[] targets, int count) {
        inner.merge(((Forwarding) other).inner, targets, count);
    }

    @Override
    public final List<DataType> stateTypes() {
        return inner.stateTypes();
    }

    @Override
    public final List<Vector> states(int from, int count, Scratch scratch) {
        return inner.states(from, count, scratch);
    }

    @Override
    public final void addStates(int[] groups, List<Vector> states, int rows, Scratch scratch) {
        inner.addStates(groups, states, rows, scratch);
    }

    @Override
    public Vector finish(int from, int count, Scratch scratch) {
        return inner.finish(from, count, scratch);
    }

    @Override
    public final long byteSize() {
        return inner.byteSize();
    }
}
