package io.coppice.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.coppice.testing.Postgres;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/// Real clients of PostgreSQL on its port, where the database `shop` is a capture.
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Timeout(value = 600, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class PostgresClientsTest {
    private Postgres.Database source;
    private Process server;
    private int port;

    @BeforeAll
    void captureTheShop(@TempDir Path directory) throws IOException, SQLException {
        source = Postgres.shared(Postgres.NEWEST).newDatabase();
        source.run(Files.readString(Path.of("src/test/python/shop.sql")));
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        server =
                CommandLineTest.command(
                                directory,
                                List.of("-Xmx512m", "-XX:TieredStopAtLevel=1"),
                                "server",
                                "--path",
                                "db",
                                "--http-port",
                                "0",
                                "--pg-port",
                                String.valueOf(port))
                        .redirectError(directory.resolve("errors").toFile())
                        .start();
        assertThat(
                        server.inputReader()
                                .lines()
                                .anyMatch(line -> line.contains(String.valueOf(port))))
                .isTrue();
        run("CREATE CAPTURE shop FROM '" + source.url() + "'");
        run("SYSTEM SYNC CAPTURE shop");
    }

    @AfterAll
    void stop() {
        server.destroyForcibly().onExit().join();
        source.close();
    }

    private void run(String sql) throws SQLException {
        try (Connection connection =
                        DriverManager.getConnection(
                                "jdbc:postgresql://127.0.0.1:" + port + "/default?user=default");
                Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    private String client(String... command) {
        ProcessBuilder tests = new ProcessBuilder(command);
        tests.environment().put("COPPICE_URL", "postgresql://default@127.0.0.1:" + port);
        return Postgres.run(tests);
    }

    @Test
    void servesPsycopgAsyncpgSqlAlchemyAndPandas() {
        assertThat(client("../tools/python", "src/test/python/clients.py"))
                .containsPattern("Ran [1-9][0-9] tests");
    }

    @Test
    void servesNodePostgres() {
        assertThat(client("../tools/node", "test-postgres")).containsPattern("pass [1-9]");
    }

    @Test
    void joinsLiveTablesWithForeignOnes() {
        assertThat(
                        Postgres.run(
                                source.program(
                                        "psql",
                                        "-XAtq",
                                        "-v",
                                        "ON_ERROR_STOP=1",
                                        "-c",
                                        """
                                        BEGIN;
                                        CREATE EXTENSION postgres_fdw;
                                        CREATE SERVER coppice FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host '127.0.0.1', port '%d', dbname 'shop');
                                        CREATE USER MAPPING FOR postgres SERVER coppice OPTIONS (user 'default');
                                        CREATE SCHEMA far;
                                        IMPORT FOREIGN SCHEMA public FROM SERVER coppice INTO far;
                                        IMPORT FOREIGN SCHEMA billing FROM SERVER coppice INTO far;
                                        SELECT c.name, o.status, i.amount, i.paper FROM customers c JOIN far.orders o ON o.customer = c.id
                                            JOIN far.invoices i ON i.order_id = o.id WHERE o.placed > '2024-01-01';
                                        ROLLBACK
                                        """
                                                .formatted(port))))
                .isEqualTo("Zoë|sent|12.500|\\x00ff\n");
    }

    @Test
    void describesACaptureInPsql() {
        assertThat(
                        Postgres.run(
                                source.program(
                                        "psql",
                                        "-XAt",
                                        "-v",
                                        "ON_ERROR_STOP=1",
                                        "postgresql://default@127.0.0.1:" + port + "/shop",
                                        "-c",
                                        "\\dn",
                                        "-c",
                                        "\\dt billing.*",
                                        "-c",
                                        "\\dT+",
                                        "-c",
                                        "\\d orders",
                                        "-c",
                                        "\\du")))
                .containsSubsequence(
                        "billing|default",
                        "public|default",
                        "billing|invoices|table",
                        "public|order_status|order_status|4|new\npaid\nsent",
                        "id|bigint||not null",
                        "status|order_status",
                        "default|Superuser");
    }
}
