package io.coppice.postgres;

import static io.coppice.postgres.SharedServer.ask;
import static io.coppice.postgres.SharedServer.run;
import static io.coppice.postgres.SharedServer.stateOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.coppice.postgres.dialect.PostgresDialect;
import io.coppice.sql.parse.Parser;
import io.coppice.sql.syntax.Setting;
import io.coppice.sql.syntax.Statement;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// DDL where Coppice has statements or limits of its own. What PostgreSQL can judge is in
/// `judged/catalog.sql`.
class DefinitionsTest {
    @RegisterExtension final SharedServer server = new SharedServer();

    @ParameterizedTest
    @ValueSource(
            strings = {
                "CREATE TABLE t (n numeric PRIMARY KEY)",
                "CREATE TABLE t (n citext PRIMARY KEY)",
                "CREATE TABLE t (n int UNIQUE)",
                "CREATE TABLE t (n serial)",
                "CREATE TABLE t (n int) PARTITION BY RANGE (n)",
                "CREATE TABLE t (n int, UNIQUE (n))",
                "CREATE TABLE t (n int REFERENCES u)",
                "CREATE UNIQUE INDEX i ON t (n)",
                "DROP SCHEMA public CASCADE"
            })
    void refusesWhatItWouldNotKeep(String sql) throws SQLException {
        try (Connection connection = server.connect()) {
            assertThat(stateOf(connection, sql)).isEqualTo("0A000");
        }
    }

    @Test
    void aTableKeepsItsPastAndComesBack() throws SQLException {
        try (Connection connection = server.connect()) {
            run(
                    connection,
                    "CREATE TABLE t (k int PRIMARY KEY, n numeric, d jsonb) WITH (history_retention = '1 day')");
            run(connection, "INSERT INTO t VALUES (1, 1.50, '{\"a\": 1}')");
            String then = "'" + ask(connection, "SELECT clock_timestamp()").getFirst() + "'";
            run(connection, "DELETE FROM t; ALTER TABLE t SET DATA_RETENTION_TIME_IN_DAYS = 3");
            run(
                    connection,
                    "CREATE VIEW v AS SELECT x.n FROM t AT(TIMESTAMP => "
                            + then
                            + "::timestamptz) x");
            assertThat(ask(connection, "SELECT * FROM v")).containsExactly("1.50");
            assertThat(ask(connection, "SELECT count(*) FROM t AT(OFFSET => 0)"))
                    .containsExactly("0");
            assertThat(ask(connection, "SELECT old_n FROM changes(t, " + then + ")"))
                    .containsExactly("1.50");
            run(connection, "CREATE TABLE c CLONE t BEFORE(TIMESTAMP => " + then + ")");
            run(connection, "DROP TABLE c; UNDROP TABLE c; DROP TABLE t PURGE");
            assertThat(ask(connection, "SELECT d ->> 'a' FROM c")).containsExactly("1");
            assertThat(stateOf(connection, "UNDROP TABLE t")).isEqualTo("42P01");
            String schema = server.database() + "_gone";
            run(connection, "CREATE SCHEMA " + schema + "; CREATE TABLE " + schema + ".c CLONE c");
            run(connection, "DROP SCHEMA " + schema + " CASCADE; UNDROP SCHEMA " + schema);
            assertThat(ask(connection, "SELECT k FROM " + schema + ".c")).containsExactly("1");
        }
    }

    @Test
    void aShownTableIsMadeAgainWithItsTypes() throws SQLException {
        try (Connection connection = server.connect()) {
            run(
                    connection,
                    "CREATE TYPE mood AS ENUM ('it''s', 'b'); CREATE TABLE t (a mood[], b numeric, c char(2), d interval hour, e timetz(1), f bytea, g citext, h int4range, i inet, j money, k oid, l timestamp(2), m boolean)");
            String types =
                    "SELECT format_type(atttypid, atttypmod) FROM pg_attribute WHERE attrelid = 't'::regclass ORDER BY attnum";
            List<String> before = ask(connection, types);
            String shown = ask(connection, "SHOW CREATE TABLE t").getFirst();
            run(connection, "DROP TABLE t; " + shown);
            assertThat(ask(connection, types))
                    .isEqualTo(before)
                    .startsWith("mood[]", "numeric", "character(2)", "interval hour");
            assertThat(ask(connection, "SHOW TABLES")).containsExactly("t");
        }
    }

    @Test
    void aViewRefusesANameThatOnlyTheSearchPathFinds() throws SQLException {
        String annex = server.database() + "_annex";
        try (Connection connection = server.connect()) {
            run(
                    connection,
                    "CREATE TABLE t AS SELECT 1 AS n; CREATE SCHEMA "
                            + annex
                            + "; SET search_path = "
                            + annex
                            + ", public");
            assertThat(stateOf(connection, "CREATE VIEW v AS SELECT * FROM t")).isEqualTo("0A000");
            run(connection, "CREATE VIEW v AS SELECT * FROM " + server.database() + ".t");
            assertThat(ask(connection, "SELECT n FROM " + server.database() + "." + annex + ".v"))
                    .containsExactly("1");
        }
    }

    @Test
    void otherPortsSetTheTimeZoneInPostgresWords() {
        assertThat(Parser.command("SET TIME ZONE 'utc+3'", PostgresDialect.POSTGRESQL).statement())
                .isInstanceOfSatisfying(
                        Statement.SetSettings.class,
                        set ->
                                assertThat(set.settings())
                                        .extracting(Setting::name, Setting::value)
                                        .containsExactly(tuple("session_timezone", "-03:00")));
    }
}
