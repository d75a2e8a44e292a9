package io.coppice.postgres;

import static org.junit.jupiter.api.Assertions.assertThrows;

import io.coppice.engine.session.Engine;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.StringJoiner;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/// One server for all tests of this package. Each test has a database of its own.
final class SharedServer implements BeforeEachCallback {
    private static final AtomicInteger DATABASES = new AtomicInteger();

    private Running running;
    private String database;

    private record Running(Path directory, Engine engine, PostgresServer server)
            implements AutoCloseable {
        static Running start() {
            try {
                Path directory = Files.createTempDirectory("coppice-postgres");
                Engine engine = Engine.open(directory);
                engine.extend(new PostgresExtension());
                return new Running(directory, engine, PostgresServer.start(engine, 0));
            } catch (IOException failure) {
                throw new UncheckedIOException(failure);
            }
        }

        @Override
        public void close() throws IOException {
            server.close();
            engine.close();
            try (Stream<Path> files = Files.walk(directory)) {
                for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(file);
                }
            }
        }
    }

    @Override
    public void beforeEach(ExtensionContext context) throws SQLException {
        running =
                context.getRoot()
                        .getStore(ExtensionContext.Namespace.GLOBAL)
                        .computeIfAbsent(Running.class, _ -> Running.start(), Running.class);
        database = "default";
        try (Connection connection = connect()) {
            database = "db" + DATABASES.incrementAndGet();
            run(connection, "CREATE DATABASE " + database);
        }
    }

    Engine engine() {
        return running.engine;
    }

    int port() {
        return running.server.port();
    }

    String database() {
        return database;
    }

    Connection connect(String... options) throws SQLException {
        return DriverManager.getConnection(
                "jdbc:postgresql://127.0.0.1:"
                        + port()
                        + "/"
                        + database
                        + "?user=me&socketTimeout=120&"
                        + String.join("&", options));
    }

    static void run(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    /// The rows of a query, with `|` between their values.
    static List<String> ask(Connection connection, String sql, Object... parameters)
            throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            for (int i = 0; i < parameters.length; i++) {
                statement.setObject(i + 1, parameters[i]);
            }
            return rows(statement.executeQuery());
        }
    }

    /// Without names, all columns.
    static List<String> rows(ResultSet result, String... names) throws SQLException {
        try (result) {
            List<String> rows = new ArrayList<>();
            while (result.next()) {
                StringJoiner row = new StringJoiner("|");
                for (int i = 0;
                        i
                                < (names.length > 0
                                        ? names.length
                                        : result.getMetaData().getColumnCount());
                        i++) {
                    row.add(
                            names.length > 0
                                    ? result.getString(names[i])
                                    : result.getString(i + 1));
                }
                rows.add(row.toString());
            }
            return rows;
        }
    }

    static String stateOf(Connection connection, String sql) {
        return assertThrows(SQLException.class, () -> run(connection, sql)).getSQLState();
    }
}
