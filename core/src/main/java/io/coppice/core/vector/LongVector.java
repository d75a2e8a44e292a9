package io.coppice.core.vector;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/// One `long` a row.
public final class LongVector extends Vector {
    private final long[] values;

    public LongVector(long[] values, int size) {
        this(values, size, null);
    }

    public LongVector(long[] values, int size, long @Nullable [] validity) {
        super(size, validity);
        this.values = values;
    }

    public static LongVector of(long... values) {
        return new LongVector(values, values.length);
    }

    public long[] values() {
        return values;
    }

    @Override
    public LongVector withValidity(long @Nullable [] wanted, Scratch scratch) {
        return new LongVector(values, size, wanted);
    }

    @Override
    public LongVector gather(int[] rows, int count, Scratch scratch) {
        return new LongVector(
                pick(values, rows, count, scratch),
                count,
                Bits.gather(validity, rows, count, scratch));
    }

    static long[] pick(long[] values, int[] rows, int count, Scratch scratch) {
        long[] picked = scratch.longs(count);
        for (int i = 0; i < count; i++) {
            picked[i] = values[rows[i]];
        }
        return picked;
    }

    @Override
    public LongVector copy() {
        return new LongVector(Arrays.copyOf(values, size), size, copyValidity());
    }

    @Override
    public long byteSize() {
        return 8L * size;
    }
}
