package io.coppice.formats.input;

import com.github.luben.zstd.ZstdInputStream;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.formats.CountedStream;
import io.coppice.formats.FormatSettings;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.zip.GZIPInputStream;

/// Unpacks gzip and zstd streams, up to a limit on how much they may grow.
public final class Compression {
    /// Up to this size, data may have any ratio.
    private static final long FREE_BYTES = 256 << 20;

    private static final int BUFFER_BYTES = 64 * 1024;
    private static final List<String> EXTENSIONS = List.of(".gz", ".gzip", ".zst", ".zstd");

    private Compression() {}

    public static String withoutExtension(String fileName) {
        String lower = fileName.toLowerCase(Locale.ROOT);
        return EXTENSIONS.stream().anyMatch(lower::endsWith)
                ? fileName.substring(0, fileName.lastIndexOf('.'))
                : fileName;
    }

    /// The plain bytes of a stream, which its first bytes show to be packed or not. Closing the
    /// result leaves `raw` open.
    public static InputStream unpacked(InputStream raw, String name, FormatSettings settings)
            throws IOException {
        CountedStream packed = new CountedStream(raw);
        PushbackInputStream stream = new PushbackInputStream(packed, 4);
        byte[] first = stream.readNBytes(4);
        stream.unread(first);
        String signature = HexFormat.of().formatHex(first);
        // A zstd stream may open with a frame that is to be skipped.
        boolean zstd =
                signature.equals("28b52ffd")
                        || (signature.startsWith("5") && signature.endsWith("2a4d18"));
        if (!zstd && !signature.startsWith("1f8b08")) {
            return stream;
        }
        return new Limited(
                zstd ? new ZstdInputStream(stream) : new GZIPInputStream(stream, BUFFER_BYTES),
                packed,
                name,
                settings.maxCompressionRatio());
    }

    private static final class Limited extends InputStream {
        private final InputStream plain;
        private final CountedStream packed;
        private final String name;
        private final int ratio;
        private long count;
        private boolean ended;

        Limited(InputStream plain, CountedStream packed, String name, int ratio) {
            this.plain = plain;
            this.packed = packed;
            this.name = name;
            this.ratio = ratio;
        }

        @Override
        public int read() throws IOException {
            byte[] one = new byte[1];
            return readNBytes(one, 0, 1) == 0 ? -1 : one[0] & 0xFF;
        }

        @Override
        public int read(byte[] target, int from, int length) throws IOException {
            int read = ended ? -1 : plain.read(target, from, length);
            if (read < 0) {
                close();
            }
            count += Math.max(0, read);
            if (ratio > 0 && count > FREE_BYTES && count / ratio > packed.count()) {
                throw new CoppiceException(
                        ErrorCode.INCORRECT_DATA,
                        name
                                + " unpacks to more than "
                                + ratio
                                + " times its size. If that is expected, raise input_format_max_compression_ratio, or set it to 0");
            }
            return read;
        }

        @Override
        public void close() throws IOException {
            if (!ended) {
                ended = true;
                plain.close();
            }
        }
    }
}
