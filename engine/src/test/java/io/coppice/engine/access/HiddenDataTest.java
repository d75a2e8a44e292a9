package io.coppice.engine.access;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// Two servers have the same users, and differ only in data that one user may not read. That user
/// must get the same rows, errors and figures from both, and the rows must be those of a table that
/// holds nothing else.
class HiddenDataTest {
    private static final List<String> COLUMNS = List.of("a", "b", "s");
    private static final List<String> CONDITIONS =
            List.of(
                    "g = 1",
                    "g < 3",
                    "g % 2 = 0",
                    "g IN (SELECT g FROM d.allowed)",
                    "g != 4",
                    "id > 100",
                    "id % 3 != 0");

    /// Hidden rows hold zeros and words, on which some of these fail.
    private static final List<String> FILTERS =
            List.of(
                    "a = #",
                    "b > #",
                    "intDiv(100, a) > #",
                    "toInt32(s) < #",
                    "throwIf(b = 0) = 0",
                    "s LIKE '%#%'",
                    "id < #0",
                    "a IN (SELECT b FROM @)",
                    "arrayExists(x -> x = a, [#, b])",
                    "toInt32(s) = # OR a = 0",
                    "1");

    private static final List<String> QUERIES =
            List.of(
                    "SELECT count() FROM @ WHERE ?",
                    "SELECT min(a), max(b), uniqExact(s) FROM @ WHERE ?",
                    "SELECT id, a FROM @ WHERE ? AND ? ORDER BY id",
                    "SELECT id FROM @ WHERE ? ORDER BY intDiv(7, a) DESC, id LIMIT 3",
                    "SELECT id FROM @ WHERE ? ORDER BY b, id LIMIT 3",
                    "SELECT toInt32(s) AS k, sum(b) FROM @ WHERE ? GROUP BY k ORDER BY k",
                    "SELECT a, count() FROM @ GROUP BY a ORDER BY a",
                    "SELECT DISTINCT s FROM @ ORDER BY s",
                    "SELECT count() FROM @ x JOIN (SELECT id FROM @ WHERE ?) y ON intDiv(x.id, x.a) = y.id",
                    "SELECT sum(id) FROM @ JOIN numbers(#) n ON a = n.number",
                    "SELECT (SELECT max(a) FROM @ WHERE ?)",
                    "WITH w AS (SELECT id, b FROM @ WHERE ?) SELECT id FROM w WHERE b = (SELECT max(b) FROM w) ORDER BY id");

    private static final List<String> PROBES =
            List.of(
                    "EXPLAIN SELECT count() FROM @ WHERE ?",
                    "EXPLAIN ESTIMATE SELECT a FROM @ WHERE ?",
                    "EXPLAIN SELECT 1 FROM @ JOIN numbers(300) n ON id = n.number",
                    "SELECT * FROM splits('SELECT id FROM @', 10)",
                    "SELECT sum(id) FROM @ WHERE ? SETTINGS max_rows_to_read = #0",
                    "SELECT max(_part_offset) FROM @",
                    "SELECT 1 FROM @ WHERE ? LIMIT # FORMAT JSONCompact SETTINGS output_format_write_statistics = 0",
                    "SELECT id FROM @ ORDER BY id DESC LIMIT # FORMAT JSONCompact SETTINGS output_format_write_statistics = 0",
                    "ADVISE TABLE @",
                    "CHECK TABLE @",
                    "DELETE FROM @ WHERE ?",
                    "SELECT name, total_rows, total_bytes, parts, total_marks FROM system.tables WHERE database = 'd'",
                    "SELECT name, data_uncompressed_bytes FROM system.columns WHERE database = 'd'",
                    "SELECT count() FROM system.parts",
                    "SELECT data_compressed_bytes FROM system.data_skipping_indices",
                    "SELECT count() FROM system.projection_parts",
                    "SELECT count() FROM system.self_tuning",
                    "SELECT count() FROM system.skipping_map",
                    "SELECT sum(length(tables)) FROM system.query_log");

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12})
    void hiddenDataChangesNothing(long seed, @TempDir Path directory) {
        Random random = new Random(seed);
        List<String> rules =
                new ArrayList<>(List.of("CREATE USER u", "CREATE ROLE r", "GRANT r TO u"));
        boolean throughView = seed % 3 == 0;
        String name = throughView ? "d.v" : "d.t";
        String visible = hideRows(throughView, seed % 4 == 1, rules, random);
        List<String> hidden =
                COLUMNS.stream()
                        .filter(column ->
                                random.nextInt(6) == 0 || (column.equals("b") && seed % 4 == 1))
                        .toList();
        String granted =
                COLUMNS.stream()
                        .filter(column -> !hidden.contains(column))
                        .map(column -> ", " + column)
                        .collect(Collectors.joining());
        rules.add(
                "GRANT INSERT, SELECT"
                        + (hidden.isEmpty() ? "" : "(id" + granted + ")")
                        + " ON "
                        + name
                        + " TO "
                        + pick(List.of("u", "r"), random));
        String order = pick(List.of("id", "(g, id)", "a", "s"), random);
        try (Office first = new Office(directory.resolve("first"));
                Office second = new Office(directory.resolve("second"))) {
            fill(first, 0, order, visible, hidden, rules);
            fill(second, 1, order, visible, hidden, rules);
            first.run("CREATE TABLE d.model ORDER BY id AS SELECT * FROM d.t WHERE " + visible);
            for (int i = 0; i < 60; i++) {
                boolean isProbe = i % 3 == 0;
                String pattern = expand(pick(isProbe ? PROBES : QUERIES, random), random);
                String sql = pattern.replace("@", name);
                Office.Reply reply = first.reply("u", sql);
                assertThat(second.reply("u", sql)).as("%s under %s", sql, rules).isEqualTo(reply);
                if (!isProbe && (hidden.isEmpty() || !reply.text().contains("ACCESS_DENIED"))) {
                    assertThat(reply.text())
                            .as("%s under %s", sql, rules)
                            .isEqualTo(first.as("default", pattern.replace("@", "d.model")));
                }
            }
        }
    }

    /// Adds a view or policies, and gives the condition for the rows that they show.
    private static String hideRows(
            boolean throughView, boolean none, List<String> rules, Random random) {
        String one = none ? "1" : pick(CONDITIONS, random);
        if (throughView) {
            rules.add(
                    "CREATE VIEW d.v SQL SECURITY DEFINER AS SELECT id, a, b, s FROM d.t WHERE "
                            + one);
            return one;
        }
        if (none) {
            return one;
        }
        String other = pick(CONDITIONS, random);
        String needed = pick(CONDITIONS, random);
        rules.add("CREATE ROW POLICY one ON d.t USING " + one + " TO u");
        rules.add(
                "CREATE ROW POLICY other ON d.t USING "
                        + other
                        + " TO "
                        + pick(List.of("r", "ALL EXCEPT default"), random));
        rules.add(
                "CREATE ROW POLICY needed ON d.t USING "
                        + needed
                        + " AS RESTRICTIVE TO "
                        + pick(List.of("u", "r"), random));
        return "(" + one + " OR " + other + ") AND " + needed;
    }

    private static void fill(
            Office office,
            int world,
            String order,
            String visible,
            List<String> hidden,
            List<String> rules) {
        office.run(
                "CREATE DATABASE d",
                "CREATE TABLE d.allowed ORDER BY g AS SELECT arrayJoin([0, 3]) AS g",
                "CREATE TABLE d.t (id UInt64, g UInt8, a Int32, b Int32, s LowCardinality(String), INDEX i b TYPE bloom_filter,"
                        + " PROJECTION p (SELECT a, count() GROUP BY a)) ORDER BY "
                        + order
                        + " SETTINGS index_granularity = 16");
        String values =
                COLUMNS.stream()
                        .map(column -> {
                            String own =
                                    "1 + cityHash64(id, '"
                                            + column
                                            + "', "
                                            + (hidden.contains(column) ? world : 0)
                                            + ") % 9";
                            String secret =
                                    "cityHash64(id, " + world + ") % " + (world == 0 ? 40 : 2);
                            return column.equals("s")
                                    ? "if(shown, toString("
                                            + own
                                            + "), concat('secret', toString("
                                            + secret
                                            + ")))"
                                    : "if(shown, " + own + ", " + secret + ")";
                        })
                        .collect(Collectors.joining(", "));
        // The second has more hidden rows.
        office.run(
                "INSERT INTO d.t SELECT id, g, "
                        + values
                        + " FROM (SELECT number AS id, intHash32(number) % 5 AS g, "
                        + visible
                        + " AS shown FROM numbers("
                        + (400 + 500 * world)
                        + ")) WHERE id < 400 OR NOT shown",
                "OPTIMIZE TABLE d.t FINAL");
        office.run(rules.toArray(String[]::new));
    }

    private static String expand(String pattern, Random random) {
        return Pattern.compile("#")
                .matcher(
                        Pattern.compile("\\?")
                                .matcher(pattern)
                                .replaceAll(_ -> "(" + pick(FILTERS, random) + ")"))
                .replaceAll(_ -> Integer.toString(1 + random.nextInt(9)));
    }

    private static String pick(List<String> choices, Random random) {
        return choices.get(random.nextInt(choices.size()));
    }
}
