package io.coppice.core.aggregate;

import static java.util.Objects.requireNonNull;

import io.coppice.core.sort.SortOrder;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.DoubleVector;
import io.coppice.core.vector.Extremes;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.Vectors;
import java.util.Arrays;
import java.util.List;

/// `min` and `max` in the long and double lanes, each as the greatest of some signed `long` scores.
///
/// Floats order as statistics do, with `-0.0` below `0.0`, and NaN has the lowest score. So the
/// result does not depend on the order of rows, or on whether they were read.
final class NumberExtremes implements Accumulator {
    private static final long LOWEST = Long.MIN_VALUE;

    private final DataType type;
    private final boolean floats;
    private final boolean greatest;
    private final DataType ordering;
    private final long mask;
    private final long empty;
    private long[] scores = {};
    private boolean[] seen = {};

    NumberExtremes(DataType type, boolean greatest) {
        this.type = type;
        this.greatest = greatest;
        floats = type.isFloat();
        ordering = floats ? DataType.INT64 : type;
        mask = (type.ordersUnsigned() ? Long.MIN_VALUE : 0) ^ (greatest ? 0 : -1);
        empty = (type.isEnum() ? type.minValue() : 0) ^ mask;
    }

    @Override
    public void grow(int groups) {
        int before = scores.length;
        if (groups > before) {
            scores = States.grown(scores, groups);
            Arrays.fill(scores, before, scores.length, LOWEST);
            seen = Arrays.copyOf(seen, scores.length);
        }
    }

    /// The values as numbers whose XOR with the mask is their score.
    private long[] numbers(Vector vector, int rows, Scratch scratch) {
        if (!floats) {
            return vector.longs(scratch);
        }
        double[] values = vector.doubles(scratch);
        long[] numbers = scratch.longs(rows);
        for (int i = 0; i < rows; i++) {
            numbers[i] =
                    Double.isNaN(values[i])
                            ? LOWEST ^ mask
                            : SortOrder.ordered(Double.doubleToRawLongBits(values[i]));
        }
        return numbers;
    }

    @Override
    public void add(int[] groups, Vector[] arguments, int rows, Scratch scratch) {
        long[] numbers = numbers(arguments[0], rows, scratch);
        for (int i = 0; i < rows; i++) {
            long score = numbers[i] ^ mask;
            if (score > scores[groups[i]] || score == LOWEST) {
                offer(groups[i], score);
            }
        }
    }

    @Override
    public void addToGroup(int group, Vector[] arguments, int rows, Scratch scratch) {
        long[] numbers = numbers(arguments[0], rows, scratch);
        offer(
                group,
                (greatest
                                ? Extremes.max(ordering, numbers, rows)
                                : Extremes.min(ordering, numbers, rows))
                        ^ mask);
    }

    private void offer(int group, long score) {
        scores[group] = Math.max(scores[group], score);
        seen[group] = true;
    }

    @Override
    public void addSummary(int group, Summary summary) {
        offer(group, numbers(requireNonNull(summary.extreme()), 1, Scratch.HEAP)[0] ^ mask);
    }

    @Override
    public void merge(Accumulator other, int[] targets, int count) {
        NumberExtremes extremes = (NumberExtremes) other;
        for (int i = 0; i < count; i++) {
            if (extremes.seen[i]) {
                offer(targets[i], extremes.scores[i]);
            }
        }
    }

    @Override
    public Vector finish(int from, int count, Scratch scratch) {
        long[] numbers = scratch.longs(count);
        for (int i = 0; i < count; i++) {
            numbers[i] = (seen[from + i] ? scores[from + i] : empty) ^ mask;
        }
        if (!floats) {
            return new LongVector(numbers, count);
        }
        double[] values = scratch.doubles(count);
        for (int i = 0; i < count; i++) {
            values[i] =
                    numbers[i] == (LOWEST ^ mask)
                            ? Double.NaN
                            : Double.longBitsToDouble(SortOrder.ordered(numbers[i]));
        }
        return new DoubleVector(values, count);
    }

    @Override
    public long byteSize() {
        return 9L * scores.length;
    }

    @Override
    public List<DataType> stateTypes() {
        return List.of(DataType.BOOL, type);
    }

    @Override
    public List<Vector> states(int from, int count, Scratch scratch) {
        long[] filled = scratch.longs(count);
        for (int i = 0; i < count; i++) {
            filled[i] = seen[from + i] ? 1 : 0;
        }
        return List.of(new LongVector(filled, count), finish(from, count, scratch));
    }

    @Override
    public void addStates(int[] groups, List<Vector> states, int rows, Scratch scratch) {
        States.addWhere(
                this,
                Vectors.trueRows(states.getFirst(), scratch),
                groups,
                states.subList(1, states.size()),
                rows,
                scratch);
    }
}
