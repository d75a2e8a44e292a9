package io.coppice.bench;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/// A shop's reports on PostgreSQL with its indexes, on a capture of it, and on DuckDB. Each gets
/// the same text through its JDBC driver. DuckDB runs within this process, and refuses some.
final class ShopRun {
    /// At this scale the shop has ten million order lines.
    private static final long FULL_SCALE = 1000;

    private static final double LONGEST_REPEATED_MILLIS = 1000;
    private static final String TUNING =
            "shared_buffers = '4GB'; work_mem = '256MB'; maintenance_work_mem = '1GB'; max_wal_size = '16GB'; random_page_cost = 1.1";

    private final Setup setup;
    private final Map<String, String> reports = new LinkedHashMap<>();

    private ShopRun(Setup setup) throws IOException {
        this.setup = setup;
        QuerySuite.resource("shop.queries.sql")
                .lines()
                .forEach(sql -> reports.put(String.valueOf(reports.size() + 1), sql));
        reports.keySet().removeIf(name -> !setup.only().isEmpty() && !setup.only().contains(name));
    }

    /// Prints the report, and tells whether Coppice gave all of PostgreSQL's answers.
    static boolean run(Setup setup) throws IOException {
        return new ShopRun(setup).run();
    }

    private boolean run() throws IOException {
        Path folder = Setup.emptied(setup.directory().resolve("shop"));
        Map<String, Timing> theirs;
        Map<String, Timing> ours;
        try (SourceDatabase source = new SourceDatabase(setup.home(), "18")) {
            load(source, folder);
            try (JdbcClient client = JdbcClient.of(url(source.port(), "postgres"))) {
                theirs = measure(client, LONGEST_REPEATED_MILLIS);
            }
            ours = measureCapture(source);
        }
        try (JdbcClient duckDb = JdbcClient.of("jdbc:duckdb:" + folder.resolve("data.duckdb"))) {
            for (String statement :
                    QuerySuite.resource("shop.duckdb.sql")
                            .replace("{files}", folder.toString().replace("'", "''"))
                            .lines()
                            .toList()) {
                duckDb.ask(statement);
            }
            return report(ours, theirs, measure(duckDb, Double.POSITIVE_INFINITY));
        }
    }

    private static String url(int port, String user) {
        return "jdbc:postgresql://127.0.0.1:" + port + "/shop?user=" + user;
    }

    /// Fills the source, and writes its tables as CSV for DuckDB.
    private void load(SourceDatabase source, Path folder) throws IOException {
        for (String setting : TUNING.split("; ", -1)) {
            source.sql("ALTER SYSTEM SET " + setting);
        }
        source.restart();
        source.sql(
                "CREATE DATABASE shop TEMPLATE template0 ENCODING 'UTF8' LOCALE_PROVIDER icu ICU_LOCALE 'en-US'");
        Path script =
                Files.writeString(
                        folder.resolve("load.sql"),
                        QuerySuite.resource("shop.load.sql")
                                        .replace(
                                                "{scale}",
                                                String.valueOf(
                                                        Math.max(1, setup.scaled(FULL_SCALE))))
                                + QuerySuite.resource("shop.export.sql"));
        SourceDatabase.output(
                source.program(
                                "psql",
                                "-Xq",
                                "-v",
                                "ON_ERROR_STOP=1",
                                "-d",
                                "shop",
                                "-f",
                                script.toString())
                        .directory(folder.toFile()));
    }

    private Map<String, Timing> measureCapture(SourceDatabase source) throws IOException {
        int port;
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        try (EngineProcess server = setup.coppice("shop", "--pg-port", String.valueOf(port))) {
            server.ask(
                    "CREATE CAPTURE shop FROM 'postgresql://postgres@127.0.0.1:"
                            + source.port()
                            + "/shop'");
            System.out.printf(
                    Locale.ROOT,
                    "The first copy took %.0f s.%n%n",
                    server.millis("SYSTEM SYNC CAPTURE shop") / 1000);
            double _ = server.awaitSettled();
            try (JdbcClient client = JdbcClient.of(url(port, "default"))) {
                return measure(client, Double.POSITIVE_INFINITY);
            }
        }
    }

    private Map<String, Timing> measure(JdbcClient client, double longestMillis)
            throws IOException {
        client.ask("SET TimeZone = 'UTC'");
        Map<String, Timing> timings = new HashMap<>();
        for (Map.Entry<String, String> report : reports.entrySet()) {
            try {
                timings.put(report.getKey(), Timing.of(client, report.getValue(), longestMillis));
            } catch (IOException _) {
                timings.put(report.getKey(), Timing.REFUSED);
            }
        }
        return timings;
    }

    private boolean report(
            Map<String, Timing> ours, Map<String, Timing> postgres, Map<String, Timing> duckDb) {
        Figures.header(
                "report",
                "Coppice ms",
                "PostgreSQL ms",
                "DuckDB ms",
                "PostgreSQL over Coppice",
                "Coppice over DuckDB",
                "answers");
        List<Double> gains = new ArrayList<>();
        List<Double> ratios = new ArrayList<>();
        boolean agreed = true;
        for (String name : reports.keySet()) {
            Timing own = requireNonNull(ours.get(name));
            Timing source = requireNonNull(postgres.get(name));
            double peer = requireNonNull(duckDb.get(name)).medianMillis();
            boolean agrees =
                    !own.equals(Timing.REFUSED)
                            && (own.answer().equals(source.answer())
                                    || Figures.agree(own.answer(), source.answer()));
            agreed &= agrees;
            gains.add(source.medianMillis() / own.medianMillis());
            double ratio = Double.isFinite(peer) ? own.medianMillis() / peer : Double.NaN;
            if (Double.isFinite(peer)) {
                ratios.add(ratio);
            }
            Figures.row(
                    name,
                    own.medianMillis(),
                    source.medianMillis(),
                    peer,
                    gains.getLast(),
                    ratio,
                    agrees ? "agree" : "DIFFER");
        }
        Figures.row(
                "geometric mean",
                "",
                "",
                "",
                Figures.geometricMean(gains),
                Figures.geometricMean(ratios),
                "DuckDB ran " + ratios.size());
        return agreed;
    }
}
