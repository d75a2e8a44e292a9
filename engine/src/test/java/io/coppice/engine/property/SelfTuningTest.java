package io.coppice.engine.property;

import static org.assertj.core.api.Assertions.assertThat;

import io.coppice.engine.catalog.RepairCatalog;
import io.coppice.engine.session.Engine;
import io.coppice.storage.FakeDisk;
import io.coppice.storage.repair.Repair;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// What the tuner builds and drops, declared text indexes, and the memory of filters.
class SelfTuningTest {
    private static final Path DIRECTORY = Path.of("/data");
    private static final int GRANULE = 256;
    private static final int ROWS = 20_480;
    private static final String FILL =
            """
            INSERT INTO t SELECT number, intHash64(number) %% 100000, hex(intHash64(number + 1)),
                concat('request ', hex(intHash32(number)), ' took ', toString(intHash32(number) %% 90), ' ms', if(number %% 9000 = 17, ' OutOfMemoryError in worker', '')),
                map('id', toString(intHash32(number))), hex(SHA256(toString(number)))
            FROM numbers(%d, 20480)\
            """;
    private static final Logger LOG = Logger.getLogger("io.coppice");

    private FakeDisk disk = new FakeDisk();
    private Coppice database = open(disk);

    private static Coppice open(FakeDisk disk) {
        Coppice opened = new Coppice(Engine.open(disk, DIRECTORY)).learning();
        opened.run("SET use_query_condition_cache = 0");
        return opened;
    }

    @BeforeEach
    void load() {
        LOG.setLevel(Level.OFF);
        database.run(
                "CREATE TABLE t (k UInt32, user UInt32, trace String, body String, attrs Map(String, String), rest String) ORDER BY k SETTINGS index_granularity = 256");
        database.run(FILL.formatted(0));
    }

    @AfterEach
    void close() {
        database.close();
        assertThat(disk.openHandles()).isZero();
    }

    private void restart() {
        database.close();
        database = open(disk);
    }

    private long granulesRead(String filter) {
        Database.Answer answer = database.ask("SELECT sum(k) FROM t WHERE " + filter);
        assertThat(answer.lines())
                .isEqualTo(
                        database.run(
                                "SELECT sum(k) FROM t WHERE "
                                        + filter
                                        + " SETTINGS use_data_skipping = 0"));
        return answer.rowsRead() / GRANULE;
    }

    private void teach(String filter, int times) {
        for (int i = 0; i < times; i++) {
            database.run("SELECT sum(k) FROM t WHERE " + filter);
            database.tuneAfter(Duration.ZERO);
        }
    }

    private List<String> decisions() {
        return database.run(
                "SELECT expression || ': ' || status FROM system.self_tuning WHERE table = 't' ORDER BY 1");
    }

    private static List<Path> sideFiles(FakeDisk disk) {
        Path parts = DIRECTORY.resolve("parts");
        return disk.list(parts).stream()
                .filter(name -> !name.endsWith(".part"))
                .map(parts::resolve)
                .toList();
    }

    private static String user(int row) {
        return "user = intHash64(" + row + ") % 100000";
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "user = intHash64(77) % 100000",
                "lower(trace) IN (lower(hex(intHash64(78))), 'absent')",
                "attrs['id'] = toString(intHash32(77))",
                "has(mapValues(attrs), toString(intHash32(77)))",
                "trace IN (SELECT hex(intHash64(78)))",
                "hasToken(body, 'OutOfMemoryError')",
                "hasTokenCaseInsensitive(body, 'outofmemoryerror')",
                "body ILIKE '%outofmemory%'",
                "body LIKE '%' || hex(intHash32(77)) || '%'",
                "body LIKE 'request%' || hex(intHash32(77)) || ' %ms'",
                "match(body, 'Error in (worker|main)')",
                "match(body, '(?i)outofmem|timeout')",
                "arrayExists(id -> id = toString(intHash32(77)), mapValues(attrs))",
                "user BETWEEN intHash64(77) % 100000 AND intHash64(77) % 100000 + 1",
                "length(splitByChar(' ', body)) > 5",
                "toUInt32(attrs['id']) < 300000",
                "position(body, 'ms Out') > 0 OR trace = hex(intHash64(78))"
            })
    void aFilterThatWasAskedThreeTimesReadsNextToNothing(String filter) {
        List<String> definition = database.run("SHOW CREATE TABLE t");
        teach(filter, 2);
        assertThat(granulesRead(filter)).isGreaterThan(40);
        database.tuneAfter(Duration.ZERO);
        assertThat(granulesRead(filter)).isLessThanOrEqualTo(4);
        assertThat(database.run("SHOW CREATE TABLE t")).isEqualTo(definition);
    }

    @Test
    void aTopKByAComputedKeyReadsOnlyTheBestGranules() {
        String top = "SELECT k FROM t ORDER BY toUInt32(attrs['id']) DESC LIMIT 3";
        List<String> expected = database.run(top);
        IntStream.range(0, 2).forEach(_ -> database.run(top));
        database.tuneAfter(Duration.ZERO);
        assertThat(database.ask(top).lines()).isEqualTo(expected);
        assertThat(database.ask(top).rowsRead()).isLessThanOrEqualTo(8 * GRANULE);
        assertThat(database.run("SELECT kind, uses FROM system.self_tuning"))
                .containsExactly("index of ranges\t2");
    }

    @Test
    void aUserSeesTheDecisionsAboutReadableTablesWithoutTheirConstants(@TempDir Path real) {
        // The users' file does not go through the fake disk.
        database.close();
        database = new Coppice(real).learning();
        load();
        teach("attrs['id'] = toString(intHash32(77))", 3);
        database.run("CREATE USER ann");
        String seen = "SELECT count() > 0, countIf(expression LIKE '%id%') FROM system.self_tuning";
        assertThat(database.as("ann").run(seen)).containsExactly("0\t0");
        database.run("GRANT READ ON default.* TO ann");
        assertThat(database.as("ann").run(seen)).containsExactly("1\t0");
        assertThat(database.run(seen)).containsExactly("1\t1");
    }

    @Test
    void theKeysOfAJoinGetAnIndex() {
        String join =
                "SELECT sum(k) FROM t JOIN (SELECT hex(intHash64(number * 5000 + 1)) AS id FROM numbers(3)) AS few ON trace = id";
        IntStream.range(0, 3).forEach(_ -> database.run(join));
        database.tuneAfter(Duration.ZERO);
        assertThat(database.ask(join).lines()).containsExactly("15000");
        assertThat(database.ask(join).rowsRead()).isLessThan(6 * GRANULE);
    }

    @Test
    void anIndexServesOtherConstantsNewPartsAndMergedOnesAndSurvivesARestart() {
        IntStream.range(0, 3).forEach(row -> teach(user(row), 1));
        database.run("ALTER TABLE t RENAME COLUMN user TO account");
        assertThat(decisions()).containsExactly("account: ready");
        assertThat(database.run("EXPLAIN ANALYZE SELECT k FROM t WHERE account = 5"))
                .anyMatch(line -> line.contains("With the index of values of account"));
        database.run("ALTER TABLE t RENAME COLUMN account TO user");
        restart();
        assertThat(granulesRead(user(999))).isLessThanOrEqualTo(3);
        database.run(FILL.formatted(ROWS));
        assertThat(decisions()).containsExactly("user: building");
        database.tuneAfter(Duration.ZERO);
        assertThat(granulesRead(user(30_000))).isLessThanOrEqualTo(3);
        database.run("OPTIMIZE TABLE t FINAL");
        assertThat(sideFiles(disk)).isEmpty();
        database.tuneAfter(Duration.ZERO);
        assertThat(granulesRead(user(30_000))).isLessThanOrEqualTo(3);
        restart();
        assertThat(database.run("SELECT uses, rows_saved > 80000 FROM system.self_tuning"))
                .containsExactly("4\t1");
    }

    @Test
    void aBackupBringsTheDecisionsAlong() {
        teach(user(1), 3);
        database.run("BACKUP TABLE t TO File('b')");
        database.run("DROP TABLE t SYNC");
        assertThat(sideFiles(disk)).isEmpty();
        database.run("RESTORE TABLE t FROM File('b')");
        database.tuneAfter(Duration.ZERO);
        assertThat(granulesRead(user(5))).isLessThanOrEqualTo(3);
    }

    @Test
    void whatIsUnusedOrSwitchedOffOrDroppedLeavesNoFile() {
        teach(user(1), 3);
        database.tuneAfter(Duration.ofDays(7));
        assertThat(sideFiles(disk)).hasSize(1);
        database.tuneAfter(Duration.ofDays(9));
        assertThat(decisions()).containsExactly("user: dropped");
        assertThat(sideFiles(disk)).isEmpty();

        teach(user(1) + " SETTINGS self_tuning = 0", 4);
        assertThat(sideFiles(disk)).isEmpty();
        teach(user(1), 3);
        assertThat(sideFiles(disk)).hasSize(1);
        database.run("ALTER TABLE t MODIFY SETTING self_tuning = 0");
        teach(user(1), 4);
        assertThat(sideFiles(disk)).isEmpty();

        database.run("ALTER TABLE t RESET SETTING self_tuning");
        teach(user(1), 3);
        assertThat(sideFiles(disk)).hasSize(1);
        database.run("ALTER TABLE t DROP COLUMN user");
        assertThat(sideFiles(disk)).isEmpty();
    }

    @Test
    void twoWorkloadsThatTakeTurnsDoNotTakeTurnsInTheBudget() {
        database.run("DROP TABLE t SYNC");
        database.run(
                "CREATE TABLE t (k UInt32, a UInt64, b UInt64) ORDER BY k SETTINGS index_granularity = 256");
        database.run(
                "INSERT INTO t SELECT number, intHash64(number), intHash64(number + 50000) FROM numbers(20480)");
        for (int turn = 0; turn < 4; turn++) {
            teach("a = intHash64(5)", 5);
            teach("b = intHash64(50005)", 5);
            assertThat(decisions()).containsExactly("a: ready", "b: too large");
        }
        teach("b = intHash64(50005)", 30);
        assertThat(decisions()).containsExactly("a: too large", "b: ready");
        assertThat(database.run("SELECT sum(bytes) <= any(budget_bytes) FROM system.self_tuning"))
                .containsExactly("1");
    }

    @Test
    void aDamagedIndexChangesNoAnswerAndIsBuiltAgain() throws IOException {
        String many = "user IN (SELECT intHash64(number * 100) % 100000 FROM numbers(20))";
        teach(user(1), 3);
        Random random = new Random(1);
        for (int attempt = 0; attempt < 12; attempt++) {
            database.close();
            Path file = sideFiles(disk).getFirst();
            byte[] bytes = disk.bytes(file);
            switch (attempt % 4) {
                case 0 -> disk.delete(file);
                case 1 -> disk.replace(file, Arrays.copyOf(bytes, random.nextInt(bytes.length)));
                case 2 -> bytes[bytes.length - 1 - random.nextInt(100)] ^= 1;
                default ->
                        IntStream.range(0, 50)
                                .forEach(_ -> bytes[random.nextInt(bytes.length - 1000)] ^= 1);
            }
            database = open(disk);
            assertThat(granulesRead(many)).isGreaterThan(40);
            database.tuneAfter(Duration.ZERO);
            assertThat(granulesRead(many)).isLessThan(30);
        }
    }

    @Test
    void aPowerCutDuringABuildLeavesAWholeFileOrNone() {
        Random random = new Random(1);
        List<FakeDisk> cuts = new ArrayList<>();
        disk.beforeEachCall(
                () -> IntStream.range(0, 2).forEach(_ -> cuts.add(disk.afterPowerCut(random))));
        teach(user(1), 3);
        database.run("ALTER TABLE t DELETE WHERE k = 3");
        disk.beforeEachCall(() -> {});
        assertThat(cuts).hasSizeGreaterThan(10);
        for (FakeDisk cut : cuts) {
            database.close();
            disk = cut;
            database = open(cut);
            String part = database.run("SELECT name FROM system.parts").getFirst();
            assertThat(sideFiles(cut))
                    .allMatch(file ->
                            file.getFileName().toString().matches(part + "\\.part\\.\\w+\\.index"));
            assertThat(granulesRead(user(1)) <= 3).isEqualTo(!sideFiles(cut).isEmpty());
        }
    }

    @Test
    void aDeclaredTextIndexComesAndGoesWithoutRewritingAPart() {
        String rare = "hasAllTokens(body, 'worker OutOfMemoryError')";
        String size = "SELECT data_compressed_bytes > 0 FROM system.data_skipping_indices";
        List<String> parts = database.run("SELECT name FROM system.parts");
        database.run(
                "ALTER TABLE t ADD INDEX words body TYPE text(tokenizer = splitByNonAlpha), MATERIALIZE INDEX words");
        assertThat(granulesRead(rare)).isEqualTo(3);
        assertThat(database.run(size)).containsExactly("1");
        database.run("ALTER TABLE t CLEAR INDEX words");
        database.tuneAfter(Duration.ZERO);
        assertThat(granulesRead(rare)).isEqualTo(80);
        assertThat(database.run(size)).containsExactly("0");
        database.run("ALTER TABLE t MATERIALIZE INDEX words");
        assertThat(database.run("SELECT name FROM system.parts")).isEqualTo(parts);
        database.run(FILL.formatted(ROWS));
        restart();
        assertThat(granulesRead(rare)).isEqualTo(5);
        database.run("ALTER TABLE t DROP INDEX words");
        assertThat(sideFiles(disk)).isEmpty();
    }

    @Test
    void aRepeatedFilterReadsOnlyWhatMatchedAndWhatIsNew() {
        String rare = "intHash64(user) % 10000 = 3";
        database.run("SET use_query_condition_cache = 1, self_tuning = 0");
        long matching =
                Long.parseLong(
                        database.run(
                                        "SELECT uniqExact(intDiv(k, 256)) FROM t WHERE "
                                                + rare
                                                + " SETTINGS use_query_condition_cache = 0")
                                .getFirst());
        assertThat(granulesRead(rare + " AND k >= 0")).isEqualTo(80);
        assertThat(granulesRead(rare + " AND k < 1000000")).isEqualTo(matching);
        database.run("DELETE FROM t WHERE k % 100 = 1 AND NOT " + rare);
        assertThat(granulesRead(rare)).isEqualTo(matching);
        database.run(FILL.formatted(ROWS));
        assertThat(granulesRead(rare)).isEqualTo(matching + 80);
        assertThat(database.run("EXPLAIN ANALYZE SELECT k FROM t WHERE " + rare))
                .anyMatch(line -> line.contains("Remembered from earlier queries"));
        database.run("SYSTEM DROP QUERY CONDITION CACHE");
        assertThat(granulesRead(rare)).isEqualTo(160);
        database.run("SET use_query_condition_cache = 0");
        assertThat(granulesRead(rare)).isEqualTo(160);
    }

    @Test
    void rowsThatWereHiddenFromOneScanAreNotHiddenFromTheNext() {
        String one = "intHash64(k) = intHash64(300)";
        database.run("SET use_query_condition_cache = 1");
        database.run("BEGIN");
        database.run("DELETE FROM t WHERE k = 300");
        assertThat(database.run("SELECT k FROM t WHERE " + one)).isEmpty();
        database.run("ROLLBACK");
        assertThat(database.run("SELECT k FROM t WHERE " + one)).containsExactly("300");
    }

    @Test
    void aColumnThatWasRolledBackLeavesNoTraceInTheNext() {
        String add =
                "ALTER TABLE t ADD COLUMN c String DEFAULT '%s', ADD INDEX i concat(body, c) TYPE text(tokenizer = array), MATERIALIZE INDEX i";
        String count = "SELECT count() FROM t WHERE concat(body, c) LIKE '%msnew%'";
        database.run("SET use_query_condition_cache = 1");
        database.run("BEGIN");
        database.run(add.formatted("old"));
        assertThat(database.run(count)).containsExactly("0");
        assertThat(database.run(count.replace("%msnew%", "%w"))).containsExactly("0");
        database.run("ROLLBACK");
        database.run(add.formatted("new"));
        assertThat(database.run(count)).containsExactly("20477");
        assertThat(database.run(count.replace("%msnew%", "%w"))).containsExactly("20480");
    }

    @Test
    void aRepairedDirectoryBuildsItsIndexesAgain() {
        teach(user(1), 3);
        database.close();
        Path repaired = Path.of("/repaired");
        Repair repair = new Repair(disk, DIRECTORY, repaired, new RepairCatalog());
        assertThat(repair.findings()).isEmpty();
        repair.finish(List.of());
        database = new Coppice(Engine.open(disk, repaired)).learning();
        database.tuneAfter(Duration.ZERO);
        assertThat(granulesRead(user(2))).isLessThanOrEqualTo(3);
    }

    @Test
    void aFilterThatReadsADictionaryIsNotRemembered() {
        database.run("SET use_query_condition_cache = 1");
        database.run("CREATE TABLE names (id UInt64, name String) ORDER BY id");
        database.run(
                "CREATE DICTIONARY d (id UInt64, name String) PRIMARY KEY id SOURCE(CLICKHOUSE(TABLE 'names')) LAYOUT(HASHED()) LIFETIME(0)");
        String query = "SELECT k FROM t WHERE dictGet('d', 'name', toUInt64(k)) = 'x'";
        for (int i = 0; i < 4; i++) {
            assertThat(database.run(query)).isEmpty();
            database.tuneAfter(Duration.ZERO);
        }
        database.run("INSERT INTO names VALUES (300, 'x')");
        database.run("SYSTEM RELOAD DICTIONARY d");
        assertThat(database.run(query)).containsExactly("300");
    }

    @Test
    void theTunerLearnsFromWhatTheMemorySkips() {
        database.run("SET use_query_condition_cache = 1");
        teach(user(1), 3);
        assertThat(granulesRead(user(2))).isLessThanOrEqualTo(3);
    }
}
