package io.coppice.engine.property;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Random;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/// Random queries of the kinds that the optimiser rewrites, against DuckDB. The tables are large
/// enough for the rewrites to pay. Other queries come with `-Dcoppice.seed=2`, and more with
/// `-Dcoppice.rounds=1000`.
class RewritesTest {
    private static final long SEED = Long.getLong("coppice.seed", 1);
    private static final int ROUNDS = Integer.getInteger("coppice.rounds", 40);

    @TempDir static Path directory;
    private static Coppice coppice;
    private static DuckDb duck;

    private final Random random = new Random(SEED);

    @BeforeAll
    static void load() throws SQLException {
        coppice = new Coppice(directory);
        duck = new DuckDb();
        table(
                "f",
                "id int, i int, d int, q smallint, p decimal(9, 2), t text",
                "n, nullif(n * 7 % 53, 3), nullif(n * 11 % 29, 5), nullif(n % 9, 8) - 2, nullif(n % 977, 1) * 0.25, 't' || nullif(n % 5, 4)",
                40_000);
        // Some keys have two rows, and some none.
        table(
                "item",
                "i int, brand text, size int",
                "n % 45, 'b' || nullif(n % 7, 6), nullif(n % 4, 0)",
                50);
        table("days", "d int, week int, month int", "n, n - n % 7, n % 3", 28);
        table("back", "id int, i int, r int", "n * 5 % 41000, n % 60, nullif(n % 6, 0)", 9000);
    }

    private static void table(String name, String columns, String values, int rows) {
        String create = "CREATE TABLE " + name + " (" + columns + ")";
        String insert = "INSERT INTO " + name + " SELECT " + values + " FROM ";
        coppice.run(create);
        coppice.run(insert + "(SELECT toInt32(number) AS n FROM numbers(" + rows + "))");
        coppice.run("OPTIMIZE TABLE " + name + " FINAL");
        duck.run(create);
        duck.run(insert + "range(" + rows + ") AS numbers(n)");
    }

    @AfterAll
    static void close() throws SQLException {
        coppice.close();
        duck.close();
    }

    private String oneOf(String... choices) {
        return choices[random.nextInt(choices.length)];
    }

    private String from() {
        String join = oneOf(" JOIN ", " JOIN ", " JOIN ", " LEFT JOIN ", " FULL JOIN ");
        return " FROM f"
                + oneOf(
                        "",
                        "",
                        " LEFT JOIN back ON back.id = f.id",
                        " JOIN back ON back.id = f.id AND back.r > 1")
                + join
                + "item ON item.i = f.i"
                + oneOf("", "", " AND item.size < f.q + 3")
                + oneOf(" JOIN ", " JOIN ", " LEFT JOIN ")
                + "days ON days.d = f.d"
                + oneOf(
                        "",
                        "",
                        " WHERE " + condition(),
                        " WHERE " + condition() + oneOf(" AND ", " OR ") + condition());
    }

    private String condition() {
        return oneOf(
                "f.i < 20",
                "item.i IN (1, 4, 44)",
                "days.d > 24",
                "month = 1",
                "brand IS NULL",
                "brand = 'b2'",
                "f.id < 300",
                "f.id < 0",
                "t LIKE '%1'",
                "q <> 2");
    }

    private String key() {
        return oneOf(
                "brand",
                "size",
                "week",
                "month",
                "t",
                "q",
                "f.i",
                "days.d",
                "upper(brand)",
                "abs(q)");
    }

    private String aggregate() {
        String value =
                oneOf(
                        "q",
                        "p",
                        "f.id",
                        "q + 1",
                        "3 - q",
                        "q * 5",
                        "p * 2",
                        "p + 1",
                        "size",
                        "q * size");
        return oneOf("sum(", "sum(", "sum(", "avg(", "min(", "max(", "count(", "count(DISTINCT ")
                + value
                + ")"
                + oneOf("", "", "", " FILTER (WHERE " + condition() + ")");
    }

    /// Its columns are `a` and `b`, which are keys, and the numbers `x`, `y` and `z`.
    private String groups(String first, String second) {
        String keys = first + ", " + second;
        return "SELECT %s AS a, %s AS b, %s AS x, %s AS y, count(*) AS z%s GROUP BY %s"
                .formatted(
                        first,
                        second,
                        aggregate(),
                        aggregate(),
                        from(),
                        oneOf(
                                keys,
                                keys,
                                keys,
                                "ROLLUP (" + keys + ")",
                                "CUBE (" + keys + ")",
                                "GROUPING SETS ((" + first + "), (" + second + "), ())"));
    }

    private String filter(String name) {
        return oneOf(
                        "true",
                        "true",
                        "@.a = 1",
                        "@.a > 2",
                        "@.b IS NULL",
                        "@.b <> 'b1'",
                        "@.z > 500",
                        "(@.a = 0 AND @.z > 9 OR @.a = 3)")
                .replace("@", name);
    }

    private void check(Supplier<String> queries) {
        for (int round = 0; round < ROUNDS; round++) {
            String sql = queries.get();
            Database.Answer ours = coppice.ask(sql);
            assertThat(ours.error()).as(sql).isNull();
            assertThat(DuckDb.rounded(ours, 4, false))
                    .as(sql)
                    .isEqualTo(DuckDb.rounded(duck.ask(sql), 4, false));
        }
    }

    @Test
    void groupsOverJoins() {
        check(() ->
                oneOf(
                        groups(
                                oneOf("brand", "size", "week", "f.i"),
                                oneOf("month", "t", "q", "days.d")),
                        "SELECT "
                                + key()
                                + ", "
                                + key()
                                + ", "
                                + aggregate()
                                + ", "
                                + aggregate()
                                + ", "
                                + aggregate()
                                + from()
                                + " GROUP BY 1, 2",
                        "SELECT "
                                + aggregate()
                                + ", "
                                + aggregate()
                                + ", "
                                + aggregate()
                                + from()));
    }

    @Test
    void repeatedSubqueries() {
        check(() ->
                "WITH g AS ("
                        + groups(oneOf("size", "month", "q", "f.i"), oneOf("brand", "t"))
                        + ") "
                        + oneOf(
                                "SELECT l.a, r.b, l.x, r.y FROM g l"
                                        + oneOf(" JOIN ", " LEFT JOIN ", " FULL JOIN ")
                                        + "g r ON l.a = r.a + 1 AND l.b = r.b WHERE "
                                        + filter("l")
                                        + " AND "
                                        + filter("r"),
                                "SELECT a, z FROM g WHERE "
                                        + filter("g")
                                        + " UNION ALL SELECT a, count(y) FROM g WHERE "
                                        + filter("g")
                                        + " GROUP BY a",
                                "SELECT a, b, x FROM g l WHERE z > (SELECT avg(z) FROM g r WHERE r.b = l.b AND "
                                        + filter("r")
                                        + ")",
                                "SELECT a, y FROM g l WHERE "
                                        + filter("l")
                                        + " AND"
                                        + oneOf("", " NOT")
                                        + " EXISTS (SELECT 1 FROM g r WHERE r.a = l.a AND r.z > l.z)",
                                ", h AS (SELECT a, b, max(z) AS z FROM g WHERE "
                                        + filter("g")
                                        + " GROUP BY a, b) SELECT count(*), sum(nullif(g.z - l.z, 0)), max(r.b) FROM g, h l, h r WHERE g.a = l.a AND l.a = r.a AND "
                                        + filter("r")));
    }

    @Test
    void distinctRowsAndSetOperations() {
        Supplier<String> rows =
                () ->
                        "SELECT "
                                + oneOf("", "DISTINCT ")
                                + oneOf(
                                        "f.id, size" + from(),
                                        "week, size" + from(),
                                        "f.id, q" + from(),
                                        "id, r FROM back",
                                        "i, size FROM item",
                                        "l.i, l.r FROM back l JOIN back r ON l.id = r.i AND l.r <> r.r");
        Supplier<String> operator = () -> oneOf(" INTERSECT ", " EXCEPT ", " UNION ");
        check(() ->
                oneOf(
                        "("
                                + rows.get()
                                + operator.get()
                                + rows.get()
                                + ")"
                                + operator.get()
                                + rows.get(),
                        rows.get() + operator.get() + rows.get(),
                        "SELECT b, "
                                + oneOf("max(a)", "count(DISTINCT a)", "count(*)")
                                + " FROM ("
                                + rows.get()
                                + ") AS s (a, b) GROUP BY b"));
    }
}
