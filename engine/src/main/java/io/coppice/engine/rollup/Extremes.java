package io.coppice.engine.rollup;

import io.coppice.core.aggregate.Accumulator;
import io.coppice.core.aggregate.BoundAggregate;
import io.coppice.core.type.AggregateSignature;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.type.Lane;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.core.vector.WideVector;
import java.util.Arrays;
import java.util.List;

/// The aggregate that lets a minimum or a maximum follow removals: the extreme value, or the number
/// of rows that have it.
///
/// Its arguments are a value and, unless each row counts once, a weight, which is negative for rows
/// that were removed. While the weights at the extreme add up to more than 0, a row still has it.
record Extremes(DataType argument, boolean greatest, boolean givesTies) implements BoundAggregate {
    /// Whether it orders a type's values as `min` does.
    static boolean suit(DataType type) {
        return switch (type.lane()) {
            case LONG -> type.kind() != Kind.NOTHING;
            case DOUBLE -> true;
            case WIDE -> type.isDecimal();
            case BYTES ->
                    !type.isJson() && !type.isDocument() && !type.isDynamic() && !type.isState();
            default -> false;
        };
    }

    @Override
    public String name() {
        return (greatest ? "_greatest" : "_least") + (givesTies ? "Ties" : "Value");
    }

    @Override
    public AggregateSignature signature() {
        return new AggregateSignature(name(), List.of(), List.of(argument));
    }

    @Override
    public DataType type() {
        return givesTies ? DataType.INT64 : argument.bare().withNullable(true);
    }

    @Override
    public Accumulator newAccumulator() {
        return new Groups();
    }

    /// A number is held as two words that order as it does, and a string as it is.
    private final class Groups implements Accumulator {
        private final Lane lane = argument.lane();
        private final long flip =
                lane == Lane.LONG && argument.ordersUnsigned() ? Long.MIN_VALUE : 0;
        private boolean[] seen = {};
        private long[] highs = {};
        private long[] lows = {};
        private byte[][] strings = {};
        private long[] ties = {};
        private long stringBytes;

        @Override
        public void grow(int groups) {
            if (groups > seen.length) {
                int size = Math.max(groups, 2 * seen.length);
                seen = Arrays.copyOf(seen, size);
                ties = Arrays.copyOf(ties, size);
                if (lane == Lane.BYTES) {
                    strings = Arrays.copyOf(strings, size);
                } else {
                    highs = Arrays.copyOf(highs, size);
                    lows = Arrays.copyOf(lows, size);
                }
            }
        }

        @Override
        public void add(int[] groups, Vector[] arguments, int rows, Scratch scratch) {
            long[] weights = arguments.length > 1 ? arguments[1].longs(scratch) : null;
            switch (lane) {
                case LONG -> {
                    long[] values = arguments[0].longs(scratch);
                    for (int i = 0; i < rows; i++) {
                        offer(groups[i], values[i] ^ flip, 0, weights == null ? 1 : weights[i]);
                    }
                }
                case DOUBLE -> {
                    double[] values = arguments[0].doubles(scratch);
                    // NaN counts only if there is no other value.
                    long last = greatest ? -1 : 1;
                    for (int i = 0; i < rows; i++) {
                        offer(
                                groups[i],
                                Double.isNaN(values[i]) ? last : 0,
                                ordered(Double.doubleToLongBits(values[i])),
                                weights == null ? 1 : weights[i]);
                    }
                }
                case WIDE -> {
                    WideVector values = arguments[0].asWide(scratch);
                    for (int i = 0; i < rows; i++) {
                        offer(
                                groups[i],
                                values.high()[i],
                                values.low()[i] ^ Long.MIN_VALUE,
                                weights == null ? 1 : weights[i]);
                    }
                }
                default -> {
                    BytesVector values = arguments[0].asBytes(scratch);
                    for (int i = 0; i < rows; i++) {
                        offer(groups[i], values, i, weights == null ? 1 : weights[i]);
                    }
                }
            }
        }

        /// Turns a double's bits into a number that orders as it does, and back.
        private static long ordered(long bits) {
            return bits ^ (bits >> 63 & Long.MAX_VALUE);
        }

        private void offer(int group, long high, long low, long weight) {
            int order =
                    high != highs[group]
                            ? Long.compare(high, highs[group])
                            : Long.compare(low, lows[group]);
            if (leads(group, order, weight)) {
                highs[group] = high;
                lows[group] = low;
            }
        }

        private void offer(int group, BytesVector values, int row, long weight) {
            byte[] best = strings[group];
            int order =
                    seen[group]
                            ? Arrays.compareUnsigned(
                                    values.bytes(),
                                    values.offsets()[row],
                                    values.offsets()[row + 1],
                                    best,
                                    0,
                                    best.length)
                            : 0;
            stringBytes += seen[group] ? 0 : 16 + values.length(row);
            if (leads(group, order, weight)) {
                strings[group] = values.get(row);
            }
        }

        /// Counts a value that compares so with the group's extreme, and tells if it is a new one.
        private boolean leads(int group, int order, long weight) {
            if (!seen[group] || (greatest ? order > 0 : order < 0)) {
                seen[group] = true;
                ties[group] = weight;
                return true;
            }
            ties[group] += order == 0 ? weight : 0;
            return false;
        }

        @Override
        public void merge(Accumulator other, int[] targets, int count) {
            addStates(targets, other.states(0, count, Scratch.HEAP), count, Scratch.HEAP);
        }

        @Override
        public List<DataType> stateTypes() {
            return List.of(argument.bare().withNullable(true), DataType.INT64);
        }

        @Override
        public List<Vector> states(int from, int count, Scratch scratch) {
            return List.of(values(from, count), ties(from, count));
        }

        @Override
        public void addStates(int[] groups, List<Vector> states, int rows, Scratch scratch) {
            addWhere(null, groups, states, rows, scratch);
        }

        @Override
        public Vector finish(int from, int count, Scratch scratch) {
            return givesTies ? ties(from, count) : values(from, count);
        }

        private Vector ties(int from, int count) {
            return new LongVector(Arrays.copyOfRange(ties, from, from + count), count);
        }

        private Vector values(int from, int count) {
            VectorBuilder values = new VectorBuilder(stateTypes().getFirst(), count);
            for (int group = from; group < from + count; group++) {
                if (!seen[group]) {
                    values.appendNull();
                    continue;
                }
                switch (lane) {
                    case LONG -> values.appendLong(highs[group] ^ flip);
                    case DOUBLE ->
                            values.appendDouble(Double.longBitsToDouble(ordered(lows[group])));
                    case WIDE -> values.appendWide(highs[group], lows[group] ^ Long.MIN_VALUE);
                    default -> values.appendBytes(strings[group], 0, strings[group].length);
                }
            }
            return values.build();
        }

        @Override
        public long byteSize() {
            return 25L * seen.length + stringBytes;
        }
    }
}
