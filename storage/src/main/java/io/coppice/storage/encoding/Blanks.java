package io.coppice.storage.encoding;

import io.coppice.core.type.DataType;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.DoubleVector;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.TupleVector;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.Vectors;
import io.coppice.core.vector.WideVector;

/// Stands in for the streams that a scan does not read. All share the same zeros.
final class Blanks {
    private static final int MOST_SHARED = 1 << 14;
    private static final long[] LONGS = new long[MOST_SHARED];
    private static final double[] DOUBLES = new double[MOST_SHARED];
    private static final int[] OFFSETS = new int[MOST_SHARED + 1];

    private Blanks() {}

    static Vector of(DataType type, int size, Scratch scratch) {
        boolean shared = size <= MOST_SHARED;
        return switch (type.lane()) {
            case LONG -> new LongVector(shared ? LONGS : scratch.longs(size), size);
            case DOUBLE -> new DoubleVector(shared ? DOUBLES : scratch.doubles(size), size);
            case WIDE -> {
                long[] halves = shared ? LONGS : scratch.longs(size);
                yield new WideVector(halves, halves, size);
            }
            case BYTES ->
                    new BytesVector(
                            new byte[0], shared ? OFFSETS : Vectors.zeros(size + 1, scratch), size);
            case LIST ->
                    new ListVector(
                            of(type.element(), 0, scratch),
                            shared ? OFFSETS : Vectors.zeros(size + 1, scratch),
                            size,
                            null);
            case TUPLE ->
                    new TupleVector(
                            type.elements().stream()
                                    .map(field -> of(field, size, scratch))
                                    .toList(),
                            size,
                            null);
        };
    }
}
