package io.coppice.storage.encoding;

import io.coppice.core.expression.RangeTest;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.DictionaryVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/// Runs of equal values. Long runs decode to a dictionary, so that a function is computed once for
/// each.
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
                // Writing too many is cheaper than a loop whose length keeps changing. The next run
                // mends it.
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
    public int[] ints(Scratch scratch) {
        if (values.count() > count / LONG_RUN) {
            return Integers.super.ints(scratch);
        }
        int[] runValues = values.ints(scratch);
        int[] runLengths = lengths.ints(scratch);
        int[] result = scratch.ints(count);
        for (int run = 0, at = 0, runs = values.count(); run < runs; at += runLengths[run++]) {
            Arrays.fill(result, at, at + runLengths[run], runValues[run]);
        }
        return result;
    }

    @Override
    public Vector vector(int @Nullable [] rows, int picked, Scratch scratch) {
        int runs = values.count();
        if (rows != null) {
            int[] pickedRuns = runsOf(rows, picked, scratch);
            return runs > picked / LONG_RUN
                    ? values.vector(pickedRuns, picked, scratch)
                    : new DictionaryVector(
                            new LongVector(values.longs(scratch), runs),
                            false,
                            pickedRuns,
                            picked,
                            null);
        }
        if (runs > count / LONG_RUN) {
            return new LongVector(longs(scratch), count);
        }
        int[] runLengths = lengths.ints(scratch);
        int[] codes = scratch.ints(count);
        for (int run = 0, at = 0; run < runs; at += runLengths[run++]) {
            Arrays.fill(codes, at, at + runLengths[run], run);
        }
        return new DictionaryVector(
                new LongVector(values.longs(scratch), runs), false, codes, count, null);
    }

    /// The run that each of some rows lies in: the number of runs that end before it.
    private int[] runsOf(int[] rows, int picked, Scratch scratch) {
        int[] runLengths = lengths.ints(scratch);
        long[] ends = scratch.clearBits(count);
        long word = 0;
        for (int run = 0, last = -1, runs = values.count(); run < runs; run++) {
            int next = last + runLengths[run];
            // The word stays in a register while ends fall into it, since reloading it would chain
            // the stores.
            long sameWord = (((next ^ last) >>> 6) - 1L) >> 63;
            word = (word & sameWord) | 1L << next;
            ends[next >>> 6] = word;
            last = next;
        }
        int[] endsBefore = scratch.ints(Bits.words(count));
        for (int i = 0, total = 0; i < Bits.words(count); total += Long.bitCount(ends[i++])) {
            endsBefore[i] = total;
        }
        int[] found = scratch.ints(picked);
        for (int i = 0; i < picked; i++) {
            found[i] =
                    endsBefore[rows[i] >>> 6]
                            + Long.bitCount(ends[rows[i] >>> 6] & ((1L << rows[i]) - 1));
        }
        return found;
    }

    /// Tests each run once.
    @Override
    public long[] select(RangeTest test, Scratch scratch) {
        int[] inside = scratch.ints(values.count());
        int found = Bits.positions(values.select(test, scratch), values.count(), inside);
        long[] bits = scratch.clearBits(count);
        int[] starts = found == 0 ? inside : lengths.offsets(scratch);
        for (int i = 0; i < found; i++) {
            Bits.setRange(bits, starts[inside[i]], starts[inside[i] + 1]);
        }
        return bits;
    }
}
