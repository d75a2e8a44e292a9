package io.coppice.engine.property;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// Joins and aggregations that are large enough to be partitioned, streamed or spilled.
class LargeOperatorsTest {
    @TempDir static Path directory;
    private static Coppice coppice;

    @BeforeAll
    static void load() {
        coppice = new Coppice(directory);
        coppice.run(
                "CREATE TABLE r ENGINE = MergeTree ORDER BY n AS SELECT number AS n, if(n % 50 = 0, NULL, intHash64(n) % 40000) AS k, toString(k) AS s, if(k = 1, nan, if(k = 2, -0.0, k - 3)) AS f FROM numbers(80000)");
        coppice.run(
                "CREATE TABLE l ENGINE = MergeTree ORDER BY n AS SELECT number AS n, if(n % 70 = 0, NULL, intHash64(n + 1) % 60000) AS k, toString(k) AS s, if(k = 1, nan, k - 3) AS f FROM numbers(90000)");
    }

    @AfterAll
    static void close() {
        coppice.close();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "JOIN r ON l.k = r.k",
                "LEFT JOIN r ON l.s = r.s AND l.n < r.n",
                "RIGHT JOIN r ON l.f = r.f",
                "FULL JOIN r ON l.k = r.k AND l.s = r.s",
                "LEFT ANY JOIN r ON l.k = r.k",
                "ASOF LEFT JOIN r ON l.k = r.k AND l.n >= r.n",
                "JOIN r ON l.n = r.n WHERE NOT EXISTS (SELECT 1 FROM r x WHERE x.k = l.k AND x.n > l.n)"
            })
    void aJoinThatSpillsGivesTheSameRows(String join) {
        String sql =
                "SELECT count(), sum(cityHash64(ifNull(l.n, 7), ifNull(r.n, 7), ifNull(r.s, ''))) FROM l "
                        + join;
        assertThat(coppice.run(sql + " SETTINGS max_memory_usage = 2500000"))
                .isEqualTo(coppice.run(sql));
    }

    @Test
    void oneKeyTooLargeForMemoryIsRefusedClearly() {
        assertThat(
                        coppice.ask(
                                        "SELECT sum(r.n) FROM l JOIN r ON l.n < 0 = (r.n < 0) SETTINGS max_memory_usage = 2000000")
                                .error())
                .contains("One key's rows");
    }

    @ParameterizedTest
    @ValueSource(strings = {"0", "30000000"})
    void manyGroupsAreEachFinishedOnce(String memory) {
        assertThat(
                        coppice.run(
                                "SELECT count(), min(c), max(c), sum(t) FROM (SELECT toString(number % 600000) AS k, count() AS c, sum(number) AS t FROM numbers(1200000) GROUP BY k) SETTINGS max_memory_usage = "
                                        + memory))
                .containsExactly("600000\t2\t2\t719999400000");
    }

    @Test
    void distinctValuesSpillBesideOtherAggregates() {
        assertThat(
                        coppice.run(
                                "SELECT number % 2 AS k, count(), uniqExact(intHash64(number % 300000)), sum(number), max(number) FROM numbers(600000) GROUP BY k ORDER BY k SETTINGS max_memory_usage = 3000000"))
                .containsExactly(
                        "0\t300000\t150000\t89999700000\t599998",
                        "1\t300000\t150000\t90000000000\t599999");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "intDiv(number, 3)",
                "toInt32(intDiv(number, 3) + intHash64(number) % 40) - 9000",
                "if(number % 9 = 0, NULL, intDiv(number, 2))",
                "intDiv(number, 3) + 9223372036854765000",
                "intDiv(number % 50000, 2)"
            })
    void groupsThatLieInOneGranuleStream(String key) {
        coppice.run(
                "CREATE OR REPLACE TABLE t ENGINE = MergeTree PARTITION BY intDiv(n, 25000) ORDER BY n SETTINGS index_granularity = 1000 AS SELECT number AS n, "
                        + key
                        + " AS k FROM numbers(60000)");
        coppice.run("INSERT INTO t SELECT n + 60000, k FROM t WHERE n BETWEEN 30000 AND 30100");
        String sql =
                "SELECT count(), sum(cityHash64(ifNull(toString(k), ''), odd, c, total)) FROM (SELECT k, n % 2 AS odd, count() AS c, sum(n) AS total FROM t WHERE n % 7 != 0 GROUP BY k, odd)";
        assertThat(coppice.run(sql))
                .isEqualTo(coppice.run(sql + " SETTINGS use_data_skipping = 0"));
    }
}
