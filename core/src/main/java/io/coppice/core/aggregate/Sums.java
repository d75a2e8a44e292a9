package io.coppice.core.aggregate;

import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.DoubleVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import java.util.Arrays;
import java.util.List;

/// `sum` and `avg`.
final class Sums {
    private Sums() {}

    static Recipe sum(DataType type) {
        if (type.isFloat()) {
            return new Recipe(DataType.FLOAT64, Summary.Need.ROWS_THEMSELVES, true, Floats::new);
        }
        if (type.isDecimal()) {
            return wide(type);
        }
        return type.isSignedInteger()
                ? new Recipe(DataType.INT64, Summary.Need.SUM, true, () -> new SignedSums(type))
                : firstSum(type);
    }

    static Recipe wide(DataType type) {
        return new Recipe(
                DataType.decimal(DataType.MAX_PRECISION, type.scale()),
                Summary.Need.SUM,
                true,
                () -> new ExactSums(type, true));
    }

    /// `sum` as the first edition has it, in which signed integers wrap too.
    static Recipe firstSum(DataType type) {
        return type.isFloat() || type.isDecimal()
                ? sum(type)
                : new Recipe(
                        DataType.integer(64, type.isSignedInteger()),
                        Summary.Need.SUM,
                        true,
                        Wrapping::new);
    }

    /// `sumWithOverflow`, which differs from `sum` for narrow and for signed integers.
    static Recipe inOwnType(DataType type) {
        if (!type.isInteger() || type.kind() == Kind.BOOL || type.truth()) {
            return sum(type);
        }
        int spare = Long.SIZE - type.bits();
        long mask = type.isSignedInteger() ? -1 : type.maxValue();
        return new Recipe(
                type,
                Summary.Need.SUM,
                true,
                () ->
                        new Forwarding(new Wrapping()) {
                            @Override
                            public void add(
                                    int[] groups, Vector[] arguments, int rows, Scratch scratch) {
                                inner.add(groups, arguments, rows, scratch);
                            }

                            @Override
                            public Vector finish(int from, int count, Scratch scratch) {
                                long[] sums = inner.finish(from, count, scratch).longs(scratch);
                                for (int i = 0; i < count; i++) {
                                    sums[i] = sums[i] << spare >> spare & mask;
                                }
                                return new LongVector(sums, count);
                            }
                        });
    }

    static Recipe average(DataType type) {
        return type.isDecimal()
                ? new Recipe(
                        DataType.FLOAT64,
                        Summary.Need.SUM,
                        true,
                        () -> new DecimalMeans(new ExactSums(type, false)))
                : firstAverage(type);
    }

    /// `avg` as the first edition has it, which makes a float of the sum before it divides.
    static Recipe firstAverage(DataType type) {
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

    private static final class DecimalMeans extends Counted {
        private final ExactSums sums;

        DecimalMeans(ExactSums sums) {
            super(sums);
            this.sums = sums;
        }

        @Override
        public Vector finish(int from, int count, Scratch scratch) {
            double[] means = scratch.doubles(count);
            for (int i = 0; i < count; i++) {
                means[i] = sums.mean(from + i, counts.of(from + i));
            }
            return new DoubleVector(means, count);
        }
    }

    private static final class Wrapping implements Accumulator {
        private long[] sums = {};

        @Override
        public List<DataType> stateTypes() {
            return List.of(DataType.INT64);
        }

        @Override
        public List<Vector> states(int from, int count, Scratch scratch) {
            return List.of(finish(from, count, scratch));
        }

        @Override
        public void addStates(int[] groups, List<Vector> states, int rows, Scratch scratch) {
            States.addInto(sums, states.getFirst().longs(scratch), groups, rows);
        }

        @Override
        public void grow(int groups) {
            sums = States.grown(sums, groups);
        }

        @Override
        public void add(int[] groups, Vector[] arguments, int rows, Scratch scratch) {
            States.addRows(sums, arguments[0].longs(scratch), groups, rows, scratch);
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
        public List<DataType> stateTypes() {
            return List.of(DataType.FLOAT64);
        }

        @Override
        public List<Vector> states(int from, int count, Scratch scratch) {
            return List.of(finish(from, count, scratch));
        }

        @Override
        public void addStates(int[] groups, List<Vector> states, int rows, Scratch scratch) {
            addInto(states.getFirst().doubles(scratch), groups, rows);
        }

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
