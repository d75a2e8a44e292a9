package io.coppice.cli.demo;

import io.coppice.cli.backend.StatementTarget;
import io.coppice.cli.backend.Workspace;
import io.coppice.cli.server.Serving;
import io.coppice.cli.terminal.Console;
import io.coppice.cluster.peer.Node;
import io.coppice.engine.network.Endpoint;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/// `coppice demo --serve`: serves a temporary directory with tables for the web console to show.
final class DemoConsole {
    private static final String ORDERS =
            """
            CREATE TABLE orders ENGINE = MergeTree PARTITION BY toYYYYMM(time) ORDER BY time AS
            SELECT toDateTime('2025-01-01 00:00:00') + intDiv(number * 2628, 1000) AS time,
                   1000000 + number AS id,
                   toUInt32(intHash64(number) % 2000000) AS customer,
                   ['web', 'app', 'app', 'shop'][1 + intHash32(number) % 4] AS channel,
                   CAST(multiIf(number BETWEEN 2350000 AND 3270000, 'spring', number BETWEEN 5800000 AND 6320000, 'summer',
                                number BETWEEN 7950000 AND 8600000, 'school', number > 10750000, 'winter', 'none') AS String) AS campaign,
                   toUInt32(if(intHash32(number) % 40009 = 7, 1000 + intHash64(number) % 9000,
                               5 + intHash32(number) % (150 + intDiv(number, 90000)))) AS amount
            FROM numbers(12000000)\
            """;

    private static final String READINGS =
            "CREATE TABLE readings (at timestamp NOT NULL, sensor int NOT NULL, celsius real NOT NULL) CLUSTER BY (at)";

    /// A gateway's upload, which reaches back by some days.
    private static final String UPLOAD =
            """
            INSERT INTO readings
            SELECT toDateTime('2025-06-01 00:00:00') + %1$d * 172800 + intDiv(number * (3 + %1$d * 5 %% 7), 2) AS at,
                   %1$d * 20 + intHash32(number) %% 60,
                   round(18 + %1$d / 3 + 6 * sin(toUnixTimestamp(at) / 13751), 1)
            FROM numbers(140000)\
            """;

    private static final int UPLOADS = 12;

    /// The console offers recent queries, and opens on the last. The advisor goes by them too. The
    /// log keeps no comment that comes before a statement.
    private static final List<String> EXAMPLES =
            List.of(
                    """
                    SELECT toStartOfHour(at) AS hour, round(avg(celsius), 1) AS celsius
                    FROM readings
                    WHERE at BETWEEN '2025-06-10' AND '2025-06-14'
                    GROUP BY hour ORDER BY hour
                    -- Parts that overlap: see readings under Tables\
                    """,
                    """
                    SELECT time, channel, amount FROM orders WHERE customer = 1234567
                    -- A scattered column reads in vain: ask the advisor about orders\
                    """,
                    """
                    SELECT time, customer, amount FROM orders ORDER BY amount DESC LIMIT 10
                    -- A top-k visits the most promising granules, and stops\
                    """,
                    """
                    SELECT toDate(time) AS day, channel, sum(amount) AS revenue
                    FROM orders
                    WHERE toDayOfWeek(time) = 7
                    GROUP BY day, channel ORDER BY day, channel
                    -- Filters skip through functions\
                    """,
                    """
                    SELECT campaign, count() AS orders, sum(amount) AS revenue
                    FROM orders
                    WHERE time < '2025-10-20' AND (campaign != 'none' OR amount BETWEEN 2000 AND 6500)
                    GROUP BY campaign ORDER BY revenue DESC
                    -- Campaigns and large orders: neither column has a key or an index\
                    """);

    private DemoConsole() {}

    static void serve(int port, Console console) {
        Path directory = Workspace.temporaryDirectory();
        Runnable delete = () -> Workspace.delete(directory.toFile());
        try {
            Serving.until(
                    directory,
                    Optional.of(Endpoint.loopback(port)),
                    Optional.empty(),
                    Optional.empty(),
                    Node.alone(),
                    console,
                    delete,
                    (engine, bound) -> {
                        console.print("Generating 14 million rows\n");
                        load(StatementTarget.of(engine));
                        console.print(
                                "Open http://"
                                        + Endpoint.loopback(bound.orElseThrow())
                                        + "/ in a browser. Ctrl-C ends the demo, and deletes its data.\n");
                        // Only a signal ends it.
                        new Semaphore(0).acquireUninterruptibly();
                    });
        } finally {
            delete.run();
        }
    }

    private static void load(StatementTarget tables) {
        Stream.of(
                        Stream.of(ORDERS, READINGS, "ALTER TABLE readings SUSPEND RECLUSTER"),
                        IntStream.range(0, UPLOADS).mapToObj(UPLOAD::formatted),
                        EXAMPLES.stream(),
                        // A remembered filter would spare the user's first run its reads in vain.
                        Stream.of("SYSTEM DROP QUERY CONDITION CACHE"))
                .flatMap(statements -> statements)
                .forEach(sql -> tables.send(sql, new byte[0]));
    }
}
