package io.coppice.capture.source;

import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.time.Duration;
import javax.net.SocketFactory;
import org.jspecify.annotations.Nullable;

/// Makes sockets for a slot's stream. Once one has been emptied, it tells whoever only peeks that
/// nothing has come, until [#PAUSE] is over. A read that waits is served at once.
///
/// The source sends each message on its own. If its reader is always waiting, each also costs it a
/// packet and a wake-up, which is twice the work of decoding it. Left alone, messages are joined in
/// its kernel.
public final class PacedSockets extends SocketFactory {
    public static final Duration PAUSE = Duration.ofMillis(20);
    private static final int BUFFER_BYTES = 1 << 18;

    @Override
    public Socket createSocket() {
        return new Socket() {
            private @Nullable InputStream input;

            @Override
            public synchronized InputStream getInputStream() throws IOException {
                if (input == null) {
                    input = new Input(this, super.getInputStream());
                }
                return input;
            }
        };
    }

    private static final class Input extends InputStream {
        private final Socket socket;
        private final InputStream source;
        private final byte[] buffer = new byte[BUFFER_BYTES];
        private int from;
        private int to;
        private long pausedUntil = System.nanoTime();

        Input(Socket socket, InputStream source) {
            this.socket = socket;
            this.source = source;
        }

        @Override
        public int available() {
            return to - from;
        }

        @Override
        public int read() throws IOException {
            return fill() ? Byte.toUnsignedInt(buffer[from++]) : -1;
        }

        @Override
        public int read(byte[] target, int offset, int length) throws IOException {
            if (length > 0 && !fill()) {
                return -1;
            }
            int count = Math.min(length, to - from);
            System.arraycopy(buffer, from, target, offset, count);
            from += count;
            return count;
        }

        private boolean fill() throws IOException {
            if (from < to) {
                return true;
            }
            int patience = socket.getSoTimeout();
            if (patience > 0
                    && patience < PAUSE.toMillis()
                    && System.nanoTime() - pausedUntil < 0) {
                throw new SocketTimeoutException();
            }
            int count = source.read(buffer);
            from = 0;
            to = Math.max(count, 0);
            if (count < buffer.length) {
                pausedUntil = System.nanoTime() + PAUSE.toNanos();
            }
            return count > 0;
        }

        @Override
        public void close() throws IOException {
            source.close();
        }
    }

    @Override
    public Socket createSocket(String host, int port) throws IOException {
        return createSocket(InetAddress.getByName(host), port);
    }

    @Override
    public Socket createSocket(InetAddress host, int port) throws IOException {
        return createSocket(host, port, null, 0);
    }

    @Override
    public Socket createSocket(String host, int port, InetAddress local, int localPort)
            throws IOException {
        return createSocket(InetAddress.getByName(host), port, local, localPort);
    }

    @Override
    public Socket createSocket(
            InetAddress host, int port, @Nullable InetAddress local, int localPort)
            throws IOException {
        Socket socket = createSocket();
        socket.bind(new InetSocketAddress(local, localPort));
        socket.connect(new InetSocketAddress(host, port));
        return socket;
    }
}
