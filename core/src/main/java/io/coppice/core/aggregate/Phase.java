package io.coppice.core.aggregate;

import io.coppice.core.type.AggregateSignature;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.TupleVector;
import io.coppice.core.vector.Vector;

/// One half of an aggregate that is computed in two places. A state passes between them as a tuple,
/// so it stays columnar.
///
/// @param isFirst whether this takes rows and gives states, rather than taking states and giving
///   results
public record Phase(BoundAggregate whole, boolean isFirst) implements BoundAggregate {
    @Override
    public String name() {
        return whole.name() + (isFirst ? "State" : "Merge");
    }

    @Override
    public AggregateSignature signature() {
        return whole.signature();
    }

    @Override
    public DataType type() {
        return isFirst ? DataType.tuple(whole.newAccumulator().stateTypes()) : whole.type();
    }

    @Override
    public Summary.Need summaryNeed() {
        return isFirst ? whole.summaryNeed() : Summary.Need.ROWS_THEMSELVES;
    }

    @Override
    public Accumulator newAccumulator() {
        return isFirst
                ? new Forwarding(whole.newAccumulator()) {
                    @Override
                    public void add(int[] groups, Vector[] arguments, int rows, Scratch scratch) {
                        inner.add(groups, arguments, rows, scratch);
                    }

                    @Override
                    public void addToGroup(
                            int group, Vector[] arguments, int rows, Scratch scratch) {
                        inner.addToGroup(group, arguments, rows, scratch);
                    }

                    @Override
                    public Vector finish(int from, int count, Scratch scratch) {
                        return new TupleVector(
                                new Batch(states(from, count, scratch), count)
                                        .flat(scratch)
                                        .columns(),
                                count,
                                null);
                    }
                }
                : new Forwarding(whole.newAccumulator()) {
                    @Override
                    public void add(int[] groups, Vector[] arguments, int rows, Scratch scratch) {
                        inner.addStates(
                                groups, arguments[0].asTuple(scratch).fields(), rows, scratch);
                    }
                };
    }
}
