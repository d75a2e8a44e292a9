package io.coppice.core.aggregate;

import io.coppice.core.type.DataType;
import io.coppice.core.vector.DoubleVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/// A few floats for each group, which a row updates and two states combine into.
final class Running implements Accumulator {
    /// A state is some neighbouring elements of an array. That of no rows is all zeros.
    interface Rule {
        int width();

        /// Writes the state of one row, from the start of an array.
        void ofRow(double[][] arguments, int row, double[] state);

        void combine(double[] states, int at, double[] other, int from);
    }

    interface Result {
        void append(double[] states, int at, VectorBuilder out);
    }

    private final List<DataType> arguments;
    private final Rule rule;
    private final int width;
    private final DataType type;
    private final Result result;
    private final double[] single;
    private double[] states = {};

    private Running(List<DataType> arguments, Rule rule, DataType type, Result result) {
        this.arguments = arguments;
        this.rule = rule;
        this.type = type;
        this.result = result;
        width = rule.width();
        single = new double[width];
    }

    static Recipe of(
            AggregateCallSite call, boolean takesTimes, Rule rule, DataType type, Result result) {
        List<DataType> arguments = call.numbers(0, Integer.MAX_VALUE, takesTimes);
        return new Recipe(
                type,
                Summary.Need.ROWS_THEMSELVES,
                true,
                () -> new Running(arguments, rule, type, result));
    }

    @Override
    public void grow(int groups) {
        states = States.grown(states, Math.multiplyExact(groups, width));
    }

    @Override
    public void add(int[] groups, Vector[] given, int rows, Scratch scratch) {
        double[][] values = new double[given.length][];
        Arrays.setAll(values, i -> AsFloats.of(arguments.get(i), given[i], scratch));
        for (int row = 0; row < rows; row++) {
            rule.ofRow(values, row, single);
            rule.combine(states, groups[row] * width, single, 0);
        }
    }

    @Override
    public void merge(Accumulator other, int[] targets, int count) {
        for (int group = 0; group < count; group++) {
            rule.combine(states, targets[group] * width, ((Running) other).states, group * width);
        }
    }

    @Override
    public List<DataType> stateTypes() {
        return Collections.nCopies(width, DataType.FLOAT64);
    }

    @Override
    public List<Vector> states(int from, int count, Scratch scratch) {
        return IntStream.range(0, width)
                .<Vector>mapToObj(part ->
                        DoubleVector.of(
                                IntStream.range(from, from + count)
                                        .mapToDouble(group -> states[group * width + part])
                                        .toArray()))
                .toList();
    }

    @Override
    public void addStates(int[] groups, List<Vector> given, int rows, Scratch scratch) {
        double[][] parts =
                given.stream().map(part -> part.doubles(scratch)).toArray(double[][]::new);
        for (int row = 0; row < rows; row++) {
            for (int part = 0; part < width; part++) {
                single[part] = parts[part][row];
            }
            rule.combine(states, groups[row] * width, single, 0);
        }
    }

    @Override
    public Vector finish(int from, int count, Scratch scratch) {
        VectorBuilder out = new VectorBuilder(type, count, scratch);
        for (int group = from; group < from + count; group++) {
            result.append(states, group * width, out);
        }
        return out.build();
    }

    @Override
    public long byteSize() {
        return 8L * states.length;
    }
}
