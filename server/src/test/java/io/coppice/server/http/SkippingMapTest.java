package io.coppice.server.http;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// `system.skipping_map` against the scan's own counts, and against the rows themselves.
class SkippingMapTest {
    private static final int GRANULE = 64;
    private static final Pattern GRANULES =
            Pattern.compile(
                    "Granules: (\\d+) total, (\\d+) skipped, (\\d+) answered from statistics, (\\d+) read, (\\d+) read in vain");

    private static TestServer server;

    @BeforeAll
    static void load(@TempDir Path directory) {
        server = new TestServer(directory);
        String small = " SETTINGS index_granularity = " + GRANULE;
        server.ask(
                "CREATE TABLE t PARTITION BY intDiv(n, 5000) ORDER BY n"
                        + small
                        + " AS SELECT number AS n, intHash64(number) % 3000 AS scattered FROM numbers(100000)");
        server.ask("DELETE FROM t WHERE n BETWEEN 70000 AND 71000");
        server.ask("CREATE TABLE keyed (id bigint PRIMARY KEY, v bigint)" + small);
        server.ask(
                "CREATE TABLE latest (k UInt64, v UInt64) ENGINE = ReplacingMergeTree ORDER BY k"
                        + small);
        for (String table : List.of("keyed", "latest")) {
            server.ask("INSERT INTO " + table + " SELECT number, 1 FROM numbers(100000)");
        }
        server.ask("OPTIMIZE TABLE latest");
        server.ask(
                "CREATE TABLE sparse (k UInt64, v UInt64) ENGINE = ReplacingMergeTree ORDER BY k"
                        + small);
        server.ask("INSERT INTO sparse SELECT number, 1 FROM numbers(100000)");
        server.ask("OPTIMIZE TABLE sparse");
        server.ask("INSERT INTO sparse SELECT number * 300, 2 FROM numbers(200)");
        for (int from : new int[] {1000, 3000, 50_000}) {
            server.ask("INSERT INTO latest SELECT number, 2 FROM numbers(" + from + ", 640)");
            server.ask(
                    "INSERT INTO keyed SELECT 200000 + number, 2 FROM numbers(" + from + ", 640)");
        }
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    /// Runs a statement, and gives the rest of a query over its map.
    private static String mapOf(String sql, String... parameters) {
        String id = UUID.randomUUID().toString();
        server.ask(
                sql,
                Stream.concat(
                                Stream.of("query_id", id, "log_skipping_map", "1"),
                                Stream.of(parameters))
                        .toArray(String[]::new));
        return " WHERE query_id = '" + id + "'";
    }

    private static String counts(String where) {
        return server.ask(
                "SELECT sum(granules), sumIf(granules, outcome = 'skipped'), sumIf(granules, outcome = 'answered'), sumIf(granules, outcome LIKE 'read%'),"
                        + " sumIf(granules, outcome = 'read in vain') FROM system.skipping_map"
                        + where);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT count(), sum(scattered) FROM t WHERE n BETWEEN 12345 AND 80000",
                "SELECT sum(n) FROM t WHERE scattered = 7 AND n > 30000",
                "SELECT sum(n) FROM t WHERE n > 90000 SETTINGS use_data_skipping = 0",
                "SELECT n FROM t ORDER BY n DESC LIMIT 100",
                "SELECT n FROM t WHERE scattered < 30 LIMIT 5",
                "SELECT 1 FROM t WHERE n < 1000",
                "SELECT sum(b.v) FROM t JOIN keyed b ON t.n = b.id WHERE t.n < 300",
                "SELECT sum(n) FROM t WHERE n IN (SELECT k FROM latest WHERE v = 2)",
                "SELECT v FROM keyed WHERE id IN (5, 77777, 203100, 250600)",
                "SELECT v FROM keyed WHERE id = -1",
                "SELECT sum(v) FROM latest FINAL",
                "SELECT sum(v) FROM sparse FINAL WHERE k < 50000",
                "SELECT sum(v) FROM latest FINAL WHERE k > 40000",
            })
    void countsWhatTheLogAndExplainAnalyzeCount(String query) {
        String where = mapOf(query);
        assertThat(
                        counts(where)
                                + "\t"
                                + server.ask(
                                        "SELECT sum(read_rows) FROM system.skipping_map" + where))
                .isEqualTo(
                        server.ask(
                                "SELECT granules_total, granules_skipped, granules_answered, granules_read, granules_read_in_vain, read_rows FROM system.query_log"
                                        + where));
        assertThat(
                        server.ask(
                                "SELECT sumIf(granules, reason LIKE 'No row can match%' OR reason LIKE 'The key index%') FROM system.skipping_map"
                                        + where))
                .isEqualTo(
                        server.ask(
                                "SELECT arraySum(predicate_granules_skipped) FROM system.query_log"
                                        + where));

        List<MatchResult> scans =
                GRANULES.matcher(
                                server.ask(
                                        "EXPLAIN ANALYZE " + query,
                                        "query_id",
                                        query,
                                        "log_skipping_map",
                                        "1"))
                        .results()
                        .toList();
        assertThat(counts(" WHERE query_id = '" + query + "'"))
                .isEqualTo(
                        IntStream.rangeClosed(1, 5)
                                .mapToObj(group ->
                                        String.valueOf(
                                                scans.stream()
                                                        .mapToLong(scan ->
                                                                Long.parseLong(scan.group(group)))
                                                        .sum()))
                                .collect(Collectors.joining("\t")));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "scattered = 7 AND n > 30000",
                "n BETWEEN 12345 AND 80000",
                "n % 1000 < 100"
            })
    void marksExactlyTheGranulesWithAMatchAsReadOrAnswered(String filter) {
        String where = mapOf("SELECT sum(n) FROM t WHERE " + filter);
        assertThat(
                        server.ask(
                                "SELECT part, arrayJoin(range(start, start + length)) AS granule FROM system.skipping_map ARRAY JOIN run_starts AS start, run_lengths AS length"
                                        + where
                                        + " AND outcome IN ('read', 'answered') ORDER BY 1, 2"))
                .isNotEmpty()
                .isEqualTo(
                        server.ask(
                                "SELECT DISTINCT _part, intDiv(_part_offset, "
                                        + GRANULE
                                        + ") FROM t WHERE "
                                        + filter
                                        + " ORDER BY 1, 2 SETTINGS use_data_skipping = 0"));
    }

    @Test
    void givesTheReasons() {
        assertThat(
                        server.ask(
                                        "SELECT DISTINCT outcome, reason FROM system.skipping_map"
                                                + mapOf(
                                                        "SELECT sum(n) FROM t WHERE scattered = 1500 AND n >= 30000")
                                                + " AND reason NOT LIKE '%match scattered%'")
                                .lines())
                .containsExactlyInAnyOrder(
                        "skipped\tNo row can match n >= 30000",
                        "skipped\tAll rows are deleted, or left to another step of FINAL",
                        "read\tStatistics could not settle scattered = 1500",
                        "read in vain\tNo row was left after scattered = 1500");
    }

    @Test
    void isKeptOnlyOnRequestAndOnlyForTheLatestStatements() {
        server.ask("SELECT sum(n) FROM t", "query_id", "unasked");
        assertThat(server.ask("SELECT count() FROM system.skipping_map WHERE query_id = 'unasked'"))
                .isEqualTo("0");
        String oldest = mapOf("SELECT sum(n) FROM t");
        IntStream.range(0, 100).forEach(_ -> mapOf("SELECT count() FROM keyed"));
        assertThat(server.ask("SELECT count() FROM system.skipping_map" + oldest)).isEqualTo("0");
    }

    @Test
    void showsAUserOnlyItsOwnMapsOfWhatItMayRead() {
        server.ask("CREATE USER ann");
        server.ask("GRANT READ ON default.* TO ann");
        String others =
                "SELECT count() > 0 FROM system.skipping_map" + mapOf("SELECT sum(n) FROM t");
        String own =
                "SELECT count() > 0 FROM system.skipping_map"
                        + mapOf("SELECT sum(n) FROM t", "user", "ann");
        assertThat(
                        List.of(
                                server.ask(others, "user", "ann"),
                                server.ask(own, "user", "ann"),
                                server.ask(own)))
                .containsExactly("0", "1", "1");
        server.ask("REVOKE READ ON default.* FROM ann");
        server.ask("GRANT WRITE ON default.* TO ann");
        assertThat(server.ask(own, "user", "ann")).isEqualTo("0");
    }
}
