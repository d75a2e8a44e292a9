package io.coppice.capture;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/// Seeded views, and writes and DDL for their tables. The values are few, so that groups vanish,
/// extremes tie and rows repeat.
final class RandomViews {
    private static final String COLUMNS =
            "k int, v int, big bigint, price numeric(12, 2), free numeric, f float8, s text COLLATE \"en-x-icu\", day date";

    /// One with a key, one without, and one with partitions.
    static final List<String> TABLES =
            List.of(
                    "CREATE TABLE a (id int PRIMARY KEY, " + COLUMNS + ")",
                    "CREATE TABLE b (id int, " + COLUMNS + ")",
                    "CREATE TABLE c (id int PRIMARY KEY, " + COLUMNS + ") PARTITION BY RANGE (id)",
                    "CREATE TABLE c_low PARTITION OF c FOR VALUES FROM (0) TO (10)",
                    "CREATE TABLE c_rest PARTITION OF c DEFAULT",
                    "CREATE VIEW odd AS SELECT * FROM b WHERE id % 2 = 1");

    private static final Map<String, List<String>> VALUES =
            new TreeMap<>(
                    Map.of(
                            "k", List.of("0", "1", "2", "3"),
                            "v", List.of("-3", "0", "1", "2", "7", "2147483647"),
                            "big", List.of("5", "-9223372036854775807", "9223372036854775807"),
                            "price", List.of("0", "1.5", "-2.25", "9999999999.99"),
                            "free",
                                    List.of(
                                            "1",
                                            "1.0",
                                            "1.00",
                                            "2.125",
                                            "-7",
                                            "'NaN'",
                                            "'Infinity'"),
                            "f",
                                    List.of(
                                            "0",
                                            "'-0'",
                                            "1.5",
                                            "-2",
                                            "'NaN'",
                                            "'Infinity'",
                                            "'-Infinity'"),
                            "s", List.of("''", "'a'", "'B'", "'b'", "'Z'"),
                            "day", List.of("'2026-01-01'", "'2026-01-20'", "'2026-03-01'")));

    private static final List<String> DDL =
            List.of(
                    "TRUNCATE {t}",
                    "TRUNCATE c_low",
                    "ALTER TABLE {t} ADD IF NOT EXISTS extra int DEFAULT 4",
                    "ALTER TABLE {t} DROP IF EXISTS extra",
                    "ALTER TABLE a ALTER v TYPE bigint",
                    "ALTER TABLE a ALTER price TYPE numeric(14, 3)",
                    "ALTER TABLE a DROP k; ALTER TABLE a ADD k int DEFAULT 1",
                    "ALTER TABLE a RENAME k TO aside; ALTER TABLE a RENAME v TO k; ALTER TABLE a RENAME aside TO v",
                    "DROP TABLE c_low; CREATE TABLE c_low PARTITION OF c FOR VALUES FROM (0) TO (10)",
                    "DROP TABLE a; CREATE TABLE a (id int PRIMARY KEY, " + COLUMNS + ")",
                    "DELETE FROM {t}");

    private final Random random;

    RandomViews(long seed) {
        random = new Random(seed);
    }

    private String one(List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private String one(String... choices) {
        return one(List.of(choices));
    }

    private String value(String column) {
        return random.nextInt(5) == 0 ? "NULL" : one(requireNonNull(VALUES.get(column)));
    }

    String write() {
        String table = one("a", "b", "c");
        String column = one(List.copyOf(VALUES.keySet()));
        String rows =
                one(
                        "id = " + random.nextInt(20),
                        "id % 4 = " + random.nextInt(4),
                        "k = " + random.nextInt(4));
        return switch (random.nextInt(8)) {
            case 0 -> "DELETE FROM " + table + " WHERE " + rows;
            case 1, 2, 3 ->
                    "UPDATE " + table + " SET " + column + " = " + value(column) + " WHERE " + rows;
            default -> {
                String row =
                        "("
                                + random.nextInt(20)
                                + ", "
                                + VALUES.keySet().stream()
                                        .map(this::value)
                                        .collect(Collectors.joining(", "))
                                + ")";
                yield "INSERT INTO "
                        + table
                        + " (id, "
                        + String.join(", ", VALUES.keySet())
                        + ") VALUES "
                        + row
                        + ", "
                        + row
                        + " ON CONFLICT DO NOTHING";
            }
        };
    }

    String ddl() {
        return one(DDL).replace("{t}", one("a", "c"));
    }

    /// A query whose result has only one spelling.
    ///
    /// @param standard whether in PostgreSQL's dialect, or in ClickHouse's
    String query(boolean standard) {
        List<String> names = List.of("x", "y", "z").subList(0, 1 + random.nextInt(5) / 2);
        StringBuilder from = new StringBuilder(" FROM " + table() + " x");
        for (String name : names.subList(1, names.size())) {
            from.append(
                    " JOIN "
                            + table()
                            + " "
                            + name
                            + " ON "
                            + one(
                                            "x.k = @.k",
                                            "x.id = @.id",
                                            "x.k = @.id AND x.v < @.v",
                                            "x.s = @.s",
                                            standard ? "x.free = @.free" : "x.day = @.day",
                                            "x.id + 15 < @.id")
                                    .replace("@", name));
        }
        Supplier<String> condition =
                () ->
                        one(
                                        "@.v > 0",
                                        "@.k IS NOT NULL",
                                        "@.k IN (1, 2)",
                                        "@.s <> 'a'",
                                        "@.price < 2")
                                .replace("@", one(names));
        from.append(random.nextBoolean() ? " WHERE " + condition.get() : "");
        if (random.nextInt(4) == 0) {
            return "SELECT "
                    + several(
                            1,
                            () ->
                                    one("@.k", "@.id % 3", "@.free", "@.f", "@.s", "@.day")
                                            .replace("@", one(names)),
                            "c")
                    + from;
        }
        List<String> keys =
                IntStream.range(0, random.nextInt(3))
                        .mapToObj(_ ->
                                one("@.k", "@.id % 3", "@.s", "@.day", "@.price", "@.f", "@.free")
                                        .replace("@", one(names)))
                        .distinct()
                        .toList();
        String aggregates =
                several(1, () -> aggregate(standard, condition).replace("@", one(names)), "m");
        return "SELECT "
                + IntStream.range(0, keys.size())
                        .mapToObj(i -> oneSpelling(keys.get(i), standard) + " AS g" + i + ", ")
                        .collect(Collectors.joining())
                + aggregates
                + from
                + (keys.isEmpty() ? "" : " GROUP BY " + String.join(", ", keys))
                + one("", "", " HAVING count(*) > 1", " ORDER BY m0");
    }

    private static String oneSpelling(String key, boolean standard) {
        return key.endsWith(".free")
                ? (standard ? "trim_scale(" + key + ")" : key + " > 1")
                : key.endsWith(".f") && standard ? key + " + 0" : key;
    }

    private String table() {
        return "shop." + one("a", "a", "b", "b", "c", "c_low", "odd");
    }

    private String several(int least, Supplier<String> item, String prefix) {
        return IntStream.range(0, least + random.nextInt(3))
                .mapToObj(i -> item.get() + " AS " + prefix + i)
                .collect(Collectors.joining(", "));
    }

    private String aggregate(boolean standard, Supplier<String> condition) {
        String function = one("count", "sum", "avg", "min", "max");
        String argument =
                switch (function) {
                    case "count" -> one("@.v", "@.s", "@.id", "1");
                    case "sum", "avg" ->
                            one(
                                    "@.v",
                                    "@.k",
                                    "@.price",
                                    "@.f",
                                    "coalesce(@.k, 0)",
                                    standard ? one("@.big", "@.free") : "toUInt64(@.id)");
                    default ->
                            one(
                                    "@.v",
                                    "@.big",
                                    "@.price",
                                    "@.f",
                                    "@.s",
                                    "@.day",
                                    "coalesce(@.k, 0)",
                                    standard ? "@.free" : "@.k");
                };
        String call =
                random.nextInt(4) > 0
                        ? function + "(" + argument + ")"
                        : standard
                                ? function
                                        + "("
                                        + argument
                                        + ") FILTER (WHERE "
                                        + condition.get()
                                        + ")"
                                : function + "If(" + argument + ", " + condition.get() + ")";
        return argument.equals("@.f")
                ? call + " + 0"
                : argument.equals("@.free") && function.startsWith("m")
                        ? "trim_scale(" + call + ")"
                        : call;
    }
}
