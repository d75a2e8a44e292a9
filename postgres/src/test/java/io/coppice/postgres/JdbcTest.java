package io.coppice.postgres;

import static io.coppice.postgres.SharedServer.ask;
import static io.coppice.postgres.SharedServer.rows;
import static io.coppice.postgres.SharedServer.run;
import static io.coppice.postgres.SharedServer.stateOf;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.coppice.storage.part.DiskPart;
import java.io.ByteArrayInputStream;
import java.io.StringReader;
import java.io.StringWriter;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ParameterMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Timestamp;
import java.sql.Types;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.StringJoiner;
import java.util.UUID;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyManager;
import org.postgresql.util.PSQLException;

class JdbcTest {
    @RegisterExtension final SharedServer server = new SharedServer();
    private Connection connection;

    @BeforeEach
    void connect() throws SQLException {
        connection = server.connect();
    }

    @AfterEach
    void close() throws SQLException {
        connection.close();
    }

    @Test
    void valuesSurviveInTextAndInBinary() throws SQLException {
        run(
                connection,
                "CREATE TABLE t (b bool, s smallint, i int, l bigint, f real, d float8, n numeric(38, 10), t text, day date, at timestamptz, u uuid, j jsonb, a bigint[], w text[])");
        List<Object> values =
                List.of(
                        true,
                        -7,
                        Integer.MIN_VALUE,
                        Long.MAX_VALUE,
                        0.1f,
                        Double.NEGATIVE_INFINITY,
                        new BigDecimal("-1234567890123456789012345678.0000010000"),
                        "it's \\ é\n",
                        LocalDate.of(1, 2, 3),
                        OffsetDateTime.parse("1969-12-31T23:59:59.000001Z"),
                        UUID.randomUUID());
        String[] words = {"", "NULL", "a,\"b\\", " {x} "};
        for (String mode :
                List.of("prepareThreshold=0&binaryTransfer=false", "prepareThreshold=-1")) {
            try (Connection other = server.connect(mode)) {
                run(other, "TRUNCATE t");
                try (PreparedStatement insert =
                        other.prepareStatement(
                                "INSERT INTO t VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")) {
                    for (int i = 0; i < values.size(); i++) {
                        insert.setObject(i + 1, values.get(i));
                    }
                    insert.setObject(12, "{\"k\":1}", Types.OTHER);
                    insert.setObject(13, new long[] {1, -2});
                    insert.setObject(14, words);
                    assertThat(insert.executeUpdate()).isEqualTo(1);
                }
                try (PreparedStatement select = other.prepareStatement("SELECT *, NULL FROM t");
                        ResultSet row = select.executeQuery()) {
                    assertThat(row.next()).isTrue();
                    for (int i = 0; i < values.size(); i++) {
                        assertThat((Object) row.getObject(i + 1, values.get(i).getClass()))
                                .as(mode)
                                .isEqualTo(values.get(i));
                    }
                    assertThat(row.getString("j")).isEqualTo("{\"k\": 1}");
                    assertThat(row.getArray("a").getArray()).isEqualTo(new Long[] {1L, -2L});
                    assertThat(row.getArray("w").getArray()).isEqualTo(words);
                    assertThat(row.getObject(15)).isNull();
                }
            }
        }
    }

    @Test
    void binaryDecimalsKeepEveryDigit() throws SQLException {
        Random random = new Random(1);
        try (Connection binary = server.connect("prepareThreshold=-1");
                PreparedStatement echo = binary.prepareStatement("SELECT ?")) {
            for (int i = 0; i < 300; i++) {
                BigDecimal number =
                        new BigDecimal(
                                new BigInteger(random.nextInt(100), random)
                                        .multiply(
                                                BigInteger.valueOf(
                                                        random.nextBoolean() ? -10_000 : 1)),
                                random.nextInt(30));
                echo.setBigDecimal(1, number);
                try (ResultSet row = echo.executeQuery()) {
                    assertThat(row.next()).isTrue();
                    assertThat(row.getBigDecimal(1)).isEqualTo(number);
                }
            }
        }
    }

    @Test
    void parametersAreNeverSql() throws SQLException {
        run(connection, "CREATE TABLE t (s text)");
        List<String> texts =
                List.of(
                        "\\",
                        "\\'); DROP TABLE t; --",
                        "$1",
                        "now()",
                        "NULL",
                        "DEFAULT",
                        "{a}",
                        "/*",
                        "`# ");
        for (String mode : List.of("extended", "simple")) {
            try (Connection other = server.connect("preferQueryMode=" + mode);
                    PreparedStatement insert = other.prepareStatement("INSERT INTO t VALUES (?)")) {
                run(other, "TRUNCATE t");
                for (String text : texts) {
                    insert.setString(1, text);
                    insert.executeUpdate();
                    assertThat(ask(other, "SELECT s FROM t WHERE s = ?", text))
                            .containsExactly(text);
                }
            }
        }
        assertThat(
                        ask(
                                connection,
                                "SELECT hex('\\x00ff'::bytea), hex(?)",
                                (Object) new byte[] {0, -1}))
                .containsExactly("00FF|00FF");
        assertThat(
                        assertThrows(
                                        SQLException.class,
                                        () -> ask(connection, "CREATE VIEW v AS SELECT ?", 1))
                                .getSQLState())
                .isEqualTo("42P02");
    }

    @Test
    void describingReadsNoPartAndTakesNoLease() throws Exception {
        run(connection, "CREATE TABLE t ORDER BY n AS SELECT number AS n FROM numbers(20000)");
        DiskPart part =
                (DiskPart)
                        server.engine()
                                .services()
                                .store()
                                .peek()
                                .table(server.database(), "t")
                                .parts()
                                .getFirst();
        Files.delete(part.path());
        String lease = ask(connection, "SELECT system$lease(60)").getFirst();
        Map<String, Integer> columns =
                Map.of(
                        "CHECK TABLE t",
                        3,
                        "CHECK TABLE t SETTINGS check_query_single_value_result = 1",
                        1,
                        "EXPLAIN ANALYZE SELECT * FROM t WHERE n = 5",
                        1,
                        "SELECT system$clustering_depth('t'), system$release('" + lease + "')",
                        2);
        for (Map.Entry<String, Integer> entry : columns.entrySet()) {
            try (PreparedStatement statement = connection.prepareStatement(entry.getKey())) {
                assertThat(statement.getMetaData().getColumnCount()).isEqualTo(entry.getValue());
            }
        }
        assertThat(part.isKnownDamaged()).isFalse();
        assertThat(ask(connection, "SELECT system$release('" + lease + "')")).containsExactly("t");
        assertThat(ask(connection, "CHECK TABLE t").getFirst()).contains("is missing");
    }

    @Test
    void describingInfersTypesAndChangesNothing() throws SQLException {
        run(
                connection,
                "CREATE TABLE t (id int PRIMARY KEY, at timestamptz, s text, n numeric(9, 2)); INSERT INTO t (id) VALUES (1)");
        Map<String, String> expected =
                Map.of(
                        "INSERT INTO t VALUES (?, ?, upper(?), ?) ON CONFLICT (id) DO UPDATE SET n = ?",
                                "int4 timestamptz text numeric numeric",
                        "UPDATE t SET at = ? WHERE id IN (?, ?) AND ?",
                                "timestamptz int4 int4 bool",
                        "DELETE FROM t WHERE id = ANY (?) OR at BETWEEN ? AND ?",
                                "_int4 timestamptz timestamptz",
                        "SELECT ?, ?::date, sqrt(?), (SELECT throwIf(id = 1) FROM t) FROM t WHERE s LIKE ? LIMIT ?",
                                "text date float8 text int8");
        for (Map.Entry<String, String> entry : expected.entrySet()) {
            try (PreparedStatement statement = connection.prepareStatement(entry.getKey())) {
                ParameterMetaData parameters = statement.getParameterMetaData();
                StringJoiner types = new StringJoiner(" ");
                for (int i = 1; i <= parameters.getParameterCount(); i++) {
                    types.add(parameters.getParameterTypeName(i));
                }
                assertThat(types).hasToString(entry.getValue());
            }
        }
        try (PreparedStatement drop = connection.prepareStatement("DROP TABLE t");
                PreparedStatement count = connection.prepareStatement("SELECT count(*) FROM t")) {
            assertThat(drop.getMetaData()).isNull();
            assertThat(count.getMetaData().getColumnTypeName(1)).isEqualTo("int8");
            assertThat(rows(count.executeQuery(), "count")).containsExactly("1");
        }
    }

    @Test
    void untypedParametersTakeTheTypeOfTheirPlace() throws SQLException {
        run(connection, "CREATE TABLE t (id int, day date, at timestamptz)");
        Timestamp time = Timestamp.from(Instant.parse("2024-03-01T10:00:00.5Z"));
        java.sql.Date day = java.sql.Date.valueOf("2024-03-01");
        try (PreparedStatement insert =
                connection.prepareStatement("INSERT INTO t VALUES (?, ?, ?), (NULL, NULL, NULL)")) {
            insert.setInt(1, 1);
            insert.setDate(2, day);
            insert.setTimestamp(3, time);
            assertThat(insert.executeUpdate()).isEqualTo(2);
        }
        assertThat(
                        ask(
                                connection,
                                "SELECT id FROM t WHERE day = ? AND at = ? AND ? <= at LIMIT ?",
                                day,
                                time,
                                time,
                                5))
                .containsExactly("1");
        assertThat(
                        ask(
                                connection,
                                "SELECT id = ANY (?), id <> ALL (?), id = ANY (ARRAY[id + 1]) FROM t ORDER BY id",
                                new int[] {1, 2},
                                new int[0]))
                .containsExactly("t|t|f", "null|t|null");
    }

    @Test
    void aBatchIsOneTransaction() throws SQLException {
        run(connection, "CREATE TABLE t (id int PRIMARY KEY)");
        try (PreparedStatement insert = connection.prepareStatement("INSERT INTO t VALUES (?)")) {
            for (int id = 0; id < 100; id++) {
                insert.setInt(1, id);
                insert.addBatch();
            }
            assertThat(insert.executeBatch()).hasSize(100).containsOnly(1);
            for (int id : List.of(100, 101, 5, 102)) {
                insert.setInt(1, id);
                insert.addBatch();
            }
            assertThat(assertThrows(SQLException.class, insert::executeBatch).getSQLState())
                    .isEqualTo("23505");
        }
        assertThat(ask(connection, "SELECT count(*), max(id) FROM t")).containsExactly("100|99");
    }

    @Test
    void blocksSeeCommitsAsTheirIsolationSays() throws SQLException {
        run(connection, "CREATE TABLE t (id int)");
        try (Connection other = server.connect()) {
            other.setAutoCommit(false);
            run(other, "INSERT INTO t VALUES (1)");
            run(connection, "INSERT INTO t VALUES (2)");
            assertThat(ask(connection, "SELECT sum(id) FROM t")).containsExactly("2");
            assertThat(ask(other, "SELECT sum(id) FROM t")).containsExactly("3");
            assertThat(stateOf(other, "SELECT nope")).isEqualTo("42703");
            assertThat(stateOf(other, "SELECT 1")).isEqualTo("25P02");
            other.rollback();

            other.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
            assertThat(ask(other, "SELECT sum(id) FROM t")).containsExactly("2");
            run(connection, "INSERT INTO t VALUES (4)");
            assertThat(ask(other, "SELECT sum(id) FROM t")).containsExactly("2");
            assertThat(stateOf(other, "DELETE FROM t")).isEqualTo("0A000");
            other.rollback();

            other.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
            other.setReadOnly(true);
            assertThat(stateOf(other, "DELETE FROM t")).isEqualTo("25006");
        }
    }

    @Test
    void aSavepointUndoesWhatFollowedIt() throws SQLException {
        run(connection, "CREATE TABLE t (id int)");
        run(connection, "BEGIN; SAVEPOINT a; INSERT INTO t VALUES (1)");
        assertThat(stateOf(connection, "SELECT nope")).isEqualTo("42703");
        run(
                connection,
                "ROLLBACK TO a; INSERT INTO t VALUES (2); SAVEPOINT b; ROLLBACK TO SAVEPOINT b; RELEASE a; COMMIT");
        run(connection, "BEGIN; INSERT INTO t VALUES (4); SAVEPOINT a; INSERT INTO t VALUES (8)");
        run(connection, "ROLLBACK TO a; COMMIT");
        assertThat(ask(connection, "SELECT sum(id) FROM t")).containsExactly("6");
    }

    @Test
    void orderAndLimitHoldForAWholeUnion() throws SQLException {
        assertThat(
                        ask(
                                connection,
                                "SELECT 2 AS n UNION ALL /* */ SELECT extract(epoch FROM date '1970-01-01') UNION SELECT (SELECT 3 EXCEPT SELECT 4) ORDER BY n DESC LIMIT 2"))
                .containsExactly("3", "2");
        assertThat(
                        ask(
                                connection,
                                "SELECT count(*) FROM (SELECT 1 UNION (SELECT 2) UNION SELECT 3 LIMIT 1) s"))
                .containsExactly("1");
    }

    @Test
    void portalsStreamSideBySideWhileTheirTableChanges() throws SQLException {
        run(
                connection,
                "CREATE TABLE t ENGINE = MergeTree ORDER BY n AS SELECT number AS n FROM numbers(100000)");
        connection.setAutoCommit(false);
        try (Statement first = connection.createStatement();
                Statement second = connection.createStatement()) {
            first.setFetchSize(7000);
            second.setFetchSize(3);
            ResultSet stored = first.executeQuery("SELECT n FROM t");
            ResultSet endless = second.executeQuery("SELECT number FROM system.numbers");
            run(connection, "TRUNCATE t");
            long sum = 0;
            for (int row = 0; stored.next(); row++) {
                sum += stored.getLong(1);
                if (row < 10) {
                    assertThat(endless.next()).isTrue();
                    assertThat(endless.getLong(1)).isEqualTo(row);
                }
            }
            assertThat(sum).isEqualTo(99_999L * 100_000 / 2);
        }
        connection.commit();
        assertThat(ask(connection, "SELECT count(*) FROM t")).containsExactly("0");
        assertThat(stateOf(connection, "SELECT intDiv(1, number - 50000) FROM numbers(60000)"))
                .isEqualTo("22012");
    }

    @Test
    void aCancelRequestEndsOnlyTheRunningStatement() throws Exception {
        try (Connection watcher = server.connect();
                ExecutorService thread = Executors.newSingleThreadExecutor()) {
            Future<String> state =
                    thread.submit(() ->
                            stateOf(
                                    connection,
                                    "SELECT sum(sipHash64(number)) AS endless FROM system.numbers"));
            while (!state.isDone()
                    && ask(
                                    watcher,
                                    "SELECT 1 FROM system.processes WHERE query LIKE ?",
                                    "%AS endless%")
                            .isEmpty()) {
                Thread.onSpinWait();
            }
            connection.unwrap(PGConnection.class).cancelQuery();
            assertThat(state.get()).isEqualTo("57014");
        }
        connection.unwrap(PGConnection.class).cancelQuery();
        assertThat(ask(connection, "SELECT 1")).containsExactly("1");
    }

    @Test
    void aPreparedStatementFollowsAChangedTable() throws SQLException {
        run(connection, "CREATE TABLE t (a int); INSERT INTO t VALUES (1)");
        try (Connection binary = server.connect("prepareThreshold=1");
                PreparedStatement select = binary.prepareStatement("SELECT * FROM t")) {
            for (int i = 0; i < 3; i++) {
                assertThat(rows(select.executeQuery())).containsExactly("1");
            }
            run(connection, "DROP TABLE t; CREATE TABLE t (a float8); INSERT INTO t VALUES (2.5)");
            assertThat(rows(select.executeQuery())).containsExactly("2.5");
        }
    }

    @Test
    void settingsAreHonouredOrRefused() throws SQLException {
        run(connection, "SET TIME ZONE 'asia/kolkata'");
        assertThat(ask(connection, "SELECT timestamptz '2024-01-01 00:00:00Z'"))
                .containsExactly("2024-01-01 05:30:00+05:30");
        assertThat(connection.unwrap(PGConnection.class).getParameterStatus("TimeZone"))
                .isEqualTo("Asia/Kolkata");
        run(
                connection,
                "SET TIME ZONE 8; SET max_threads TO 1; SET join_use_nulls = 0, log_queries = 0; SET statement_timeout = '20ms'");
        assertThat(stateOf(connection, "SELECT sum(sipHash64(number)) FROM system.numbers"))
                .isEqualTo("57014");
        run(connection, "RESET statement_timeout");
        assertThat(
                        ask(
                                connection,
                                "SELECT timestamptz '2024-01-01 00:00:00Z', current_setting('join_use_nulls')"))
                .containsExactly("2024-01-01 08:00:00+08|0");
        try (Statement statement = connection.createStatement()) {
            statement.execute("COMMIT");
            assertThat(statement.getWarnings().getSQLState()).isEqualTo("25P01");
            statement.execute("SET client_min_messages = error; COMMIT");
            assertThat((Object) statement.getWarnings()).isNull();
        }
        connection.setSchema("default");
        assertThat(connection.getSchema()).isEqualTo("default");
        run(connection, "DISCARD ALL");
        assertThat(ask(connection, "SHOW max_threads")).containsExactly("0");
        assertThat(connection.getSchema()).isEqualTo("public");
        assertThat(connection.getTransactionIsolation())
                .isEqualTo(Connection.TRANSACTION_READ_COMMITTED);
        assertThat(stateOf(connection, "SET standard_conforming_strings = off")).isEqualTo("22023");
        assertThat(stateOf(connection, "SET client_encoding = 'LATIN1'")).isEqualTo("22023");
        assertThat(stateOf(connection, "SET nope = 1")).isEqualTo("42704");
        assertThat(stateOf(connection, "SET transform_null_equals = on")).isEqualTo("22023");
        assertThat(stateOf(connection, "SELECT set_config('a.b', 'c', false) WHERE false"))
                .isEqualTo("0A000");
    }

    @Test
    void anErrorPointsIntoTheTextAsItWasSent() {
        String sql = "SELECT /* é */ '\\', E'\\101', $$'$$,\n  nope";
        assertThat(
                        assertThrows(PSQLException.class, () -> run(connection, sql))
                                .getServerErrorMessage()
                                .getPosition())
                .isEqualTo(sql.indexOf("nope") + 1);
    }

    @Test
    void copyRoundTripsAwkwardValues() throws Exception {
        run(
                connection,
                "CREATE TABLE t (id int PRIMARY KEY, s text, a text[], b bool); CREATE TABLE u AS t");
        run(
                connection,
                "INSERT INTO t VALUES (1, '', ARRAY['a b', '\"'], true), (2, NULL, ARRAY[], NULL), (3, E'\\\\N\\t,\"\\r\\n\\\\.''é', ARRAY['NULL'], false), (4, '\\N', ARRAY[''], true)");
        CopyManager copy = connection.unwrap(PGConnection.class).getCopyAPI();
        for (String options :
                List.of(
                        "",
                        "CSV HEADER",
                        "(FORMAT csv, DELIMITER ';', NULL 'x', QUOTE '~', ESCAPE '\\')",
                        "WITH (DELIMITER ',', HEADER)")) {
            StringWriter text = new StringWriter();
            assertThat(copy.copyOut("COPY t TO STDOUT " + options, text)).isEqualTo(4);
            run(connection, "TRUNCATE u");
            assertThat(
                            copy.copyIn(
                                    "COPY u FROM STDIN " + options,
                                    new ByteArrayInputStream(text.toString().getBytes(UTF_8)),
                                    3))
                    .isEqualTo(4);
            assertThat(ask(connection, "SELECT * FROM u ORDER BY id"))
                    .isEqualTo(ask(connection, "SELECT * FROM t ORDER BY id"));
        }
    }

    @Test
    void aCopyWhoseHeaderHasTheColumnsInAnotherOrderIsRefused() throws Exception {
        run(connection, "CREATE TABLE t (w int, h int)");
        CopyManager copy = connection.unwrap(PGConnection.class).getCopyAPI();
        byte[] rows = "h,w\n100,1\n".getBytes(UTF_8);
        assertThat(
                        assertThrows(
                                        SQLException.class,
                                        () ->
                                                copy.copyIn(
                                                        "COPY t FROM STDIN CSV HEADER",
                                                        new ByteArrayInputStream(rows)))
                                .getMessage())
                .contains("named h, but would go into the column w");
        assertThat(
                        copy.copyIn(
                                "COPY t (h, w) FROM STDIN CSV HEADER",
                                new ByteArrayInputStream(rows)))
                .isEqualTo(1);
    }

    @Test
    void aCopyThatFailsInsertsNothing() throws Exception {
        run(connection, "CREATE TABLE t (id int NOT NULL, s text)");
        CopyManager copy = connection.unwrap(PGConnection.class).getCopyAPI();
        Map<String, String> causes =
                Map.of(
                        "2",
                        "no value for the column s",
                        "2,a,b",
                        "more than 2",
                        "2,\"a",
                        "never closed",
                        "x,a",
                        "column id",
                        "\"\",a",
                        "column id",
                        ",a",
                        "column id",
                        "1+1,a",
                        "column id",
                        "\\.\n2,b",
                        "end mark");
        causes.forEach((row, cause) ->
                assertThat(
                                assertThrows(
                                                SQLException.class,
                                                () ->
                                                        copy.copyIn(
                                                                "COPY t FROM STDIN CSV",
                                                                new StringReader(
                                                                        "1,a\r\n" + row + "\n")))
                                        .getMessage())
                        .as(row)
                        .contains("row 2", cause));
        assertThat(
                        assertThrows(
                                        SQLException.class,
                                        () ->
                                                copy.copyIn(
                                                        "COPY t FROM STDIN BINARY",
                                                        new StringReader("1,a\n")))
                                .getMessage())
                .contains("binary format");
        assertThat(stateOf(connection, "COPY t TO 'out.csv'")).isEqualTo("0A000");
        assertThat(ask(connection, "SELECT count(*) FROM t")).containsExactly("0");
    }

    @Test
    void metadataDescribesTables() throws SQLException {
        run(
                connection,
                "CREATE TABLE t (a int, b numeric(9, 2) DEFAULT 1 COMMENT 'price', c text, PRIMARY KEY (c, a)) COMMENT 'sales'; CREATE VIEW v AS SELECT b FROM t");
        DatabaseMetaData metadata = connection.getMetaData();
        String schema = "public";
        assertThat(rows(metadata.getCatalogs())).contains(server.database());
        assertThat(rows(metadata.getSchemas(), "TABLE_SCHEM")).contains(schema, "pg_catalog");
        assertThat(
                        rows(
                                metadata.getTables(
                                        server.database(),
                                        schema,
                                        "%",
                                        new String[] {"TABLE", "VIEW"}),
                                "TABLE_NAME",
                                "TABLE_TYPE",
                                "REMARKS"))
                .containsExactly("t|TABLE|sales", "v|VIEW|null");
        assertThat(
                        rows(
                                metadata.getColumns(null, schema, "t", "%"),
                                "COLUMN_NAME",
                                "TYPE_NAME",
                                "DECIMAL_DIGITS",
                                "IS_NULLABLE",
                                "COLUMN_DEF",
                                "REMARKS"))
                .containsExactly(
                        "a|int4|0|NO|null|null",
                        "b|numeric|2|YES|1|price",
                        "c|text|0|NO|null|null");
        assertThat(rows(metadata.getPrimaryKeys(null, schema, "t"), "COLUMN_NAME", "KEY_SEQ"))
                .containsExactly("c|1", "a|2");
        assertThat(
                        rows(
                                metadata.getIndexInfo(null, schema, "t", false, true),
                                "INDEX_NAME",
                                "COLUMN_NAME"))
                .containsExactly("t_pkey|c", "t_pkey|a");
        assertThat(rows(metadata.getImportedKeys(null, schema, "t"))).isEmpty();
        assertThat(rows(metadata.getTypeInfo(), "TYPE_NAME")).contains("int4", "jsonb");
        assertThat(metadata.getSQLKeywords()).contains("prewhere").doesNotContain("select");
        assertThat(metadata.getDefaultTransactionIsolation())
                .isEqualTo(Connection.TRANSACTION_READ_COMMITTED);
        assertThat(connection.isValid(60)).isTrue();
    }

    @Test
    void aDashboardFindsAndBucketsItsRows() throws SQLException {
        run(
                connection,
                "CREATE TABLE \"Load\" (time timestamptz NOT NULL, v float8); INSERT INTO \"Load\" VALUES ('2024-01-01 00:00:10.5Z', 1), ('2024-01-01 00:00:50Z', 3), ('2024-01-01 00:01:00Z', 5), ('2024-01-01 00:01:40Z', 9)");
        String buckets =
                "SELECT floor(extract(epoch from time)/60)*60 AS \"time\", avg(v) FROM \"Load\" WHERE time BETWEEN '2024-01-01T00:00:10.123Z' AND '2024-01-01T00:01:30Z' GROUP BY 1 ORDER BY time DESC";
        assertThat(ask(connection, buckets)).containsExactly("1704067260|5", "1704067200|2");
        run(connection, "CREATE VIEW v AS " + buckets);
        assertThat(ask(connection, "SELECT * FROM v")).isEqualTo(ask(connection, buckets));
        run(connection, "DROP VIEW v");
        assertThat(ask(connection, "SELECT min(extract(epoch from time)) FROM \"Load\""))
                .containsExactly("1704067210.500000");
        assertThat(
                        ask(
                                connection,
                                "SELECT current_setting('server_version_num')::int/100 as version"))
                .containsExactly("1800");
        assertThat(
                        ask(
                                connection,
                                "SELECT extversion FROM pg_extension WHERE extname = 'timescaledb'"))
                .isEmpty();
        String path = "string_to_array(current_setting('search_path'),',')";
        String onPath =
                "quote_ident(table_schema) IN (SELECT CASE WHEN trim(s[i]) = '\"$user\"' THEN user ELSE trim(s[i]) END FROM generate_series(array_lower("
                        + path
                        + ",1), array_upper("
                        + path
                        + ",1)) as i, "
                        + path
                        + " s)";
        assertThat(
                        ask(
                                connection,
                                "SELECT quote_ident(table_name) AS \"table\" FROM information_schema.tables WHERE "
                                        + onPath))
                .containsExactly("\"Load\"");
        String parts = "parse_ident('public.\"Load\"')";
        assertThat(
                        ask(
                                connection,
                                "SELECT quote_ident(column_name), data_type FROM information_schema.columns WHERE CASE WHEN array_length("
                                        + parts
                                        + ",1) = 2 THEN table_schema = ("
                                        + parts
                                        + ")[1] AND table_name = ("
                                        + parts
                                        + ")[2] ELSE "
                                        + onPath
                                        + " END"))
                .containsExactly("\"time\"|timestamp with time zone", "v|double precision");
        assertThat(ask(connection, "SELECT n FROM generate_series(5, 0, -2) AS n"))
                .containsExactly("5", "3", "1");
        assertThat(ask(connection, "SELECT n FROM generate_series(5, 4) AS n")).isEmpty();
    }

    @Test
    void aCastMeansTheSameInAnyLetterCaseAndInAView() throws SQLException {
        String casts =
                "SELECT nullIf(1, 1)::Integer IS NULL AS a, '1.25'::numeric::Numeric(3, 1) = 1.3 AS b";
        run(connection, "CREATE VIEW v AS " + casts);
        assertThat(ask(connection, casts)).isEqualTo(ask(connection, "SELECT true, true"));
        assertThat(ask(connection, "SELECT * FROM v")).isEqualTo(ask(connection, casts));
    }

    @Test
    void namesTheRoleOfAnOid() throws SQLException {
        run(connection, "CREATE USER owner_by_oid PASSWORD 'x'");
        try {
            assertThat(
                            ask(
                                    connection,
                                    "SELECT pg_get_userbyid(oid), pg_get_userbyid(5) FROM pg_roles WHERE rolname = 'owner_by_oid'"))
                    .isEqualTo(ask(connection, "SELECT 'owner_by_oid', 'unknown (OID=5)'"));
        } finally {
            run(connection, "DROP USER owner_by_oid");
        }
    }

    @Test
    void aHologresUserListsTheSegmentKeysThatMayBeNull() throws SQLException {
        run(
                connection,
                """
                SET hg_experimental_enable_nullable_segment_key = true;
                CREATE TABLE loose (a int NOT NULL, t timestamptz, note text) WITH (event_time_column = 'a,t:desc');
                CREATE TABLE strict (t timestamptz NOT NULL, note text)
                """);
        assertThat(
                        ask(
                                connection,
                                """
                                WITH today_info AS (SELECT * FROM hologres.hg_table_info WHERE collect_time::date = CURRENT_DATE AND db_name = current_database()),
                                fields AS (SELECT schema_name, table_name, jsonb_array_elements(table_meta::jsonb -> 'columns') field FROM today_info),
                                optional AS (SELECT table_name, field ->> 'name' field_name FROM fields WHERE field -> 'nullable' = 'true'::jsonb),
                                keyed AS (
                                    SELECT table_name, regexp_replace(regexp_split_to_table(table_meta::jsonb ->> 'segment_key', ','), ':asc|:desc$', '') key_name
                                    FROM today_info WHERE table_meta::jsonb -> 'segment_key' IS NOT NULL)
                                SELECT keyed.table_name, jsonb_build_object('loose', string_agg(keyed.key_name, ',')) ->> 'loose'
                                FROM optional, keyed WHERE keyed.table_name = optional.table_name AND optional.field_name = keyed.key_name
                                GROUP BY keyed.table_name
                                """))
                .containsExactly("loose|t");
    }
}
