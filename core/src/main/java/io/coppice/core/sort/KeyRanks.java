package io.coppice.core.sort;

import static java.util.Objects.requireNonNull;

import io.coppice.core.simd.SimdKernels;
import io.coppice.core.text.Words;
import io.coppice.core.type.Lane;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.DictionaryVector;
import io.coppice.core.vector.DoubleVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Mixture;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.Vectors;
import io.coppice.core.vector.WideVector;
import java.util.Arrays;

/// Turns a sort key into unsigned 64-bit ranks, a step at a time. Rows order as their ranks do, and
/// those that tie in one step may differ in the next.
///
/// | step | ranks |
/// |---|---|
/// | [#NULLS] | whether the row is NULL |
/// | 0 | a number, the high half of a wide one, or a string's first seven bytes |
/// | later | the low half, or the seven bytes from that place on |
public final class KeyRanks {
    static final int NULLS = -1;
    static final int STRING_STEP = 7;

    private KeyRanks() {}

    /// Ranks that never contradict the order: a row with a lower rank comes earlier, and a tie says
    /// nothing. Arrays and tuples all tie.
    public static long[] leading(SortOrder order, Vector key, Scratch scratch) {
        int count = key.size();
        long[] ranks = scratch.longs(count);
        if (!has(order)) {
            Arrays.fill(ranks, 0, count, 0);
            return ranks;
        }
        if (key instanceof DictionaryVector coded) {
            rank(coded.dictionary(), order, 0, coded.codes(), 0, count, ranks);
        } else {
            rank(key.flat(scratch), order, 0, Vectors.sequence(0, count, scratch), 0, count, ranks);
        }
        long[] validity = key.validity();
        long ofNull = order.nullsFirst() ? 0 : -1;
        for (int row = 0; validity != null && row < count; row++) {
            ranks[row] = ((ranks[row] ^ ofNull) & -(validity[row >>> 6] >>> row & 1)) ^ ofNull;
        }
        return ranks;
    }

    /// A bit for each row that does not come after the first row of `bar`, and maybe for others
    /// with its leading rank.
    public static long[] upTo(SortOrder order, Vector key, Vector bar, Scratch scratch) {
        long[] bits = scratch.longs(Bits.words(key.size()));
        if (key instanceof BytesVector strings && key.validity() == null && !bar.isNull(0)) {
            return stringsUpTo(order, strings, (BytesVector) bar, scratch);
        }
        long most = leading(order, bar, scratch)[0];
        if (key instanceof LongVector longs && key.validity() == null) {
            long best = order.rankMask();
            SimdKernels.current()
                    .selectRange(
                            longs.values(),
                            key.size(),
                            order.descending() ? most ^ best : best,
                            most,
                            bits);
        } else {
            SimdKernels.current()
                    .selectRange(leading(order, key, scratch), key.size(), 0, most, bits);
        }
        return bits;
    }

    /// Strings often begin alike, so these are compared whole, and the kinds of a [Mixture] apart.
    private static long[] stringsUpTo(
            SortOrder order, BytesVector strings, BytesVector bar, Scratch scratch) {
        long[] bits = scratch.clearBits(strings.size());
        Mixture mixture = Mixture.of(strings);
        if (mixture == null) {
            markUpTo(
                    order,
                    strings,
                    Vectors.sequence(0, strings.size(), scratch),
                    strings.size(),
                    bar,
                    bits,
                    0);
            return bits;
        }
        int coded = mixture.coded().size();
        markUpTo(
                order,
                (BytesVector) mixture.coded().dictionary(),
                mixture.coded().codes(),
                coded,
                bar,
                bits,
                0);
        markUpTo(
                order,
                mixture.own(),
                Vectors.sequence(0, strings.size() - coded, scratch),
                strings.size() - coded,
                bar,
                bits,
                coded);
        return requireNonNull(Bits.gather(bits, mixture.places(scratch), strings.size(), scratch));
    }

    private static void markUpTo(
            SortOrder order,
            BytesVector strings,
            int[] rows,
            int count,
            BytesVector bar,
            long[] bits,
            int first) {
        byte[] bytes = strings.bytes();
        int[] offsets = strings.offsets();
        byte[] last = bar.bytes();
        int sign = order.descending() ? -1 : 1;
        for (int i = 0; i < count; i++) {
            int comparison =
                    sign
                            * Arrays.compareUnsigned(
                                    bytes,
                                    offsets[rows[i]],
                                    offsets[rows[i] + 1],
                                    last,
                                    0,
                                    bar.length(0));
            bits[(first + i) >>> 6] |= (long) ((comparison - 1) >>> 31) << (first + i);
        }
    }

    /// Whether rows of two vectors tie exactly if their leading ranks do.
    static boolean isWhole(SortOrder order, Vector a, Vector b) {
        return (order.type().lane() == Lane.LONG || order.type().lane() == Lane.DOUBLE)
                && a.validity() == null
                && b.validity() == null;
    }

    /// Whether the key's type has ranks.
    static boolean has(SortOrder order) {
        return order.type().lane() != Lane.LIST && order.type().lane() != Lane.TUPLE;
    }

    /// The step after this one, if any row continues.
    static int next(int step) {
        return step == NULLS ? 0 : step + STRING_STEP;
    }

    /// Whether rows that tie with this one so far may still differ in the same key.
    static boolean continues(Vector key, int row, int step) {
        if (step == NULLS) {
            return !key.isNull(row);
        }
        return key instanceof BytesVector strings
                ? strings.length(row) > step + STRING_STEP
                : key instanceof WideVector && step == 0;
    }

    /// Writes the rank of `rows[i]` to `ranks[i]`, for `i` from `from` up to `to`. The key is flat.
    static void rank(
            Vector key, SortOrder order, int step, int[] rows, int from, int to, long[] ranks) {
        long direction = order.descending() ? -1 : 0;
        if (step == NULLS) {
            for (int i = from; i < to; i++) {
                ranks[i] = key.isNull(rows[i]) == order.nullsFirst() ? 0 : 1;
            }
        } else if (key instanceof LongVector longs) {
            ofLongs(longs.values(), order.rankMask(), rows, from, to, ranks);
        } else if (key instanceof WideVector wide) {
            ofLongs(
                    step == 0 ? wide.high() : wide.low(),
                    step == 0 ? order.rankMask() : direction,
                    rows,
                    from,
                    to,
                    ranks);
        } else if (key instanceof DoubleVector doubles) {
            ofDoubles(doubles.values(), order, rows, from, to, ranks);
        } else {
            ofStrings((BytesVector) key, step, direction, rows, from, to, ranks);
        }
    }

    private static void ofLongs(
            long[] values, long mask, int[] rows, int from, int to, long[] ranks) {
        for (int i = from; i < to; i++) {
            ranks[i] = values[rows[i]] ^ mask;
        }
    }

    private static void ofDoubles(
            double[] values, SortOrder order, int[] rows, int from, int to, long[] ranks) {
        for (int i = from; i < to; i++) {
            ranks[i] = order.rank(values[rows[i]]);
        }
    }

    /// Seven bytes, and then how many remain (8 for more), which puts a string ahead of its
    /// extensions.
    private static void ofStrings(
            BytesVector strings,
            int skipped,
            long direction,
            int[] rows,
            int from,
            int to,
            long[] ranks) {
        byte[] bytes = strings.bytes();
        int[] offsets = strings.offsets();
        for (int i = from; i < to; i++) {
            int start = offsets[rows[i]] + skipped;
            int remaining = Math.max(0, offsets[rows[i] + 1] - start);
            long word = Words.getPartial(bytes, start, Math.min(remaining, STRING_STEP));
            ranks[i] = (Long.reverseBytes(word) | Math.min(remaining, STRING_STEP + 1)) ^ direction;
        }
    }
}
