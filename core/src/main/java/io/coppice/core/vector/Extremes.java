package io.coppice.core.vector;

import io.coppice.core.type.DataType;

/// The least and greatest of some `long`s, as loops that the JIT vectorises.
public final class Extremes {
    private Extremes() {}

    public static long min(long[] values, int count) {
        long min = Long.MAX_VALUE;
        for (int i = 0; i < count; i++) {
            min = Math.min(min, values[i]);
        }
        return min;
    }

    public static long max(long[] values, int count) {
        long max = Long.MIN_VALUE;
        for (int i = 0; i < count; i++) {
            max = Math.max(max, values[i]);
        }
        return max;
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
