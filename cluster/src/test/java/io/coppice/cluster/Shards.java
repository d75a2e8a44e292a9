package io.coppice.cluster;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coppice.cluster.peer.Node;
import io.coppice.cluster.peer.Peers;
import io.coppice.core.error.CoppiceException;
import io.coppice.engine.network.Endpoint;
import io.coppice.engine.session.Engine;
import io.coppice.engine.session.EngineSession;
import io.coppice.engine.spi.FileAccess;
import io.coppice.server.http.HttpServer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/// Some servers in this process, each with a directory and a port of its own. The first is the one
/// that is asked.
final class Shards implements AutoCloseable {
    private final Path directory;
    private final Peers peers;
    private final List<Endpoint> endpoints = new ArrayList<>();
    private final Map<Integer, Engine> engines = new HashMap<>();
    private final Map<Integer, HttpServer> servers = new HashMap<>();

    Shards(Path directory, int count, Endpoint endpoint, Peers peers) {
        this.directory = directory;
        this.peers = peers;
        for (int i = 0; i < count; i++) {
            endpoints.add(endpoint);
            start(i);
        }
    }

    void start(int server) {
        engines.computeIfAbsent(
                server,
                _ ->
                        Engines.open(
                                directory.resolve("s" + server),
                                new Node(peers, Optional.empty(), new CompletableFuture<>())));
        servers.computeIfAbsent(
                server, _ -> HttpServer.start(engines.get(server), endpoints.get(server)));
        endpoints.set(server, endpoints.get(server).withPort(servers.get(server).port()));
    }

    void stop(int server) {
        servers.remove(server).close();
        engines.remove(server).close();
    }

    String address(int server) {
        return endpoints.get(server).toString();
    }

    int port(int server) {
        return endpoints.get(server).port();
    }

    /// `SHARD (...), ...` with one server each.
    String each() {
        return IntStream.range(0, endpoints.size())
                .mapToObj(i -> "SHARD ('" + address(i) + "')")
                .collect(Collectors.joining(", "));
    }

    List<String> on(int server, String sql) {
        return Engines.rows(engines.get(server), sql);
    }

    List<String> rows(String sql) {
        return on(0, sql);
    }

    /// Runs a statement on the first server, as a user and in a database.
    List<String> as(String user, String database, String sql) {
        Engine engine = engines.get(0);
        try (EngineSession session =
                engine.newSession(engine.users().find(user), FileAccess.anywhere())) {
            session.use(database);
            return Engines.rows(session, sql, "");
        }
    }

    String text(String sql) {
        return String.join("\n", rows(sql));
    }

    void run(String... statements) {
        Stream.of(statements).forEach(this::rows);
    }

    void insert(String sql, String data) {
        Engines.rows(engines.get(0), sql, data);
    }

    void assertRefuses(String sql, String... phrases) {
        assertThatThrownBy(() -> run(sql))
                .isInstanceOf(CoppiceException.class)
                .hasMessageContainingAll(phrases);
    }

    @Override
    public void close() {
        List.copyOf(servers.keySet()).forEach(this::stop);
    }
}
