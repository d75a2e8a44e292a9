package io.coppice.capture;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coppice.testing.TestDatabase;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RollupTest extends CaptureFixture {
    private static final String TOTALS =
            "SELECT region, count(*) AS n, sum(amount) AS total FROM shop.sales GROUP BY region";

    @BeforeEach
    void capture() {
        source.run(
                "CREATE TABLE sales (id int PRIMARY KEY, region text, amount int, note text, size numeric)",
                "INSERT INTO sales VALUES (1, 'north', 10, 'x', 1.0), (2, 'north', 5, 'y', 1.00), (3, 'south', 2, 'z', 2)");
        coppice.capture(source.url(), "");
        coppice.beginSessionsWith("SET dialect = 'postgresql'");
    }

    private String status(String view, String columns) {
        return coppice.value(
                "SELECT " + columns + " FROM system.rollups WHERE name = '" + view + "'");
    }

    private void awaitFresh(String view) {
        TestDatabase.await(() -> {
            change("UPDATE sales SET id = id");
            return status(view, "state").equals("fresh");
        });
    }

    @Test
    void followsChangesWithoutReadingTheTableAgain() {
        coppice.run(
                "CREATE MATERIALIZED VIEW totals (place, n, total) AS "
                        + TOTALS
                        + " ORDER BY 3 DESC WITH DATA",
                "CREATE MATERIALIZED VIEW best AS " + TOTALS + " ORDER BY total DESC LIMIT 1",
                "CREATE MATERIALIZED VIEW whole AS SELECT count(*), sum(amount), max(note) FROM shop.sales",
                "CREATE MATERIALIZED VIEW sizes AS SELECT size, count(*) FROM shop.sales GROUP BY size");
        change(
                "DELETE FROM sales WHERE id IN (1, 3)",
                "INSERT INTO sales VALUES (4, NULL, NULL)",
                "INSERT INTO sales VALUES (5, 'west', 70)");

        assertThat(coppice.rows("SELECT place, n, total FROM totals ORDER BY 1"))
                .containsExactly("north|1|5", "west|1|70", "\\N|1|\\N");
        assertThat(coppice.rows("SELECT n FROM totals WHERE place = 'west'")).containsExactly("1");
        assertThat(coppice.rows("SELECT * FROM best WHERE n = 1")).containsExactly("\\N|1|\\N");
        assertThat(coppice.rows("SELECT * FROM sizes"))
                .containsExactlyInAnyOrder("1.00|1", "\\N|2");
        change("DELETE FROM sales");
        assertThat(coppice.rows("SELECT * FROM whole")).containsExactly("0|\\N|\\N");
        assertThat(
                        coppice.rows(
                                "SELECT DISTINCT mode, capture, state, full_refreshes FROM system.rollups"))
                .containsExactly("incremental|shop|fresh|1");
        assertThat(coppice.rows("SELECT name FROM system.tables WHERE engine = 'MaterializedView'"))
                .contains("totals");
        coppice.assertRefuses("INSERT INTO totals VALUES ('a', 1, 1)", "is a view");
        coppice.run("DROP MATERIALIZED VIEW totals");
        change("INSERT INTO sales VALUES (1, 'north', 1)");
        assertThat(coppice.rows("SELECT * FROM whole")).containsExactly("1|1|\\N");
    }

    @Test
    void selectsColumnsThatAPrimaryKeyDetermines() {
        String query =
                "SELECT a.id, a.note, a.size, count(*) FROM shop.sales a JOIN shop.sales b ON a.region = b.region GROUP BY a.id";
        coppice.run("CREATE MATERIALIZED VIEW peers AS " + query);
        change("UPDATE sales SET note = 'new' WHERE id = 1", "UPDATE sales SET region = 'north'");
        assertThat(coppice.rows("SELECT * FROM peers"))
                .containsExactlyInAnyOrder("1|new|1.0|3", "2|y|1.00|3", "3|z|2|3");
        assertThat(status("peers", "mode, state, full_refreshes")).isEqualTo("incremental|fresh|1");
        assertThat(coppice.rows("EXPLAIN ANALYZE SELECT * FROM peers WHERE id = 1"))
                .anyMatch(line -> line.contains("stored groups"));
    }

    @Test
    void sumsNumericsAtTheScaleOfThoseThatAreLeft() {
        String query = "SELECT region, sum(size), avg(size) FROM shop.sales GROUP BY region";
        coppice.run("CREATE MATERIALIZED VIEW sizes AS " + query);
        for (String statement :
                List.of(
                        "DELETE FROM sales WHERE id = 2",
                        "INSERT INTO sales (id, region, size) VALUES (4, 'north', 'NaN'), (5, 'south', 0.125)",
                        "UPDATE sales SET size = 'Infinity' WHERE id = 4",
                        "DELETE FROM sales WHERE id > 3",
                        "UPDATE sales SET size = NULL WHERE id = 1")) {
            change(statement);
            assertThat(coppice.rows("SELECT * FROM sizes"))
                    .as(statement)
                    .containsExactlyInAnyOrderElementsOf(coppice.rows(query));
            assertThat(status("sizes", "state, full_refreshes")).isEqualTo("fresh|1");
        }
    }

    @Test
    void takesClickHousesSpellingAndSaysWhatItDoes() {
        coppice.beginSessionsWith();
        assertThat(
                        coppice.value(
                                "CREATE MATERIALIZED VIEW totals ENGINE = SummingMergeTree ORDER BY region POPULATE AS "
                                        + TOTALS))
                .contains("is incremental");
        assertThat(
                        coppice.value(
                                "CREATE MATERIALIZED VIEW kinds AS SELECT uniq(region) FROM shop.sales"))
                .contains("REFRESH AFTER 1 MINUTE", "because it has an aggregate other than");
        change("UPDATE sales SET region = 'north'");
        assertThat(coppice.rows("SELECT * FROM totals")).containsExactly("north|3|17");

        String text = coppice.value("SHOW CREATE VIEW totals").replace("\\n", " ");
        coppice.run("DROP VIEW totals", text);
        assertThat(status("totals", "mode, state")).isEqualTo("incremental|fresh");
        coppice.assertRefuses(
                "CREATE MATERIALIZED VIEW v ENGINE = ReplacingMergeTree ORDER BY id AS SELECT id FROM shop.sales",
                "equals its query");
        coppice.run("CREATE TABLE copy (id Int32) ORDER BY id");
        coppice.assertRefuses(
                "CREATE MATERIALIZED VIEW v TO copy AS SELECT id FROM shop.sales", "Leave out TO");
    }

    @Test
    void refreshesAnythingElseOnASchedule() {
        coppice.run("CREATE TABLE plain (id int)");
        Map.of(
                        "SELECT a.id FROM shop.sales a LEFT JOIN shop.sales b ON a.id = b.amount",
                                "outer join",
                        "SELECT rank() OVER (ORDER BY amount) FROM shop.sales", "window",
                        "SELECT count(DISTINCT region) FROM shop.sales", "DISTINCT",
                        "SELECT id FROM shop.sales WHERE amount > (SELECT avg(amount) FROM shop.sales)",
                                "subquery",
                        "SELECT id FROM shop.sales WHERE _valid_from > now() - interval '1 day'",
                                "time",
                        "SELECT id FROM shop.sales WHERE current_date - amount > '2020-01-01'",
                                "time",
                        "SELECT id FROM shop.sales WHERE random() < 2", "random",
                        "SELECT string_agg(note, ',' ORDER BY id) FROM shop.sales",
                                "aggregate other than",
                        "SELECT amount FROM shop.sales JOIN plain USING (id)", "no captured table",
                        "SELECT id FROM plain", "no captured table")
                .forEach((query, reason) -> {
                    coppice.run("CREATE MATERIALIZED VIEW v AS " + query);
                    assertThat(status("v", "mode, state, reason"))
                            .as(query)
                            .startsWith("scheduled|fresh|")
                            .contains(reason);
                    assertThat(coppice.rows("SELECT * FROM v"))
                            .containsExactlyInAnyOrderElementsOf(coppice.rows(query));
                    coppice.run("DROP MATERIALIZED VIEW v");
                });

        coppice.run(
                "CREATE MATERIALIZED VIEW v AS SELECT count(DISTINCT 100 / amount) FROM shop.sales");
        change("DELETE FROM sales WHERE id = 1");
        assertThat(coppice.value("SELECT * FROM v")).isEqualTo("3");
        coppice.run("REFRESH MATERIALIZED VIEW CONCURRENTLY v");
        assertThat(coppice.value("SELECT * FROM v")).isEqualTo("2");

        change("UPDATE sales SET amount = 0");
        coppice.assertRefuses("SYSTEM REFRESH VIEW v", "zero");
        coppice.assertRefuses("SELECT * FROM v", "default.v", "zero");
        assertThat(status("v", "state, last_error")).startsWith("failed").contains("zero");
        change("UPDATE sales SET amount = 1");
        coppice.run("ALTER TABLE v MODIFY REFRESH EVERY 1 SECOND");
        TestDatabase.await(() -> status("v", "state").equals("fresh"));
        assertThat(coppice.value("SELECT * FROM v")).isEqualTo("1");
    }

    @Test
    void refusesWithTheCauseAndRecovers() {
        coppice.run(
                "CREATE MATERIALIZED VIEW shares AS SELECT sum(100 / amount), min(note) FROM shop.sales",
                "CREATE MATERIALIZED VIEW totals AS " + TOTALS);
        change("INSERT INTO sales VALUES (4, 'south', 0)");
        coppice.assertRefuses("SELECT * FROM shares", "default.shares", "zero");
        assertThat(status("shares", "state, last_error")).startsWith("failed").contains("zero");
        assertThat(coppice.rows("SELECT * FROM totals")).contains("south|2|2");

        change("UPDATE sales SET amount = 50 WHERE id = 4");
        assertThat(coppice.value("SELECT * FROM shares")).isEqualTo("82|x");
        awaitFresh("shares");

        change("ALTER TABLE sales RENAME note TO remark");
        coppice.assertRefuses("SELECT * FROM shares", "default.shares", "note");
        assertThat(coppice.rows("SELECT name FROM system.columns WHERE \"table\" = 'totals'"))
                .containsExactly("region", "n", "total");
        change("ALTER TABLE sales ADD note int DEFAULT 7");
        assertThat(coppice.value("SELECT * FROM shares")).isEqualTo("82|7");
        assertThat(status("shares", "state")).isEqualTo("fresh");
        assertThat(status("totals", "state, full_refreshes")).isEqualTo("fresh|1");
    }

    @Test
    void survivesANewCopyABackupAndTheEndOfItsCapture() {
        coppice.run(
                "CREATE MATERIALIZED VIEW shop.totals AS " + TOTALS, "ALTER CAPTURE shop PAUSE");
        source.run("DELETE FROM sales WHERE id = 1");
        coppice.run("ALTER CAPTURE shop RESUME", "ALTER CAPTURE shop RESYNC");
        coppice.sync();
        assertThat(coppice.rows("SELECT * FROM shop.totals"))
                .containsExactlyInAnyOrder("north|1|5", "south|1|2");
        assertThat(status("totals", "state")).isEqualTo("fresh");

        String place = "File('" + directory.resolve("backup") + "')";
        coppice.run("BACKUP DATABASE shop TO " + place, "DROP CAPTURE shop");
        assertThat(status("totals", "state")).isEqualTo("fresh");
        coppice.run("DROP DATABASE shop", "RESTORE DATABASE shop FROM " + place);
        assertThat(coppice.rows("SELECT * FROM shop.totals"))
                .containsExactlyInAnyOrder("north|1|5", "south|1|2");
        coppice.run("REFRESH MATERIALIZED VIEW shop.totals");
        assertThat(status("totals", "state")).isEqualTo("fresh");
    }

    @Test
    void showsThePastOfASession() {
        coppice.run("CREATE MATERIALIZED VIEW totals AS " + TOTALS);
        String before = now();
        change("DELETE FROM sales WHERE region = 'north'");
        coppice.beginSessionsWith("SET as_of = " + before);
        assertThat(coppice.rows("SELECT * FROM totals"))
                .containsExactlyInAnyOrder("north|2|15", "south|1|2");
    }

    @Test
    void keepsNothingThatWasErased() throws IOException {
        change(
                "UPDATE sales SET note = 'qzxwvkjq' WHERE id = 1",
                "UPDATE sales SET region = 'jxqzkwvp' WHERE id = 2");
        coppice.run(
                "CREATE MATERIALIZED VIEW notes AS SELECT note FROM shop.sales",
                "CREATE MATERIALIZED VIEW regions AS SELECT region, rank() OVER (ORDER BY id) FROM shop.sales");
        change("DELETE FROM sales WHERE id = 1");
        coppice.run(
                "ALTER CAPTURE shop ERASE FROM sales WHERE id = 1",
                "ALTER CAPTURE shop ADD TABLE sales EXCEPT (region)");
        coppice.sync();

        assertThat(coppice.rows("SELECT * FROM notes")).containsExactlyInAnyOrder("y", "z");
        coppice.assertRefuses("SELECT * FROM regions", "region");
        coppice.restart();
        try (Stream<Path> files = Files.walk(coppice.directory)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                assertThat(new String(Files.readAllBytes(file), StandardCharsets.ISO_8859_1))
                        .as("%s", file)
                        .doesNotContain("qzxwvkjq", "jxqzkwvp");
            }
        }
    }

    @Test
    void runsWithItsDefinersRights() {
        coppice.beginSessionsWith();
        coppice.run(
                "CREATE DATABASE reports",
                "CREATE USER ann IDENTIFIED BY 'a long secret'",
                "CREATE USER bo IDENTIFIED BY 'a long secret'",
                "GRANT ADMIN ON reports.* TO ann",
                "GRANT SELECT ON reports.* TO bo");
        String create =
                "CREATE MATERIALIZED VIEW reports.shares AS SELECT sum(intDiv(100, amount)) FROM shop.sales";
        assertThatThrownBy(() -> coppice.rowsAs("ann", create)).hasMessageContaining("shop");
        coppice.run("GRANT SELECT ON shop.* TO ann");
        assertThat(coppice.rowsAs("ann", create).getFirst())
                .contains("lacks the right ADMIN on shop");
        coppice.run("DROP VIEW reports.shares", "GRANT ADMIN ON shop.* TO ann");
        assertThat(coppice.rowsAs("ann", create).getFirst()).contains("is incremental");
        assertThat(coppice.rowsAs("bo", "SELECT * FROM reports.shares")).containsExactly("80");

        change("UPDATE sales SET amount = 0 WHERE id = 3");
        assertThatThrownBy(() -> coppice.rowsAs("bo", "SELECT * FROM reports.shares"))
                .hasMessageContaining("only an administrator")
                .hasMessageNotContaining("zero");
        assertThat(coppice.rowsAs("bo", "SELECT last_error FROM system.rollups").getFirst())
                .doesNotContain("zero");
        change("UPDATE sales SET amount = 2 WHERE id = 3");

        coppice.run("CREATE ROW POLICY southern ON shop.sales USING region = 'south' TO ann");
        assertThat(coppice.rowsAs("bo", "SELECT * FROM reports.shares")).containsExactly("50");
        coppice.run("DROP ROW POLICY southern ON shop.sales", "REVOKE ALL ON shop.* FROM ann");
        assertThatThrownBy(() -> coppice.rowsAs("bo", "SELECT * FROM reports.shares"))
                .hasMessageContaining("shop");
    }
}
