package io.coppice.cli.server;

import io.coppice.cli.backend.Login;
import io.coppice.cli.option.Options;
import io.coppice.cli.option.UsageException;
import io.coppice.cli.terminal.Console;
import io.coppice.cluster.peer.Address;
import io.coppice.cluster.peer.Node;
import io.coppice.cluster.peer.Peers;
import io.coppice.cluster.peer.Trust;
import io.coppice.cluster.replica.keeper.Ensemble;
import io.coppice.core.function.system.Release;
import io.coppice.engine.access.Users;
import io.coppice.engine.network.Endpoint;
import io.coppice.server.tls.PemFiles;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.logging.Level;
import javax.net.ssl.SSLSocketFactory;

/// `coppice server`: serves a directory until a signal ends the process.
public final class ServerCommand {
    private static final int HIGHEST_PORT = 65_535;

    private ServerCommand() {}

    public static void run(Options flags, Console console) {
        ServerOptions options = new ServerOptions(flags);
        Optional<Path> directory = options.take("path").map(ServerOptions.Given::path);
        int httpPort =
                options.take("http-port").map(ServerCommand::port).orElse(port(Login.DEFAULT_PORT));
        Optional<Integer> postgresPort = options.take("pg-port").map(ServerCommand::port);
        Optional<Integer> tcpPort = options.take("tcp-port").map(ServerCommand::port);
        InetAddress address =
                options.take("listen")
                        .map(ServerCommand::address)
                        .orElse(InetAddress.ofLiteral(Endpoint.LOOPBACK));
        Optional<Path> certificate = options.take("tls-certificate").map(ServerOptions.Given::path);
        Optional<Path> key = options.take("tls-key").map(ServerOptions.Given::path);
        Optional<Path> logFile = options.take("log-file").map(ServerOptions.Given::path);
        Level level = options.take("log-level").map(ServerLog::level).orElse(Level.INFO);
        Optional<Path> authority = options.take("tls-authority").map(ServerOptions.Given::path);
        Optional<String> zooKeeper = options.take("zookeeper").map(ServerOptions.Given::value);
        zooKeeper.ifPresent(Ensemble::of);
        Optional<Address> announced =
                options.take("announce").map(given -> Address.of(given.value()));
        boolean tunes = options.take("self-tuning").map(ServerCommand::flag).orElse(true);
        options.finish();
        Path path =
                directory.orElseThrow(
                        () -> new UsageException("Give the data directory with --path."));
        if (certificate.isPresent() != key.isPresent()) {
            throw new UsageException("TLS needs both --tls-certificate and --tls-key.");
        }
        ServerLog.start(logFile.map(ServerLog::append).orElse(console.error()), level);
        Endpoint http =
                new Endpoint(
                        address,
                        httpPort,
                        certificate
                                .map(file -> PemFiles.read(file, key.orElseThrow()))
                                .orElse(null));
        Node node =
                new Node(
                        peers(certificate.isPresent(), authority),
                        zooKeeper,
                        new CompletableFuture<>());
        announced.ifPresent(node.address()::complete);
        System.Logger log = System.getLogger(ServerCommand.class.getName());
        Serving.until(
                path,
                Optional.of(http),
                postgresPort.map(http::withPort),
                tcpPort.map(http::withPort),
                node,
                console,
                () -> log.log(System.Logger.Level.INFO, "Stopped"),
                (engine, bound) -> {
                    if (!tunes) {
                        engine.services().tuner().stopTuning();
                    }
                    Endpoint endpoint = http.withPort(bound.orElseThrow());
                    log.log(
                            System.Logger.Level.INFO,
                            "Coppice "
                                    + Release.VERSION
                                    + " serves "
                                    + path.toAbsolutePath()
                                    + " on "
                                    + endpoint);
                    if (endpoint.isExposed() && endpoint.tls() == null) {
                        log.log(
                                System.Logger.Level.WARNING,
                                "Without TLS, data and passwords cross the network in plain text");
                    }
                    boolean open =
                            endpoint.equals(Endpoint.loopback(endpoint.port()))
                                    && engine.services().users().withoutPassword(Users.DEFAULT)
                                            != null;
                    WarmUp.start(
                            bound.filter(_ -> open),
                            new GivingWay(engine.services().processes()),
                            () -> console.print("Ready\n"));
                    // Only a signal ends it.
                    new Semaphore(0).acquireUninterruptibly();
                });
    }

    private static boolean flag(ServerOptions.Given given) {
        if (!given.value().matches("[01]")) {
            throw new UsageException(given.place() + " takes 0 or 1, not '" + given.value() + "'.");
        }
        return given.value().equals("1");
    }

    private static Peers peers(boolean secure, Optional<Path> authority) {
        if (authority.isPresent()) {
            return new Peers(Trust.in(authority.get()));
        }
        return secure ? new Peers((SSLSocketFactory) SSLSocketFactory.getDefault()) : Peers.PLAIN;
    }

    private static InetAddress address(ServerOptions.Given given) {
        try {
            return InetAddress.getByName(given.value());
        } catch (UnknownHostException _) {
            throw new UsageException(
                    given.place()
                            + " takes an address or a name of this machine, not '"
                            + given.value()
                            + "'.");
        }
    }

    private static int port(ServerOptions.Given given) {
        return port(given.place(), given.value());
    }

    public static int port(String text) {
        return port("--http-port", text);
    }

    private static int port(String option, String text) {
        if (!text.matches("[0-9]{1,5}") || Integer.parseInt(text) > HIGHEST_PORT) {
            throw new UsageException(option + " takes a number from 0 to " + HIGHEST_PORT + ".");
        }
        return Integer.parseInt(text);
    }
}
