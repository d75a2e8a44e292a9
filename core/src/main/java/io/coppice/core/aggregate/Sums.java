package io.coppice.core.aggregate;

import io.coppice.core.type.DataType;
import io.coppice.core.vector.DoubleVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import java.util.Arrays;

/// `sum` and `avg`.
final class Sums {
    private Sums() {}

    static Recipe sum(DataType type) {
        if (type.isFloat()) {
            return new Recipe(DataType.FLOAT64, Summary.Need.ROWS_THEMSELVES, true, Floats::new);
        }
        if (type.isDecimal()) {
            return new Recipe(
                    DataType.decimal(DataType.MAX_PRECISION, type.scale()),
                    Summary.Need.SUM,
                    true,
                    () -> new ExactSums(type, true));
        }
        return new Recipe(
                DataType.integer(64, type.isSignedInteger()),
                Summary.Need.SUM,
                true,
                Wrapping::new);
    }

    static Recipe average(DataType type) {
        return type.isFloat()
                ? new Recipe(
                        DataType.FLOAT64,
                        Summary.Need.ROWS_THEMSELVES,
                        true,
                        () -> new Means(DataType.FLOAT64, new Floats()))
                : new Recipe(
                        DataType.FLOAT64,
                        Summary.Need.SUM,
                        true,
                        () ->
                                new Means(
                                        DataType.decimal(DataType.MAX_PRECISION, type.scale()),
                                        new ExactSums(type, false)));
    }

    private static final class Means extends Counted {
        private final DataType sumType;

        Means(DataType sumType, Accumulator sums) {
            super(sums);
            this.sumType = sumType;
        }

        @Override
        public Vector finish(int from, int count, Scratch scratch) {
            double[] means = AsFloats.of(sumType, inner.finish(from, count, scratch), scratch);
            for (int i = 0; i < count; i++) {
                means[i] /= (double) counts.of(from + i);
            }
            return new DoubleVector(means, count);
        }
    }

    private static final class Wrapping implements Accumulator {
        private long[] sums = {};

        @Override
        public void grow(int groups) {
            sums = States.grown(sums, groups);
        }

        @Override
        public void add(int[] groups, Vector[] arguments, int rows, Scratch scratch) {
            States.addInto(sums, arguments[0].longs(scratch), groups, rows);
        }

        @Override
        public void addToGroup(int group, Vector[] arguments, int rows, Scratch scratch) {
            long[] values = arguments[0].longs(scratch);
            long sum = 0;
            for (int i = 0; i < rows; i++) {
                sum += values[i];
            }
            sums[group] += sum;
        }

        @Override
        public void addSummary(int group, Summary summary) {
            sums[group] += summary.sumLow();
        }

        @Override
        public void merge(Accumulator other, int[] targets, int count) {
            States.addInto(sums, ((Wrapping) other).sums, targets, count);
        }

        @Override
        public Vector finish(int from, int count, Scratch scratch) {
            return States.slice(sums, from, count, scratch);
        }

        @Override
        public long byteSize() {
            return 8L * sums.length;
        }
    }

    private static final class Floats implements Accumulator {
        private double[] sums = {};

        @Override
        public void grow(int groups) {
            sums = States.grown(sums, groups);
        }

        @Override
        public void add(int[] groups, Vector[] arguments, int rows, Scratch scratch) {
            addInto(arguments[0].doubles(scratch), groups, rows);
        }

        @Override
        public void addToGroup(int group, Vector[] arguments, int rows, Scratch scratch) {
            double[] values = arguments[0].doubles(scratch);
            double sum = sums[group];
            for (int i = 0; i < rows; i++) {
                sum += values[i];
            }
            sums[group] = sum;
        }

        @Override
        public void merge(Accumulator other, int[] targets, int count) {
            addInto(((Floats) other).sums, targets, count);
        }

        private void addInto(double[] values, int[] groups, int count) {
            for (int i = 0; i < count; i++) {
                sums[groups[i]] += values[i];
            }
        }

        @Override
        public Vector finish(int from, int count, Scratch scratch) {
            return new DoubleVector(Arrays.copyOfRange(sums, from, from + count), count);
        }

        @Override
        public long byteSize() {
            return 8L * sums.length;
        }
    }
}
