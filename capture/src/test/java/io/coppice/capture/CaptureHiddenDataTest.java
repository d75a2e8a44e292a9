package io.coppice.capture;

import static org.assertj.core.api.Assertions.assertThat;

import io.coppice.core.error.CoppiceException;
import io.coppice.testing.Postgres;
import io.coppice.testing.TestDatabase;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// Two captures differ only in rows, columns, tables or a past that one user may not read. That
/// user must get the same rows and errors from both.
class CaptureHiddenDataTest extends CaptureFixture {
    private static final List<String> READS =
            List.of(
                    "SELECT count(), sum(n) FROM @ WHERE ?",
                    "SELECT id, n FROM @ WHERE ? ORDER BY id, n",
                    "SELECT * FROM @ ORDER BY ALL",
                    "SELECT max(pay) FROM @",
                    "SELECT max(_not_held), max(_actor) FROM @",
                    "EXPLAIN SELECT id FROM @ WHERE ?");
    private static final List<String> TABLES =
            List.of(
                    "shop.staff",
                    "shop.staff FOR SYSTEM_TIME ALL",
                    "shop.staff FOR SYSTEM_TIME AS OF $",
                    "shop.staff FOR SYSTEM_TIME BETWEEN $ AND '2999-01-01'",
                    "shop.listed",
                    "shop.secrets");
    private static final List<String> FILTERS =
            List.of("1", "n > 4", "intDiv(9, n) > 1", "pay > 50", "throwIf(n = 0) = 0");
    private static final List<String> PROBES =
            List.of(
                    "SELECT id, change, changed_columns, new_n FROM changes(shop.staff, $) ORDER BY id, change",
                    "SELECT count() FROM changes(shop.secrets, $)",
                    "SELECT count(), sum(n) FROM shop.staff SETTINGS as_of = $",
                    "SELECT count() FROM undo_since('shop.staff', $)",
                    "SELECT new_row FROM shop._changes ORDER BY 1",
                    "SELECT count() FROM merge('shop', '.*')",
                    "SELECT name, rows_copied, rows_to_copy, values_not_held, columns_not_held FROM system.capture_tables ORDER BY name",
                    "SELECT name, total_rows FROM system.tables WHERE database = 'shop' ORDER BY name",
                    "SELECT table, sum(rows - deleted_rows) FROM system.parts GROUP BY table ORDER BY table",
                    "SELECT table, column, min, max FROM system.parts_columns ORDER BY ALL",
                    "CHECK CAPTURE shop");

    /// What the user may not read, beside the table `secrets`.
    private record Hidden(boolean rows, boolean pay, boolean past) {}

    private record World(TestDatabase coppice, String then) {
        String reply(String sql) {
            try {
                return coppice.rowsAs("ann", sql.replace("$", then)).toString();
            } catch (CoppiceException refusal) {
                return refusal.getMessage().replaceAll("column \\d+", "");
            }
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 4})
    void hiddenDataChangesNothing(int seed) {
        Hidden hidden = new Hidden((seed & 1) != 0, (seed & 2) != 0, (seed & 4) != 0);
        try (Postgres.Database otherSource = Postgres.shared().newDatabase();
                TestDatabase other =
                        new TestDatabase(directory.resolve("other"), CaptureFixture::engine)) {
            World first = fill(source, coppice, 0, hidden, seed);
            World second = fill(otherSource, other, 1, hidden, seed);
            Random random = new Random(seed);
            Stream.concat(
                            PROBES.stream(),
                            Stream.generate(() ->
                                            pick(READS, random)
                                                    .replace("@", pick(TABLES, random))
                                                    .replace("?", pick(FILTERS, random)))
                                    .limit(60))
                    .forEach(sql ->
                            assertThat(second.reply(sql))
                                    .as("%s under %s", sql, hidden)
                                    .isEqualTo(first.reply(sql)));
            assertThat(first.reply("SELECT count() > 5 FROM shop.staff")).isEqualTo("[1]");
        }
    }

    private static World fill(
            Postgres.Database source, TestDatabase coppice, int world, Hidden hidden, int seed) {
        int extra = hidden.rows ? world : 0;
        String pay = hidden.pay && world == 1 ? "'NaN'" : "id";
        source.run(
                "CREATE TABLE staff (id int PRIMARY KEY, team int, n int, pay numeric(9, 2))",
                "CREATE TABLE secrets AS SELECT generate_series(0, " + world + ") AS n",
                "CREATE VIEW listed AS SELECT * FROM staff",
                "INSERT INTO staff SELECT id, id % 2, 1 + id % 9 - id % 2 * "
                        + extra
                        + ", "
                        + pay
                        + " FROM generate_series(1, 60) id",
                "INSERT INTO staff SELECT id, 1, 0, 'NaN' FROM generate_series(101, "
                        + (100 + 20 * extra)
                        + ") id");
        coppice.capture(source.url(), "");
        String then = "'" + source.value("SELECT clock_timestamp()") + "'";
        Random random = new Random(seed);
        for (int step = 0; step < 6; step++) {
            source.run(
                    (step % 3 == 0 ? "DELETE FROM staff" : "UPDATE staff SET n = n + 1")
                            + " WHERE id % 11 = "
                            + random.nextInt(11),
                    "UPDATE staff SET n = 0 WHERE team = 1 AND " + extra + " = 1",
                    "INSERT INTO secrets VALUES (" + world + ")");
        }
        if (hidden.past && world == 1) {
            source.run(
                    "UPDATE staff SET n = -n",
                    "INSERT INTO staff VALUES (0, 0, 0, 0)",
                    "DELETE FROM staff WHERE id = 0",
                    "UPDATE staff SET n = -n");
        }
        coppice.sync();
        coppice.run(
                "CREATE USER ann",
                "GRANT SELECT"
                        + (hidden.pay ? "(id, team, n)" : "")
                        + (hidden.past ? "" : ", HISTORY")
                        + " ON shop.staff TO ann");
        if (hidden.rows) {
            coppice.run("CREATE ROW POLICY own ON shop.staff USING team = 0 TO ann");
        }
        return new World(coppice, then);
    }

    private static String pick(List<String> choices, Random random) {
        return choices.get(random.nextInt(choices.size()));
    }
}
