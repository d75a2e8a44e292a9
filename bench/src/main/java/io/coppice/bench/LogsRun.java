package io.coppice.bench;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/// The workload `logs`: Coppice with nothing declared, beside ClickHouse without indexes and with
/// the best that can be declared.
final class LogsRun {
    private static final Pattern SELECTIVE = Pattern.compile(".* FROM logs WHERE (.*)");
    private static final Pattern DECLARED = Pattern.compile("ADD (INDEX|PROJECTION) (\\w+)");
    private static final Duration TUNING_TIME = Duration.ofMinutes(1);
    private static final int ASKED = 3;
    private static final double GRANULE = 8192;

    /// One query on Coppice.
    ///
    /// @param firstRead the rows that its first run read
    /// @param floor NaN if it has no filter
    private record Ours(
            Timing timing,
            double firstMillis,
            double untunedMillis,
            long firstRead,
            long read,
            double floor) {
        double overFloor() {
            return Math.max(GRANULE, (double) read) / Math.max(GRANULE, floor);
        }
    }

    private final Setup setup;
    private final QuerySuite logs;
    private final long rows;
    private final Map<String, String> queries = new LinkedHashMap<>();
    private final Map<String, Ours> ours = new HashMap<>();
    private final Map<String, Timing> plain = new HashMap<>();
    private final Map<String, Timing> declared = new HashMap<>();
    private final List<Object[]> engines = new ArrayList<>();

    LogsRun(Setup setup) throws IOException {
        this.setup = setup;
        logs = QuerySuite.named("logs");
        rows = setup.scaled(logs.fullRows());
        logs.queries()
                .forEach((name, sql) -> {
                    if (setup.only().isEmpty() || setup.only().contains(name)) {
                        queries.put(name, sql);
                    }
                });
    }

    /// Prints the report, and tells whether all answers agreed.
    boolean run() throws IOException {
        runCoppice();
        runClickHouse();
        return report();
    }

    private void runCoppice() throws IOException {
        try (EngineProcess server = setup.selfTuning("logs")) {
            double load = logs.load(server, rows, "");
            double megabytes = WorkloadRun.storedMegabytes(server);
            Map<String, Double> firstMillis = new HashMap<>();
            Map<String, Long> firstRead = new HashMap<>();
            Map<String, Double> untunedMillis = new HashMap<>();
            for (Map.Entry<String, String> query : queries.entrySet()) {
                String unheard = query.getValue() + " SETTINGS self_tuning = 0";
                long start = System.nanoTime();
                firstRead.put(query.getKey(), server.rowsRead(unheard));
                firstMillis.put(query.getKey(), (double) (System.nanoTime() - start) / 1e6);
                untunedMillis.put(query.getKey(), Timing.of(server, unheard).medianMillis());
            }
            for (int run = 0; run < ASKED; run++) {
                for (String query : queries.values()) {
                    server.ask(query);
                }
            }
            double tuning = awaitTuning(server);
            for (Map.Entry<String, String> query : queries.entrySet()) {
                String name = query.getKey();
                ours.put(
                        name,
                        new Ours(
                                Timing.of(server, query.getValue()),
                                requireNonNull(firstMillis.get(name)),
                                requireNonNull(untunedMillis.get(name)),
                                requireNonNull(firstRead.get(name)),
                                server.rowsRead(query.getValue()),
                                floor(server, query.getValue())));
            }
            engines.add(
                    new Object[] {
                        "Coppice",
                        load,
                        megabytes,
                        tuning,
                        server.number("SELECT sum(bytes) / 1e6 FROM system.self_tuning")
                    });
        }
    }

    /// Waits until nothing has been left to build for two seconds, or for a minute. Gives the
    /// seconds to the end of the last build.
    private static double awaitTuning(EngineProcess server) throws IOException {
        long start = System.nanoTime();
        long busy = start;
        while (System.nanoTime() - busy < 2e9
                && System.nanoTime() - start < TUNING_TIME.toNanos()) {
            LockSupport.parkNanos(250_000_000);
            busy =
                    server.number(
                                            "SELECT count() FROM system.self_tuning WHERE status = 'building'")
                                    > 0
                            ? System.nanoTime()
                            : busy;
        }
        return (double) (busy - start) / 1e9;
    }

    private static double floor(EngineProcess server, String sql) throws IOException {
        Matcher filter = SELECTIVE.matcher(sql);
        return !filter.matches()
                ? Double.NaN
                : server.number(
                        "SELECT sum(size) FROM (SELECT count() AS size FROM logs GROUP BY _part, intDiv(_part_offset, 8192) HAVING countIf("
                                + filter.group(1)
                                + ") > 0) SETTINGS use_data_skipping = 0");
    }

    private void runClickHouse() throws IOException {
        Path folder = setup.directory().resolve("logs").resolve("peers-" + rows);
        Path loaded = folder.resolve("loaded");
        boolean load = !(setup.reuse() && Files.exists(loaded));
        try (EngineProcess server =
                setup.clickHouse((load ? Setup.emptied(folder) : folder).resolve("clickhouse"))) {
            if (load) {
                double seconds = logs.load(server, rows, "");
                double megabytes = WorkloadRun.storedMegabytes(server);
                engines.add(
                        new Object[] {
                            "ClickHouse",
                            seconds,
                            megabytes,
                            declare(server),
                            WorkloadRun.storedMegabytes(server) - megabytes
                        });
                Files.writeString(loaded, "");
            }
            for (Map.Entry<String, String> query : queries.entrySet()) {
                plain.put(
                        query.getKey(),
                        Timing.of(
                                server,
                                query.getValue()
                                        + " SETTINGS use_skip_indexes = 0, optimize_use_projections = 0"));
                // Its rewriting of a map's key hides some indexes and projections from it.
                declared.put(
                        query.getKey(),
                        Stream.of(
                                        Timing.of(server, query.getValue()),
                                        Timing.of(
                                                server,
                                                query.getValue()
                                                        + " SETTINGS optimize_functions_to_subcolumns = 0"))
                                .min(Comparator.comparingDouble(Timing::medianMillis))
                                .orElseThrow());
            }
        }
    }

    /// Gives the seconds that it took.
    private static double declare(EngineProcess server) throws IOException {
        String declarations = QuerySuite.resource("logs.declared.sql");
        server.ask(declarations);
        double millis = 0;
        for (MatchResult each : DECLARED.matcher(declarations).results().toList()) {
            millis +=
                    server.millis(
                            "ALTER TABLE logs MATERIALIZE "
                                    + each.group(1)
                                    + " "
                                    + each.group(2)
                                    + " SETTINGS mutations_sync = 2");
        }
        return millis / 1000;
    }

    private boolean report() {
        Figures.header(
                "query",
                "Coppice ms",
                "ClickHouse ms",
                "over that",
                "with indexes, ms",
                "over that",
                "first run, ms",
                "untuned, ms",
                "rows read untuned",
                "rows read",
                "floor",
                "answers");
        boolean agreed = true;
        for (String name : queries.keySet()) {
            Ours own = requireNonNull(ours.get(name));
            boolean agrees =
                    Stream.of(plain, declared)
                            .allMatch(peer ->
                                    Figures.agree(
                                            own.timing.answer(),
                                            requireNonNull(peer.get(name)).answer()));
            agreed &= agrees;
            Figures.row(
                    name,
                    own.timing.medianMillis(),
                    millis(plain, name),
                    over(plain, name),
                    millis(declared, name),
                    over(declared, name),
                    own.firstMillis,
                    own.untunedMillis,
                    own.firstRead,
                    own.read,
                    Double.isNaN(own.floor) ? "" : (long) own.floor,
                    agrees ? "agree" : "DIFFER");
        }
        Figures.row(
                "geometric mean",
                mean(name -> requireNonNull(ours.get(name)).timing.medianMillis()),
                mean(name -> millis(plain, name)),
                mean(name -> over(plain, name)),
                mean(name -> millis(declared, name)),
                mean(name -> over(declared, name)),
                "",
                "",
                "",
                "",
                "",
                "");
        System.out.printf(
                Locale.ROOT,
                "%nThe selective queries read %.2f times their floor.%n%n",
                Figures.geometricMean(
                        ours.values().stream()
                                .filter(own -> !Double.isNaN(own.floor))
                                .map(Ours::overFloor)
                                .toList()));
        Figures.header("engine", "load s", "MB on disk", "indexes and projections, s", "their MB");
        engines.forEach(Figures::row);
        return agreed;
    }

    private static double millis(Map<String, Timing> peer, String name) {
        return requireNonNull(peer.get(name)).medianMillis();
    }

    private double over(Map<String, Timing> peer, String name) {
        return requireNonNull(ours.get(name)).timing.medianMillis() / millis(peer, name);
    }

    private double mean(Function<String, Double> figure) {
        return Figures.geometricMean(queries.keySet().stream().map(figure).toList());
    }
}
