package io.coppice.io.http;

import io.coppice.io.ByteRange;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// The body of an answer. Reading fails if it ends before its stated length, or its last chunk.
final class Answer extends InputStream {
    private static final Pattern RANGE =
            Pattern.compile("(?i)bytes (\\d{1,18})-(\\d{1,18})/(\\d{1,18})");

    final int status;
    private final HttpURLConnection connection;
    private final WebClient client;

    /// Negative if no length is stated.
    private long missing;

    private boolean ended;

    /// Which bytes of a file of `size` bytes an answer holds.
    ///
    /// @param version changes when the file does, if the server tells
    record Part(ByteRange range, long size, String version) {}

    Answer(HttpURLConnection connection, int status, WebClient client) {
        this.connection = connection;
        this.status = status;
        this.client = client;
        missing =
                connection.getHeaderField("Transfer-Encoding") == null
                        ? connection.getContentLengthLong()
                        : -1;
    }

    /// Absent unless it is a range of the plain bytes of a file whose size is known.
    @Nullable Part part() {
        Matcher range = RANGE.matcher(String.valueOf(connection.getHeaderField("Content-Range")));
        if (status != 206 || !encoding().equals("identity") || !range.matches()) {
            return null;
        }
        String tag = connection.getHeaderField("ETag");
        return new Part(
                new ByteRange(Long.parseLong(range.group(1)), Long.parseLong(range.group(2)) + 1),
                Long.parseLong(range.group(3)),
                tag != null ? tag : String.valueOf(connection.getHeaderField("Last-Modified")));
    }

    String encoding() {
        return Objects.requireNonNullElse(connection.getContentEncoding(), "identity")
                .toLowerCase(Locale.ROOT);
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
    }

    @Override
    public int read(byte[] target, int from, int length) throws IOException {
        client.checkCancelled().run();
        int count;
        try {
            count = ended ? -1 : connection.getInputStream().read(target, from, length);
            if (count < 0 && missing > 0) {
                throw new EOFException();
            }
        } catch (IOException failure) {
            throw WebClient.broken(failure);
        }
        ended = count < 0;
        missing -= Math.max(0, count);
        return count;
    }

    /// A connection whose answer was read whole is kept for the next request.
    @Override
    public void close() {
        if (!ended && missing != 0) {
            connection.disconnect();
        }
    }
}
