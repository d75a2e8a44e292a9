package io.coppice.postgres.function.aggregate;

import io.coppice.core.aggregate.Accumulator;
import io.coppice.core.function.kernel.RowKernels;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.TupleVector;
import io.coppice.core.vector.Vector;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/// What a regression of y on x needs: the count, the two sums, and the sums of the squares and the
/// products of the distances from the means. These are updated as Youngs and Cramer do, which stays
/// accurate where values are large beside their spread.
final class PairMoments implements Accumulator {
    static final int COUNT = 0;
    static final int X = 1;
    static final int Y = 2;
    static final int XX = 3;
    static final int YY = 4;
    static final int XY = 5;

    private static final int SIZE = 6;

    static final DataType TYPE = DataType.tuple(Collections.nCopies(SIZE, DataType.FLOAT64));

    private double[] moments = {};

    @Override
    public void grow(int groups) {
        if (SIZE * groups > moments.length) {
            moments = Arrays.copyOf(moments, Math.max(SIZE * groups, 2 * moments.length));
        }
    }

    @Override
    public void add(int[] groups, Vector[] arguments, int rows, Scratch scratch) {
        double[] ys = arguments[0].doubles(scratch);
        double[] xs = arguments[1].doubles(scratch);
        for (int row = 0; row < rows; row++) {
            int at = SIZE * groups[row];
            double before = moments[at + COUNT]++;
            double count = before + 1;
            moments[at + X] += xs[row];
            moments[at + Y] += ys[row];
            // For a first value these are zero, or NaN if it is not finite.
            double x = xs[row] * count - moments[at + X];
            double y = ys[row] * count - moments[at + Y];
            double weight = 1 / (count * Math.max(before, 1));
            moments[at + XX] += x * x * weight;
            moments[at + YY] += y * y * weight;
            moments[at + XY] += x * y * weight;
        }
    }

    @Override
    public void merge(Accumulator other, int[] targets, int count) {
        addStates(targets, other.states(0, count, Scratch.HEAP), count, Scratch.HEAP);
    }

    @Override
    public List<DataType> stateTypes() {
        return TYPE.elements();
    }

    @Override
    public List<Vector> states(int from, int count, Scratch scratch) {
        return IntStream.range(0, SIZE)
                .<Vector>mapToObj(part ->
                        RowKernels.doubles(
                                count, scratch, group -> moments[SIZE * (from + group) + part]))
                .toList();
    }

    @Override
    public void addStates(int[] groups, List<Vector> states, int rows, Scratch scratch) {
        double[][] parts =
                states.stream().map(state -> state.doubles(scratch)).toArray(double[][]::new);
        for (int row = 0; row < rows; row++) {
            int at = SIZE * groups[row];
            double own = moments[at + COUNT];
            double other = parts[COUNT][row];
            if (own > 0 && other > 0) {
                double x = moments[at + X] / own - parts[X][row] / other;
                double y = moments[at + Y] / own - parts[Y][row] / other;
                double weight = own * other / (own + other);
                moments[at + XX] += x * x * weight;
                moments[at + YY] += y * y * weight;
                moments[at + XY] += x * y * weight;
            }
            for (int part = 0; part < SIZE; part++) {
                moments[at + part] += parts[part][row];
            }
        }
    }

    @Override
    public Vector finish(int from, int count, Scratch scratch) {
        return new TupleVector(states(from, count, scratch), count, null);
    }

    @Override
    public long byteSize() {
        return (long) Double.BYTES * moments.length;
    }
}
