package io.coppice.engine.property;

import static org.assertj.core.api.Assertions.assertThat;

import io.coppice.engine.property.Database.Answer;
import io.coppice.engine.property.RandomQueries.Query;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/// Skipping changes no answer. It may remove an error, and never adds one.
///
/// Each round stores new rows in a new layout. Round `n` of `coppice.seed` is round 0 of that seed
/// plus `n`, and `coppice.rounds` says how many there are.
class SkippingEquivalenceTest {
    private static final long SEED = Long.getLong("coppice.seed", 1);
    private static final int ROUNDS = Integer.getInteger("coppice.rounds", 12);
    private static final String WITHOUT_SKIPPING = " SETTINGS use_data_skipping = 0";

    /// How many queries of one kind put skipping to the test.
    private static final class Tally {
        int run;
        int answered;
        int skipped;
        int withRows;

        @Override
        public String toString() {
            return "%d run, %d answered, %d skipped something, %d found rows"
                    .formatted(run, answered, skipped, withRows);
        }
    }

    private final Map<String, Tally> tallies = new TreeMap<>();
    private final List<String> failures = new ArrayList<>();
    private long seed;

    @Test
    void randomQueriesGiveTheSameAnswersWithAndWithoutSkipping(@TempDir Path directory) {
        try (Coppice database = new Coppice(directory)) {
            for (seed = SEED; seed < SEED + ROUNDS; seed++) {
                round(database, new Random(seed * 0x9E37_79B9_7F4A_7C15L));
            }
        }
        tallies.forEach((kind, tally) -> System.out.println(kind + ": " + tally));
        assertThat(failures.size())
                .as(() -> String.join("\n", failures.stream().limit(20).toList()))
                .isZero();
        assertThat(tallies)
                .allSatisfy((kind, tally) -> {
                    assertThat(tally.answered)
                            .as("%s answered", kind)
                            .isGreaterThan(tally.run * 3 / 4);
                    assertThat(tally.skipped)
                            .as("%s that skipped", kind)
                            .isGreaterThan(tally.run / 4);
                    assertThat(tally.withRows)
                            .as("%s that found rows", kind)
                            .isGreaterThan(tally.run / 2);
                });
    }

    private void round(Database database, Random random) {
        boolean isLarge = seed % 8 == 0;
        chooseTimeZone(database, random);
        List<AwkwardColumn> columns = AwkwardColumn.all(false);
        RandomLayout.of(random, new AwkwardRows(random, columns, 60), "u")
                .statements()
                .forEach(database::run);
        AwkwardRows rows = new AwkwardRows(random, columns, 150 + random.nextInt(250));
        RandomLayout layout = RandomLayout.of(random, rows, "t", isLarge ? 150 : 0);
        layout.statements().forEach(database::run);
        database.run(RandomQueries.VIEW);
        chooseTimeZone(database, random);
        RandomTerms terms = new RandomTerms(random, rows, false);
        terms.favour(layout.terms());
        RandomQueries queries = new RandomQueries(random, terms);
        int repeats = isLarge ? 8 : 25;
        for (int i = 0; i < repeats; i++) {
            for (int j = 0; j < 4; j++) {
                check(database, "filters", queries.filter());
            }
            check(database, "rows", queries.rows());
            check(database, "aggregates", queries.aggregate());
            check(database, "aggregates", queries.aggregate());
            check(database, "top-k", queries.top());
            check(database, "limits", queries.limit());
            check(database, "joins", queries.join());
            check(database, "subqueries", queries.subquery());
            if (i == repeats / 2) {
                delete(database, terms.predicate(1).sql() + " AND id % 128 < 50");
            }
        }
    }

    /// Keys and indexes are made in one session's zone, and read in another's.
    private static void chooseTimeZone(Database database, Random random) {
        List<String> zones = List.of("UTC", "UTC", "Europe/London", "Africa/Lagos");
        database.run("SET session_timezone = '" + zones.get(random.nextInt(zones.size())) + "'");
    }

    private void delete(Database database, String predicate) {
        Answer kept =
                database.ask(
                        "SELECT id, s, d38, nums FROM t WHERE NOT ifNull(materialize("
                                + predicate
                                + "), 0)"
                                + WITHOUT_SKIPPING);
        if (!kept.failed()) {
            String delete =
                    (seed % 3 == 0 ? "ALTER TABLE t DELETE WHERE " : "DELETE FROM t WHERE ")
                            + predicate;
            database.run(delete);
            expect(
                    delete,
                    "the rows that stay",
                    kept,
                    database.ask("SELECT id, s, d38, nums FROM t"),
                    false);
        }
    }

    private void check(Database database, String kind, Query query) {
        Tally tally = tallies.computeIfAbsent(kind, _ -> new Tally());
        tally.run++;
        Answer skipping = database.ask(query.sql());
        Answer plain = database.ask(query.sql() + WITHOUT_SKIPPING);
        if (plain.failed()) {
            return;
        }
        tally.answered++;
        tally.skipped += skipping.rowsRead() < plain.rowsRead() ? 1 : 0;
        tally.withRows += plain.lines().stream().anyMatch(line -> !line.matches("[0\t]*")) ? 1 : 0;
        expect(query.sql(), "no skipping", plain, skipping, query.ordered());
        if (query.oracle() != null) {
            Answer oracle = database.ask(query.oracle() + WITHOUT_SKIPPING);
            if (!oracle.failed()) {
                List<String> window =
                        oracle.lines().stream().skip(query.offset()).limit(query.limit()).toList();
                expect(
                        query.sql(),
                        "the oracle",
                        new Answer(window, 0, null),
                        plain,
                        query.ordered());
            }
        }
    }

    private void expect(
            String sql, String source, Answer expected, Answer actual, boolean ordered) {
        String difference =
                actual.failed()
                        ? actual.error()
                        : Differences.firstDifference(actual, expected, ordered);
        if (difference != null) {
            failures.add(
                    "seed " + seed + ", against " + source + ": " + difference + "\n    " + sql);
        }
    }
}
