package io.coppice.formats.parquet;

import io.airlift.compress.v3.Compressor;
import io.airlift.compress.v3.lz4.Lz4Compressor;
import io.airlift.compress.v3.lz4.Lz4Decompressor;
import io.airlift.compress.v3.snappy.SnappyCompressor;
import io.airlift.compress.v3.snappy.SnappyDecompressor;
import io.airlift.compress.v3.zstd.ZstdCompressor;
import io.airlift.compress.v3.zstd.ZstdDecompressor;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.text.Words;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.Locale;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.apache.parquet.format.CompressionCodec;
import org.brotli.dec.BrotliInputStream;

/// Compresses and decompresses pages.
final class Codecs {
    private Codecs() {}

    /// The rest of `in`, which must unpack to exactly `size` bytes.
    static ByteCursor decompress(CompressionCodec codec, ByteCursor in, int size)
            throws IOException {
        if (codec == CompressionCodec.UNCOMPRESSED || size == 0) {
            return in;
        }
        int length = in.remaining();
        int from = in.take(length);
        byte[] plain = new byte[size];
        int count =
                switch (codec) {
                    case SNAPPY ->
                            SnappyDecompressor.create()
                                    .decompress(in.bytes, from, length, plain, 0, size);
                    case ZSTD ->
                            ZstdDecompressor.create()
                                    .decompress(in.bytes, from, length, plain, 0, size);
                    case LZ4_RAW ->
                            Lz4Decompressor.create()
                                    .decompress(in.bytes, from, length, plain, 0, size);
                    case LZ4 -> legacyLz4(in.bytes, from, length, plain);
                    case GZIP ->
                            drain(
                                    new GZIPInputStream(
                                            new ByteArrayInputStream(in.bytes, from, length)),
                                    plain);
                    case BROTLI ->
                            drain(
                                    new BrotliInputStream(
                                            new ByteArrayInputStream(in.bytes, from, length)),
                                    plain);
                    default -> throw new Malformed("the codec " + codec + " is not supported");
                };
        Malformed.unless(count == size, "a page does not unpack to its stated size");
        return new ByteCursor(plain, 0, size);
    }

    private static int drain(InputStream stream, byte[] plain) throws IOException {
        try (stream) {
            return stream.readNBytes(plain, 0, plain.length) + (stream.read() < 0 ? 0 : 1);
        }
    }

    /// Hadoop puts each block behind its plain and its packed size, big-endian. Other writers use
    /// the same codec number for one bare block.
    private static int legacyLz4(byte[] bytes, int from, int length, byte[] plain) {
        int end = from + length;
        long at = from;
        long total = 0;
        for (; at + 8 <= end; at += 8 + bigEndian(bytes, (int) at + 4)) {
            total += bigEndian(bytes, (int) at);
        }
        Lz4Decompressor lz4 = Lz4Decompressor.create();
        if (at != end || total != plain.length) {
            return lz4.decompress(bytes, from, length, plain, 0, plain.length);
        }
        int done = 0;
        for (int block = from; block < end; block += 8 + (int) bigEndian(bytes, block + 4)) {
            done +=
                    lz4.decompress(
                            bytes,
                            block + 8,
                            (int) bigEndian(bytes, block + 4),
                            plain,
                            done,
                            plain.length - done);
        }
        return done;
    }

    private static long bigEndian(byte[] bytes, int at) {
        return Integer.toUnsignedLong(Integer.reverseBytes(Words.getInt(bytes, at)));
    }

    static byte[] compress(CompressionCodec codec, TextBuffer page) throws IOException {
        if (codec == CompressionCodec.UNCOMPRESSED) {
            return page.toByteArray();
        }
        if (codec == CompressionCodec.GZIP) {
            ByteArrayOutputStream packed = new ByteArrayOutputStream();
            try (OutputStream gzip = new GZIPOutputStream(packed)) {
                page.writeTo(gzip);
            }
            return packed.toByteArray();
        }
        Compressor compressor =
                switch (codec) {
                    case SNAPPY -> SnappyCompressor.create();
                    case LZ4_RAW -> Lz4Compressor.create();
                    default -> ZstdCompressor.create();
                };
        byte[] packed = new byte[compressor.maxCompressedLength(page.size())];
        return Arrays.copyOf(
                packed,
                compressor.compress(page.bytes(), 0, page.size(), packed, 0, packed.length));
    }

    /// The codec for a value of `output_format_parquet_compression_method`.
    static CompressionCodec named(String method) {
        return switch (method) {
            case "none" -> CompressionCodec.UNCOMPRESSED;
            case "lz4" -> CompressionCodec.LZ4_RAW;
            default -> CompressionCodec.valueOf(method.toUpperCase(Locale.ROOT));
        };
    }
}
