package io.coppice.storage.encoding;

import io.coppice.core.simd.PlainKernels;
import io.coppice.core.simd.SimdKernels;
import io.coppice.core.vector.Extremes;
import io.coppice.core.vector.Scratch;
import io.coppice.storage.file.ByteSink;
import java.util.Arrays;

/// Writes a run of `long`s, whose count the reader knows, in the encoding that suits it.
///
/// ```
/// CONSTANT  value (number)
/// LISTED    each value (number)
/// PACKED    base (number), width (u8), then value - base as packed data (see Kernels):
///           its low 32 bits, and where the width is over 32, the rest
/// DELTA     first value (number), then the differences as a run
/// RUNS      how many (count), their values as a run, their lengths as a run
/// ```
///
/// Arithmetic wraps, so any `long`s will do, unsigned ones too. [DenseIntegers] adds three
/// encodings on top of these.
public final class IntegerEncoder {
    private static final int MOST_LISTED = 8;
    private static final int MAX_NESTING = 2;
    private static final int NEIGHBOURS = 128;

    // Packed data is filtered in place and read at random, so another encoding must save this much
    // to win.
    static final double REQUIRED_SAVING = 0.7;

    private IntegerEncoder() {}

    public static Encoding write(long[] values, int count, ByteSink sink, Scratch scratch) {
        int mark = scratch.mark();
        Encoding encoding = write(values, count, 0, sink, scratch);
        scratch.release(mark);
        return encoding;
    }

    /// The differences between neighbouring offsets.
    static long[] lengths(int[] offsets, int count, Scratch scratch) {
        long[] lengths = scratch.longs(count);
        for (int i = 0; i < count; i++) {
            lengths[i] = (long) offsets[i + 1] - offsets[i];
        }
        return lengths;
    }

    /// What a look at all values tells.
    ///
    /// @param bits about what they take in `encoding`
    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    record Choice(Encoding encoding, double bits, long min, long max, int runs, long[] deltas) {}

    private static Encoding write(
            long[] values, int count, int depth, ByteSink sink, Scratch scratch) {
        return write(values, count, choose(values, count, depth, scratch), depth, sink, scratch);
    }

    static Choice choose(long[] values, int count, int depth, Scratch scratch) {
        long min = Extremes.min(values, count);
        long max = Extremes.max(values, count);
        int width = width(max - min);
        double packedBits = (double) count * width;
        if (min == max || count <= MOST_LISTED) {
            return new Choice(
                    min == max ? Encoding.CONSTANT : Encoding.LISTED,
                    packedBits,
                    min,
                    max,
                    0,
                    values);
        }
        if (depth < MAX_NESTING && !isScattered(values, count, width)) {
            long[] deltas = scratch.longs(count - 1);
            int runs = 1 + differences(values, count, deltas);
            int deltaWidth =
                    width(Extremes.max(deltas, count - 1) - Extremes.min(deltas, count - 1));
            double runBits =
                    (double) runs * (Math.min(width, deltaWidth) + width(count / runs) + 1);
            double deltaBits = (double) count * deltaWidth;
            double bits = Math.min(runBits, deltaBits);
            if (bits < REQUIRED_SAVING * packedBits) {
                return new Choice(
                        runBits < deltaBits ? Encoding.RUNS : Encoding.DELTA,
                        bits,
                        min,
                        max,
                        runs,
                        deltas);
            }
        }
        return new Choice(Encoding.PACKED, packedBits, min, max, 0, values);
    }

    /// Whether a few neighbours already differ too often for runs, and by too much for deltas.
    private static boolean isScattered(long[] values, int count, int width) {
        int step = count / NEIGHBOURS | 1;
        int pairs = 0;
        int changes = 0;
        long least = Long.MAX_VALUE;
        long most = Long.MIN_VALUE;
        for (int i = 1; i < count; i += step, pairs++) {
            long delta = values[i] - values[i - 1];
            changes += (int) ((delta | -delta) >>> 63);
            least = Math.min(least, delta);
            most = Math.max(most, delta);
        }
        return step > 1
                && width(most - least) >= REQUIRED_SAVING * width
                && (double) changes * (width + 2) >= 0.9 * pairs * width;
    }

    static Encoding write(
            long[] values, int count, Choice choice, int depth, ByteSink sink, Scratch scratch) {
        choice.encoding.write(sink);
        switch (choice.encoding) {
            case CONSTANT -> sink.writeNumber(choice.min);
            case LISTED -> {
                for (int i = 0; i < count; i++) {
                    sink.writeNumber(values[i]);
                }
            }
            case RUNS -> writeRuns(values, count, choice.runs, depth, sink, scratch);
            case DELTA -> {
                sink.writeNumber(values[0]);
                write(choice.deltas, count - 1, MAX_NESTING, sink, scratch);
            }
            default -> {
                int width = width(choice.max - choice.min);
                sink.writeNumber(choice.min);
                sink.writeByte(width);
                pack(values, count, choice.min, 0, Math.min(width, 32), sink, scratch);
                if (width > 32) {
                    pack(values, count, choice.min, 32, width - 32, sink, scratch);
                }
            }
        }
        return choice.encoding;
    }

    static int width(long span) {
        return 64 - Long.numberOfLeadingZeros(span);
    }

    /// Fills in the differences, and returns how many are not zero.
    private static int differences(long[] values, int count, long[] deltas) {
        long changes = 0;
        for (int i = 0; i < count - 1; i++) {
            long delta = values[i + 1] - values[i];
            deltas[i] = delta;
            changes += (delta | -delta) >>> 63;
        }
        return (int) changes;
    }

    private static void writeRuns(
            long[] values, int count, int runs, int depth, ByteSink sink, Scratch scratch) {
        long[] runValues = scratch.longs(runs);
        long[] lengths = scratch.longs(runs);
        int run = 0;
        for (int i = 0; i < count - 1; i++) {
            runValues[run] = values[i];
            lengths[run] = i + 1L;
            long delta = values[i + 1] - values[i];
            run += (int) ((delta | -delta) >>> 63);
        }
        runValues[run] = values[count - 1];
        lengths[run] = count;
        for (int i = runs - 1; i > 0; i--) {
            lengths[i] -= lengths[i - 1];
        }

        sink.writeCount(runs);
        write(runValues, runs, depth + 1, sink, scratch);
        write(lengths, runs, MAX_NESTING, sink, scratch);
    }

    private static void pack(
            long[] values,
            int count,
            long base,
            int shift,
            int width,
            ByteSink sink,
            Scratch scratch) {
        int[] offsets = scratch.ints(SimdKernels.padded(count));
        for (int i = 0; i < count; i++) {
            offsets[i] = (int) ((values[i] - base) >>> shift);
        }
        Arrays.fill(offsets, count, SimdKernels.padded(count), 0);
        int at = sink.extend(SimdKernels.packedBytes(width, count));
        PlainKernels.pack(offsets, count, width, sink.array(), at);
    }
}
