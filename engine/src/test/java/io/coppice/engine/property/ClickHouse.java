package io.coppice.engine.property;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.UUID;

/// A database of its own on a ClickHouse server on this machine, dropped on closing.
final class ClickHouse implements Database, AutoCloseable {
    /// Coppice's meanings, where ClickHouse has a setting for them.
    private static final String SETTINGS =
            " SETTINGS join_use_nulls = 1, session_timezone = 'UTC', max_threads = 1, compile_expressions = 0,"
                    + " optimize_arithmetic_operations_in_aggregate_functions = 0";

    private final HttpClient client =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final String name = "differential_" + UUID.randomUUID().toString().replace("-", "");
    private final URI server;

    ClickHouse(URI server) throws IOException {
        if (!InetAddress.getByName(server.getHost()).isLoopbackAddress()) {
            throw new IllegalArgumentException(server + " is not a loopback address");
        }
        this.server = server;
        Answer created = post("default", "CREATE DATABASE " + name);
        if (created.failed()) {
            throw new IOException(created.error());
        }
    }

    @Override
    public Answer ask(String sql) {
        return post(name, sql.startsWith("SELECT") ? sql + SETTINGS : sql);
    }

    private Answer post(String database, String sql) {
        HttpRequest request =
                HttpRequest.newBuilder(server.resolve("/?wait_end_of_query=1&database=" + database))
                        .POST(HttpRequest.BodyPublishers.ofString(sql))
                        .build();
        try {
            HttpResponse<String> response =
                    client.send(request, HttpResponse.BodyHandlers.ofString(UTF_8));
            return response.statusCode() == 200
                    ? new Answer(response.body().lines().toList(), 0, null)
                    : Answer.refused(response.body().strip());
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(interrupted);
        }
    }

    @Override
    public void close() {
        try (client) {
            run("DROP DATABASE " + name);
        }
    }
}
