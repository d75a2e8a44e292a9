package io.coppice.sql.parse;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ScriptTest {
    /// Each statement's SQL, and after a bar its data.
    private static List<String> read(String text) {
        byte[] bytes = text.getBytes(UTF_8);
        Script script = Script.of(bytes);
        List<String> found = new ArrayList<>();
        while (script.hasNext()) {
            found.add(show(script.next(), bytes));
        }
        return found;
    }

    private static String single(String text, boolean complete) {
        byte[] bytes = text.getBytes(UTF_8);
        return show(Script.single(bytes, bytes.length, complete), bytes);
    }

    private static String show(Script.Entry entry, byte[] bytes) {
        return entry.sql()
                + "|"
                + new String(bytes, entry.dataStart(), entry.dataEnd() - entry.dataStart(), UTF_8);
    }

    @Test
    void splitsAtSemicolonsOutsideQuotesAndComments() {
        assertThat(read("-- it's;\nSELECT ';\\'';; /* ; */ SELECT `;` ; -- done"))
                .containsExactly("SELECT ';\\''|", "SELECT `;`|");
    }

    @Test
    void commentsNest() {
        assertThat(read("/* a /* b */ ; */ SELECT 1 /* /* */ ; */ + 2; USE d"))
                .containsExactly("SELECT 1 /* /* */ ; */ + 2|", "USE d|");
    }

    @Test
    void endsValuesAtTheirSemicolon() {
        assertThat(read("INSERT INTO values (format) VALUES ('a;'), (2); USE d"))
                .containsExactly("INSERT INTO values (format) VALUES|('a;'), (2)", "USE d|");
    }

    @Test
    void endsOtherDataAtAnEmptyLineOrALoneSemicolon() {
        assertThat(
                        read(
                                "INSERT INTO t FORMAT CSV\n1,'a;\n\nINSERT INTO t FORMAT TSV\n\t2\n;\nINSERT INTO t FORMAT CSV; USE d"))
                .containsExactly(
                        "INSERT INTO t FORMAT CSV|1,'a;\n",
                        "INSERT INTO t FORMAT TSV|\t2\n",
                        "INSERT INTO t FORMAT CSV|",
                        "USE d|");
    }

    @Test
    void givesASingleStatementAllTheDataThatFollows() {
        assertThat(single("INSERT INTO t FORMAT CSV\n1\n\n2", true)).endsWith("|1\n\n2");
        assertThat(single("INSERT INTO t FORMAT CSV;\n", true)).endsWith("|");
        assertThat(single("INSERT INTO t VALUES (1), ('cut o", false)).endsWith("|(1), ('cut o");
    }

    @Test
    void refusesASecondStatementWhereOneIsWanted() {
        assertThatThrownBy(() -> single("SELECT 1; SELECT 2", true))
                .hasMessageContaining("column 11");
    }

    @Test
    void countsLinesFromTheStartOfTheScript() {
        assertThatThrownBy(() -> read("SELECT 1;\n\n  SELECT )"))
                .hasMessageContaining("Line 3, column 10");
    }
}
