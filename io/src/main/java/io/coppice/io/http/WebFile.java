package io.coppice.io.http;

import io.coppice.io.ByteRange;
import io.coppice.io.Location;
import io.coppice.io.RangedInput;
import io.coppice.io.ReadAhead;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/// A file on a web server. All its reads see the version that the first one found, or fail.
///
/// The first request asks for the first bytes. If the server sends just those, the rest is read by
/// ranges. Otherwise its answer is a [Download].
public final class WebFile implements Location, AutoCloseable {
    private static final ByteRange FIRST = new ByteRange(0, 16 << 10);
    private static final int LARGEST_RANGE = 8 << 20;
    private static final int ATTEMPTS = 4;
    private static final Duration FIRST_PAUSE = Duration.ofMillis(100);

    private final WebAddress address;
    private final WebClient client;
    private @Nullable RangedInput content;

    private interface Request<T> {
        T make() throws IOException;
    }

    /// Makes no request yet.
    public WebFile(WebAddress address, WebClient client) {
        this.address = address;
        this.client = client;
    }

    @Override
    public InputStream stream() throws IOException {
        return open().from(0);
    }

    @Override
    public boolean isPipe() {
        return false;
    }

    @Override
    public synchronized RangedInput open() throws IOException {
        if (content == null) {
            content = retried(this::begin);
        }
        return content instanceof ByRanges ? new ReadAhead(content) : content;
    }

    @Override
    public synchronized long estimatedSize() {
        return content instanceof ByRanges ranges ? ranges.size() : 0;
    }

    private RangedInput begin() throws IOException {
        Answer answer = client.get(address, FIRST);
        if (answer.status != 200) {
            try (Answer first = answer) {
                Answer.Part part = first.part();
                if (part != null && holdsStartOf(part, FIRST)) {
                    return new ByRanges(part, body(first, part));
                }
            }
            answer = client.get(address, null);
        }
        try {
            return new Download(answer);
        } catch (IOException failure) {
            answer.close();
            throw failure;
        }
    }

    /// A server may send less than it was asked for.
    private static boolean holdsStartOf(Answer.Part part, ByteRange wanted) {
        ByteRange sent = part.range();
        return sent.start() == wanted.start()
                && sent.start() < sent.end()
                && sent.end() <= wanted.end();
    }

    private static byte[] body(Answer answer, Answer.Part part) throws IOException {
        int length = (int) (part.range().end() - part.range().start());
        byte[] bytes = answer.readNBytes(length);
        if (bytes.length < length || answer.read() >= 0) {
            throw new WebClient.Passing(
                    "the answer is cut short, or is not the range that it states");
        }
        return bytes;
    }

    private static <T> T retried(Request<T> request) throws IOException {
        for (int attempt = 1; ; attempt++) {
            try {
                return request.make();
            } catch (WebClient.Passing failure) {
                if (attempt == ATTEMPTS) {
                    throw failure;
                }
                LockSupport.parkNanos(FIRST_PAUSE.toNanos() << (attempt - 1));
            }
        }
    }

    private final class ByRanges implements RangedInput {
        private final Answer.Part first;
        private final byte[] start;

        ByRanges(Answer.Part first, byte[] start) {
            this.first = first;
            this.start = start;
        }

        @Override
        public long size() {
            return first.size();
        }

        @Override
        public int read(long position, ByteBuffer target) throws IOException {
            if (position >= size()) {
                return -1;
            }
            int length =
                    (int) Math.min(size() - position, Math.min(target.remaining(), LARGEST_RANGE));
            if (position < start.length || length == 0) {
                int from = (int) Math.min(position, start.length);
                int count = Math.min(length, start.length - from);
                target.put(start, from, count);
                return count;
            }
            byte[] bytes = retried(() -> fetch(new ByteRange(position, position + length)));
            target.put(bytes);
            return bytes.length;
        }

        private byte[] fetch(ByteRange range) throws IOException {
            try (Answer answer = client.get(address, range)) {
                Answer.Part part = answer.part();
                if (part == null
                        || part.size() != size()
                        || !part.version().equals(first.version())
                        || !holdsStartOf(part, range)) {
                    throw new IOException(
                            "the file changed while it was read, or the server sends another range than it is asked for");
                }
                return body(answer, part);
            }
        }

        @Override
        public void close() {}
    }

    @Override
    public synchronized void close() {
        try {
            if (content instanceof Download download) {
                download.discard();
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
