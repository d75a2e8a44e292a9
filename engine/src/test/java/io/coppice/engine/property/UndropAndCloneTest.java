package io.coppice.engine.property;

import static org.assertj.core.api.Assertions.assertThat;

import io.coppice.engine.catalog.RepairCatalog;
import io.coppice.engine.session.Engine;
import io.coppice.storage.FakeDisk;
import io.coppice.storage.repair.Repair;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/// What dropped tables, clones and histories cost on the disk, and who may use them.
class UndropAndCloneTest {
    private static final Path DIRECTORY = Path.of("/data");
    private static final String FILLED =
            "CREATE TABLE t ORDER BY k AS SELECT number AS k FROM numbers(50000)";

    private FakeDisk disk = new FakeDisk();
    private Coppice database = new Coppice(Engine.open(disk, DIRECTORY));

    @AfterEach
    void close() {
        database.close();
    }

    private void run(String... statements) {
        Stream.of(statements).forEach(database::run);
    }

    private List<String> files() {
        return disk.list(DIRECTORY.resolve("parts"));
    }

    @Test
    void aDroppedTableOutlastsACrashAndGoesAfterADay() {
        run(FILLED, "INSERT INTO t VALUES (7)", "DELETE FROM t WHERE k < 3", "DROP TABLE t");
        FakeDisk after = disk.afterPowerCut(new Random(1));
        database.close();
        disk = after;
        database = new Coppice(Engine.open(disk, DIRECTORY));
        database.settleAfter(Duration.ofHours(23));
        run("UNDROP TABLE t");
        assertThat(database.run("SELECT count() FROM t")).containsExactly("49998");
        run("DROP TABLE t");
        database.settleAfter(Duration.ofHours(25));
        assertThat(files()).isEmpty();
        assertThat(database.ask("UNDROP TABLE t").error()).contains("No dropped table default.t");
    }

    @Test
    void droppedTablesGoWhenTheDiskFills() {
        run(FILLED, "DROP TABLE t");
        assertThat(files()).isNotEmpty();
        disk.fillAt(0);
        assertThat(database.ask(FILLED).error()).contains("NOT_ENOUGH_SPACE");
        database.settleAfter(Duration.ZERO);
        assertThat(files()).isEmpty();
        disk.makeRoom();
    }

    @Test
    void aCloneReadsNoFileAndOutlivesItsSource() {
        run(FILLED);
        Path file = DIRECTORY.resolve("parts").resolve(files().getFirst());
        database.close();
        database = new Coppice(Engine.open(disk, DIRECTORY));
        byte[] bytes = disk.bytes(file);
        disk.replace(file, new byte[bytes.length]);
        run("CREATE TABLE unread CLONE t", "DROP TABLE unread SYNC");
        disk.replace(file, bytes);
        run("CREATE TABLE c CLONE t", "DROP TABLE t SYNC");
        assertThat(database.run("SELECT sum(k % 2) FROM c")).containsExactly("25000");
    }

    @Test
    void mergesOfATrickleKeepNothing() {
        run("CREATE TABLE t (k Int64 PRIMARY KEY, v Int64) DATA_RETENTION_TIME_IN_DAYS = 7");
        String kept = "SELECT history_files FROM system.retained_tables";
        for (int i = 0; i < 60; i++) {
            run("INSERT INTO t VALUES (" + i + ", 0)");
            database.settleAfter(Duration.ofMinutes(1));
        }
        run("OPTIMIZE TABLE t");
        assertThat(database.run(kept)).containsExactly("0");
        for (int i = 0; i < 70; i++) {
            run("UPDATE t SET v = v + 1 WHERE k = " + i % 60);
            database.settleAfter(Duration.ofMinutes(1));
        }
        assertThat(Integer.parseInt(database.run(kept).getFirst())).isBetween(1, 15);
        assertThat(database.run("SELECT count() FROM t FOR SYSTEM_TIME ALL"))
                .containsExactly("130");
        run("ALTER TABLE t MODIFY SETTING history_retention = 0");
        assertThat(files()).hasSameSizeAs(database.run("SELECT name FROM system.parts"));
    }

    @Test
    void damageToThePastCostsNoCurrentRow() {
        run(
                "CREATE TABLE t (k Int64) ORDER BY k SETTINGS history_retention = '1 day'",
                "INSERT INTO t SELECT * FROM numbers(20000)");
        Path past = DIRECTORY.resolve("parts").resolve(files().getFirst());
        String before = "t AT(TIMESTAMP => '" + Instant.now() + "')";
        run("DELETE FROM t WHERE k < 5", "OPTIMIZE TABLE t", "CREATE TABLE c CLONE t");
        database.close();
        disk.replace(past, new byte[disk.bytes(past).length]);
        Path target = Path.of("/repaired");
        Repair repair = new Repair(disk, DIRECTORY, target, new RepairCatalog());
        repair.finish(List.of());
        assertThat(repair.findings())
                .singleElement()
                .asString()
                .startsWith("lost: default.t: its history");
        database = new Coppice(Engine.open(disk, target));
        assertThat(
                        database.run(
                                "SELECT count() FROM t AT(OFFSET => 0) UNION ALL SELECT count() FROM c"))
                .containsExactly("19995", "19995");
        assertThat(database.ask("SELECT * FROM " + before).error()).contains("known since");
    }

    @Test
    void answersHoldWhileOthersWriteAndMerge() {
        run(
                "CREATE TABLE t (k Int64 PRIMARY KEY, v Int64) SETTINGS history_retention = '1 day'",
                "INSERT INTO t SELECT number, 0 FROM numbers(20000)");
        Database writer = database.another();
        CompletableFuture<Void> writes =
                CompletableFuture.runAsync(() -> {
                    for (int i = 0; i < 100; i++) {
                        writer.run(
                                "INSERT INTO t SELECT number * 97 + "
                                        + i
                                        + ", 1 FROM numbers(300) ON CONFLICT (k) DO UPDATE SET v = t.v + 1");
                    }
                });
        CompletableFuture<Void> merges =
                CompletableFuture.runAsync(
                        () -> {
                            while (!writes.isDone()) {
                                database.settleAfter(Duration.ofMinutes(1));
                            }
                        },
                        task -> Thread.ofPlatform().start(task));
        Map<String, List<String>> answers = new LinkedHashMap<>();
        while (!writes.isDone() && answers.size() < 100) {
            String query =
                    "SELECT sum(v) % 300, count() - uniqExact(k), sum(v * k) FROM t AT(TIMESTAMP => '"
                            + Instant.now().truncatedTo(ChronoUnit.MICROS)
                            + "')";
            answers.put(query, database.run(query));
        }
        CompletableFuture.allOf(writes, merges).join();
        answers.forEach((query, answer) -> {
            assertThat(answer.getFirst()).startsWith("0\t0\t");
            assertThat(database.run(query)).isEqualTo(answer);
        });
    }

    @Test
    void thePastSkipsAndKeepsRowsThatExpired() {
        run(
                "CREATE TABLE t (k Int64, day Date) ORDER BY k SETTINGS history_retention = '1 day'",
                "INSERT INTO t SELECT number, '2001-01-01' FROM numbers(100000)");
        String past = "t AT(TIMESTAMP => '" + Instant.now() + "')";
        run("ALTER TABLE t MODIFY TTL day + 1");
        database.settleAfter(Duration.ofMinutes(1));
        assertThat(database.run("SELECT count() FROM t")).containsExactly("0");
        Database.Answer answer = database.ask("SELECT day FROM " + past + " WHERE k = 5");
        assertThat(answer.lines()).as(answer.error()).containsExactly("2001-01-01");
        assertThat(answer.rowsRead()).isLessThanOrEqualTo(8192);
    }

    @Test
    void rightsAndPoliciesHoldInThePastAndAfterUndrop(@TempDir Path folder) {
        database.close();
        database = new Coppice(folder);
        run(
                "CREATE TABLE t (k Int64) SETTINGS history_retention = '1 day'",
                "INSERT INTO t VALUES (1), (2)",
                "CREATE USER ann IDENTIFIED BY 'a long password'",
                "CREATE DATABASE own",
                "GRANT ADMIN ON own.* TO ann",
                "GRANT SELECT ON default.t TO ann",
                "CREATE ROW POLICY odd ON t USING k = 1 TO ann");
        String past = "t AT(TIMESTAMP => '" + Instant.now() + "')";
        run("DROP TABLE t");
        assertThat(database.as("ann").run("SELECT table FROM system.dropped_tables")).isEmpty();
        for (String sql : List.of("UNDROP TABLE t", "UNDROP TABLE t AS own.t", "PURGE TABLE t")) {
            assertThat(database.as("ann").ask(sql).error()).as(sql).contains("ACCESS_DENIED");
        }
        assertThat(database.ask("UNDROP TABLE t AS free").error())
                .contains("escape the row policy");
        run("DROP ROW POLICY odd ON t");
        assertThat(database.ask("UNDROP TABLE t").error()).contains("had the row policy 'odd'");
        run(
                "CREATE TABLE t (k Int64)",
                "CREATE ROW POLICY odd ON t USING k = 1 TO ann",
                "DROP TABLE t SYNC");
        run("UNDROP TABLE t");
        assertThat(database.as("ann").run("SELECT k FROM t")).containsExactly("1");
        run("DELETE FROM t");
        assertThat(database.as("ann").ask("SELECT k FROM " + past).error()).contains("HISTORY");
        run("GRANT HISTORY ON default.t TO ann");
        assertThat(database.as("ann").run("SELECT k FROM " + past)).containsExactly("1");
        assertThat(database.as("ann").run("SELECT k FROM t FOR SYSTEM_TIME ALL"))
                .containsExactly("1");
        assertThat(database.as("ann").run("SELECT table FROM system.table_history")).isEmpty();
        assertThat(database.as("ann").ask("CREATE TABLE own.c CLONE t").error())
                .contains("ACCESS_DENIED");
    }
}
