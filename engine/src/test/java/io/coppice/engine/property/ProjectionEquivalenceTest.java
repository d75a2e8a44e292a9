package io.coppice.engine.property;

import static org.assertj.core.api.Assertions.assertThat;

import io.coppice.engine.session.Engine;
import io.coppice.sql.plan.Plans;
import io.coppice.storage.FakeDisk;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/// Random queries give the same with declared and self-tuned projections as without, after each
/// step of a random history. `-Dcoppice.seed` and `-Dcoppice.rounds` choose other and more rounds.
class ProjectionEquivalenceTest {
    private static final Path DIRECTORY = Path.of("/data");
    private static final int STEPS = 14;
    private static final int QUERIES = 10;

    private static final String COLUMNS =
            "id UInt32, ts DateTime('UTC'), level Nullable(Int8), name String, weight Float64, amount Int64, price Decimal(9, 2), attrs Map(String, String), doc JSON";
    private static final List<String> ENGINES =
            List.of(
                    ") ENGINE = MergeTree PARTITION BY toYYYYMM(ts) ORDER BY ts",
                    ") ENGINE = ReplacingMergeTree ORDER BY id",
                    ", PRIMARY KEY (id))",
                    ") ENGINE = MergeTree ORDER BY tuple()");

    /// A key, with what can be said of it alone.
    private record Key(String text, List<String> coarser, List<String> filters) {}

    private static final List<Key> KEYS =
            List.of(
                    new Key(
                            "level",
                            List.of("level > 0", "ifNull(level, 7) % 2"),
                            List.of(
                                    "level = 1",
                                    "level IS NULL",
                                    "level != 0 AND intDiv(6, level) > 2")),
                    new Key(
                            "name",
                            List.of("length(name)", "upper(name)"),
                            List.of("name IN ('n1', '')", "name LIKE 'n%'", "name = 'absent'")),
                    new Key(
                            "toDate(ts)",
                            List.of("toMonday(toDate(ts))"),
                            List.of("toDate(ts) >= '2024-02-02'")),
                    new Key(
                            "weight",
                            List.of("toString(weight)", "weight > 0", "1 / weight"),
                            List.of("weight = 0", "1 / weight < 0", "isNaN(weight)")),
                    new Key(
                            "attrs['k']",
                            List.of("attrs['k'] = ''"),
                            List.of("attrs['k'] != 'v0'")),
                    new Key(
                            "doc.a::String",
                            List.of("length(doc.a::String)"),
                            List.of("doc.a::String = '1'")));

    private static final List<String> MEASURES =
            List.of(
                    "count()",
                    "count(level)",
                    "sum(amount)",
                    "sum(price)",
                    "avg(level)",
                    "min(name)",
                    "max(ts)",
                    "max(level)",
                    "uniqExact(name)",
                    "uniq(amount % 9)",
                    "countIf(level = 1)",
                    "sumIf(amount, name = 'n1')",
                    "quantileExact(0.3)(amount % 9)",
                    "argMax(id, id)",
                    "sum(doc.n::Int64)",
                    "sum(DISTINCT level)",
                    "sum(intDiv(60, level))",
                    "arraySort(groupUniqArray(level))",
                    "sumMap([name], [amount])",
                    "maxOrNull(amount)");
    private static final List<String> OTHER_FILTERS =
            List.of(
                    "ts >= '2024-01-31 20:00:00'",
                    "ts < '2024-02-01 03:00:00'",
                    "id > 700",
                    "amount % 2 = 0",
                    "level != 0",
                    "id >= 0");

    private record Shape(List<Key> keys, List<String> measures) {}

    @TestFactory
    Stream<DynamicTest> projectionsChangeNoAnswer() {
        long first = Long.getLong("coppice.seed", 1);
        return LongStream.range(first, first + Integer.getInteger("coppice.rounds", 8))
                .mapToObj(seed ->
                        DynamicTest.dynamicTest("seed " + seed, () -> new Round(seed).play()));
    }

    private static final class Round {
        private final Random random;
        private final String engine;
        private final List<Shape> shapes = new ArrayList<>();
        private final List<String> history = new ArrayList<>();
        private FakeDisk disk = new FakeDisk();
        private Coppice database = new Coppice(Engine.open(disk, DIRECTORY)).learning();
        private int inserted;
        private int projected;

        Round(long seed) {
            random = new Random(seed * 7919);
            engine = ENGINES.get((int) (seed % ENGINES.size()));
        }

        private <T> T pick(List<T> choices) {
            return choices.get(random.nextInt(choices.size()));
        }

        private <T> List<T> some(List<T> choices, int least, int most) {
            List<T> shuffled = new ArrayList<>(choices);
            Collections.shuffle(shuffled, random);
            return shuffled.subList(0, Math.min(choices.size(), random.nextInt(least, most + 1)));
        }

        private void run(String statement) {
            history.add(statement);
            database.run(statement);
        }

        void play() {
            run(
                    "CREATE TABLE t ("
                            + COLUMNS
                            + ", PROJECTION sorted (SELECT id, name, level, amount, attrs ORDER BY name, level)"
                            + engine
                            + " SETTINGS index_granularity = 8");
            IntStream.range(0, 4)
                    .forEach(_ -> shapes.add(new Shape(some(KEYS, 0, 3), some(MEASURES, 2, 6))));
            // The last shape is left to the tuner.
            IntStream.range(0, 3).forEach(this::declare);
            insert(2500);
            run("OPTIMIZE TABLE t FINAL");
            for (int step = 0; step < STEPS; step++) {
                IntStream.range(0, QUERIES).forEach(_ -> compare(query()));
                change();
                if (random.nextBoolean()) {
                    database.tuneAfter(Duration.ZERO);
                }
            }
            database.close();
            assertThat(disk.openHandles()).isZero();
            assertThat(projected).as("queries that read a projection").isGreaterThan(STEPS);
        }

        private void declare(int number) {
            Shape shape = shapes.get(number);
            run(
                    "ALTER TABLE t ADD PROJECTION IF NOT EXISTS p"
                            + number
                            + " ("
                            + grouping(
                                    shape.keys.stream().map(Key::text).toList(), shape.measures, "")
                            + ")");
        }

        private static String grouping(List<String> keys, List<String> measures, String from) {
            return "SELECT "
                    + String.join(", ", Plans.concat(keys, measures))
                    + from
                    + (keys.isEmpty() ? "" : " GROUP BY " + String.join(", ", keys));
        }

        /// Some of the ids have been inserted before.
        private void insert(int rows) {
            int from = Math.max(0, inserted - random.nextInt(3) * 5);
            inserted = from + rows;
            run(
                    """
                    INSERT INTO t (id, ts, level, name, weight, amount, price, attrs, doc)
                    SELECT number, toDateTime('2024-01-30 00:00:00', 'UTC') + number * 100, nullIf(toInt8(h %% 4), 3), ['', 'n1', 'n22'][1 + h %% 3],
                           [0., -0., 1.5, nan][1 + intDiv(h, 12) %% 4], toInt64(h %% 1000) - 500, toDecimal32(h %% 100, 2), map('k', concat('v', toString(intDiv(h, 50) %% 2))),
                           concat('{"a":', ['1', '"x"'][1 + intDiv(h, 100) %% 2], ',"n":', toString(h %% 7), '}')
                    FROM (SELECT number, intHash32(number + %d) AS h FROM numbers(%d, %d)) %s\
                    """
                            .formatted(
                                    random.nextInt(1000),
                                    from,
                                    rows,
                                    engine.contains("PRIMARY")
                                            ? "ON CONFLICT (id) DO UPDATE SET amount = excluded.amount, name = excluded.name"
                                            : ""));
        }

        private void change() {
            int id = random.nextInt(inserted);
            int number = random.nextInt(3);
            switch (random.nextInt(15)) {
                case 0, 1 -> insert(random.nextInt(1, 600));
                case 2 ->
                        run(
                                "DELETE FROM t WHERE id BETWEEN "
                                        + id
                                        + " AND "
                                        + (id + random.nextInt(40)));
                case 3 -> run("UPDATE t SET amount = amount + 1, name = 'n1' WHERE id = " + id);
                case 4 -> run("ALTER TABLE t UPDATE level = 2 WHERE id % 400 = " + id % 400);
                case 5, 6 -> run("OPTIMIZE TABLE t FINAL");
                case 7 -> database.settleAfter(Duration.ofMinutes(1));
                case 8 ->
                        run(
                                "ALTER TABLE t "
                                        + pick(List.of("CLEAR", "MATERIALIZE"))
                                        + " PROJECTION IF EXISTS p"
                                        + number);
                case 9 -> {
                    run("ALTER TABLE t DROP PROJECTION IF EXISTS p" + number);
                    declare(number);
                }
                case 10 ->
                        run(
                                "ALTER TABLE t MODIFY COLUMN amount "
                                        + pick(List.of("Int32", "Int64", "Int16")));
                case 11 -> {
                    run("ALTER TABLE t RENAME COLUMN name TO title, RENAME COLUMN amount TO name");
                    compare("SELECT title, count(), sum(name) FROM t GROUP BY title");
                    run("ALTER TABLE t RENAME COLUMN name TO amount, RENAME COLUMN title TO name");
                }
                case 12 -> {
                    run("ALTER TABLE t MODIFY TTL ts + INTERVAL 1 DAY WHERE id = " + id);
                    run("ALTER TABLE t REMOVE TTL");
                }
                case 13 -> {
                    run("BEGIN");
                    run("DELETE FROM t WHERE id = " + id);
                    // A failure would end the block.
                    Stream.generate(this::query)
                            .limit(3)
                            .filter(query -> !query.contains("intDiv(60"))
                            .forEach(this::compare);
                    run("ROLLBACK");
                }
                default -> cutPower();
            }
        }

        private void cutPower() {
            List<FakeDisk> cuts = new ArrayList<>();
            disk.beforeEachCall(() -> cuts.add(disk.afterPowerCut(random)));
            insert(20);
            run("OPTIMIZE TABLE t FINAL");
            disk.beforeEachCall(() -> {});
            database.close();
            disk = pick(cuts);
            database = new Coppice(Engine.open(disk, DIRECTORY)).learning();
            history.add("-- the power is cut");
        }

        private String query() {
            if (random.nextInt(6) == 0) {
                String rows = "SELECT name, level, id, attrs['k'], amount FROM t";
                return random.nextBoolean()
                        ? rows + " ORDER BY name DESC, level, id, 4, amount LIMIT 7"
                        : rows
                                + " WHERE "
                                + pick(KEYS.get(1).filters)
                                + " AND "
                                + pick(OTHER_FILTERS);
            }
            Shape shape = pick(shapes);
            List<String> keys =
                    some(shape.keys, 0, 3).stream()
                            .map(key -> random.nextInt(3) == 0 ? pick(key.coarser) : key.text)
                            .toList();
            List<String> filters =
                    new ArrayList<>(
                            some(shape.keys, 0, 1).stream().map(key -> pick(key.filters)).toList());
            filters.addAll(some(OTHER_FILTERS, 0, random.nextInt(2)));
            boolean isFinal = engine.contains("Replacing") && random.nextInt(5) == 0;
            return grouping(
                    keys,
                    Plans.concat(
                            some(shape.measures, 1, 3), some(MEASURES, 0, random.nextInt(3) / 2)),
                    " FROM t"
                            + (isFinal ? " FINAL" : "")
                            + (filters.isEmpty() ? "" : " WHERE " + String.join(" AND ", filters)));
        }

        private void compare(String query) {
            Database.Answer plain = database.ask(query + " SETTINGS use_data_skipping = 0");
            if (plain.failed()) {
                assertThat(plain.error()).as(query).containsIgnoringCase("zero");
                return;
            }
            // The tuner heeds a query that is asked three times.
            for (int time = 0; time < 3; time++) {
                assertThat(normal(database.run(query)))
                        .as(() -> query + "\nafter\n" + String.join(";\n", history))
                        .isEqualTo(normal(plain.lines()));
            }
            projected += database.run("EXPLAIN " + query).toString().contains("PROJECTION") ? 1 : 0;
        }

        /// Either zero may stand for the group of both.
        private static List<String> normal(List<String> lines) {
            return lines.stream()
                    .map(line -> line.replaceAll("(^|\t)-0(?=\t)", "$10"))
                    .sorted()
                    .toList();
        }
    }
}
