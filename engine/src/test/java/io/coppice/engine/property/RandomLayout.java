package io.coppice.engine.property;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/// A random way to store rows: keys, granularity, indexes, and the inserts, merges and deletes that
/// shape the parts.
///
/// @param terms what the keys and indexes are made of
record RandomLayout(List<String> statements, List<Term> terms) {
    private static final List<String> SORT_KEYS =
            Templates.split(
                    """
                    {integer}; {float}; {decimal}; {text}; {date}; {time}; {enum}; {uuid}; toDate({time}); negate({integer})
                    toStartOfHour({time}, 'Europe/London'); lower({text}); intHash32({integer})\
                    """);

    private static final List<String> PARTITION_KEYS =
            Templates.split(
                    """
                    toYear({moment}); toQuarter({moment}); (toUInt8({integer}) % 4); (intHash32({integer}) % 3); sign({integer})
                    left({text}, 1); {enum}; toDayOfWeek({moment}); ({float} > 0); (length({text}) % 3)\
                    """);

    private static final List<String> INDEXED =
            Templates.split(
                    """
                    {integer}; {integer}; {float}; {decimal}; {text}; {date}; {time}; {uuid}; {enum}; lower({text}); toHour({time})
                    ({integer} * {integer}); (toUInt8({integer}) % 7)\
                    """);

    static RandomLayout of(Random random, AwkwardRows rows, String table) {
        return of(random, rows, table, 0);
    }

    /// @param copies how often the rows are added again, under new ids, for a table that takes
    ///   several threads
    static RandomLayout of(Random random, AwkwardRows rows, String table, int copies) {
        RandomTerms terms = new RandomTerms(random, rows, true);
        List<Term> used = new ArrayList<>();
        List<String> order = new ArrayList<>();
        for (int i = random.nextInt(4); i > 0; i--) {
            used.add(terms.fill(terms.pick(SORT_KEYS), 1));
            order.add(used.getLast().sql());
        }
        String partition = "";
        if (random.nextInt(3) > 0) {
            used.add(terms.fill(terms.pick(PARTITION_KEYS), 1));
            partition = " PARTITION BY " + used.getLast().sql();
        }
        List<String> indexes = new ArrayList<>();
        for (String type :
                List.of("minmax", "set(3)", "set(0)", "bloom_filter(0.01)", "bloom_filter")) {
            used.add(terms.fill(terms.pick(INDEXED), 1));
            indexes.add(used.getLast().sql() + " TYPE " + type);
        }
        for (String type :
                List.of(
                        "tokenbf_v1(256, 2, 0)",
                        "ngrambf_v1(3, 256, 2, 0)",
                        "ngrambf_v1(2, 512, 3, 1)")) {
            used.add(terms.fill(terms.pick(List.of("{text}", "{text}", "lower({text})")), 1));
            indexes.add(used.getLast().sql() + " TYPE " + type);
        }
        indexes.add("line TYPE tokenbf_v1(512, 3, 0)");

        StringBuilder declared = new StringBuilder(rows.declarations());
        List<String> later = new ArrayList<>();
        for (int i = 0; i < indexes.size(); i++) {
            String index =
                    "INDEX x"
                            + i
                            + " "
                            + indexes.get(i)
                            + " GRANULARITY "
                            + (1 + random.nextInt(3));
            if (random.nextInt(6) > 0) {
                declared.append(", ").append(index);
            } else {
                later.add("ALTER TABLE " + table + " ADD " + index);
                if (random.nextBoolean()) {
                    later.add("ALTER TABLE " + table + " MATERIALIZE INDEX x" + i);
                }
            }
        }
        List<String> statements = new ArrayList<>();
        statements.add(
                "CREATE OR REPLACE TABLE "
                        + table
                        + " ("
                        + declared
                        + ") ENGINE = MergeTree"
                        + partition
                        + " ORDER BY ("
                        + (order.isEmpty() ? "id" : String.join(", ", order) + ", id")
                        + ") SETTINGS allow_nullable_key = 1, index_granularity = "
                        + terms.pick(
                                copies == 0
                                        ? List.of(1, 2, 3, 4, 7, 8, 16, 64)
                                        : List.of(64, 200, 1024, 8192)));
        // With merges on, small inserts stay in memtables.
        if (random.nextInt(3) > 0) {
            statements.add("SYSTEM STOP MERGES " + table);
        }
        for (int from = 0; from < rows.count(); ) {
            int to = Math.min(rows.count(), from + 1 + random.nextInt(rows.count()));
            statements.add(rows.insert(table, from, to));
            if (from == 0) {
                statements.addAll(later);
            }
            from = to;
        }
        if (copies > 0) {
            statements.add(
                    "INSERT INTO %s SELECT id + %d * (number + 1), * EXCEPT (id, number) FROM %s, numbers(%d)"
                            .formatted(table, rows.count(), table, copies));
        }
        if (random.nextBoolean()) {
            statements.add("SYSTEM START MERGES " + table);
            statements.add("OPTIMIZE TABLE " + table + " FINAL");
        }
        return new RandomLayout(statements, used);
    }
}
