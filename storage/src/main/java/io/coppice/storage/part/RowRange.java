package io.coppice.storage.part;

import io.coppice.core.type.DataType;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.core.vector.Vectors;
import org.jspecify.annotations.Nullable;

/// The rows of a batch that make a stripe, in their order there.
final class RowRange {
    private static final int CACHE_LINE = 64;

    private final int[] order;
    private final boolean isRun;

    @SuppressWarnings(
            "UnusedVariable") // Written so that the JIT keeps the loads that warm the cache.
    private int touched;

    RowRange(int[] order) {
        this.order = order;
        int gaps = 0;
        for (int i = 0; i < order.length; i++) {
            gaps |= order[i] - order[0] - i;
        }
        isRun = gaps == 0;
    }

    /// Whether they are neighbours in the batch too, as those of a merge always are.
    boolean isRun() {
        return isRun;
    }

    int row(int place) {
        return order[place];
    }

    /// The values of `count` of them, from a flat vector.
    Vector values(Vector source, DataType type, int from, int count, Scratch scratch) {
        if (isRun) {
            return run(source, type, order[from], count, scratch);
        }
        int[] picked = scratch.ints(count);
        System.arraycopy(order, from, picked, 0, count);
        if (source instanceof BytesVector strings && strings.bytes().length > 0) {
            prefetch(strings, picked, count);
        }
        return source.gather(picked, count, scratch);
    }

    /// Copying a string waits for its bytes before it turns to the next. Here the misses overlap.
    private void prefetch(BytesVector strings, int[] picked, int count) {
        byte[] bytes = strings.bytes();
        int[] offsets = strings.offsets();
        int last = bytes.length - 1;
        int second = offsets[strings.size()] / strings.size() > CACHE_LINE / 2 ? CACHE_LINE : 0;
        int sum = 0;
        for (int i = 0; i < count; i++) {
            int start = Math.min(last, offsets[picked[i]]);
            sum += bytes[start] + bytes[start + Math.min(second, last - start)];
        }
        touched = sum;
    }

    /// Neighbouring values of a flat vector, copied in one piece.
    static Vector run(Vector source, DataType type, int first, int count, Scratch scratch) {
        if (count == source.size()) {
            return source;
        }
        VectorBuilder run = new VectorBuilder(type, count, scratch);
        run.appendFlat(source.withValidity(null, scratch), first, count);
        return run.build().withValidity(validity(source, first, count, scratch), scratch);
    }

    static long @Nullable [] validity(Vector source, int first, int count, Scratch scratch) {
        long[] all = source.validity();
        if (all == null || first % Long.SIZE != 0) {
            return all == null
                    ? null
                    : Bits.gather(all, Vectors.sequence(first, count, scratch), count, scratch);
        }
        long[] bits = scratch.longs(Bits.words(count));
        System.arraycopy(all, first / Long.SIZE, bits, 0, Bits.words(count));
        Bits.trim(bits, count);
        return bits;
    }
}
