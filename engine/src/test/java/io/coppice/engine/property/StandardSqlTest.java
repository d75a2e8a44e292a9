package io.coppice.engine.property;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/// Random windows, joins, subqueries, grouping sets and set operations against DuckDB. Other
/// queries come with `-Dcoppice.seed=2`, and more with `-Dcoppice.rounds=5000`.
class StandardSqlTest {
    private static final long SEED = Long.getLong("coppice.seed", 1);
    private static final int ROUNDS = Integer.getInteger("coppice.rounds", 250);

    @TempDir static Path directory;
    private static Coppice coppice;
    private static DuckDb duck;

    private final Random random = new Random(SEED);

    @BeforeAll
    static void load() throws SQLException {
        coppice = new Coppice(directory);
        duck = new DuckDb();
        Random random = new Random(SEED);
        table("a", 60, random);
        table("b", 40, random);
        table("c", 9, random);
        // More than a batch, and enough for the optimiser to swap a join's sides.
        table("big", 9000, random);
    }

    private static void table(String name, int rows, Random random) {
        UnaryOperator<String> orNull = value -> random.nextInt(7) == 0 ? "NULL" : value;
        List<Integer> ids = new ArrayList<>(IntStream.range(0, rows).boxed().toList());
        Collections.shuffle(ids, random);
        String values =
                ids.stream()
                        .map(id ->
                                "("
                                        + String.join(
                                                ", ",
                                                id.toString(),
                                                orNull.apply("" + random.nextInt(3 + rows / 20)),
                                                orNull.apply("" + random.nextInt(-5, 15)),
                                                orNull.apply(
                                                        "'"
                                                                + "abcd".charAt(random.nextInt(4))
                                                                + "'"),
                                                orNull.apply("" + random.nextInt(40) / 4.0),
                                                orNull.apply(
                                                        "'2024-0"
                                                                + random.nextInt(1, 4)
                                                                + "-1"
                                                                + random.nextInt(10)
                                                                + "'"))
                                        + ")")
                        .collect(Collectors.joining(", "));
        for (Database database : List.of(coppice, duck)) {
            database.run(
                    "CREATE TABLE "
                            + name
                            + " (id bigint NOT NULL, k int, v int, s text, m decimal(9, 2), d date)");
            database.run("INSERT INTO " + name + " VALUES " + values);
        }
    }

    @AfterAll
    static void close() throws SQLException {
        coppice.close();
        duck.close();
    }

    private void compare(Supplier<String> queries) {
        int withRows = 0;
        for (int round = 0; round < ROUNDS; round++) {
            String sql = queries.get();
            Database.Answer expected = duck.ask(sql);
            Database.Answer actual = coppice.ask(sql);
            assertThat(expected.error()).as("DuckDB on %s", sql).isNull();
            assertThat(actual.error()).as(sql).isNull();
            assertThat(DuckDb.rounded(actual, 5, false))
                    .as(sql)
                    .isEqualTo(DuckDb.rounded(expected, 5, false));
            withRows += expected.lines().isEmpty() ? 0 : 1;
        }
        assertThat(withRows).isGreaterThan(ROUNDS / 2);
    }

    private String pick(String... choices) {
        return choices[random.nextInt(choices.length)];
    }

    private String seldom(String rare, String usual) {
        return random.nextInt(12) == 0 ? rare : usual;
    }

    @Test
    void windows() {
        compare(() ->
                "SELECT id, "
                        + windowFunction()
                        + " AS x, "
                        + windowFunction()
                        + " FROM "
                        + seldom("big", pick("a", "b"))
                        + pick(
                                "",
                                "",
                                " WHERE v > 2",
                                " QUALIFY x IS NOT NULL",
                                " QUALIFY row_number() OVER (PARTITION BY k ORDER BY id) < 3"));
    }

    private String windowFunction() {
        String over = " OVER (" + pick("", "PARTITION BY k ", "PARTITION BY s, k % 2 ");
        String direction = pick("", " DESC") + pick(" NULLS LAST", " NULLS FIRST");
        String tied = "ORDER BY " + pick("v", "s", "m") + direction;
        String total = tied + ", id";
        String nulls = pick("", " IGNORE NULLS");
        String aggregate =
                pick(
                        "sum(v)",
                        "sum(m)",
                        "count(*)",
                        "count(s)",
                        "avg(v)",
                        "min(s)",
                        "max(v)",
                        "min(d)",
                        "count(DISTINCT v)",
                        "var_pop(v)",
                        "bit_xor(v)",
                        "median(v)",
                        "sum(v) FILTER (WHERE s = 'a')");
        return switch (random.nextInt(10)) {
            case 0 ->
                    pick("rank()", "dense_rank()", "percent_rank()", "cume_dist()")
                            + over
                            + tied
                            + ")";
            case 1 -> pick("row_number()", "ntile(4)", "ntile(100)") + over + total + ")";
            case 2 ->
                    pick("lag(", "lead(")
                            + pick("v", "s, 2", "v, 3, id", "id", "s, 1, 'none'")
                            + nulls
                            + ")"
                            + over
                            + total
                            + ")";
            case 3 ->
                    pick("first_value(v", "last_value(s", "nth_value(m, 3", "first_value(id")
                            + nulls
                            + ")"
                            + over
                            + total
                            + frame("ROWS", "3", "1")
                            + ")";
            case 4 -> aggregate + over + pick("", tied) + ")";
            case 5 -> aggregate + over + tied + frame("GROUPS", "2", "1") + ")";
            case 6 ->
                    aggregate
                            + over
                            + "ORDER BY "
                            + pick("v", "m", "id")
                            + direction
                            + frame("RANGE", "4", "1")
                            + ")";
            case 7 ->
                    aggregate
                            + over
                            + "ORDER BY d"
                            + direction
                            + frame("RANGE", "INTERVAL 1 MONTH", "INTERVAL 2 DAY")
                            + ")";
            case 8 ->
                    "array_to_string(array_agg(id)"
                            + over
                            + total
                            + " ROWS BETWEEN 6 PRECEDING AND 4 FOLLOWING), '-')";
            default -> aggregate + over + total + frame("ROWS", "11", "2") + ")";
        };
    }

    private String frame(String unit, String far, String near) {
        List<String> bounds =
                List.of(
                        "UNBOUNDED PRECEDING",
                        far + " PRECEDING",
                        near + " PRECEDING",
                        "CURRENT ROW",
                        near + " FOLLOWING",
                        far + " FOLLOWING",
                        "UNBOUNDED FOLLOWING");
        int start = random.nextInt(bounds.size() - 1);
        return " "
                + unit
                + " BETWEEN "
                + bounds.get(start)
                + " AND "
                + bounds.get(random.nextInt(Math.max(start, 1), bounds.size()));
    }

    @Test
    void joins() {
        compare(() ->
                switch (random.nextInt(5)) {
                    case 0 ->
                            "SELECT x.id FROM "
                                    + pick("a", "c")
                                    + " x "
                                    + pick("SEMI", "ANTI")
                                    + " JOIN "
                                    + pick("b", "big")
                                    + " y ON "
                                    + link("x", "y")
                                    + " WHERE "
                                    + condition("x");
                    case 1 ->
                            "SELECT x.id, y.id FROM a x ASOF "
                                    + pick("", "LEFT ")
                                    + "JOIN "
                                    + pick("b", "big")
                                    + " y ON "
                                    + pick("", "x.k = y.k AND ", "x.s = y.s AND ")
                                    + pick("x.v", "x.id", "x.m")
                                    + pick(" >= ", " > ", " < ", " <= ")
                                    + "y.id"
                                    + pick("", " WHERE y.v > 3", " WHERE x.v > 3");
                    case 2 ->
                            "SELECT x.id, y.id, z.id FROM a x, c z, b y WHERE "
                                    + link("x", "y")
                                    + " AND "
                                    + link("y", "z")
                                    + " AND (("
                                    + condition("x")
                                    + " AND "
                                    + condition("z")
                                    + ") OR ("
                                    + condition("x")
                                    + " AND "
                                    + condition("y")
                                    + "))";
                    default ->
                            "SELECT x.id, y.id, z.s FROM "
                                    + seldom("big", "a")
                                    + " x "
                                    + kind()
                                    + " JOIN c y ON "
                                    + link("x", "y")
                                    + " "
                                    + kind()
                                    + " JOIN b z ON x.k = z.k AND "
                                    + link(pick("x", "y"), "z")
                                    + " WHERE ("
                                    + condition("x")
                                    + " AND "
                                    + condition("y")
                                    + ") OR ("
                                    + condition("z")
                                    + " AND "
                                    + condition("y")
                                    + ")";
                });
    }

    private String kind() {
        return pick("INNER", "LEFT", "RIGHT", "FULL");
    }

    private String link(String left, String right) {
        return pick(
                        "$.k = #.k",
                        "$.k = #.k",
                        "$.id = #.v",
                        "$.s = #.s AND $.v = #.v",
                        "$.k = #.k AND $.v <> #.v",
                        "$.v > #.v + 9",
                        "$.k + 1 = #.k AND #.m > 5",
                        "$.k = #.k AND $.v > 4")
                .replace("$", left)
                .replace("#", right);
    }

    private String condition(String table) {
        return table
                + pick(
                        ".v > 3",
                        ".s IN ('a', 'b')",
                        ".k IS NOT NULL",
                        ".m IS NULL",
                        ".id % 2 = 0",
                        ".id >= 0");
    }

    @Test
    void correlatedSubqueries() {
        compare(() ->
                switch (random.nextInt(5)) {
                    case 0 -> "SELECT x.id, " + scalar("x", "y") + " FROM a x";
                    case 1 ->
                            "SELECT x.id, "
                                    + predicate("x", "y")
                                    + ", "
                                    + scalar("x", "y")
                                    + " FROM a x";
                    case 2 ->
                            "SELECT x.k, count(*), (SELECT max(y.v) FROM b y WHERE y.k "
                                    + pick("=", "<")
                                    + " x.k) FROM a x WHERE "
                                    + predicate("x", "y")
                                    + " GROUP BY x.k";
                    default ->
                            "SELECT x.id FROM a x WHERE "
                                    + predicate("x", "y")
                                    + pick(
                                            "",
                                            " AND " + condition("x"),
                                            " OR " + predicate("x", "y"));
                });
    }

    private String rows(String outer, String inner) {
        String nested =
                inner.equals("y") && random.nextInt(5) == 0
                        ? " AND " + predicate(pick(outer, inner), "z")
                        : "";
        return " FROM "
                + (inner.equals("y") ? seldom("big", pick("b", "c")) : "c")
                + " "
                + inner
                + " WHERE "
                + link(outer, inner)
                + nested;
    }

    private String scalar(String outer, String inner) {
        String value = inner + ".v";
        return "(SELECT "
                + switch (random.nextInt(6)) {
                    case 0 ->
                            value
                                    + rows(outer, inner)
                                    + " ORDER BY "
                                    + inner
                                    + ".id DESC LIMIT 1"
                                    + pick("", " OFFSET 1");
                    case 1 ->
                            value
                                    + " FROM b "
                                    + inner
                                    + " WHERE "
                                    + inner
                                    + ".id = "
                                    + outer
                                    + ".v";
                    case 2 -> "count(*)" + rows(outer, inner) + " HAVING count(*) < 3";
                    case 3 ->
                            "sum(n) FROM (SELECT "
                                    + value
                                    + " AS n"
                                    + rows(outer, inner)
                                    + " UNION SELECT "
                                    + outer
                                    + ".k) u";
                    default ->
                            pick(
                                                    "count(*)",
                                                    "max(#.id)",
                                                    "coalesce(sum(#.id), -1)",
                                                    "count(#.v) + $.v",
                                                    "min(#.v * $.id)")
                                            .replace("#", inner)
                                            .replace("$", outer)
                                    + rows(outer, inner);
                }
                + ")";
    }

    private String predicate(String outer, String inner) {
        return switch (random.nextInt(4)) {
            case 0 ->
                    outer
                            + pick(".v", ".id")
                            + pick(" IN", " NOT IN")
                            + " (SELECT "
                            + inner
                            + pick(".v", ".id")
                            + rows(outer, inner)
                            + ")";
            case 1 -> outer + ".v" + pick(" > ", " <= ") + scalar(outer, inner);
            default ->
                    pick("", "NOT ")
                            + "EXISTS (SELECT 1"
                            + rows(outer, inner)
                            + pick("", "", " GROUP BY " + inner + ".s HAVING count(*) > 1")
                            + ")";
        };
    }

    @Test
    void groupingSetsAndSetOperations() {
        compare(() ->
                random.nextBoolean()
                        ? "SELECT k, s, k + 1, grouping(k, s), count(*), sum(k), count(DISTINCT v), rank() OVER (ORDER BY count(*)) FROM "
                                + seldom("big", "a")
                                + pick("", " WHERE v > 5", " WHERE id < 0")
                                + " GROUP BY "
                                + pick(
                                        "ROLLUP (k, s)",
                                        "CUBE (s, k)",
                                        "k, ROLLUP (s)",
                                        "GROUPING SETS ((k), (s), (k, s), (), ())",
                                        "ROLLUP ((k, s), d)",
                                        "CUBE (k, s, k + 1)")
                                + pick("", " HAVING s IS NULL")
                        : operand() + operator() + operand() + operator() + operand());
    }

    private String operand() {
        return "SELECT k, s FROM " + pick("a", "b", "c") + " x WHERE " + condition("x");
    }

    private String operator() {
        return pick(" UNION", " INTERSECT", " EXCEPT") + pick(" ", " ALL ", " DISTINCT ");
    }
}
