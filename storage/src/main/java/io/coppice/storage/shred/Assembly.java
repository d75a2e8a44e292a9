package io.coppice.storage.shred;

import io.coppice.core.type.DataType;
import io.coppice.core.type.StreamSet;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import org.jspecify.annotations.Nullable;

/// Some rows of one granule of a shredded column. Nothing is read until it is asked for.
public abstract sealed class Assembly permits DocumentAssembly, MapAssembly {
    final GranuleStreams streams;
    final int @Nullable [] rows;
    final int count;

    Assembly(GranuleStreams streams, int @Nullable [] rows, int count) {
        this.streams = streams;
        this.rows = rows;
        this.count = count;
    }

    /// The first `count` of some rows, or all if there is no list, as a vector that is put together
    /// at first use.
    public static Vector vector(
            DataType type,
            GranuleStreams streams,
            StreamSet wanted,
            int @Nullable [] rows,
            int count,
            Scratch scratch) {
        StreamSet entries = wanted.within(0);
        if (!type.isDocument() && (entries == null || entries.within(1) == null)) {
            return streams.remainder(wanted, rows, count, scratch);
        }
        long[] validity =
                streams.hasNulls()
                        ? streams.remainder(StreamSet.OWN, rows, count, scratch).validity()
                        : null;
        return type.isDocument()
                ? BytesVector.shredded(new DocumentAssembly(streams, rows, count), count, validity)
                : ListVector.shredded(new MapAssembly(type, streams, rows, count), count, validity);
    }

    /// The granule's rows that some of these are.
    final int[] among(int[] picked, int size, Scratch scratch) {
        int[] own = scratch.ints(size);
        for (int i = 0; i < size; i++) {
            own[i] = rows == null ? picked[i] : rows[picked[i]];
        }
        return own;
    }
}
