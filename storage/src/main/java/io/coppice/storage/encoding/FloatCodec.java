package io.coppice.storage.encoding;

import io.coppice.core.vector.Scratch;
import io.coppice.storage.file.ByteSink;
import io.coppice.storage.file.ByteSource;
import java.util.stream.IntStream;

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
            double[] values, int count, boolean single, ByteSink sink, Scratch scratch) {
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
            IntegerEncoder.write(integers, count, sink, scratch);
            return Encoding.FLOAT_BITS;
        }
        double power = POWERS[exponent];
        long[] exceptionRows = scratch.longs(count);
        long[] exceptionBits = scratch.longs(count);
        int exceptions = 0;
        long filler = 0;
        for (int i = 0; i < count; i++) {
            if (survives(values[i], power, single)) {
                filler = (long) Math.rint(values[i] * power);
            } else {
                exceptionRows[exceptions] = i;
                exceptionBits[exceptions++] = Double.doubleToRawLongBits(values[i]);
            }
            integers[i] = filler;
        }
        Encoding.ALP.write(sink);
        sink.writeByte(exponent);
        IntegerEncoder.write(integers, count, sink, scratch);
        sink.writeCount(exceptions);
        IntegerEncoder.write(exceptionRows, exceptions, sink, scratch);
        IntegerEncoder.write(exceptionBits, exceptions, sink, scratch);
        return Encoding.ALP;
    }

    static double[] read(ByteSource source, int count, boolean single, Scratch scratch) {
        double[] values = scratch.doubles(count);
        if (Encoding.read(source) == Encoding.FLOAT_BITS) {
            long[] bits = Integers.parse(source, count).longs(scratch);
            for (int i = 0; i < count; i++) {
                values[i] =
                        single
                                ? Float.intBitsToFloat((int) bits[i])
                                : Double.longBitsToDouble(bits[i]);
            }
            return values;
        }
        double power = POWERS[source.readByte()];
        long[] integers = Integers.parse(source, count).longs(scratch);
        for (int i = 0; i < count; i++) {
            values[i] = restore(integers[i], power, single);
        }
        int exceptions = source.readSize();
        long[] rows = Integers.parse(source, exceptions).longs(scratch);
        long[] bits = Integers.parse(source, exceptions).longs(scratch);
        for (int i = 0; i < exceptions; i++) {
            values[(int) rows[i]] = Double.longBitsToDouble(bits[i]);
        }
        return values;
    }

    private static double restore(long integer, double power, boolean single) {
        double value = (double) integer / power;
        return single ? (float) value : value;
    }

    private static boolean survives(double value, double power, boolean single) {
        double scaled = Math.rint(value * power);
        return Math.abs(scaled) < LARGEST_EXACT
                && Double.doubleToRawLongBits(restore((long) scaled, power, single))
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
                if (survives(values[i], POWERS[exponent], single)) {
                    long integer = (long) Math.rint(values[i] * POWERS[exponent]);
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
