package io.coppice.storage.encoding;

import io.coppice.core.expression.RangeTest;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Members;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import org.jspecify.annotations.Nullable;

/// Few distinct values that lie far apart, as places in a list of them.
record IndexedIntegers(Integers entries, Integers codes) implements Integers {
    @Override
    public int count() {
        return codes.count();
    }

    @Override
    public long[] longs(Scratch scratch) {
        return vector(null, count(), scratch).longs(scratch);
    }

    @Override
    public Vector vector(int @Nullable [] rows, int picked, Scratch scratch) {
        return new LongVector(entries.longs(scratch), entries.count())
                .gather(codes.ints(rows, picked, scratch), picked, scratch);
    }

    /// Tests each entry once.
    @Override
    public long[] select(RangeTest test, Scratch scratch) {
        Members passing = new Members(0, entries.select(test, scratch), entries.count());
        return codes.select(new RangeTest(0, 0, entries.count() - 1L, false, passing), scratch);
    }
}
