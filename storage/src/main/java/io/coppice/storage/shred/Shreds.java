package io.coppice.storage.shred;

import static java.util.Objects.requireNonNull;

import io.coppice.core.type.DataType;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// One granule of a column, taken apart.
public final class Shreds {
    private final int rows;
    private final List<DataType> types;
    private final @Nullable Found[] streams;
    private final RarePaths rare = new RarePaths();
    private @Nullable Vector remainder;

    /// The values of one stream so far, and the rows that have them. Most streams lack many rows,
    /// so those take no room until the stream is encoded.
    private static final class Found {
        final VectorBuilder values;
        final long[] present;

        Found(DataType type, int rows, int firstRow) {
            values = new VectorBuilder(type, firstRow == 0 ? rows : 16);
            present = new long[Bits.words(rows)];
        }
    }

    /// @param types of the streams
    Shreds(int rows, List<DataType> types) {
        this.rows = rows;
        this.types = types;
        streams = new Found[types.size()];
    }

    /// What takes a row's one value in a stream. Rows come in order.
    VectorBuilder at(int stream, int row) {
        Found found = streams[stream];
        if (found == null) {
            found = new Found(types.get(stream), rows, row);
            streams[stream] = found;
        }
        Bits.set(found.present, row);
        return found.values;
    }

    Shreds leaving(Vector rest) {
        remainder = rest;
        return this;
    }

    public int rows() {
        return rows;
    }

    public RarePaths rare() {
        return rare;
    }

    /// The column without the values that the streams have.
    public Vector remainder() {
        return requireNonNull(remainder);
    }

    /// A stream's value or NULL for each row, flat, unless it has no value at all.
    public @Nullable Vector values(int stream, Scratch scratch) {
        Found found = streams[stream];
        if (found == null || found.values.size() == rows) {
            return found == null ? null : found.values.build();
        }
        Vector dense = found.values.build();
        boolean isText = dense instanceof BytesVector;
        int[] places = scratch.ints(rows + 1);
        int before = 0;
        for (int row = 0; row < rows; row++) {
            places[row] =
                    isText
                            ? ((BytesVector) dense).offsets()[before]
                            : Math.min(before, dense.size() - 1);
            before += (int) (found.present[row >>> 6] >>> row) & 1;
        }
        if (dense instanceof BytesVector strings) {
            places[rows] = strings.offsets()[before];
            return new BytesVector(strings.bytes(), places, rows, found.present);
        }
        return dense.gather(places, rows, scratch).withValidity(found.present, scratch);
    }
}
