package io.coppice.sql.bind;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coppice.core.error.CoppiceException;
import io.coppice.sql.syntax.Limits;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BinderTest {
    private final FakeEnvironment environment = new FakeEnvironment();

    private List<String> fields(String sql) {
        return environment.plan(sql).fields().stream()
                .map(field -> field.name() + " " + field.type())
                .toList();
    }

    @Test
    void givesIntegersTheSmallestType() {
        assertThat(fields("SELECT 255, 256, -128, -129, 18446744073709551615"))
                .containsExactly(
                        "255 UInt8",
                        "256 UInt16",
                        "-128 Int8",
                        "-129 Int16",
                        "18446744073709551615 UInt64");
    }

    @Test
    void leavesHiddenAndExceptedColumnsOutOfAStar() {
        assertThat(fields("SELECT * EXCEPT (weight, S, n), _part FROM t"))
                .containsExactly("id Int64", "k UInt32", "_part String");
    }

    @Test
    void letsAnAliasWinExceptInItsOwnDefinition() {
        assertThat(environment.explain("SELECT id + 1 AS id FROM t WHERE ID > 5"))
                .contains("Where: greater(plus(id, 1), 5)");
    }

    @Test
    void makesTheMissingSideOfAJoinNullable() {
        assertThat(fields("SELECT * FROM w LEFT JOIN (SELECT k, s FROM t) x USING (k)"))
                .containsExactly("k UInt32", "size Int64", "s Nullable(String)");
        assertThat(
                        fields(
                                "SELECT t.id, u.id FROM t FULL JOIN u ON t.id = u.id SETTINGS join_use_nulls = 0"))
                .containsExactly("id Int64", "u.id Int64");
    }

    @Test
    void givesAUnionTheCommonTypes() {
        assertThat(fields("WITH 300 AS big SELECT 1 AS x UNION ALL SELECT big"))
                .containsExactly("x UInt16");
    }

    @Test
    void runsAnAliasedSubqueryOnceAndFiltersByItsAnswer() {
        assertThat(environment.explain("SELECT (SELECT id FROM u) AS top FROM t WHERE id = top"))
                .contains("Where: equals(id, 7)");
        assertThat(environment.runs).isOne();
    }

    @Test
    void refusesAScalarSubqueryOfSeveralRows() {
        environment.answer = new long[] {1, 2};

        assertThatThrownBy(() -> environment.plan("SELECT (SELECT id FROM u)"))
                .hasMessageContaining("more than one row");
    }

    @Test
    void bindsALongListAsOneSet() {
        String list =
                IntStream.range(0, 100_000)
                        .mapToObj(String::valueOf)
                        .collect(Collectors.joining(","));

        assertThat(environment.explain("SELECT s FROM t WHERE id IN (" + list + ")"))
                .anyMatch(line -> line.endsWith("100000 values])"));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            quoteCharacter = '~',
            textBlock =
                    """
                            SELECT weigth FROM t                                       ; column 8: Unknown column weigth. Did you mean weight?
                            SELECT 1 FROM nowhere                                      ; column 15: Unknown table nowhere
                            SELECT id FROM t GROUP BY k                                ; id is neither in GROUP BY
                            SELECT id FROM t WHERE sum(id) > 1                         ; Use HAVING
                    SELECT cuont() FROM t                                      ; Did you mean count?
                    SELECT id FROM t, u, w                                     ; Write t.id or u.id
                            SELECT 1 AS a, 2 AS a                                      ; two different expressions
                            SELECT b + 1 AS a, a + 1 AS b                              ; defined by itself
                            SELECT id FROM t ORDER BY 2                                ; out of range
                            SELECT id FROM t WHERE s                                   ; needs a condition
                            SELECT id FROM t LIMIT -1                                  ; not negative
                            SELECT id FROM t FINAL                                     ; FINAL needs a table
                            SELECT * FROM (SELECT 1 SETTINGS max_threads = 1)          ; cannot be used here
                            SELECT * FROM loop                                         ; nested too deeply
                            SELECT 1::Int33                                            ; Did you mean Int32?
                    """)
    void explainsWhatIsWrong(String sql, String message) {
        assertThatThrownBy(() -> environment.plan(sql))
                .isInstanceOf(CoppiceException.class)
                .hasMessageContaining(message);
    }

    @Test
    void refusesAliasesThatExpandWithoutBound() {
        String doubling =
                IntStream.range(0, 60)
                        .mapToObj(i -> ", a" + i + " + a" + i + " AS a" + (i + 1))
                        .collect(Collectors.joining());
        String rising =
                IntStream.range(0, 2000)
                        .mapToObj(i -> ", a" + i + " + 1 AS a" + (i + 1))
                        .collect(Collectors.joining());

        assertThatThrownBy(() -> environment.plan("SELECT id AS a0" + doubling + " FROM t"))
                .hasMessageContaining("too large");
        assertThatThrownBy(() -> environment.plan("SELECT id AS a0" + rising + " FROM t"))
                .hasMessageContaining("too deep");
    }

    @Test
    void refusesOperatorsThatRepeatTheirOperandWithoutBound() {
        assertThatThrownBy(() ->
                        environment.plan(
                                "SELECT "
                                        + "nullIf(".repeat(60)
                                        + "n"
                                        + " IS TRUE, 0)".repeat(60)
                                        + " FROM t"))
                .hasMessageContaining("too large");
    }

    @Test
    void computesEqualAggregatesOnce() {
        assertThat(
                        environment.explain(
                                "SELECT k, sum(id) AS id, countIf(id > 0) FROM t GROUP BY ALL HAVING sum(id) > 0"))
                .containsSequence(
                        "Aggregate sum(id), countIf(greater(id, 0)) BY k", "Scan t (id, k)");
    }

    @Test
    void plansStatementsJustWithinTheLimits() {
        String chain = "id" + " + id".repeat(Limits.EXPRESSION_DEPTH - 5);
        String calls = "abs(".repeat(Limits.NESTING - 1) + "id" + ")".repeat(Limits.NESTING - 1);
        int levels = Limits.QUERY_DEPTH - 1;
        String nested =
                "SELECT id + id AS id FROM (".repeat(levels)
                        + "SELECT id FROM t"
                        + ") WHERE id > 0".repeat(levels);

        assertThat(
                        fields(
                                "SELECT "
                                        + chain
                                        + " AS x FROM (SELECT id FROM t) WHERE x > 0 ORDER BY x"))
                .containsExactly("x Int64");
        assertThat(fields("SELECT " + calls + " AS x FROM t")).containsExactly("x UInt64");
        assertThat(fields(nested)).containsExactly("id Int64");
    }
}
