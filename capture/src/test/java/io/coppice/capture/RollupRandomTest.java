package io.coppice.capture;

import static org.assertj.core.api.Assertions.assertThat;

import io.coppice.capture.statement.CaptureExtension;
import io.coppice.engine.session.Engine;
import io.coppice.storage.FakeDisk;
import io.coppice.testing.TestDatabase;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// Compares generated materialized views with their queries, after random changes, DDL and crashes.
/// `-Dcoppice.seed` and `-Dcoppice.rounds` choose others, and more.
class RollupRandomTest extends CaptureFixture {
    private static final int VIEWS = 30;

    private FakeDisk disk = new FakeDisk();

    @BeforeEach
    void openOnFakeDisk() {
        coppice.close();
        coppice =
                new TestDatabase(
                        coppice.directory,
                        path -> {
                            Engine engine = Engine.open(disk, path);
                            engine.extend(new CaptureExtension(engine.services()));
                            return engine;
                        });
    }

    /// Cuts the power while the capture may be writing.
    private void crash(Random random) {
        disk.failCalls(0, Integer.MAX_VALUE);
        FakeDisk left = disk.afterPowerCut(random);
        coppice.restart(() -> disk = left);
    }

    @ParameterizedTest
    @ValueSource(strings = {"postgresql", "clickhouse"})
    void everyViewEqualsItsQuery(String dialect) {
        long seed = Long.getLong("coppice.seed", 1);
        RandomViews random = new RandomViews(seed);
        Random events = new Random(seed);
        RandomViews.TABLES.forEach(source::run);
        IntStream.range(0, 40).forEach(_ -> source.run(random.write()));
        coppice.capture(source.url(), "");
        coppice.beginSessionsWith("SET dialect = '" + dialect + "'");
        List<String> queries = new ArrayList<>();
        for (int view = 0; view < VIEWS; view++) {
            queries.add(random.query(dialect.equals("postgresql")));
            // The stream goes on while the views are filled.
            source.run(random.write());
            coppice.run("CREATE MATERIALIZED VIEW v" + view + " AS " + queries.getLast());
        }
        coppice.sync();
        for (int round = 0; round < Integer.getInteger("coppice.rounds", 8); round++) {
            String refreshes = fullRefreshes();
            for (int transaction = events.nextInt(4); transaction >= 0; transaction--) {
                source.run(
                        IntStream.rangeClosed(0, events.nextInt(8))
                                .mapToObj(_ -> random.write())
                                .collect(Collectors.joining("; ")));
            }
            String event = round % 4 == 3 ? random.ddl() : round % 4 == 1 ? "crash" : "";
            if (event.equals("crash")) {
                crash(events);
            } else if (!event.isEmpty()) {
                source.run(event, random.write());
            }
            coppice.sync();
            String moment = "seed " + seed + ", round " + round + " " + event;
            for (int view = 0; view < VIEWS; view++) {
                assertThat(coppice.rows("SELECT * FROM v" + view))
                        .as("%s: %s", moment, queries.get(view))
                        .containsExactlyInAnyOrderElementsOf(coppice.rows(queries.get(view)));
            }
            // Otherwise the query would have been compared with itself.
            assertThat(
                            coppice.rows(
                                    "SELECT name, mode, reason, last_error FROM system.rollups WHERE state <> 'fresh' OR mode <> 'incremental'"))
                    .as("%s: %s", moment, queries)
                    .isEmpty();
            if (event.isEmpty()) {
                assertThat(fullRefreshes()).as(moment).isEqualTo(refreshes);
            }
        }
    }

    private String fullRefreshes() {
        return coppice.rows("SELECT name, full_refreshes FROM system.rollups ORDER BY name")
                .toString();
    }
}
