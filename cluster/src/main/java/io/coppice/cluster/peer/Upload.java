package io.coppice.cluster.peer;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLong;

/// Copies a request to a connection, and gives up on a server that has stopped reading. A socket
/// has no time limit for writes, but an interrupt ends a virtual thread's.
final class Upload {
    private static final int PIECE_BYTES = 64 << 10;

    private Upload() {}

    /// Closes `body` only if all of `request` went into it.
    static void copy(InputStream request, OutputStream body, Duration patience) throws IOException {
        AtomicLong pieces = new AtomicLong();
        FutureTask<Boolean> copying =
                new FutureTask<>(() -> {
                    for (byte[] piece = request.readNBytes(PIECE_BYTES);
                            piece.length > 0;
                            piece = request.readNBytes(PIECE_BYTES)) {
                        body.write(piece);
                        pieces.incrementAndGet();
                    }
                    body.close();
                    return true;
                });
        Thread thread = Thread.startVirtualThread(copying);
        try {
            for (long seen = 0;
                    !thread.join(patience.isZero() ? Duration.ofDays(1) : patience);
                    seen = pieces.get()) {
                if (pieces.get() == seen) {
                    throw new SocketTimeoutException("it has stopped reading");
                }
            }
            boolean _ = copying.get();
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException();
        } catch (ExecutionException failure) {
            throw new IOException(requireNonNull(failure.getCause()).getMessage(), failure);
        } finally {
            thread.interrupt();
        }
    }
}
