package io.coppice.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.function.Consumer;

/// Puts an embedded peer behind a loopback port: SQL in the body, TabSeparated out.
public final class PeerServer {
    /// An embedded database.
    interface Peer {
        /// Hands over the answer, which is good only during that call.
        void run(String sql, Consumer<MemorySegment> answer) throws SQLException;
    }

    private static final int PIECE_BYTES = 1 << 18;

    private PeerServer() {}

    /// Takes the data directory, and then chDB's library, or an empty string for DuckDB.
    public static void main(String[] arguments) throws IOException, SQLException {
        Path data = Path.of(arguments[0]);
        Peer peer =
                arguments[1].isEmpty()
                        ? new DuckDbPeer(data)
                        : new ClickHousePeer(data, Path.of(arguments[1]));
        HttpServer server =
                HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext(
                "/",
                exchange -> {
                    try (exchange) {
                        try {
                            if (exchange.getRequestHeaders().containsKey("Origin")) {
                                throw new SQLException("Web pages may not query this server");
                            }
                            peer.run(
                                    new String(exchange.getRequestBody().readAllBytes(), UTF_8),
                                    answer -> send(exchange, HttpURLConnection.HTTP_OK, answer));
                        } catch (SQLException refused) {
                            send(
                                    exchange,
                                    HttpURLConnection.HTTP_BAD_REQUEST,
                                    MemorySegment.ofArray(
                                            String.valueOf(refused.getMessage()).getBytes(UTF_8)));
                        }
                    }
                });
        server.start();
        System.out.println("Listening on 127.0.0.1:" + server.getAddress().getPort());
    }

    /// An answer may be larger than the heap.
    private static void send(HttpExchange exchange, int status, MemorySegment answer) {
        long size = answer.byteSize();
        try {
            exchange.sendResponseHeaders(status, size == 0 ? -1 : size);
            for (long at = 0; at < size; at += PIECE_BYTES) {
                exchange.getResponseBody()
                        .write(
                                answer.asSlice(at, Math.min(PIECE_BYTES, size - at))
                                        .toArray(ValueLayout.JAVA_BYTE));
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
