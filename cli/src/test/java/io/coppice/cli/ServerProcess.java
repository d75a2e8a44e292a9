package io.coppice.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.coppice.testing.TestDatabase;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/// A real server in a process of its own, asked over HTTP.
final class ServerProcess implements AutoCloseable {
    private static final Pattern ADDRESS = Pattern.compile("127\\.0\\.0\\.1:(\\d+)");

    private final ProcessBuilder command;
    private final Path log;
    private Process process;
    private int port;

    /// @param folder for its log, and its working directory
    ServerProcess(Path folder, Path data, Consumer<ProcessBuilder> preparation, String... options)
            throws IOException {
        log = folder.resolve("server.log");
        command =
                CommandLineTest.command(
                        folder,
                        List.of("-XX:TieredStopAtLevel=1", "-Xmx512m"),
                        "server",
                        "--path",
                        data.toString(),
                        "--http-port",
                        "0");
        command.command().addAll(List.of(options));
        preparation.accept(command.redirectErrorStream(true).redirectOutput(log.toFile()));
        process = command.start();
        awaitPort();
    }

    private void awaitPort() {
        TestDatabase.await(() -> !process.isAlive() || ADDRESS.matcher(log()).find());
        Matcher address = ADDRESS.matcher(log());
        assertThat(address.find()).as(log()).isTrue();
        port = Integer.parseInt(address.group(1));
    }

    int port() {
        return port;
    }

    String log() {
        try {
            return Files.readString(log);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /// After `kill -9`.
    void restart() throws IOException {
        close();
        process = command.start();
        awaitPort();
    }

    /// The result, or the error.
    String answer(String sql) {
        try {
            HttpURLConnection request =
                    (HttpURLConnection)
                            URI.create("http://127.0.0.1:" + port + "/?wait_end_of_query=1")
                                    .toURL()
                                    .openConnection(Proxy.NO_PROXY);
            request.setDoOutput(true);
            request.setReadTimeout(60_000);
            request.getOutputStream().write(sql.getBytes(UTF_8));
            try (InputStream body =
                    request.getResponseCode() == HttpURLConnection.HTTP_OK
                            ? request.getInputStream()
                            : request.getErrorStream()) {
                return new String(body.readAllBytes(), UTF_8).strip();
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(sql + "\n" + log(), failure);
        }
    }

    void run(String... statements) {
        for (String sql : statements) {
            assertThat(answer(sql)).as(sql).doesNotStartWith("Code: ");
        }
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
