package io.coppice.cli.server;

import io.coppice.cli.backend.Workspace;
import io.coppice.cli.terminal.Console;
import io.coppice.cluster.peer.Address;
import io.coppice.cluster.peer.Node;
import io.coppice.engine.network.Endpoint;
import io.coppice.engine.schedule.Scheduler;
import io.coppice.engine.session.Engine;
import io.coppice.engine.spi.Failures;
import io.coppice.postgres.PostgresServer;
import io.coppice.server.http.HttpServer;
import io.coppice.server.tcp.TcpServer;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;

/// Keeps an engine open, with its background work and perhaps its ports, until some work ends or a
/// signal comes.
public final class Serving {
    private Serving() {}

    public static void until(
            Path directory,
            Optional<Integer> port,
            Console console,
            BiConsumer<Engine, Optional<Integer>> work) {
        until(
                directory,
                port.map(Endpoint::loopback),
                Optional.empty(),
                Optional.empty(),
                Node.alone(),
                console,
                () -> {},
                work);
    }

    /// Serves a directory until the work ends, or a signal comes.
    ///
    /// @param onStopped is told when all is closed after a signal
    /// @param work runs on a thread of its own, which a signal leaves behind; it gets the port, if
    ///   there is one
    public static void until(
            Path directory,
            Optional<Endpoint> http,
            Optional<Endpoint> postgresEndpoint,
            Optional<Endpoint> tcpEndpoint,
            Node node,
            Console console,
            Runnable onStopped,
            BiConsumer<Engine, Optional<Integer>> work) {
        CompletableFuture<Optional<Throwable>> ended = new CompletableFuture<>();
        CompletableFuture<Boolean> stopped = new CompletableFuture<>();
        try (Engine engine = Workspace.openEngine(directory, node);
                HttpServer server =
                        http.map(endpoint -> HttpServer.start(engine, endpoint)).orElse(null);
                PostgresServer postgres =
                        postgresEndpoint
                                .map(endpoint -> PostgresServer.start(engine, endpoint))
                                .orElse(null);
                TcpServer tcp =
                        tcpEndpoint
                                .map(endpoint -> TcpServer.start(engine, endpoint))
                                .orElse(null)) {
            Runtime.getRuntime()
                    .addShutdownHook(
                            new Thread(() -> {
                                ended.complete(Optional.empty());
                                stopped.join();
                                onStopped.run();
                            }));
            if (server != null) {
                node.address()
                        .complete(
                                Address.of(http.orElseThrow().withPort(server.port()).toString()));
            }
            engine.startMerges();
            Optional<Integer> bound = Optional.ofNullable(server).map(HttpServer::port);
            bound.ifPresent(number ->
                    console.print(
                            "Listening on "
                                    + (http.orElseThrow().tls() == null ? "http://" : "https://")
                                    + http.orElseThrow().withPort(number)
                                    + "\n"));
            if (postgres != null) {
                console.print(
                        "Listening on postgresql://"
                                + postgresEndpoint.orElseThrow().withPort(postgres.port())
                                + "\n");
            }
            if (tcp != null) {
                console.print(
                        "Listening on clickhouse://"
                                + tcpEndpoint.orElseThrow().withPort(tcp.port())
                                + "\n");
            }
            Thread.ofPlatform()
                    .daemon()
                    .stackSize(Scheduler.STACK_BYTES)
                    .start(() -> {
                        try {
                            work.accept(engine, bound);
                            ended.complete(Optional.empty());
                        } catch (RuntimeException | Error failure) {
                            ended.complete(Optional.of(failure));
                        }
                    });
            Optional<Throwable> failure = ended.join();
            if (failure.isPresent()) {
                throw Failures.coded(failure.get());
            }
        } finally {
            stopped.complete(true);
        }
    }
}
