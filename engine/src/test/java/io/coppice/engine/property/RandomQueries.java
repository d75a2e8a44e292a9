package io.coppice.engine.property;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.jspecify.annotations.Nullable;

/// Makes queries whose answer is one multiset, or one list, of rows, whatever the plan. They read
/// the tables `t` and `u` and the view `v`, which all have the columns of [AwkwardRows].
final class RandomQueries {
    /// @param oracle a query that gets there another way: `limit` of its rows, from `offset`, are
    ///   the answer
    record Query(String sql, boolean ordered, @Nullable String oracle, int offset, int limit) {}

    static final String VIEW =
            "CREATE OR REPLACE VIEW v AS SELECT * FROM t WHERE few != 2 UNION ALL SELECT * FROM t WHERE few = 2 AND id % 2 = 0";

    private static final List<String> AGGREGATES =
            Templates.split(
                    """
                    count(); count(); count({integer}); count({text}); sum({integer}); sum({integer}); sum({decimal})
                    avg(toInt32({integer})); avg(i16); min({integer}); max({integer}); min({text}); max({text}); min({moment})
                    max({moment}); min({decimal}); max({decimal}); min({uuid}); max({enum}); min({float}) + 0; max({float}) + 0
                    countIf({condition}); sumIf({integer}, {condition}); minIf({moment}, {condition}); maxIf({text}, {condition})
                    uniqExact({integer}); count(DISTINCT {text}); sum({condition})\
                    """);

    private final Random random;
    private final RandomTerms terms;

    RandomQueries(Random random, RandomTerms terms) {
        this.random = random;
        this.terms = terms;
    }

    Query filter() {
        String predicate = terms.predicate(random.nextInt(4)).sql();
        return new Query(
                "SELECT count(), sum(intHash32(id)) FROM t WHERE " + predicate,
                false,
                "SELECT countIf(p), sum(if(p, intHash32(id), 0)) FROM (SELECT id, materialize("
                        + predicate
                        + ") AS p FROM t)",
                0,
                1);
    }

    /// Reads other columns of the rows that a filter keeps.
    Query rows() {
        return unordered(
                "SELECT id, "
                        + value(1).sql()
                        + ", "
                        + value(0).sql()
                        + " FROM "
                        + source()
                        + " WHERE "
                        + predicate());
    }

    Query aggregate() {
        List<String> keys = new ArrayList<>();
        for (int i = random.nextInt(3); i > 0; i--) {
            keys.add(
                    random.nextInt(4) == 0
                            ? predicate()
                            : comparable(terms.keyFamily(), random.nextInt(3)));
        }
        List<String> selected = new ArrayList<>();
        List<String> names = new ArrayList<>();
        for (String key : keys) {
            names.add("k" + names.size());
            selected.add(key + " AS " + names.getLast());
        }
        for (int i = random.nextInt(3); i >= 0; i--) {
            selected.add(
                    terms.fill(terms.pick(AGGREGATES), random.nextInt(4) == 0 ? 2 : 1).sql()
                            + " AS a"
                            + i);
        }
        return unordered(
                "SELECT "
                        + String.join(", ", selected)
                        + " FROM "
                        + source()
                        + maybeWhere()
                        + (keys.isEmpty() ? "" : " GROUP BY " + String.join(", ", names)));
    }

    /// Without `id` as the last key there are ties, and so only the keys are selected.
    Query top() {
        List<String> selected = new ArrayList<>();
        List<String> order = new ArrayList<>();
        for (int i = random.nextInt(2); i >= 0; i--) {
            Family family = terms.scalarFamily();
            String key = terms.term(family, random.nextInt(3)).sql();
            selected.add(key + (family == Family.FLOAT ? " + 0" : "") + " AS k" + i);
            order.add(
                    key
                            + terms.pick(List.of("", " DESC"))
                            + terms.pick(List.of("", "", " NULLS FIRST", " NULLS LAST")));
        }
        if (random.nextBoolean()) {
            selected.add("id");
            order.add(terms.pick(List.of("id", "id DESC")));
        }
        String sorted =
                "SELECT "
                        + String.join(", ", selected)
                        + " FROM "
                        + source()
                        + maybeWhere()
                        + " ORDER BY "
                        + String.join(", ", order);
        int offset = random.nextInt(3) == 0 ? random.nextInt(20) : 0;
        int limit = terms.pick(List.of(1, 2, 5, 17, 60));
        return new Query(
                sorted + " LIMIT " + limit + " OFFSET " + offset, true, sorted, offset, limit);
    }

    /// Any rows may fill a plain LIMIT, so this counts them, and those that do not belong.
    Query limit() {
        String predicate = predicate();
        int limit = 1 + random.nextInt(40);
        return new Query(
                "SELECT count(), countIf(materialize(%s)) FROM (SELECT * FROM t WHERE %s LIMIT %d)"
                        .formatted(predicate, predicate, limit),
                false,
                "SELECT least(count(), %d) AS n, n FROM t WHERE %s".formatted(limit, predicate),
                0,
                1);
    }

    Query join() {
        String kind = terms.pick(List.of("INNER", "INNER", "LEFT", "RIGHT", "FULL"));
        List<Term> key = keyPair();
        String condition = key.getFirst().sql("l") + " = " + key.getLast().sql("r");
        String rest =
                switch (random.nextInt(7)) {
                    case 0 -> " AND " + terms.residual().sql("l");
                    case 1 -> " AND " + terms.residual().sql("r");
                    case 2 ->
                            " AND "
                                    + terms.term(Family.INTEGER, 1).sql("l")
                                    + " < "
                                    + terms.term(Family.INTEGER, 1).sql("r");
                    case 3 -> " AND l.few = r.few";
                    default -> "";
                };
        String where =
                random.nextBoolean()
                        ? ""
                        : " WHERE " + terms.predicate(1).sql(terms.pick(List.of("l", "r")));
        String left = "t";
        String right = random.nextInt(4) == 0 ? "u" : "(SELECT * FROM u WHERE " + predicate() + ")";
        boolean swapped = random.nextInt(4) == 0;
        String head =
                "SELECT count(), count(l.id), count(r.id), sum(intHash32(ifNull(l.id, 9999) * 10000 + ifNull(r.id, 9999))) FROM "
                        + (swapped ? right : left)
                        + " AS l "
                        + kind
                        + " JOIN "
                        + (swapped ? left : right)
                        + " AS r ON ";
        return unordered(head + condition + rest + where);
    }

    Query subquery() {
        List<Term> key = keyPair();
        String inner = key.getLast().sql();
        String from = " FROM u WHERE " + predicate() + ")";
        String test =
                switch (random.nextInt(5)) {
                    case 0 -> " NOT IN (SELECT " + inner + from;
                    case 1 -> " >= (SELECT max(" + inner + ")" + from;
                    case 2 -> " = (SELECT min(" + inner + ")" + from;
                    default -> " IN (SELECT " + inner + from;
                };
        return unordered(
                "SELECT count(), sum(intHash32(id)) FROM "
                        + source()
                        + " WHERE "
                        + key.getFirst().sql()
                        + test);
    }

    private List<Term> keyPair() {
        Family family = terms.keyFamily();
        Term left = terms.term(family, random.nextInt(3));
        return List.of(
                left,
                random.nextBoolean() || !terms.mayMix(family)
                        ? left
                        : terms.term(family, random.nextInt(2)));
    }

    private String source() {
        return switch (random.nextInt(10)) {
            case 0 -> "v";
            case 1 -> "(SELECT * FROM t WHERE " + predicate() + " UNION ALL SELECT * FROM u)";
            case 2 -> "(SELECT * FROM t ORDER BY id DESC LIMIT " + (1 + random.nextInt(200)) + ")";
            default -> "t";
        };
    }

    /// Adding 0 makes one value of the two zeros, either of which may stand for its group.
    private String comparable(Family family, int depth) {
        return terms.term(family, depth).sql() + (family == Family.FLOAT ? " + 0" : "");
    }

    private Term value(int depth) {
        return terms.term(terms.pick(List.of(Family.values())), depth);
    }

    private String predicate() {
        return terms.predicate(random.nextInt(3)).sql();
    }

    private String maybeWhere() {
        return random.nextInt(3) == 0 ? "" : " WHERE " + predicate();
    }

    private static Query unordered(String sql) {
        return new Query(sql, false, null, 0, 0);
    }
}
