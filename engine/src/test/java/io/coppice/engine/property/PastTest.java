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
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/// Whatever happens to a table later, it gives for each past time what it gave then.
/// `-Dpast.seeds=N` runs more seeds.
class PastTest {
    private static final List<String> LAYOUTS =
            List.of(
                    "(k Int64 PRIMARY KEY, p Int32, v Int32, s String) SETTINGS",
                    "(k Int64, p Int32, v Int32, s String) ENGINE = MergeTree PARTITION BY p ORDER BY k SETTINGS index_granularity = 64,",
                    "(k Int64, p Int32, v Int32, s String) ENGINE = ReplacingMergeTree ORDER BY k SETTINGS index_granularity = 64,",
                    "(k Int64, p Int32, v Int32, s String) ENGINE = SummingMergeTree(v) PARTITION BY p ORDER BY k SETTINGS",
                    "(k Int64, p Int32, v Int32, s String) CLUSTER BY (k, p) SETTINGS");

    private record Moment(String time, List<String> answers) {}

    private final List<Moment> moments = new ArrayList<>();
    private final List<String> script = new ArrayList<>();
    private Path directory = Path.of("/data");
    private FakeDisk disk = new FakeDisk();
    private Coppice database = new Coppice(Engine.open(disk, directory));
    private Random random = new Random(0);
    private String layout = "";

    static IntStream seeds() {
        return IntStream.range(0, Integer.getInteger("past.seeds", LAYOUTS.size()));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void pastAnswersNeverChange(int seed) {
        random = new Random(seed);
        layout = LAYOUTS.get(seed % LAYOUTS.size());
        database.run("CREATE TABLE t " + layout + " history_retention = '7 days'");
        for (int step = 0; step < 60; step++) {
            act();
            List<String> answers = answers("t");
            moments.add(new Moment(now(), answers));
            check("t", any());
            if (step % 5 == 0) {
                checkSpan(any());
            }
        }
        Moment cloned = any();
        database.run("CREATE TABLE c CLONE t AT(TIMESTAMP => " + cloned.time + ")");
        assertThat(answers("c").getLast()).isEqualTo(cloned.answers.getLast());

        database.run("BACKUP TABLE t TO File('saved')");
        database.run("RESTORE TABLE t AS r FROM File('saved')");
        database.run("DROP TABLE t");
        database.close();
        Path repaired = Path.of("/repaired");
        Repair repair = new Repair(disk, directory, repaired, new RepairCatalog());
        repair.finish(List.of());
        assertThat(repair.findings()).isEmpty();
        directory = repaired;
        database = new Coppice(Engine.open(disk, directory));
        database.run("UNDROP TABLE t");
        moments.forEach(moment -> check("t", moment));
        database.settleAfter(Duration.ofMinutes(1));
        moments.forEach(moment -> check("r", moment));

        database.settleAfter(Duration.ofDays(10));
        database.settleAfter(Duration.ofDays(20));
        assertThat(
                        disk.list(directory.resolve("parts")).stream()
                                .filter(name -> name.endsWith(".part")))
                .hasSameSizeAs(database.run("SELECT name FROM system.parts"));
        database.close();
        assertThat(disk.openHandles()).isZero();
    }

    private Moment any() {
        return moments.get(random.nextInt(moments.size()));
    }

    /// A time after all commits so far, and before all later ones.
    private static String now() {
        Instant time = Instant.now().truncatedTo(ChronoUnit.MICROS);
        while (!Instant.now().minusNanos(2000).isAfter(time)) {
            Thread.onSpinWait();
        }
        return "'" + time + "'";
    }

    /// The last does not depend on how far rows have been reduced.
    private List<String> answers(String table) {
        String sums = "SELECT count(), sum(cityHash64(toString(tuple(*)))) FROM " + table;
        return List.of(
                database.run(sums).toString(),
                database.run(sums + " WHERE k BETWEEN 100 AND 300 AND v % 2 = 0").toString(),
                database.run(sums + (layout.contains("ingMergeTree") ? " FINAL" : "")).toString());
    }

    private void check(String table, Moment moment) {
        assertThat(answers(table + " FOR SYSTEM_TIME AS OF " + moment.time))
                .as("%s at %s after %s", table, moment.time, String.join(";\n", script))
                .isEqualTo(moment.answers);
    }

    /// Versions and changes agree with the rows at both ends.
    private void checkSpan(Moment from) {
        Moment to = moments.getLast();
        String span = " FROM t FOR SYSTEM_TIME BETWEEN " + from.time + " AND " + to.time;
        Database.Answer crossing = database.ask("SELECT count()" + span);
        if (crossing.failed()) {
            assertThat(crossing.error()).contains("a span cannot cross that");
            return;
        }
        for (Moment end : List.of(from, to)) {
            String time = "toDateTime64(" + end.time + ", 6)";
            assertThat(
                            database.run(
                                    "SELECT count(), sum(k), sum(toInt64(v))"
                                            + span
                                            + " WHERE _valid_from <= "
                                            + time
                                            + " AND (_valid_to IS NULL OR _valid_to > "
                                            + time
                                            + ")"))
                    .as("%s", script)
                    .isEqualTo(
                            database.run(
                                    "SELECT count(), sum(k), sum(toInt64(v)) FROM t AT(TIMESTAMP => "
                                            + end.time
                                            + ")"));
        }
        String total = "(SELECT ifNull(sum(toInt64(v)), 0) FROM t FOR SYSTEM_TIME AS OF %s)";
        assertThat(
                        database.run(
                                "SELECT ifNull(sum(ifNull(toInt64(new_v), 0) - ifNull(toInt64(old_v), 0)), 0) FROM changes(t, "
                                        + from.time
                                        + ", "
                                        + to.time
                                        + ")"))
                .isEqualTo(
                        database.run(
                                "SELECT "
                                        + total.formatted(to.time)
                                        + " - "
                                        + total.formatted(from.time)));
    }

    private void act() {
        String some = " WHERE k % " + (2 + random.nextInt(40)) + " = 1";
        switch (random.nextInt(20)) {
            case 0, 1, 2, 3, 4 -> run(insert(1 + random.nextInt(200)));
            case 5 -> run(insert(random.nextInt(3) == 0 ? 17_000 : 300));
            case 6, 7 -> run("DELETE FROM t" + some);
            case 8 -> run("UPDATE t SET v = v + 1" + some);
            case 9 ->
                    run(
                            "ALTER TABLE t "
                                    + (random.nextBoolean() ? "DELETE" : "UPDATE s = 'new'")
                                    + some);
            case 10 -> run("OPTIMIZE TABLE t");
            case 11, 12, 13 -> {
                script.add("-- settle");
                database.settleAfter(Duration.ofMinutes(1));
            }
            case 14 -> alter();
            case 15 -> {
                run("BEGIN");
                run(insert(20));
                run(random.nextBoolean() ? "OPTIMIZE TABLE t" : "UPDATE t SET v = 5" + some);
                run("DELETE FROM t WHERE k % 7 = 3");
                run("COMMIT");
            }
            case 16 ->
                    run(
                            layout.contains("PARTITION BY")
                                    ? "ALTER TABLE t DROP PARTITION 1"
                                    : "TRUNCATE TABLE t");
            case 17 -> {
                if (!moments.isEmpty()) {
                    Moment earlier = any();
                    run("CREATE OR REPLACE TABLE t CLONE t AT(TIMESTAMP => " + earlier.time + ")");
                    assertThat(answers("t").getLast()).isEqualTo(earlier.answers.getLast());
                }
            }
            default -> restart();
        }
    }

    private void alter() {
        boolean has = !database.ask("SELECT extra FROM t LIMIT 0").failed();
        run(
                "ALTER TABLE t "
                        + (!has
                                ? "ADD COLUMN extra Int32 DEFAULT "
                                        + (random.nextInt(4) == 0 ? "v + 1" : random.nextInt(9))
                                : random.nextBoolean()
                                        ? "DROP COLUMN extra"
                                        : "MODIFY COLUMN extra "
                                                + (random.nextBoolean() ? "Int64" : "Float64")));
    }

    private String insert(int rows) {
        return "INSERT INTO t (k, p, v, s) SELECT number + %d AS n, n %% 3, n %% 100 + %d, toString(n %% 11) FROM numbers(%d)%s"
                .formatted(
                        random.nextInt(1000),
                        1 + random.nextInt(9),
                        rows,
                        layout.contains("PRIMARY")
                                ? " ON CONFLICT (k) DO UPDATE SET v = excluded.v"
                                : "");
    }

    /// Stops cleanly, or loses power in the middle of the background's work.
    private void restart() {
        script.add("-- restart");
        FakeDisk running = disk;
        if (random.nextBoolean()) {
            disk = running.afterPowerCut(random);
            int[] calls = {random.nextInt(40)};
            running.beforeEachCall(() -> {
                if (calls[0]-- == 0) {
                    disk = running.afterPowerCut(random);
                }
            });
            database.settleAfter(Duration.ofMinutes(1));
            running.beforeEachCall(() -> {});
        }
        database.close();
        database = new Coppice(Engine.open(disk, directory));
    }

    private void run(String sql) {
        script.add(sql);
        database.run(sql);
    }
}
