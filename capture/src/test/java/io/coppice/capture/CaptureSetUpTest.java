package io.coppice.capture;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coppice.testing.Postgres;
import io.coppice.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// Creating, changing and dropping a capture.
class CaptureSetUpTest extends CaptureFixture {
    private static final String OBJECTS =
            """
            SELECT (SELECT count(*) FROM pg_publication) + (SELECT count(*) FROM pg_event_trigger) + (SELECT count(*) FROM pg_trigger WHERE NOT tgisinternal)
                 + (SELECT count(*) FROM pg_namespace WHERE nspname LIKE 'coppice%') + (SELECT count(*) FROM pg_replication_slots WHERE database = current_database())\
            """;

    @Test
    void saysAllThatMustChangeAndCreatesNothing() {
        source.run(CUSTOMERS, "CREATE ROLE visitor LOGIN PASSWORD 'pw'");
        coppice.assertRefuses(
                "CREATE CAPTURE shop FROM '" + source.url("visitor:pw") + "'",
                "ALTER ROLE visitor REPLICATION",
                "GRANT SELECT ON public.customers");
        coppice.assertRefuses(
                "CREATE CAPTURE shop FROM '"
                        + source.url("visitor:pw")
                        + "' SETTINGS plugin = 'pgoutput'",
                "GRANT CREATE ON DATABASE",
                "ALTER TABLE public.customers OWNER TO visitor");
        coppice.assertRefuses(
                "CREATE CAPTURE shop FROM '" + source.url("visitor:wrong") + "'",
                "password authentication failed");
        coppice.assertRefuses(
                "CREATE CAPTURE shop FROM '" + source.url() + "' TABLES (customer)",
                "Did you mean public.customers?");
        coppice.assertRefuses(
                "CREATE CAPTURE shop FROM '" + source.url() + "' TABLES (customers EXCEPT (id))",
                "identifies rows");
        coppice.assertRefuses(
                "CREATE CAPTURE shop FROM '" + source.url() + "' SETTINGS plugins = 'x'",
                "Did you mean plugin?");
        assertThat(source.value(OBJECTS)).isEqualTo("0");
        assertThat(coppice.rows("SHOW DATABASES")).doesNotContain("shop");
    }

    @Test
    void listsWhatItCreatesAndDropRemovesItAndKeepsTheData() {
        source.run(CUSTOMERS);
        List<String> said = coppice.capture(source.url(), "SETTINGS track_actor = 1");
        for (String kind :
                List.of(
                        "replication slot",
                        "schema",
                        "materialized view",
                        "functions",
                        "event trigger",
                        "trigger")) {
            assertThat(said)
                    .anyMatch(line -> line.startsWith("created|" + kind + " coppice_shop_"));
        }
        assertThat(said)
                .anyMatch(line ->
                        line.startsWith("warning|") && line.contains("max_slot_wal_keep_size"));
        source.run("DELETE FROM customers WHERE id = 1");
        coppice.sync();
        coppice.run("DROP CAPTURE shop");
        assertThat(source.value(OBJECTS)).isEqualTo("0");
        source.run("UPDATE customers SET name = 'Bob'");
        coppice.restart();
        assertThat(coppice.rows("SELECT name FROM shop.customers FOR SYSTEM_TIME ALL ORDER BY 1"))
                .containsExactly("Ada", "Bo");

        coppice.capture(source.url(), "");
        assertThat(coppice.rows("SELECT name FROM shop.customers FOR SYSTEM_TIME ALL ORDER BY 1"))
                .containsExactly("Ada", "Bo", "Bob");
    }

    @ParameterizedTest
    @ValueSource(strings = {"test_decoding", "pgoutput"})
    void addsAndDropsTablesAndLeavesColumnsOut(String plugin) {
        source.run(
                CUSTOMERS,
                "CREATE SCHEMA hr; CREATE TABLE hr.staff (id int PRIMARY KEY, name text, salary int); INSERT INTO hr.staff VALUES (1, 'Cy', 987654)");
        coppice.capture(
                source.url(), "TABLES (customers (id, name)) SETTINGS plugin = '" + plugin + "'");
        assertThat(coppice.rows("SHOW TABLES FROM shop")).containsExactly("_changes", "customers");
        coppice.run(
                "ALTER CAPTURE shop ADD TABLE hr.staff EXCEPT (salary)",
                "SYSTEM SYNC CAPTURE shop",
                "ALTER CAPTURE shop DROP TABLE customers");
        source.run(
                "ALTER TABLE hr.staff RENAME salary TO pay",
                "UPDATE hr.staff SET name = 'Cyd'",
                "UPDATE customers SET name = 'unseen'");
        coppice.sync();
        assertThat(coppice.rows("SELECT * FROM shop.\"hr.staff\"")).containsExactly("1|Cyd");
        assertThat(coppice.rows("SELECT * FROM shop.customers ORDER BY id"))
                .containsExactly("1|Ada", "2|Bo");
        assertThat(coppice.rows("SELECT * FROM shop._changes"))
                .hasSize(4)
                .noneMatch(row -> row.contains("987654\"") || row.contains(":987654"));
        assertThat(source.rows("SELECT tablename FROM pg_publication_tables"))
                .isEqualTo(plugin.equals("pgoutput") ? List.of("staff") : List.of());

        coppice.run("ALTER CAPTURE shop ADD TABLE customers");
        coppice.assertEqualsSource();
        assertThat(coppice.rows("SELECT * FROM shop.customers ORDER BY id"))
                .containsExactly("1|unseen|true", "2|unseen|true");
    }

    @Test
    void anOrdinaryRoleWorksAndItsPasswordIsNeverShown() throws IOException {
        String url = ordinaryRole();
        source.run(CUSTOMERS);
        coppice.capture(url, "");
        assertThatThrownBy(() -> coppice.run("CREATE CAPTURE other '" + url + "'"))
                .hasMessageNotContaining("s3cr3t");
        assertThat(coppice.value("SELECT ddl_tracking FROM system.captures")).isEqualTo("polling");
        for (String query :
                List.of(
                        "SELECT * FROM system.captures",
                        "SELECT * FROM system.query_log",
                        "SHOW CREATE DATABASE shop")) {
            assertThat(coppice.rows(query)).isNotEmpty().noneMatch(row -> row.contains("s3cr3t"));
        }
        try (Stream<Path> files = Files.walk(coppice.directory)) {
            assertThat(
                            files.filter(Files::isRegularFile)
                                    .filter(file ->
                                            !file.endsWith("lock")
                                                    && CaptureHistoryTest.holds(file, "s3cr3t")))
                    .singleElement()
                    .satisfies(file ->
                            assertThat(
                                            java.nio.file.attribute.PosixFilePermissions.toString(
                                                    Files.getPosixFilePermissions(file)))
                                    .isEqualTo("rw-------"));
        }

        source.run(
                "RESET ROLE",
                "ALTER ROLE owner_of_" + source.name + " PASSWORD 'new'",
                "UPDATE customers SET name = 'Ava' WHERE id = 1");
        coppice.restart();
        coppice.assertRefuses("SYSTEM SYNC CAPTURE shop", "password authentication failed");
        coppice.run(
                "ALTER CAPTURE shop SET CONNECTION '"
                        + source.url("owner_of_" + source.name + ":new")
                        + "'");
        coppice.assertEqualsSource();
        assertThat(tableState("customers", "gaps")).isEqualTo("[]");
    }

    @Test
    void historySurvivesAMoveToAnotherDatabase() {
        source.run(CUSTOMERS);
        coppice.capture(source.url(), "");
        String time = now();
        coppice.sync();
        try (Postgres.Database other = Postgres.shared().newDatabase()) {
            other.run(
                    "CREATE TABLE customers (is_active bool, name text, id bigint PRIMARY KEY); INSERT INTO customers VALUES (false, 'Ada', 1)");
            coppice.run(
                    "ALTER CAPTURE shop SET CONNECTION '" + other.url() + "'",
                    "SYSTEM SYNC CAPTURE shop");
            other.run("INSERT INTO customers VALUES (true, 'Di', 4)");
            coppice.assertEqualsSource();
        }
        assertThat(
                        coppice.rows(
                                "SELECT id, name, is_active FROM shop.customers FOR SYSTEM_TIME AS OF "
                                        + time
                                        + " ORDER BY id"))
                .containsExactly("1|Ada|true", "2|Bo|true");
        assertThat(coppice.rows("SELECT id, name, is_active FROM shop.customers ORDER BY id"))
                .containsExactly("1|Ada|false", "4|Di|true");
        assertThat(source.value(OBJECTS)).isEqualTo("0");
    }

    @Test
    void takesClickHousesSpelling() {
        source.run(CUSTOMERS, "CREATE TABLE other (id int PRIMARY KEY)");
        coppice.run(
                "CREATE DATABASE shop ENGINE = MaterializedPostgreSQL('127.0.0.1:"
                        + Postgres.shared().port
                        + "', '"
                        + source.name
                        + "', 'postgres', 's3cr3t') SETTINGS materialized_postgresql_tables_list = 'customers(id, name)'");
        coppice.sync();
        assertThat(coppice.rows("SELECT * FROM shop.customers ORDER BY id"))
                .containsExactly("1|Ada", "2|Bo");
        assertThat(coppice.rows("SELECT name FROM system.capture_tables"))
                .containsExactly("customers");
        assertThat(coppice.rows("SELECT query FROM system.query_log"))
                .noneMatch(query -> query.contains("s3cr3t"));
    }

    @Test
    void aThrottledCopyShowsProgressAndMeetsTheWritesMadeDuringIt() {
        source.run(
                "CREATE TABLE big (id int PRIMARY KEY, pad text, n int); INSERT INTO big SELECT g, repeat('x', 900), 0 FROM generate_series(1, 40000) g; ANALYZE big");
        coppice.run(
                "CREATE CAPTURE shop FROM '"
                        + source.url()
                        + "' SETTINGS copy_bytes_per_second = 15000000");
        TestDatabase.await(() ->
                tableState("big", "state = 'copying' AND rows_copied > 0 AND rows_to_copy = 40000")
                        .equals("1"));
        coppice.assertRefuses("SELECT * FROM shop.big", "SYSTEM SYNC CAPTURE");
        source.run("UPDATE big SET n = 1 WHERE id % 100 = 0", "DELETE FROM big WHERE id = 7");
        coppice.assertEqualsSource();
        assertThat(coppice.value("SELECT count(), sum(n) FROM shop.big")).isEqualTo("39999|400");
    }
}
