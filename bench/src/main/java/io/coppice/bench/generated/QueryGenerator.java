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
    private final Terms terms;

    /// One query in both engines' words.
    public record Query(String name, String clickHouse, String duckDb) {}

    private QueryGenerator(long seed) {
        random = new SplittableRandom(seed);
        terms = new Terms(random);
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
                            Term.spelled(text, false),
                            Term.spelled(text, true));
                })
                .toList();
    }

    private String table() {
        return random.nextBoolean() ? "g" : "g WHERE " + terms.condition();
    }

    private List<Term> some(int most, Supplier<Term> source) {
        return Stream.generate(source).limit(1 + random.nextInt(most)).distinct().toList();
    }

    private Term key() {
        return terms.value(term -> term.sort() != Term.Sort.FLOAT);
    }

    private Term number() {
        return terms.value(
                term -> term.sort() == Term.Sort.FLOAT || term.sort() == Term.Sort.DECIMAL);
    }

    private static String list(List<Term> items, BiFunction<Term, String, String> spelling) {
        return IntStream.range(0, items.size())
                .mapToObj(i -> spelling.apply(items.get(i), "c" + i))
                .collect(Collectors.joining(", "));
    }

    private static String select(List<Term> items, String from) {
        return "SELECT "
                + list(items, (term, name) -> term.text() + " AS " + name)
                + " FROM "
                + from;
    }

    private static String names(List<Term> items) {
        return list(items, (_, name) -> name);
    }

    private static String digest(List<Term> items, String query) {
        return "SELECT count(*), " + list(items, Term::digest) + " FROM (" + query + ") AS q";
    }

    private static List<Term> both(List<Term> first, List<Term> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }

    private String scan() {
        List<Term> items = some(3, random.nextBoolean() ? terms::value : terms::aggregate);
        return digest(items, select(items, "g WHERE " + terms.condition()));
    }

    private String group() {
        List<Term> keys = some(3, this::key);
        List<Term> items = both(keys, some(3, terms::aggregate));
        return digest(items, select(items, table()) + " GROUP BY " + names(keys));
    }

    private String topGroups() {
        List<Term> keys =
                some(
                        2,
                        () ->
                                terms.value(term ->
                                        term.sort() != Term.Sort.FLOAT
                                                && term.sort() != Term.Sort.OTHER));
        List<Term> items =
                both(keys, List.of(terms.aggregate(), new Term("count(*)", Term.Sort.INTEGER, 0)));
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
                        some(2, () -> terms.value(term -> term.sort() != Term.Sort.OTHER)),
                        (term, _) -> term.text() + (random.nextBoolean() ? " DESC" : ""))
                + ", id";
    }

    private String sort() {
        List<Term> items = some(4, terms::value);
        return digest(
                items,
                select(items, table())
                        + " ORDER BY "
                        + order()
                        + terms.anyOf(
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
        Term value = number();
        Term rank =
                new Term(
                        terms.anyOf(List.of("row_number()", "rank()", "dense_rank()")) + over + ")",
                        Term.Sort.INTEGER,
                        0);
        Term call =
                switch (random.nextInt(4)) {
                    case 0 ->
                            new Term(
                                    terms.anyOf(List.of("sum(", "avg(", "max("))
                                            + value.text()
                                            + ")"
                                            + over
                                            + terms.anyOf(FRAMES)
                                            + ")",
                                    Term.Sort.FLOAT,
                                    0);
                    case 1 ->
                            new Term(
                                    terms.anyOf(List.of("lag(", "lead("))
                                            + value.text()
                                            + ")"
                                            + over
                                            + ")",
                                    Term.Sort.FLOAT,
                                    0);
                    case 2 ->
                            new Term(
                                    "avg("
                                            + value.text()
                                            + ") OVER (PARTITION BY "
                                            + key().text()
                                            + ")",
                                    Term.Sort.FLOAT,
                                    0);
                    default -> rank;
                };
        List<Term> items = List.of(call, terms.value());
        return digest(items, select(items, table()))
                + (call.equals(rank) && random.nextBoolean() ? " WHERE c0 <= 3" : "");
    }

    private String join() {
        StringBuilder from = new StringBuilder("g");
        List<Term> keys = new ArrayList<>();
        List<Term> totals = new ArrayList<>(List.of(terms.aggregate()));
        for (int i = random.nextInt(2); i >= 0; i--) {
            List<String> join = terms.anyOf(JOINS);
            String side =
                    random.nextBoolean()
                            ? join.get(1)
                            : "(SELECT * FROM "
                                    + join.get(1)
                                    + " WHERE weight < "
                                    + terms.anyOf(List.of(2, 30, 100))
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
                            ? new Term("d" + i + ".label", Term.Sort.TEXT, 0)
                            : new Term("d" + i + ".part", Term.Sort.INTEGER, 0));
            totals.add(new Term("sum(d" + i + ".weight)", Term.Sort.FLOAT, 0));
        }
        List<Term> items = both(keys, totals);
        return digest(
                        items,
                        select(items, from + table().substring(1)) + " GROUP BY " + names(keys))
                + "{ SETTINGS join_use_nulls = 1|}";
    }

    private String subquery() {
        List<String> join = terms.anyOf(JOINS);
        Term key =
                terms.value(
                        term -> term.sort() == Term.Sort.INTEGER || term.sort() == Term.Sort.TEXT);
        String value = number().text();
        String from =
                switch (random.nextInt(4)) {
                    case 0 ->
                            "g WHERE "
                                    + key.text()
                                    + " IN (SELECT "
                                    + key.text()
                                    + " FROM g WHERE "
                                    + terms.condition()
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
                                    .formatted(value, terms.condition());
                };
        List<Term> items = some(2, terms::aggregate);
        return digest(items, select(items, from));
    }

    private String set() {
        List<Term> keys = some(2, this::key);
        return switch (random.nextInt(4)) {
            case 0 -> digest(keys, select(keys, table()).replaceFirst("SELECT", "SELECT DISTINCT"));
            case 1 ->
                    digest(
                            keys,
                            select(keys, "g WHERE " + terms.condition())
                                    + terms.anyOf(
                                            List.of(
                                                    " UNION DISTINCT ",
                                                    " INTERSECT DISTINCT ",
                                                    " EXCEPT DISTINCT "))
                                    + select(keys, "g WHERE " + terms.condition()));
            case 2 -> {
                List<Term> totals = some(2, terms::aggregate);
                yield digest(
                        totals,
                        select(totals, table())
                                + " GROUP BY "
                                + terms.anyOf(List.of("ROLLUP (", "CUBE ("))
                                + terms.anyOf(List.of("tag", "tiny", "city"))
                                + ", "
                                + terms.anyOf(List.of("small", "dt", "mid"))
                                + ")");
            }
            default -> {
                Term element =
                        terms.anyOf(
                                List.of(
                                        new Term("{arrayJoin|unnest}(tags)", Term.Sort.TEXT, 0),
                                        new Term(
                                                "{arrayJoin|unnest}(nums)", Term.Sort.INTEGER, 0)));
                List<Term> items =
                        List.of(
                                element,
                                terms.value(term ->
                                        term.values() <= 2000 && term.sort() != Term.Sort.FLOAT),
                                new Term("count(*)", Term.Sort.INTEGER, 0));
                yield digest(
                        items,
                        "SELECT c0, c1, count(*) AS c2 FROM ("
                                + select(items.subList(0, 2), table())
                                + ") AS e GROUP BY c0, c1");
            }
        };
    }
}
