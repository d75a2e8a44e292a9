package io.coppice.capture;

import static org.assertj.core.api.Assertions.assertThat;

import io.coppice.testing.Postgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// The changes that break change capture, from `scenario.sql`.
class CaptureScenarioTest extends CaptureFixture {
    private static final String WIDE =
            "id, i2, i8, vc, ch, tm, ttz, iv, u, e, ip, bits, cash, r, dom, nu";

    private record Moment(String time, String table, List<String> rows) {}

    @ParameterizedTest
    @CsvSource({"test_decoding, false", "test_decoding, true", "pgoutput, true", "wal2json, true"})
    void followsEveryCaseAndKnowsEveryPastState(String plugin, boolean lagging) throws IOException {
        coppice.capture(source.url(), "SETTINGS actor_prefix = 'audit', plugin = '" + plugin + "'");
        if (lagging) {
            coppice.run("ALTER CAPTURE shop PAUSE");
        }
        List<Moment> moments = play();
        coppice.run("ALTER CAPTURE shop RESUME");
        coppice.sync();

        assertThat(moments).hasSizeGreaterThan(100);
        for (Moment moment : moments) {
            assertThat(
                            coppice.rows(
                                    "SELECT "
                                            + columns(moment.table)
                                            + " FROM shop."
                                            + moment.table
                                            + " FOR SYSTEM_TIME AS OF "
                                            + moment.time))
                    .as("%s at %s", moment.table, moment.time)
                    .containsExactlyInAnyOrderElementsOf(moment.rows);
        }
        assertEveryTableEqualsTheSources();
        assertThat(
                        coppice.rows(
                                "SELECT province, _valid_to IS NULL FROM shop.customers FOR SYSTEM_TIME ALL WHERE id = 1 ORDER BY _valid_from"))
                .containsExactly("PO|0", "FI|1");
        assertThat(
                        coppice.rows(
                                "SELECT is_active, _actor, _reason FROM shop.customers FOR SYSTEM_TIME ALL WHERE id = 2 ORDER BY _valid_from"))
                .containsExactly("true|\\N|\\N", "false|clerk-7|unpaid invoice", "false|\\N|\\N");
        assertThat(
                        coppice.value(
                                "SELECT count() FROM shop.customers FOR SYSTEM_TIME ALL WHERE id = 104"))
                .isEqualTo("0");
        assertThat(
                        coppice.rows(
                                "SELECT kind, count() FROM shop._changes WHERE kind != 'snapshot' GROUP BY kind ORDER BY kind"))
                .containsExactly("delete|7", "insert|49", "truncate|4", "update|20");
        if (!plugin.equals("wal2json")) {
            assertWideValuesAreExactOrReported();
            coppice.assertEqualsSource();
        }
    }

    @Test
    void endsEqualWithoutTheEventTrigger() throws IOException {
        coppice.capture(source.url(), "SETTINGS event_trigger = 0");
        play();
        coppice.sync();
        assertEveryTableEqualsTheSources();
        coppice.assertEqualsSource();
    }

    /// Runs cases 1 to 9 a statement at a time, noting all tables after each transaction, and then
    /// the rest.
    private List<Moment> play() throws IOException {
        String script = Files.readString(Path.of("src/test/resources/scenario.sql"));
        int split = script.indexOf("-- 10. ");
        List<Moment> moments = new ArrayList<>();
        boolean inTransaction = false;
        for (String statement :
                script.substring(0, split)
                        .replaceAll("(?m)(^|  )-- .*|^\\\\set.*", "")
                        .strip()
                        .split(";\\s*", -1)) {
            source.run(statement);
            inTransaction =
                    statement.equals("BEGIN")
                            || (inTransaction && !statement.matches("COMMIT|ROLLBACK"));
            if (!inTransaction) {
                String time = now();
                source.rows("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
                        .forEach(table -> moments.add(new Moment(time, table, contents(table))));
            }
        }
        Path rest = Files.writeString(directory.resolve("rest.sql"), script.substring(split));
        Postgres.run(source.program("psql", "-Xq", "-v", "ON_ERROR_STOP=1", "-f", rest.toString()));
        return moments;
    }

    private static String columns(String table) {
        // wal2json loses the NaN and the infinity in nu.
        return table.equals("wide") ? WIDE.replace(", nu", "") : "*";
    }

    private List<String> contents(String table) {
        return source.rows(
                "SELECT "
                        + switch (table) {
                            case "customers" -> "id, name, province, is_active::text";

                            case "evolved" -> "id, label, trim_scale(price), note, tier, seq, late";
                            default -> columns(table);
                        }
                        + " FROM "
                        + table);
    }

    private void assertEveryTableEqualsTheSources() {
        List<String> tables =
                source.rows(
                        "SELECT relname FROM pg_class WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'p') AND NOT relispartition");
        assertThat(tables).hasSize(13);
        for (String table : tables) {
            assertThat(coppice.rows("SELECT " + columns(table) + " FROM shop." + table))
                    .as(table)
                    .containsExactlyInAnyOrderElementsOf(contents(table));
        }
        assertThat(coppice.rows("SELECT * FROM shop.\"Sales.EU.customers\""))
                .containsExactly("1|not One");
        assertThat(coppice.rows("SELECT * FROM shop.`Sales.EU.Order \"Items\"`"))
                .containsExactly("1|2|from|9.99|42");
    }

    private void assertWideValuesAreExactOrReported() {
        assertThat(coppice.rows("SELECT " + WIDE + " FROM shop.wide ORDER BY id"))
                .isEqualTo(source.rows("SELECT " + WIDE + " FROM wide ORDER BY id"));
        assertThat(
                        coppice.rows(
                                "SELECT lower(hex(t)), lower(hex(bin)), j, jb FROM shop.wide ORDER BY id"))
                .isEqualTo(
                        source.rows(
                                "SELECT encode(convert_to(t, 'UTF8'), 'hex'), encode(bin, 'hex'), j, jb FROM wide ORDER BY id"));
        assertThat(coppice.rows("SELECT b, f4, f8, n, d, ts, tstz, ai FROM shop.wide ORDER BY id"))
                .containsExactly(
                        "true|1.5|0.1|12.3|2019-01-09|2019-01-09 10:00:00.123456|2019-01-09 09:00:00.000000|[1,2,3]",
                        "\\N|inf|1.7976931348623157e308|9999999999.99|infinity|\\N|infinity|\\N",
                        "false|-0|-inf|\\N|-0043-03-15|-infinity|+0000-01-01 00:00:00.000000|\\N",
                        "\\N|nan|5e-324|\\N|1582-10-10|1969-12-31 23:59:59.999999|1889-12-31 23:10:04.000000|\\N",
                        "\\N|\\N|\\N|\\N|\\N|\\N|\\N|\\N");
        assertThat(
                        coppice.value(
                                "SELECT length(atx), atx[1], atx[2], atx[3], atx[4], atx[5] FROM shop.wide WHERE id = 2"))
                .isEqualTo("7|a,b|\\N|NULL||q\"q");
        assertThat(coppice.rows("SELECT _not_held FROM shop.wide ORDER BY id"))
                .containsExactly(
                        "\\N",
                        "{\"ts\":\"294276-12-31 23:59:59.999999\",\"ai\":\"{{1,2},{3,NULL}}\"}",
                        "{\"ai\":\"[0:1]={7,8}\"}",
                        "{\"n\":\"NaN\"}",
                        "\\N");
        assertThat(tableState("wide", "values_not_held")).isEqualTo("5");
        assertThat(
                        coppice.value(
                                "SELECT jb -> 'a' ->> 0, JSONExtractInt(jb, 'b') FROM shop.wide WHERE id = 1"))
                .isEqualTo("1|1");
    }
}
