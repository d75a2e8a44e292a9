package io.coppice.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coppice.core.function.hashing.CityHash128;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.sql.DatabaseMetaData;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// ClickHouse's own JDBC driver and Node.js client, unchanged, against a server.
class ClickHouseClientsTest {
    private static TestServer server;

    @BeforeAll
    static void start(@TempDir Path directory) {
        server = new TestServer(directory);
        server.ask("CREATE DATABASE shop");
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    private static java.sql.Connection connect(String options) throws SQLException {
        return DriverManager.getConnection(
                "jdbc:clickhouse://127.0.0.1:" + server.port() + "/shop" + options, "default", "");
    }

    private static List<String> column(ResultSet rows, String name) throws SQLException {
        List<String> values = new ArrayList<>();
        while (rows.next()) {
            values.add(rows.getString(name));
        }
        return values;
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "?compress=false",
                "?decompress=true",
                "?beta.row_binary_for_simple_insert=true",
                "?client.use_http_compression=true"
            })
    void jdbcInsertsABatchAndReadsItBack(String options) throws SQLException {
        Timestamp time = Timestamp.from(Instant.parse("2024-01-02T03:04:05.123Z"));
        try (var connection = connect(options);
                var statement = connection.createStatement()) {
            statement.execute(
                    "CREATE OR REPLACE TABLE sales (id Int64, note Nullable(String), price Decimal(9, 2), at DateTime64(3), day Date, tags Array(String)) ORDER BY id");
            try (PreparedStatement insert =
                    connection.prepareStatement("INSERT INTO sales VALUES (?, ?, ?, ?, ?, ?)")) {
                for (int id = 0; id < 300; id++) {
                    insert.setLong(1, id);
                    insert.setString(2, id == 0 ? null : "it's \\ é " + id);
                    insert.setBigDecimal(3, new BigDecimal("1.50"));
                    insert.setTimestamp(4, time);
                    insert.setObject(5, LocalDate.of(2024, 1, 2));
                    insert.setArray(
                            6, connection.createArrayOf("String", new String[] {"a", "b'"}));
                    insert.addBatch();
                }
                assertThat(insert.executeBatch()).hasSize(300);
            }
            try (PreparedStatement select =
                    connection.prepareStatement("SELECT * FROM sales WHERE id = ? AND at = ?")) {
                select.setInt(1, 7);
                select.setTimestamp(2, time);
                ResultSet row = select.executeQuery();
                assertThat(row.next()).isTrue();
                assertThat(
                                List.of(
                                        row.getString("note"),
                                        row.getBigDecimal("price"),
                                        row.getTimestamp("at"),
                                        row.getObject("day", LocalDate.class)))
                        .containsExactly(
                                "it's \\ é 7",
                                new BigDecimal("1.50"),
                                time,
                                LocalDate.of(2024, 1, 2));
                assertThat((Object[]) row.getArray("tags").getArray()).containsExactly("a", "b'");
            }
            assertThat(column(statement.executeQuery("SELECT count(note) AS n FROM sales"), "n"))
                    .containsExactly("299");
        }
    }

    @Test
    void jdbcReadsMetadata() throws SQLException {
        server.ask("CREATE TABLE shop.shelves (id UInt32, label Nullable(String)) ORDER BY id");
        try (var connection = connect("")) {
            DatabaseMetaData about = connection.getMetaData();
            assertThat(connection.isValid(30)).isTrue();
            assertThat(about.getDatabaseProductVersion()).isEqualTo(server.ask("SELECT version()"));
            assertThat(column(about.getSchemas(), "TABLE_SCHEM")).contains("shop");
            assertThat(column(about.getTables(null, "shop", "sh%", null), "TABLE_NAME"))
                    .containsExactly("shelves");
            assertThat(column(about.getColumns(null, "shop", "shelves", "%"), "TYPE_NAME"))
                    .containsExactly("UInt32", "Nullable(String)");
            assertThat(column(about.getPrimaryKeys(null, "shop", "shelves"), "COLUMN_NAME"))
                    .containsExactly("id");
            assertThat(column(about.getTypeInfo(), "TYPE_NAME")).contains("Int64", "String");
        }
    }

    @Test
    void jdbcStreamsAndNeverTakesAFailedResultForAWholeOne() throws SQLException {
        try (var connection = connect("");
                var statement = connection.createStatement()) {
            assertThat(
                            column(
                                    statement.executeQuery("SELECT number FROM numbers(300000)"),
                                    "number"))
                    .hasSize(300_000);
            assertThatThrownBy(() -> statement.executeQuery("SELECT * FROM nowhere"))
                    .isInstanceOfSatisfying(
                            SQLException.class,
                            failure -> assertThat(failure.getErrorCode()).isEqualTo(60));
            assertThatThrownBy(() ->
                            column(
                                    statement.executeQuery(
                                            "SELECT intDiv(1, number - 400000) AS n FROM numbers(500000)"),
                                    "n"))
                    .isInstanceOf(SQLException.class);
        }
    }

    @Test
    @SuppressWarnings("deprecation") // The driver still checks frames with it.
    void framesHaveTheDriversChecksumAtEveryLength() {
        byte[] bytes = new byte[700];
        new Random(1).nextBytes(bytes);
        for (int length = 0; length < 690; length++) {
            CityHash128 hash = CityHash128.of(bytes, 3, length);
            assertThat(new long[] {hash.low(), hash.high()})
                    .isEqualTo(
                            com.clickhouse.data.ClickHouseCityHash.cityHash128(bytes, 3, length));
        }
    }

    @Test
    void theNodeClientPassesItsOwnTests() throws IOException {
        ProcessBuilder node = new ProcessBuilder("../tools/node", "test").redirectErrorStream(true);
        node.environment().put("COPPICE_URL", "http://127.0.0.1:" + server.port());
        Process tests = node.start();
        String report = new String(tests.getInputStream().readAllBytes(), UTF_8);
        assertThat(tests.onExit().join().exitValue()).as(report).isZero();
    }
}
