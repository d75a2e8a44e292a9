package io.coppice.storage.encoding;

import io.coppice.core.expression.RangeTest;
import io.coppice.core.simd.SimdKernels;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.ConstantVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Members;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.storage.file.ByteSource;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/// A run of `long`s as [IntegerEncoder] wrote it, parsed but not decoded.
public interface Integers {
    /// Parses a run of `count` values, and leaves `source` after it.
    static Integers parse(ByteSource source, int count) {
        Encoding encoding = Encoding.read(source);
        return switch (encoding) {
            case CONSTANT -> new Constant(source.readNumber(), count);
            case LISTED -> {
                long[] values = new long[count];
                for (int i = 0; i < count; i++) {
                    values[i] = source.readNumber();
                }
                yield new Listed(new LongVector(values, count));
            }
            case PACKED -> new PackedIntegers(source, count);
            case DELTA -> new Delta(source.readNumber(), parse(source, count - 1), count);
            case RUNS -> {
                int runs = source.readSize();
                yield new RunIntegers(parse(source, runs), parse(source, runs), count);
            }
            case SCALED ->
                    new ScaledIntegers(
                            source.readNumber(), source.readCount(), parse(source, count));
            case PATCHED -> {
                Integers inside = parse(source, count);
                int outliers = Objects.checkIndex(source.readSize(), count);
                yield new PatchedIntegers(inside, parse(source, outliers), parse(source, outliers));
            }
            case INDEXED ->
                    new IndexedIntegers(
                            parse(source, Objects.checkIndex(source.readSize(), count)),
                            parse(source, count));
            default -> throw new IllegalArgumentException(encoding + " does not hold integers");
        };
    }

    int count();

    /// All values, in an array that the caller may change.
    long[] longs(Scratch scratch);

    /// All values, which are known to fit an `int`.
    default int[] ints(Scratch scratch) {
        long[] wide = longs(scratch);
        int count = count();
        int[] narrow = scratch.ints(count);
        for (int i = 0; i < count; i++) {
            narrow[i] = (int) wide[i];
        }
        return narrow;
    }

    /// The same for the first `picked` of `rows`, if there is a list.
    default int[] ints(int @Nullable [] rows, int picked, Scratch scratch) {
        if (rows == null) {
            return ints(scratch);
        }
        long[] wide = vector(rows, picked, scratch).longs(scratch);
        int[] narrow = scratch.ints(picked);
        for (int i = 0; i < picked; i++) {
            narrow[i] = (int) wide[i];
        }
        return narrow;
    }

    /// The first `picked` of `rows`, or all values if there is no list, in whichever form is
    /// cheapest.
    default Vector vector(int @Nullable [] rows, int picked, Scratch scratch) {
        Vector all = new LongVector(longs(scratch), count());
        return rows == null ? all : all.gather(rows, picked, scratch);
    }

    /// The rows that lie inside the test's range, whether or not it is negated.
    default long[] select(RangeTest test, Scratch scratch) {
        Members members = test.members();
        if (members != null) {
            return members.select(longs(scratch), count(), scratch);
        }
        long[] bits = scratch.longs(Bits.words(count()));
        SimdKernels.current()
                .selectRange(longs(scratch), count(), test.min(), test.max() - test.min(), bits);
        return bits;
    }

    /// The running totals of these values, which are lengths, from 0.
    default int[] offsets(Scratch scratch) {
        int[] lengths = ints(scratch);
        int count = count();
        int[] offsets = scratch.ints(count + 1);
        offsets[0] = 0;
        for (int i = 0, total = 0; i < count; i++) {
            total += lengths[i];
            offsets[i + 1] = total;
        }
        return offsets;
    }

    /// One value, repeated.
    record Constant(long value, int count) implements Integers {
        @Override
        public long[] longs(Scratch scratch) {
            return vector(null, count, scratch).longs(scratch);
        }

        @Override
        public Vector vector(int @Nullable [] rows, int picked, Scratch scratch) {
            return new ConstantVector(LongVector.of(value), picked);
        }

        @Override
        public long[] select(RangeTest test, Scratch scratch) {
            return new Listed(LongVector.of(value)).select(test, scratch)[0] != 0
                    ? Bits.allSet(count, scratch)
                    : scratch.clearBits(count);
        }
    }

    /// Too few values to pack.
    record Listed(LongVector values) implements Integers {
        @Override
        public int count() {
            return values.size();
        }

        @Override
        public long[] longs(Scratch scratch) {
            return values.values().clone();
        }
    }

    /// Each value as its difference from the one before.
    record Delta(long first, Integers differences, int count) implements Integers {
        @Override
        public long[] longs(Scratch scratch) {
            long[] steps = differences.longs(scratch);
            long[] values = scratch.longs(count);
            long value = first;
            for (int i = 0; i < count - 1; i++) {
                values[i] = value;
                value += steps[i];
            }
            values[count - 1] = value;
            return values;
        }
    }
}
