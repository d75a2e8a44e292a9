package io.coppice.cli;

import io.coppice.engine.session.Engine;
import io.coppice.server.http.HttpServer;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/// `coppice server`: serves a directory until a signal ends the process.
final class ServerCommand {
    private static final String DEFAULT_PORT = "8123";
    private static final int HIGHEST_PORT = 65_535;

    private ServerCommand() {}

    static void run(Options options, Console console) {
        Optional<Path> directory = options.takePath("--path");
        String port = options.take("--http-port").orElse(DEFAULT_PORT);
        options.finish();
        if (!port.matches("[0-9]{1,5}") || Integer.parseInt(port) > HIGHEST_PORT) {
            throw new UsageException("--http-port takes a number from 0 to " + HIGHEST_PORT + ".");
        }
        CompletableFuture<Boolean> signalled = new CompletableFuture<>();
        CompletableFuture<Boolean> stopped = new CompletableFuture<>();
        try (Engine engine =
                        Engine.open(
                                directory.orElseThrow(() ->
                                        new UsageException(
                                                "Give the data directory with --path.")));
                HttpServer server = HttpServer.start(engine, Integer.parseInt(port))) {
            Runtime.getRuntime()
                    .addShutdownHook(
                            new Thread(() -> {
                                signalled.complete(true);
                                stopped.join();
                            }));
            engine.startMerges();
            WarmUp.start(server.port());
            console.print("Listening on http://" + HttpServer.ADDRESS + ":" + server.port() + "\n");
            signalled.join();
        } finally {
            stopped.complete(true);
        }
    }
}
