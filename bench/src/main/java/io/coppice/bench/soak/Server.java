package io.coppice.bench.soak;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// The server's process, which any thread may ask while another kills it.
final class Server implements AutoCloseable {
    private static final Pattern ADDRESS = Pattern.compile("http://127\\.0\\.0\\.1:\\d+");
    private static final Duration PATIENCE = Duration.ofMinutes(5);

    private final HttpClient client =
            HttpClient.newBuilder()
                    .version(HttpClient.Version.HTTP_1_1)
                    .proxy(HttpClient.Builder.NO_PROXY)
                    .build();
    private final ProcessBuilder command;
    private final Path data;
    private final Path log;
    private volatile @Nullable Process process;
    private String address = "";
    private int starts;

    /// One process, from its start to its death.
    private record Life(int number, String address) {}

    /// The server has answered with an error.
    static final class Refusal extends RuntimeException {
        Refusal(String sql, String error) {
            super(sql.substring(0, Math.min(sql.length(), 300)) + "\n" + error);
        }
    }

    Server(Path launcher, Path folder) {
        data = folder.resolve("data");
        log = folder.resolve("server.log");
        command =
                new ProcessBuilder(
                                launcher.toString(),
                                "server",
                                "--path",
                                data.toString(),
                                "--http-port",
                                "0")
                        .redirectErrorStream(true)
                        .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()));
        command.environment().put("AWS_EC2_METADATA_DISABLED", "true");
        Runtime.getRuntime().addShutdownHook(new Thread(this::kill));
    }

    Path data() {
        return data;
    }

    /// Kills the process if there is one, and starts another.
    synchronized void restart() throws IOException {
        kill();
        starts++;
        int said = Files.exists(log) ? Files.readString(log).length() : 0;
        Process started = command.start();
        process = started;
        for (long deadline = System.nanoTime() + PATIENCE.toNanos();
                started.isAlive() && deadline - System.nanoTime() > 0;
                LockSupport.parkNanos(50_000_000)) {
            Matcher found = ADDRESS.matcher(Files.readString(log));
            if (found.find(said)) {
                address = found.group();
                return;
            }
        }
        throw new IOException("The server did not start: see " + log);
    }

    private void kill() {
        Process running = process;
        if (running != null) {
            running.destroyForcibly().onExit().join();
        }
    }

    private synchronized Life life() {
        return new Life(starts, address);
    }

    synchronized long pid() {
        return Optional.ofNullable(process).orElseThrow().pid();
    }

    /// The answer as TabSeparated, or nothing if the server was killed before it came.
    Optional<String> attempt(String sql) {
        return send(
                "/?wait_end_of_query=1",
                sql,
                HttpRequest.newBuilder().POST(HttpRequest.BodyPublishers.ofString(sql)));
    }

    /// In Prometheus' format, or empty if the server was just killed.
    String metrics() {
        return send("/metrics", "GET /metrics", HttpRequest.newBuilder()).orElse("");
    }

    private Optional<String> send(String path, String sql, HttpRequest.Builder request) {
        Life life = life();
        try {
            HttpResponse<String> response =
                    client.send(
                            request.uri(URI.create(life.address + path)).timeout(PATIENCE).build(),
                            HttpResponse.BodyHandlers.ofString());
            if (response.statusCode() != 200) {
                throw new Refusal(sql, response.body());
            }
            return Optional.of(response.body().strip());
        } catch (IOException cut) {
            if (life().equals(life)) {
                throw new UncheckedIOException(
                        "The server was not killed, and did not answer " + sql, cut);
            }
            return Optional.empty();
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(interrupted);
        }
    }

    /// For a statement that may be repeated.
    String ask(String sql) {
        Optional<String> answer = attempt(sql);
        while (answer.isEmpty()) {
            answer = attempt(sql);
        }
        return answer.get();
    }

    /// What the server has logged as a warning or an error.
    List<String> complaints() throws IOException {
        return Files.readAllLines(log).stream()
                .filter(line ->
                        line.matches("\\d\\S+ (WARNING|ERROR|SEVERE) .*|Exception in thread.*"))
                .toList();
    }

    @Override
    public void close() {
        kill();
        client.shutdownNow();
    }
}
