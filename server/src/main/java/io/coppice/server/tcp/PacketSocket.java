package io.coppice.server.tcp;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.text.TextBuffer;
import io.coppice.engine.network.Deadlines;
import io.coppice.engine.network.PortLimits;
import io.coppice.engine.network.Tls;
import io.coppice.formats.block.BinaryStream;
import java.io.BufferedOutputStream;
import java.io.EOFException;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.Objects;
import java.util.zip.ZipException;
import org.jspecify.annotations.Nullable;

/// The bytes of one connection. One thread at a time reads, one at a time writes, and any may
/// [#close()] it.
///
/// A packet does not state its length. So once the reading of one has failed, no other can be
/// found.
final class PacketSocket {
    static final int HELLO = 0;
    static final int QUERY = 1;
    static final int DATA = 2;
    static final int CANCEL = 3;
    static final int PING = 4;
    static final int TABLES_STATUS = 5;
    static final int KEEP_ALIVE = 6;
    static final int SCALAR = 7;

    /// What [#peek] gives if the client has gone, and if it has sent nothing.
    static final int END = -1;

    static final int NOTHING = -2;

    private static final int BUFFER_BYTES = 64 << 10;
    private static final Duration LINGER = Duration.ofSeconds(1);

    /// Reads what follows a packet's type.
    interface Body<T> {
        T read(BinaryStream stream) throws IOException;
    }

    private final Socket plain;
    private final PortLimits limits;
    private final @Nullable Tls tls;
    private final Deadlines deadlines;
    private Socket socket;
    private BinaryStream input;
    private OutputStream output;
    private volatile boolean lost;

    PacketSocket(Socket plain, PortLimits limits, @Nullable Tls tls) throws IOException {
        this.plain = plain;
        this.limits = limits;
        this.tls = tls;
        deadlines = new Deadlines(limits.login(), limits.patience());
        socket = plain;
        input = new BinaryStream(plain.getInputStream());
        output = timed(plain.getOutputStream());
    }

    private OutputStream timed(OutputStream target) {
        return new BufferedOutputStream(
                new FilterOutputStream(target) {
                    @Override
                    public void write(byte[] bytes, int offset, int length) throws IOException {
                        deadlines.write(out, bytes, offset, length);
                    }
                },
                BUFFER_BYTES);
    }

    /// Shakes hands, if the port has TLS.
    void open() {
        try {
            if (tls != null) {
                socket = tls.accept(plain);
                input = new BinaryStream(socket.getInputStream());
                output = timed(socket.getOutputStream());
            }
        } catch (IOException failure) {
            close();
            throw broken(failure);
        }
    }

    InetAddress client() {
        return plain.getInetAddress();
    }

    PortLimits limits() {
        return limits;
    }

    Deadlines deadlines() {
        return deadlines;
    }

    /// Whether no further packet can be read.
    boolean isLost() {
        return lost || plain.isClosed();
    }

    /// The type of the next packet, which stays to be read.
    int peek(Duration patience) {
        try {
            socket.setSoTimeout(Math.toIntExact(patience.toMillis()));
            return input.peek();
        } catch (SocketTimeoutException _) {
            return NOTHING;
        } catch (IOException _) {
            return END;
        }
    }

    /// Takes the packet that [#peek] has seen.
    <T> T read(Body<T> body) {
        return readUntyped(stream -> {
            stream.skipNBytes(1);
            return body.read(stream);
        });
    }

    <T> T readUntyped(Body<T> body) {
        lost = true;
        try {
            socket.setSoTimeout(Math.toIntExact(limits.patience().toMillis()));
            T value = body.read(input);
            lost = false;
            return value;
        } catch (SocketTimeoutException _) {
            throw unexpected(NOTHING, limits.patience());
        } catch (ZipException damage) {
            throw new CoppiceException(
                    ErrorCode.INCORRECT_DATA, "Cannot decompress a block: " + damage.getMessage());
        } catch (IOException failure) {
            throw broken(failure);
        }
    }

    /// Takes a packet that has no body.
    void skip() {
        boolean _ = read(_ -> true);
    }

    /// The error for what [#peek] gave after some time, which ends the connection.
    CoppiceException unexpected(int type, Duration waited) {
        lost = true;
        return switch (type) {
            case END -> broken(new EOFException());
            case NOTHING ->
                    new CoppiceException(
                            ErrorCode.SOCKET_TIMEOUT,
                            "The client sent nothing for "
                                    + waited.toMillis() / 1000.0
                                    + " seconds, so the connection is closed");
            default ->
                    new CoppiceException(
                            ErrorCode.UNEXPECTED_PACKET_FROM_CLIENT,
                            "A packet of type " + type + " is not expected here");
        };
    }

    /// A string of a packet. Memory grows with the bytes that arrive, not with their stated number.
    static byte[] bytes(BinaryStream stream, int most, String what) throws IOException {
        long length = stream.count();
        if (length > most) {
            throw new CoppiceException(
                    ErrorCode.TOO_LARGE_STRING_SIZE,
                    what + " may have at most " + most + " bytes, and this one has " + length);
        }
        byte[] bytes = stream.readNBytes((int) length);
        if (bytes.length < length) {
            throw new EOFException();
        }
        return bytes;
    }

    static String text(BinaryStream stream, int most, String what) throws IOException {
        return new String(bytes(stream, most, what), UTF_8);
    }

    /// What is written here waits for [#flush], or until there is much of it.
    OutputStream output() {
        return output;
    }

    void write(TextBuffer bytes, OutputStream through) {
        try {
            bytes.writeTo(through);
        } catch (IOException failure) {
            close();
            throw broken(failure);
        } finally {
            bytes.clear();
        }
    }

    void flush() {
        try {
            output.flush();
        } catch (IOException failure) {
            close();
            throw broken(failure);
        }
    }

    private CoppiceException broken(IOException failure) {
        lost = true;
        return new CoppiceException(
                ErrorCode.NETWORK_ERROR,
                "The connection is lost: "
                        + Objects.requireNonNullElse(failure.getMessage(), "the client has gone"),
                failure);
    }

    /// Takes what the client still sends, for a moment. Closing a socket with unread bytes resets
    /// it, and the client would lose the error that says why.
    void linger() {
        long start = System.nanoTime();
        byte[] ignored = new byte[BUFFER_BYTES];
        try {
            plain.shutdownOutput();
            plain.setSoTimeout(Math.toIntExact(LINGER.toMillis()));
            while (System.nanoTime() - start < LINGER.toNanos()) {
                if (plain.getInputStream().read(ignored) < 0) {
                    return;
                }
            }
        } catch (IOException _) {
            // It has gone, or has had its time.
        }
    }

    void close() {
        try {
            plain.close();
        } catch (IOException _) {
            // Nobody is left to tell.
        }
    }
}
