package io.coppice.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.bench.generated.QueryGenerator;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/// A load script and named queries, from the resources.
///
/// @param duckDbQueries the same queries in DuckDB's idiom
/// @param floors for each query, if given, one that counts the fewest rows that it could read
record QuerySuite(
        String name,
        long fullRows,
        String load,
        Map<String, String> queries,
        Map<String, String> duckDbQueries,
        Map<String, String> floors,
        Generator generator) {
    private static final int GENERATED_QUERIES = 40;
    private static final long GENERATED_ROWS = 4_000_000;

    /// Writes the files that the load script reads.
    interface Generator {
        void write(Path folder, long rows) throws IOException;
    }

    static QuerySuite named(String name) throws IOException {
        if (name.equals("tpch")) {
            return Tpch.workload();
        }
        return new QuerySuite(
                name,
                switch (name) {
                    case "ssb" -> 30_000_000;
                    case "frames", "logs" -> 10_000_000;
                    default -> 20_000_000;
                },
                resource(name + ".load.sql"),
                byName(name + ".queries.sql"),
                byName(name + ".duckdb.sql"),
                byName(name + ".floors.sql"),
                (_, _) -> {});
    }

    /// The queries that a seed gives.
    static QuerySuite generated(long seed) throws IOException {
        Map<String, String> ours = new LinkedHashMap<>();
        Map<String, String> duckDb = new LinkedHashMap<>();
        for (QueryGenerator.Query query : QueryGenerator.queries(seed, GENERATED_QUERIES)) {
            ours.put(query.name(), query.clickHouse());
            duckDb.put(query.name(), query.duckDb());
        }
        return new QuerySuite(
                "generated",
                GENERATED_ROWS,
                resource("generated.load.sql"),
                ours,
                duckDb,
                Map.of(),
                (_, _) -> {});
    }

    /// Loads it into a server, and returns the seconds that it took.
    ///
    /// @param files the folder of its files, as the server is to name it
    double load(EngineProcess server, long rows, String files) throws IOException {
        double millis = 0;
        for (String statement : loadStatements(rows, files)) {
            millis += server.millis(statement);
        }
        return millis / 1000;
    }

    List<String> loadStatements(long rows, String files) {
        return Stream.of(
                        load.replace("{rows}", Long.toString(rows))
                                .replace("{files}", files.replace("'", "''"))
                                .split(";\n"))
                .map(String::strip)
                .filter(statement -> !statement.isEmpty())
                .toList();
    }

    private static Map<String, String> byName(String file) throws IOException {
        Map<String, String> queries = new LinkedHashMap<>();
        List<String> lines = resource(file).lines().toList();
        for (int i = 0; i < lines.size(); i += 2) {
            queries.put(
                    lines.get(i).substring("-- ".length()),
                    lines.get(i + 1).replaceFirst(";$", ""));
        }
        return queries;
    }

    static String resource(String file) throws IOException {
        try (InputStream stream = QuerySuite.class.getResourceAsStream("/workloads/" + file)) {
            return stream == null ? "" : new String(stream.readAllBytes(), UTF_8);
        }
    }
}
