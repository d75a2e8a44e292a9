package io.coppice.engine.property;

import static org.assertj.core.api.Assertions.assertThat;

import io.coppice.engine.property.Database.Answer;
import io.coppice.engine.session.Engine;
import io.coppice.storage.FakeDisk;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.IntConsumer;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// A mixed workload on a fake disk, which loses power or fills up at every write, sync, rename and
/// delete.
class CrashTest {
    private static final Path DIRECTORY = Path.of("/data");

    /// Stands for the background: flushes, merges and TTL. It changes no answer that the test asks
    /// for.
    private static final String SETTLE = "SETTLE";

    private static final List<String> SET_UP =
            Templates.split(
                    """
                    CREATE TABLE u (id bigint PRIMARY KEY, n int NOT NULL, t timestamp NOT NULL)
                    CREATE TABLE m (day UInt8, k UInt32, s String) PARTITION BY day ORDER BY k
                    CREATE TABLE totals (day UInt8, n UInt64) ENGINE = SummingMergeTree ORDER BY day
                    CREATE MATERIALIZED VIEW feed TO totals AS SELECT day, count() AS n FROM m GROUP BY day\
                    """);

    /// Each step is atomic. One with several statements is a transaction block.
    private static final List<String> STEPS =
            """
            INSERT INTO u VALUES (1, 1, '2024-01-01'), (2, 2, '2024-01-02')
            INSERT INTO m SETTINGS insert_deduplication_token = 'a' VALUES (1, 1, 'a'), (2, 2, 'b'), (3, 3, 'c')
            INSERT INTO m SELECT 1 + number % 2, 10 + number, 'bulk' FROM numbers(17000)
            INSERT INTO u SELECT 10 + number, 0, '2024-02-01' FROM numbers(17000)
            INSERT INTO u VALUES (2, 5, '2024-03-01'), (12, 5, '2024-03-01'), (3, 5, '2024-03-01') ON CONFLICT (id) DO UPDATE SET n = u.n + excluded.n
            BEGIN; CREATE TABLE later (a int); INSERT INTO later VALUES (1); INSERT INTO u VALUES (4, 4, '2024-01-04'); UPDATE u SET n = n + 1 WHERE id IN (1, 4, 20); COMMIT
            DELETE FROM m WHERE k % 5 = 0
            SETTLE
            INSERT INTO m VALUES (2, 4, 'd')
            ALTER TABLE m UPDATE s = 'changed' WHERE k < 12
            INSERT INTO m SELECT 2, number, hex(intHash64(number)) FROM numbers(12000)
            ALTER TABLE m DETACH PARTITION 2
            ALTER TABLE m FREEZE PARTITION 1
            ALTER TABLE m ATTACH PARTITION 2
            ALTER TABLE m ADD COLUMN c Int32 DEFAULT 7, MODIFY COLUMN s Nullable(String)
            BACKUP TABLE u TO File('b')
            UPDATE u SET id = id + 100000 WHERE id < 3
            RESTORE TABLE u AS copy FROM File('b')
            OPTIMIZE TABLE u
            ALTER TABLE m DROP PARTITION 1
            TRUNCATE TABLE later
            DROP TABLE copy
            """
                    .lines()
                    .toList();

    private static final Logger LOG = Logger.getLogger("io.coppice");

    static {
        // The failures that these tests cause are logged as warnings.
        LOG.setLevel(Level.OFF);
    }

    private record Cut(int step, FakeDisk disk) {}

    private static Coppice open(FakeDisk disk) {
        return new Coppice(Engine.open(disk, DIRECTORY));
    }

    private static Coppice setUp(FakeDisk disk) {
        Coppice database = open(disk);
        SET_UP.forEach(database::run);
        return database;
    }

    /// Runs a step, and gives its error if it fails.
    private static Optional<String> attempt(Coppice database, String step) {
        if (step.equals(SETTLE)) {
            database.settleAfter(Duration.ofHours(1));
            return Optional.empty();
        }
        Optional<String> error =
                Stream.of(step.split("; "))
                        .map(database::ask)
                        .filter(Answer::failed)
                        .map(Answer::error)
                        .findFirst();
        database.run("ROLLBACK");
        return error;
    }

    /// All that users can see, with every stored value read.
    private static List<String> contents(Coppice database, FakeDisk disk) {
        List<String> contents = new ArrayList<>();
        for (String table :
                database.run(
                        "SELECT name FROM system.tables WHERE database = 'default' AND name NOT IN ('feed', 'totals')")) {
            String columns =
                    String.join(
                            ", ",
                            database.run(
                                    "SELECT 'toString(' || name || ')' FROM system.columns WHERE table = '"
                                            + table
                                            + "' AND database = 'default'"));
            contents.add(
                    table
                            + " "
                            + columns
                            + " "
                            + database.run(
                                    "SELECT count(), sum(cityHash64(concat("
                                            + columns
                                            + ", ''))) FROM "
                                            + table));
        }
        contents.addAll(database.run("SELECT * FROM totals FINAL ORDER BY day"));
        contents.addAll(
                database.run(
                        "SELECT DISTINCT 'detached', partition_id FROM system.detached_parts"));
        contents.add("backup " + disk.exists(DIRECTORY.resolve("backups/b/commits.log")));
        contents.add("frozen " + disk.list(DIRECTORY.resolve("shadow/1")).size());
        return contents;
    }

    /// The contents before each step, and after the last.
    private static List<List<String>> states(FakeDisk disk, IntConsumer beforeStep) {
        List<List<String>> states = new ArrayList<>();
        try (Coppice database = setUp(disk)) {
            for (String step : STEPS) {
                states.add(contents(database, disk));
                beforeStep.accept(states.size() - 1);
                assertThat(attempt(database, step)).isEmpty();
            }
            states.add(contents(database, disk));
            beforeStep.accept(STEPS.size());
        }
        assertThat(disk.openHandles()).isZero();
        return states;
    }

    @Test
    void aPowerCutAtAnyCallKeepsWhatWasAcknowledgedAndNothingInPart() {
        List<List<String>> states = states(new FakeDisk(), _ -> {});
        Random random = new Random(Long.getLong("coppice.seed", 1));
        FakeDisk disk = new FakeDisk();
        List<Cut> cuts = new ArrayList<>();
        states(
                disk,
                step ->
                        disk.beforeEachCall(() -> {
                            for (int outcome = 0; outcome < 2; outcome++) {
                                cuts.add(new Cut(step, disk.afterPowerCut(random)));
                            }
                        }));
        assertThat(cuts).hasSizeGreaterThan(400);
        while (!cuts.isEmpty()) {
            Cut cut = cuts.removeLast();
            try (Coppice database = open(cut.disk)) {
                assertThat(contents(database, cut.disk))
                        .as("cut %d, in step %d", cuts.size(), cut.step)
                        .isIn(states.subList(cut.step, Math.min(states.size(), cut.step + 2)));
                database.run("PURGE DATABASE default");
                assertThat(database.run("SELECT count() FROM system.parts WHERE path != ''"))
                        .containsExactly("" + cut.disk.list(DIRECTORY.resolve("parts")).size());
                if (!database.run("SELECT 1 FROM system.detached_parts").isEmpty()) {
                    database.run("ALTER TABLE m ATTACH PARTITION 2");
                    assertThat(contents(database, cut.disk))
                            .containsAll(
                                    states.get(STEPS.indexOf("ALTER TABLE m DETACH PARTITION 2"))
                                            .subList(0, 3));
                }
            }
        }
    }

    @Test
    void aDiskThatFillsAtAnyCallLosesNothingAndWritesResume() {
        FakeDisk sound = new FakeDisk();
        Random random = new Random(2);
        List<FakeDisk> before = new ArrayList<>();
        List<List<String>> states = states(sound, _ -> before.add(sound.afterPowerCut(random)));
        int refusals = 0;
        for (int step = 0; step < STEPS.size(); step++) {
            boolean filled = true;
            for (int call = 0; filled; call++) {
                FakeDisk disk = before.get(step).afterPowerCut(random);
                try (Coppice database = open(disk)) {
                    disk.fillAt(call);
                    Optional<String> error = attempt(database, STEPS.get(step));
                    filled = disk.isFull();
                    assertThat(contents(database, disk))
                            .as("step %d, call %d", step, call)
                            .isEqualTo(states.get(error.isPresent() ? step : step + 1));
                    disk.makeRoom();
                    if (error.isPresent()) {
                        refusals++;
                        assertThat(error.get()).contains("NOT_ENOUGH_SPACE");
                        assertThat(attempt(database, STEPS.get(step))).isEmpty();
                    }
                    FakeDisk left = disk.afterPowerCut(random);
                    try (Coppice reopened = open(left)) {
                        assertThat(contents(reopened, left)).isEqualTo(states.get(step + 1));
                    }
                }
            }
        }
        assertThat(refusals).isGreaterThan(50);
    }

    @Test
    void onAFullDiskReadsDropTruncateAndTtlStillWork() {
        FakeDisk disk = new FakeDisk();
        try (Coppice database = setUp(disk)) {
            STEPS.subList(0, 4).forEach(database::run);
            database.run("CREATE TABLE aging (day Date, k UInt32) ORDER BY k TTL day + 1");
            database.run(
                    "INSERT INTO aging SELECT if(number % 2 = 0, today() + 1, toDate('2001-01-01')), number FROM numbers(20000)");
            disk.fillAt(0);
            String insert = "INSERT INTO m VALUES (1, 1, '" + "x".repeat(500) + "')";
            int accepted = 0;
            while (!database.ask(insert).failed()) {
                accepted++;
            }
            assertThat(database.ask(insert).error()).contains("NOT_ENOUGH_SPACE");
            assertThat(database.run("SELECT free_space FROM system.disks")).containsExactly("0");
            database.settleAfter(Duration.ofHours(1));
            assertThat(database.run("SELECT count() FROM m"))
                    .containsExactly("" + (17003 + accepted));
            assertThat(database.run("SELECT count() FROM aging")).containsExactly("10000");
            List.of(
                            "ALTER TABLE m DROP PARTITION 2",
                            "TRUNCATE TABLE m",
                            "DROP TABLE u",
                            "DROP TABLE aging")
                    .forEach(database::run);
            assertThat(disk.list(DIRECTORY.resolve("parts"))).isEmpty();
            disk.makeRoom();
            database.run(insert);
            try (Coppice reopened = open(disk.afterPowerCut(new Random(3)))) {
                assertThat(reopened.run("SELECT count() FROM m")).containsExactly("1");
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"block", "footer", "missing"})
    void aDamagedPartFailsOnlyTheQueriesThatNeedItAndCanBeDetached(String damage)
            throws IOException {
        FakeDisk disk = new FakeDisk();
        String name;
        try (Coppice database = open(disk)) {
            database.run("CREATE TABLE t (k UInt32, v UInt64) ORDER BY k");
            IntStream.range(0, 4)
                    .forEach(part ->
                            database.run(
                                    "INSERT INTO t SELECT number, intHash64(number) FROM numbers("
                                            + part * 20_000
                                            + ", 20000)"));
            name = database.run("SELECT DISTINCT _part FROM t WHERE k = 20000").getFirst();
        }
        Path file = DIRECTORY.resolve("parts").resolve(name + ".part");
        switch (damage) {
            case "block" -> disk.bytes(file)[disk.bytes(file).length / 2] ^= 1;
            case "footer" -> disk.replace(file, Arrays.copyOf(disk.bytes(file), 1000));
            default -> disk.delete(file);
        }
        try (Coppice database = open(disk)) {
            database.settleAfter(Duration.ofHours(1));
            database.settleAfter(Duration.ofHours(2));
            assertThat(database.ask("SELECT uniqExact(v) FROM t").error()).contains(name);
            assertThat(database.run("SELECT uniqExact(v) FROM t WHERE k < 20000 OR k >= 40000"))
                    .containsExactly("60000");
            assertThat(database.run("CHECK TABLE t"))
                    .hasSize(3)
                    .filteredOn(row -> row.contains("\t0\t"))
                    .singleElement()
                    .asString()
                    .startsWith(name);
            assertThat(database.ask("BACKUP TABLE t TO File('b')").error()).contains(name);
            database.run("ALTER TABLE t DETACH PART '" + name + "'");
            assertThat(database.run("SELECT uniqExact(v) FROM t")).containsExactly("60000");
            assertThat(database.ask("ALTER TABLE t ATTACH PART '" + name + "'").error())
                    .contains(name);
        }
    }
}
