package io.coppice.postgres;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.engine.access.User;
import io.coppice.engine.network.Endpoint;
import io.coppice.engine.network.Logins;
import io.coppice.engine.schedule.Scheduler;
import io.coppice.engine.session.Engine;
import io.coppice.engine.session.EngineSession;
import io.coppice.engine.spi.FileAccess;
import io.coppice.postgres.wire.MessageSocket;
import io.coppice.postgres.wire.ServerLimits;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/// Serves one engine to PostgreSQL's clients , with a thread for each connection.
public final class PostgresServer implements AutoCloseable {
    public static final String ADDRESS = Endpoint.LOOPBACK;
    private static final Duration STOP_TIME = Duration.ofSeconds(10);

    private final Engine engine;
    private final Endpoint endpoint;
    private final Logins logins;
    private final ServerLimits limits;
    private final ServerSocket listener;
    private final Semaphore sessions;
    private final Map<Integer, PostgresConnection> connections = new ConcurrentHashMap<>();
    private final ExecutorService threads =
            Executors.newCachedThreadPool(
                    Thread.ofPlatform()
                            .daemon()
                            .stackSize(Scheduler.STACK_BYTES)
                            .name("postgres-", 1)
                            .factory());
    private final ScheduledExecutorService timer =
            Executors.newSingleThreadScheduledExecutor(
                    Thread.ofPlatform().daemon().name("postgres-timer").factory());
    private final Thread acceptor;
    private int lastId;

    private PostgresServer(
            Engine engine, Endpoint endpoint, ServerSocket listener, ServerLimits limits) {
        this.endpoint = endpoint;
        this.logins = new Logins(engine.users());
        this.engine = engine;
        this.listener = listener;
        this.limits = limits;
        this.sessions = new Semaphore(limits.connections());
        this.acceptor =
                Thread.ofPlatform().daemon().name("postgres-listener").unstarted(this::acceptAll);
    }

    /// Listens on a port of loopback, or with 0 on any free one.
    public static PostgresServer start(Engine engine, int port) {
        return start(engine, port, ServerLimits.DEFAULT);
    }

    public static PostgresServer start(Engine engine, Endpoint endpoint) {
        return start(engine, endpoint, ServerLimits.DEFAULT);
    }

    static PostgresServer start(Engine engine, int port, ServerLimits limits) {
        return start(engine, Endpoint.loopback(port), limits);
    }

    private static PostgresServer start(Engine engine, Endpoint endpoint, ServerLimits limits) {
        endpoint.guard(engine.users());
        PostgresServer server;
        try {
            server =
                    new PostgresServer(
                            engine,
                            endpoint,
                            new ServerSocket(
                                    endpoint.port(), limits.connections(), endpoint.address()),
                            limits);
        } catch (IOException failure) {
            throw endpoint.cannotListen(failure);
        }
        var _ =
                server.timer.scheduleWithFixedDelay(
                        () ->
                                server.connections
                                        .values()
                                        .forEach(PostgresConnection::abortIfOverdue),
                        1,
                        1,
                        TimeUnit.SECONDS);
        server.acceptor.start();
        return server;
    }

    public int port() {
        return listener.getLocalPort();
    }

    private void acceptAll() {
        while (!listener.isClosed()) {
            try {
                serve(listener.accept());
            } catch (IOException failure) {
                if (!listener.isClosed()) {
                    System.getLogger(PostgresServer.class.getName())
                            .log(
                                    System.Logger.Level.WARNING,
                                    "Cannot accept a connection: " + failure.getMessage());
                    LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
                }
            }
        }
    }

    private void serve(Socket socket) throws IOException {
        // A full server still listens to as many again, to say that it is full or to take a cancel
        // request.
        if (connections.size() >= 2 * limits.connections()) {
            socket.close();
            return;
        }
        do {
            lastId = lastId % Integer.MAX_VALUE + 1;
        } while (connections.containsKey(lastId));
        int id = lastId;
        PostgresConnection connection =
                new PostgresConnection(this, new MessageSocket(socket, limits, endpoint.tls()), id);
        connections.put(id, connection);
        threads.execute(() -> {
            try {
                connection.run();
            } finally {
                connections.remove(id);
            }
        });
    }

    ServerLimits limits() {
        return limits;
    }

    Logins logins() {
        return logins;
    }

    Executor threads() {
        return threads;
    }

    /// A session, which goes back through [#release].
    EngineSession admit(User user) {
        if (!sessions.tryAcquire()) {
            throw new CoppiceException(
                    ErrorCode.TOO_MANY_SIMULTANEOUS_QUERIES,
                    limits.connections() + " connections are open already. Try again later");
        }
        return engine.newSession(user, FileAccess.within(engine.directory().resolve("user_files")));
    }

    void release(EngineSession session) {
        try {
            session.close();
        } finally {
            sessions.release();
        }
    }

    void cancel(int id, int secret) {
        PostgresConnection connection = connections.get(id);
        if (connection != null) {
            connection.cancel(secret);
        }
    }

    /// Closes all connections, which cancels their statements and rolls back their transactions,
    /// and waits for them to end.
    @Override
    public void close() {
        try {
            listener.close();
            acceptor.join();
            connections.values().forEach(PostgresConnection::abort);
            threads.shutdown();
            boolean _ = threads.awaitTermination(STOP_TIME.toSeconds(), TimeUnit.SECONDS);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        } finally {
            timer.shutdownNow();
        }
    }
}
