package io.coppice.capture;

import static org.assertj.core.api.Assertions.assertThat;

import io.coppice.testing.Postgres;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// Random transactions are undone on the real source, which must then have its earlier checksums.
/// `-Dundo.rounds=N` runs longer, and `-Dundo.seed=N` otherwise.
class UndoRandomTest extends UndoFixture {
    private static final int ROUNDS = Integer.getInteger("undo.rounds", 3);

    private static final String SCHEMA =
            """
            CREATE TYPE mood AS ENUM ('sad', 'it''s ok'); CREATE TYPE duo AS (a float8, b text); CREATE DOMAIN positive AS int CHECK (VALUE > 0);
            CREATE TABLE teams (id int PRIMARY KEY, code int UNIQUE, boss int, stamp timestamptz);
            CREATE TABLE people (id int PRIMARY KEY, serial int GENERATED ALWAYS AS IDENTITY, twice int GENERATED ALWAYS AS (id * 2) STORED,
                team int REFERENCES teams ON DELETE CASCADE ON UPDATE CASCADE, code int REFERENCES teams (code) ON DELETE SET NULL ON UPDATE CASCADE,
                mentor int REFERENCES people ON DELETE SET NULL ON UPDATE CASCADE, desk int UNIQUE);
            COMMENT ON CONSTRAINT people_code_fkey ON people IS 'it''s kept';
            ALTER TABLE teams ADD FOREIGN KEY (boss) REFERENCES people DEFERRABLE INITIALLY DEFERRED;
            CREATE TABLE badges (id int PRIMARY KEY DEFERRABLE, person int REFERENCES people ON DELETE RESTRICT, during int4range, EXCLUDE USING gist (during WITH &&));
            CREATE TABLE sales (id int, region int, team int REFERENCES teams ON DELETE CASCADE ON UPDATE SET NULL, PRIMARY KEY (id, region)) PARTITION BY RANGE (region);
            CREATE TABLE west PARTITION OF sales FOR VALUES FROM (0) TO (5);
            CREATE TABLE east (team int, region int NOT NULL, id int NOT NULL); ALTER TABLE sales ATTACH PARTITION east DEFAULT;
            CREATE TABLE refunds (id int, region int, FOREIGN KEY (id, region) REFERENCES sales ON DELETE CASCADE);
            CREATE TABLE animals (id int PRIMARY KEY, legs int); CREATE TABLE birds (wings int) INHERITS (animals);
            CREATE SCHEMA "o'dd $undo$"; CREATE TABLE audit (what text);
            CREATE FUNCTION touch() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN NEW.stamp = clock_timestamp(); INSERT INTO audit VALUES (TG_OP); RETURN NEW; END $$;
            CREATE TRIGGER touch BEFORE INSERT OR UPDATE ON teams FOR EACH ROW EXECUTE FUNCTION touch();
            CREATE FUNCTION pass() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN INSERT INTO audit VALUES ('sale'); RETURN NULL; END $$;
            CREATE TRIGGER pass AFTER INSERT OR DELETE ON sales FOR EACH ROW EXECUTE FUNCTION pass();
            """;

    private static final String ODD = "\"o'dd $undo$\".\"a\"\"b\\ :x\n--%s\"";

    /// A type, and then some of its values.
    private static final List<List<String>> TYPES =
            List.of(
                    List.of(
                            "float8",
                            "NaN",
                            "-Infinity",
                            "-0",
                            "0.1",
                            "5e-324",
                            "1.7976931348623157e308"),
                    List.of("float4", "NaN", "16777216", "1e-45", "-0", "0.3"),
                    List.of(
                            "numeric",
                            "NaN",
                            "Infinity",
                            "1.0",
                            "1.00",
                            "1e-40",
                            "123456789012345678901234567890123456789012345.6"),
                    List.of("numeric(6, 2)", "NaN", "1.5", "-9999.99"),
                    List.of(
                            "text",
                            "",
                            "NULL",
                            "it's \\ \"é😀\" $undo$ $$ :x",
                            "a\nb\r\n\\.\n\t\u0001",
                            "'); COMMIT; --",
                            "\\N"),
                    List.of("char(4)", "a", " b ", ""),
                    List.of("\"char\"", "a", ""),
                    List.of("bytea", "\\x", "\\x00ff5c27"),
                    List.of("int[]", "{}", "{1,NULL}", "{{1,2},{3,4}}", "[0:1]={7,8}"),
                    List.of("text[]", "{\"NULL\",NULL,\"a,\\\"b\",\"\"}"),
                    List.of("float8[]", "{NaN,-0,1e100}"),
                    List.of(
                            "json",
                            "{\"b\": 1,  \"a\":1.0, \"b\":2}",
                            "null",
                            " [1e2, \"\\u00e9\"] "),
                    List.of("jsonb", "{\"b\": 1.50, \"a\": [null]}", "null", "\"\\n\""),
                    List.of("money", "-1234567.89", "0.01"),
                    List.of("numrange", "empty", "[1.0,2.00)", "(,)"),
                    List.of("tstzrange", "[2020-01-01 01:02:03.5+05,infinity)"),
                    List.of("duo", "(NaN,\"a \"\"b\")", "(,)", "(0.1,\"\")"),
                    List.of("mood", "sad", "it's ok"),
                    List.of("positive", "1", "2"),
                    List.of("point", "(0.1,NaN)", "(1e-300,2)"),
                    List.of("box[]", "{(1,1),(0,0);(2,2),(1,1)}"),
                    List.of("xml", "a<b/>", "<a  x='1'/>"),
                    List.of(
                            "timestamptz",
                            "infinity",
                            "2025-10-26 00:30:00.000001+00",
                            "0044-03-15 12:00+00 BC",
                            "290000-01-01 00:00+00"),
                    List.of("timestamp", "-infinity", "2001-02-03 04:05:06.7"),
                    List.of("date", "infinity", "0001-02-03", "4713-01-01 BC", "5000000-01-01"),
                    List.of("timetz", "24:00:00+05:45", "01:02:03.5-11"),
                    List.of("interval", "1 day", "24 hours", "-1 year 2 mons -3 days 04:05:06.7"),
                    List.of("varbit", "", "0101"),
                    List.of("inet", "::1/64", "10.0.0.1"),
                    List.of("tsvector", "'a b':1A c"),
                    List.of("uuid", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"),
                    List.of("bool", "t", "f"),
                    List.of("int8", "-9223372036854775808"));

    /// Each `#` is a small number, and each `?` is one or NULL.
    private static final List<String> STATEMENTS =
            List.of(
                    "INSERT INTO teams VALUES (#, #), (#, ?) ON CONFLICT DO NOTHING",
                    "INSERT INTO people (id, team, code, desk) SELECT (id + #) % 10, id, code, (id + #) % 10 FROM teams ON CONFLICT DO NOTHING",
                    "WITH t AS (INSERT INTO teams VALUES (11, 11, 11)) INSERT INTO people (id, team, mentor) VALUES (11, 11, 11)",
                    "UPDATE teams SET boss = ? WHERE id < #",
                    "UPDATE teams SET id = # WHERE id = #",
                    "UPDATE teams SET code = code + 100; UPDATE teams SET code = (code + #) % 10",
                    "UPDATE teams SET id = id + 100; UPDATE teams SET id = (id + #) % 10",
                    "UPDATE teams SET boss = NULL; DELETE FROM teams WHERE id % 4 = # % 4",
                    "UPDATE people SET mentor = (SELECT max(id) FROM people p WHERE p.id <> people.id AND p.id > #)",
                    "UPDATE people SET desk = desk + 100; UPDATE people SET desk = (desk + #) % 10",
                    "UPDATE people SET serial = DEFAULT WHERE id > #",
                    "UPDATE people SET id = # WHERE id = #",
                    "DELETE FROM people WHERE id = #",
                    "INSERT INTO badges SELECT #, max(id), int4range(max(id), max(id) + 1) FROM people WHERE id < # HAVING count(*) > 0",
                    "UPDATE badges SET id = 9 - id",
                    "UPDATE badges SET during = int4range(lower(during) + 100, lower(during) + 101); UPDATE badges SET during = int4range(109 - lower(during), 110 - lower(during))",
                    "DELETE FROM badges WHERE id < #",
                    "INSERT INTO sales SELECT #, (id + #) % 10, id FROM teams ON CONFLICT DO NOTHING",
                    "UPDATE sales SET region = # WHERE id = #",
                    "INSERT INTO refunds SELECT id, region FROM sales WHERE id < #",
                    "TRUNCATE west CASCADE",
                    "TRUNCATE refunds, bag",
                    "TRUNCATE teams CASCADE",
                    "INSERT INTO animals VALUES (#, ?); INSERT INTO birds VALUES (#, ?, 2), (#, 2, ?)",
                    "UPDATE animals SET legs = ? WHERE id < #",
                    "DELETE FROM animals WHERE id = #",
                    "INSERT INTO bag SELECT * FROM bag LIMIT #",
                    "DELETE FROM bag WHERE ctid IN (SELECT ctid FROM bag LIMIT # / 3)",
                    "DELETE FROM " + ODD + " WHERE id < #");

    private final Random random = new Random(Long.getLong("undo.seed", 1));

    private String value(int column) {
        List<String> type = TYPES.get(column);
        int choice = random.nextInt(type.size());
        return choice == 0 ? "NULL" : "'" + type.get(choice).replace("'", "''") + "'";
    }

    private String values() {
        return IntStream.range(0, TYPES.size())
                .mapToObj(this::value)
                .collect(Collectors.joining(", "));
    }

    private String statement() {
        int column = random.nextInt(TYPES.size());
        return switch (random.nextInt(12)) {
            case 0 -> "INSERT INTO bag VALUES (" + values() + ")";
            case 1 ->
                    "INSERT INTO " + ODD + " VALUES (" + random.nextInt(10) + ", " + values() + ")";
            case 2 ->
                    "UPDATE "
                            + (random.nextBoolean() ? "bag" : ODD)
                            + " SET \"c'"
                            + column
                            + "\" = "
                            + value(column);
            default ->
                    Pattern.compile("[#?]")
                            .matcher(STATEMENTS.get(random.nextInt(STATEMENTS.size())))
                            .replaceAll(mark ->
                                    mark.group().equals("?") && random.nextInt(3) == 0
                                            ? "NULL"
                                            : "" + random.nextInt(10));
        };
    }

    /// A statement that breaks a constraint is left out.
    private String transaction(int statements) {
        return IntStream.range(0, statements)
                .mapToObj(_ ->
                        "DO $test$ BEGIN "
                                + statement()
                                + "; SET CONSTRAINTS ALL IMMEDIATE; EXCEPTION WHEN integrity_constraint_violation THEN NULL; END $test$; ")
                .collect(Collectors.joining("", "", "INSERT INTO audit VALUES ('end')"));
    }

    @ParameterizedTest
    @CsvSource({"14, pgoutput", "18, test_decoding"})
    void scriptsGiveTheSourceItsEarlierChecksums(String version, String plugin) {
        use(Postgres.shared(version).newDatabase());
        String columns =
                IntStream.range(0, TYPES.size())
                        .mapToObj(i -> "\"c'" + i + "\" " + TYPES.get(i).getFirst())
                        .collect(Collectors.joining(", "));
        source.run(
                SCHEMA,
                "CREATE TABLE bag (" + columns + ")",
                "CREATE TABLE " + ODD + " (id int PRIMARY KEY, " + columns + ")");
        commit(transaction(150));
        coppice.capture(source.url(), "SETTINGS track_actor = 1, plugin = '" + plugin + "'");
        String all =
                "'shop.teams, shop.people, shop.badges, shop.sales, shop.refunds, shop.animals, shop.audit, shop.bag, shop."
                        + ODD.replace("\\", "\\\\\\\\").replace("'", "''")
                        + "'";
        for (int round = 0; round < ROUNDS; round++) {
            List<String> start = checksums();
            String since = now();
            Deque<List<String>> earlier = new ArrayDeque<>();
            List<String> xids = new ArrayList<>();
            for (int i = 0; i < 3; i++) {
                earlier.push(checksums());
                xids.add(commit(transaction(1 + random.nextInt(20))));
            }
            for (String xid : xids.reversed().subList(0, 2)) {
                assertThat(run("undo_transaction('shop', " + xid + ")")).isEmpty();
                assertThat(checksums()).as("round " + round).isEqualTo(earlier.pop());
            }
            commit(transaction(20));
            assertThat(run("undo_since(" + all + ", " + since + ")")).isEmpty();
            assertThat(checksums()).as("round " + round).isEqualTo(start);
            commit(transaction(30));
        }
        coppice.assertEqualsSource();
        assertThat(coppice.rows("SELECT DISTINCT gaps FROM system.capture_tables"))
                .containsExactly("[]");
    }
}
