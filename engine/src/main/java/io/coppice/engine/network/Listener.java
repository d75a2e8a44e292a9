package io.coppice.engine.network;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.engine.access.User;
import io.coppice.engine.schedule.Scheduler;
import io.coppice.engine.session.Engine;
import io.coppice.engine.session.EngineSession;
import io.coppice.engine.spi.FileAccess;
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
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/// A port that gives each connection a thread, and each login a session.
public final class Listener<C extends Listener.Connection> implements AutoCloseable {
    private static final Duration STOP_TIME = Duration.ofSeconds(10);

    /// One client, from its first byte to its last.
    public interface Connection extends Runnable {
        boolean isOverdue();

        /// Closes its socket and cancels its statements. Any thread may call it.
        void abort();
    }

    /// Makes a connection, without waiting for its client.
    public interface Opener<C> {
        C open(Listener<?> listener, Socket socket, int id) throws IOException;
    }

    private final Engine engine;
    private final Logins logins;
    private final int most;
    private final ServerSocket port;
    private final Semaphore sessions;
    private final Map<Integer, C> connections = new ConcurrentHashMap<>();
    private final ExecutorService threads;
    private final ScheduledExecutorService timer;
    private final Thread acceptor;
    private final Opener<C> opener;
    private int lastId;

    /// Binds the port. Its clients wait until [#start].
    ///
    /// @param name what its threads are called
    /// @param most sessions at once
    public Listener(String name, Engine engine, Endpoint endpoint, int most, Opener<C> opener) {
        endpoint.guard(engine.users());
        try {
            port = new ServerSocket(endpoint.port(), most, endpoint.address());
        } catch (IOException failure) {
            throw endpoint.cannotListen(failure);
        }
        this.engine = engine;
        this.most = most;
        this.opener = opener;
        logins = new Logins(engine.users());
        sessions = new Semaphore(most);
        threads =
                Executors.newCachedThreadPool(
                        Thread.ofPlatform()
                                .daemon()
                                .stackSize(Scheduler.STACK_BYTES)
                                .name(name + "-", 1)
                                .factory());
        timer =
                Executors.newSingleThreadScheduledExecutor(
                        Thread.ofPlatform().daemon().name(name + "-timer").factory());
        acceptor = Thread.ofPlatform().daemon().name(name + "-listener").unstarted(this::acceptAll);
    }

    public void start() {
        var _ =
                timer.scheduleWithFixedDelay(
                        () ->
                                connections.values().stream()
                                        .filter(Connection::isOverdue)
                                        .forEach(Connection::abort),
                        1,
                        1,
                        TimeUnit.SECONDS);
        acceptor.start();
    }

    public int port() {
        return port.getLocalPort();
    }

    private void acceptAll() {
        while (!port.isClosed()) {
            try {
                serve(port.accept());
            } catch (IOException failure) {
                if (!port.isClosed()) {
                    System.getLogger(Listener.class.getName())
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
        if (connections.size() >= 2 * most || !ConnectionBudget.SHARED.tryAcquire()) {
            socket.close();
            return;
        }
        do {
            lastId = lastId % Integer.MAX_VALUE + 1;
        } while (connections.containsKey(lastId));
        int id = lastId;
        C connection;
        try {
            socket.setTcpNoDelay(true);
            socket.setKeepAlive(true);
            connection = opener.open(this, socket, id);
        } catch (IOException failure) {
            ConnectionBudget.SHARED.release();
            socket.close();
            throw failure;
        }
        connections.put(id, connection);
        threads.execute(() -> {
            try {
                connection.run();
            } finally {
                connections.remove(id);
                ConnectionBudget.SHARED.release();
            }
        });
    }

    public @Nullable C connection(int id) {
        return connections.get(id);
    }

    public Logins logins() {
        return logins;
    }

    public Executor threads() {
        return threads;
    }

    /// Gives some work a thread after a delay, unless the result is cancelled first.
    public Future<?> later(Duration delay, Runnable work) {
        return timer.schedule(() -> threads.execute(work), delay.toNanos(), TimeUnit.NANOSECONDS);
    }

    /// Does some work in a new session, if there is room for one.
    public void inSession(User user, Consumer<EngineSession> work) {
        CoppiceException refusal = ConnectionBudget.SHARED.refusal();
        if (refusal != null) {
            throw refusal;
        }
        if (!sessions.tryAcquire()) {
            throw new CoppiceException(
                    ErrorCode.TOO_MANY_SIMULTANEOUS_QUERIES,
                    most + " connections are open already. Try again later");
        }
        try (EngineSession session =
                engine.newSession(
                        user, FileAccess.within(engine.directory().resolve("user_files")))) {
            work.accept(session);
        } finally {
            sessions.release();
        }
    }

    /// Closes all connections, which cancels their statements and rolls back their transactions,
    /// and waits for them to end.
    @Override
    public void close() {
        try {
            port.close();
            acceptor.join();
            connections.values().forEach(Connection::abort);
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
