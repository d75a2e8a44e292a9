package io.coppice.lake.metadata;

import io.airlift.compress.v3.snappy.SnappyDecompressor;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.zip.CRC32;
import org.apache.avro.file.Codec;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileConstants;
import org.jspecify.annotations.Nullable;

/// Lets the Avro library read Snappy with the decompressor that Parquet uses, in place of another
/// native library.
final class AvroSnappy extends Codec {
    static final CodecFactory FACTORY =
            new CodecFactory() {
                @Override
                protected Codec createInstance() {
                    return new AvroSnappy();
                }
            };

    @Override
    public String getName() {
        return DataFileConstants.SNAPPY_CODEC;
    }

    @Override
    public ByteBuffer compress(ByteBuffer plain) {
        throw new UnsupportedOperationException("manifests are only read");
    }

    /// A block ends with the CRC-32 of what it unpacks to.
    @Override
    public ByteBuffer decompress(ByteBuffer block) throws IOException {
        byte[] packed = SingleValues.array(block);
        int length = packed.length - Integer.BYTES;
        SnappyDecompressor snappy = SnappyDecompressor.create();
        int size = snappy.getUncompressedLength(packed, 0);
        if (size < 0 || size > MetadataFiles.MOST_BYTES) {
            throw new IOException("a block is damaged");
        }
        byte[] plain = new byte[size];
        CRC32 checksum = new CRC32();
        checksum.update(plain, 0, snappy.decompress(packed, 0, length, plain, 0, size));
        if ((int) checksum.getValue() != ByteBuffer.wrap(packed).getInt(length)) {
            throw new IOException("the checksum of a block does not match");
        }
        return ByteBuffer.wrap(plain);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof AvroSnappy;
    }

    @Override
    public int hashCode() {
        return getName().hashCode();
    }
}
