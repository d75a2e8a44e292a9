package io.coppice.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.sql.SQLException;

/// Puts an embedded peer behind a loopback port: SQL in the body, TabSeparated out.
public final class PeerServer {
    /// An embedded database.
    interface Peer {
        byte[] run(String sql) throws SQLException;
    }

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
                        int status = HttpURLConnection.HTTP_OK;
                        byte[] answer;
                        try {
                            if (exchange.getRequestHeaders().containsKey("Origin")) {
                                throw new SQLException("Web pages may not query this server");
                            }
                            answer =
                                    peer.run(
                                            new String(
                                                    exchange.getRequestBody().readAllBytes(),
                                                    UTF_8));
                        } catch (SQLException refused) {
                            status = HttpURLConnection.HTTP_BAD_REQUEST;
                            answer = String.valueOf(refused.getMessage()).getBytes(UTF_8);
                        }
                        exchange.sendResponseHeaders(
                                status, answer.length == 0 ? -1 : answer.length);
                        exchange.getResponseBody().write(answer);
                    }
                });
        server.start();
        System.out.println("Listening on 127.0.0.1:" + server.getAddress().getPort());
    }
}
