package io.coppice.core.vector;

import org.jspecify.annotations.Nullable;

/// An immutable run of values in one [Lane]. It does not know its logical type.
///
/// The flat forms are [LongVector], [DoubleVector], [WideVector], [BytesVector], [ListVector] and
/// [TupleVector]. [ConstantVector], [DictionaryVector] and [BitVector] are compact forms of them.
///
/// Arrays may be longer than [#size()]. In every form [#validity()] alone tells which rows are
/// NULL. What lies under a NULL is arbitrary, but safe to read.
public abstract sealed class Vector
        permits LongVector,
                DoubleVector,
                WideVector,
                BytesVector,
                ListVector,
                TupleVector,
                ConstantVector,
                DictionaryVector,
                BitVector {
    final int size;
    final long @Nullable [] validity;

    Vector(int size, long @Nullable [] validity) {
        this.size = size;
        this.validity = validity;
    }

    public final int size() {
        return size;
    }

    /// The rows that are not NULL, or `null` if all are.
    public final long @Nullable [] validity() {
        return validity;
    }

    public final boolean isNull(int row) {
        return validity != null && !Bits.get(validity, row);
    }

    public final int nullCount() {
        return validity == null ? 0 : size - Bits.count(validity, size);
    }

    /// The same values with other rows NULL.
    public abstract Vector withValidity(long @Nullable [] wanted, Scratch scratch);

    /// The first `count` of `rows`, in that order. A compact form stays compact.
    public abstract Vector gather(int[] rows, int count, Scratch scratch);

    /// The same values in arrays of their own, to keep. Only a shared dictionary is not copied.
    public abstract Vector copy();

    /// About how much memory the values take.
    public abstract long byteSize();

    public Vector flat(Scratch scratch) {
        return this;
    }

    public final Vector slice(int from, int count, Scratch scratch) {
        return from == 0 && count == size
                ? this
                : gather(Vectors.sequence(from, count, scratch), count, scratch);
    }

    /// The values of a vector in the long lane, whatever its form.
    public final long[] longs(Scratch scratch) {
        return ((LongVector) flat(scratch)).values();
    }

    public final double[] doubles(Scratch scratch) {
        return ((DoubleVector) flat(scratch)).values();
    }

    public final BytesVector asBytes(Scratch scratch) {
        return (BytesVector) flat(scratch);
    }

    public final WideVector asWide(Scratch scratch) {
        return (WideVector) flat(scratch);
    }

    public final ListVector asList(Scratch scratch) {
        return (ListVector) flat(scratch);
    }

    public final TupleVector asTuple(Scratch scratch) {
        return (TupleVector) flat(scratch);
    }

    final long @Nullable [] copyValidity() {
        return validity == null ? null : Bits.copy(validity, size, Scratch.HEAP);
    }
}
