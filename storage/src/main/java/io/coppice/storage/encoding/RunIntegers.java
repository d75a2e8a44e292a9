package io.coppice.storage.encoding;

import java.util.Arrays;
import io.coppice.core.vector.DictionaryVector;
import io.coppice.core.vector.LongVector;
import org.jspecify.annotations.Nullable;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;

/// Runs of equal values. Long runs decode to a dictionary, so that a function is computed once for each.
record RunIntegers(Integers values, Integers lengths, int count) implements Integers {
    private static final int LONG_RUN = 16;

    @Override
    public long[] longs(Scratch scratch) {
        long[] runValues = values.longs(scratch);
        int[] runLengths = lengths.ints(scratch);
        long[] result = scratch.longs(count);
        for (int run = 0, at = 0, runs = values.count(); run < runs; at += runLengths[run++]) {
            long value = runValues[run];
            if (runLengths[run] <= 4 && at + 4 <= count) {
                // Writing too many is cheaper than a loop whose length keeps changing. The next run mends it.
                result[at] = value;
                result[at + 1] = value;
                result[at + 2] = value;
                result[at + 3] = value;
            } else {
                Arrays.fill(result, at, at + runLengths[run], value);
            }
        }
        return result;
    }

    @Override
    public Vector vector(int @Nullable [] rows, int picked, Scratch scratch) {
        int runs = values.count();
        if (runs > count / LONG_RUN) {
            return Integers.super.vector(rows, picked, scratch);
        }
        int[] runLengths = lengths.ints(scratch);
        int[] codes = scratch.ints(count);
        for (int run = 0, at = 0; run < runs; at += runLengths[run++]) {
            Arrays.fill(codes, at, at + runLengths[run], run);
        }
        Vector all = new DictionaryVector(new LongVector(values.longs(scratch), runs), false, codes, count, null);
        return rows == null ? all : all.gather(rows, picked, scratch);
    }
}
