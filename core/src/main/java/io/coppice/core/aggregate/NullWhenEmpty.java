package io.coppice.core.aggregate;

import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.Vectors;

/// Makes the result NULL for a group that had no value.
final class NullWhenEmpty extends Counted {
    NullWhenEmpty(Accumulator inner) {
        super(inner);
    }

    @Override
    public Vector finish(int from, int count, Scratch scratch) {
        return inner.finish(from, count, scratch)
                .withValidity(
                        Vectors.trueRows(counts.finish(from, count, scratch), scratch), scratch);
    }
}
