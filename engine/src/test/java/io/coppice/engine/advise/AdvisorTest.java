package io.coppice.engine.advise;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coppice.engine.schedule.QueryContext;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AdvisorTest {

    private static final int GRANULE = 128;
    private static final int WHOLE = Integer.MAX_VALUE;

    /// A quarter of the table.
    private static final int SAMPLED = 4096;

    /// Two months of events in order of time. The other columns are scattered, and the cities'
    /// sizes are skewed.
    private static final String EVENTS =
            """
            SELECT number AS n, toDateTime('2024-01-01 00:00:00') + number * 320 AS at, \
            toInt32(intHash64(number) % 2500) AS account, \
            concat('city', toString(intDiv(200, 1 + intHash64(number + 1000000) % 200))) AS city, \
            toInt32(intHash64(number + 2000000) % 2500) AS x, \
            toInt32(intHash64(number + 3000000) % 2500) AS y, \
            toString(intHash64(number + 4000000)) AS trace \
            FROM numbers(16384)\
            """;

    @TempDir Path directory;
    private Workbench bench;

    @BeforeEach
    void open() {
        bench = new Workbench(directory);
    }

    @AfterEach
    void close() {
        bench.close();
    }

    private void events(String layout) {
        bench.run(
                "CREATE TABLE t "
                        + layout
                        + " SETTINGS index_granularity = "
                        + GRANULE
                        + " AS "
                        + EVENTS);
    }

    private static List<String> queries(int count, IntFunction<String> condition) {
        return IntStream.range(0, count)
                .mapToObj(i -> "SELECT sum(n + 1) FROM t WHERE " + condition.apply(i))
                .toList();
    }

    private static List<String> both(List<String> some, List<String> others) {
        return Stream.concat(some.stream(), others.stream()).toList();
    }

    private static List<String> days() {
        return queries(8, i -> "toDate(at) = toDate('2024-01-03') + " + 7 * i);
    }

    /// Applies the top advice as given, and checks its figures against what the queries read.
    private Advice followed(List<String> queries, int sampleRows) {
        bench.forget();
        long before = bench.rowsRead(queries);
        Advice top = bench.advise("t", sampleRows).getFirst();
        assertClose(top.rowsNow(), before, top);
        bench.run(top.statement());
        bench.forget();
        long after = bench.rowsRead(queries);

        assertClose(top.rowsAfter(), after, top);
        assertThat(2 * after).isLessThan(before);
        assertThat(top.bytesToRewrite()).isGreaterThan(0);

        return top;
    }

    private static void assertClose(long forecast, long read, Advice advice) {
        assertThat(forecast).as("%s", advice).isBetween(read / 2, 2 * read);
    }

    private List<String> warnings() {
        return bench.advise("t", WHOLE).stream()
                .filter(row -> row.kind() == Advice.Kind.WARNING)
                .map(Advice::reason)
                .toList();
    }

    private void assertWarnsOnlyOf(String wanted) {
        List<String> warnings = warnings();
        assertThat(warnings).hasSize(1);
        assertThat(warnings.getFirst()).contains(wanted);
        bench.run("DROP TABLE t");
    }

    @ParameterizedTest
    @ValueSource(ints = {WHOLE, SAMPLED})
    void sortsByTheColumnThatIsLookedUp(int sampleRows) {
        events("ORDER BY at");
        assertThat(
                        followed(queries(12, i -> "account = " + (17 + 201 * i)), sampleRows)
                                .statement())
                .contains("CLUSTER BY (account)");
        assertThat(bench.advise("t", sampleRows))
                .extracting(Advice::kind)
                .containsExactly(Advice.Kind.GOOD);
    }

    @Test
    void putsTheEqualityBeforeTheRange() {
        events("ORDER BY trace");
        List<String> queries =
                both(
                        queries(
                                8,
                                i ->
                                        "city = 'city"
                                                + (1 + i % 3)
                                                + "' AND toDate(at) = toDate('2024-01-03') + "
                                                + 7 * i),
                        queries(8, i -> "city = 'city" + (8 + i) + "'"));
        assertThat(followed(queries, SAMPLED).statement()).contains("CLUSTER BY (city, ");
    }

    @Test
    void coarsensTheTimeToMakeRoomForASecondKey() {
        bench.run(
                "CREATE TABLE t ORDER BY x SETTINGS index_granularity = 128 AS "
                        + EVENTS.replace("* 320", "* 40"));
        List<String> queries =
                both(
                        queries(
                                2,
                                i ->
                                        "at BETWEEN '2024-01-0%1$d 00:00:00' AND '2024-01-0%1$d 23:59:59'"
                                                .formatted(2 + i)),
                        queries(
                                8,
                                i ->
                                        "at BETWEEN '2024-01-0%1$d 00:00:00' AND '2024-01-0%1$d 23:59:59' AND account = %2$d"
                                                .formatted(1 + i, 17 + 301 * i)));
        assertThat(followed(queries, SAMPLED).statement())
                .contains("CLUSTER BY (toDate(at), account)");
    }

    @Test
    void takesACurveForFiltersOnEitherColumn() {
        events("ORDER BY at");
        List<String> queries =
                queries(
                        12,
                        i ->
                                List.of("x", "y", "account").get(i % 3)
                                        + " BETWEEN "
                                        + 200 * i
                                        + " AND "
                                        + (200 * i + 100));
        assertThat(followed(queries, SAMPLED).statement()).contains("CLUSTER BY hilbert(");
    }

    @Test
    void indexesScatteredValuesWhereTheKeyIsNeeded() {
        events("ORDER BY at");
        Advice top =
                followed(
                        both(
                                days(),
                                queries(
                                        8,
                                        i ->
                                                "trace = toString(intHash64("
                                                        + (4_000_000 + 2000 * i)
                                                        + "))")),
                        SAMPLED);
        assertThat(top.statement()).contains("(trace) TYPE bloom_filter");
        assertThat(top.worseQueries()).isEmpty();
    }

    @Test
    void indexesWords() {
        bench.run(
                "CREATE TABLE t ORDER BY n SETTINGS index_granularity = 64 AS SELECT number AS n, concat('user ', hex(intHash64(number)), ' left') AS trace FROM numbers(4096)");
        assertThat(
                        followed(
                                        queries(
                                                4,
                                                i ->
                                                        "hasToken(trace, hex(intHash64("
                                                                + 900 * i
                                                                + ")))"),
                                        WHOLE)
                                .statement())
                .contains("tokenbf_v1");
    }

    @Test
    void sortsByAnExpressionThatHidesItsColumn() {
        events("ORDER BY at");
        assertThat(
                        followed(
                                        queries(
                                                4,
                                                i ->
                                                        "intHash64(account) < "
                                                                + (i + 1)
                                                                + "00000000000000000"),
                                        SAMPLED)
                                .statement())
                .contains("(intHash64(account))");
    }

    @Test
    void countsWhatStatisticsWouldAnswerAndWhereATopKEnds() {
        events("PARTITION BY toYYYYMM(at) ORDER BY at");
        Advice top =
                followed(
                        List.of(
                                "SELECT sum(y) FROM t WHERE x BETWEEN 250 AND 2250",
                                "SELECT count() FROM t WHERE x > 500",
                                "SELECT trace FROM t ORDER BY x DESC LIMIT 300"),
                        SAMPLED);
        assertThat(top.rowsAfter()).isLessThan(20 * GRANULE);
    }

    @Test
    void expectsRareValuesInGranulesWhoseSampleLacksThem() {
        events("ORDER BY at");
        bench.rowsRead(
                List.of(
                        "SELECT sum(n) FROM t WHERE y > 2480",
                        "SELECT sum(n) FROM t WHERE city = 'city10'"));
        List<Double> ratios =
                bench.inspect(
                        "t",
                        (table, query) -> {
                            try (Sample sample =
                                    new Sample(table, table.schema().columns(), 2048, query)) {
                                Trial trial = new Trial(sample, table.schema());
                                return Workload.of(table, bench.seen(), query).accesses().stream()
                                        .map(access ->
                                                trial.rowsRead(access) / (double) access.rowsNow())
                                        .toList();
                            }
                        });
        assertThat(ratios).hasSize(2).allSatisfy(ratio -> assertThat(ratio).isBetween(0.5, 2.0));
    }

    @Test
    void namesTheQueriesThatWouldGetWorseInALongLog() {
        bench.run(
                "CREATE TABLE t ORDER BY n SETTINGS index_granularity = 64 AS SELECT number AS n, intHash64(number) % 2000 AS x FROM numbers(1024)");
        String loser = "SELECT sum(x) FROM t WHERE n BETWEEN 100 AND 110";
        Advice top =
                followed(
                        both(
                                queries(120, i -> "x BETWEEN " + 15 * i + " AND " + (15 * i + 10)),
                                List.of(loser)),
                        WHOLE);
        assertThat(top.worseQueries()).isEqualTo(List.of(loser));
    }

    @Test
    void mergesPartsThatOverlap() {
        bench.run("CREATE TABLE t (n UInt64) ORDER BY n SETTINGS index_granularity = 4096");
        for (int part = 0; part < 4; part++) {
            bench.run("INSERT INTO t SELECT number * 4 + " + part + " FROM numbers(20000)");
        }
        assertThat(
                        followed(
                                        queries(
                                                4,
                                                i ->
                                                        "n BETWEEN "
                                                                + (9000 * i + 10)
                                                                + " AND "
                                                                + (9000 * i + 90)),
                                        WHOLE)
                                .kind())
                .isEqualTo(Advice.Kind.MERGE);
    }

    @Test
    void callsAGoodLayoutGoodAndChangesNothing() {
        events("ORDER BY at");
        String state =
                "SELECT name, (SELECT max(create_table_query) FROM system.tables WHERE name = 't') FROM system.parts";
        List<String> before = bench.run(state).lines();
        assertThat(bench.advise("t", WHOLE).getFirst().kind()).isEqualTo(Advice.Kind.NONE);
        long read = bench.rowsRead(days());
        List<Advice> advice = bench.advise("t", SAMPLED);
        assertThat(advice)
                .isEqualTo(
                        List.of(Advice.remark(Advice.Kind.GOOD, advice.getFirst().reason(), read)));
        assertThat(bench.run(state).lines()).isEqualTo(before);
    }

    @Test
    void leavesTheKeyOfAReducingTableAlone() {
        events("ENGINE = ReplacingMergeTree ORDER BY at");
        bench.rowsRead(queries(4, i -> "x < " + (i + 1) * 200));
        assertThat(bench.advise("t", SAMPLED).getFirst().reason())
                .contains("sort key cannot change");
        assertThat(followed(queries(4, i -> "account = " + (17 + 201 * i)), SAMPLED).kind())
                .isEqualTo(Advice.Kind.INDEX);
    }

    @Test
    void quotesNamesAndFollowsTheirChanges() {
        String table = "`a\\`; DROP TABLE b --`";
        bench.run(
                "CREATE TABLE "
                        + table
                        + " ORDER BY n SETTINGS index_granularity = 64 AS SELECT number AS n, intHash64(number) % 500 AS old, n AS gone FROM numbers(4096)");
        bench.run("SELECT uniqExact(n) FROM " + table + " WHERE old = 7 AND gone > 1");
        bench.run("ALTER TABLE " + table + " RENAME COLUMN old TO `select\\`)'`, DROP COLUMN gone");
        List<Advice> advice = bench.advise("a`; DROP TABLE b --", WHOLE);
        assertThat(advice.stream().map(Advice::kind).collect(Collectors.toSet()))
                .isEqualTo(Set.of(Advice.Kind.KEY, Advice.Kind.INDEX));
        advice.forEach(row -> bench.run(row.statement()));
        assertThat(
                        bench.run("SELECT uniqExact(n) FROM " + table + " WHERE `select\\`)'` = 7")
                                .rowsRead())
                .isLessThanOrEqualTo(128);
    }

    @Test
    void needsNoKeyForLookUpsOfAUniqueKey() {
        bench.run(
                "CREATE TABLE t (id bigint PRIMARY KEY, n bigint) CLUSTER BY (n) SETTINGS index_granularity = 64");
        bench.run(
                "INSERT INTO t SELECT intHash64(number) % 1000000000000, number FROM numbers(4096)");
        bench.rowsRead(queries(4, i -> "id = intHash64(" + 900 * i + ") % 1000000000000"));
        assertThat(bench.advise("t", WHOLE).getFirst().kind()).isEqualTo(Advice.Kind.GOOD);
    }

    @Test
    void warnsOfAKeyInsideACommonPrefix() {
        String rows =
                " SETTINGS index_granularity = 64 AS SELECT concat(%s, toString(number)) AS code FROM numbers(1024)";
        bench.run("CREATE TABLE t ORDER BY substring(code, 1, 5)" + rows.formatted("'ORDER-'"));
        assertWarnsOnlyOf("common prefix of 6 bytes");
        bench.run("CREATE TABLE t ORDER BY code" + rows.formatted("repeat('x', 1100)"));
        assertWarnsOnlyOf("common prefix of 1100 bytes");
        bench.run("CREATE TABLE t ORDER BY code" + rows.formatted("'ORDER-'"));
        assertThat(warnings()).isEmpty();
    }

    private void insertTimes(String second) {
        bench.run("CREATE TABLE t (at timestamp NOT NULL) WITH (event_time_column = 'at')");
        for (int part = 0; part < 4; part++) {
            bench.run(
                    "INSERT INTO t SELECT toDateTime("
                            + second.formatted(part)
                            + ") FROM numbers(20000)");
        }
    }

    @Test
    void warnsOfAnEventTimeThatArrivesUnordered() {
        insertTimes("number * 4 + %d");
        assertWarnsOnlyOf("arrives unordered");
        insertTimes("number + 19000 * %d");
        assertThat(warnings()).isEmpty();
    }

    @Test
    void warnsOfPartitionsThatAreTooFine() {
        String table =
                "CREATE TABLE t PARTITION BY n %% 30 ORDER BY n SETTINGS index_granularity = %d AS SELECT number AS n FROM numbers(3000)";
        bench.run(table.formatted(8192));
        assertWarnsOnlyOf("too fine: there are 30");
        bench.run(table.formatted(16));
        assertThat(warnings()).isEmpty();
    }

    @Test
    void countsItsMemoryAndCanBeCancelled() {
        events("ORDER BY at");
        bench.rowsRead(queries(2, i -> "account = " + i));
        assertThatThrownBy(() -> adviseAfter(QueryContext::cancel))
                .hasMessageContaining("cancelled");
        assertThatThrownBy(() ->
                        adviseAfter(query ->
                                query.memory().reserve(query.freeMemory() - 200_000, "The test")))
                .hasMessageContaining("The advisor's sample needs more memory");
    }

    private List<Advice> adviseAfter(Consumer<QueryContext> first) {
        return bench.inspect(
                "t",
                (table, query) -> {
                    first.accept(query);
                    return new Advisor(table, query).advise(bench.seen(), true);
                });
    }
}
