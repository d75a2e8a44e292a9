package io.coppice.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coppice.cli.terminal.Console;
import io.coppice.testing.Postgres;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/// ClickHouse's real clients, on a server's native port and on its HTTP port.
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Timeout(value = 600, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ClickHouseProgramsTest {
    private record Server(Process process, String httpPort, String tcpPort)
            implements AutoCloseable {
        static Server start(Path directory, String... options) throws IOException {
            Process process =
                    CommandLineTest.command(
                                    directory,
                                    List.of("-Xmx512m", "-XX:TieredStopAtLevel=1"),
                                    Stream.concat(
                                                    Stream.of(
                                                            "server",
                                                            "--path",
                                                            "db",
                                                            "--http-port",
                                                            "0",
                                                            "--tcp-port",
                                                            "0"),
                                                    Stream.of(options))
                                            .toArray(String[]::new))
                            .redirectError(directory.resolve("errors").toFile())
                            .start();
            List<String> ports =
                    process.inputReader()
                            .lines()
                            .filter(line -> line.startsWith("Listening on"))
                            .limit(2)
                            .map(line -> line.substring(line.lastIndexOf(':') + 1))
                            .toList();
            return new Server(process, ports.get(0), ports.get(1));
        }

        @Override
        public void close() {
            process.destroyForcibly().onExit().join();
        }
    }

    private Path directory;
    private Server server;

    @BeforeAll
    void start(@TempDir Path folder) throws IOException {
        directory = folder;
        server = Server.start(folder);
    }

    @AfterAll
    void stop() {
        server.close();
    }

    private String python(String... command) {
        ProcessBuilder tests = new ProcessBuilder(command);
        tests.environment().put("COPPICE_HTTP_PORT", server.httpPort);
        tests.environment().put("COPPICE_TCP_PORT", server.tcpPort);
        return Postgres.run(tests);
    }

    private String client(String input, String sql, String... options) throws IOException {
        List<String> command =
                new ArrayList<>(
                        List.of(
                                "../tools/clickhouse",
                                "client",
                                "--host",
                                "127.0.0.1",
                                "--port",
                                server.tcpPort,
                                "--query",
                                sql));
        command.addAll(List.of(options));
        return Postgres.run(
                new ProcessBuilder(command)
                        .redirectInput(
                                Files.writeString(directory.resolve("input"), input).toFile()));
    }

    @Test
    void servesClickHouseDriver() {
        assertThat(python("../tools/clickhouse", "python", "src/test/python/native_driver.py"))
                .containsPattern("Ran [1-9][0-9] tests");
    }

    @Test
    void servesClickHouseConnect() {
        assertThat(python("../tools/python", "src/test/python/native_connect.py"))
                .containsPattern("Ran [1-9] tests");
    }

    @Test
    void clickHouseClientLoadsAndReadsInEachCompression() throws IOException {
        client(
                "",
                "CREATE TABLE loaded (n UInt32, s LowCardinality(String), d Decimal(9, 2)) ENGINE = MergeTree ORDER BY n");
        client("1,\"Zoë\",1.5\n", "INSERT INTO loaded FORMAT CSV", "--compression", "0");
        client(
                "2\tb\t2.5\n",
                "INSERT INTO loaded FORMAT TSV",
                "--network_compression_method",
                "zstd");
        client("", "INSERT INTO loaded VALUES (3, 'c', 3.5)");
        for (String method : List.of("lz4", "zstd")) {
            assertThat(
                            client(
                                    "",
                                    "SELECT * FROM loaded ORDER BY n FORMAT CSV",
                                    "--network_compression_method",
                                    method,
                                    "--max_threads",
                                    "1"))
                    .isEqualTo("1,\"Zoë\",1.50\n2,\"b\",2.50\n3,\"c\",3.50\n");
        }
    }

    @Test
    void clickHouseClientComputesTheDefaultsOfFieldsThatItsRowsLack() throws IOException {
        client(
                "",
                "CREATE TABLE partial (n UInt32, s String DEFAULT concat('it\\'s ', toString(n))) ENGINE = MergeTree ORDER BY n");
        client(
                "{\"n\": 1}\n{\"n\": 2, \"s\": \"given\"}\n",
                "INSERT INTO partial FORMAT JSONEachRow");
        assertThat(client("", "SELECT s FROM partial ORDER BY n FORMAT TSVRaw"))
                .isEqualTo("it's 1\ngiven\n");
    }

    @Test
    void clickHouseClientSendsATableAndShowsTotals() throws IOException {
        assertThat(
                        client(
                                "a\t1\na\t2\nb\t4\n",
                                "SELECT k, sum(v) FROM _data GROUP BY k WITH TOTALS ORDER BY k",
                                "--external",
                                "--file=-",
                                "--structure=k String, v UInt8"))
                .isEqualTo("a\t3\nb\t4\n\n\t7\n");
    }

    @Test
    void rightsHoldOnTheNativePort() throws IOException {
        for (String sql :
                List.of(
                        "CREATE TABLE staff (id UInt8, pay UInt8) ENGINE = MergeTree ORDER BY id",
                        "INSERT INTO staff SELECT number, 9 FROM numbers(6)",
                        "CREATE USER ida IDENTIFIED BY 'a long password'",
                        "GRANT SELECT(id) ON default.staff TO ida",
                        "CREATE ROW POLICY even ON default.staff FOR SELECT USING id % 2 = 0 TO ida")) {
            // This client is too old to parse them.
            assertThat(
                            Main.run(
                                    List.of(
                                            "client",
                                            "--host",
                                            "127.0.0.1",
                                            "--port",
                                            server.httpPort,
                                            "-q",
                                            sql),
                                    new Console(
                                            InputStream.nullInputStream(),
                                            System.out,
                                            System.err,
                                            "")))
                    .isZero();
        }
        String[] ida = {"--user", "ida", "--password", "a long password"};
        assertThat(client("", "SELECT groupArray(id) FROM staff", ida))
                .isEqualToIgnoringWhitespace("[0,2,4]");
        for (String sql : List.of("SELECT pay FROM staff", "INSERT INTO staff VALUES (7, 7)")) {
            assertThatThrownBy(() -> client("", sql, ida)).hasMessageContaining("lacks the right");
        }
    }

    @Test
    void theNativePortSpeaksTls(@TempDir Path folder) throws IOException {
        Postgres.run(
                new ProcessBuilder(
                                "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=localhost -addext subjectAltName=DNS:localhost -keyout key.pem -out chain.pem"
                                        .split(" ", -1))
                        .directory(folder.toFile()));
        try (Server secure =
                Server.start(folder, "--tls-certificate", "chain.pem", "--tls-key", "key.pem")) {
            assertThat(
                            python(
                                    "../tools/clickhouse",
                                    "python",
                                    "-c",
                                    """
                                    import clickhouse_driver, sys
                                    client = clickhouse_driver.Client("localhost", int(sys.argv[1]), secure=True, ca_certs=sys.argv[2])
                                    next(client.execute_with_progress("SELECT sum(cityHash64(number)) FROM numbers(1000000000000)"))
                                    client.cancel()
                                    print(len(client.execute("SELECT * FROM numbers(100000)")))
                                    """,
                                    secure.tcpPort,
                                    folder.resolve("chain.pem").toString()))
                    .endsWith("100000\n");
        }
    }
}
