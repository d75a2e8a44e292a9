package io.coppice.server.http;

import io.airlift.compress.v3.Compressor;
import io.airlift.compress.v3.Decompressor;
import io.airlift.compress.v3.MalformedInputException;
import io.airlift.compress.v3.lz4.Lz4Compressor;
import io.airlift.compress.v3.lz4.Lz4Decompressor;
import io.airlift.compress.v3.zstd.ZstdCompressor;
import io.airlift.compress.v3.zstd.ZstdDecompressor;
import io.coppice.core.function.hashing.CityHash128;
import java.io.ByteArrayInputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.zip.ZipException;

/// ClickHouse's own compression, which `compress=1` and `decompress=1` ask for. The stream is a row
/// of frames, with little-endian numbers:
///
/// ```
/// checksum     16 bytes: CityHash128 of all that follows
/// method       1 byte: 0x02 for none, 0x82 for LZ4, 0x90 for ZSTD
/// size         4 bytes: of the frame without its checksum
/// raw size     4 bytes
/// data
/// ```
public final class Frames {
    static final int MAX_FRAME_BYTES = 64 << 20;

    private static final int WRITTEN_BYTES = 1 << 20;
    private static final int CHECKSUM_BYTES = 16;
    private static final int HEADER_BYTES = CHECKSUM_BYTES + 9;
    private static final byte PLAIN = 0x02;
    private static final byte LZ4 = (byte) 0x82;
    private static final byte ZSTD = (byte) 0x90;

    /// How written frames are compressed.
    public enum Method {
        LZ4,
        ZSTD
    }

    private Frames() {}

    public static OutputStream writer(OutputStream target) {
        return writer(target, Method.LZ4);
    }

    /// Writes a frame for each call, or several for a long one.
    public static OutputStream writer(OutputStream target, Method method) {
        Compressor compressor =
                method == Method.LZ4 ? Lz4Compressor.create() : ZstdCompressor.create();
        return new FilterOutputStream(target) {
            @Override
            public void write(int value) throws IOException {
                write(new byte[] {(byte) value}, 0, 1);
            }

            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                for (int done = 0; done < length; done += WRITTEN_BYTES) {
                    int raw = Math.min(WRITTEN_BYTES, length - done);
                    byte[] frame = new byte[HEADER_BYTES + compressor.maxCompressedLength(raw)];
                    int size =
                            HEADER_BYTES
                                    - CHECKSUM_BYTES
                                    + compressor.compress(
                                            bytes,
                                            offset + done,
                                            raw,
                                            frame,
                                            HEADER_BYTES,
                                            frame.length - HEADER_BYTES);
                    ByteBuffer header = ByteBuffer.wrap(frame).order(ByteOrder.LITTLE_ENDIAN);
                    header.position(CHECKSUM_BYTES)
                            .put(method == Method.LZ4 ? LZ4 : ZSTD)
                            .putInt(size)
                            .putInt(raw);
                    CityHash128 checksum = CityHash128.of(frame, CHECKSUM_BYTES, size);
                    header.putLong(0, checksum.low()).putLong(8, checksum.high());
                    out.write(frame, 0, CHECKSUM_BYTES + size);
                }
            }
        };
    }

    public static InputStream reader(InputStream source) {
        return reader(source, MAX_FRAME_BYTES);
    }

    /// Takes a frame from the source only when one of its bytes is asked for.
    public static InputStream reader(InputStream source, int mostBytes) {
        return new InputStream() {
            private InputStream frame = InputStream.nullInputStream();

            @Override
            public int read() throws IOException {
                return hasMore() ? frame.read() : -1;
            }

            @Override
            public int read(byte[] target, int offset, int length) throws IOException {
                return length == 0 ? 0 : hasMore() ? frame.read(target, offset, length) : -1;
            }

            private boolean hasMore() throws IOException {
                while (frame.available() == 0) {
                    byte[] header = source.readNBytes(HEADER_BYTES);
                    if (header.length == 0) {
                        return false;
                    }
                    frame = new ByteArrayInputStream(decode(header, source, mostBytes));
                }
                return true;
            }
        };
    }

    private static byte[] decode(byte[] start, InputStream source, int mostBytes)
            throws IOException {
        require(start.length == HEADER_BYTES, "it ends inside a frame");
        ByteBuffer header = ByteBuffer.wrap(start).order(ByteOrder.LITTLE_ENDIAN);
        byte method = header.get(CHECKSUM_BYTES);
        int size = header.getInt(CHECKSUM_BYTES + 1);
        int rawSize = header.getInt(CHECKSUM_BYTES + 5);
        require(
                method == PLAIN || method == LZ4 || method == ZSTD,
                "it is not in ClickHouse's frames of LZ4 or ZSTD");
        require(
                size >= HEADER_BYTES - CHECKSUM_BYTES
                        && size <= mostBytes
                        && rawSize >= 0
                        && rawSize <= mostBytes,
                "a frame is larger than " + (mostBytes >> 20) + " MiB");
        byte[] data = source.readNBytes(CHECKSUM_BYTES + size - HEADER_BYTES);
        require(data.length == CHECKSUM_BYTES + size - HEADER_BYTES, "it ends inside a frame");
        byte[] frame = Arrays.copyOf(start, HEADER_BYTES + data.length);
        System.arraycopy(data, 0, frame, HEADER_BYTES, data.length);
        require(
                CityHash128.of(frame, CHECKSUM_BYTES, size)
                        .equals(new CityHash128(header.getLong(0), header.getLong(8))),
                "a frame's checksum does not match");
        byte[] raw = method == PLAIN ? data : new byte[rawSize];
        try {
            Decompressor decompressor =
                    method == LZ4 ? Lz4Decompressor.create() : ZstdDecompressor.create();
            require(
                    rawSize
                            == (method == PLAIN
                                    ? data.length
                                    : decompressor.decompress(
                                            data, 0, data.length, raw, 0, rawSize)),
                    "a frame has another size than it states");
        } catch (MalformedInputException | IllegalArgumentException damaged) {
            throw new ZipException("a frame is damaged");
        }
        return raw;
    }

    private static void require(boolean holds, String otherwise) throws ZipException {
        if (!holds) {
            throw new ZipException(otherwise);
        }
    }
}
