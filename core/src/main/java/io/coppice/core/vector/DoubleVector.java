package io.coppice.core.vector;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/// One `double` a row.
public final class DoubleVector extends Vector {
    private final double[] values;

    public DoubleVector(double[] values, int size) {
        this(values, size, null);
    }

    public DoubleVector(double[] values, int size, long @Nullable [] validity) {
        super(size, validity);
        this.values = values;
    }

    public static DoubleVector of(double... values) {
        return new DoubleVector(values, values.length);
    }

    public double[] values() {
        return values;
    }

    @Override
    public DoubleVector withValidity(long @Nullable [] wanted, Scratch scratch) {
        return new DoubleVector(values, size, wanted);
    }

    @Override
    public DoubleVector gather(int[] rows, int count, Scratch scratch) {
        double[] picked = scratch.doubles(count);
        for (int i = 0; i < count; i++) {
            picked[i] = values[rows[i]];
        }
        return new DoubleVector(picked, count, Bits.gather(validity, rows, count, scratch));
    }

    @Override
    public DoubleVector copy() {
        return new DoubleVector(Arrays.copyOf(values, size), size, copyValidity());
    }

    @Override
    public long byteSize() {
        return 8L * size;
    }
}
