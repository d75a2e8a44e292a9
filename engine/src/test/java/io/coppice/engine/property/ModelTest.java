package io.coppice.engine.property;

import static org.assertj.core.api.Assertions.assertThat;

import io.coppice.engine.property.Database.Answer;
import io.coppice.engine.session.Engine;
import io.coppice.storage.FakeDisk;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/// Writers, readers and the background at once on a table with a unique key, against a plain map.
///
/// Each writer owns some keys, so it knows their rows exactly. All of them also add to shared
/// counters, race for shared keys, and move amounts between accounts in transaction blocks.
class ModelTest {
    private static final int WRITERS = 4;
    private static final int STEPS = Integer.getInteger("coppice.steps", 400);
    private static final int KEYS = 300;

    private final AtomicLong increments = new AtomicLong();
    private final Map<Integer, Integer> winners = new ConcurrentHashMap<>();

    @Test
    void concurrentWritersAndMergesAgreeWithAMap() throws Exception {
        FakeDisk disk = new FakeDisk();
        Map<Integer, Long> all = new TreeMap<>();
        try (Coppice database = new Coppice(Engine.open(disk, Path.of("/data")));
                ExecutorService threads = Executors.newCachedThreadPool()) {
            database.run(
                    "CREATE TABLE t (id int PRIMARY KEY, n bigint NOT NULL, at timestamp NOT NULL) SETTINGS index_granularity = 16, target_part_rows = 128");
            database.run("CREATE TABLE shared (name text PRIMARY KEY, n bigint NOT NULL)");
            database.run("CREATE TABLE log (writer UInt8, step UInt32) ORDER BY step");
            database.run(
                    "INSERT INTO shared SELECT 'account ' || toString(number), 100 FROM numbers(5)");
            List<Future<Map<Integer, Long>>> writers =
                    IntStream.range(0, WRITERS)
                            .mapToObj(writer ->
                                    threads.submit(() -> write(database.another(), writer)))
                            .toList();
            BooleanSupplier busy = () -> !writers.stream().allMatch(Future::isDone);
            Future<?> background =
                    threads.submit(() -> {
                        for (int hours = 1; busy.getAsBoolean(); hours++) {
                            database.settleAfter(Duration.ofHours(hours));
                            LockSupport.parkNanos(2_000_000);
                        }
                    });
            do {
                assertThat(database.run("SELECT count() = uniqExact(id) FROM t"))
                        .containsExactly("1");
                assertThat(
                                database.run(
                                        "SELECT sum(n), count() FROM shared WHERE name LIKE 'account%'"))
                        .containsExactly("500\t5");
            } while (busy.getAsBoolean());
            background.get();
            for (Future<Map<Integer, Long>> writer : writers) {
                all.putAll(writer.get());
            }
            assertThat(
                            database.run(
                                    "SELECT value > 0 FROM system.events WHERE event = 'RewrittenRows'"))
                    .containsExactly("1");
            check(database, all);
            try (Coppice reopened =
                    new Coppice(Engine.open(disk.afterPowerCut(new Random(1)), Path.of("/data")))) {
                check(reopened, all);
            }
        }
    }

    private void check(Database database, Map<Integer, Long> rows) {
        assertThat(database.run("SELECT id, n FROM t ORDER BY id")).isEqualTo(lines(rows));
        assertThat(database.run("SELECT sum(n) FROM shared WHERE name LIKE 'counter%'"))
                .containsExactly(increments.toString());
        assertThat(
                        database.run(
                                "SELECT toInt32(substring(name, 6)) AS prize, n FROM shared WHERE name LIKE 'race %' ORDER BY prize"))
                .isEqualTo(lines(new TreeMap<>(winners)));
        assertThat(database.run("SELECT count(), uniqExact(step) FROM log"))
                .containsExactly(STEPS + "\t" + STEPS);
    }

    private static List<String> lines(Map<Integer, ?> rows) {
        return rows.entrySet().stream().map(row -> row.getKey() + "\t" + row.getValue()).toList();
    }

    private Map<Integer, Long> write(Database session, int writer) {
        Random random = new Random(Long.getLong("coppice.seed", 1) * WRITERS + writer);
        NavigableMap<Integer, Long> own = new TreeMap<>();
        String mine = "id % " + WRITERS + " = " + writer;
        for (int step = 0; step < STEPS; step++) {
            // All writers send this insert, and it must happen once.
            session.run(
                    "INSERT INTO log SETTINGS insert_deduplication_token = '"
                            + step
                            + "' VALUES ("
                            + writer
                            + ", "
                            + step
                            + ")");
            List<Integer> ids =
                    random.ints(1 + random.nextInt(20), 0, KEYS)
                            .distinct()
                            .mapToObj(key -> key * WRITERS + writer)
                            .toList();
            long n = random.nextInt(1000);
            String values =
                    "INSERT INTO t VALUES "
                            + ids.stream()
                                    .map(id ->
                                            "("
                                                    + id
                                                    + ", "
                                                    + n
                                                    + ", toDateTime("
                                                    + random.nextInt(100_000)
                                                    + "))")
                                    .collect(Collectors.joining(", "));
            String listed = "id IN " + ids.toString().replace('[', '(').replace(']', ')');
            switch (random.nextInt(13)) {
                case 0 -> {
                    boolean taken = ids.stream().anyMatch(own::containsKey);
                    assertThat(session.ask(values).failed()).isEqualTo(taken);
                    ids.stream().filter(_ -> !taken).forEach(id -> own.put(id, n));
                }
                case 1 -> {
                    session.run(values + " ON CONFLICT DO NOTHING");
                    ids.forEach(id -> own.putIfAbsent(id, n));
                }
                case 2, 3 -> {
                    session.run(
                            values
                                    + " ON CONFLICT (id) DO UPDATE SET n = t.n + excluded.n, at = excluded.at");
                    ids.forEach(id -> own.merge(id, n, Long::sum));
                }
                case 4 -> {
                    session.run("UPDATE t SET n = n + 1 WHERE " + listed);
                    ids.forEach(id -> own.computeIfPresent(id, (_, old) -> old + 1));
                }
                case 5 -> {
                    session.run(
                            random.nextBoolean()
                                    ? "DELETE FROM t WHERE " + listed
                                    : "ALTER TABLE t DELETE WHERE " + listed);
                    ids.forEach(own::remove);
                }
                case 6 -> {
                    session.run(
                            (random.nextInt(4) > 0 ? "UPDATE t SET" : "ALTER TABLE t UPDATE")
                                    + " n = n + 3 WHERE n % 7 = 0 AND "
                                    + mine);
                    own.replaceAll((_, old) -> old % 7 == 0 ? old + 3 : old);
                }
                case 7 -> {
                    boolean commits = random.nextBoolean();
                    List.of(
                                    "BEGIN",
                                    values + " ON CONFLICT (id) DO UPDATE SET n = excluded.n",
                                    "DELETE FROM t WHERE id = " + ids.getFirst(),
                                    commits ? "COMMIT" : "ROLLBACK")
                            .forEach(session::run);
                    if (commits) {
                        ids.forEach(id -> own.put(id, n));
                        own.remove(ids.getFirst());
                    }
                }
                case 8 -> {
                    session.run(
                            "INSERT INTO shared VALUES ('counter "
                                    + random.nextInt(3)
                                    + "', 1) ON CONFLICT (name) DO UPDATE SET n = shared.n + 1");
                    increments.incrementAndGet();
                }
                case 9 -> {
                    if (!session.ask(
                                    "INSERT INTO shared VALUES ('race "
                                            + step / 20
                                            + "', "
                                            + writer
                                            + ")")
                            .failed()) {
                        assertThat(winners.put(step / 20, writer)).isNull();
                    }
                }
                case 10 ->
                        List.of(
                                        "BEGIN",
                                        "UPDATE shared SET n = n - 5 WHERE name = 'account "
                                                + random.nextInt(5)
                                                + "'",
                                        "UPDATE shared SET n = n + 5 WHERE name = 'account "
                                                + random.nextInt(5)
                                                + "'",
                                        "COMMIT")
                                .forEach(session::run);
                case 11 ->
                        assertThat(
                                        session.run(
                                                "SELECT id, n FROM t WHERE "
                                                        + mine
                                                        + " ORDER BY id"))
                                .isEqualTo(lines(own));
                default -> {
                    Map<Integer, Long> wanted = new TreeMap<>(own);
                    wanted.keySet().retainAll(ids);
                    assertThat(session.run("SELECT id, n FROM t WHERE " + listed + " ORDER BY id"))
                            .isEqualTo(lines(wanted));
                }
            }
        }
        return own;
    }

    @Test
    void ofTwoBlocksThatWaitForEachOtherOneGivesUp() throws Exception {
        try (Coppice first = new Coppice(Engine.open(new FakeDisk(), Path.of("/data")));
                ExecutorService threads = Executors.newCachedThreadPool()) {
            Database second = first.another();
            List.of(
                            "CREATE TABLE a (id int PRIMARY KEY)",
                            "CREATE TABLE b (id int PRIMARY KEY)",
                            "BEGIN",
                            "INSERT INTO a VALUES (1)")
                    .forEach(first::run);
            assertThat(
                            second.ask(
                                            "INSERT INTO a SETTINGS lock_acquire_timeout = 0.05 VALUES (2)")
                                    .error())
                    .contains("lock_acquire_timeout");
            List.of("BEGIN", "INSERT INTO b VALUES (2)").forEach(second::run);
            Future<Answer> other = threads.submit(() -> second.ask("INSERT INTO a VALUES (2)"));
            assertThat(List.of(first.ask("INSERT INTO b VALUES (1)"), other.get()))
                    .filteredOn(Answer::failed)
                    .singleElement()
                    .satisfies(answer -> assertThat(answer.error()).contains("DEADLOCK_AVOIDED"));
            assertThat(first.ask("COMMIT").failed()).isNotEqualTo(second.ask("COMMIT").failed());
            assertThat(first.run("SELECT id FROM a"))
                    .hasSize(1)
                    .isEqualTo(first.run("SELECT id FROM b"));
        }
    }
}
