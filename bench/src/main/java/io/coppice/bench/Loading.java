package io.coppice.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/// Loads the table of `frames` from Parquet, from CSV and from another table, into each engine.
final class Loading {
    private static final int RUNS = 3;
    private static final String CHECK =
            "SELECT count(*), sum(a), sum(length(url)), max(many) FROM copied";

    private Loading() {}

    static boolean run(Setup setup) throws IOException {
        QuerySuite frames = QuerySuite.named("frames");
        Path folder = Setup.emptied(setup.directory().resolve("loading"));
        Path parquet = folder.resolve("f.parquet");
        Path csv = folder.resolve("f.csv");
        String create =
                frames.load()
                        .substring(frames.load().indexOf("CREATE"), frames.load().indexOf(';'));
        Map<String, List<Timing>> timings = new LinkedHashMap<>();
        try (EngineProcess server = setup.clickHouse(folder.resolve("clickhouse"))) {
            frames.load(server, setup.scaled(frames.fullRows()), "");
            server.ask(
                    "SELECT * FROM f ORDER BY id INTO OUTFILE "
                            + Setup.literal(parquet)
                            + " FORMAT Parquet");
            server.ask(
                    "SELECT * FROM f ORDER BY id INTO OUTFILE "
                            + Setup.literal(csv)
                            + " FORMAT CSVWithNames");
            measure(
                    server,
                    create.replace("TABLE f", "TABLE copied"),
                    List.of(
                            "file(" + Setup.literal(parquet) + ")",
                            "file(" + Setup.literal(csv) + ", CSVWithNames)",
                            "f"),
                    timings);
        }
        try (EngineProcess server = setup.duckDb(folder.resolve("duckdb"))) {
            server.ask("CREATE TABLE f AS FROM " + Setup.literal(parquet));
            measure(
                    server,
                    "CREATE TABLE copied AS FROM f LIMIT 0",
                    List.of(Setup.literal(parquet), Setup.literal(csv), "f"),
                    timings);
        }
        try (EngineProcess server = setup.coppice("loading")) {
            Files.createLink(server.data().resolve("user_files/f.parquet"), parquet);
            Files.createLink(server.data().resolve("user_files/f.csv"), csv);
            server.ask(create);
            server.ask("INSERT INTO f SELECT * FROM file('f.parquet')");
            measure(
                    server,
                    create.replace("TABLE f", "TABLE copied"),
                    List.of("file('f.parquet')", "file('f.csv', CSVWithNames)", "f"),
                    timings);
        }
        Figures.header(
                "load from",
                "Coppice ms",
                "ClickHouse ms",
                "DuckDB ms",
                "over faster peer",
                "answers");
        boolean agreed = true;
        for (Map.Entry<String, List<Timing>> source : timings.entrySet()) {
            List<Double> millis = source.getValue().stream().map(Timing::medianMillis).toList();
            boolean agrees = source.getValue().stream().map(Timing::answer).distinct().count() == 1;
            agreed &= agrees;
            Figures.row(
                    source.getKey(),
                    millis.get(2),
                    millis.get(0),
                    millis.get(1),
                    millis.get(2) / Math.min(millis.get(0), millis.get(1)),
                    agrees ? "agree" : "DIFFER");
        }
        return agreed;
    }

    /// @param sources the Parquet file, the CSV file and the table, as the engine names them
    private static void measure(
            EngineProcess server,
            String create,
            List<String> sources,
            Map<String, List<Timing>> timings)
            throws IOException {
        List<String> names = List.of("Parquet", "CSV", "a table");
        for (int source = 0; source < names.size(); source++) {
            List<Double> runs = new ArrayList<>();
            for (int run = 0; run < RUNS; run++) {
                server.ask("DROP TABLE IF EXISTS copied SYNC");
                server.ask(create);
                runs.add(server.millis("INSERT INTO copied SELECT * FROM " + sources.get(source)));
            }
            timings.computeIfAbsent(names.get(source), _ -> new ArrayList<>())
                    .add(new Timing(server.ask(CHECK), runs.getFirst(), Figures.median(runs)));
        }
    }
}
