package io.coppice.core.vector;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/// One value for all rows. It is never NULL: [Vectors#repeat] makes a run of NULLs flat.
public final class ConstantVector extends Vector {
    private final Vector value;

    /// @param value a flat vector whose first row is the value
    public ConstantVector(Vector value, int size) {
        super(size, null);
        this.value = value;
    }

    public Vector value() {
        return value;
    }

    public long longValue() {
        return ((LongVector) value).values()[0];
    }

    public double doubleValue() {
        return ((DoubleVector) value).values()[0];
    }

    @Override
    public Vector flat(Scratch scratch) {
        if (value instanceof LongVector) {
            long[] values = scratch.longs(size);
            Arrays.fill(values, 0, size, longValue());
            return new LongVector(values, size);
        }
        if (value instanceof DoubleVector) {
            double[] values = scratch.doubles(size);
            Arrays.fill(values, 0, size, doubleValue());
            return new DoubleVector(values, size, null);
        }
        return value.gather(Vectors.zeros(size, scratch), size, scratch)
                .withValidity(null, scratch);
    }

    @Override
    public Vector withValidity(long @Nullable [] wanted, Scratch scratch) {
        return wanted == null
                ? this
                : new DictionaryVector(value, false, Vectors.zeros(size, scratch), size, wanted);
    }

    @Override
    public ConstantVector gather(int[] rows, int count, Scratch scratch) {
        return new ConstantVector(value, count);
    }

    @Override
    public ConstantVector copy() {
        return new ConstantVector(value.copy(), size);
    }

    @Override
    public long byteSize() {
        return value.byteSize();
    }
}
