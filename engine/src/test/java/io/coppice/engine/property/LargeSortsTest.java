package io.coppice.engine.property;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// Sorts and windows that are large enough to be dealt into ranges, to have large partitions, and
/// to spill. DuckDB is the judge.
class LargeSortsTest {
    private static final String ROWS =
            "SELECT n, n * 7919 %% 100003 AS many, CASE WHEN n %% 13 != 0 THEN n * 31 %% 1009 END AS gappy, CASE WHEN n %% 10 < 8 THEN 0 ELSE n %% 7 END AS skewed, concat('word ', CAST(n * 17 %% 5003 AS varchar)) AS word, CASE WHEN n %% 9 != 0 THEN concat('a long prefix ', CAST(n * 7919 %% 200003 AS varchar)) END AS text, concat('a long page ', CAST(CASE WHEN n %% 3 = 0 THEN n ELSE n %% 997 END AS varchar)) AS page, CAST(n * 13 %% 10007 AS double) / 8 AS f FROM (SELECT CAST(%s AS bigint) AS n FROM %s(400000))";
    private static final String LITTLE_MEMORY = " SETTINGS max_memory_usage = 12000000";

    @TempDir static Path directory;
    private static Coppice coppice;
    private static DuckDb duckDb;

    @BeforeAll
    static void load() throws SQLException {
        coppice = new Coppice(directory);
        coppice.run(
                "CREATE TABLE t ENGINE = MergeTree PARTITION BY intDiv(n, 150000) ORDER BY n AS "
                        + ROWS.formatted("number", "numbers"));
        duckDb = new DuckDb();
        duckDb.run("CREATE TABLE t AS " + ROWS.formatted("range", "range"));
    }

    @AfterAll
    static void close() throws SQLException {
        coppice.close();
        duckDb.close();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "row_number() OVER (PARTITION BY word ORDER BY f DESC, n)",
                "rank() OVER (ORDER BY skewed)",
                "dense_rank() OVER (PARTITION BY skewed ORDER BY gappy NULLS FIRST)",
                "dense_rank() OVER (ORDER BY skewed DESC)",
                "1000 * cume_dist() OVER (ORDER BY skewed) + percent_rank() OVER (ORDER BY text)",
                "ntile(7) OVER (ORDER BY text DESC NULLS LAST, n)",
                "lag(gappy, 3) OVER (PARTITION BY skewed ORDER BY word, n)",
                "lead(many, 9000, -1) OVER (ORDER BY f, n)",
                "first_value(many) OVER (ORDER BY f, n) + nth_value(f, 5) OVER (ORDER BY f, n)",
                "last_value(skewed) OVER (ORDER BY skewed)",
                "sum(gappy) OVER (ORDER BY many, n)",
                "sum(f) OVER (ORDER BY skewed)",
                "count(gappy) OVER (ORDER BY skewed RANGE BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING)",
                "avg(gappy) OVER (PARTITION BY skewed)",
                "max(f) OVER (ORDER BY many, n ROWS BETWEEN 700 PRECEDING AND 20 PRECEDING)",
                "min(gappy) OVER (PARTITION BY skewed ORDER BY n ROWS BETWEEN 2 FOLLOWING AND UNBOUNDED FOLLOWING)",
                "sum(many) OVER (ORDER BY n ROWS BETWEEN UNBOUNDED PRECEDING AND 40 PRECEDING)",
                "avg(CAST(f AS Decimal(12, 3))) OVER (PARTITION BY gappy ORDER BY f RANGE BETWEEN 30 PRECEDING AND 2 FOLLOWING)",
                "sum(gappy) OVER (ORDER BY many RANGE BETWEEN 300 PRECEDING AND 20 FOLLOWING)",
                "max(f) OVER (ORDER BY many DESC RANGE BETWEEN 2 FOLLOWING AND UNBOUNDED FOLLOWING)",
                "count(*) OVER (ORDER BY f GROUPS BETWEEN 70 PRECEDING AND 3 PRECEDING)",
                "length(max(text) OVER (ORDER BY n RANGE BETWEEN 9 PRECEDING AND CURRENT ROW))",
                "length(min(word) OVER (ORDER BY n ROWS BETWEEN 3 PRECEDING AND 1 FOLLOWING))"
            })
    void windowsAgree(String call) {
        // The two give different values for an empty frame of a column that has no NULLs.
        assertAgrees(
                "SELECT count(*), avg(coalesce(w, 0) * (n % 101)) / 1000 FROM (SELECT n, "
                        + call
                        + " AS w FROM t)");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "row_number() OVER (PARTITION BY word ORDER BY f DESC, n)",
                "rank() OVER (PARTITION BY skewed ORDER BY gappy NULLS FIRST)",
                "dense_rank() OVER (PARTITION BY gappy ORDER BY text)",
                "dense_rank() OVER (ORDER BY f)",
                "row_number() OVER (ORDER BY word DESC, n)"
            })
    void theFirstRowsOfEachPartitionAgree(String call) {
        assertAgrees(
                "SELECT count(*), sum(n * w) FROM (SELECT n, "
                        + call
                        + " AS w FROM t) WHERE w IN (1, 3)");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "text DESC NULLS FIRST, n LIMIT 5 OFFSET 40000",
                "skewed, word, n LIMIT 20000 OFFSET 300000",
                "f LIMIT 9000",
                "page DESC LIMIT 9000 OFFSET 3000",
                "page LIMIT 500",
                "skewed DESC LIMIT 150000 OFFSET 250000",
                "gappy, text LIMIT 3 OFFSET 399999",
                "word LIMIT 400000"
            })
    void sortsAgreeAndKeepTiesInOrder(String order) {
        String sql = "SELECT n FROM t ORDER BY " + order;
        int expected = duckDb.run(sql.replace(" LIMIT", ", n LIMIT")).hashCode();
        assertThat(coppice.run(sql).hashCode()).isEqualTo(expected);
        assertThat(coppice.run(sql + LITTLE_MEMORY).hashCode()).isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT skewed, count(DISTINCT word), count(DISTINCT text), avg(f), sum(DISTINCT gappy), max(word), count(DISTINCT many) FILTER (WHERE gappy > 900) FROM t GROUP BY skewed",
                "SELECT count(*), sum(c * c), max(p) FROM (SELECT replace(page, '1', '') AS p, skewed, count(*) AS c FROM t GROUP BY p, skewed)",
                "SELECT count(*), sum(c * n) FROM t JOIN (SELECT page AS p, count(*) AS c FROM t WHERE many < 30000 GROUP BY p) AS d ON page = p",
                "SELECT count(DISTINCT gappy), avg(DISTINCT gappy), count(DISTINCT text), min(gappy) FROM t WHERE n < 0",
                "SELECT count(*), sum(c * c), sum(length(m)), sum(s) FROM (SELECT text, word, count(gappy) AS c, max(word) AS m, sum(f) AS s FROM t GROUP BY text, word)"
            })
    void groupsAgree(String sql) {
        assertAgrees(sql);
    }

    @Test
    void whatFollowsASortSeesItsOrder() {
        assertThat(
                        coppice.run(
                                "SELECT countIf(l != arraySort(l)), sum(length(l)) FROM (SELECT groupArray(f) AS l FROM (SELECT f, many FROM t ORDER BY f) GROUP BY many)"))
                .containsExactly("0\t400000");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "LIMIT 1 BY text",
                "LIMIT 1, 2 BY many, skewed",
                "ORDER BY f, n LIMIT 1 BY many, word"
            })
    void limitByKeepsItsOrderWhenItSpills(String clause) {
        String sql = "SELECT n FROM t " + clause;
        assertThat(coppice.run(sql + " SETTINGS max_memory_usage = 4000000").hashCode())
                .isEqualTo(coppice.run(sql).hashCode());
    }

    private static void assertAgrees(String sql) {
        List<String> expected = DuckDb.rounded(duckDb.ask(sql), 3, false);
        assertThat(DuckDb.rounded(coppice.ask(sql), 3, false)).isEqualTo(expected);
        assertThat(DuckDb.rounded(coppice.ask(sql + LITTLE_MEMORY), 3, false)).isEqualTo(expected);
    }
}
