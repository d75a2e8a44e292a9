package io.coppice.core.vector;

import java.util.List;
import org.jspecify.annotations.Nullable;

/// Tuples, as one flat vector for each field.
public final class TupleVector extends Vector {
    private final List<Vector> fields;

    public TupleVector(List<Vector> fields, int size, long @Nullable [] validity) {
        super(size, validity);
        this.fields = fields;
    }

    public List<Vector> fields() {
        return fields;
    }

    @Override
    public TupleVector withValidity(long @Nullable [] wanted, Scratch scratch) {
        return new TupleVector(fields, size, wanted);
    }

    @Override
    public TupleVector gather(int[] rows, int count, Scratch scratch) {
        return new TupleVector(
                fields.stream().map(field -> field.gather(rows, count, scratch)).toList(),
                count,
                Bits.gather(validity, rows, count, scratch));
    }

    @Override
    public TupleVector copy() {
        return new TupleVector(fields.stream().map(Vector::copy).toList(), size, copyValidity());
    }

    @Override
    public long byteSize() {
        return fields.stream().mapToLong(Vector::byteSize).sum();
    }
}
