package io.coppice.core.bounds;

import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Vector;

/// Says that no value lies strictly between two signed longs, as when hours run from 22 round to 3.
public record Gap(long after, long before) implements Probe {
    private static final int MOST_LISTED = 32;

    /// Bounds for `[min, after]` with `[before, max]`, listing the values if they are few.
    public static Bounds around(long min, long after, long before, long max) {
        Range range = new Range.Longs(min, max);
        if (after >= before || after + 1 == before) {
            return Bounds.of(range, false);
        }
        long lower = after - min;
        long upper = max - before;
        if (Long.compareUnsigned(lower | upper, MOST_LISTED) >= 0) {
            return new Bounds(false, range, null, new Gap(after, before));
        }
        long[] values = new long[(int) (lower + upper + 2)];
        for (int i = 0; i < values.length; i++) {
            values[i] = i <= lower ? min + i : before + (i - lower - 1);
        }
        return new Bounds(false, range, LongVector.of(values), null);
    }

    @Override
    public boolean mayEqual(Vector values, int row) {
        long value = ((LongVector) values).values()[row];
        return value <= after || value >= before;
    }
}
