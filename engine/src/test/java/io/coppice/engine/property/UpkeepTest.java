package io.coppice.engine.property;

import static org.assertj.core.api.Assertions.assertThat;

import io.coppice.engine.session.Engine;
import io.coppice.storage.FakeDisk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/// What the background makes of tables that nobody tends.
class UpkeepTest {
    private final Coppice database = new Coppice(Engine.open(new FakeDisk(), Path.of("/data")));
    private int hours;

    @AfterEach
    void close() {
        database.close();
    }

    private void settle() {
        database.settleAfter(Duration.ofHours(++hours));
    }

    private double number(String query) {
        return Double.parseDouble(database.run(query).getFirst());
    }

    private double rewritten() {
        return number("SELECT value FROM system.events WHERE event = 'RewrittenRows'");
    }

    private double depth() {
        return number("SELECT system$clustering_depth('t')");
    }

    private void insertScattered(int round, int rows) {
        database.run(
                "INSERT INTO t SELECT intHash32(number) % 1000000, number FROM numbers("
                        + round * 100_000
                        + ", "
                        + rows
                        + ")");
    }

    @Test
    void lateRowsAreSortedInWithFewRewrites() {
        database.run(
                "CREATE TABLE t (at timestamp NOT NULL, n bigint) SETTINGS target_part_rows = 80000, index_granularity = 512");
        for (int batch = 0; batch < 60; batch++) {
            database.run(
                    "INSERT INTO t SELECT toDateTime(1000000 + number - if(number % 20 = 0, intHash32(number) % 50000, 0)), number FROM numbers("
                            + batch * 20_000
                            + ", 20000)");
            database.settleAfter(Duration.ZERO);
        }
        settle();
        assertThat(depth()).isLessThanOrEqualTo(2);
        assertThat(rewritten()).isLessThan(4 * 1_200_000);
        assertThat(number("SELECT count() FROM system.parts")).isBetween(10.0, 30.0);
        assertThat(
                        database.ask(
                                        "SELECT uniqExact(n) FROM t WHERE at BETWEEN toDateTime(1500000) AND toDateTime(1500030)")
                                .rowsRead())
                .isLessThanOrEqualTo(4 * 512);
    }

    @Test
    void settledPartsAreLeftAloneForASmallInsert() {
        database.run(
                "CREATE TABLE t (k bigint, n bigint) CLUSTER BY (k) SETTINGS target_part_rows = 10000");
        IntStream.range(0, 6).forEach(round -> insertScattered(round, 30_000));
        assertThat(depth()).isGreaterThan(5);
        settle();
        assertThat(depth()).isEqualTo(1);
        double before = rewritten();
        insertScattered(7, 100);
        settle();
        settle();
        assertThat(rewritten() - before).isEqualTo(100);
    }

    @Test
    void aNewKeyIsAppliedUnlessReclusteringIsSuspended() {
        database.run(
                "CREATE TABLE t (k UInt32, n UInt32) ORDER BY n SETTINGS target_part_rows = 10000");
        IntStream.range(0, 3).forEach(round -> insertScattered(round, 30_000));
        database.run("ALTER TABLE t CLUSTER BY (k), SUSPEND RECLUSTER");
        settle();
        assertThat(depth()).isEqualTo(3);
        database.run("ALTER TABLE t RESUME RECLUSTER");
        settle();
        assertThat(depth()).isEqualTo(1);
        assertThat(number("SELECT count() FROM system.parts")).isEqualTo(9);
    }

    @Test
    void aCurveIsLearnedAgainWhenTheDataMoves() {
        database.run(
                "CREATE TABLE t (x bigint, y text) CLUSTER BY hilbert(x, y) SETTINGS index_granularity = 64, target_part_rows = 20000");
        database.run("INSERT INTO t VALUES (-1, ''), (NULL, NULL)");
        settle();
        IntStream.range(0, 9)
                .forEach(round ->
                        database.run(
                                "INSERT INTO t SELECT intHash32(number) % 500, toString(intHash64(number) % 500) FROM numbers("
                                        + round * 10_000
                                        + ", 10000)"));
        settle();
        assertThat(database.ask("SELECT uniqExact(y) FROM t WHERE x = 77").rowsRead())
                .isLessThan(9000);
        assertThat(database.ask("SELECT uniqExact(x) FROM t WHERE y = '77'").rowsRead())
                .isLessThan(9000);
    }

    @Test
    void markedRowsArePurgedOnceTheyAreMany() {
        database.run("CREATE TABLE t (k UInt32, n UInt32) ORDER BY n");
        insertScattered(0, 50_000);
        database.run("DELETE FROM t WHERE n < 10");
        settle();
        assertThat(number("SELECT sum(deleted_rows) FROM system.parts")).isEqualTo(10);
        database.run("DELETE FROM t WHERE n % 10 = 0");
        settle();
        assertThat(database.run("SELECT rows, deleted_rows FROM system.parts"))
                .containsExactly("44991\t0");
    }

    @Test
    void aPartThatHasExpiredWhollyGoesWithoutARewrite() {
        database.run(
                "CREATE TABLE t (at DateTime, old UInt8) PARTITION BY old ORDER BY at TTL at + INTERVAL 1 DAY");
        database.run(
                "INSERT INTO t SELECT now() - 86400 * 2 * old, toUInt8(number % 2) AS old FROM numbers(40000)");
        settle();
        assertThat(database.run("SELECT partition, rows FROM system.parts"))
                .containsExactly("0\t20000");
        assertThat(rewritten()).isZero();
    }

    @Test
    void aFrozenCopyAttachesToAnotherServer(@TempDir Path directory) throws IOException {
        try (Coppice first = new Coppice(directory.resolve("first"));
                Coppice second = new Coppice(directory.resolve("second"))) {
            List.of(
                            "CREATE TABLE t (p UInt8, gone Int8, k UInt32) PARTITION BY p ORDER BY k",
                            "INSERT INTO t SELECT number % 2, 0, number FROM numbers(40000)",
                            "ALTER TABLE t DROP COLUMN gone, ADD COLUMN s String DEFAULT 'x'",
                            "INSERT INTO t VALUES (1, 50000, 'y')",
                            "DELETE FROM t WHERE k < 10",
                            "ALTER TABLE t FREEZE PARTITION 1 WITH NAME 'copy'",
                            "DROP TABLE t SYNC")
                    .forEach(first::run);
            second.run("CREATE TABLE t (s String, k UInt64, p UInt8) PARTITION BY p ORDER BY k");
            Path detached =
                    Files.createDirectories(
                            Path.of(
                                    second.run(
                                                    "SELECT detached_path FROM system.tables WHERE name = 't'")
                                            .getFirst()));
            try (Stream<Path> files = Files.list(directory.resolve("first/shadow/copy"))) {
                for (Path file : files.toList()) {
                    Files.copy(file, detached.resolve(file.getFileName()));
                }
            }
            second.run("ALTER TABLE t ATTACH PARTITION 1");
            assertThat(second.run("SELECT s, count(), min(k) FROM t GROUP BY s ORDER BY s"))
                    .containsExactly("x\t19995\t11", "y\t1\t50000");
            assertThat(detached).isEmptyDirectory();
        }
    }

    @Test
    void aBackupHoldsOneMomentOfADatabaseThatIsWrittenTo() throws Exception {
        List.of(
                        "CREATE DATABASE d",
                        "CREATE TABLE d.t (k UInt32) ORDER BY k",
                        "CREATE MATERIALIZED VIEW d.n ENGINE = SummingMergeTree ORDER BY one AS SELECT 1 AS one, count() AS n FROM d.t")
                .forEach(database::run);
        Database writer = database.another();
        try (ExecutorService threads = Executors.newCachedThreadPool()) {
            Future<?> writing =
                    threads.submit(() ->
                            IntStream.range(0, 60)
                                    .forEach(round -> {
                                        writer.run(
                                                "INSERT INTO d.t SELECT number FROM numbers("
                                                        + (round % 5 == 0 ? 20_000 : 3)
                                                        + ")");
                                        settle();
                                    }));
            int backup = 0;
            do {
                database.run("BACKUP DATABASE d TO Disk('backups', 'b" + ++backup + "')");
                database.run("RESTORE DATABASE d AS e FROM Disk('backups', 'b" + backup + "')");
                database.run("INSERT INTO e.t VALUES (1)");
                assertThat(database.run("SELECT n FROM e.n FINAL"))
                        .isEqualTo(database.run("SELECT count() FROM e.t"));
                database.run("DROP DATABASE e");
            } while (!writing.isDone());
            writing.get();
        }
    }
}
