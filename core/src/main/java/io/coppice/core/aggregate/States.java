package io.coppice.core.aggregate;

import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import java.util.Arrays;

/// Grows the arrays that hold states, by doubling.
final class States {
    private States() {}

    static int capacity(int current, int groups) {
        return Math.clamp(2L * current, groups, BytesVector.MAX_BYTES);
    }

    static long[] grown(long[] states, int groups) {
        return groups <= states.length
                ? states
                : Arrays.copyOf(states, capacity(states.length, groups));
    }

    static double[] grown(double[] states, int groups) {
        return groups <= states.length
                ? states
                : Arrays.copyOf(states, capacity(states.length, groups));
    }

    static LongVector slice(long[] states, int from, int count, Scratch scratch) {
        long[] values = scratch.longs(count);
        System.arraycopy(states, from, values, 0, count);
        return new LongVector(values, count);
    }

    static void addInto(long[] states, long[] others, int[] targets, int count) {
        for (int i = 0; i < count; i++) {
            states[targets[i]] += others[i];
        }
    }
}
