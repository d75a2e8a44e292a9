package io.coppice.server.http;

import com.github.luben.zstd.ZstdInputStream;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PushbackInputStream;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.Deflater;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import java.util.zip.InflaterInputStream;
import org.apache.commons.compress.compressors.lz4.FramedLZ4CompressorInputStream;
import org.jspecify.annotations.Nullable;

/// How a request's body is compressed, and how its answer is to be. Each way there are two layers:
/// ClickHouse's [Frames] inside, and HTTP's own content coding outside.
///
/// @param requestCoding `identity`, `gzip`, `deflate`, `lz4` or `zstd`
/// @param answerCoding `identity`, `gzip` or `lz4`
record Codings(
        String requestCoding, boolean requestFramed, String answerCoding, boolean answerFramed) {
    private static final List<String> READ = List.of("identity", "gzip", "deflate", "lz4", "zstd");
    private static final List<String> WRITTEN = List.of("gzip", "lz4");
    private static final int BUFFER_BYTES = 64 << 10;

    /// Takes its own parameters out of a URL's.
    static Codings take(Map<String, String> parameters, HttpHeaders headers) {
        String coding =
                headers.get(HttpHeaderNames.CONTENT_ENCODING, "identity")
                        .strip()
                        .toLowerCase(Locale.ROOT);
        if (!READ.contains(coding)) {
            throw new CoppiceException(
                    ErrorCode.NOT_IMPLEMENTED,
                    "The Content-Encoding must be one of " + String.join(", ", READ));
        }
        return new Codings(
                coding,
                isOn(parameters.remove("decompress")),
                isOn(parameters.get("enable_http_compression"))
                        ? accepted(headers.get(HttpHeaderNames.ACCEPT_ENCODING, ""))
                        : "identity",
                isOn(parameters.remove("compress")));
    }

    private static String accepted(String header) {
        return Stream.of(header.toLowerCase(Locale.ROOT).replace(" ", "").split(",", -1))
                .filter(offer -> !offer.matches(".*;q=0[.0]*"))
                .map(offer -> offer.replaceFirst(";.*", ""))
                .filter(WRITTEN::contains)
                .findFirst()
                .orElse("identity");
    }

    boolean hasAnswerCoding() {
        return !answerCoding.equals("identity");
    }

    static boolean isOn(@Nullable String value) {
        return value != null && !value.equals("0") && !value.equalsIgnoreCase("false");
    }

    boolean isRequestPlain() {
        return requestCoding.equals("identity") && !requestFramed;
    }

    /// The body as it was before it was compressed. Damage is an error, never an early end.
    InputStream decoded(InputStream body) throws IOException {
        if (isRequestPlain()) {
            return body;
        }
        PushbackInputStream source = new PushbackInputStream(body);
        int first = source.read();
        if (first < 0) {
            return source;
        }
        source.unread(first);
        InputStream inflated;
        try {
            inflated =
                    switch (requestCoding) {
                        case "gzip" -> new GZIPInputStream(source, BUFFER_BYTES);
                        case "deflate" -> new InflaterInputStream(source);
                        case "lz4" ->
                                new FramedLZ4CompressorInputStream(
                                        new BufferedInputStream(source, BUFFER_BYTES), true);
                        case "zstd" -> new ZstdInputStream(source);
                        default -> source;
                    };
        } catch (IOException damage) {
            throw damaged(damage);
        }
        return new FilterInputStream(requestFramed ? Frames.reader(inflated) : inflated) {
            private long total;

            @Override
            public int read() throws IOException {
                byte[] one = new byte[1];
                return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
            }

            @Override
            public int read(byte[] target, int offset, int length) throws IOException {
                try {
                    int count = in.read(target, offset, length);
                    total += Math.max(0, count);
                    RequestBody.checkSize(total);
                    return count;
                } catch (IOException damage) {
                    throw damaged(damage);
                }
            }
        };
    }

    private static CoppiceException damaged(IOException damage) {
        return new CoppiceException(
                ErrorCode.BAD_ARGUMENTS,
                "Cannot decompress the request's body: "
                        + (damage instanceof EOFException ? "it is cut off" : damage.getMessage()),
                damage);
    }

    /// Compresses an answer. A flush passes on all that was written.
    OutputStream encoder(OutputStream target) throws IOException {
        OutputStream outer =
                switch (answerCoding) {
                    case "gzip" ->
                            new GZIPOutputStream(target, BUFFER_BYTES, true) {
                                {
                                    def.setLevel(Deflater.BEST_SPEED);
                                }
                            };
                    case "lz4" -> new Lz4Stream(target);
                    default -> target;
                };
        return answerFramed ? Frames.writer(outer) : outer;
    }
}
