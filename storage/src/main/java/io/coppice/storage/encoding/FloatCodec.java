package io.coppice.storage.encoding;

import io.coppice.core.vector.DoubleVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.storage.file.ByteSink;
import io.coppice.storage.file.ByteSource;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// Floats as integers. Most measured values are short decimals, and are stored as those (ALP); any
/// that would not come back bit for bit is an exception.
///
/// ```
/// FLOAT_BITS  the IEEE bits (32 for a Float32) as a run
/// ALP         exponent (u8), value * 10^exponent as a run,
///             exceptions (count), their rows as a run, their 64 bits as a run
/// ```
final class FloatCodec {
    private static final double[] POWERS =
            IntStream.rangeClosed(0, 18).mapToDouble(n -> (double) Math.powExact(10L, n)).toArray();
    private static final int SAMPLES = 32;
    private static final double LARGEST_EXACT = 0x1p52;

    private FloatCodec() {}

    static Encoding write(
            double[] values,
            int count,
            boolean single,
            BlockEncoder.RunWriter runs,
            ByteSink sink,
            Scratch scratch) {
        long[] integers = scratch.longs(count);
        int exponent = chooseExponent(values, count, single);
        if (exponent < 0) {
            for (int i = 0; i < count; i++) {
                integers[i] =
                        single
                                ? Float.floatToRawIntBits((float) values[i])
                                : Double.doubleToRawLongBits(values[i]);
            }
            Encoding.FLOAT_BITS.write(sink);
            runs.write(integers, count, sink, scratch);
            return Encoding.FLOAT_BITS;
        }
        double power = POWERS[exponent];
        long[] exceptionRows = scratch.longs(count);
        long[] exceptionBits = scratch.longs(count);
        int exceptions = 0;
        long filler = 0;
        // An exception repeats its neighbour, which keeps the run narrow.
        for (int i = 0; i < count; i++) {
            double scaled = Math.rint(values[i] * power);
            if (survives(values[i], scaled, power, single)) {
                filler = (long) scaled;
                break;
            }
        }
        for (int i = 0; i < count; i++) {
            double scaled = Math.rint(values[i] * power);
            if (survives(values[i], scaled, power, single)) {
                filler = (long) scaled;
            } else {
                exceptionRows[exceptions] = i;
                exceptionBits[exceptions++] = Double.doubleToRawLongBits(values[i]);
            }
            integers[i] = filler;
        }
        Encoding.ALP.write(sink);
        sink.writeByte(exponent);
        runs.write(integers, count, sink, scratch);
        sink.writeCount(exceptions);
        IntegerEncoder.write(exceptionRows, exceptions, sink, scratch);
        IntegerEncoder.write(exceptionBits, exceptions, sink, scratch);
        return Encoding.ALP;
    }

    /// The first `picked` of `rows`, or all values if there is no list.
    static Vector read(
            ByteSource source,
            int count,
            boolean single,
            int @Nullable [] rows,
            int picked,
            Scratch scratch) {
        if (Encoding.read(source) == Encoding.FLOAT_BITS) {
            long[] bits =
                    Integers.parse(source, count).vector(rows, picked, scratch).longs(scratch);
            double[] values = scratch.doubles(picked);
            for (int i = 0; i < picked; i++) {
                values[i] =
                        single
                                ? Float.intBitsToFloat((int) bits[i])
                                : Double.longBitsToDouble(bits[i]);
            }
            return new DoubleVector(values, picked);
        }
        double power = POWERS[source.readByte()];
        Integers integers = Integers.parse(source, count);
        int exceptions = source.readSize();
        long[] places = Integers.parse(source, exceptions).longs(scratch);
        long[] bits = Integers.parse(source, exceptions).longs(scratch);
        if (exceptions == 0) {
            return new DoubleVector(
                    restore(
                            integers.vector(rows, picked, scratch).longs(scratch),
                            picked,
                            power,
                            single,
                            scratch),
                    picked);
        }
        double[] values = restore(integers.longs(scratch), count, power, single, scratch);
        for (int i = 0; i < exceptions; i++) {
            values[(int) places[i]] = Double.longBitsToDouble(bits[i]);
        }
        Vector all = new DoubleVector(values, count);
        return rows == null ? all : all.gather(rows, picked, scratch);
    }

    /// Each step is a loop of its own, so that the JIT divides in vectors.
    private static double[] restore(
            long[] integers, int count, double power, boolean single, Scratch scratch) {
        double[] values = scratch.doubles(count);
        for (int i = 0; i < count; i++) {
            values[i] = (double) integers[i];
        }
        if (power > 1) {
            for (int i = 0; i < count; i++) {
                values[i] /= power;
            }
        }
        if (single) {
            for (int i = 0; i < count; i++) {
                values[i] = (float) values[i];
            }
        }
        return values;
    }

    private static boolean survives(double value, double scaled, double power, boolean single) {
        // Adding zero makes of -0.0 what an integer would.
        double restored = (scaled + 0.0) / power;
        return Math.abs(scaled) < LARGEST_EXACT
                && Double.doubleToRawLongBits(single ? (float) restored : restored)
                        == Double.doubleToRawLongBits(value);
    }

    /// The exponent that stores a sample in the fewest bits, or -1 if plain bits are fewer.
    private static int chooseExponent(double[] values, int count, boolean single) {
        // An odd step does not fall in with a period of two, four or eight.
        int step = count / SAMPLES | 1;
        int samples = Math.ceilDiv(count, step);
        int best = -1;
        long fewestBits = (long) samples * (single ? 28 : 56);
        for (int exponent = 0; exponent < POWERS.length; exponent++) {
            long min = Long.MAX_VALUE;
            long max = Long.MIN_VALUE;
            int exceptions = 0;
            for (int i = 0; i < count; i += step) {
                double scaled = Math.rint(values[i] * POWERS[exponent]);
                if (survives(values[i], scaled, POWERS[exponent], single)) {
                    long integer = (long) scaled;
                    min = Math.min(min, integer);
                    max = Math.max(max, integer);
                } else {
                    exceptions++;
                }
            }
            long bits = (long) samples * IntegerEncoder.width(max - min) + 80L * exceptions;
            if (bits < fewestBits) {
                fewestBits = bits;
                best = exponent;
            }
            if (exceptions == 0) {
                break;
            }
        }
        return best;
    }
}
