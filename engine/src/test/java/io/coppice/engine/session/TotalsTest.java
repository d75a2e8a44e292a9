package io.coppice.engine.session;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.coppice.engine.querylog.Outcome;
import io.coppice.engine.spi.Client;
import io.coppice.engine.spi.FileAccess;
import io.coppice.formats.output.OutputFormat;
import io.coppice.sql.parse.Script;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/// What follows a result's rows. The answers are a real ClickHouse's.
class TotalsTest {
    private static final String GROUPS =
            "SELECT number % 3 AS k, count() AS c FROM numbers(10) GROUP BY k WITH TOTALS ";

    @TempDir Path directory;

    private String answer(String sql) {
        return answer(sql, OutputFormat.TAB_SEPARATED);
    }

    private String answer(String sql, OutputFormat format) {
        ByteArrayOutputStream result = new ByteArrayOutputStream();
        try (Engine engine = Engine.open(directory)) {
            Outcome _ =
                    engine.newBriefSession(FileAccess.anywhere())
                            .execute(
                                    Request.of(Script.of(sql.getBytes(UTF_8)).next()),
                                    Client.of(InputStream.nullInputStream(), format, result));
        }
        return result.toString(UTF_8).replace('\t', ' ').replace('\n', '|');
    }

    @Test
    void totalsHaveTheGroupsThatPassHavingWhateverTheLimit() {
        assertThat(answer(GROUPS + "ORDER BY k DESC LIMIT 1")).isEqualTo("2 3||0 10|");
        assertThat(answer(GROUPS + "HAVING c = 3 ORDER BY k")).isEqualTo("1 3|2 3||0 6|");
        assertThat(answer("SELECT count() FROM numbers(0) WITH TOTALS")).isEqualTo("0||0|");
    }

    @Test
    void totalsPassThroughQueriesThatGroupNothing() {
        assertThat(answer("SELECT k + 1, c FROM (" + GROUPS + ") ORDER BY k LIMIT 1"))
                .isEqualTo("1 4||1 10|");
        assertThat(
                        answer(
                                "SELECT * FROM ("
                                        + GROUPS
                                        + ") a JOIN (SELECT number AS k, toString(number) AS s FROM numbers(1)) b USING k"))
                .isEqualTo("0 4 0||0 10 |");
        assertThat(answer("SELECT count() FROM (" + GROUPS + ")")).isEqualTo("3|");
    }

    @Test
    void settingsAddExtremesAndTheGroupsThatHavingDrops() {
        assertThat(answer(GROUPS + "HAVING k = 1 SETTINGS totals_mode = 'before_having'"))
                .isEqualTo("1 3||0 10|");
        assertThat(answer("SELECT number FROM numbers(3) SETTINGS extremes = 1"))
                .isEqualTo("0|1|2||0|2|");
    }

    @Test
    void jsonHasThemBesideTheData() {
        assertThat(answer(GROUPS + "ORDER BY k LIMIT 1", OutputFormat.named("JSONCompact")))
                .contains("[0, 4]| ],|| \"totals\": [0, 10],|| \"rows\": 1");
    }
}
