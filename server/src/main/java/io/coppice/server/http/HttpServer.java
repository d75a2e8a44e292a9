package io.coppice.server.http;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.engine.network.Endpoint;
import io.coppice.engine.network.Logins;
import io.coppice.engine.network.Tls;
import io.coppice.engine.schedule.Scheduler;
import io.coppice.engine.session.Engine;
import io.coppice.engine.spi.Extension;
import io.coppice.engine.spi.FileAccess;
import io.coppice.engine.spi.PeerService;
import io.coppice.engine.statement.Services;
import io.coppice.server.console.ConsoleRoutes;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.ssl.SslHandler;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/// Serves one engine. `docs/http.md` gives the protocol.
public final class HttpServer implements AutoCloseable {
    public static final String ADDRESS = Endpoint.LOOPBACK;

    static final int MAX_STATEMENTS = 128;

    /// How long a statement waits for a client that neither sends nor reads.
    static final Duration CLIENT_PATIENCE = Duration.ofMinutes(5);

    private static final int MAX_URL_BYTES = 1 << 20;
    private static final int MAX_HEADER_BYTES = 64 << 10;
    private static final int STOP_SECONDS = 10;

    private final EventLoopGroup events =
            new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());
    private final ExecutorService statements =
            new ThreadPoolExecutor(
                    0,
                    MAX_STATEMENTS,
                    1,
                    TimeUnit.MINUTES,
                    new SynchronousQueue<>(),
                    Thread.ofPlatform()
                            .daemon()
                            .stackSize(Scheduler.STACK_BYTES)
                            .name("statement-", 1)
                            .factory());
    private final Channel listener;
    private final Sessions sessions;
    private final ConsoleRoutes console;

    private HttpServer(
            Services services,
            Sessions sessions,
            ConsoleRoutes console,
            Endpoint endpoint,
            OpenConnections open) {
        this.sessions = sessions;
        this.console = console;
        var _ = events.scheduleWithFixedDelay(console::sweep, 1, 1, TimeUnit.MINUTES);
        var _ = events.scheduleWithFixedDelay(sessions::sweep, 1, 1, TimeUnit.SECONDS);
        var _ = events.scheduleWithFixedDelay(open::closeIdle, 1, 1, TimeUnit.SECONDS);
        Site site =
                new Site(
                        endpoint,
                        new Logins(services.users()),
                        sessions,
                        new Statements(statements, events),
                        () -> Metrics.of(services, open.count()),
                        peers(services),
                        console.byPath());
        HttpDecoderConfig limits =
                new HttpDecoderConfig()
                        .setMaxInitialLineLength(MAX_URL_BYTES)
                        .setMaxHeaderSize(MAX_HEADER_BYTES)
                        .setMaxChunkSize(Integer.MAX_VALUE);
        ChannelFuture bound =
                new ServerBootstrap()
                        .group(events)
                        .channel(NioServerSocketChannel.class)
                        .childOption(ChannelOption.TCP_NODELAY, true)
                        .childHandler(
                                new ChannelInitializer<SocketChannel>() {
                                    @Override
                                    protected void initChannel(SocketChannel channel) {
                                        Tls tls = endpoint.tls();
                                        if (tls != null) {
                                            channel.pipeline()
                                                    .addLast(new SslHandler(tls.newEngine()));
                                        }
                                        HttpConnection connection =
                                                new HttpConnection(channel, site);
                                        channel.pipeline()
                                                .addLast(new HttpServerCodec(limits), connection);
                                        open.admit(connection, channel);
                                    }
                                })
                        .bind(endpoint.address(), endpoint.port())
                        .awaitUninterruptibly();
        if (!bound.isSuccess()) {
            close();
            throw endpoint.cannotListen(bound.cause());
        }
        listener = bound.channel();
    }

    private static Map<String, PeerService> peers(Services services) {
        Map<String, PeerService> peers = new HashMap<>();
        for (Extension extension : services.extensions()) {
            extension
                    .peerServices()
                    .forEach((name, service) -> peers.put(PeerExchange.PATH + name, service));
        }
        return peers;
    }

    /// Listens on a port of loopback, or with 0 on any free one.
    public static HttpServer start(Engine engine, int port) {
        return start(engine, Endpoint.loopback(port));
    }

    public static HttpServer start(Engine engine, Endpoint endpoint) {
        return start(engine, endpoint, OpenConnections.Limits.DEFAULT);
    }

    static HttpServer start(Engine engine, Endpoint endpoint, OpenConnections.Limits limits) {
        endpoint.guard(engine.services().users());
        Path userFiles = engine.directory().resolve("user_files");
        try {
            Files.createDirectories(userFiles);
        } catch (IOException failure) {
            throw new CoppiceException(
                    ErrorCode.CANNOT_OPEN_FILE,
                    "Cannot create " + userFiles + ": " + failure,
                    failure);
        }
        return new HttpServer(
                engine.services(),
                new Sessions(
                        user -> engine.newSession(user, FileAccess.within(userFiles)),
                        user -> engine.newBriefSession(user, FileAccess.within(userFiles)),
                        System::nanoTime),
                new ConsoleRoutes(engine),
                endpoint,
                new OpenConnections(limits));
    }

    public int port() {
        return ((InetSocketAddress) listener.localAddress()).getPort();
    }

    /// Closes all connections, which cancels their statements, and waits for those to end.
    @Override
    public void close() {
        var _ = events.shutdownGracefully(0, STOP_SECONDS, TimeUnit.SECONDS).awaitUninterruptibly();
        statements.shutdown();
        try {
            boolean _ = statements.awaitTermination(STOP_SECONDS, TimeUnit.SECONDS);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
        sessions.close();
        console.close();
    }
}
