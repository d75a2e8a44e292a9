package io.coppice.capture;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.coppice.capture.change.LogRows;
import io.coppice.capture.statement.CaptureExtension;
import io.coppice.engine.session.Engine;
import io.coppice.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// Captures in backups, and what a restored one does with the original's slot.
class CaptureBackupTest extends CaptureFixture {
    private static final String SLOTS =
            "SELECT slot_name FROM pg_replication_slots WHERE database = current_database() ORDER BY 1";

    private static TestDatabase open(Path directory) {
        return new TestDatabase(
                directory,
                path -> {
                    Engine engine = Engine.open(path);
                    engine.extend(new CaptureExtension(engine.services()));
                    return engine;
                });
    }

    private String place() {
        return "File('" + directory.resolve("saved") + "')";
    }

    private static String names(String database, String time) {
        return "SELECT name FROM "
                + database
                + ".customers FOR SYSTEM_TIME AS OF "
                + time
                + " ORDER BY id";
    }

    /// Gives a time at which Ada was not yet Ida.
    private String captureWithHistory(String url, String clauses) {
        source.run(CUSTOMERS, "CREATE VIEW active AS SELECT name FROM customers WHERE is_active");
        coppice.capture(url, clauses);
        String before = now();
        change("UPDATE customers SET name = 'Ida' WHERE id = 1");
        return before;
    }

    @ParameterizedTest
    @ValueSource(strings = {"test_decoding", "pgoutput"})
    void onAnotherMachineItGoesOnFromItsSlotWithoutAGap(String plugin) {
        String before = captureWithHistory(source.url(), "SETTINGS plugin = '" + plugin + "'");
        coppice.run("ALTER CAPTURE shop PAUSE", "BACKUP ALL TO " + place());
        List<String> slots = source.rows(SLOTS);
        coppice.close();
        source.run("UPDATE customers SET name = 'Bea' WHERE id = 2");
        String meanwhile = now();
        source.run(
                "ALTER TABLE customers ADD age int",
                "INSERT INTO customers VALUES (3, 'Cy', true, 30)");

        coppice = open(directory.resolve("other"));
        coppice.run("CREATE TABLE takes_ids (n int)", "RESTORE ALL FROM " + place());
        coppice.restart();
        assertThat(coppice.rows(names("shop", before))).containsExactly("Ada", "Bo");
        coppice.run("ALTER CAPTURE shop SET CONNECTION '" + source.url() + "'");
        assertThat(coppice.rows("ALTER CAPTURE shop RESUME").getFirst()).startsWith("continued");
        coppice.assertEqualsSource();
        assertThat(coppice.rows(names("shop", meanwhile))).containsExactly("Ida", "Bea");
        assertThat(coppice.rows("SELECT name FROM shop.active ORDER BY 1"))
                .containsExactly("Bea", "Cy", "Ida");
        assertThat(source.rows(SLOTS)).hasSize(2).containsAll(slots);
        coppice.run("DROP CAPTURE shop");
        assertThat(source.rows(SLOTS)).isEqualTo(slots);
    }

    @ParameterizedTest
    @ValueSource(strings = {"test_decoding", "pgoutput"})
    void aPausedOriginalAndItsCopyBothGoOnAndEitherOutlivesTheOther(String plugin) {
        source.run("CREATE TABLE keyless (n int)", "INSERT INTO keyless VALUES (1)");
        String _ = captureWithHistory(source.url(), "SETTINGS plugin = '" + plugin + "'");
        coppice.run("ALTER CAPTURE shop PAUSE", "BACKUP DATABASE shop TO " + place());
        source.run(
                "ALTER TABLE customers ADD age int",
                "UPDATE customers SET name = 'Bea' WHERE id = 2",
                "CREATE TABLE late (id int PRIMARY KEY)",
                "INSERT INTO late VALUES (1)");
        List<String> times = new ArrayList<>(List.of(now()));
        try (TestDatabase other = open(directory.resolve("other"))) {
            other.run("RESTORE DATABASE shop FROM " + place());
            assertThat(other.rows("ALTER CAPTURE shop RESUME").getFirst()).startsWith("continued");
            times.add(now());
            source.run("ALTER TABLE customers DROP age", "UPDATE keyless SET n = 2");
            times.add(now());
            other.assertEqualsSource();
            coppice.run("ALTER CAPTURE shop RESUME");
            coppice.assertEqualsSource();
            assertThat(coppice.rows(names("shop", times.getFirst()))).containsExactly("Ida", "Bea");

            coppice.run("DROP CAPTURE shop");
            times.add(now());
            source.run("ALTER TABLE customers ADD city text", "UPDATE keyless SET n = 3");
            times.add(now());
            other.assertEqualsSource();
            for (String time : times) {
                assertThat(other.rows(names("shop", time))).containsExactly("Ida", "Bea");
                for (String table : List.of("keyless", "late")) {
                    assertThat(
                                    other.rows(
                                            "SELECT * FROM shop."
                                                    + table
                                                    + " FOR SYSTEM_TIME AS OF "
                                                    + time))
                            .hasSize(1);
                }
            }
            other.run("DROP CAPTURE shop");
        }
        assertThat(source.rows(SLOTS)).isEmpty();
        assertThat(source.value("SELECT relreplident FROM pg_class WHERE relname = 'keyless'"))
                .isEqualTo("d");
    }

    @Test
    void aSlotThatHasMovedOnMeansANewCopyAndAGap() {
        String before = captureWithHistory(source.url(), "");
        coppice.run("BACKUP DATABASE shop TO " + place());
        String saved = source.value("SELECT pg_current_wal_insert_lsn()");
        change("UPDATE customers SET name = 'Bea' WHERE id = 2");
        String meanwhile = now();
        TestDatabase.await(() ->
                !source.rows(
                                "SELECT FROM pg_replication_slots WHERE database = current_database() AND confirmed_flush_lsn > '"
                                        + saved
                                        + "'")
                        .isEmpty());
        try (TestDatabase other = open(directory.resolve("other"))) {
            other.run("RESTORE DATABASE shop FROM " + place(), "ALTER CAPTURE shop RESUME");
            other.sync();
            other.assertEqualsSource();
            assertThat(other.rows(names("shop", before))).containsExactly("Ada", "Bo");
            other.assertRefuses(names("shop", meanwhile), "restored from a backup");
            assertThat(source.rows(SLOTS)).hasSize(2);
            other.run("DROP CAPTURE shop");
        }
        change("DELETE FROM customers WHERE id = 1");
        coppice.assertEqualsSource();
        assertThat(coppice.rows(names("shop", meanwhile))).containsExactly("Ida", "Bea");
    }

    @Test
    void nothingDoneToACopyOrToTheBackupItselfReachesTheOriginalsSlot() {
        String before = captureWithHistory(source.url(), "");
        coppice.run("ALTER CAPTURE shop PAUSE", "BACKUP DATABASE shop TO " + place());
        source.run("INSERT INTO customers VALUES (3, 'Cy')");
        String meanwhile = now();
        coppice.run("RESTORE DATABASE shop AS idle, DATABASE shop AS running FROM " + place());
        assertThat(coppice.rows(names("idle", before))).containsExactly("Ada", "Bo");
        assertThat(coppice.rows("SELECT * FROM idle." + LogRows.TABLE))
                .isEqualTo(coppice.rows("SELECT * FROM shop." + LogRows.TABLE));
        coppice.assertRefuses(
                "RESTORE DATABASE shop AS default FROM " + place(), "new one with AS");
        coppice.run(
                "ALTER CAPTURE running RESUME",
                "SYSTEM SYNC CAPTURE running",
                "DROP CAPTURE running",
                "DROP CAPTURE idle");
        try (TestDatabase opened = open(directory.resolve("saved"))) {
            assertThat(opened.rows(names("shop", before))).containsExactly("Ada", "Bo");
            opened.run("DROP CAPTURE shop");
        }
        coppice.run("ALTER CAPTURE shop RESUME");
        coppice.assertEqualsSource();
        assertThat(coppice.rows(names("shop", meanwhile))).containsExactly("Ida", "Bo", "Cy");
    }

    @Test
    void withoutEventTriggersACopyUnderAnotherNameHasNoGapEither() {
        String _ = captureWithHistory(ordinaryRole(), "");
        coppice.run(
                "ALTER CAPTURE shop PAUSE",
                "BACKUP DATABASE shop TO " + place() + " SETTINGS include_secrets = 1");
        source.run("UPDATE customers SET name = 'Bea' WHERE id = 2");
        String meanwhile = now();
        coppice.run("RESTORE DATABASE shop AS copy FROM " + place(), "ALTER CAPTURE copy RESUME");
        source.run("DELETE FROM customers WHERE id = 1");
        coppice.run("SYSTEM SYNC CAPTURE copy");
        assertThat(coppice.rows(names("copy", meanwhile))).containsExactly("Ida", "Bea");
        assertThat(coppice.rows("SELECT name FROM copy.customers")).containsExactly("Bea");
    }

    @Test
    void thePasswordIsSavedOnlyOnRequest() throws IOException {
        String url = ordinaryRole();
        String _ = captureWithHistory(url, "");
        coppice.run(
                "BACKUP DATABASE shop TO " + place(),
                "BACKUP DATABASE shop TO File('secret') SETTINGS include_secrets = 1");
        assertThat(Files.readString(directory.resolve("saved/commits.log"), ISO_8859_1))
                .doesNotContain("s3cr3t");
        coppice.run(
                "RESTORE DATABASE shop AS bare FROM " + place(),
                "RESTORE DATABASE shop AS whole FROM File('secret')");
        coppice.assertRefuses("ALTER CAPTURE bare RESYNC", "password");
        coppice.run(
                "ALTER CAPTURE bare SET CONNECTION '" + url + "'",
                "ALTER CAPTURE bare RESYNC",
                "ALTER CAPTURE whole RESYNC",
                "SYSTEM SYNC CAPTURE bare",
                "SYSTEM SYNC CAPTURE whole");
        assertThat(source.rows(SLOTS)).hasSize(3);
    }
}
