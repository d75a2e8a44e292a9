package io.coppice.server.tcp;

import io.coppice.engine.network.Endpoint;
import io.coppice.engine.network.Listener;
import io.coppice.engine.network.PortLimits;
import io.coppice.engine.session.Engine;

/// Serves one engine in ClickHouse's native protocol, with a thread for each connection.
public final class TcpServer implements AutoCloseable {
    private final Listener<TcpConnection> listener;

    private TcpServer(Listener<TcpConnection> listener) {
        this.listener = listener;
    }

    public static TcpServer start(Engine engine, Endpoint endpoint) {
        return start(engine, endpoint, PortLimits.DEFAULT);
    }

    static TcpServer start(Engine engine, Endpoint endpoint, PortLimits limits) {
        Listener<TcpConnection> listener =
                new Listener<>(
                        "tcp",
                        engine,
                        endpoint,
                        limits.connections(),
                        (port, socket, _) ->
                                new TcpConnection(
                                        port,
                                        new PacketSocket(socket, limits, endpoint.tls()),
                                        engine.services().scheduler().budget()));
        listener.start();
        return new TcpServer(listener);
    }

    public int port() {
        return listener.port();
    }

    /// See [Listener#close].
    @Override
    public void close() {
        listener.close();
    }
}
