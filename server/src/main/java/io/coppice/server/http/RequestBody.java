package io.coppice.server.http;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.TimeUnit;

/// A request's body, as a stream that the event loop fills and a statement reads.
///
/// It ends only where the request says that it does. If the connection is lost before, reading
/// fails, so half an insert is never taken for a whole one.
final class RequestBody extends InputStream {
    private static final int FULL_BYTES = 4 << 20;

    /// Of a body, both as it is sent and decompressed.
    private static final long MAX_BYTES = 256L << 30;

    private final Runnable onRoom;
    private final Deque<ByteBuffer> pieces = new ArrayDeque<>();
    private int held;
    private long total;
    private boolean paused;
    private boolean complete;
    private boolean cutOff;
    private boolean closed;

    /// @param onRoom is told when a body that was full has room again
    RequestBody(Runnable onRoom) {
        this.onRoom = onRoom;
    }

    synchronized void add(ByteBuf bytes, boolean last) {
        if (!closed && bytes.isReadable()) {
            pieces.add(ByteBuffer.wrap(ByteBufUtil.getBytes(bytes)));
            held += bytes.readableBytes();
            paused |= held >= FULL_BYTES;
        }
        complete = last;
        notifyAll();
    }

    /// Its first bytes, as far as they came in one piece. They stay unread.
    synchronized String firstPiece(int most) {
        ByteBuffer first = pieces.peek();
        return first == null
                ? ""
                : StandardCharsets.ISO_8859_1
                        .decode(first.slice(first.position(), Math.min(most, first.remaining())))
                        .toString();
    }

    synchronized boolean isFull() {
        return paused;
    }

    synchronized void cutOff() {
        cutOff = true;
        notifyAll();
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public synchronized int read(byte[] target, int offset, int length) throws IOException {
        if (length == 0) {
            return 0;
        }
        awaitBytes();
        ByteBuffer piece = pieces.peek();
        if (piece == null) {
            return -1;
        }
        int count = Math.min(length, piece.remaining());
        piece.get(target, offset, count);
        if (!piece.hasRemaining()) {
            pieces.remove();
        }
        held -= count;
        total += count;
        checkSize(total);
        resumeIfRoom();
        return count;
    }

    static void checkSize(long bytes) {
        if (bytes > MAX_BYTES) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "A request's body may hold "
                            + (MAX_BYTES >> 30)
                            + " GiB. Send the rows in several requests");
        }
    }

    private void awaitBytes() throws InterruptedIOException {
        long deadline = System.nanoTime() + HttpServer.CLIENT_PATIENCE.toNanos();
        while (pieces.isEmpty() && !complete) {
            if (cutOff) {
                throw new CoppiceException(
                        ErrorCode.NETWORK_ERROR,
                        "The connection closed before the request's body ended");
            }
            long left = deadline - System.nanoTime();
            if (left <= 0) {
                throw new CoppiceException(
                        ErrorCode.SOCKET_TIMEOUT,
                        "The client sent nothing for "
                                + HttpServer.CLIENT_PATIENCE.toMinutes()
                                + " minutes");
            }
            try {
                TimeUnit.NANOSECONDS.timedWait(this, left);
            } catch (InterruptedException interrupted) {
                Thread.currentThread().interrupt();
                throw new InterruptedIOException();
            }
        }
    }

    private void resumeIfRoom() {
        if (paused && held <= FULL_BYTES / 2) {
            paused = false;
            onRoom.run();
        }
    }

    /// Drops the rest as it arrives. A client may not read its answer before it has sent
    /// everything.
    @Override
    public synchronized void close() {
        closed = true;
        pieces.clear();
        held = 0;
        resumeIfRoom();
    }
}
