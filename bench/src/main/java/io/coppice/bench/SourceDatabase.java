package io.coppice.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Stream;

/// A PostgreSQL on loopback for benchmarks and soak runs, run by `tools/postgresql`.
public final class SourceDatabase implements AutoCloseable {
    private static final double CLOCK_TICKS = 100;

    private final String tool;
    private final String version;
    private final Path folder;
    private final int port;

    public SourceDatabase(Path home) throws IOException {
        this(home, "");
    }

    /// @param version a major one, or empty for the system's
    SourceDatabase(Path home, String version) throws IOException {
        this.version = version;
        tool = home.resolve("tools/postgresql").toString();
        // The server may run as another user, who cannot reach the benchmark's own folder.
        folder = Files.createTempDirectory("coppice-postgresql");
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        output(tool(Stream.of("start", folder.toString(), String.valueOf(port))));
    }

    private ProcessBuilder tool(Stream<String> arguments) {
        ProcessBuilder builder =
                new ProcessBuilder(Stream.concat(Stream.of(tool), arguments).toList());
        builder.environment().put("COPPICE_POSTGRESQL_VERSION", version);
        return builder;
    }

    /// For settings that only a start takes.
    void restart() throws IOException {
        output(tool(Stream.of("stop", folder.toString())));
        output(tool(Stream.of("start", folder.toString(), String.valueOf(port))));
    }

    public int port() {
        return port;
    }

    ProcessBuilder program(String... command) {
        ProcessBuilder builder = tool(Stream.concat(Stream.of("run"), Stream.of(command)));
        builder.environment()
                .putAll(
                        Map.of(
                                "PGHOST",
                                "127.0.0.1",
                                "PGPORT",
                                String.valueOf(port),
                                "PGUSER",
                                "postgres",
                                "PGDATABASE",
                                "postgres"));
        return builder;
    }

    String sql(String statement) throws IOException {
        return output(program("psql", "-XAtc", statement)).strip();
    }

    static String output(ProcessBuilder command) throws IOException {
        Process process = command.redirectErrorStream(true).start();
        String said = new String(process.getInputStream().readAllBytes(), UTF_8);
        if (process.onExit().join().exitValue() != 0) {
            throw new IOException(command.command() + " failed: " + said);
        }
        return said;
    }

    /// The processor time of all the server's processes so far, ended ones included, or NaN where
    /// the system does not tell.
    double processorSeconds() throws IOException {
        String postmaster = Files.readAllLines(folder.resolve("data/postmaster.pid")).getFirst();
        Path figures = Path.of("/proc", postmaster, "stat");
        if (!Files.exists(figures)) {
            return Double.NaN;
        }
        // A process that is just ending counts on neither side.
        sql("SELECT pg_sleep(0.5)");
        double running =
                ProcessHandle.of(Long.parseLong(postmaster))
                        .orElseThrow()
                        .children()
                        .mapToDouble(child ->
                                (double)
                                                child.info()
                                                        .totalCpuDuration()
                                                        .orElse(Duration.ZERO)
                                                        .toMillis()
                                        / 1000)
                        .sum();
        String line = Files.readString(figures);
        // After the name: the state, ten other figures, and then its own and its ended children's
        // user and system time.
        return running
                + Stream.of(line.substring(line.lastIndexOf(')') + 2).split(" "))
                                .skip(11)
                                .limit(4)
                                .mapToDouble(Double::parseDouble)
                                .sum()
                        / CLOCK_TICKS;
    }

    /// Closes it if nobody has, for a process that is told to end.
    public void abandon() {
        try {
            if (Files.exists(folder)) {
                close();
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    @Override
    public void close() throws IOException {
        output(tool(Stream.of("stop", folder.toString(), "immediate")));
        Files.delete(Setup.emptied(folder));
    }
}
