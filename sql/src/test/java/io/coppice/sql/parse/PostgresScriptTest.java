package io.coppice.sql.parse;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coppice.core.error.CoppiceException;
import io.coppice.sql.syntax.Quoting;
import io.coppice.sql.syntax.SqlText;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class PostgresScriptTest {
    private static String printed(String text) {
        List<Respelled> statements = PostgresScript.split(text);
        assertThat(statements).hasSize(1);
        return SqlText.of(Parser.expression(statements.getFirst().sql()));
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
            assertThat(printed("$q$" + text + "$q$")).isEqualTo(Quoting.string(text));
            assertThat(printed("\"n " + text.replace("\"", "\"\"") + "\""))
                    .isEqualTo(Quoting.name("n " + text));
        }
    }

    @Test
    void readsEscapesAndOperators() {
        assertThat(printed("E'\\101\\x42\\u00e9\\ud83d\\ude00\\a'")).isEqualTo("'ABé😀a'");
        assertThat(printed("a OPERATOR(pg_catalog.!~~) 'x' COLLATE \"C\" /* ; /* */ */"))
                .isEqualTo("a NOT LIKE 'x'");
        assertThat(printed("pg_catalog.f(a) <> ALL (ARRAY[$2])"))
                .isEqualTo("f(a) NOT IN anyOf([$2])");
    }

    @Test
    void refusesWhatTheGrammarWouldReadOtherwise() {
        for (String text :
                List.of(
                        "5 # 3",
                        "`a'`",
                        "a > ANY (b)",
                        "'open",
                        "/* open",
                        "$0",
                        "a OPERATOR(--) b")) {
            assertThatThrownBy(() -> PostgresScript.split(text))
                    .as(text)
                    .isInstanceOf(CoppiceException.class);
        }
    }
}
