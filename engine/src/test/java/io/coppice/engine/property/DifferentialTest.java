package io.coppice.engine.property;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.coppice.engine.property.Database.Answer;
import io.coppice.engine.property.RandomQueries.Query;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/// Compares Coppice, with skipping, against the same rows in ClickHouse's `Memory` engine, which
/// skips nothing. docs/testing.md has the command.
@EnabledIfSystemProperty(named = "coppice.clickhouse", matches = ".+")
class DifferentialTest {
    private static final int ROWS = 300;
    private static final int BATCH = 25;
    private static final int TABLES = 20;

    private final Random random = new Random(Long.getLong("coppice.seed", 1));
    private Coppice ours;
    private ClickHouse theirs;
    private Differences differences;
    private Differences refusals;
    private int compared;

    private record Checked(Term predicate, String checksum) {}

    @BeforeEach
    void connect(@TempDir Path directory) throws IOException {
        theirs = new ClickHouse(URI.create(System.getProperty("coppice.clickhouse")));
        ours = new Coppice(directory);
        differences = new Differences(ours, theirs);
        refusals = new Differences(ours, theirs);
    }

    @AfterEach
    void disconnect() {
        ours.close();
        theirs.close();
    }

    @Test
    void predicatesKeepTheSameRows() {
        int batches =
                Math.ceilDiv(Integer.getInteger("coppice.predicates", 100_000), TABLES * BATCH);
        for (int table = 0; table < TABLES; table++) {
            RandomTerms terms = load("t");
            for (int batch = 0; batch < batches; batch++) {
                List<Checked> answered = new ArrayList<>();
                for (int i = 0; i < BATCH; i++) {
                    Term predicate = terms.predicate(random.nextInt(3));
                    Answer answer =
                            ours.ask("SELECT sum(intHash32(id)) FROM t WHERE " + predicate.sql());
                    if (answer.failed()) {
                        refused("Coppice", answer, predicate.sql());
                    } else {
                        answered.add(new Checked(predicate, answer.lines().getFirst()));
                    }
                }
                compare(answered);
            }
        }
        conclude("predicates", TABLES * batches * BATCH);
    }

    /// Asks for a batch at once, and halves it to find what ClickHouse refuses.
    private void compare(List<Checked> batch) {
        if (batch.isEmpty()) {
            return;
        }
        Answer answer =
                theirs.ask(
                        batch.stream()
                                .map(checked ->
                                        "ifNull(sumIf(intHash32(id), "
                                                + checked.predicate().sql()
                                                + "), 0)")
                                .collect(joining(", ", "SELECT ", " FROM t")));
        if (!answer.failed()) {
            String[] checksums = answer.lines().getFirst().split("\t", -1);
            for (int i = 0; i < batch.size(); i++) {
                compared++;
                if (!checksums[i].equals(batch.get(i).checksum())) {
                    differences.trace(batch.get(i).predicate());
                }
            }
        } else if (batch.size() == 1) {
            refused("ClickHouse", answer, batch.getFirst().predicate().sql());
        } else {
            compare(batch.subList(0, batch.size() / 2));
            compare(batch.subList(batch.size() / 2, batch.size()));
        }
    }

    @Test
    void aggregatesSortsAndJoinsGiveTheSameRows() {
        int each = Math.ceilDiv(Integer.getInteger("coppice.queries", 4000), TABLES * 4);
        for (int table = 0; table < TABLES; table++) {
            load("u");
            RandomQueries queries = new RandomQueries(random, load("t"));
            ours.run(RandomQueries.VIEW);
            theirs.run(RandomQueries.VIEW);
            for (int i = 0; i < each; i++) {
                compare("aggregate", queries::aggregate);
                compare("top-k", queries::top);
                compare("join", queries::join);
                compare("subquery", queries::subquery);
            }
        }
        conclude("queries", TABLES * each * 4);
    }

    private void compare(String kind, Supplier<Query> queries) {
        Query query = queries.get();
        Answer mine = ours.ask(query.sql());
        Answer other = theirs.ask(query.sql());
        if (mine.failed() || other.failed()) {
            refused(
                    mine.failed() ? "Coppice" : "ClickHouse",
                    mine.failed() ? mine : other,
                    query.sql());
            return;
        }
        compared++;
        String difference = Differences.firstDifference(mine, other, query.ordered());
        if (difference != null) {
            differences.add(kind + " " + differences.count() % 10, query.sql() + ": " + difference);
        }
    }

    private RandomTerms load(String table) {
        AwkwardRows rows = new AwkwardRows(random, AwkwardColumn.all(true), ROWS);
        RandomLayout layout = RandomLayout.of(random, rows, table);
        layout.statements().forEach(ours::run);
        theirs.run(
                "CREATE OR REPLACE TABLE "
                        + table
                        + " ("
                        + rows.declarations()
                        + ") ENGINE = Memory");
        theirs.run(rows.insert(table, 0, ROWS));
        String all = "SELECT * FROM " + table + " ORDER BY id";
        assertThat(ours.run(all)).isEqualTo(theirs.run(all));
        RandomTerms terms = new RandomTerms(random, rows, true);
        terms.favour(layout.terms());
        return terms;
    }

    private void refused(String who, Answer answer, String sql) {
        String message = String.valueOf(answer.error()).lines().findFirst().orElse("");
        String kind = message.replace("DB::Exception: ", "").replaceAll("'.*|(?<=.{12})-?\\d+", "");
        refusals.add(
                who + " " + kind.substring(0, Math.min(kind.length(), 60)), sql + ": " + message);
    }

    private void conclude(String what, int run) {
        System.out.printf(
                "%d %s run, %d refused by either, %d compared, %d differing%n%s%n%s%n",
                run, what, refusals.count(), compared, differences.count(), differences, refusals);
        assertThat(differences.count()).isZero();
        assertThat(compared).isGreaterThan(run * 9 / 10);
    }
}
