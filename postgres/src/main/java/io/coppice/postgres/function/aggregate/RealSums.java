package io.coppice.postgres.function.aggregate;

import io.coppice.core.aggregate.Accumulator;
import io.coppice.core.function.kernel.RowKernels;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import java.util.Arrays;
import java.util.List;

/// Sums of reals that are rounded to a real after each value, as PostgreSQL's are.
final class RealSums implements Accumulator {
    private float[] sums = {};

    @Override
    public void grow(int groups) {
        if (groups > sums.length) {
            sums = Arrays.copyOf(sums, Math.max(groups, 2 * sums.length));
        }
    }

    @Override
    public void add(int[] groups, Vector[] arguments, int rows, Scratch scratch) {
        double[] values = arguments[0].doubles(scratch);
        for (int row = 0; row < rows; row++) {
            sums[groups[row]] += (float) values[row];
        }
    }

    @Override
    public void merge(Accumulator other, int[] targets, int count) {
        addStates(targets, other.states(0, count, Scratch.HEAP), count, Scratch.HEAP);
    }

    @Override
    public List<DataType> stateTypes() {
        return List.of(DataType.FLOAT32);
    }

    @Override
    public List<Vector> states(int from, int count, Scratch scratch) {
        return List.of(finish(from, count, scratch));
    }

    @Override
    public void addStates(int[] groups, List<Vector> states, int rows, Scratch scratch) {
        add(groups, states.toArray(Vector[]::new), rows, scratch);
    }

    @Override
    public Vector finish(int from, int count, Scratch scratch) {
        return RowKernels.doubles(count, scratch, group -> sums[from + group]);
    }

    @Override
    public long byteSize() {
        return (long) Float.BYTES * sums.length;
    }
}
