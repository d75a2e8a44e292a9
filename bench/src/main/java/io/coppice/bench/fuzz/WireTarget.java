package io.coppice.bench.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.postgres.PostgresServer;
import io.coppice.server.http.HttpServer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.nio.charset.StandardCharsets;

/// Sends any bytes to a server in this process. The first byte chooses what they are: HTTP,
/// PostgreSQL's messages from the start, or those after a login.
public final class WireTarget {
    private static final int HTTP_PORT = HttpServer.start(Subject.ENGINE, 0).port();
    private static final int POSTGRES_PORT = PostgresServer.start(Subject.ENGINE, 0).port();

    private static final int HTTP_PATIENCE_MILLIS = 10;

    private WireTarget() {}

    /// Starts the engine before any input is timed.
    public static void fuzzerInitialize() {
        Subject.expectAnswer("SELECT 1".getBytes(UTF_8));
    }

    public static void fuzzerTestOneInput(byte[] input) throws IOException {
        int kind = input.length == 0 ? 0 : Math.floorMod(input[0], 3);
        ByteArrayOutputStream answer = new ByteArrayOutputStream();
        try (Socket socket =
                new Socket(
                        InetAddress.getLoopbackAddress(), kind == 0 ? HTTP_PORT : POSTGRES_PORT)) {
            // A reset leaves no port waiting.
            socket.setSoLinger(true, 0);
            socket.setTcpNoDelay(true);
            socket.getOutputStream().write(kind == 2 ? Seeds.login() : new byte[0]);
            socket.getOutputStream()
                    .write(input, Math.min(1, input.length), Math.max(0, input.length - 1));
            // An HTTP client that stops sending has cancelled its statement.
            if (kind == 0) {
                socket.setSoTimeout(HTTP_PATIENCE_MILLIS);
            } else {
                socket.shutdownOutput();
            }
            socket.getInputStream().transferTo(answer);
        } catch (SocketException | SocketTimeoutException _) {
            // The server has hung up, or waits for more.
        }
        expectNoBug(input, answer);
    }

    static void expectNoBug(byte[] input, ByteArrayOutputStream answer) {
        if (answer.toString(StandardCharsets.ISO_8859_1).contains("Coppice has a bug")
                && !new String(input, StandardCharsets.ISO_8859_1).contains("has a bug")) {
            throw new AssertionError(answer.toString(StandardCharsets.ISO_8859_1));
        }
    }
}
