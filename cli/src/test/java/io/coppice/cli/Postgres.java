package io.coppice.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/// A real PostgreSQL on loopback, started by `tools/postgresql`.
final class Postgres implements AutoCloseable {
    private static final Path TOOL = Path.of("..", "tools", "postgresql").toAbsolutePath();
    private static final AtomicInteger DATABASES = new AtomicInteger();
    private static Postgres shared;

    final Path folder;
    final int port;

    Postgres() {
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
            folder = Files.createTempDirectory("coppice-postgresql");
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        start();
        Runtime.getRuntime().addShutdownHook(new Thread(this::close));
        configure("fsync", "off");
    }

    /// One server for all the tests that do not disturb it.
    static synchronized Postgres shared() {
        if (shared == null) {
            shared = new Postgres();
        }
        return shared;
    }

    void start() {
        run(new ProcessBuilder(TOOL.toString(), "start", folder.toString(), String.valueOf(port)));
    }

    void restart(String mode) {
        stop(mode);
        start();
    }

    private void stop(String mode) {
        run(new ProcessBuilder(TOOL.toString(), "stop", folder.toString(), mode));
    }

    void configure(String setting, String value) {
        try (Database database = new Database("postgres")) {
            database.run(
                    "ALTER SYSTEM SET " + setting + " = '" + value + "'",
                    "SELECT pg_reload_conf()");
        }
    }

    Database newDatabase() {
        String name = "db" + DATABASES.incrementAndGet();
        try (Database database = new Database("postgres")) {
            database.run(
                    "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE NOT active",
                    "CREATE DATABASE " + name);
        }
        return new Database(name);
    }

    static String run(ProcessBuilder command) {
        try {
            Process process = command.redirectErrorStream(true).start();
            String said = new String(process.getInputStream().readAllBytes(), UTF_8);
            assertThat(process.onExit().join().exitValue())
                    .as("%s: %s", command.command(), said)
                    .isZero();
            return said;
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    @Override
    public synchronized void close() {
        if (Files.exists(folder)) {
            stop("immediate");
            run(new ProcessBuilder("rm", "-rf", folder.toString()));
        }
    }

    /// A superuser's session, which reconnects after a restart.
    final class Database implements AutoCloseable {
        final String name;
        private Connection connection;

        Database(String name) {
            this.name = name;
        }

        String url() {
            return url("postgres");
        }

        String url(String credentials) {
            return "postgresql://" + credentials + "@127.0.0.1:" + port + "/" + name;
        }

        ProcessBuilder program(String program, String... arguments) {
            ProcessBuilder builder =
                    new ProcessBuilder(
                            Stream.concat(
                                            Stream.of(TOOL.toString(), "run", program),
                                            Stream.of(arguments))
                                    .toList());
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
                                    name,
                                    "PGCLIENTENCODING",
                                    "UTF8"));
            return builder;
        }

        void run(String... statements) {
            Stream.of(statements).forEach(this::rows);
        }

        String value(String sql) {
            return rows(sql).getFirst();
        }

        /// Each row with `|` between its values.
        List<String> rows(String sql) {
            try {
                if (connection == null || !connection.isValid(5)) {
                    connection =
                            DriverManager.getConnection(
                                    "jdbc:postgresql://127.0.0.1:"
                                            + port
                                            + "/"
                                            + name
                                            + "?user=postgres&preferQueryMode=simple");
                    run("SET TimeZone = 'UTC'");
                }
                List<String> rows = new ArrayList<>();
                try (Statement statement = connection.createStatement()) {
                    ResultSet result = statement.execute(sql) ? statement.getResultSet() : null;
                    while (result != null && result.next()) {
                        StringJoiner row = new StringJoiner("|");
                        for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
                            row.add(Objects.requireNonNullElse(result.getString(i), "\\N"));
                        }
                        rows.add(row.toString());
                    }
                }
                return rows;
            } catch (SQLException failure) {
                throw new IllegalStateException(sql + ": " + failure.getMessage(), failure);
            }
        }

        @Override
        public void close() {
            try {
                if (connection != null) {
                    connection.close();
                }
            } catch (SQLException failure) {
                throw new IllegalStateException(failure);
            }
        }
    }
}
