package io.coppice.formats.parquet;

import io.airlift.compress.v3.xxhash.XxHash64JavaHasher;
import io.coppice.core.bounds.Probe;
import io.coppice.core.text.Words;
import io.coppice.core.type.Kind;
import io.coppice.core.type.Lane;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.WideVector;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.apache.parquet.format.BloomFilterHeader;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.Type;
import org.apache.parquet.format.Util;
import org.jspecify.annotations.Nullable;

/// A column chunk's split-block Bloom filter, which is read when it is first asked.
final class ChunkFilter implements Probe {
    private static final int MAX_BYTES = 32 << 20;
    private static final int MOST_HEADER_BYTES = 64;
    private static final int BLOCK_BYTES = 32;
    private static final int[] SALTS = {
        0x47b6137b,
        0x44974d91,
        0x8824ad5b,
        0xa2b7289d,
        0x705495c7,
        0x2df1424b,
        0x9efc4947,
        0x5c6bfb31
    };

    private final Leaf leaf;
    private final long offset;
    private final FileRanges file;
    // Empty if the filter is invalid, too large or of another kind.
    private byte @Nullable [] blocks;

    private ChunkFilter(Leaf leaf, long offset, FileRanges file) {
        this.leaf = leaf;
        this.offset = offset;
        this.file = file;
    }

    /// The chunk's filter, if it has one and each value of the type is stored in one way only.
    static @Nullable ChunkFilter of(Leaf leaf, ColumnMetaData chunk, FileRanges file) {
        boolean plain =
                switch (leaf.physical()) {
                    case INT32, INT64 -> leaf.type().lane() == Lane.LONG;
                    case BYTE_ARRAY -> leaf.type().kind() == Kind.STRING && leaf.hasOrder();
                    case FIXED_LEN_BYTE_ARRAY -> leaf.type().kind() == Kind.UUID;
                    default -> false;
                };
        return plain && leaf.calendar() == null && chunk.isSetBloom_filter_offset()
                ? new ChunkFilter(leaf, chunk.bloom_filter_offset, file)
                : null;
    }

    @Override
    public boolean mayEqual(Vector values, int row) {
        if (blocks == null) {
            blocks = read();
        }
        if (blocks.length == 0) {
            return true;
        }
        byte[] stored = stored(values, row);
        long hash = XxHash64JavaHasher.hash(stored, 0, stored.length, 0);
        if (holds(blocks, hash)) {
            return true;
        }
        // Some writers hash a narrow integer's own bytes, and not the four that it is stored in.
        int narrow =
                leaf.physical() == Type.INT32 && leaf.type().isInteger()
                        ? leaf.type().bits() / Byte.SIZE
                        : stored.length;
        return narrow < stored.length
                && holds(blocks, XxHash64JavaHasher.hash(stored, 0, narrow, 0));
    }

    private static boolean holds(byte[] blocks, long hash) {
        int block = (int) (((hash >>> 32) * (blocks.length / BLOCK_BYTES)) >>> 32);
        for (int word = 0; word < SALTS.length; word++) {
            if ((Words.getInt(blocks, block * BLOCK_BYTES + word * Integer.BYTES)
                                    >>> (((int) hash * SALTS[word]) >>> 27)
                            & 1)
                    == 0) {
                return false;
            }
        }
        return true;
    }

    /// A value in the plain encoding, without a string's length.
    private byte[] stored(Vector values, int row) {
        return switch (values) {
            case WideVector wide ->
                    ByteBuffer.allocate(16)
                            .putLong(wide.high()[row])
                            .putLong(wide.low()[row])
                            .array();
            case LongVector longs ->
                    Arrays.copyOf(
                            ByteBuffer.allocate(Long.BYTES)
                                    .order(ByteOrder.LITTLE_ENDIAN)
                                    .putLong(longs.values()[row])
                                    .array(),
                            leaf.width());
            default -> ((BytesVector) values).get(row);
        };
    }

    private byte[] read() {
        byte[] start = file.bytes(offset, MOST_HEADER_BYTES);
        ByteArrayInputStream rest = new ByteArrayInputStream(start);
        BloomFilterHeader header;
        try {
            header = Util.readBloomFilterHeader(rest);
        } catch (IOException | RuntimeException invalid) {
            return new byte[0];
        }
        int size = header.numBytes;
        if (size <= 0
                || size > MAX_BYTES
                || size % BLOCK_BYTES != 0
                || !header.algorithm.isSetBLOCK()
                || !header.hash.isSetXXHASH()
                || !header.compression.isSetUNCOMPRESSED()) {
            return new byte[0];
        }
        byte[] all = file.bytes(offset + start.length - rest.available(), size);
        return all.length == size ? all : new byte[0];
    }
}
