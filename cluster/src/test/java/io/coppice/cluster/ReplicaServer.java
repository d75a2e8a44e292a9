package io.coppice.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coppice.cluster.peer.Address;
import io.coppice.cluster.peer.Node;
import io.coppice.cluster.peer.Peers;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.engine.network.Endpoint;
import io.coppice.engine.session.Engine;
import io.coppice.server.http.HttpServer;
import io.coppice.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/// A server in this process. Its peers reach it through one relay, and it reaches ZooKeeper through
/// another.
public final class ReplicaServer implements AutoCloseable {
    public final String name;
    public final Path directory;
    public final Relay fromPeers;
    public final Relay toZooKeeper;
    public String credentials = "";
    public Peers peers = Peers.PLAIN;
    public Endpoint endpoint = Endpoint.loopback(0);
    private Engine engine;
    private HttpServer http;

    public ReplicaServer(String name, Path root, TestZooKeeper zooKeeper) throws IOException {
        this.name = name;
        this.directory = root.resolve(name);
        fromPeers = new Relay(0);
        toZooKeeper = new Relay(zooKeeper.port());
    }

    public ReplicaServer start() {
        engine =
                Engines.open(
                        directory,
                        new Node(
                                peers,
                                Optional.of(credentials + toZooKeeper.address()),
                                CompletableFuture.completedFuture(
                                        Address.of(fromPeers.address()))));
        http = HttpServer.start(engine, endpoint);
        fromPeers.pointTo(http.port());
        engine.startMerges();
        return this;
    }

    public void stop() {
        if (engine != null) {
            http.close();
            engine.close();
            engine = null;
        }
    }

    public void wipe() throws IOException {
        stop();
        Files.move(
                directory, Files.createTempDirectory(directory.getParent(), "wiped").resolve(name));
    }

    public Engine engine() {
        return engine;
    }

    /// `{replica}` stands for its name, and VALUES go as data.
    public List<String> rows(String sql) {
        String[] pieces = sql.replace("{replica}", name).split("(?<= VALUES) ", 2);
        return Engines.rows(engine, pieces[0], pieces.length == 1 ? "" : pieces[1]);
    }

    public String value(String sql) {
        return String.join(" ", rows(sql));
    }

    public void run(String... statements) {
        Stream.of(statements).forEach(this::rows);
    }

    /// The answer once it has caught up with the table `t`.
    public String synced(String sql) {
        run("SYSTEM SYNC REPLICA t");
        return value(sql);
    }

    public void await(String sql, String expected) {
        TestDatabase.await(() -> value(sql).equals(expected));
    }

    public void assertRefuses(String sql, ErrorCode code, String phrase) {
        assertThatThrownBy(() -> run(sql))
                .hasMessageContaining(phrase)
                .isInstanceOfSatisfying(
                        CoppiceException.class,
                        failure -> assertThat(failure.code()).isEqualTo(code));
    }

    /// The files in and below a folder. Unlike a walk, it does not mind their going meanwhile.
    public List<Path> files(String folder) {
        return Stream.of(
                        Objects.requireNonNullElse(
                                directory.resolve(folder).toFile().list(), new String[0]))
                .flatMap(name ->
                        Files.isDirectory(directory.resolve(folder).resolve(name))
                                ? files(folder + "/" + name).stream()
                                : Stream.of(directory.resolve(folder).resolve(name)))
                .toList();
    }

    @Override
    public void close() throws IOException {
        try (fromPeers;
                toZooKeeper) {
            stop();
        }
    }
}
