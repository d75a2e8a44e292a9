package io.coppice.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.coppice.engine.session.Engine;
import io.coppice.postgres.PostgresExtension;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.StringJoiner;

/// A server on a free port, and a client for it.
final class TestServer implements AutoCloseable {
    private final Engine engine;
    private final HttpServer server;
    private final HttpClient client =
            HttpClient.newBuilder()
                    .version(HttpClient.Version.HTTP_1_1)
                    .proxy(HttpClient.Builder.NO_PROXY)
                    .build();

    TestServer(Path directory) {
        engine = Engine.open(directory);
        engine.extend(new PostgresExtension());
        server = HttpServer.start(engine, 0);
    }

    Engine engine() {
        return engine;
    }

    int port() {
        return server.port();
    }

    /// @param parameters names and values in turn
    HttpRequest.Builder request(String... parameters) {
        StringJoiner url = new StringJoiner("&", "http://127.0.0.1:" + server.port() + "/?", "");
        for (int i = 0; i < parameters.length; i += 2) {
            url.add(parameters[i] + "=" + URLEncoder.encode(parameters[i + 1], UTF_8));
        }
        return HttpRequest.newBuilder(URI.create(url.toString())).timeout(Duration.ofMinutes(2));
    }

    <T> HttpResponse<T> send(HttpRequest.Builder request, HttpResponse.BodyHandler<T> body) {
        return client.sendAsync(request.build(), body).join();
    }

    HttpResponse<String> send(HttpRequest.Builder request) {
        return send(request, HttpResponse.BodyHandlers.ofString());
    }

    HttpResponse<String> post(String body, String... parameters) {
        return send(request(parameters).POST(HttpRequest.BodyPublishers.ofString(body)));
    }

    /// The answer to a statement that must succeed, without its last line break.
    String ask(String body, String... parameters) {
        HttpResponse<String> response = post(body, parameters);
        assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
        return response.body().replaceFirst("\n\\z", "");
    }

    /// Opens a connection and sends the text as it is.
    Socket sendRaw(String text) throws IOException {
        Socket socket = new Socket(InetAddress.ofLiteral(HttpServer.ADDRESS), server.port());
        socket.setSoTimeout(120_000);
        socket.getOutputStream().write(text.getBytes(UTF_8));
        return socket;
    }

    /// All that the server sends until it closes the connection.
    String askRaw(String text) throws IOException {
        try (Socket socket = sendRaw(text)) {
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        }
    }

    /// Waits for a statement to end, and gives its error.
    String awaitEnd(String queryId) throws InterruptedException {
        for (int attempt = 0; attempt < 6000; attempt++) {
            String logged =
                    ask(
                            "SELECT type, exception FROM system.query_log WHERE query_id = '"
                                    + queryId
                                    + "'");
            if (!logged.isEmpty()) {
                return logged;
            }
            Thread.sleep(10);
        }
        throw new AssertionError("The statement " + queryId + " did not end");
    }

    @Override
    public void close() {
        client.shutdownNow();
        server.close();
        engine.close();
    }
}
