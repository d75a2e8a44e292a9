package io.coppice.storage.encoding;

import io.coppice.core.expression.RangeTest;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import org.jspecify.annotations.Nullable;

/// Multiples of a factor, from a base. A range is tested on the quotients.
record ScaledIntegers(long base, long factor, Integers quotients) implements Integers {
    @Override
    public int count() {
        return quotients.count();
    }

    @Override
    public long[] longs(Scratch scratch) {
        long[] values = quotients.longs(scratch);
        return scale(values, count(), values);
    }

    @Override
    public Vector vector(int @Nullable [] rows, int picked, Scratch scratch) {
        return new LongVector(
                rows == null
                        ? longs(scratch)
                        : scale(
                                quotients.vector(rows, picked, scratch).longs(scratch),
                                picked,
                                scratch.longs(picked)),
                picked);
    }

    private long[] scale(long[] source, int count, long[] values) {
        for (int i = 0; i < count; i++) {
            values[i] = base + source[i] * factor;
        }
        return values;
    }

    @Override
    public long[] select(RangeTest test, Scratch scratch) {
        if (test.members() != null) {
            return Integers.super.select(test, scratch);
        }
        // The range is an arc of the circle of unsigned offsets. If it passes through 0, so does
        // that of the quotients, since `first` is then above `last`.
        long start = test.min() - base;
        long end = test.max() - base;
        long first =
                Long.divideUnsigned(start, factor)
                        + (Long.remainderUnsigned(start, factor) == 0 ? 0 : 1);
        long last = Long.divideUnsigned(end, factor);
        return Long.compareUnsigned(start, end) <= 0 && first > last
                ? scratch.clearBits(count())
                : quotients.select(new RangeTest(0, first, last, false), scratch);
    }
}
