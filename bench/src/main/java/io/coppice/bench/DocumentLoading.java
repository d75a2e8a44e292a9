package io.coppice.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/// Loads the documents of `logs` from a file of JSON lines into a JSON column.
final class DocumentLoading {
    private static final int RUNS = 3;
    private static final String FILE = "documents.jsonl";
    private static final String CHECK =
            "SELECT count(), sum(doc.order.total::Int64), countIf(doc.client.name::String = 'app3') FROM documents";

    private record Result(double millis, double megabytes, String answer) {}

    private DocumentLoading() {}

    static boolean run(Setup setup) throws IOException {
        QuerySuite logs = QuerySuite.named("logs");
        Path file = Setup.emptied(setup.directory().resolve("documents")).resolve(FILE);
        Result ours;
        try (EngineProcess server = setup.coppice("documents")) {
            logs.load(server, setup.scaled(logs.fullRows()), "");
            server.ask(
                    "INSERT INTO FUNCTION file('" + FILE + "', JSONEachRow) SELECT doc FROM logs");
            server.ask("DROP TABLE logs SYNC");
            Files.createLink(file, server.data().resolve("user_files").resolve(FILE));
            ours = load(server, "'" + FILE + "'");
        }
        try (EngineProcess server = setup.clickHouse(file.resolveSibling("clickhouse"))) {
            Result theirs = load(server, Setup.literal(file));
            boolean agrees = ours.answer.equals(theirs.answer);
            Figures.header("JSON lines", "Coppice", "ClickHouse", "ratio", "answers");
            Figures.row(
                    "load, ms",
                    ours.millis,
                    theirs.millis,
                    ours.millis / theirs.millis,
                    agrees ? "agree" : "DIFFER");
            Figures.row(
                    "MB on disk",
                    ours.megabytes,
                    theirs.megabytes,
                    ours.megabytes / theirs.megabytes,
                    "");
            return agrees;
        }
    }

    private static Result load(EngineProcess server, String file) throws IOException {
        List<Double> runs = new ArrayList<>();
        for (int run = 0; run < RUNS; run++) {
            server.ask("DROP TABLE IF EXISTS documents SYNC");
            server.ask("CREATE TABLE documents (doc JSON) ENGINE = MergeTree ORDER BY tuple()");
            runs.add(
                    server.millis(
                            "INSERT INTO documents SELECT doc FROM file("
                                    + file
                                    + ", JSONEachRow, 'doc JSON')"));
        }
        server.ask("OPTIMIZE TABLE documents FINAL");
        return new Result(
                Figures.median(runs), WorkloadRun.storedMegabytes(server), server.ask(CHECK));
    }
}
