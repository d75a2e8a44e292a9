package io.coppice.core.aggregate;

import io.coppice.core.type.DataType;
import io.coppice.core.vector.DoubleVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/// Variance and standard deviation, from a running mean and sum of squared distances, which stays
/// accurate where the values are large beside their spread.
final class Moments implements Accumulator {
    private final DataType type;
    private final boolean sample;
    private final boolean root;
    private double[] counts = {};
    private double[] means = {};
    private double[] squares = {};

    private Moments(DataType type, boolean sample, boolean root) {
        this.type = type;
        this.sample = sample;
        this.root = root;
    }

    static Recipe of(DataType type, boolean sample, boolean root) {
        return new Recipe(
                DataType.FLOAT64,
                Summary.Need.ROWS_THEMSELVES,
                true,
                () -> new Moments(type, sample, root));
    }

    @Override
    public void grow(int groups) {
        counts = States.grown(counts, groups);
        means = States.grown(means, groups);
        squares = States.grown(squares, groups);
    }

    @Override
    public void add(int[] groups, Vector[] arguments, int rows, Scratch scratch) {
        double[] values = AsFloats.of(type, arguments[0], scratch);
        for (int i = 0; i < rows; i++) {
            combine(groups[i], 1, values[i], 0);
        }
    }

    @Override
    public void merge(Accumulator other, int[] targets, int count) {
        Moments moments = (Moments) other;
        combineAll(targets, moments.counts, moments.means, moments.squares, count);
    }

    private void combine(int group, double count, double mean, double square) {
        double total = counts[group] + count;
        double distance = mean - means[group];
        squares[group] += square + counts[group] * count / total * distance * distance;
        means[group] += distance * count / total;
        counts[group] = total;
    }

    @Override
    public Vector finish(int from, int count, Scratch scratch) {
        double[] results = scratch.doubles(count);
        for (int i = 0; i < count; i++) {
            double freedom = counts[from + i] - (sample ? 1 : 0);
            double variance = freedom > 0 ? squares[from + i] / freedom : Double.NaN;
            results[i] = root ? Math.sqrt(variance) : variance;
        }
        return new DoubleVector(results, count);
    }

    @Override
    public long byteSize() {
        return 24L * counts.length;
    }

    @Override
    public List<DataType> stateTypes() {
        return List.of(DataType.FLOAT64, DataType.FLOAT64, DataType.FLOAT64);
    }

    @Override
    public List<Vector> states(int from, int count, Scratch scratch) {
        return Stream.of(counts, means, squares)
                .<Vector>map(part -> DoubleVector.of(Arrays.copyOfRange(part, from, from + count)))
                .toList();
    }

    @Override
    public void addStates(int[] groups, List<Vector> states, int rows, Scratch scratch) {
        combineAll(
                groups,
                states.get(0).doubles(scratch),
                states.get(1).doubles(scratch),
                states.get(2).doubles(scratch),
                rows);
    }

    private void combineAll(
            int[] groups, double[] count, double[] mean, double[] square, int rows) {
        for (int i = 0; i < rows; i++) {
            if (count[i] > 0) {
                combine(groups[i], count[i], mean[i], square[i]);
            }
        }
    }
}
