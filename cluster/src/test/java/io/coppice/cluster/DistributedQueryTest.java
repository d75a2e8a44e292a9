package io.coppice.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.coppice.cluster.peer.Peers;
import io.coppice.engine.network.Endpoint;
import io.coppice.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// A query gives on three shards what it gives on one server. The database `one` has the whole
/// tables, and `many` Distributed ones of the same names.
@Timeout(600)
class DistributedQueryTest {
    private static final Path WORKLOADS = Path.of("../bench/src/main/resources/workloads");

    private static final Map<String, String> KEYS =
            Map.of(
                    "lineorder",
                    "LO_ORDERKEY",
                    "customer",
                    "C_CUSTKEY",
                    "logs_postgresql",
                    "cityHash64(xid)",
                    "events",
                    "tenant",
                    "a",
                    "k",
                    "b",
                    "k");

    private static final String QUERIES =
"""
            SELECT count(), sum(v), avg(d), min(s), max(day), uniq(k), uniqCombined(id), quantileExact(0.3)(v), round(varPop(v), 3), argMax(id, (v, id)) FROM a
            SELECT count(), sum(v), avg(v), min(s), any(v), uniqExact(k), groupArray(id) FROM a WHERE id < 0
            SELECT g, uniqExact(s), uniqExact(k, v), sum(DISTINCT v), sumIf(d, v > 3), countIf(s IS NULL), arraySort(groupUniqArray(v)) FROM a GROUP BY g ORDER BY g
            SELECT g, v % 2 AS odd, count() FROM a GROUP BY ROLLUP (g, odd) ORDER BY g, odd
            SELECT k, sum(v) AS total FROM a GROUP BY k HAVING count() > 1 ORDER BY total DESC, k LIMIT 7
            SELECT g, uniqExact(k), count() FROM a GROUP BY g ORDER BY g
SELECT uniqExact(k) FROM a
SELECT s, uniqExact(k) FROM a WHERE k IS NULL OR k < 100 GROUP BY s ORDER BY s
SELECT uniqExact(id) FROM a WHERE v > 20
            SELECT finalizeAggregation(x) FROM (SELECT g, uniqState(s) AS x FROM a GROUP BY g) ORDER BY 1
            SELECT DISTINCT s FROM a ORDER BY s DESC NULLS FIRST LIMIT 3 OFFSET 2
            SELECT id, arrayMap(x -> arraySum(y -> x * y + v, [1, 2]), tags), toString(toDateTime(id)) FROM a WHERE arrayExists(x -> x = g, tags) ORDER BY id LIMIT 5 SETTINGS session_timezone = 'Asia/Tokyo'
            SELECT id, arrayFold((s, x) -> s + toInt128(x) * id, tags, toInt128(g)) FROM a ORDER BY id LIMIT 5
            SELECT toUInt256(g) AS k, sum(toDecimal256(id, 30)), uniqExact(toInt128(id)) FROM a WHERE toInt256(id) > 3 GROUP BY k ORDER BY k
            SELECT tag, count() FROM a ARRAY JOIN tags AS tag GROUP BY tag ORDER BY tag
            SELECT sum(r - r) FROM (SELECT rand() AS r FROM a)
            SELECT id, row_number() OVER (PARTITION BY g ORDER BY id) AS n FROM a ORDER BY id DESC LIMIT 1 BY g
            SELECT count() FROM (SELECT id FROM a LIMIT 100 OFFSET 7)
            SELECT count(), sum(k) FROM (SELECT k FROM a UNION ALL SELECT k FROM b UNION ALL SELECT 5)
            SELECT count() FROM (SELECT k FROM a EXCEPT SELECT k FROM b)
            SELECT count() FROM a WHERE id IN (SELECT k FROM b WHERE w = 1) AND v > (SELECT avg(w) FROM b)
            SELECT count() FROM a WHERE EXISTS (SELECT 1 FROM b WHERE b.k = a.k AND w > v)
            SELECT count() FROM a WHERE v > (SELECT max(w) FROM b WHERE b.k = a.k)
            SELECT count(), sum(n) FROM a JOIN (SELECT number AS k, number % 3 AS n FROM numbers(50)) x USING (k)
            SELECT count(), sum(v), sum(n) FROM (SELECT number AS id, number AS n FROM numbers(29990, 50)) x LEFT JOIN a USING (id)
""";

    private static Shards shards;

    @BeforeAll
    static void start(@TempDir Path directory) {
        shards = new Shards(directory, 3, Endpoint.loopback(0), Peers.PLAIN);
        shards.run(
                "CREATE CLUSTER c " + shards.each(),
                "CREATE DATABASE one",
                "CREATE DATABASE many",
                "CREATE DATABASE own ON CLUSTER c");
        load(
                """
                CREATE TABLE a (id Int64, k Nullable(Int32), g UInt8, v Int32, d Decimal(30, 2), s Nullable(String), day Date, tags Array(UInt8)) ENGINE = MergeTree ORDER BY id;
                INSERT INTO a SELECT number, nullIf(toInt64(intHash32(number) % 20000) - 50, 7), number % 5, number % 11, number / 4, nullIf(toString(number % 997), '3'), toDate(number % 900), range(number % 4) FROM numbers(30000);
                CREATE TABLE b (k Nullable(Int32), w Int32) ENGINE = MergeTree ORDER BY w;
                INSERT INTO b SELECT intHash32(number + 90000) % 30000, number % 7 FROM numbers(15000);
                """);
    }

    @AfterAll
    static void stop() {
        shards.close();
    }

    private static void load(String script) {
        List<String> tables = new ArrayList<>();
        for (String sql : script.replaceAll("--.*", "").strip().split(";\\s*", 0)) {
            shards.as("default", "one", sql);
            Matcher create = Pattern.compile("CREATE TABLE (\\w+)").matcher(sql);
            if (create.lookingAt()) {
                tables.add(create.group(1));
                shards.run(create.replaceFirst("CREATE TABLE own.$1 ON CLUSTER c"));
            }
        }
        for (String table : tables) {
            shards.run(
                    "CREATE TABLE many."
                            + table
                            + " ENGINE = Distributed(c, own, "
                            + table
                            + ", "
                            + KEYS.getOrDefault(table, "rand()")
                            + ")",
                    "INSERT INTO many." + table + " SELECT * FROM one." + table);
        }
    }

    private static List<String> assertSame(String sql) {
        List<String> expected = shards.as("default", "one", sql);
        assertThat(shards.as("default", "many", sql)).as(sql).isEqualTo(expected);
        return expected;
    }

    @ParameterizedTest
    @ValueSource(strings = {"ssb", "changelog", "skipping"})
    void everyWorkloadQueryGivesTheSameAnswer(String workload) throws IOException {
        // Few events must still span all their days, and have three greatest amounts.
        load(
                Files.readString(WORKLOADS.resolve(workload + ".load.sql"))
                        .replace("{rows}", "100000")
                        .replace("toUInt32(number * 3)", "toUInt32(number * 600)")
                        .replace("number % 1000003", "number % 10007"));
        assertThat(
                        Files.readAllLines(WORKLOADS.resolve(workload + ".queries.sql")).stream()
                                .filter(line -> line.startsWith("SELECT"))
                                .map(DistributedQueryTest::assertSame)
                                .filter(rows -> !rows.isEmpty()))
                .hasSizeGreaterThan(7);
    }

    @Test
    void everyOperatorGivesTheSameAnswer() {
        QUERIES.lines().forEach(sql -> assertThat(assertSame(sql)).as(sql).isNotEmpty());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "INNER",
                "LEFT",
                "RIGHT",
                "FULL",
                "LEFT SEMI",
                "LEFT ANTI",
                "RIGHT SEMI",
                "RIGHT ANTI"
            })
    void everyKindOfJoinGivesTheSameAnswer(String kind) {
        String sums =
                kind.matches("LEFT .*")
                        ? "sum(v)"
                        : kind.matches("RIGHT .*") ? "sum(w)" : "sum(v), sum(w)";
        for (String from :
                List.of(
                        "a %s JOIN b ON a.k = b.k",
                        "a %s JOIN b ON a.id = b.k",
                        "a %s JOIN one.b ON a.k = b.k",
                        "one.a %s JOIN b ON a.k = b.k",
                        "(SELECT * FROM a WHERE k IN (1, 4)) a %s JOIN b ON a.k = b.k")) {
            assertSame("SELECT count(), " + sums + " FROM " + from.formatted(kind));
        }
    }

    @Test
    void aJoinThatNeedsAShuffleIsRefusedUnlessBothSidesHaveItsKey() {
        assertSame("SELECT count() FROM a JOIN b USING (k) SETTINGS max_rows_to_transfer = 100");
        shards.assertRefuses(
                "SELECT count() FROM many.a JOIN many.b ON id = b.k SETTINGS max_rows_to_transfer = 100",
                "needs a shuffle",
                "Spark");
        shards.assertRefuses(
                "SELECT count() FROM many.a FULL JOIN many.b ON id = b.k SETTINGS max_rows_to_transfer = 100",
                "Spark");
    }

    @Test
    void aFilterOnTheKeySkipsShardsWithoutChangingTheAnswer() {
        Map.of(
                        "k = 5",
                        1,
                        "5 = k",
                        1,
                        "k = -4",
                        1,
                        "k IN (3, 6, 7)",
                        2,
                        "(k = 3 OR k = 4) AND g < 9",
                        2,
                        "k = 3 OR g = 1",
                        3,
                        "k != 5",
                        3,
                        "k IS NULL",
                        1,
                        "_shard_num = 2",
                        1)
                .forEach((filter, read) -> {
                    String sql = "SELECT count(), sum(id) FROM many.a WHERE " + filter;
                    assertThat(shards.text("EXPLAIN ANALYZE " + sql))
                            .as(filter)
                            .contains(" skipped, " + read + " read\n");
                    assertThat(shards.rows(sql))
                            .isEqualTo(shards.rows(sql + " SETTINGS use_data_skipping = 0"));
                });
    }

    @Test
    void explainShowsEachShardsSkippingAndBytes() {
        assertThat(shards.text("EXPLAIN ANALYZE SELECT max(s) FROM many.a WHERE id = 17"))
                .contains(
                        "Shard 3 (" + shards.address(2) + "): sent ",
                        "Granules: 2 total, 1 skipped",
                        "Skipped by equals(id, 17)");
        assertThat(shards.text("EXPLAIN ANALYZE SELECT count(), sum(v) FROM many.a"))
                .contains("from 0 rows");
        assertThat(shards.text("EXPLAIN SELECT uniqExact(id) FROM many.a")).contains("word of id");
        assertThat(shards.text("EXPLAIN SELECT k FROM many.a GROUP BY k ORDER BY count() LIMIT 1"))
                .contains("groups that lie on one shard each");
    }

    @Test
    void rowsOnTheWrongShardGiveNoWrongGroupOrJoin() {
        shards.run(
                "CREATE TABLE own.stray ON CLUSTER c (k Int32) ORDER BY k",
                "CREATE TABLE many.stray ENGINE = Distributed(c, own, stray, k)");
        IntStream.range(0, 3)
                .forEach(server ->
                        shards.on(server, "INSERT INTO own.stray SELECT arrayJoin([1, 2, 2])"));
        assertThat(
                        shards.rows(
                                "SELECT k, count() FROM many.stray GROUP BY k ORDER BY 2 DESC LIMIT 1"))
                .containsExactly("2|6");
        assertThat(shards.rows("SELECT uniqExact(k) FROM many.stray")).containsExactly("2");
        String join = "SELECT count() FROM many.stray x FULL JOIN many.stray y USING (k)";
        assertThat(shards.rows(join)).containsExactly("45");
        assertThat(shards.rows(join + " SETTINGS optimize_skip_unused_shards = 0"))
                .containsExactly("45");
        assertThat(shards.rows("CHECK TABLE many.stray"))
                .containsExactly(
                        "1|0|3 rows belong on other shards",
                        "2|0|2 rows belong on other shards",
                        "3|0|1 rows belong on other shards");
    }

    @Test
    void aShardsErrorNamesIt() {
        shards.assertRefuses(
                "SELECT sum(intDiv(1, k - 4)) FROM many.a", "Shard 2 of the cluster c", "zero");
    }

    @Test
    void aQueryThatHasEnoughOrRunsOutOfTimeStopsTheShards() {
        assertThat(shards.rows("SELECT a.id FROM many.a, many.b LIMIT 3")).hasSize(3);
        shards.assertRefuses(
                "SELECT max(cityHash64(id, number)) FROM many.a, numbers(1000000) SETTINGS max_execution_time = 0.5",
                "max_execution_time");
        TestDatabase.await(
                () -> shards.on(1, "SELECT count() FROM system.processes").equals(List.of("1")));
    }
}
