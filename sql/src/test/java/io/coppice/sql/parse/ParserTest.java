package io.coppice.sql.parse;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.sql.syntax.ColumnNames;
import io.coppice.sql.syntax.Command;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Limits;
import io.coppice.sql.syntax.Setting;
import io.coppice.sql.syntax.SqlText;
import io.coppice.sql.syntax.Statement;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ParserTest {
    private static String name(String expression) {
        return ColumnNames.of(Parser.expression(expression));
    }

    private static void assertRefused(String sql, ErrorCode code, String message) {
        assertThatThrownBy(() -> Parser.command(sql))
                .hasMessageContaining(message)
                .isInstanceOfSatisfying(
                        CoppiceException.class,
                        failure -> assertThat(failure.code()).isEqualTo(code));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            quoteCharacter = '~',
            textBlock =
                    """
                    a + 1 * -2                          ; plus(a, multiply(1, -2))
                    -a::Int8 - -b[1]                    ; minus(negate(CAST(a, 'Int8')), negate(arrayElement(b, 1)))
                    NOT a = 1 AND b OR c AND d AND e    ; or(and(not(equals(a, 1)), b), and(c, d, e))
                    a BETWEEN 1 AND 2 AND b             ; and(and(greaterOrEquals(a, 1), lessOrEquals(a, 2)), b)
                    a || b + 1 || c                     ; concat(a, plus(b, 1), c)
                    a = b IS NOT NULL                   ; isNotNull(equals(a, b))
                    a ? b : c ? d : e                   ; if(a, b, if(c, d, e))
                    a NOT IN (1, 2)                     ; notIn(a, (1, 2))
                    a NOT LIKE b OR a NOT ILIKE b       ; or(notLike(a, b), notILike(a, b))
                    a /* b /* c */ d */ + /*/ */ 1      ; plus(a, 1)
                    date_part('doy', d)                 ; toDayOfYear(d)
                    CASE WHEN a THEN end END            ; multiIf(a, end, NULL)
                    d + INTERVAL number HOUR            ; plus(d, toIntervalHour(number))
                    INTERVAL '1 day' + INTERVAL '2' day ; plus(toIntervalDay(1), toIntervalDay(2))
                    interval - day                      ; minus(interval, day)
                    extract(YEAR FROM date)             ; toYear(date)
                    substring(s FROM 2 FOR 3)           ; substring(s, 2, 3)
                    trim(LEADING 'x' FROM s)            ; trimLeft(s, 'x')
                    position('a' IN s)                  ; position(s, 'a')
                    count(*) + count(DISTINCT x)        ; plus(count(), countDistinct(x))
                    quantile(0.50)(x) FILTER (WHERE y)  ; quantileIf(0.5)(x, y)
                    (t.1, 0xFF, 1e3, -inf)              ; tuple(tupleElement(t, 1), 255, 1000., -inf)
                    DATE '2024-01-02' < CURRENT_DATE    ; less(toDate('2024-01-02'), today())
                    """)
    void readsOperatorsAsClickHouseFunctions(String sql, String expected) {
        assertThat(name(sql)).isEqualTo(expected);
        assertThat(name(SqlText.of(Parser.expression(sql)))).isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT date, day, table, database, partition, rows, at, size, level, format FROM part",
                "WITH 1 AS one, c AS (SELECT 2) SELECT DISTINCT c.* EXCEPT (a), -(1), a - (b - c) FROM c",
                "SELECT a FROM t AS x LEFT JOIN u USING (a) CROSS JOIN numbers(3) WHERE a IN (SELECT 1)",
                "SELECT a FROM t PREWHERE b GROUP BY a HAVING c ORDER BY a DESC NULLS FIRST LIMIT 1 OFFSET 2",
                "SELECT sum(a) OVER (`w` ORDER BY b ASC RANGE BETWEEN 1 PRECEDING AND CURRENT ROW) FROM t WINDOW w AS (PARTITION BY c) QUALIFY lag(a) IGNORE NULLS OVER w",
                "SELECT arrayMap((x, y) -> x + y, a, b) FROM t AS u (a, b) LEFT ARRAY JOIN a AS e ASOF LEFT JOIN v USING (a) LIMIT 1 OFFSET 2 BY a LIMIT 3",
                "SELECT 1 FROM generator(rowcount => 3) GROUP BY a, rollup(b), GROUPING SETS ((a, b), c)",
                "(SELECT 1 EXCEPT ALL SELECT 2) INTERSECT DISTINCT SELECT 3 EXCEPT DISTINCT (SELECT 4 UNION ALL SELECT 5)",
                "SELECT range, groups, current, cube, sets, ignore, preceding FROM rollup",
                "SELECT 1 UNION DISTINCT SELECT 2 UNION ALL (SELECT 3 UNION ALL SELECT 4)",
                "SELECT `a\\`b`, `from`, 'it\\'s \\xFF\\n', CAST(x AS timestamp(3) with time zone)"
            })
    void printsCanonicalQueriesUnchanged(String sql) {
        assertThat(SqlText.of(Parser.query(sql))).isEqualTo(sql);
    }

    @Test
    void readsTableClausesInAnyOrder() {
        Statement.CreateTable create =
                (Statement.CreateTable)
                        Parser.command(
                                        """
                                        create table d.t (index Int8 not null default 1 comment 'c' codec(ZSTD(1)),
                                            x double precision, index i x + 1 type set(10), e Enum8('a' = -1))
                                        order by (index, x) settings g = 2 engine MergeTree() partition by x % 4
                                        """)
                                .statement();

        assertThat(SqlText.createTable(create.name(), create.definition()))
                .isEqualTo(
                        """
                        CREATE TABLE d.t
                        (
                            `index` Int8 NOT NULL DEFAULT 1 COMMENT 'c' CODEC(ZSTD(1)),
                            `x` double precision,
                            `e` Enum8('a' = -1),
                            INDEX i x + 1 TYPE set(10) GRANULARITY 1
                        )
                        ENGINE = MergeTree
                        PARTITION BY x % 4
                        ORDER BY (index, x)
                        SETTINGS g = 2\
                        """);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            quoteCharacter = '~',
            textBlock =
                    """
                    CREATE OR REPLACE TABLE t ENGINE = Memory AS SELECT 1  ; CreateTable
                    CREATE TABLE IF NOT EXISTS t AS u ENGINE = Memory      ; CreateTable
                    CREATE OR REPLACE VIEW v AS SELECT 1                   ; CreateView
                    DROP VIEW IF EXISTS v, w                               ; DropTable
                    TRUNCATE t                                             ; TruncateTable
                    RENAME DATABASE a TO b                                 ; RenameDatabase
                    INSERT INTO TABLE t (a) (SELECT 1)                     ; InsertSelect
                    OPTIMIZE TABLE t PARTITION ID '1' FINAL                ; Optimize
                    ALTER TABLE t DROP INDEX i, DELETE WHERE a             ; AlterTable
                    SYSTEM STOP MERGES default.t                           ; SystemMerges
                    SHOW FULL TABLES FROM d NOT LIKE 'a%'                  ; ShowTables
                    SHOW CREATE t                                          ; ShowCreateTable
                    DESC file('a.csv', CSV)                                ; Describe
                    EXPLAIN ANALYZE indexes = 1 SELECT 1                   ; Explain
                    START TRANSACTION                                      ; Begin
                    """)
    void tellsStatementsApart(String sql, String kind) {
        assertThat(Parser.command(sql).statement().getClass().getSimpleName()).isEqualTo(kind);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT x SETTINGS a = true FORMAT CSV",
                "SELECT x FORMAT CSV SETTINGS a = 1;"
            })
    void takesSettingsAndFormatInEitherOrder(String sql) {
        Command command = Parser.command(sql);

        assertThat(command.format()).isEqualTo("CSV");
        assertThat(command.settings()).extracting(Setting::value).containsExactly("1");
    }

    @Test
    void namesThePlaceOfASyntaxError() {
        assertRefused(
                "SELECT 1\nFROM t WHERE )",
                ErrorCode.SYNTAX_ERROR,
                "Line 2, column 14: Syntax error at ')'");
        assertRefused("SELECT 1 FROM t WHERE", ErrorCode.SYNTAX_ERROR, "ends too early");
        assertRefused("SELECT 'abc", ErrorCode.SYNTAX_ERROR, "no closing quote");
        assertRefused("SELECT 1.5x", ErrorCode.SYNTAX_ERROR, "1.5x");
    }

    @Test
    void refusesWhatIsTooDeepOrTooLong() {
        for (String opening :
                List.of("(", "f(", "[", "- ", "a ? b : ", "CASE WHEN ", "(SELECT ", "INTERVAL (")) {
            assertRefused(
                    "SELECT " + opening.repeat(50_000) + "1",
                    ErrorCode.TOO_DEEP_RECURSION,
                    "limit");
        }
        assertRefused("SELECT 1" + " + 1".repeat(20_000), ErrorCode.TOO_DEEP_AST, "limit");
        assertRefused("SELECT " + "NOT ".repeat(20_000) + "1", ErrorCode.TOO_DEEP_AST, "limit");
        assertRefused(
                "SELECT '" + "x".repeat(Limits.STATEMENT_BYTES) + "'",
                ErrorCode.SYNTAX_ERROR,
                "4 MiB");
    }

    @Test
    void flattensLongChainsAndLists() {
        assertThat(Parser.expression("a = 0" + " OR a = 1".repeat(5000)).children()).hasSize(5001);
        ExpressionSyntax in = Parser.expression("a IN (0" + ", -1".repeat(100_000) + ")");
        assertThat(in.children().getLast().children()).hasSize(100_001);
    }
}
