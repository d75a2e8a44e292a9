package io.coppice.bench;

import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;

/// One HTTP connection for statements without a result. The clients share their cores with the
/// server, so this does the least that it can.
final class Wire implements AutoCloseable {
    private final Socket socket;
    private final byte[] answer = new byte[4096];

    Wire(int port) throws IOException {
        socket = new Socket(InetAddress.getLoopbackAddress(), port);
        socket.setTcpNoDelay(true);
    }

    /// @param sql in ASCII
    void run(String sql) throws IOException {
        socket.getOutputStream()
                .write(
                        ("POST / HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: "
                                        + sql.length()
                                        + "\r\n\r\n"
                                        + sql)
                                .getBytes(StandardCharsets.US_ASCII));
        String head = "";
        while (!head.contains("\r\n\r\n")) {
            int length = socket.getInputStream().read(answer);
            if (length < 0) {
                throw new EOFException("The server closed the connection");
            }
            head += new String(answer, 0, length, StandardCharsets.ISO_8859_1);
        }
        if (!head.startsWith("HTTP/1.1 200") || !head.endsWith("\r\n\r\n")) {
            throw new IOException("The server answered " + head);
        }
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
