package io.coppice.storage.encoding;

import io.coppice.core.vector.Scratch;
import io.coppice.storage.file.ByteSink;
import java.util.Arrays;

/// Writes a run for a part, where a closer look pays. Beside [IntegerEncoder]'s encodings it has
/// three that narrow the values first. A sample proposes them, and all values must then agree.
///
/// ```
/// SCALED   base (number), factor (count), (value - base) / factor as a run
/// PATCHED  the values without outliers as a run, outliers (count), their rows and values as runs
/// INDEXED  entries (count), those distinct values as a run, each value's place among them as a run
/// ```
final class DenseIntegers {
    private static final int FEWEST_VALUES = 512;
    private static final int SAMPLES = 128;
    private static final int[] SAMPLED_OUTLIERS = {0, 2, 6, 16};
    private static final int ROW_BITS = 10;

    // Each of them costs the reader another pass, which a bit or two does not pay for.
    private static final int LEAST_SAVED_BITS = 3;

    private DenseIntegers() {}

    static Encoding write(long[] values, int count, ByteSink sink, Scratch scratch) {
        int mark = scratch.mark();
        Encoding encoding = write(values, count, true, sink, scratch);
        scratch.release(mark);
        return encoding;
    }

    private static Encoding write(
            long[] values, int count, boolean mayScale, ByteSink sink, Scratch scratch) {
        IntegerEncoder.Choice usual = IntegerEncoder.choose(values, count, 0, scratch);
        double budget =
                Math.min(
                        IntegerEncoder.REQUIRED_SAVING * usual.bits() / count,
                        usual.bits() / count - LEAST_SAVED_BITS);
        if (count >= FEWEST_VALUES && budget > 0) {
            long[] sample = sample(values, count);
            if (mayScale && writeScaled(values, count, usual, sample, sink, scratch)) {
                return Encoding.SCALED;
            }
            Arrays.sort(sample);
            int width = IntegerEncoder.width(usual.max() - usual.min());
            Window window = Window.best(sample, width);
            if (writeIndexed(
                    values,
                    count,
                    width,
                    sample,
                    Math.min(budget, window.bits - 1),
                    sink,
                    scratch)) {
                return Encoding.INDEXED;
            }
            if (window.bits < budget
                    && writePatched(values, count, width, window, budget, sink, scratch)) {
                return Encoding.PATCHED;
            }
        }
        return IntegerEncoder.write(values, count, usual, 0, sink, scratch);
    }

    /// One value from each of some equal stretches, at places that no period falls in with.
    private static long[] sample(long[] values, int count) {
        long[] sample = new long[SAMPLES];
        int step = count / SAMPLES;
        for (int i = 0; i < SAMPLES; i++) {
            sample[i] =
                    values[i * step + (int) (((i * 0x9E37_79B9L & 0xFFFF_FFFFL) * step) >>> 32)];
        }
        return sample;
    }

    /// Whole seconds in microseconds, and whole amounts in cents, share a factor.
    private static boolean writeScaled(
            long[] values,
            int count,
            IntegerEncoder.Choice usual,
            long[] sample,
            ByteSink sink,
            Scratch scratch) {
        long base = usual.min();
        long span = usual.max() - base;
        long factor = span;
        for (int i = 0; i < sample.length && factor >= 1 << LEAST_SAVED_BITS; i++) {
            factor = gcd(sample[i] - base, factor);
        }
        while (factor >= 1 << LEAST_SAVED_BITS) {
            long[] quotients = scratch.longs(count);
            int odd = divide(values, count, base, span, factor, quotients);
            if (odd == count) {
                Encoding.SCALED.write(sink);
                sink.writeNumber(base);
                sink.writeCount(factor);
                write(quotients, count, false, sink, scratch);
                return true;
            }
            factor = gcd(values[odd] - base, factor);
        }
        return false;
    }

    private static long gcd(long one, long other) {
        return other == 0 ? one : gcd(other, one % other);
    }

    /// Returns the first row that the factor does not divide, or `count`.
    private static int divide(
            long[] values, int count, long base, long span, long factor, long[] quotients) {
        // Times the inverse of the factor's odd part, and rotated, a multiple gives its quotient.
        // That maps one to one, so any other number gives something above all quotients.
        int twos = Long.numberOfTrailingZeros(factor);
        long inverse = factor >>> twos;
        for (int round = 0; round < 5; round++) {
            inverse *= 2 - (factor >>> twos) * inverse;
        }
        long greatest = span / factor;
        for (int i = 0; i < count; i++) {
            long quotient = Long.rotateRight((values[i] - base) * inverse, twos);
            if (Long.compareUnsigned(quotient, greatest) > 0) {
                return i;
            }
            quotients[i] = quotient;
        }
        return count;
    }

    /// The range that holds most of a sample in the fewest bits a value, outliers included.
    private record Window(long low, long high, double bits) {
        static Window best(long[] sorted, int width) {
            Window best = new Window(0, 0, Double.POSITIVE_INFINITY);
            for (int outliers : SAMPLED_OUTLIERS) {
                for (int below = 0; below <= outliers; below++) {
                    long low = sorted[below];
                    long high = sorted[sorted.length - 1 - (outliers - below)];
                    double bits =
                            IntegerEncoder.width(high - low)
                                    + (outliers + 1.0) * (width + ROW_BITS) / sorted.length;
                    best = bits < best.bits ? new Window(low, high, bits) : best;
                }
            }
            return best;
        }
    }

    private static boolean writePatched(
            long[] values,
            int count,
            int width,
            Window window,
            double budget,
            ByteSink sink,
            Scratch scratch) {
        int narrow = IntegerEncoder.width(window.high - window.low);
        long span = (1L << narrow) - 1;
        // The room that the bits leave goes to both sides, where the sample missed the last few.
        long start = window.low - (span - (window.high - window.low)) / 2;
        long[] inside = scratch.longs(count);
        long[] rows = scratch.longs(count);
        long[] outliers = scratch.longs(count);
        int found = 0;
        for (int i = 0; i < count; i++) {
            inside[i] = values[i];
            if (Long.compareUnsigned(values[i] - start, span) > 0) {
                inside[i] = window.low;
                rows[found] = i;
                outliers[found++] = values[i];
            }
        }
        if (narrow + (double) found * (width + ROW_BITS) / count >= budget) {
            return false;
        }
        Encoding.PATCHED.write(sink);
        IntegerEncoder.write(inside, count, sink, scratch);
        sink.writeCount(found);
        IntegerEncoder.write(rows, found, sink, scratch);
        IntegerEncoder.write(outliers, found, sink, scratch);
        return true;
    }

    private static boolean writeIndexed(
            long[] values,
            int count,
            int width,
            long[] sorted,
            double budget,
            ByteSink sink,
            Scratch scratch) {
        int most = Integer.highestOneBit(count / 2);
        while (most > 1
                && IntegerEncoder.width(most - 1) + (double) most * width / count >= budget) {
            most /= 2;
        }
        if (most < 2 || estimateDistinct(sorted) > most) {
            return false;
        }
        int slotCount = 8 * most;
        int shift = Long.numberOfLeadingZeros(slotCount - 1L);
        int[] slots = scratch.ints(slotCount);
        Arrays.fill(slots, 0, slotCount, -1);
        long[] entries = scratch.longs(most);
        long[] codes = scratch.longs(count);
        int size = 0;
        // Values that were made to collide use these up, and are then stored another way.
        int probesLeft = 4 * count;
        for (int i = 0; i < count; i++) {
            long value = values[i];
            int slot = (int) (((value ^ value >>> 29) * 0x9E37_79B9_7F4A_7C15L) >>> shift);
            while (slots[slot] >= 0 && entries[slots[slot]] != value) {
                slot = (slot + 1) & (slotCount - 1);
                probesLeft--;
            }
            if (probesLeft < 0 || (slots[slot] < 0 && size == most)) {
                return false;
            }
            if (slots[slot] < 0) {
                entries[size] = value;
                slots[slot] = size++;
            }
            codes[i] = slots[slot];
        }
        Encoding.INDEXED.write(sink);
        sink.writeCount(size);
        IntegerEncoder.write(entries, size, sink, scratch);
        IntegerEncoder.write(codes, count, sink, scratch);
        return true;
    }

    private static double estimateDistinct(long[] sorted) {
        int[] seen = new int[4];
        for (int start = 0, end = 0; start < sorted.length; start = end) {
            while (end < sorted.length && sorted[end] == sorted[start]) {
                end++;
            }
            seen[Math.min(end - start, 3)]++;
        }
        return seen[1] + seen[2] + seen[3] + Repeats.unseen(seen[1], seen[2]);
    }
}
