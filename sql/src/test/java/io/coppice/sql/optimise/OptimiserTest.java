package io.coppice.sql.optimise;

import static org.assertj.core.api.Assertions.assertThat;

import io.coppice.sql.bind.FakeEnvironment;
import java.util.List;
import org.junit.jupiter.api.Test;

class OptimiserTest {
    private static List<String> explain(String sql) {
        return new FakeEnvironment().explain(sql);
    }

    @Test
    void pushesThroughViewsAndUnions() {
        assertThat(
                        explain(
                                "SELECT next FROM (SELECT next FROM v UNION ALL SELECT id FROM u) WHERE next = 5"))
                .containsSubsequence(
                        "Scan t (id)",
                        "Where: equals(plus(id, 1), 5)",
                        "Scan u (id)",
                        "Where: equals(id, 5)");
    }

    @Test
    void pushesThroughAGroupKeyButNotThroughALimit() {
        assertThat(explain("SELECT * FROM (SELECT k FROM t GROUP BY k) WHERE k = 1"))
                .contains("Where: equals(k, 1)");
        assertThat(explain("SELECT * FROM (SELECT k FROM t LIMIT 5) WHERE k = 1"))
                .contains("Filter equals(k, 1)");
    }

    @Test
    void putsATopKRightOnTheScan() {
        assertThat(explain("SELECT s FROM v ORDER BY next DESC LIMIT 2, 3"))
                .containsExactly(
                        "Project s",
                        "Limit 3 OFFSET 2",
                        "Sort plus(id, 1) DESC (first 5)",
                        "Scan t (id, s)");
    }

    @Test
    void readsFetchAsALimit() {
        assertThat(explain("SELECT s FROM t ORDER BY s OFFSET 2 ROWS FETCH NEXT 3 ROWS ONLY"))
                .isEqualTo(explain("SELECT s FROM t ORDER BY s LIMIT 3 OFFSET 2"));
    }

    @Test
    void printsCastsAsSql() {
        assertThat(explain("SELECT s FROM t WHERE CAST(s AS Int8) = 1"))
                .contains("Where: equals(CAST(s AS Int8), 1)");
    }

    @Test
    void limitsEachBranchOfAUnion() {
        assertThat(explain("SELECT * FROM (SELECT id FROM t UNION ALL SELECT id FROM u) LIMIT 3"))
                .containsSequence("Limit 3", "Scan t (id)")
                .containsSequence("Limit 3", "Scan u (id)");
    }

    @Test
    void findsKeysInWhereAndCopiesPredicatesAcrossThem() {
        assertThat(
                        explain(
                                "SELECT s FROM u, t WHERE (n = u.id AND s = 'a' AND n > 5) OR (n = u.id AND n > 5 AND s = 'b')"))
                .containsSubsequence(
                        "Join INNER ON n = id",
                        "Scan t (s, n)",
                        "Where: greater(n, 5)",
                        "Scan u (id)",
                        "Where: greater(id, 5)");
    }

    @Test
    void joinsTheMostSelectiveDimensionFirst() {
        assertThat(
                        explain(
                                "SELECT s FROM u JOIN t ON t.id = u.id JOIN w ON w.k = t.k WHERE size = 1"))
                .containsSubsequence("Scan t (id, k, s)", "Scan w (k)", "Scan u (id)");
    }

    @Test
    void keepsTheUnmatchedRowsOfAnOuterJoin() {
        assertThat(
                        explain(
                                "SELECT s FROM t LEFT JOIN u ON t.id = u.id AND k = 1 AND big = 2 WHERE tag IS NULL"))
                .containsSubsequence(
                        "Filter isNull(tag)",
                        "Join LEFT ON id = id AND equals(k, 1)",
                        "Scan u (id, tag)",
                        "Where: equals(big, 2)");
    }

    @Test
    void makesAnOuterJoinInnerWhenAFilterRejectsItsNulls() {
        assertThat(explain("SELECT s FROM t LEFT JOIN u ON t.id = u.id WHERE tag = 'a'"))
                .contains("Join INNER ON id = id")
                .noneMatch(line -> line.startsWith("Filter"));
    }

    @Test
    void keepsAConjunctThatCanThrowBehindItsGuardAndAboveAJoin() {
        assertThat(
                        explain(
                                "SELECT s FROM (SELECT * FROM t WHERE id != 0) WHERE intDiv(10, id) > 1"))
                .containsSequence("Where: notEquals(id, 0)", "Where: greater(intDiv(10, id), 1)");
        assertThat(explain("SELECT s FROM t JOIN w ON t.k = w.k WHERE intDiv(10, id) > 1"))
                .contains("Filter greater(intDiv(10, id), 1)");
    }

    @Test
    void computesARandomValueOnce() {
        assertThat(explain("SELECT rand() AS r FROM t WHERE r BETWEEN 5 AND 9 AND id = 1"))
                .contains("Where: equals(id, 1)")
                .containsSubsequence(
                        "Filter greaterOrEquals(rand(), 5) AND lessOrEquals(rand(), 9)",
                        "Project rand()");
    }

    @Test
    void groupsOnlyTheKeysThatACorrelatedAggregateIsAskedFor() {
        assertThat(
                        explain(
                                "SELECT s FROM t, u WHERE t.n = u.id AND tag = 'a' AND weight < (SELECT avg(weight) FROM t x WHERE x.n = u.id)"))
                .containsSubsequence(
                        // The filtered table is built, so its keys reach the scan below the
                        // grouping.
                        "Join INNER ON n = id",
                        "Aggregate avg(weight) BY n",
                        "Scan u (id)",
                        "Where: equals(tag, 'a')");
    }

    @Test
    void buildsTheSmallOuterSideOfAnExists() {
        assertThat(explain("SELECT tag FROM u WHERE NOT EXISTS (SELECT 1 FROM t WHERE t.n = u.id)"))
                .containsSubsequence("Join RIGHT ANTI ON n = id", "Scan t (n)", "Scan u (id, tag)");
    }

    @Test
    void filtersWholePartitionsBelowAWindow() {
        assertThat(
                        explain(
                                "SELECT * FROM (SELECT k, id, rank() OVER (PARTITION BY k ORDER BY id) r FROM t) WHERE k = 1 AND id = 2"))
                .contains("Where: equals(k, 1)", "Filter equals(id, 2)");
    }

    @Test
    void takesEachSidesShareOfAnOr() {
        assertThat(
                        explain(
                                "SELECT s FROM t JOIN u ON t.n = u.id WHERE (s = 'a' AND tag = 'b') OR (s = 'c' AND tag = 'd')"))
                .contains(
                        "Where: or(equals(s, 'a'), equals(s, 'c'))",
                        "Where: or(equals(tag, 'b'), equals(tag, 'd'))");
    }
}
