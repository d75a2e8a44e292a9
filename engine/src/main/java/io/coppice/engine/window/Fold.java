package io.coppice.engine.window;

import io.coppice.core.aggregate.Accumulator;
import io.coppice.core.aggregate.BoundAggregate;
import io.coppice.core.expression.Blend;
import io.coppice.core.sort.SortOrder;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Lane;
import io.coppice.core.vector.BitVector;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.DoubleVector;
import io.coppice.core.vector.Extremes;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.Vectors;
import io.coppice.core.vector.WideVector;
import io.coppice.sql.plan.WindowCall;
import java.util.Arrays;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/// `count`, `sum`, `avg`, `min` and `max` of numbers over frames, in constant time for each row.
///
/// Each row becomes one `long`, and the frames' values are combined from those. Nothing is ever
/// subtracted from a sum of floats, so an infinity or a huge value leaves no trace in later frames.
final class Fold {
    private static final int EXACT_FLOAT_BITS = 53;
    private static final int EXACT_LONG_BITS = 62;
    private static final int MOST_EXACT_POWER = 15;
    private static final Set<String> NAMES = Set.of("count", "sum", "avg", "min", "max");

    private final WindowCall call;
    private final BoundAggregate function;
    private final DataType type;
    private final String name;
    private final boolean extreme;
    private final boolean floats;
    // XOR with this makes the wanted extreme the greatest of signed numbers.
    private final long mask;

    /// For each row, its value and how many rows it counts for.
    ///
    /// @param bits what a sum's values need, as [Extremes#bits] counts
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Items(long[] values, long[] counts, int bits) {}

    /// Some items combined.
    record Total(long value, long count, int bits) {}

    private Fold(WindowCall call, BoundAggregate function) {
        this.call = call;
        this.function = function;
        name = function.name();
        type = name.equals("count") ? DataType.INT64 : call.arguments().getFirst().type();
        extreme = name.equals("min") || name.equals("max");
        floats = type.isFloat();
        mask = (type.ordersUnsigned() ? Long.MIN_VALUE : 0) ^ (name.equals("min") ? -1 : 0);
    }

    /// The call as a fold, if it is one.
    static @Nullable Fold of(WindowCall call) {
        if (!(call.function() instanceof WindowCall.Aggregated(BoundAggregate function))
                || !NAMES.contains(function.name())) {
            return null;
        }
        Fold fold = new Fold(call, function);
        Lane lane = fold.type.lane();
        return lane == Lane.LONG
                        || lane == Lane.DOUBLE
                        || (lane == Lane.WIDE && fold.type.isDecimal() && !fold.extreme)
                ? fold
                : null;
    }

    /// Whether it gives the aggregate's own results, for frames of so many values of so many bits.
    boolean isExact(int bits, long rows) {
        int rowBits = Long.SIZE - Long.numberOfLeadingZeros(rows);
        return (name.equals("avg") && type.isDecimal())
                ? bits + rowBits < EXACT_FLOAT_BITS
                        && type.scale() <= MOST_EXACT_POWER
                        && (double) rows * Math.pow(10, type.scale())
                                < (double) (1L << EXACT_FLOAT_BITS)
                : bits + rowBits <= EXACT_LONG_BITS;
    }

    long combine(long a, long b) {
        return extreme
                ? Math.max(a, b)
                : floats
                        ? Double.doubleToRawLongBits(
                                Double.longBitsToDouble(a) + Double.longBitsToDouble(b))
                        : a + b;
    }

    private long nothing() {
        return extreme ? Long.MIN_VALUE : 0;
    }

    Items items(WindowRows rows) {
        Scratch scratch = rows.scratch;
        long[] counts =
                new BitVector(rows.counted(call, call.arguments()), rows.count).longs(scratch);
        if (name.equals("count")) {
            return new Items(Arrays.copyOf(counts, rows.count), counts, 0);
        }
        Vector argument = rows.column(call.arguments().getFirst()).flat(scratch);
        long[] given =
                switch (argument) {
                    case DoubleVector doubles -> words(doubles.values(), rows.count, scratch);
                    case WideVector wide -> wide.low();
                    default -> argument.longs(scratch);
                };
        long[] values = scratch.longs(rows.count);
        long flip = extreme ? mask : 0;
        long nothing = nothing();
        for (int row = 0; row < rows.count; row++) {
            values[row] = ((given[row] ^ flip ^ nothing) & -counts[row]) ^ nothing;
        }
        return new Items(
                values,
                counts,
                extreme || floats
                        ? 0
                        : Extremes.bits(type, Vectors.withoutNulls(argument, scratch), scratch));
    }

    /// The floats' bits, and for an extreme numbers of their order, in which NaN loses to all.
    private long[] words(double[] values, int count, Scratch scratch) {
        long[] words = scratch.longs(count);
        for (int row = 0; row < count; row++) {
            long bits = Double.doubleToRawLongBits(values[row]);
            words[row] =
                    !extreme
                            ? bits
                            : Double.isNaN(values[row])
                                    ? Long.MIN_VALUE ^ mask
                                    : SortOrder.ordered(bits);
        }
        return words;
    }

    Total total(Items items, int from, int to) {
        long value = nothing();
        long count = 0;
        for (int row = from; row < to; row++) {
            value = combine(value, items.values[row]);
            count += items.counts[row];
        }
        return new Total(value, count, items.bits);
    }

    Vector overFrames(Items items, WindowRows rows) {
        Scratch scratch = rows.scratch;
        int[] starts = rows.edges(call.frame().start(), false);
        int[] ends = rows.edges(call.frame().end(), true);
        long[] before = scratch.longs(rows.count + 1);
        before[0] = 0;
        for (int row = 0; row < rows.count; row++) {
            before[row + 1] = before[row] + items.counts[row];
        }
        long[] counts = scratch.longs(rows.count);
        long[] filled = scratch.clearBits(rows.count);
        for (int row = 0; row < rows.count; row++) {
            counts[row] = Math.max(0, before[ends[row]] - before[starts[row]]);
            filled[row >>> 6] |= (-counts[row] >>> 63) << row;
        }
        if (name.equals("count")) {
            return new LongVector(counts, rows.count);
        }
        Vector results =
                results(
                        slide(items.values, starts, ends, rows.count, scratch),
                        counts,
                        rows.count,
                        scratch);
        if (Bits.count(filled, rows.count) == rows.count) {
            return results;
        }
        Accumulator empty = function.newAccumulator();
        empty.grow(1);
        Blend blend = new Blend(function.type(), rows.count, scratch);
        blend.add(results, filled);
        blend.add(
                Vectors.repeat(empty.finish(0, 1, scratch).flat(scratch), rows.count, scratch),
                Bits.not(filled, rows.count, scratch));
        return blend.build();
    }

    /// Keeps a frame in two parts. For the rows before `middle` it knows each suffix, and for those
    /// from there on a running value. When the frame has left the first part, all of it becomes
    /// that.
    private long[] slide(long[] values, int[] starts, int[] ends, int count, Scratch scratch) {
        long[] results = scratch.longs(count);
        long[] suffixes = scratch.longs(count + 1);
        long running = nothing();
        int first = 0;
        int middle = 0;
        int last = 0;
        suffixes[0] = nothing();
        for (int row = 0; row < count; row++) {
            int start = starts[row];
            int end = Math.max(start, ends[row]);
            if (start > middle || start < first || end < last) {
                suffixes[end] = nothing();
                for (int i = end - 1; i >= start; i--) {
                    suffixes[i] = combine(values[i], suffixes[i + 1]);
                }
                running = nothing();
                first = start;
                middle = end;
                last = end;
            }
            while (last < end) {
                running = combine(running, values[last++]);
            }
            results[row] = combine(suffixes[start], running);
        }
        return results;
    }

    private Vector results(long[] values, long[] counts, int count, Scratch scratch) {
        if (function.type().lane() == Lane.DOUBLE) {
            double[] results = scratch.doubles(count);
            double unit =
                    name.equals("avg") ? Math.pow(10, type.isDecimal() ? type.scale() : 0) : 0;
            for (int row = 0; row < count; row++) {
                long value = values[row];
                double result =
                        extreme
                                ? (value == Long.MIN_VALUE
                                        ? Double.NaN
                                        : Double.longBitsToDouble(SortOrder.ordered(value ^ mask)))
                                : floats ? Double.longBitsToDouble(value) : (double) value;
                results[row] = unit == 0 ? result : result / (unit * (double) counts[row]);
            }
            return new DoubleVector(results, count);
        }
        for (int row = 0; extreme && row < count; row++) {
            values[row] ^= mask;
        }
        return function.type().lane() == Lane.WIDE
                ? WideVector.ofLongs(values, count, scratch)
                : new LongVector(values, count);
    }
}
