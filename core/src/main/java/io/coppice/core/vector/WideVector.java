package io.coppice.core.vector;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/// 128 bits a row, as a high and a low half. A UUID's high half is the first 16 digits of its text.
public final class WideVector extends Vector {
    private final long[] high;
    private final long[] low;

    public WideVector(long[] high, long[] low, int size) {
        this(high, low, size, null);
    }

    public WideVector(long[] high, long[] low, int size, long @Nullable [] validity) {
        super(size, validity);
        this.high = high;
        this.low = low;
    }

    public static WideVector of(long high, long low) {
        return new WideVector(new long[] {high}, new long[] {low}, 1);
    }

    public long[] high() {
        return high;
    }

    public long[] low() {
        return low;
    }

    @Override
    public WideVector withValidity(long @Nullable [] wanted, Scratch scratch) {
        return new WideVector(high, low, size, wanted);
    }

    @Override
    public WideVector gather(int[] rows, int count, Scratch scratch) {
        return new WideVector(
                LongVector.pick(high, rows, count, scratch),
                LongVector.pick(low, rows, count, scratch),
                count,
                Bits.gather(validity, rows, count, scratch));
    }

    @Override
    public WideVector copy() {
        return new WideVector(
                Arrays.copyOf(high, size), Arrays.copyOf(low, size), size, copyValidity());
    }

    @Override
    public long byteSize() {
        return 16L * size;
    }
}
