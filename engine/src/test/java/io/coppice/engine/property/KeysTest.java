package io.coppice.engine.property;

import static org.assertj.core.api.Assertions.assertThat;

import io.coppice.engine.property.Database.Answer;
import io.coppice.engine.session.Engine;
import io.coppice.storage.FakeDisk;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/// Unique keys and FINAL over keys of every type, against what GROUP BY says of the same rows.
class KeysTest {
    private static final long SEED = Long.getLong("coppice.seed", 1);
    private static final List<AwkwardColumn> COLUMNS = AwkwardColumn.all(false);

    private static Stream<AwkwardColumn> columns() {
        return COLUMNS.stream();
    }

    private static Coppice withRows(Random random, AwkwardRows rows) {
        Coppice database = new Coppice(Engine.open(new FakeDisk(), Path.of("/data")));
        database.run("CREATE TABLE source (" + rows.declarations() + ") ORDER BY id");
        database.run(rows.insert("source", 0, rows.count()));
        database.run("SET max_threads = " + (1 + random.nextInt(2)));
        return database;
    }

    /// Runs an insert for each stretch of ids, and leaves files and memtables behind.
    private static void insertInPieces(
            Coppice database, Random random, int rows, String insert, String clause) {
        for (int from = 0, to; from < rows; from = to) {
            to = from + 1 + random.nextInt(rows / 4);
            database.run(random.nextInt(3) == 0 ? "SYSTEM STOP MERGES" : "SYSTEM START MERGES");
            database.run(insert + " AND id >= " + from + " AND id < " + to + " " + clause);
            if (random.nextInt(4) == 0) {
                database.settleAfter(Duration.ofHours(1));
            }
        }
    }

    private static void assertSame(Database database, String query, String oracle) {
        Answer expected = database.ask(oracle + " SETTINGS use_data_skipping = 0");
        if (!expected.failed()) {
            assertThat(database.run(query)).as(query).isEqualTo(expected.lines());
        }
    }

    /// Equal floats can be spelt in two ways, and GROUP BY keeps those apart.
    private static String grouped(AwkwardColumn column) {
        return column.type().matches("(Nullable\\()?Float.*")
                ? column.name() + " + 0."
                : column.name();
    }

    @ParameterizedTest
    @MethodSource("columns")
    void aUniqueKeyKeepsTheFirstRowAndFindsIt(AwkwardColumn column) {
        Random random = new Random(SEED + column.name().hashCode());
        AwkwardRows rows = new AwkwardRows(random, List.of(column), 400);
        String key = random.nextBoolean() ? column.name() : column.name() + ", side";
        String present = "FROM source WHERE " + column.name() + " IS NOT NULL";
        try (Coppice database = withRows(random, rows)) {
            database.run(
                    "CREATE TABLE t (PRIMARY KEY ("
                            + key
                            + ")) SETTINGS index_granularity = 4 AS SELECT *, id % 3 AS side FROM source WHERE 0");
            insertInPieces(
                    database,
                    random,
                    rows.count(),
                    "INSERT INTO t SELECT *, id % 3 " + present,
                    "ON CONFLICT DO NOTHING");
            String firsts =
                    "SELECT min(id) "
                            + present
                            + " GROUP BY "
                            + grouped(column)
                            + (key.endsWith("side") ? ", id % 3" : "");
            assertThat(database.run("SELECT id FROM t ORDER BY id"))
                    .isEqualTo(database.run(firsts + " ORDER BY 1"));
            for (int i = 0; i < 40; i++) {
                Supplier<String> value =
                        () ->
                                random.nextBoolean()
                                        ? rows.literal(column, random.nextInt(rows.count()))
                                        : rows.constant(column, random.nextInt(rows.count()));
                String name = column.name();
                String filter =
                        List.of(
                                                name + " = " + value.get(),
                                                name
                                                        + " IN ("
                                                        + value.get()
                                                        + ", "
                                                        + value.get()
                                                        + ")",
                                                "("
                                                        + name
                                                        + " = "
                                                        + value.get()
                                                        + " OR "
                                                        + name
                                                        + " = "
                                                        + value.get()
                                                        + ")",
                                                "NOT (" + name + " != " + value.get() + ")",
                                                "(" + name + " = " + value.get() + " OR id < 9)")
                                        .get(i % 5)
                                + " AND side IN (0, 2)";
                assertSame(
                        database,
                        "SELECT id FROM t WHERE " + filter + " ORDER BY id",
                        "SELECT id FROM t WHERE " + filter + " ORDER BY id");
            }
        }
    }

    @ParameterizedTest
    @MethodSource("columns")
    void finalShowsOneRowForEachKeyWhateverIsSkipped(AwkwardColumn column) {
        Random random = new Random(SEED - column.name().hashCode());
        AwkwardRows rows = new AwkwardRows(random, List.of(column), 300);
        String name = column.name();
        String layout =
                (random.nextBoolean() ? " PARTITION BY part" : "")
                        + " ORDER BY ("
                        + name
                        + ", side) SETTINGS index_granularity = "
                        + (1 + random.nextInt(6));
        String stored =
                "SELECT *, id % 2 AS side, id % 5 AS part, toUInt8(id % 7 = 0) AS gone, 1 AS one FROM source WHERE ";
        try (Coppice database = withRows(random, rows)) {
            database.run(
                    "CREATE TABLE latest ENGINE = ReplacingMergeTree(id, gone)"
                            + layout
                            + " AS "
                            + stored
                            + "0");
            database.run(
                    "CREATE TABLE counted ENGINE = SummingMergeTree(total)"
                            + layout
                            + " AS SELECT *, toInt64(0) AS total FROM latest");
            database.run(
                    "CREATE MATERIALIZED VIEW feed TO counted AS SELECT *, 1 AS total FROM latest");
            insertInPieces(
                    database, random, rows.count(), "INSERT INTO latest " + stored + "1", "");
            String groups = " FROM source GROUP BY " + grouped(column) + ", id % 2";
            String survivors =
                    "FROM (" + stored + "id IN (SELECT max(id)" + groups + ") AND id % 7 != 0)";
            assertThat(database.run("SELECT total FROM counted FINAL ORDER BY 1"))
                    .isEqualTo(database.run("SELECT count()" + groups + " ORDER BY 1"));
            assertThat(database.run("SELECT id FROM latest FINAL ORDER BY id"))
                    .isEqualTo(database.run("SELECT id " + survivors + " ORDER BY id"));
            for (int i = 0; i < 20; i++) {
                String filter =
                        List.of(
                                        name
                                                + " >= "
                                                + rows.constant(
                                                        column, random.nextInt(rows.count())),
                                        name + " IS NULL",
                                        "id < " + random.nextInt(rows.count()),
                                        "part = 1",
                                        "side = 0 AND id > 100")
                                .get(i % 5);
                String shape =
                        List.of(
                                        "SELECT id %s WHERE %s ORDER BY id",
                                        "SELECT count(), max(id), sum(one) %s WHERE %s",
                                        "SELECT id %s WHERE %s ORDER BY id DESC LIMIT 3")
                                .get(i % 3);
                assertSame(
                        database,
                        shape.formatted("FROM latest FINAL", filter),
                        shape.formatted(survivors, filter));
            }
        }
    }

    @Test
    void aRandomKeyIsFoundInOneGranuleOfMany() {
        try (Coppice database = new Coppice(Engine.open(new FakeDisk(), Path.of("/data")))) {
            database.run(
                    "CREATE TABLE t (id text PRIMARY KEY, n bigint NOT NULL, at timestamp NOT NULL) SETTINGS target_part_rows = 50000");
            database.run(
                    "INSERT INTO t SELECT hex(intHash64(number)), number, toDateTime(number) FROM numbers(300000)");
            for (String statement :
                    List.of("UPDATE t SET n = -n", "SELECT sum(n) FROM t", "DELETE FROM t")) {
                Answer answer =
                        database.ask(
                                statement
                                        + " WHERE id IN (hex(intHash64(toUInt64(123456))), 'absent')");
                assertThat(answer.failed()).isFalse();
                assertThat(answer.rowsRead()).isLessThanOrEqualTo(8192);
            }
            assertThat(database.run("SELECT count(), min(n) FROM t")).containsExactly("299999\t0");
        }
    }
}
