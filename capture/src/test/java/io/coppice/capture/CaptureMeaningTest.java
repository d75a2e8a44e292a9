package io.coppice.capture;

import static org.assertj.core.api.Assertions.assertThat;

import io.coppice.testing.Postgres;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// In PostgreSQL's dialect, a query of a capture means what it does on the source.
class CaptureMeaningTest extends CaptureFixture {
    private static final String THINGS =
            """
            CREATE EXTENSION citext;
            CREATE TYPE mood AS ENUM ('sad', 'glad');
            CREATE COLLATION loose (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
            CREATE TABLE thing (id int PRIMARY KEY, cost numeric, wide numeric(50, 2), price numeric(6, 2), mood mood, moods mood[],
                mail citext, code char(3), name text COLLATE "sv-x-icu", login text COLLATE loose, wait interval, slot time, zoned timetz,
                host inet, stay daterange, day date, seen timestamp, raw bytea, doc jsonb, grid int[]);
            INSERT INTO thing VALUES
                (1, 999.90, 1e45, 1.25, 'glad', '{glad,sad}', 'Ann@x', 'a', 'Örn', 'Ann', '9 days', '09:00', '09:00+02', '9.0.0.1',
                 '[2024-01-01,2024-02-01)', 'infinity', '2024-01-01 10:00', '\\x00ff', '{"a": 1.0}', '{1}'),
                (2, 1499.39, -1, 2, 'sad', '{}', 'ann@X', 'a b', 'zoe', 'ann', '1 mon', '10:30:00.5', '08:00+00', '10.0.0.1/8',
                 'empty', '0044-03-15 BC', '-infinity', '', '{"a": 1}', NULL),
                (3, 'NaN', NULL, NULL, NULL, NULL, NULL, NULL, 'Adam', 'bo', '30 days', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)\
            """;

    private void follow(String clauses, String... statements) {
        use(Postgres.shared(Postgres.NEWEST).newDatabase());
        source.run("SET timezone = 'UTC'");
        source.run(statements);
        coppice.capture(source.url(), clauses);
        coppice.beginSessionsWith(
                "USE shop", "SET session_timezone = 'UTC'", "SET dialect = 'postgresql'");
    }

    private void assertSame(String... queries) {
        for (String query : queries) {
            String digest = "SELECT replace(q::text, chr(92), '/') FROM (" + query + ") q";
            assertThat(coppice.rows(digest)).as(query).isEqualTo(source.rows(digest));
        }
    }

    private void assertThingsAreSame() {
        assertSame("SELECT * FROM thing ORDER BY id");
        for (String column :
                "cost wide price mood moods mail code name login wait slot zoned host stay day seen raw doc"
                        .split(" ", -1)) {
            assertSame(
                    "SELECT id FROM thing ORDER BY " + column + ", id",
                    "SELECT count(DISTINCT " + column + ") FROM thing");
        }
    }

    @Test
    void columnsHaveTheSourcesTypes() {
        follow("", THINGS);
        assertThingsAreSame();
        String before = now();

        change(
                "ALTER TYPE mood ADD VALUE 'meh' BEFORE 'glad'",
                "ALTER TABLE thing ALTER name TYPE varchar COLLATE \"C\"",
                "UPDATE thing SET mood = 'meh', price = 'NaN' WHERE id = 3");

        assertThingsAreSame();
        assertSame(
                "SELECT sum(price), max(mood) FROM thing WHERE mood >= 'meh'::mood",
                "SELECT id, name FROM thing GROUP BY id ORDER BY id");
        assertThat(
                        coppice.value(
                                "SELECT max(cost) FROM thing FOR SYSTEM_TIME AS OF "
                                        + before
                                        + " WHERE id < 3"))
                .isEqualTo("1499.39");
        assertThat(tableState("thing", "cardinality(gaps)")).isEqualTo("0");
    }

    @Test
    void aValueThatIsNotHeldIsNeverTakenForNull() {
        follow("", THINGS);

        change("UPDATE thing SET grid = '{{1},{2}}' WHERE id = 3");

        coppice.assertRefuses("SELECT count(grid) FROM thing", "grid", "_not_held");
        assertSame("SELECT grid FROM thing WHERE id < 3 ORDER BY id");
    }

    @ParameterizedTest
    @ValueSource(strings = {"test_decoding", "pgoutput"})
    void generatedColumnsAreThere(String plugin) {
        follow(
                "SETTINGS plugin = '" + plugin + "'",
                "CREATE TABLE line (id int PRIMARY KEY, total numeric(8, 1) GENERATED ALWAYS AS (qty * price) STORED, qty int, price numeric(6, 2),"
                        + " bulk bool GENERATED ALWAYS AS (qty > 3) VIRTUAL); INSERT INTO line (id, qty, price) VALUES (1, 3, 1.25), (2, 4, 2)");

        change("UPDATE line SET qty = 7 WHERE id = 1", "ALTER TABLE line RENAME qty TO amount");

        assertSame("SELECT * FROM line ORDER BY id");
        assertThat(
                        coppice.rows(
                                "SELECT total, bulk FROM line FOR SYSTEM_TIME ALL WHERE id = 1 ORDER BY _valid_from"))
                .containsExactly("3.8|false", "8.8|true");
    }

    @Test
    void aGeneratedColumnDoesNotGiveAwayOneThatIsLeftOut() {
        follow(
                "TABLES (staff EXCEPT (salary))",
                "CREATE TABLE staff (id int PRIMARY KEY, salary int, bonus int GENERATED ALWAYS AS (salary + 1) STORED); INSERT INTO staff VALUES (1, 4710)");

        assertThat(coppice.rows("SELECT * FROM staff")).containsExactly("1");
        assertThat(coppice.value("SELECT new_row FROM _changes")).doesNotContain("471");
        coppice.assertRefuses("SELECT bonus FROM staff", "generated", "salary");
    }

    @Test
    void schemasPartitionsAndViewsHaveTheirNames() {
        follow(
                "",
                """
                CREATE SCHEMA sales; CREATE SCHEMA report;
                CREATE TABLE sales.deal (id int, k int) PARTITION BY RANGE (k);
                CREATE TABLE low PARTITION OF sales.deal FOR VALUES FROM (0) TO (10);
                CREATE TABLE sales.high (k int, id int); ALTER TABLE sales.deal ATTACH PARTITION sales.high FOR VALUES FROM (10) TO (20);
                INSERT INTO sales.deal VALUES (1, 5), (2, 15);
                CREATE VIEW report.halves AS SELECT id, k / 2 AS half FROM sales.deal;
                CREATE VIEW odd AS SELECT * FROM report.halves WHERE id % 2 = 1;
                CREATE FUNCTION "toString"(int) RETURNS text LANGUAGE sql AS $$SELECT 'own'$$;
                CREATE VIEW own AS SELECT "toString"(k) FROM sales.deal\
                """);
        coppice.run("CREATE DATABASE sales", "CREATE TABLE sales.deal (id int)");

        assertSame(
                "SELECT deal.id FROM sales.deal ORDER BY 1",
                "SELECT * FROM public.low",
                "SELECT * FROM sales.high",
                "SELECT * FROM odd");
        assertThat(
                        coppice.rows(
                                "SELECT name FROM system.tables WHERE database = 'shop' ORDER BY 1"))
                .containsExactly("low", "odd", "report.halves", "sales.deal", "sales.high");

        change(
                "CREATE OR REPLACE VIEW report.halves AS SELECT id, k / 5 AS half FROM sales.deal",
                "DROP VIEW odd");

        assertSame("SELECT * FROM report.halves ORDER BY 1");
        coppice.assertRefuses("SELECT * FROM odd", "odd");

        change("ALTER TABLE sales.deal DETACH PARTITION low");
        change(
                "ALTER TABLE sales.deal ATTACH PARTITION low FOR VALUES FROM (0) TO (10)",
                "INSERT INTO sales.deal VALUES (3, 6)");

        assertSame("SELECT * FROM low ORDER BY 1");
    }
}
