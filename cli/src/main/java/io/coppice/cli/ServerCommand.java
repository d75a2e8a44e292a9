package io.coppice.cli;

import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.Semaphore;

/// `coppice server`: serves a directory until a signal ends the process.
final class ServerCommand {
    static final String DEFAULT_PORT = "8123";
    private static final int HIGHEST_PORT = 65_535;

    private ServerCommand() {}

    static void run(Options options, Console console) {
        Optional<Path> directory = options.takePath("--path");
        String port = options.take("--http-port").orElse(DEFAULT_PORT);
        Optional<Integer> postgresPort =
                options.take("--pg-port").map(text -> port("--pg-port", text));
        options.finish();
        Optional<Integer> wanted = Optional.of(port(port));
        Serving.until(
                directory.orElseThrow(
                        () -> new UsageException("Give the data directory with --path.")),
                wanted,
                postgresPort,
                console,
                (_, bound) -> {
                    WarmUp.start(bound.orElseThrow(), () -> console.print("Ready\n"));
                    // Only a signal ends it.
                    new Semaphore(0).acquireUninterruptibly();
                });
    }

    static int port(String text) {
        return port("--http-port", text);
    }

    private static int port(String option, String text) {
        if (!text.matches("[0-9]{1,5}") || Integer.parseInt(text) > HIGHEST_PORT) {
            throw new UsageException(option + " takes a number from 0 to " + HIGHEST_PORT + ".");
        }
        return Integer.parseInt(text);
    }
}
