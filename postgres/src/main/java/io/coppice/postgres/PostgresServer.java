package io.coppice.postgres;

import io.coppice.engine.network.Endpoint;
import io.coppice.engine.network.Listener;
import io.coppice.engine.session.Engine;
import io.coppice.postgres.wire.MessageSocket;
import io.coppice.postgres.wire.ServerLimits;

/// Serves one engine to PostgreSQL's clients, with a thread for each connection.
public final class PostgresServer implements AutoCloseable {
    public static final String ADDRESS = Endpoint.LOOPBACK;

    private final ServerLimits limits;
    private final Listener<PostgresConnection> listener;

    private PostgresServer(Engine engine, Endpoint endpoint, ServerLimits limits) {
        this.limits = limits;
        listener =
                new Listener<>(
                        "postgres",
                        engine,
                        endpoint,
                        limits.connections(),
                        (_, socket, id) ->
                                new PostgresConnection(
                                        this,
                                        new MessageSocket(socket, limits, endpoint.tls()),
                                        id));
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
        PostgresServer server = new PostgresServer(engine, endpoint, limits);
        server.listener.start();
        return server;
    }

    public int port() {
        return listener.port();
    }

    ServerLimits limits() {
        return limits;
    }

    Listener<PostgresConnection> listener() {
        return listener;
    }

    void cancel(int id, int secret) {
        PostgresConnection connection = listener.connection(id);
        if (connection != null) {
            connection.cancel(secret);
        }
    }

    /// See [Listener#close].
    @Override
    public void close() {
        listener.close();
    }
}
