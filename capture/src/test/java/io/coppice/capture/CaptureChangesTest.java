package io.coppice.capture;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;

/// Who began and ended a version, `changes()`, and the setting `as_of`.
class CaptureChangesTest extends CaptureFixture {
    /// Runs statements as one transaction of an actor, and gives its id.
    private String as(String actor, String statements) {
        source.run(
                "BEGIN",
                "SELECT pg_logical_emit_message(true, 'coppice.actor', '{\"user\": \""
                        + actor
                        + "\", \"reason\": \"for "
                        + actor
                        + "\"}')",
                statements);
        String xid = source.value("SELECT pg_current_xact_id()");
        source.run("COMMIT");
        return xid;
    }

    private List<String> changes(String columns, String table, String span) {
        return coppice.rows("SELECT " + columns + " FROM changes(" + table + ", " + span + ")");
    }

    @Test
    void aRowHasItsNetChangeAndWhoMadeItLast() {
        source.run(CUSTOMERS, "INSERT INTO customers VALUES (3, 'Cy'), (4, 'Di'), (5, NULL)");
        coppice.capture(source.url(), "");
        String from = now();
        String ann =
                as(
                        "ann",
                        "UPDATE customers SET name = 'x' WHERE id < 4; INSERT INTO customers VALUES (6, 'Fay'), (7, 'Gil')");
        String middle = now();
        String bob =
                as(
                        "bob",
                        "UPDATE customers SET name = 'Ada' WHERE id = 1; DELETE FROM customers WHERE id IN (2, 7); UPDATE customers SET id = 8 WHERE id = 4");
        coppice.sync();
        assertThat(
                        coppice.rows(
                                "SELECT name, _xid, _ended_xid, _ended_actor, _ended_reason FROM shop.customers FOR SYSTEM_TIME ALL WHERE id = 1 ORDER BY _valid_from"))
                .containsExactly(
                        "Ada|\\N|" + ann + "|ann|for ann",
                        "x|" + ann + "|" + bob + "|bob|for bob",
                        "Ada|" + bob + "|\\N|\\N|\\N");
        String columns = "id, change, changed_columns, old_name, new_name, actor, xid";
        for (String span : List.of(from, from + ", " + now(), from + ", '2999-01-01'")) {
            assertThat(changes(columns, "shop.customers", span))
                    .containsExactlyInAnyOrder(
                            "2|delete|[]|Bo|\\N|bob|" + bob,
                            "3|update|['name']|Cy|x|ann|" + ann,
                            "4|delete|[]|Di|\\N|bob|" + bob,
                            "6|insert|[]|\\N|Fay|ann|" + ann,
                            "8|insert|[]|\\N|Di|bob|" + bob);
        }
        assertThat(changes("id", "'shop.customers'", from + ", " + middle))
                .containsExactlyInAnyOrder("1", "2", "3", "6", "7");
        String before = now();
        String cy = as("cy", "TRUNCATE customers");
        coppice.sync();
        assertThat(changes("DISTINCT change, reason, xid", "shop.customers", before))
                .containsExactly("delete|for cy|" + cy);
        coppice.assertRefuses(
                "SELECT * FROM changes(shop.customers, '2001-01-01')", "history begins");
        coppice.assertRefuses(
                "SELECT * FROM changes(shop.customers, " + middle + ", " + from + ")",
                "before it begins");
        coppice.assertRefuses("SELECT * FROM changes(shop._changes, " + from + ")", "no history");
        coppice.beginSessionsWith("SET dialect = 'postgresql'");
        assertThat(
                        coppice.rows(
                                "SELECT c.id, old_name || new_name FROM changes('shop.customers', "
                                        + from
                                        + "::timestamptz, "
                                        + middle
                                        + ") c WHERE 'name' = ANY (changed_columns) ORDER BY 1"))
                .containsExactly("1|Adax", "2|Box", "3|Cyx");
    }

    @Test
    void valuesAreComparedExactly() {
        String columns =
                "f float8, n numeric, d numeric(5, 1), j json, b jsonb, a int[], i interval, c char(3), t timestamptz, g float4[], u timestamp[], y date";
        source.run(
                "CREATE TABLE t (id int PRIMARY KEY, " + columns + ")",
                "INSERT INTO t SELECT g, 'NaN', 1.0, 'NaN', '{\"a\": 1}', '1.0', '{{1},{2}}', '1 day', 'a', '2025-10-26 00:30+00', '{NaN,0}', '{NULL,infinity}', '12000-01-01' FROM generate_series(0, 12) g",
                "CREATE TABLE bag AS SELECT f, n, d, j, b, a, i, c, t, g, u, y FROM t",
                "INSERT INTO bag DEFAULT VALUES; INSERT INTO bag DEFAULT VALUES");
        coppice.capture(source.url(), "");
        String from = now();
        source.run("UPDATE t SET id = id", "UPDATE bag SET f = f");
        List<String> edits =
                List.of(
                        "f = NULL",
                        "n = 1.00",
                        "d = NULL",
                        "j = '{\"a\":1}'",
                        "b = '1.00'",
                        "a = '{{1},{3}}'",
                        "i = '24 hours'",
                        "c = 'A'",
                        "t = '2025-10-26 01:30+00'",
                        "g = '{NaN,-0}'",
                        "u = '{NULL,12000-01-01}'",
                        "y = '13000-01-01'");
        for (int i = 0; i < edits.size(); i++) {
            source.run("UPDATE t SET " + edits.get(i) + " WHERE id = " + i);
        }
        source.run(
                "DELETE FROM bag WHERE c IS NOT NULL",
                "INSERT INTO bag SELECT f, n, d, j, b, a, i, c, t, g, u, y FROM t");
        change("DELETE FROM bag WHERE ctid = (SELECT min(ctid) FROM bag WHERE c IS NULL)");
        for (String dialect : List.of("clickhouse", "postgresql")) {
            coppice.beginSessionsWith(
                    "SET session_timezone = 'Europe/Berlin'", "SET dialect = '" + dialect + "'");
            assertThat(
                            coppice.rows(
                                    "SELECT changed_columns[1] FROM changes(shop.t, "
                                            + from
                                            + ") ORDER BY id"))
                    .isEqualTo(edits.stream().map(edit -> edit.substring(0, 1)).toList());
            assertThat(
                            coppice.rows(
                                    "SELECT change, count(*) FROM changes(shop.bag, "
                                            + from
                                            + ") GROUP BY change ORDER BY change"))
                    .containsExactly("delete|13", "insert|12");
        }
        assertThat(changes("old_d", "shop.t", from)).containsOnly("NaN");
    }

    @Test
    void theColumnsAreThoseOfTheSpansEnd() {
        source.run(CUSTOMERS);
        coppice.capture(source.url(), "");
        String from = now();
        source.run(
                "UPDATE customers SET name = 'x'", "UPDATE customers SET name = 'Bo' WHERE id = 2");
        String early = now();
        change(
                "ALTER TABLE customers ADD change int DEFAULT 5, DROP is_active",
                "ALTER TABLE customers RENAME id TO xid");
        change("ALTER TABLE customers ALTER xid TYPE bigint");
        assertThat(changes("* EXCEPT (changed_at, xid)", "shop.customers", from + ", " + early))
                .containsExactly("1|update|['name']|1|1|Ada|x|true|true|\\N|\\N");
        assertThat(changes("* EXCEPT (changed_at, _xid)", "shop.customers", from))
                .containsExactly("1|update|['name']|1|1|Ada|x|5|5|\\N|\\N");
    }

    @Test
    void aShortSpanReadsFewRows() {
        source.run(
                "CREATE TABLE big AS SELECT g AS id, 0 AS v FROM generate_series(1, 100000) g; ALTER TABLE big ADD PRIMARY KEY (id)");
        coppice.capture(source.url(), "");
        change("UPDATE big SET v = 1 WHERE id <= 30000");
        String from = now();
        change("UPDATE big SET v = 2 WHERE id = 77777");
        assertThat(
                        coppice.rows(
                                "SELECT id, old_v, new_v FROM changes(shop.big, "
                                        + from
                                        + ") SETTINGS max_rows_to_read = 20000"))
                .containsExactly("77777|0|2");
    }

    @Test
    void aSessionCanStandAtAPastTime() {
        source.run(CUSTOMERS, "CREATE VIEW names AS SELECT name FROM customers");
        coppice.capture(source.url(), "");
        String then = now();
        change("UPDATE customers SET name = 'x'");
        coppice.run(
                "CREATE VIEW v AS SELECT a.name FROM shop.customers a JOIN shop.customers b USING (name) WHERE a.id IN (SELECT id FROM shop.customers WHERE name = 'Bo')",
                "CREATE TABLE plain (id Int64) ENGINE = MergeTree ORDER BY id",
                "CREATE DICTIONARY d (id Int64) PRIMARY KEY id SOURCE(CLICKHOUSE(TABLE 'plain')) LAYOUT(HASHED()) LIFETIME(0)");
        assertThat(coppice.rows("SELECT * FROM v SETTINGS as_of = " + then)).containsExactly("Bo");
        coppice.run(
                "CREATE TABLE today CLONE shop.customers",
                "CREATE TABLE earlier CLONE shop.customers AT(TIMESTAMP => " + then + ")");
        assertThat(coppice.rows("SELECT name FROM today")).containsExactly("x", "x");
        assertThat(coppice.rows("SELECT name FROM earlier ORDER BY id"))
                .containsExactly("Ada", "Bo");
        coppice.assertRefuses("SELECT _valid_to FROM today", "_valid_to");
        coppice.assertRefuses("SET as_of = 'teatime'", "takes a date or a time");
        for (String dialect : List.of("postgresql", "clickhouse")) {
            coppice.beginSessionsWith("SET as_of = " + then, "SET dialect = '" + dialect + "'");
            assertThat(coppice.rows("SELECT * FROM v")).containsExactly("Bo");
            assertThat(coppice.rows("SELECT * FROM shop.names ORDER BY 1"))
                    .containsExactly("Ada", "Bo");
            assertThat(
                            coppice.rows(
                                    "SELECT count(*) FROM shop.customers FOR SYSTEM_TIME ALL WHERE _valid_from > now() AND name = 'x'"))
                    .containsExactly("2");
            assertThat(coppice.rows("SELECT name FROM system.tables WHERE name = 'plain'"))
                    .hasSize(1);
            assertThat(changes("*", "shop.customers", then)).isEmpty();
            if (dialect.equals("postgresql")) {
                assertThat(coppice.rows("SELECT name FROM shop.customers GROUP BY id ORDER BY id"))
                        .containsExactly("Ada", "Bo");
            }
            coppice.assertRefuses("SELECT * FROM plain", "keeps no history", "as_of");
            coppice.assertRefuses("SELECT * FROM d", "keeps no history");
            coppice.assertRefuses("INSERT INTO plain VALUES (1)", "the past cannot be changed");
        }
        coppice.assertRefuses("SELECT dictHas('d', 1)", "keeps no history");
    }

    @Test
    void thePastGivesNoRightThatThePresentLacks() {
        source.run(
                CUSTOMERS,
                "CREATE TABLE allowed (id int PRIMARY KEY); INSERT INTO allowed VALUES (1), (2)");
        coppice.capture(source.url(), "");
        String then = now();
        change("UPDATE customers SET name = name || '2'", "DELETE FROM allowed WHERE id = 2");
        String changes = "SELECT old_name FROM changes(shop.customers, " + then + ")";
        String past = "SELECT name FROM shop.customers SETTINGS as_of = " + then;
        String viewed = "SELECT * FROM default.v SETTINGS as_of = " + then;
        coppice.run(
                "CREATE USER ann",
                "CREATE VIEW v SQL SECURITY DEFINER AS SELECT name FROM shop.customers",
                "GRANT SELECT ON default.v TO ann",
                "GRANT SELECT ON shop.customers TO ann",
                "REVOKE HISTORY ON *.* FROM ann");
        for (String sql : List.of(changes, past, viewed)) {
            assertThatThrownBy(() -> coppice.rowsAs("ann", sql)).hasMessageContaining("HISTORY");
        }
        coppice.run(
                "REVOKE ALL ON shop.* FROM ann",
                "GRANT SELECT(name), HISTORY ON shop.customers TO ann");
        assertThatThrownBy(() -> coppice.rowsAs("ann", changes)).hasMessageContaining("SELECT");
        assertThat(coppice.rowsAs("ann", past)).containsExactlyInAnyOrder("Ada", "Bo");
        coppice.run(
                "GRANT SELECT ON shop.customers TO ann",
                "CREATE ROW POLICY p ON shop.customers USING id IN (SELECT id FROM shop.allowed) AND now64(6) > "
                        + now()
                        + " TO ann");
        assertThat(coppice.rowsAs("ann", changes)).containsExactly("Ada");
        assertThat(coppice.rowsAs("ann", past)).containsExactly("Ada");
    }
}
