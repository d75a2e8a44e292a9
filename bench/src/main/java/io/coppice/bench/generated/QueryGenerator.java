package io.coppice.bench.generated;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/// Mixes filters, functions, groups, joins, windows, sorts and subqueries over the tables of
/// `generated.load.sql`. Each query has a short answer that depends on all of its work.
public final class QueryGenerator {
    /// A key of `g`, and the table and column that it meets.
    private static final List<List<String>> JOINS =
            List.of(
                    List.of("small", "few", "k"),
                    List.of("city", "few", "label"),
                    List.of("mid", "many", "k"),
                    List.of("gappy", "many", "k"),
                    List.of("skew", "many", "k"),
                    List.of("who", "many", "label"),
                    List.of("big", "most", "k"),
                    List.of("note", "most", "label"));

    private static final List<String> FRAMES =
            List.of(
                    "",
                    " ROWS BETWEEN 9 PRECEDING AND CURRENT ROW",
                    " ROWS BETWEEN 500 PRECEDING AND 500 FOLLOWING");

    private final RandomGenerator random;
    private final Formulas formulas;

    /// One query in both engines' words.
    public record Query(String name, String clickHouse, String duckDb) {}

    private QueryGenerator(long seed) {
        random = new SplittableRandom(seed);
        formulas = new Formulas(random);
    }

    /// The queries of a seed, with the shapes in turn.
    public static List<Query> queries(long seed, int count) {
        QueryGenerator generator = new QueryGenerator(seed);
        List<Map.Entry<String, Supplier<String>>> shapes =
                List.of(
                        Map.entry("scan", generator::scan),
                        Map.entry("group", generator::group),
                        Map.entry("top-groups", generator::topGroups),
                        Map.entry("sort", generator::sort),
                        Map.entry("window", generator::window),
                        Map.entry("join", generator::join),
                        Map.entry("subquery", generator::subquery),
                        Map.entry("set", generator::set));
        return IntStream.range(0, count)
                .mapToObj(number -> {
                    Map.Entry<String, Supplier<String>> shape = shapes.get(number % shapes.size());
                    String text = shape.getValue().get();
                    return new Query(
                            shape.getKey() + "-" + (1 + number / shapes.size()),
                            Formula.spelled(text, false),
                            Formula.spelled(text, true));
                })
                .toList();
    }

    private String table() {
        return random.nextBoolean() ? "g" : "g WHERE " + formulas.condition();
    }

    private List<Formula> some(int most, Supplier<Formula> source) {
        return Stream.generate(source).limit(1 + random.nextInt(most)).distinct().toList();
    }

    private Formula key() {
        return formulas.value(formula -> formula.sort() != Formula.Sort.FLOAT);
    }

    private Formula number() {
        return formulas.value(formula ->
                formula.sort() == Formula.Sort.FLOAT || formula.sort() == Formula.Sort.DECIMAL);
    }

    private static String list(List<Formula> items, BiFunction<Formula, String, String> spelling) {
        return IntStream.range(0, items.size())
                .mapToObj(i -> spelling.apply(items.get(i), "c" + i))
                .collect(Collectors.joining(", "));
    }

    private static String select(List<Formula> items, String from) {
        return "SELECT "
                + list(items, (formula, name) -> formula.text() + " AS " + name)
                + " FROM "
                + from;
    }

    private static String names(List<Formula> items) {
        return list(items, (_, name) -> name);
    }

    private static String digest(List<Formula> items, String query) {
        return "SELECT count(*), " + list(items, Formula::digest) + " FROM (" + query + ") AS q";
    }

    private static List<Formula> both(List<Formula> first, List<Formula> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }

    private String scan() {
        List<Formula> items = some(3, random.nextBoolean() ? formulas::value : formulas::aggregate);
        return digest(items, select(items, "g WHERE " + formulas.condition()));
    }

    private String group() {
        List<Formula> keys = some(3, this::key);
        List<Formula> items = both(keys, some(3, formulas::aggregate));
        return digest(items, select(items, table()) + " GROUP BY " + names(keys));
    }

    private String topGroups() {
        List<Formula> keys =
                some(
                        2,
                        () ->
                                formulas.value(formula ->
                                        formula.sort() != Formula.Sort.FLOAT
                                                && formula.sort() != Formula.Sort.OTHER));
        List<Formula> items =
                both(
                        keys,
                        List.of(
                                formulas.aggregate(),
                                new Formula("count(*)", Formula.Sort.INTEGER, 0)));
        return digest(
                items,
                select(items, table())
                        + " GROUP BY "
                        + names(keys)
                        + " ORDER BY c"
                        + (items.size() - 1)
                        + " DESC, "
                        + names(keys)
                        + " LIMIT 20");
    }

    private String order() {
        return list(
                        some(
                                2,
                                () ->
                                        formulas.value(
                                                formula -> formula.sort() != Formula.Sort.OTHER)),
                        (formula, _) -> formula.text() + (random.nextBoolean() ? " DESC" : ""))
                + ", id";
    }

    private String sort() {
        List<Formula> items = some(4, formulas::value);
        return digest(
                items,
                select(items, table())
                        + " ORDER BY "
                        + order()
                        + formulas.anyOf(
                                List.of(
                                        " LIMIT 10",
                                        " LIMIT 1000",
                                        " LIMIT 100000",
                                        " LIMIT 10 OFFSET 200000",
                                        " LIMIT 100000000")));
    }

    private String window() {
        String over =
                " OVER ("
                        + (random.nextInt(5) == 0 ? "" : "PARTITION BY " + key().text() + " ")
                        + "ORDER BY "
                        + order();
        Formula value = number();
        Formula rank =
                new Formula(
                        formulas.anyOf(List.of("row_number()", "rank()", "dense_rank()"))
                                + over
                                + ")",
                        Formula.Sort.INTEGER,
                        0);
        Formula call =
                switch (random.nextInt(4)) {
                    case 0 ->
                            new Formula(
                                    formulas.anyOf(List.of("sum(", "avg(", "max("))
                                            + value.text()
                                            + ")"
                                            + over
                                            + formulas.anyOf(FRAMES)
                                            + ")",
                                    Formula.Sort.FLOAT,
                                    0);
                    case 1 ->
                            new Formula(
                                    formulas.anyOf(List.of("lag(", "lead("))
                                            + value.text()
                                            + ")"
                                            + over
                                            + ")",
                                    Formula.Sort.FLOAT,
                                    0);
                    case 2 ->
                            new Formula(
                                    "avg("
                                            + value.text()
                                            + ") OVER (PARTITION BY "
                                            + key().text()
                                            + ")",
                                    Formula.Sort.FLOAT,
                                    0);
                    default -> rank;
                };
        List<Formula> items = List.of(call, formulas.value());
        return digest(items, select(items, table()))
                + (call.equals(rank) && random.nextBoolean() ? " WHERE c0 <= 3" : "");
    }

    private String join() {
        StringBuilder from = new StringBuilder("g");
        List<Formula> keys = new ArrayList<>();
        List<Formula> totals = new ArrayList<>(List.of(formulas.aggregate()));
        for (int i = random.nextInt(2); i >= 0; i--) {
            List<String> join = formulas.anyOf(JOINS);
            String side =
                    random.nextBoolean()
                            ? join.get(1)
                            : "(SELECT * FROM "
                                    + join.get(1)
                                    + " WHERE weight < "
                                    + formulas.anyOf(List.of(2, 30, 100))
                                    + ")";
            from.append(
                    " %sJOIN %s AS d%d ON %s = d%3$d.%s"
                            .formatted(
                                    random.nextInt(3) == 0 ? "LEFT " : "",
                                    side,
                                    i,
                                    join.get(0),
                                    join.get(2)));
            keys.add(
                    random.nextInt(3) == 0
                            ? new Formula("d" + i + ".label", Formula.Sort.TEXT, 0)
                            : new Formula("d" + i + ".part", Formula.Sort.INTEGER, 0));
            totals.add(new Formula("sum(d" + i + ".weight)", Formula.Sort.FLOAT, 0));
        }
        List<Formula> items = both(keys, totals);
        return digest(
                        items,
                        select(items, from + table().substring(1)) + " GROUP BY " + names(keys))
                + "{ SETTINGS join_use_nulls = 1|}";
    }

    private String subquery() {
        List<String> join = formulas.anyOf(JOINS);
        Formula key =
                formulas.value(formula ->
                        formula.sort() == Formula.Sort.INTEGER
                                || formula.sort() == Formula.Sort.TEXT);
        String value = number().text();
        String from =
                switch (random.nextInt(4)) {
                    case 0 ->
                            "g WHERE "
                                    + key.text()
                                    + " IN (SELECT "
                                    + key.text()
                                    + " FROM g WHERE "
                                    + formulas.condition()
                                    + ")";
                    case 1 ->
                            "g WHERE %sEXISTS (SELECT 1 FROM %s AS d WHERE d.%s = g.%s AND d.weight < 60)"
                                    .formatted(
                                            random.nextBoolean() ? "NOT " : "",
                                            join.get(1),
                                            join.get(2),
                                            join.get(0));
                    case 2 ->
                            "g JOIN (SELECT %s AS k, max(%s) AS most FROM g GROUP BY k) AS m ON %1$s = k WHERE %2$s = most"
                                    .formatted(key.text(), value);
                    default ->
                            "g WHERE %s < (SELECT max(%1$s) FROM g WHERE %s)"
                                    .formatted(value, formulas.condition());
                };
        List<Formula> items = some(2, formulas::aggregate);
        return digest(items, select(items, from));
    }

    private String set() {
        List<Formula> keys = some(2, this::key);
        return switch (random.nextInt(4)) {
            case 0 -> digest(keys, select(keys, table()).replaceFirst("SELECT", "SELECT DISTINCT"));
            case 1 ->
                    digest(
                            keys,
                            select(keys, "g WHERE " + formulas.condition())
                                    + formulas.anyOf(
                                            List.of(
                                                    " UNION DISTINCT ",
                                                    " INTERSECT DISTINCT ",
                                                    " EXCEPT DISTINCT "))
                                    + select(keys, "g WHERE " + formulas.condition()));
            case 2 -> {
                List<Formula> totals = some(2, formulas::aggregate);
                yield digest(
                        totals,
                        select(totals, table())
                                + " GROUP BY "
                                + formulas.anyOf(List.of("ROLLUP (", "CUBE ("))
                                + formulas.anyOf(List.of("tag", "tiny", "city"))
                                + ", "
                                + formulas.anyOf(List.of("small", "dt", "mid"))
                                + ")");
            }
            default -> {
                Formula element =
                        formulas.anyOf(
                                List.of(
                                        new Formula(
                                                "{arrayJoin|unnest}(tags)", Formula.Sort.TEXT, 0),
                                        new Formula(
                                                "{arrayJoin|unnest}(nums)",
                                                Formula.Sort.INTEGER,
                                                0)));
                List<Formula> items =
                        List.of(
                                element,
                                formulas.value(formula ->
                                        formula.values() <= 2000
                                                && formula.sort() != Formula.Sort.FLOAT),
                                new Formula("count(*)", Formula.Sort.INTEGER, 0));
                yield digest(
                        items,
                        "SELECT c0, c1, count(*) AS c2 FROM ("
                                + select(items.subList(0, 2), table())
                                + ") AS e GROUP BY c0, c1");
            }
        };
    }
}
