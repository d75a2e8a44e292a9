package io.coppice.server.http;

import io.airlift.compress.v3.Compressor;
import io.airlift.compress.v3.lz4.Lz4Compressor;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/// Writes the standard LZ4 frame: a header, blocks that each follow their size, and a size of 0.
final class Lz4Stream extends FilterOutputStream {
    private static final int BLOCK_BYTES = 1 << 20;

    // The magic number; independent blocks without checksums; of at most 4 MiB; and the checksum of
    // those two bytes.
    private static final byte[] HEADER = {0x04, 0x22, 0x4D, 0x18, 0x60, 0x70, 0x73};

    private final Compressor compressor = Lz4Compressor.create();

    Lz4Stream(OutputStream target) throws IOException {
        super(target);
        target.write(HEADER);
    }

    @Override
    public void write(int value) throws IOException {
        write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        for (int done = 0; done < length; done += BLOCK_BYTES) {
            int raw = Math.min(BLOCK_BYTES, length - done);
            byte[] block = new byte[Integer.BYTES + compressor.maxCompressedLength(raw)];
            int size =
                    compressor.compress(
                            bytes,
                            offset + done,
                            raw,
                            block,
                            Integer.BYTES,
                            block.length - Integer.BYTES);
            ByteBuffer.wrap(block).order(ByteOrder.LITTLE_ENDIAN).putInt(size);
            out.write(block, 0, Integer.BYTES + size);
        }
    }

    @Override
    public void close() throws IOException {
        out.write(new byte[Integer.BYTES]);
        super.close();
    }
}
