package io.coppice.core.aggregate;

import io.coppice.core.sort.SortOrder;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Lane;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// `quantile` and `quantiles`. A group's first values are kept as they are, and it gets a
/// [Histogram] only when it has more than that would keep exactly. Integers and floats count as
/// floats, whose buckets are narrow near zero; times and decimals keep their type.
final class QuantileSketches implements Accumulator {
    private static final DataType BUCKETS = DataType.array(DataType.INT64);
    private static final long MOST_IN_A_BUCKET = 1L << 48;

    private final DataType type;
    private final boolean floats;
    private final Levels levels;

    /// If it gives the value at the nearest rank and does not interpolate, the type for a number.
    private final @Nullable DataType nearest;

    private final GroupedLongs firstValues = new GroupedLongs();
    private @Nullable Histogram[] histograms = {};

    /// The groups whose histograms have taken in their first values.
    private final BitSet united = new BitSet();

    private long heldBytes;

    private QuantileSketches(DataType type, Levels levels, @Nullable DataType nearest) {
        this.nearest = nearest;
        this.type = type;
        this.floats = type.isInteger() || type.isFloat();
        this.levels = levels;
    }

    static Recipe of(AggregateCallSite call, Levels levels) {
        return of(call, levels, null);
    }

    static Recipe of(AggregateCallSite call, Levels levels, @Nullable DataType nearest) {
        DataType type = call.numberOrTime();
        if (type.lane() == Lane.WIDE) {
            return CollectedValues.quantile(call, levels, nearest == null);
        }
        return new Recipe(
                new QuantileSketches(type, levels, nearest).resultType(),
                Summary.Need.ROWS_THEMSELVES,
                true,
                () -> new QuantileSketches(type, levels, nearest));
    }

    private DataType valueType() {
        return !floats ? type : nearest != null ? nearest : DataType.FLOAT64;
    }

    private DataType resultType() {
        return levels.resultType(valueType());
    }

    @Override
    public void grow(int groups) {
        firstValues.grow(groups);
        if (groups > histograms.length) {
            histograms = Arrays.copyOf(histograms, States.capacity(histograms.length, groups));
        }
    }

    @Override
    public void add(int[] groups, Vector[] arguments, int rows, Scratch scratch) {
        if (!floats) {
            long[] values = arguments[0].longs(scratch);
            for (int i = 0; i < rows; i++) {
                add(groups[i], values[i]);
            }
            return;
        }
        double[] values = AsFloats.of(type, arguments[0], scratch);
        for (int i = 0; i < rows; i++) {
            if (!Double.isNaN(values[i])) {
                add(groups[i], SortOrder.ordered(Double.doubleToRawLongBits(values[i])));
            }
        }
    }

    private void add(int group, long value) {
        if (histograms[group] == null && firstValues.count(group) < Histogram.MOST_BUCKETS) {
            firstValues.add(group, value);
        } else {
            Histogram histogram = histogram(group);
            heldBytes -= histogram.byteSize();
            histogram.add(value);
            heldBytes += histogram.byteSize();
        }
    }

    private Histogram histogram(int group) {
        Histogram histogram = histograms[group];
        if (histogram == null) {
            histogram = new Histogram();
            histograms[group] = histogram;
            heldBytes += histogram.byteSize();
        }
        return histogram;
    }

    private void addBuckets(int group, long[] buckets) {
        if (Histogram.areFewValues(buckets)) {
            for (int at = 0; at < buckets.length; at += Histogram.WIDTH) {
                for (long left = buckets[at + 2]; left > 0; left--) {
                    add(group, buckets[at]);
                }
            }
        } else {
            Histogram histogram = histogram(group);
            heldBytes -= histogram.byteSize();
            histogram.addBuckets(buckets);
            heldBytes += histogram.byteSize();
        }
    }

    /// The histogram of all the group's values, if it has one.
    private @Nullable Histogram whole(int group, long[] arranged) {
        Histogram histogram = histograms[group];
        if (histogram != null && !united.get(group)) {
            united.set(group);
            for (int i = firstValues.start(group); i < firstValues.start(group + 1); i++) {
                add(group, arranged[i]);
            }
        }
        return histogram;
    }

    @Override
    public void merge(Accumulator other, int[] targets, int count) {
        QuantileSketches sketches = (QuantileSketches) other;
        long[] arranged = sketches.firstValues.arranged();
        for (int group = 0; group < count; group++) {
            Histogram histogram = sketches.whole(group, arranged);
            if (histogram != null) {
                addBuckets(targets[group], histogram.buckets());
                continue;
            }
            for (int i = sketches.firstValues.start(group);
                    i < sketches.firstValues.start(group + 1);
                    i++) {
                add(targets[group], arranged[i]);
            }
        }
    }

    /// For each bucket: how far it starts past the end of the one before (or past 0), its width,
    /// and its count.
    @Override
    public List<DataType> stateTypes() {
        return List.of(BUCKETS);
    }

    @Override
    public List<Vector> states(int from, int count, Scratch scratch) {
        VectorBuilder states = new VectorBuilder(BUCKETS, count, scratch);
        long[] arranged = firstValues.arranged();
        for (int group = from; group < from + count; group++) {
            Histogram histogram = whole(group, arranged);
            long[] buckets =
                    histogram != null
                            ? histogram.buckets()
                            : Histogram.bucketsOf(
                                    arranged,
                                    firstValues.start(group),
                                    firstValues.start(group + 1));
            for (int at = 0; at < buckets.length; at += Histogram.WIDTH) {
                states.child(0).appendLong(buckets[at] - (at == 0 ? 0 : buckets[at - 2]));
                states.child(0).appendLong(buckets[at + 1] - buckets[at]);
                states.child(0).appendLong(buckets[at + 2]);
            }
            states.endRow();
        }
        return List.of(states.build());
    }

    @Override
    public void addStates(int[] groups, List<Vector> states, int rows, Scratch scratch) {
        ListVector lists = states.getFirst().asList(scratch);
        long[] numbers = lists.elements().longs(scratch);
        for (int row = 0; row < rows; row++) {
            long[] buckets =
                    Arrays.copyOfRange(numbers, lists.offsets()[row], lists.offsets()[row + 1]);
            boolean valid = buckets.length % Histogram.WIDTH == 0;
            for (int at = 0; valid && at < buckets.length; at += Histogram.WIDTH) {
                buckets[at] += at == 0 ? 0 : buckets[at - 2];
                buckets[at + 1] += buckets[at];
                valid =
                        (at == 0 || buckets[at] > buckets[at - 2])
                                && buckets[at + 1] >= buckets[at]
                                && buckets[at + 2] > 0
                                && buckets[at + 2] <= MOST_IN_A_BUCKET;
            }
            if (!valid) {
                throw StateCodec.malformed("they hold no histogram");
            }
            addBuckets(groups[row], buckets);
        }
    }

    @Override
    public Vector finish(int from, int count, Scratch scratch) {
        long[] arranged = firstValues.arranged();
        return levels.results(
                valueType(),
                from,
                count,
                scratch,
                (group, level, out) -> append(group, arranged, level, out));
    }

    private void append(int group, long[] arranged, double level, VectorBuilder out) {
        Histogram histogram = whole(group, arranged);
        long count = histogram == null ? firstValues.count(group) : histogram.count();
        if (count <= 0) {
            Levels.appendNothing(out);
            return;
        }
        double place =
                nearest != null
                        ? Math.max(0, Math.ceil(level * (double) count) - 1)
                        : level * (double) (count - 1);
        double weight = place - Math.floor(place);
        int start = firstValues.start(group);
        int end = firstValues.start(group + 1);
        long lower =
                histogram == null
                        ? Selection.select(arranged, start, end, start + (int) place)
                        : histogram.at((long) place);
        long upper =
                weight == 0
                        ? lower
                        : histogram == null
                                ? Selection.select(
                                        arranged,
                                        start + (int) place + 1,
                                        end,
                                        start + (int) place + 1)
                                : histogram.at((long) place + 1);
        if (floats && nearest != null) {
            Quantiles.append(asFloat(lower), out);
        } else if (floats) {
            out.appendDouble(
                    lower == upper
                            ? asFloat(lower)
                            : asFloat(lower) * (1 - weight) + asFloat(upper) * weight);
        } else {
            out.appendLong(lower + (long) ((double) (upper - lower) * weight));
        }
    }

    private static double asFloat(long ordered) {
        return Double.longBitsToDouble(SortOrder.ordered(ordered));
    }

    @Override
    public long byteSize() {
        return heldBytes + firstValues.byteSize() + 4L * histograms.length;
    }
}
