package io.coppice.bench;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/// One workload on the three engines, one engine at a time.
final class WorkloadRun {
    private static final int WORST_SHOWN = 5;

    private final QuerySuite workload;
    private final Setup setup;
    private final long rows;
    private final List<String> names;
    private final Path peers;
    private final Map<String, Long> floors = new HashMap<>();
    private double statisticsPercent;

    private record Result(
            String engine,
            double loadSeconds,
            double megabytes,
            double peakMegabytes,
            double ownMegabytes,
            Map<String, Timing> timings,
            Map<String, Long> rowsRead) {
        Timing timing(String query) {
            return requireNonNull(timings.get(query));
        }

        long read(String query) {
            return requireNonNull(rowsRead.get(query));
        }
    }

    WorkloadRun(QuerySuite workload, Setup setup) {
        this.workload = workload;
        this.setup = setup;
        rows = setup.scaled(workload.fullRows());
        names =
                workload.queries().keySet().stream()
                        .filter(name -> setup.only().isEmpty() || setup.only().contains(name))
                        .toList();
        peers = setup.directory().resolve(workload.name()).resolve("peers-" + rows);
    }

    /// Prints the report, and tells whether all answers agreed.
    boolean run() throws IOException {
        Path loaded = peers.resolve("loaded");
        boolean load = !(setup.reuse() && Files.exists(loaded));
        if (load) {
            workload.generator()
                    .write(Files.createDirectories(Setup.emptied(peers).resolve("files")), rows);
        }
        Result coppice = runCoppice();
        List<String> copies = new ArrayList<>();
        Result clickHouse;
        try (EngineProcess server = setup.clickHouse(peers.resolve("clickhouse"))) {
            double seconds =
                    load ? workload.load(server, rows, peers.resolve("files") + "/") : Double.NaN;
            clickHouse =
                    measure(server, seconds, storedMegabytes(server), workload.queries(), true);
            if (load) {
                copies.addAll(exportForDuckDb(server));
            }
        }
        try (EngineProcess server = setup.duckDb(peers.resolve("duckdb"))) {
            for (String copy : copies) {
                server.ask(copy);
            }
            server.ask("CHECKPOINT");
            Files.writeString(loaded, "");
            Setup.emptied(peers.resolve("export"));
            return report(
                    coppice,
                    clickHouse,
                    measure(
                            server,
                            Double.NaN,
                            (double) Files.size(server.data().resolve("data.duckdb")) / 1e6,
                            workload.duckDbQueries(),
                            false));
        }
    }

    private Result runCoppice() throws IOException {
        try (EngineProcess server = setup.coppice(workload.name())) {
            try (Stream<Path> files = Files.list(peers.resolve("files"))) {
                for (Path file : files.toList()) {
                    Files.createLink(
                            server.data().resolve("user_files").resolve(file.getFileName()), file);
                }
            }
            Result result =
                    measure(
                            server,
                            workload.load(server, rows, ""),
                            storedMegabytes(server),
                            workload.queries(),
                            true);
            statisticsPercent =
                    Double.parseDouble(
                            server.ask(
                                    "SELECT 100 * sum(statistics_bytes) / sum(bytes_on_disk - index_bytes) FROM system.parts WHERE active"));
            for (Map.Entry<String, String> floor : workload.floors().entrySet()) {
                if (names.contains(floor.getKey())) {
                    floors.put(
                            floor.getKey(),
                            Long.parseLong(
                                    server.ask(floor.getValue() + " SETTINGS use_data_skipping = 0")
                                            .strip()));
                }
            }
            return result;
        }
    }

    static double storedMegabytes(EngineProcess server) throws IOException {
        return Double.parseDouble(
                server.ask(
                        "SELECT sum(bytes_on_disk) / 1e6 FROM system.parts WHERE active AND database = 'default'"));
    }

    private Result measure(
            EngineProcess server,
            double loadSeconds,
            double megabytes,
            Map<String, String> queries,
            boolean countsRows)
            throws IOException {
        Map<String, Timing> timings = new HashMap<>();
        Map<String, Long> rowsRead = new HashMap<>();
        for (String name : names) {
            String sql = requireNonNull(queries.get(name));
            if (setup.duckDbOnly() && server.name().equals("ClickHouse")) {
                timings.put(name, Timing.REFUSED);
                rowsRead.put(name, 0L);
                continue;
            }
            try {
                timings.put(name, Timing.of(server, sql));
                rowsRead.put(name, countsRows ? server.rowsRead(sql) : 0);
            } catch (IOException refused) {
                if (!server.name().equals("ClickHouse")) {
                    throw refused;
                }
                System.err.println(refused.getMessage());
                timings.put(name, Timing.REFUSED);
                rowsRead.put(name, 0L);
            }
        }
        return new Result(
                server.name(),
                loadSeconds,
                megabytes,
                server.peakMegabytes(),
                server.ownMegabytes(),
                timings,
                rowsRead);
    }

    /// Writes ClickHouse's tables as Parquet in their key's order, and gives the statements that
    /// load them.
    private List<String> exportForDuckDb(EngineProcess server) throws IOException {
        Path folder = Files.createDirectories(peers.resolve("export"));
        List<String> statements = new ArrayList<>();
        for (String line :
                server.ask("SELECT name, sorting_key FROM system.tables WHERE database = 'default'")
                        .lines()
                        .toList()) {
            String table = line.substring(0, line.indexOf('\t'));
            String file = Setup.literal(folder.resolve(table + ".parquet"));
            server.ask(
                    "SELECT * FROM "
                            + table
                            + " ORDER BY "
                            + line.substring(table.length() + 1)
                            + " INTO OUTFILE "
                            + file
                            + " TRUNCATE FORMAT Parquet");
            String columns =
                    server.ask(
                            "SELECT if(type LIKE 'DateTime%', name || '::TIMESTAMP AS ' || name, name) FROM system.columns WHERE database = 'default' AND table = '"
                                    + table
                                    + "' ORDER BY position");
            statements.add(
                    "CREATE TABLE "
                            + table
                            + " AS SELECT "
                            + columns.lines().collect(Collectors.joining(", "))
                            + " FROM read_parquet("
                            + file
                            + ")");
        }
        return statements;
    }

    private boolean report(Result coppice, Result clickHouse, Result duckDb) {
        Figures.header(
                "query",
                "Coppice ms",
                "ClickHouse ms",
                "DuckDB ms",
                "over faster peer",
                "cold ms",
                "rows read",
                "by ClickHouse",
                "floor",
                "answers");
        boolean agreed = true;
        for (String name : names) {
            Timing ours = coppice.timing(name);
            boolean agrees =
                    agree(ours, clickHouse.timing(name)) && agree(ours, duckDb.timing(name));
            setup.chart().add(workload.name(), name, ratio(name, coppice, clickHouse, duckDb));
            agreed &= agrees;
            Figures.row(
                    name,
                    ours.medianMillis(),
                    clickHouse.timing(name).medianMillis(),
                    duckDb.timing(name).medianMillis(),
                    ratio(name, coppice, clickHouse, duckDb),
                    ours.coldMillis(),
                    coppice.read(name),
                    clickHouse.read(name),
                    floors.containsKey(name) ? floors.get(name) : "",
                    agrees ? "agree" : "DIFFER");
        }
        Figures.row(
                "geometric mean",
                meanMillis(coppice),
                meanMillis(clickHouse),
                meanMillis(duckDb),
                mean(name -> ratio(name, coppice, clickHouse, duckDb)),
                mean(name -> coppice.timing(name).coldMillis()),
                "",
                "",
                "",
                "");
        System.out.println();
        Figures.header(
                "engine",
                "load s",
                "MB on disk",
                "peak MB",
                "of it not mapped",
                "statistics % of bytes",
                "rows read over floor");
        Figures.row(
                coppice.engine,
                coppice.loadSeconds,
                coppice.megabytes,
                coppice.peakMegabytes,
                coppice.ownMegabytes,
                statisticsPercent,
                overFloor(coppice));
        Figures.row(
                clickHouse.engine,
                clickHouse.loadSeconds,
                clickHouse.megabytes,
                clickHouse.peakMegabytes,
                clickHouse.ownMegabytes,
                "",
                overFloor(clickHouse));
        Figures.row(
                duckDb.engine,
                duckDb.loadSeconds,
                duckDb.megabytes,
                duckDb.peakMegabytes,
                duckDb.ownMegabytes,
                "",
                "");
        printWorst(name -> ratio(name, coppice, clickHouse, duckDb));
        return agreed;
    }

    private void printWorst(ToDoubleFunction<String> ratio) {
        System.out.println();
        names.stream()
                .sorted(Comparator.comparingDouble(ratio).reversed())
                .limit(WORST_SHOWN)
                .filter(name -> ratio.applyAsDouble(name) > 1)
                .forEach(name ->
                        System.out.printf(
                                Locale.ROOT,
                                "- %s, %.2f: `%s`%n",
                                name,
                                ratio.applyAsDouble(name),
                                requireNonNull(workload.queries().get(name))
                                        .replaceAll("\\s+", " ")));
    }

    private boolean agree(Timing ours, Timing theirs) {
        // Each engine gives a quotient of decimals another number of digits. And the deviation of
        // one
        // value is NaN in ClickHouse's dialect, and NULL in DuckDB's.
        return theirs.equals(Timing.REFUSED)
                || (workload.name().startsWith("tpc")
                        ? Figures.agreeToLastDigit(nanAsNull(ours), nanAsNull(theirs))
                        : Figures.agree(ours.answer(), theirs.answer()));
    }

    private static String nanAsNull(Timing timing) {
        return timing.answer().replaceAll("\\bnan\\b", "\\\\N");
    }

    private static double ratio(String name, Result coppice, Result clickHouse, Result duckDb) {
        return coppice.timing(name).medianMillis()
                / Math.min(
                        clickHouse.timing(name).medianMillis(), duckDb.timing(name).medianMillis());
    }

    private double meanMillis(Result result) {
        return mean(name -> result.timing(name).medianMillis());
    }

    /// Both sides count as one granule at least, which only matters at a size where nothing
    /// matches.
    private double overFloor(Result result) {
        return floors.isEmpty()
                ? Double.NaN
                : mean(name ->
                        Math.max(8192.0, (double) result.read(name))
                                / Math.max(8192.0, (double) requireNonNull(floors.get(name))));
    }

    private double mean(Function<String, Double> figure) {
        return Figures.geometricMean(names.stream().map(figure).toList());
    }
}
