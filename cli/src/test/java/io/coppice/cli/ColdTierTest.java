package io.coppice.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coppice.cli.terminal.Console;
import io.coppice.engine.session.Engine;
import io.coppice.io.AtomicOutput;
import io.coppice.io.WritableLocation;
import io.coppice.io.s3.Bucket;
import io.coppice.io.s3.S3Address;
import io.coppice.io.s3.S3Login;
import io.coppice.storage.FakeDisk;
import io.coppice.testing.FaultyProxy.Fault;
import io.coppice.testing.Minio;
import io.coppice.testing.TestDatabase;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/// Parts on a real S3 server, behind a proxy that counts and spoils requests.
@Timeout(60)
class ColdTierTest extends BucketFixture {
    private static final String SUM = "SELECT count(), sum(cityHash64(n, day, s, v)) FROM ";
    private static final String ROWS =
            "SELECT number, toDate('2020-01-01') + intDiv(number, 1000), 'text ' || toString(intHash64(number)), intHash64(number) % 1000 FROM ";

    private String sum;

    @BeforeEach
    void fill() {
        database.run(
                "CREATE DISK cold AS " + place("cold"),
                "CREATE TABLE t (n UInt64, day Date, s String, v UInt32, INDEX by_s s TYPE bloom_filter(0.0001)) ENGINE = MergeTree PARTITION BY toYYYYMM(day) ORDER BY n SETTINGS index_granularity = 512, self_tuning = 0",
                "INSERT INTO t " + ROWS + "numbers(90000)",
                "OPTIMIZE TABLE t");
        sum = database.value(SUM + "t");
    }

    private <T> T inBucket(String name, BucketWork<T> work) {
        S3Address address = S3Address.parse(url(minio.port, name));
        try (Bucket bucket =
                new Bucket(address, S3Login.of(List.of(Minio.KEY_ID, Minio.SECRET)), () -> {})) {
            return work.on(bucket, List.copyOf(bucket.list(address.keyOf("")).keySet()));
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private interface BucketWork<T> {
        T on(Bucket bucket, List<String> keys) throws IOException;
    }

    private List<String> objects(String name) {
        return inBucket(name, (_, keys) -> keys);
    }

    private void moveAll() {
        database.run("ALTER TABLE t MOVE PARTITION ALL TO DISK 'cold'");
    }

    private List<String> disks(String table) {
        return database.rows(
                "SELECT disk_name FROM system.parts WHERE table = '"
                        + table
                        + "' ORDER BY partition_id, min_block_number");
    }

    /// How many requests a query makes with an empty cache.
    private int requests(String query) {
        database.run("SYSTEM DROP FILESYSTEM CACHE", "SYSTEM DROP QUERY CONDITION CACHE");
        proxy.requests.clear();
        proxy.answeredBytes.set(0);
        database.run(query);
        return proxy.requests.size();
    }

    private static List<Path> files(Path folder) {
        try (Stream<Path> all = Files.walk(folder)) {
            return all.filter(Files::isRegularFile).sorted().toList();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private static void copy(Path from, Path to) throws IOException {
        for (Path file : files(from)) {
            Path target = to.resolve(from.relativize(file));
            Files.createDirectories(target.getParent());
            Files.copy(file, target);
        }
    }

    @Test
    void ttlMovesPartsWhoseRowsAreAllOld() {
        database.run(
                "ALTER TABLE t MODIFY TTL day + INTERVAL 30 DAY TO VOLUME 'cold'",
                "INSERT INTO t SELECT 1, today(), '', 1",
                "ALTER TABLE t RENAME COLUMN day TO d",
                "ALTER TABLE t RENAME COLUMN d TO day");
        assertThat(database.value("SHOW CREATE TABLE t")).contains("TO VOLUME \\'cold\\'");
        // No row of a part that was found on opening is new.
        database.restart(() -> {
            try (Engine engine = Engine.open(database.directory)) {
                engine.services().upkeep().settle(Long.MAX_VALUE, Instant.now().plusSeconds(60));
            }
        });
        assertThat(disks("t")).containsExactly("cold", "cold", "cold", "default");
        assertThat(database.value(SUM + "t WHERE day < today()")).isEqualTo(sum);
        database.run(
                "CREATE TABLE mixed (day Nullable(Date)) ENGINE = MergeTree ORDER BY () TTL day TO DISK 'cold'",
                "INSERT INTO mixed SELECT arrayJoin([toDate('2020-01-01'), NULL, today() + 9])",
                "ALTER TABLE mixed MATERIALIZE TTL",
                "ALTER TABLE mixed DELETE WHERE day > today()",
                "ALTER TABLE mixed MATERIALIZE TTL");
        assertThat(disks("mixed")).containsExactly("default");
        database.run(
                "DELETE FROM mixed WHERE day IS NULL",
                "SYSTEM STOP MOVES mixed",
                "OPTIMIZE TABLE mixed");
        assertThat(disks("mixed")).containsExactly("default");
        database.run("SYSTEM START MOVES", "OPTIMIZE TABLE mixed");
        assertThat(disks("mixed")).containsExactly("cold");
    }

    @Test
    void skippingCostsNoRequestAndReadsAreJoined() {
        long local =
                files(database.directory.resolve("parts")).stream()
                        .mapToLong(file -> file.toFile().length())
                        .sum();
        moveAll();
        database.restart();
        assertThat(files(database.directory.resolve("parts")))
                .allMatch(file -> file.toFile().length() < 200);
        assertThat(requests("SELECT * FROM t WHERE v > 1000 OR day > '2021-01-01'")).isZero();
        assertThat(requests("SELECT * FROM t WHERE s = 'text 5'")).isZero();
        assertThat(requests("SELECT count(), sum(v), max(n) FROM t")).isZero();
        assertThat(requests("SELECT v FROM t WHERE n = 40000")).isEqualTo(1 + 1);
        assertThat(proxy.answeredBytes.get()).isLessThan(4000);
        assertThat(requests("SELECT uniqExact(v) FROM t")).isEqualTo(3);
        assertThat(proxy.answeredBytes.get()).isLessThan(local / 8);
        assertThat(requests("SELECT s FROM t ORDER BY n DESC LIMIT 3")).isLessThan(4);
        assertThat(proxy.answeredBytes.get()).isLessThan(local / 8);
        assertThat(requests(SUM + "t")).isLessThan(12);
        proxy.requests.clear();
        assertThat(database.value(SUM + "t")).isEqualTo(sum);
        assertThat(proxy.requests).isEmpty();
    }

    @Test
    void aPathOfADocumentIsFetchedAheadAndAlone() {
        database.run(
                "CREATE TABLE d (n UInt64, j JSON) ENGINE = MergeTree ORDER BY n SETTINGS index_granularity = 256, disk = 'cold', self_tuning = 0",
                "INSERT INTO d SELECT number, '{\"a\":' || toString(number % 7) || ',\"b\":\"' || hex(SHA256(toString(number))) || '\"}' FROM numbers(40000)",
                "OPTIMIZE TABLE d");
        assertThat(disks("d")).containsExactly("cold");
        assertThat(requests("SELECT uniqExact(JSONExtractInt(j, 'a')) FROM d")).isLessThan(5);
        assertThat(proxy.answeredBytes.get()).isLessThan(100_000);
        assertThat(requests("SELECT sum(cityHash64(toString(j))) FROM d")).isLessThan(15);
    }

    @Test
    void randomHistoriesGiveWhatALocalTableGives() {
        Random random = new Random(Long.getLong("seed", 1));
        database.run("ALTER DISK cold AS " + place("cold") + " SETTINGS cache_bytes = 1048576");
        for (String name : List.of("near", "far")) {
            database.run(
                    "CREATE TABLE "
                            + name
                            + " (k String, day Date, s Nullable(String), a Array(UInt16), m Map(String, UInt32), j JSON, PRIMARY KEY (k)) PARTITION BY toYear(day) SETTINGS index_granularity = 128");
        }
        for (int step = 0; step < Integer.getInteger("steps", 40); step++) {
            int at = random.nextInt(20_000);
            String change =
                    switch (random.nextInt(7)) {
                        case 0 -> "DELETE FROM @ WHERE cityHash64(k, " + at + ") % 9 = 0";
                        case 1 -> "ALTER TABLE @ UPDATE s = 'x' || s WHERE length(a) = " + at % 5;
                        case 2 -> "OPTIMIZE TABLE @";
                        default ->
                                "INSERT INTO @ SELECT toString(number), toDate('2020-01-01') + number % 700, nullIf(repeat(hex(intHash64(number + "
                                        + step
                                        + ")), number % 9), ''), range(number % 5), map('p', number, toString(number % 30), 1), '{\"x\":' || toString(number) || ',\"y' || toString(number % 3) || '\":\"z\"}' FROM numbers("
                                        + at
                                        + ", "
                                        + random.nextInt(6000)
                                        + ") ON CONFLICT DO NOTHING";
                    };
            database.run(
                    change.replace("@", "near"),
                    change.replace("@", "far"),
                    "ALTER TABLE far MOVE PARTITION "
                            + List.of("ALL", "2020", "2021").get(random.nextInt(3))
                            + " TO DISK '"
                            + (random.nextInt(5) == 0 ? "default" : "cold")
                            + "'");
            if (random.nextInt(10) == 0) {
                database.restart();
            }
            String query =
                    List.of(
                                    "SELECT count(), sum(cityHash64(k, day, ifNull(s, '?'), a, toString(m), toString(j))) FROM @",
                                    "SELECT k, s FROM @ WHERE JSONExtractInt(j, 'x') > "
                                            + at
                                            + " ORDER BY k DESC LIMIT 7",
                                    "SELECT sum(length(s)), sum(length(a)), sum(m['p']) FROM @ WHERE k >= '"
                                            + at
                                            + "'",
                                    "SELECT count() FROM (SELECT j FROM @ WHERE s LIKE '%A%' LIMIT 50)",
                                    "SELECT * FROM @ WHERE k = '" + at + "'",
                                    "SELECT day, min(k), count() FROM @ WHERE m['"
                                            + at % 30
                                            + "'] = 1 GROUP BY day ORDER BY day")
                            .get(random.nextInt(6));
            List<String> expected = database.rows(query.replace("@", "near"));
            assertThat(database.rows(query.replace("@", "far")))
                    .as(step + ": " + query)
                    .isEqualTo(expected);
            assertThat(database.rows(query.replace("@", "far") + " SETTINGS use_data_skipping = 0"))
                    .isEqualTo(expected);
        }
        assertThat(
                        Long.parseLong(
                                database.value(
                                        "SELECT cached_bytes FROM system.disks WHERE name = 'cold'")))
                .isLessThanOrEqualTo(1 << 20);
        database.run("DROP TABLE far SYNC");
        TestDatabase.await(() -> objects("cold").isEmpty());
    }

    @Test
    void queriesGoOnWhilePartsMoveBothWays() throws InterruptedException {
        AtomicBoolean done = new AtomicBoolean();
        Set<String> answers = ConcurrentHashMap.newKeySet();
        Thread reader =
                Thread.ofPlatform()
                        .uncaughtExceptionHandler((_, failure) -> answers.add(failure.toString()))
                        .start(() -> {
                            while (!done.get()) {
                                answers.add(database.value(SUM + "t"));
                            }
                        });
        for (int round = 0; round < 4; round++) {
            moveAll();
            database.run("ALTER TABLE t MOVE PARTITION ALL TO DISK 'default'");
        }
        done.set(true);
        reader.join();
        assertThat(answers).containsExactly(sum);
        database.run("DROP DISK cold");
        assertThat(objects("cold")).isEmpty();
        assertThat(files(database.directory.resolve("cold"))).isEmpty();
    }

    @ParameterizedTest
    @EnumSource(names = {"CUT_REQUEST", "LOSE_ANSWER", "CUT_ANSWER", "THROTTLE"})
    void everyKindOfRequestSurvivesAFault(Fault fault) {
        Set<String> seen = ConcurrentHashMap.newKeySet();
        proxy.spoil(line -> seen.add(line) ? fault : Fault.NONE);
        moveAll();
        assertThat(database.value(SUM + "t")).isEqualTo(sum);
        database.run("DROP TABLE t");
        database.assertRefuses("DROP DISK cold", "PURGE TABLE");
        database.run("PURGE TABLE t", "DROP DISK cold");
        assertThat(objects("cold")).isEmpty();
    }

    @Test
    void aBucketThatRefusesFailsOnlyTheQueriesThatNeedIt() {
        moveAll();
        proxy.spoil(_ -> Fault.DENY);
        database.assertRefuses(SUM + "t", "Cannot read", "disk cold", "403");
        database.assertRefuses("CHECK TABLE t", "403");
        assertThat(database.value("SELECT count() FROM t")).isEqualTo("90000");
        database.run("INSERT INTO t SELECT 1, '2030-01-01', '', 1");
        database.assertRefuses(
                "ALTER TABLE t MOVE PARTITION 203001 TO DISK 'cold'", "Cannot write", "403");
        database.assertRefuses("ALTER DISK cold AS " + place("cold"), "403");
        proxy.spoil(_ -> Fault.NONE);
        assertThat(database.value(SUM + "t WHERE day < '2030-01-01'")).isEqualTo(sum);
        TestDatabase.await(() -> files(database.directory.resolve("cold")).size() == 3);
        assertThat(database.rows("SELECT query, exception FROM system.query_log"))
                .noneMatch(row -> row.contains(Minio.SECRET));
    }

    @Test
    void aQueryThatWaitsForTheBucketEndsAtItsTimeLimit() {
        moveAll();
        CountDownLatch answer = new CountDownLatch(1);
        proxy.spoil(_ -> {
            TestDatabase.await(() -> answer.getCount() == 0);
            return Fault.NONE;
        });
        database.assertRefuses(SUM + "t SETTINGS max_execution_time = 0.2", "max_execution_time");
        answer.countDown();
    }

    @Test
    void aPowerCutAtAnyPointLosesNoRowAndLeavesNoObject() throws IOException {
        Path place = directory.resolve("crash");
        Files.createDirectories(place.resolve("cold"));
        FakeDisk live = new FakeDisk();
        List<FakeDisk> cuts = new CopyOnWriteArrayList<>();
        List<Map<String, byte[]>> buckets = new CopyOnWriteArrayList<>();
        Random random = new Random(1);
        String expected;
        try (TestDatabase first = new TestDatabase(place, path -> Engine.open(live, path))) {
            first.run(
                    "CREATE DISK cold AS " + place("crash"),
                    "SYSTEM STOP MERGES",
                    "CREATE TABLE t (n UInt64, day Date, s String, v UInt32) ENGINE = MergeTree ORDER BY n",
                    "INSERT INTO t " + ROWS + "numbers(300)");
            expected = first.value(SUM + "t");
            live.beforeEachCall(() -> {
                cuts.add(live.afterPowerCut(random));
                buckets.add(contents("crash"));
            });
            first.run(
                    "ALTER TABLE t MOVE PARTITION ALL TO DISK 'cold'",
                    "ALTER TABLE t UPDATE v = v WHERE 1",
                    "ALTER TABLE t MOVE PARTITION ALL TO DISK 'default'");
            TestDatabase.await(() -> objects("crash").isEmpty());
            live.beforeEachCall(() -> {});
        }
        assertThat(buckets).anyMatch(objects -> objects.size() > 1);
        for (int cut = 0; cut < cuts.size(); cut++) {
            FakeDisk disk = cuts.get(cut);
            put("crash", buckets.get(cut));
            try (TestDatabase after =
                    new TestDatabase(
                            place,
                            path -> {
                                Engine engine = Engine.open(disk, path);
                                engine.services().store().sweep(() -> {});
                                return engine;
                            })) {
                assertThat(after.value(SUM + "t")).as("cut " + cut).isEqualTo(expected);
                assertThat(objects("crash"))
                        .as("cut " + cut)
                        .hasSize(
                                Integer.parseInt(
                                        after.value(
                                                "SELECT countIf(disk_name = 'cold') FROM system.parts")));
            }
        }
    }

    private Map<String, byte[]> contents(String name) {
        return inBucket(
                name,
                (bucket, keys) -> {
                    Map<String, byte[]> all = new HashMap<>();
                    for (String key : keys) {
                        try (InputStream bytes = bucket.object(key).stream()) {
                            all.put(key, bytes.readAllBytes());
                        } catch (NoSuchFileException _) {
                            // It has just been deleted.
                        }
                    }
                    return all;
                });
    }

    /// Leaves just these objects in a folder.
    private void put(String name, Map<String, byte[]> contents) {
        boolean _ =
                inBucket(
                        name,
                        (bucket, keys) -> {
                            for (String key : keys) {
                                bucket.object(key).delete();
                            }
                            for (Map.Entry<String, byte[]> object : contents.entrySet()) {
                                try (AtomicOutput output =
                                        bucket.object(object.getKey())
                                                .create(WritableLocation.IfExists.REPLACE)) {
                                    output.stream().write(object.getValue());
                                    output.commit();
                                }
                            }
                            return true;
                        });
    }

    @Test
    void aCopyOfTheDirectoryDeletesNothingUntilItClaimsTheDisk() throws IOException {
        moveAll();
        Path copy = directory.resolve("copy");
        database.close();
        copy(database.directory, copy);
        database =
                new TestDatabase(
                        Files.move(database.directory, directory.resolve("renamed")), Engine::open);
        assertThat(database.value("SELECT is_read_only FROM system.disks WHERE name = 'cold'"))
                .isEqualTo("0");
        try (TestDatabase other = new TestDatabase(copy, Engine::open)) {
            assertThat(other.value(SUM + "t")).isEqualTo(sum);
            other.run("ALTER TABLE t UPDATE v = 0 WHERE 1");
            other.assertRefuses(
                    "ALTER TABLE t MOVE PARTITION ALL TO DISK 'cold'", "is a copy", "CLAIM");
            other.restart(() -> {
                try (Engine engine = Engine.open(copy)) {
                    engine.settle();
                }
            });
            assertThat(database.value(SUM + "t")).isEqualTo(sum);
            other.run("ALTER DISK cold CLAIM");
            TestDatabase.await(() -> objects("cold").isEmpty());
        }
    }

    @Test
    void damageIsNamedAndLostStatisticsAreMadeAgain() throws IOException {
        moveAll();
        database.close();
        List<Path> statistics = files(database.directory.resolve("cold"));
        Files.delete(statistics.get(0));
        byte[] bytes = Files.readAllBytes(statistics.get(1));
        Arrays.fill(bytes, 20, bytes.length / 2, (byte) 7);
        Files.write(statistics.get(1), bytes);
        database = new TestDatabase(database.directory, Engine::open);
        assertThat(database.value(SUM + "t WHERE s != '' OR s = 'x'")).isEqualTo(sum);
        database.run("SELECT * FROM t WHERE s = 'text 5'");
        moveAll();
        TestDatabase.await(() -> objects("cold").size() == 3);
        assertThat(requests("SELECT * FROM t WHERE s = 'text 5'")).isZero();

        Map<String, byte[]> objects = new TreeMap<>(contents("cold"));
        objects.remove(objects.keySet().iterator().next());
        objects.values().iterator().next()[5000]++;
        put("cold", objects);
        database.assertRefuses(SUM + "t WHERE day < '2020-02-01'", "disk cold is missing");
        assertThat(
                        database.rows("CHECK TABLE t SETTINGS check_query_single_value_result = 0")
                                .toString())
                .contains("is missing", "does not have the bytes that were sent");
        database.run(
                "ALTER TABLE t DETACH PARTITION 202001", "ALTER TABLE t DETACH PARTITION 202002");
        assertThat(database.value("SELECT count(), uniq(s) > 0 FROM t")).isEqualTo("30000|1");
    }

    @Test
    void backupsAndLoosePartsAreWholeAndRepairKeepsPartsCold() {
        database.run(
                "ALTER TABLE t MODIFY TTL day TO DISK 'cold'",
                "ALTER TABLE t MATERIALIZE TTL",
                "BACKUP ALL TO File('a')",
                "ALTER TABLE t FREEZE");
        assertThat(files(database.directory.resolve("shadow")))
                .filteredOn(file -> file.toString().endsWith(".part"))
                .hasSize(3)
                .allMatch(file -> file.toFile().length() > 100_000);
        assertThat(requests("BACKUP ALL TO File('b') SETTINGS base_backup = File('a')")).isZero();
        database.run(
                "RESTORE TABLE t AS back FROM File('b')",
                "CREATE TABLE linked AS t",
                "ALTER TABLE linked ATTACH PARTITION 202002 FROM t");
        assertThat(disks("back")).containsExactly("cold", "cold", "cold");
        assertThat(objects("cold")).hasSize(6);
        String february = database.value(SUM + "linked");
        database.run("CREATE TABLE twin CLONE t", "DROP TABLE t SYNC");
        assertThat(disks("twin")).containsExactly("cold", "cold", "cold");
        assertThat(objects("cold")).hasSize(6);
        database.run("DROP TABLE twin SYNC");
        TestDatabase.await(() -> objects("cold").size() == 4);
        assertThat(database.value(SUM + "linked")).isEqualTo(february);
        database.close();
        ByteArrayOutputStream said = new ByteArrayOutputStream();
        assertThat(
                        Main.run(
                                List.of("repair", "--path", database.directory.toString()),
                                new Console(InputStream.nullInputStream(), said, said, "")))
                .as(said::toString)
                .isZero();
        database = new TestDatabase(Path.of(database.directory + ".repaired"), Engine::open);
        assertThat(disks("back")).containsExactly("cold", "cold", "cold");
        assertThat(database.value(SUM + "back")).isEqualTo(sum);
    }

    @Test
    void frozenColdPartsOpenWhole() throws IOException {
        Path frozen = Path.of("src/test/resources/frozen/cold-1");
        copy(frozen.resolve("data"), directory.resolve("frozen"));
        Map<String, byte[]> objects = new HashMap<>();
        for (Path file : files(frozen.resolve("bucket"))) {
            objects.put(
                    directory.getFileName() + "/frozen/" + file.getFileName(),
                    Files.readAllBytes(file));
        }
        put("frozen", objects);
        try (TestDatabase old = new TestDatabase(directory.resolve("frozen"), Engine::open)) {
            old.run("ALTER DISK cold AS " + place("frozen"));
            proxy.requests.clear();
            assertThat(old.rows("SELECT n FROM t WHERE s = 'text 5' OR n > 5000")).isEmpty();
            assertThat(proxy.requests).isEmpty();
            assertThat(old.value(SUM + "t"))
                    .isEqualTo(database.value(SUM + "t WHERE n < 2000 AND n != 7"));
            assertThat(old.value("SELECT uniqExact(disk_name), any(disk_name) FROM system.parts"))
                    .isEqualTo("1|cold");
        }
    }

    @Test
    void mistakesAreRefused() {
        database.assertRefuses(
                "ALTER TABLE t MODIFY TTL day TO DISK 'cod'", "no disk or volume cod", "cold");
        database.assertRefuses(
                "CREATE TABLE u (d Date) ENGINE = MergeTree ORDER BY d SETTINGS storage_policy = 'tiers'",
                "no disk or volume tiers");
        database.assertRefuses("ALTER TABLE t MODIFY TTL n TO DISK 'cold'", "date or a time");
        database.assertRefuses("CREATE DISK cold AS " + place("other"), "already exists");
        database.assertRefuses("CREATE DISK `../x` AS " + place("other"), "A disk's name");
        database.assertRefuses(
                "CREATE DISK d AS " + place("other").replace(Minio.SECRET, "wrong"), "403");
        database.run(
                "CREATE USER ann",
                "GRANT ALL ON default.* TO ann",
                "ALTER TABLE t MODIFY TTL day TO DISK 'cold'",
                "OPTIMIZE TABLE t");
        assertThatThrownBy(() -> database.rowsAs("ann", "DROP DISK cold"))
                .hasMessageContaining("ADMIN");
        database.assertRefuses("ALTER TABLE t DROP COLUMN day", "cannot be dropped");
        database.assertRefuses("ALTER DISK cold AS " + place("other"), "is missing");
        database.run(
                "CREATE VIEW v AS SELECT 1",
                "CREATE DICTIONARY names (n UInt64, s String) PRIMARY KEY n SOURCE(CLICKHOUSE(TABLE 't')) LAYOUT(HASHED()) LIFETIME(0)");
        database.assertRefuses(
                "CREATE MATERIALIZED VIEW m ENGINE = MergeTree ORDER BY day TTL day TO DISK 'cod' AS SELECT day FROM t",
                "no disk or volume cod");
        database.assertRefuses("DROP DISK cold", "has a rule");
        database.run("ALTER TABLE t REMOVE TTL");
        database.assertRefuses("DROP DISK cold", "has parts", "MOVE PARTITION ALL");
        assertThat(database.value(SUM + "t")).isEqualTo(sum);
    }
}
