package io.coppice.core.vector;

import io.coppice.core.simd.Kernels;
import io.coppice.core.type.DataType;

/// The least and greatest of some `long`s.
public final class Extremes {
    private Extremes() {}

    public static long min(long[] values, int count) {
        return Kernels.current().min(values, count);
    }

    public static long max(long[] values, int count) {
        return Kernels.current().max(values, count);
    }

    /// The least value in the order of `type`, which is in the long lane.
    public static long min(DataType type, long[] values, int count) {
        if (!type.ordersUnsigned()) {
            return min(values, count);
        }
        long min = Long.MAX_VALUE;
        for (int i = 0; i < count; i++) {
            min = Math.min(min, values[i] ^ Long.MIN_VALUE);
        }
        return min ^ Long.MIN_VALUE;
    }

    public static long max(DataType type, long[] values, int count) {
        if (!type.ordersUnsigned()) {
            return max(values, count);
        }
        long max = Long.MIN_VALUE;
        for (int i = 0; i < count; i++) {
            max = Math.max(max, values[i] ^ Long.MIN_VALUE);
        }
        return max ^ Long.MIN_VALUE;
    }
}
