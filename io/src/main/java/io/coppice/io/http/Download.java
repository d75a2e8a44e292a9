package io.coppice.io.http;

import io.coppice.io.RangedInput;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.ReadableByteChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import org.jspecify.annotations.Nullable;

/// An answer that can be had only whole. It is copied to a temporary file as far as anyone has
/// read, so all readers see the same bytes, and a LIMIT need not wait for the end.
final class Download implements RangedInput {
    private final Answer answer;
    private final FileChannel copy;
    private final byte[] buffer = new byte[64 << 10];
    private long held;
    private boolean whole;
    private @Nullable IOException failure;

    Download(Answer answer) throws IOException {
        this.answer = answer;
        // What is compressed in these ways is known by its first bytes, as in a file.
        if (!answer.encoding().matches("identity|(x-)?gzip|zstd|xz|bz2")) {
            throw new IOException(
                    "the answer's Content-Encoding is none of identity, gzip, zstd, xz and bz2");
        }
        copy =
                FileChannel.open(
                        Files.createTempFile("coppice-", null),
                        StandardOpenOption.READ,
                        StandardOpenOption.WRITE,
                        StandardOpenOption.DELETE_ON_CLOSE);
    }

    /// Copies up to a position, or to the end. Gives how many bytes are held.
    private synchronized long reach(long position) throws IOException {
        while (held <= position && !whole) {
            if (failure != null) {
                throw failure;
            }
            try {
                int count = answer.read(buffer);
                whole = count < 0;
                ByteBuffer bytes = ByteBuffer.wrap(buffer, 0, Math.max(0, count));
                while (bytes.hasRemaining()) {
                    held += copy.write(bytes, held);
                }
            } catch (IOException lost) {
                failure = lost;
            }
        }
        return held;
    }

    @Override
    public long size() throws IOException {
        return reach(Long.MAX_VALUE);
    }

    @Override
    public int read(long position, ByteBuffer target) throws IOException {
        return reach(position) <= position ? -1 : copy.read(target, position);
    }

    /// A plain channel, since one that can seek is asked for its size.
    @Override
    public InputStream from(long start) {
        return Channels.newInputStream(
                new ReadableByteChannel() {
                    private long position = start;

                    @Override
                    public int read(ByteBuffer target) throws IOException {
                        int count = Download.this.read(position, target);
                        position += Math.max(0, count);
                        return count;
                    }

                    @Override
                    public boolean isOpen() {
                        return copy.isOpen();
                    }

                    @Override
                    public void close() {}
                });
    }

    /// Others may still read it, until it is discarded.
    @Override
    public void close() {}

    void discard() throws IOException {
        answer.close();
        copy.close();
    }
}
