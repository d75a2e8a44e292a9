package io.coppice.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/// Loads three million real flights of 2001 from CSV into a warm server, with inferred types. The
/// data is the US Bureau of Transportation Statistics', as the npm package vega-datasets publishes
/// it.
final class FlightsLoad {
    private static final int WARM_UP_LOADS = 3;
    private static final int MEASURED_LOADS = 5;
    private static final String CHECK =
            "SELECT origin, count(), sum(delay), sum(distance), min(date), uniqExact(destination) FROM flights GROUP BY origin ORDER BY origin";

    private FlightsLoad() {}

    static boolean run(Setup setup) throws IOException {
        Path folder = Setup.emptied(setup.directory().resolve("flights"));
        Path csv = folder.resolve("flights.csv");
        Path parquet =
                setup.npmPackages("vega-datasets@3.3.1", "vega-datasets")
                        .resolve("vega-datasets/data/flights-3m.parquet");
        Timing theirs;
        try (EngineProcess server = setup.clickHouse(folder.resolve("clickhouse"))) {
            server.ask(
                    "SELECT * REPLACE (toDateTime(date, 'UTC') AS date) FROM file("
                            + Setup.literal(parquet)
                            + ") INTO OUTFILE "
                            + Setup.literal(csv)
                            + " FORMAT CSVWithNames");
            theirs = load(server, Setup.literal(csv));
        }
        try (EngineProcess server = setup.coppice("flights")) {
            Files.move(
                    csv,
                    Files.createDirectories(server.data().resolve("user_files"))
                            .resolve("flights.csv"));
            Timing ours = load(server, "'flights.csv'");
            boolean agreed = Figures.agree(ours.answer(), theirs.answer());
            Figures.header(
                    "load",
                    "Coppice ms",
                    "ClickHouse ms",
                    "ratio",
                    "cold ms",
                    "peak MB",
                    "answers");
            Figures.row(
                    "flights.csv",
                    ours.medianMillis(),
                    theirs.medianMillis(),
                    ours.medianMillis() / theirs.medianMillis(),
                    ours.coldMillis(),
                    server.peakMegabytes(),
                    agreed ? "agree" : "DIFFER");
            return agreed;
        }
    }

    private static Timing load(EngineProcess server, String file) throws IOException {
        List<Double> runs = new ArrayList<>();
        for (int run = 0; run < WARM_UP_LOADS + MEASURED_LOADS; run++) {
            server.ask("DROP TABLE IF EXISTS flights SYNC");
            runs.add(
                    server.millis(
                            "CREATE TABLE flights ENGINE = MergeTree PARTITION BY toYYYYMM(date) ORDER BY date SETTINGS allow_nullable_key = 1 AS SELECT * FROM file("
                                    + file
                                    + ")"));
        }
        return new Timing(
                server.ask(CHECK),
                runs.getFirst(),
                Figures.median(runs.subList(WARM_UP_LOADS, runs.size())));
    }
}
