package io.coppice.engine.property;

import static org.assertj.core.api.Assertions.assertThat;

import io.coppice.engine.session.Engine;
import io.coppice.storage.FakeDisk;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// Skipping by what a query learns while it runs, and by times in text: random tables give the same
/// answers without it, and ordered ones are mostly left unread.
class LearnedBoundsTest {
    /// N is a row's number, K a small one, D a direction, V a value of a row, and T a time from
    /// text.
    private static final List<String> QUERIES =
            """
            SELECT $V AS g, count(), sum(n), uniqExact(k) FROM t GROUP BY g ORDER BY g $D LIMIT $K
            SELECT $V AS g, k, min(s) FROM t WHERE id < $N GROUP BY g, k ORDER BY g $D, k LIMIT $K OFFSET $K
            SELECT $V AS g, count() AS c FROM t GROUP BY g HAVING c > 2 ORDER BY g $D LIMIT $K
            SELECT intDiv(id, 7) AS g, count() FROM t GROUP BY g ORDER BY g % 50 $D, g LIMIT $K
            SELECT k, max($V) AS m FROM t GROUP BY k ORDER BY m $D, k LIMIT $K
            SELECT intDiv(id, 9) AS g, min($V) AS m FROM t WHERE k != $K GROUP BY g ORDER BY m $D, g LIMIT $K
            SELECT k, max($V) AS m, count() FROM t GROUP BY k ORDER BY m $D, k LIMIT $K
            SELECT max($V) FROM t WHERE k = $K
            SELECT min($V) FROM t WHERE id > $N
            SELECT min($V), max($V), min($T), max($T) FROM t
            SELECT count(), sum(id) FROM t WHERE $T < (SELECT max(at) FROM t WHERE id < $N)
            SELECT count(), sum(id) FROM t WHERE toHour(toDateTime($T)) = $K
            SELECT count(), sum(t.id), sum(w.id) FROM t JOIN w ON t.at BETWEEN w.opens AND w.closes
            SELECT count(), sum(t.id) FROM t JOIN w ON t.k = w.k AND t.n > w.id AND t.n < w.id + $K
            SELECT count(), sum(t.id), sum(w.id) FROM w LEFT JOIN t ON w.opens > t.at AND t.id + $K > w.id
            SELECT count(), sum(t.id) FROM t LEFT JOIN w ON t.at >= w.opens AND t.at < w.closes
            SELECT count(), sum(id) FROM t WHERE EXISTS (SELECT 1 FROM w WHERE t.at >= w.opens AND t.at <= w.closes)
            SELECT w.id, t.id FROM w ASOF LEFT JOIN t ON w.k = t.k AND w.opens $C t.at ORDER BY ALL
            SELECT a.id, t.id FROM (SELECT * FROM w WHERE id > $N) a ASOF JOIN t ON a.k = t.k AND a.id $C t.n ORDER BY ALL
            SELECT w.id, t.id FROM w ASOF JOIN t ON w.k = t.k AND w.id % 2 = t.id % 2 AND w.closes $C t.at ORDER BY ALL
            """
                    .lines()
                    .toList();

    private static final List<String> VALUES =
            List.of(
                    "id",
                    "n",
                    "s",
                    "toDate(at)",
                    "toStartOfHour(at)",
                    "toHour(at)",
                    "-n",
                    "abs(n - 500)",
                    "substring(s, 1, 13)",
                    "toString(id)",
                    "intDiv(n, 10)");
    private static final List<String> TIMES =
            List.of(
                    "parseDateTimeBestEffort(s)",
                    "parseDateTime64BestEffortOrNull(s, 1, 'Europe/Berlin')",
                    "parseDateTimeBestEffortUSOrZero(s)",
                    "toDateTime64(s, 3)",
                    "toDate(left(s, 10))",
                    "toDateTimeOrZero(substring(s, 1, 19), 'Europe/Berlin')",
                    "parseDateTimeOrNull(s, '%F %T')",
                    "parseDateTimeInJodaSyntaxOrZero(s, 'yyyy-MM-dd HH:mm:ss.S')");

    private final Random random = new Random(Long.getLong("coppice.seed", 1));
    private final Coppice database = new Coppice(Engine.open(new FakeDisk(), Path.of("/data")));

    @AfterEach
    void close() {
        database.close();
    }

    private <T> T pick(List<T> items) {
        return items.get(random.nextInt(items.size()));
    }

    private void fill(int jitter, String ending) {
        database.run("DROP TABLE IF EXISTS t");
        database.run("DROP TABLE IF EXISTS w");
        database.run(
                "CREATE TABLE t (id UInt32, k UInt8, n Nullable(Int32), at DateTime('UTC'), s String) ORDER BY id SETTINGS index_granularity = 8");
        database.run(
                "CREATE TABLE w (id Int32, k UInt8, opens DateTime('UTC'), closes Nullable(DateTime('UTC'))) ORDER BY id");
        for (int part = 0; part < 2; part++) {
            database.run(
                    """
                    INSERT INTO t SELECT number AS id, intHash32(id) %% 6, if(intHash32(id) %% 50 < %1$d %% 7, NULL, id + intHash64(id) %% %1$d),
                      toDateTime('2023-10-27 00:00:00', 'UTC') + (id + intHash32(id + 1) %% %1$d) * 300 AS at, toString(at) || %2$s
                    FROM numbers(%3$d, 500)\
                    """
                            .formatted(jitter, ending, 500 * part));
        }
    }

    private void addWindows(int first, int spread, int count) {
        for (int window = 0; window < count; window++) {
            database.run(
                    "INSERT INTO w SELECT %d AS id, %d, toDateTime('2023-10-27 00:00:00', 'UTC') + id * 300 AS opens, opens + %s"
                            .formatted(
                                    first + random.nextInt(spread),
                                    random.nextInt(spread > 50 ? 7 : 6),
                                    pick(List.of("0", "900", "3000", "-1", "NULL"))));
        }
    }

    private String spell(String query) {
        return Pattern.compile("\\$[NKDVTC]")
                .matcher(query)
                .replaceAll(hole ->
                        switch (hole.group()) {
                            case "$N" -> "" + random.nextInt(1000);
                            case "$K" -> "" + (1 + random.nextInt(7));
                            case "$D" ->
                                    pick(
                                            List.of(
                                                    "ASC",
                                                    "DESC",
                                                    "ASC NULLS FIRST",
                                                    "DESC NULLS FIRST"));
                            case "$C" -> pick(List.of(">=", ">", "<=", "<"));
                            case "$V" -> pick(VALUES);
                            default -> pick(TIMES);
                        });
    }

    @Test
    void noAnswerChanges() {
        for (int round = 0; round < Integer.getInteger("coppice.rounds", 8); round++) {
            fill(
                    pick(List.of(1, 3, 40, 1000)),
                    pick(
                            List.of(
                                    "''",
                                    "['', '.5', '.999'][id % 3 + 1]",
                                    "'+02:00'",
                                    "if(id % 90 = 0, '-08:00', 'Z')")));
            addWindows(random.nextInt(900), pick(List.of(20, 1000)), random.nextInt(25));
            if (random.nextBoolean()) {
                database.run("DELETE FROM t WHERE id % 97 < 9 OR id > 990");
            }
            for (int i = 0; i < 3 * QUERIES.size(); i++) {
                String sql = spell(QUERIES.get(i % QUERIES.size()));
                assertThat(database.run(sql))
                        .as(sql)
                        .isEqualTo(database.run(sql + " SETTINGS use_data_skipping = 0"));
            }
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT toStartOfHour(at) AS h, sum(k * n) FROM t GROUP BY h ORDER BY h DESC LIMIT 3",
                "SELECT k, max(at) AS m FROM t GROUP BY k ORDER BY m DESC LIMIT 3",
                "SELECT max(at) FROM t WHERE k = 3",
                "SELECT min(toDate(at)), max(toStartOfHour(at)), max(-id) FROM t",
                "SELECT sum(k * n) FROM t WHERE parseDateTimeBestEffort(s) BETWEEN '2023-10-28 10:00:00' AND '2023-10-28 12:00:00'",
                "SELECT sum(k * n) FROM t WHERE toDateTime(s) > '2023-10-30 10:00:00'",
                "SELECT sum(t.n) FROM t JOIN w ON t.at BETWEEN w.opens AND w.closes",
                "SELECT sum(t.n) FROM w ASOF JOIN t ON w.k = t.k AND w.opens >= t.at"
            })
    void littleOfAnOrderedTableIsRead(String sql) {
        fill(1, "''");
        addWindows(500, 20, 6);
        assertThat(database.ask(sql + " SETTINGS max_threads = 1").rowsRead()).isLessThan(150);
    }
}
