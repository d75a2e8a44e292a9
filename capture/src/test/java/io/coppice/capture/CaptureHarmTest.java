package io.coppice.capture;

import static org.assertj.core.api.Assertions.assertThat;

import io.coppice.testing.Postgres;
import io.coppice.testing.TestDatabase;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/// What a capture must not do to its source: break a dump, stand in for a standby, or fill the
/// disk.
class CaptureHarmTest extends CaptureFixture {
    @ParameterizedTest
    @ValueSource(strings = {"test_decoding", "pgoutput"})
    void aFullIdentityWithGeneratedColumnsTakesUpdates(String plugin) {
        use(Postgres.shared(Postgres.NEWEST).newDatabase());
        source.run(
                "CREATE TABLE kept (id int PRIMARY KEY, n int, twice int GENERATED ALWAYS AS (2 * n) STORED); ALTER TABLE kept REPLICA IDENTITY FULL; INSERT INTO kept VALUES (1, 1), (2, 2)");
        coppice.capture(source.url(), "SETTINGS plugin = '" + plugin + "'");
        change("UPDATE kept SET n = 5 WHERE id = 1; DELETE FROM kept WHERE id = 2");
        assertThat(coppice.rows("SELECT * FROM shop.kept")).containsExactly("1|5|10");
        source.run(
                "ALTER TABLE kept ADD thrice int GENERATED ALWAYS AS (3 * n) VIRTUAL; UPDATE kept SET n = 6");
        if (plugin.equals("pgoutput")) {
            coppice.assertRefuses("SYSTEM SYNC CAPTURE shop", "kept", "replica identity");
        } else {
            coppice.sync();
            assertThat(coppice.rows("SELECT * FROM shop.kept")).containsExactly("1|6|12|18");
        }
    }

    @ParameterizedTest
    @CsvSource({"14, test_decoding", "18, test_decoding", "18, pgoutput"})
    void anyoneWhoCouldDumpStillCanAndTheRestoredCopyIsLeftAlone(String version, String plugin) {
        Postgres server = Postgres.shared(version);
        use(server.newDatabase());
        String owner = ordinaryRole();
        source.run(
                CUSTOMERS,
                "RESET ROLE",
                "CREATE ROLE reader_"
                        + source.name
                        + " LOGIN PASSWORD 'pw' IN ROLE pg_read_all_data");
        coppice.capture(source.url(), "SETTINGS plugin = '" + plugin + "', track_actor = 1");
        String dump = directory.resolve("dump.sql").toString();
        Postgres.run(
                source.program(
                        "pg_dump", "-f", dump, "-d", source.url("reader_" + source.name + ":pw")));
        Postgres.run(source.program("pg_dump", "-f", dump, "-d", owner.replace("@:@", "%40%3A@")));
        Postgres.run(source.program("pg_dump", "-f", dump, "--schema-only"));
        try (Postgres.Database restored = server.newDatabase()) {
            Postgres.run(restored.program("psql", "-Xq", "-v", "ON_ERROR_STOP=1", "-f", dump));
            assertThat(
                            Postgres.run(
                                    restored.program(
                                            "psql",
                                            "-XqAt",
                                            "-c",
                                            "INSERT INTO customers VALUES (1); ALTER TABLE customers DROP CONSTRAINT customers_pkey; DELETE FROM customers;"
                                                    + " ALTER TABLE customers SET UNLOGGED; CREATE TABLE n (v int); UPDATE n SET v = 1; SELECT relreplident FROM pg_class WHERE relname = 'n'")))
                    .isEqualTo("d\n");
        }
    }

    @Test
    void itIsNoSynchronousStandbyAndStillLetsTheSlotMoveOn() {
        try (Postgres server = new Postgres(Postgres.NEWEST)) {
            use(server.newDatabase());
            source.run(CUSTOMERS);
            coppice.capture(source.url(), "");
            server.configure("synchronous_standby_names", "*");
            TestDatabase.await(() -> source.value("SHOW synchronous_standby_names").equals("*"));
            String before = source.value("SELECT pg_current_wal_insert_lsn()");
            CompletableFuture<String> writer =
                    CompletableFuture.supplyAsync(() ->
                            Postgres.run(
                                    source.program(
                                            "psql",
                                            "-c",
                                            "INSERT INTO customers VALUES (3, 'Cy')")));
            TestDatabase.await(
                    () -> coppice.value("SELECT count() FROM shop.customers").equals("3"));
            String written = coppice.value("SELECT position FROM system.captures");
            TestDatabase.await(() -> {
                assertThat(source.rows("SELECT sync_state FROM pg_stat_replication"))
                        .allMatch("async"::equals);
                return source.value(
                                "SELECT confirmed_flush_lsn >= '"
                                        + written
                                        + "' AND confirmed_flush_lsn > '"
                                        + before
                                        + "' FROM pg_replication_slots")
                        .equals("t");
            });
            assertThat(
                            source.value(
                                    "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'SyncRep'"))
                    .as("the commit still waits for a real standby")
                    .isEqualTo("1");
            server.configure("synchronous_standby_names", "");
            assertThat(writer.join()).contains("INSERT 0 1");
            change("DELETE FROM customers WHERE id = 1");
            assertThat(
                            coppice.rows(
                                    "SELECT kind FROM shop._changes WHERE kind != 'snapshot' ORDER BY event_ts"))
                    .containsExactly("insert", "delete");
        }
    }

    @Test
    void aPausedCaptureGivesItsSlotUpAtTheLimitAndRecordsTheGap() {
        source.run(CUSTOMERS);
        coppice.capture(source.url(), "");
        coppice.run(
                "ALTER CAPTURE shop PAUSE",
                "ALTER CAPTURE shop MODIFY SETTING max_retained_wal_bytes = 1000000");
        source.run("UPDATE customers SET name = 'Ava' WHERE id = 1");
        String unknown = now();
        source.run("SELECT pg_logical_emit_message(true, 'filler', repeat('x', 2000000))");
        TestDatabase.await(() ->
                source.rows(
                                "SELECT 1 FROM pg_replication_slots WHERE database = current_database()")
                        .isEmpty());
        assertThat(coppice.value("SELECT state, last_error FROM system.captures"))
                .startsWith("stopped|")
                .contains("max_retained_wal_bytes", "RESYNC");
        assertThat(tableState("customers", "length(gaps)")).isEqualTo("1");
        coppice.run(
                "ALTER CAPTURE shop MODIFY SETTING max_retained_wal_bytes = 0",
                "ALTER CAPTURE shop RESYNC");
        coppice.assertEqualsSource();
        coppice.assertRefuses(
                "SELECT * FROM shop.customers FOR SYSTEM_TIME AS OF " + unknown, "gap");
    }

    @Test
    void aBacklogFromWhileCoppiceWasAwayIsReadAndNotGivenUp() {
        source.run(CUSTOMERS);
        coppice.capture(source.url(), "SETTINGS max_retained_wal_bytes = 60000000");
        coppice.restart(() ->
                source.run(
                        "SELECT pg_logical_emit_message(false, 'filler', repeat('x', 1000000)) FROM generate_series(1, 70)",
                        "DELETE FROM customers WHERE id = 1"));
        coppice.assertEqualsSource();
        assertThat(tableState("customers", "gaps")).isEqualTo("[]");
    }

    @Test
    void aSourceThatAllowsOnlyPgoutputIsReadWithThat() {
        try (Postgres server = new Postgres(Postgres.NEWEST)) {
            server.configure("output_plugin_libraries", "pgoutput");
            use(server.newDatabase());
            source.run(CUSTOMERS);
            coppice.assertRefuses(
                    "CREATE CAPTURE shop FROM '"
                            + source.url()
                            + "' SETTINGS plugin = 'test_decoding'",
                    "installed and allowed");
            assertThat(coppice.capture(source.url(), ""))
                    .anyMatch(line -> line.startsWith("warning|The source lacks test_decoding"));
            change(
                    "ALTER TABLE customers SET UNLOGGED",
                    "DELETE FROM customers WHERE id = 1",
                    "ALTER TABLE customers SET LOGGED");
            assertThat(coppice.rows("SELECT name FROM shop.customers")).containsExactly("Bo");
        }
    }

    @Test
    void theSourcesTimeoutsEndNoCopy() {
        use(Postgres.shared(Postgres.NEWEST).newDatabase());
        source.run(
                "CREATE TABLE big (id int PRIMARY KEY, pad text); INSERT INTO big SELECT g, repeat('x', 1000) FROM generate_series(1, 3000) g");
        Stream.of(
                        "transaction_timeout",
                        "idle_session_timeout",
                        "statement_timeout",
                        "idle_in_transaction_session_timeout")
                .forEach(setting ->
                        source.run(
                                "ALTER DATABASE " + source.name + " SET " + setting + " = '1s'"));
        coppice.capture(source.url(), "SETTINGS copy_bytes_per_second = 1500000");
        assertThat(coppice.value("SELECT count() FROM shop.big")).isEqualTo("3000");
    }
}
