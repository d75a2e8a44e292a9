package io.coppice.formats.avro;

import io.coppice.core.type.DataType;
import io.coppice.core.value.ValueReader;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.formats.block.BinaryStream;
import io.coppice.formats.block.BlockMemory;
import java.io.IOException;
import java.time.ZoneOffset;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/// Reads Avro's numbers and bytes from a stream, and counts what they will take.
final class AvroValues {
    private final BinaryStream stream;
    private final BlockMemory held;
    private @Nullable ValueReader uuids;

    AvroValues(BinaryStream stream, BlockMemory held) {
        this.stream = stream;
        this.held = held;
    }

    /// An `int` or a `long`: LEB128, with the sign in the lowest bit.
    long number() throws IOException {
        long zigzag = stream.unsigned();
        return (zigzag >>> 1) ^ -(zigzag & 1);
    }

    long word(int width) throws IOException {
        return stream.word(width);
    }

    /// The count of the next items of an array or a map, or 0 at its end. A negative one is
    /// followed by their bytes' count.
    int items() throws IOException {
        long count = number();
        if (count < 0) {
            long _ = number();
        }
        return held.use((long) BlockMemory.within(count < 0 ? -count : count) * Long.BYTES)
                / Long.BYTES;
    }

    byte[] bytes(long length) throws IOException {
        int at = stream.take(held.use(length));
        return Arrays.copyOfRange(stream.buffer(), at, at + (int) length);
    }

    void bytes(long length, VectorBuilder out) throws IOException {
        int at = stream.take(held.use(length));
        out.appendBytes(stream.buffer(), at, (int) length);
    }

    ValueReader uuids() {
        if (uuids == null) {
            uuids = ValueReader.of(DataType.UUID, ZoneOffset.UTC);
        }
        return uuids;
    }
}
