package io.coppice.capture;

import static org.assertj.core.api.Assertions.assertThat;

import io.coppice.testing.Postgres;
import io.coppice.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// The slot: gaps, retained WAL, and connections.
class CaptureSlotTest extends CaptureFixture {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT pg_drop_replication_slot('?')",
                "SELECT pg_replication_slot_advance('?', pg_current_wal_lsn())",
                "SELECT pg_drop_replication_slot('?'); SELECT pg_create_logical_replication_slot('?', 'pgoutput')"
            })
    void aGapStopsTheCaptureUntilItIsCopiedAgain(String harm) {
        source.run(CUSTOMERS);
        coppice.capture(source.url(), "");
        String known = now();
        coppice.sync();
        String slot = coppice.value("SELECT slot FROM system.captures");
        coppice.run("ALTER CAPTURE shop PAUSE");
        TestDatabase.await(() ->
                source.value(
                                "SELECT active FROM pg_replication_slots WHERE slot_name = '"
                                        + slot
                                        + "'")
                        .equals("f"));
        source.run("DELETE FROM customers WHERE id = 1");
        String unknown = now();
        source.run(harm.replace("?", slot));
        coppice.run("ALTER CAPTURE shop RESUME");

        coppice.assertRefuses("SYSTEM SYNC CAPTURE shop", slot, "RESYNC");
        assertThat(coppice.value("SELECT state FROM system.captures")).isEqualTo("stopped");
        coppice.run("ALTER CAPTURE shop RESYNC");
        coppice.assertEqualsSource();
        assertThat(
                        coppice.value(
                                "SELECT count() FROM shop.customers FOR SYSTEM_TIME AS OF "
                                        + known))
                .isEqualTo("2");
        coppice.assertRefuses(
                "SELECT count() FROM shop.customers FOR SYSTEM_TIME AS OF " + unknown, "not known");
    }

    @Test
    void aQuietPublicationLetsTheSlotMoveOnAndAPauseShowsItsLag() {
        source.run(CUSTOMERS, "CREATE TABLE busy (n int)");
        coppice.capture(source.url(), "TABLES (customers)");
        source.run("INSERT INTO busy SELECT generate_series(1, 50000)");
        String written = source.value("SELECT pg_current_wal_lsn()");
        TestDatabase.await(() ->
                source.value(
                                "SELECT bool_and(confirmed_flush_lsn >= '"
                                        + written
                                        + "') FROM pg_replication_slots WHERE database = current_database()")
                        .equals("t"));

        coppice.run("ALTER CAPTURE shop PAUSE");
        source.run("INSERT INTO busy SELECT generate_series(1, 50000)");
        TestDatabase.await(() ->
                coppice.value(
                                "SELECT state = 'paused' AND lag_bytes > 1000000 AND retained_wal_bytes >= lag_bytes AND lag_seconds > 0 FROM system.captures")
                        .equals("1"));
        coppice.assertRefuses("SYSTEM SYNC CAPTURE shop", "paused");
    }

    @Test
    void aServerOfItsOwnIsCheckedVerifiedOverTlsWithAPasswordAndMayLoseTheSlot()
            throws IOException {
        try (Postgres server = new Postgres();
                Postgres.Database database = server.newDatabase()) {
            Path certificate = server.folder.resolve("data/server.crt");
            Postgres.run(
                    new ProcessBuilder(
                            "openssl",
                            "req",
                            "-x509",
                            "-newkey",
                            "rsa:2048",
                            "-nodes",
                            "-subj",
                            "/CN=localhost",
                            "-addext",
                            "subjectAltName=DNS:localhost",
                            "-keyout",
                            server.folder.resolve("data/server.key").toString(),
                            "-out",
                            certificate.toString()));
            database.run(
                    CUSTOMERS,
                    "ALTER SYSTEM SET ssl = on",
                    "ALTER SYSTEM SET wal_level = replica",
                    "ALTER SYSTEM SET max_slot_wal_keep_size = '16MB'");
            server.restart("fast");
            String url = database.url() + "?sslmode=verify-full&sslrootcert=" + certificate;
            coppice.assertRefuses(
                    "CREATE CAPTURE shop FROM '" + url + "'", "could not be verified");
            url = url.replace("127.0.0.1", "localhost");
            coppice.assertRefuses(
                    "CREATE CAPTURE shop FROM '" + url + "'",
                    "ALTER SYSTEM SET wal_level = logical");
            database.run(
                    "ALTER SYSTEM RESET wal_level",
                    "CREATE ROLE follower LOGIN SUPERUSER PASSWORD 'p@ss: word'");
            Path rules = server.folder.resolve("data/pg_hba.conf");
            Files.writeString(
                    rules, "hostssl all follower all scram-sha-256\n" + Files.readString(rules));
            server.restart("fast");
            url = url.replaceFirst("//.*@", "//follower:wrong@");
            coppice.assertRefuses("CREATE CAPTURE shop FROM '" + url + "'", "password");
            url = url.replace("wrong", "p%40ss%3A%20word");
            assertThat(coppice.capture(url, "")).noneMatch(line -> line.startsWith("warning"));
            assertThat(
                            database.value(
                                    "SELECT bool_and(ssl) FROM pg_stat_ssl JOIN pg_stat_replication USING (pid)"))
                    .isEqualTo("t");

            coppice.run("ALTER CAPTURE shop PAUSE");
            for (int segment = 0; segment < 4; segment++) {
                database.run("UPDATE customers SET name = name || '.'", "SELECT pg_switch_wal()");
            }
            database.run("CHECKPOINT");
            coppice.run("ALTER CAPTURE shop RESUME");
            coppice.assertRefuses("SYSTEM SYNC CAPTURE shop", "is lost", "RESYNC");
            coppice.run("ALTER CAPTURE shop RESYNC");
            coppice.assertEqualsSource();
        }
        coppice.assertRefuses("DROP CAPTURE shop", "FORCE");
        assertThat(coppice.rows("DROP CAPTURE shop FORCE"))
                .anyMatch(line -> line.contains("pg_drop_replication_slot"));
    }
}
