package io.coppice.core.function.comparison;

import io.coppice.core.bounds.Bounds;
import io.coppice.core.bounds.Probe;
import io.coppice.core.bounds.Range;
import io.coppice.core.bounds.Ranges;
import io.coppice.core.bounds.Truths;
import io.coppice.core.expression.Kernel;
import io.coppice.core.expression.RangeTest;
import io.coppice.core.function.kernel.RowKernels;
import io.coppice.core.function.kernel.Rules;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.BitVector;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Members;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import java.util.Arrays;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/// A constant set in the long lane. Rows are tested against a bitmap where it is dense, else
/// against a hash table; zones by binary search.
final class LongSet implements Kernel {
    private static final long ALWAYS_DENSE_SPAN = 1 << 20;
    private static final long MOST_DENSE_SPAN = Members.MAX_SPAN / 4;
    private static final long SPREAD = 0x9E37_79B9_7F4A_7C15L;

    /// Makes the type's order the signed one.
    private final long flip;

    private final LongVector values;

    /// The distinct values, flipped and in order.
    private final long[] sorted;

    private final long first;
    private final long span;
    private final @Nullable Members dense;

    /// The hash table, whose free slots hold `first`. It is empty if the set is dense.
    private final long[] table;

    /// A Bloom filter in front of the table, which is several times smaller and is tested without a
    /// branch.
    private final long[] filter;

    LongSet(long[] items, int count, boolean unsigned) {
        flip = unsigned ? Long.MIN_VALUE : 0;
        Range.Longs hull =
                count == 0
                        ? new Range.Longs(0, 0)
                        : (Range.Longs)
                                Ranges.hull(
                                        unsigned ? DataType.UINT64 : DataType.INT64,
                                        new LongVector(items, count));
        first = hull.min();
        span = hull.max() - first;
        if (span >= 0 && span < Math.clamp(1024L * count, ALWAYS_DENSE_SPAN, MOST_DENSE_SPAN)) {
            table = new long[0];
            filter = table;
            long[] bitmap = new long[Bits.words((int) span + 2)];
            for (int i = 0; i < count; i++) {
                Bits.set(bitmap, (int) (items[i] - first));
            }
            dense = new Members(first, bitmap, (int) span + 1);
            int[] positions = new int[count];
            sorted = new long[Bits.positions(bitmap, (int) span + 1, positions)];
            Arrays.setAll(sorted, i -> (first + positions[i]) ^ flip);
        } else {
            dense = null;
            table = new long[Integer.highestOneBit(count) * 4];
            Arrays.fill(table, first);
            filter = new long[Math.max(2, Integer.highestOneBit(count) / 4)];
            for (int i = 0; i < count; i++) {
                table[slot(items[i])] = items[i];
                filter[filterWord(items[i] * SPREAD)] |= filterBits(items[i] * SPREAD);
            }
            sorted =
                    LongStream.concat(
                                    LongStream.of(first),
                                    Arrays.stream(table).filter(value -> value != first))
                            .map(value -> value ^ flip)
                            .sorted()
                            .toArray();
        }
        values =
                LongVector.of(
                        unsigned
                                ? Arrays.stream(sorted).map(value -> value ^ flip).toArray()
                                : sorted);
    }

    private int slot(long value) {
        int slot = (int) ((value * SPREAD) >>> Long.numberOfLeadingZeros(table.length - 1L));
        while (table[slot] != value && table[slot] != first) {
            slot = (slot + 1) & (table.length - 1);
        }
        return slot;
    }

    LongVector values() {
        return values;
    }

    /// The set as one range, if it has no gap.
    @Nullable RangeTest asRange() {
        return span == sorted.length - 1 ? new RangeTest(0, first, first + span, false) : null;
    }

    @Override
    public Vector apply(Vector[] arguments, int rows, Scratch scratch) {
        long[] tested = arguments[0].longs(scratch);
        return dense == null
                ? lookUp(tested, rows, scratch)
                : new BitVector(dense.select(tested, rows, scratch), rows);
    }

    private int filterWord(long hash) {
        return (int) (hash >>> Long.numberOfLeadingZeros(filter.length - 1L));
    }

    private static long filterBits(long hash) {
        long mixed = (hash ^ hash >>> 32) * SPREAD;
        return 1L << (mixed >>> 58) | 1L << (mixed >>> 52) | 1L << (mixed >>> 46);
    }

    private BitVector lookUp(long[] tested, int rows, Scratch scratch) {
        long[] bits =
                RowKernels.bits(
                                rows,
                                scratch,
                                row -> {
                                    long hash = tested[row] * SPREAD;
                                    return RowKernels.below(
                                            filterBits(hash) & ~filter[filterWord(hash)], 1);
                                })
                        .bits();
        int[] passed = scratch.ints(rows);
        int count = Bits.positions(bits, rows, passed);
        for (int i = 0; i < count; i++) {
            long value = tested[passed[i]];
            if (table[slot(value)] != value) {
                Bits.clear(bits, passed[i]);
            }
        }
        return new BitVector(bits, rows);
    }

    /// The set as a range with gaps, if it is dense.
    @Nullable RangeTest asMembers() {
        return dense == null ? null : new RangeTest(0, first, first + span, false, dense);
    }

    Bounds bounds(Bounds zone) {
        Range.Longs range = Rules.longs(zone);
        int lower = Arrays.binarySearch(sorted, range.min() ^ flip);
        int upper = Arrays.binarySearch(sorted, range.max() ^ flip);
        int from = lower < 0 ? ~lower : lower;
        int to = upper < 0 ? ~upper : upper + 1;
        boolean covered = to > from && range.max() - range.min() == to - from - 1;
        Probe probe = zone.probe();
        if (!covered && probe != null && to - from <= InList.MOST_PROBED) {
            while (from < to && !probe.mayEqual(values, from)) {
                from++;
            }
        }
        return Truths.of(from < to, !covered);
    }
}
