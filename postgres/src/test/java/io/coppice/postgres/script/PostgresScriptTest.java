package io.coppice.postgres.script;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coppice.core.error.CoppiceException;
import io.coppice.postgres.dialect.PostgresDialect;
import io.coppice.sql.dialect.Dialect;
import io.coppice.sql.parse.Parser;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.Quoting;
import io.coppice.sql.syntax.SqlText;
import io.coppice.sql.syntax.Statement;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class PostgresScriptTest {
    @Test
    void statementsAboutRolesAreTheEngines() {
        assertThat(
                        ((ConnectionStatement.Run) parsed("SET DEFAULT ROLE a TO ann"))
                                .command()
                                .statement())
                .isInstanceOf(Statement.SetDefaultRoles.class);
        assertThatThrownBy(() -> parsed("SET ROLE a"))
                .hasMessageContaining("cannot become another user");
    }

    private static ConnectionStatement parsed(String text) {
        List<PostgresScript.Entry> statements = PostgresScript.split(text);
        assertThat(statements).hasSize(1);
        return PostgresScript.parse(
                statements.getFirst(), name -> name, PostgresDialect.POSTGRESQL);
    }

    private static String printedQuery(String text) {
        return SqlText.of(
                ((Statement.Select) ((ConnectionStatement.Run) parsed(text)).command().statement())
                        .query());
    }

    private static String printed(String text) {
        return printedQuery("SELECT " + text).substring("SELECT ".length());
    }

    private static String rows(String text) {
        return ((ConnectionStatement.Run)
                        PostgresScript.parse(
                                PostgresScript.split("INSERT INTO t VALUES " + text).getFirst(),
                                name -> name,
                                Dialect.CLICKHOUSE))
                .values();
    }

    @Test
    void aLongListOfRowsIsReadAsAShortOneIs() {
        String row =
                "(-1, 'a,''b)', NULL, /* ' */ 2.50, E'\\n' || $1, DEFAULT, ARRAY[1, (2)], 1e3)";
        Statement.InsertSelect one = inserted("INSERT INTO t VALUES " + row);
        Statement.InsertSelect many =
                inserted("INSERT INTO t VALUES " + (row + ",\n").repeat(99) + row + " RETURNING a");
        List<List<ExpressionSyntax>> rows = requireNonNull(many.values()).rows();
        assertThat(rows).isInstanceOf(ListedRows.class).hasSize(100);
        assertThat(rows.getLast().stream().map(SqlText::of))
                .isEqualTo(
                        requireNonNull(one.values()).rows().getFirst().stream()
                                .map(SqlText::of)
                                .toList());
        assertThat(rows.getLast().getFirst().position()).isEqualTo(new Position(100, 2));
        assertThat(many.returning()).hasSize(1);
    }

    private static Statement.InsertSelect inserted(String text) {
        return (Statement.InsertSelect)
                ((ConnectionStatement.Run) parsed(text)).command().statement();
    }

    @Test
    void rowsHoldWhatTheirValuesMean() {
        assertThat(rows("({\"k\\\": 1})")).isEqualTo("({\"k\\\\\": 1})");
        assertThat(rows("(1, 'a;', NULL, $1), /* ' */ (-2.5, '1'::int, DEFAULT, {'k': 1})"))
                .isEqualToNormalizingWhitespace(
                        "(1, 'a;', NULL, $1), (-2.5, '1'::int, DEFAULT, {'k': 1})");
        assertThat(rows("(ARRAY['a', 'b'], 'x' ~ 'y','\\') ON CONFLICT DO NOTHING"))
                .isEqualTo("(['a', 'b'],`~`('x', 'y'), '\\\\' )");
    }

    @Test
    void aLimitAfterTheLastOperandIsForTheWholeQuery() {
        assertThat(printedQuery("SELECT 1 AS a UNION ALL SELECT 2 ORDER BY a LIMIT 1"))
                .isEqualTo(
                        SqlText.of(
                                Parser.query(
                                        "SELECT 1 AS a UNION ALL (SELECT 2) ORDER BY a LIMIT 1")));
        ConnectionStatement.Run run =
                (ConnectionStatement.Run)
                        parsed("SELECT 1 UNION SELECT 2 LIMIT 1 SETTINGS max_threads = 1");
        assertThat(run.command().settings()).hasSize(1);
    }

    @Test
    void keywordsOfTheConnectionAreNamesElsewhere() {
        assertThat(parsed("begin work isolation level repeatable read, read only"))
                .isEqualTo(
                        new ConnectionStatement.Begin(
                                new ConnectionStatement.Modes("repeatable read", true)));
        assertThat(parsed("RELEASE savepoint"))
                .isEqualTo(new ConnectionStatement.Release("savepoint"));
        assertThat(parsed("SET SESSION a TO on, -5s, \"B\", 'c'"))
                .isEqualTo(
                        new ConnectionStatement.Set(
                                "a", List.of("on", "-5s", "B", "c"), false, "SET"));
        ConnectionStatement.CopyOut copy =
                (ConnectionStatement.CopyOut)
                        parsed(
                                "COPY (SELECT work, csv FROM header) TO STDOUT WITH CSV HEADER NULL AS ''");
        assertThat(copy.options())
                .containsExactly(
                        new ConnectionStatement.CopyOption("FORMAT", "CSV"),
                        new ConnectionStatement.CopyOption("HEADER", "true"),
                        new ConnectionStatement.CopyOption("NULL", ""));
    }

    @Test
    void aPlaceIsOneOfTheClientsOwnText() {
        PostgresScript.Entry second =
                PostgresScript.split("SELECT '😀'; /* c */ SELECT\n x").getLast();
        assertThat(second.origin(new Position(2, 2))).isEqualTo(29);
    }

    @Test
    void anyTextQuotedAsADriverDoesStaysOneValue() {
        Random random = new Random(1);
        for (int i = 0; i < 1000; i++) {
            String text =
                    random.ints(random.nextInt(8), 0, 14)
                            .mapToObj(pick -> "\\'\"`$;-/*#\nxé ".substring(pick, pick + 1))
                            .collect(Collectors.joining());
            assertThat(printed("'" + text.replace("'", "''") + "'"))
                    .isEqualTo(Quoting.string(text));
            assertThat(printed("E'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"))
                    .isEqualTo(Quoting.string(text));
            assertThat(
                            SqlText.of(
                                    Parser.rows(rows("('" + text.replace("'", "''") + "')"))
                                            .getFirst()
                                            .getFirst()))
                    .isEqualTo(Quoting.string(text));
            assertThat(printed("$q$" + text + "$q$")).isEqualTo(Quoting.string(text));
            assertThat(printed("\"n " + text.replace("\"", "\"\"") + "\""))
                    .isEqualTo(Quoting.name("n " + text));
        }
    }

    @Test
    void readsEscapesAndOperators() {
        assertThat(printed("E'\\101\\x42\\u00e9\\ud83d\\ude00\\a'")).isEqualTo("'ABé😀a'");
        assertThat(printed("a OPERATOR(pg_catalog.!~~) 'x' COLLATE \"C\" /* ; /* */ */"))
                .isEqualTo("`!~~`(a, collate('x', 'C'))");
        assertThat(printed("pg_catalog.f(a) <> ALL (ARRAY[$2])"))
                .isEqualTo("quantifiedAll('notEquals', f(a), [$2])");
    }

    @Test
    void refusesWhatTheGrammarWouldReadOtherwise() {
        for (String text : List.of("`a'`", "'open", "/* open", "$0", "a OPERATOR(--) b")) {

            assertThatThrownBy(() -> printed(text)).as(text).isInstanceOf(CoppiceException.class);
        }
    }
}
