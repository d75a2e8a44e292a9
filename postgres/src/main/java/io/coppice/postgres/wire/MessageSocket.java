package io.coppice.postgres.wire;

import static java.util.Objects.requireNonNull;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.text.TextBuffer;
import io.coppice.engine.network.Deadlines;
import io.coppice.engine.network.Tls;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/// Frames the messages of one socket. One thread uses it at a time, and any may [#close()] it.
///
/// A write blocks while the client does not read, and that holds up the query that produces the
/// rows.
public final class MessageSocket {
    private static final int BUFFER_BYTES = 64 << 10;
    private static final int MOST_STARTUP_BYTES = 10_000;

    private final Socket socket;
    private final ServerLimits limits;
    private final @Nullable Tls tls;
    private InputStream input;
    private OutputStream output;
    private boolean secured;
    private final Deadlines deadlines;
    private TextBuffer out = new TextBuffer();

    /// The bytes of `out` that are whole messages.
    private int complete;

    private @Nullable FrontendMessage ahead;
    private boolean lost;

    public MessageSocket(Socket socket, ServerLimits limits, @Nullable Tls tls) throws IOException {
        this.tls = tls;
        this.output = socket.getOutputStream();
        this.socket = socket;
        this.limits = limits;

        this.input = new BufferedInputStream(socket.getInputStream(), BUFFER_BYTES);
        this.deadlines = new Deadlines(limits.login(), limits.patience());
    }

    public InetAddress client() {
        return socket.getInetAddress();
    }

    /// Whether the port has TLS, and the client has yet to start it.
    public boolean awaitsTls() {
        return tls != null && !secured;
    }

    /// Agrees to a request for TLS, and shakes hands.
    public void startTls() {
        try {
            // Anyone on the way may have added them, and they would pass for the client's.
            if (input.available() > 0) {
                throw SqlStateException.violation("Plain bytes followed the request for TLS");
            }
            answer('S');
            Socket inner = requireNonNull(tls).accept(socket);
            input = new BufferedInputStream(inner.getInputStream(), BUFFER_BYTES);
            output = inner.getOutputStream();
            secured = true;
        } catch (IOException failure) {
            close();
            throw broken(failure);
        }
    }

    public void loggedIn() {
        deadlines.loggedIn();
    }

    public boolean isOverdue() {
        return deadlines.isOverdue();
    }

    /// Whether no further message can be read.
    public boolean isLost() {
        return lost;
    }

    /// The first messages of a connection have no type.
    public FrontendMessage readStartup() {
        return receive(false, MOST_STARTUP_BYTES, limits.login());
    }

    /// A client that is not logged in may send only little.
    public FrontendMessage readLogin() {
        return receive(true, MOST_STARTUP_BYTES, limits.login());
    }

    public FrontendMessage read() {
        return read(limits.patience());
    }

    public FrontendMessage read(Duration patience) {
        FrontendMessage next =
                ahead != null ? ahead : receive(true, limits.messageBytes(), patience);
        ahead = null;
        return next;
    }

    /// The message that [#read()] will give. A client may not wait for an answer before it has sent
    /// Sync or Flush, so until then there is one.
    public FrontendMessage peek() {
        ahead = read();
        return ahead;
    }

    private FrontendMessage receive(boolean typed, int mostBytes, Duration patience) {
        // Whatever fails leaves the stream inside a message.
        boolean wasLost = lost;
        lost = true;
        try {
            socket.setSoTimeout(Math.toIntExact(patience.toMillis()));
            FrontendMessage head = new FrontendMessage('\0', exactly(typed ? 5 : 4));
            char type = typed ? head.int8() : '\0';
            long length = Integer.toUnsignedLong(head.int32()) - 4;
            if (length < 0 || length > mostBytes) {
                throw SqlStateException.violation(
                        "A message may have at most "
                                + mostBytes
                                + " bytes, and this one says that it has "
                                + length);
            }
            FrontendMessage message = new FrontendMessage(type, exactly((int) length));
            lost = wasLost;
            return message;
        } catch (SocketTimeoutException _) {
            throw new SqlStateException(
                    "57P05",
                    "The client sent nothing for "
                            + patience.toMillis() / 1000.0
                            + " seconds, so the connection is closed. An open transaction was rolled back");
        } catch (IOException failure) {
            throw broken(failure);
        }
    }

    /// Memory grows with the bytes that arrive, not with the length that was announced.
    private byte[] exactly(int length) throws IOException {
        byte[] bytes = input.readNBytes(length);
        if (bytes.length < length) {
            throw new EOFException("the client has gone");
        }
        return bytes;
    }

    /// Starts a message, in place of any that was left unfinished. Append its body to the result,
    /// and call [#end()].
    public TextBuffer begin(char type) {
        out.resize(complete);
        BigEndian.openLength(out.append(type));
        return out;
    }

    public void end() {
        BigEndian.setInt32(out, complete + 1, out.size() - complete - 1);
        complete = out.size();
        if (complete >= BUFFER_BYTES) {
            flush();
        }
    }

    /// Sends a message without a body.
    public void send(char type) {
        begin(type);
        end();
    }

    /// The one-byte answer to a request for encryption.
    public void answer(char answer) {
        complete = out.append(answer).size();
        flush();
    }

    public void flush() {

        try {
            deadlines.write(output, out.bytes(), 0, complete);
        } catch (IOException failure) {
            throw broken(failure);
        } finally {
            complete = 0;
            out = out.bytes().length > 4 * BUFFER_BYTES ? new TextBuffer() : out;
            out.clear();
        }
    }

    private CoppiceException broken(IOException failure) {
        lost = true;
        return new CoppiceException(
                ErrorCode.NETWORK_ERROR,
                "The connection is lost: " + failure.getMessage(),
                failure);
    }

    public void close() {
        try {
            socket.close();
        } catch (IOException _) {
            // Nobody is left to tell.
        }
    }
}
