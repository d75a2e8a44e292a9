package io.coppice.postgres;

import static io.coppice.postgres.SharedServer.ask;
import static io.coppice.postgres.SharedServer.run;
import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/// Filters on functions of times, addresses, ranges and documents read little of a table in their
/// order.
class TimeSkippingTest {
    private static final int ROWS = 200_000;

    private static final List<String> FILTERS =
            List.of(
                    "to_char(at, 'YYYY-MM') = '2024-03'",
                    "to_char(at, 'Mon YYYY') = 'Mar 2024'",
                    "to_char(at, 'YYYY-MM-DD HH24') = '2024-10-27 02'",
                    "(at AT TIME ZONE 'Asia/Tokyo')::date = '2024-03-31'",
                    "date_trunc('month', at) = '2024-03-01'",
                    "date_bin('6 hours', at, '2024-01-01') = '2024-02-01'",
                    "extract(year FROM at) = 2024",
                    "date_part('year', at) = 2024",
                    "at::date = '2024-10-27'",
                    "at + interval '1 month 2 days' BETWEEN '2024-03-01' AND '2024-04-01'",
                    "at >= now() - interval '1 day' AND at < now()",
                    "timestamptz '2020-02-01' - at > interval '3 days'",
                    "at <@ tstzrange('2024-03-01', '2024-04-01')",
                    "ip << '10.0.1.0/24'",
                    "period @> date '2020-02-01'",
                    "(doc -> 'o' ->> 'id')::int BETWEEN 510 AND 511",
                    "(doc #>> '{o,price}')::numeric = 300.5",
                    "doc @> '{\"o\": {\"id\": 77}}'",
                    "jsonb_exists(doc, 'fraud')",
                    "doc ->> 'level' = 'fatal'",
                    "doc::json #>> '{level}' = 'fatal' AND (doc -> 'status')::int = 503");

    @RegisterExtension final SharedServer server = new SharedServer();

    @Test
    void filtersReadFewRowsAndKeepTheSameOnes() throws SQLException {
        try (Connection connection = server.connect()) {
            run(connection, "SET TimeZone = 'Europe/Rome'");
            run(
                    connection,
                    "CREATE TABLE t (at timestamptz, ip inet, period daterange, doc jsonb)");
            run(
                    connection,
                    "INSERT INTO t SELECT timestamptz '2020-01-01' + i * interval '1 hour', inet '10.0.0.0' + i, daterange(date '2020-01-01' + i, date '2020-01-08' + i), ('{\"o\": {\"id\": ' || i || ', \"price\": ' || i || '.50}, ' || CASE WHEN i = 9 THEN '\"level\": \"fatal\", \"status\": 503, \"fraud\": true}' ELSE '\"level\": \"info\", \"status\": 200}' END)::jsonb FROM generate_series(1, "
                            + ROWS
                            + ") i");
            for (String filter : FILTERS) {
                String query = "SELECT count(*), max(at) FROM t WHERE " + filter;
                List<String> skipping = ask(connection, query);
                assertThat(rowsRead(connection, query)).as(filter).isBetween(1L, ROWS / 8L);
                assertThat(skipping)
                        .as(filter)
                        .isEqualTo(ask(connection, query + " SETTINGS use_data_skipping = 0"));
            }
        }
    }

    @Test
    void clickHousesFunctionsTakeIntervalsAndOutliveInfinities() throws SQLException {
        try (Connection connection = server.connect()) {
            run(connection, "SET TimeZone = 'UTC'");
            assertThat(
                            ask(
                                    connection,
                                    "SELECT toStartOfInterval(timestamptz '2024-01-01 10:20', INTERVAL '1 hour')::text, (date '2024-01-01' + INTERVAL 1 DAY)::text, (toIntervalMonth(1) + interval '2 days')::text"))
                    .containsExactly("2024-01-01 10:00:00+00|2024-01-02 00:00:00|1 mon 2 days");
            run(connection, "CREATE TABLE t (at timestamptz, day date)");
            run(
                    connection,
                    "INSERT INTO t VALUES ('-infinity', '0044-03-15 BC'), ('20000-01-01', 'infinity')");
            run(connection, "SET dialect = 'clickhouse'");
            assertThat(
                            ask(
                                    connection,
                                    "SELECT toString(at), toString(day), CAST(toString(at) AS timestamp) = at, CAST(toString(day) AS date) = day FROM t ORDER BY at"))
                    .containsExactly(
                            "-infinity|-0043-03-15|t|t",
                            "+20000-01-01 00:00:00.000000|infinity|t|t");
        }
    }

    private static long rowsRead(Connection connection, String query) throws SQLException {
        run(connection, "SYSTEM FLUSH LOGS");
        return Long.parseLong(
                ask(
                                connection,
                                "SELECT read_rows FROM system.query_log WHERE query = ? ORDER BY read_rows DESC LIMIT 1",
                                query)
                        .getFirst());
    }
}
