package io.coppice.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/// A load script and named queries, from the resources.
///
/// @param duckDbQueries the same queries in DuckDB's idiom
/// @param floors for each query, if given, one that counts the fewest rows that it could read
record Workload(
        String name,
        long fullRows,
        String load,
        Map<String, String> queries,
        Map<String, String> duckDbQueries,
        Map<String, String> floors) {
    static Workload named(String name) throws IOException {
        return new Workload(
                name,
                name.equals("ssb") ? 30_000_000 : 20_000_000,
                resource(name + ".load.sql"),
                byName(name + ".queries.sql"),
                byName(name + ".duckdb.sql"),
                byName(name + ".floors.sql"));
    }

    List<String> loadStatements(long rows) {
        return Stream.of(load.replace("{rows}", Long.toString(rows)).split(";\n"))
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

    private static String resource(String file) throws IOException {
        try (InputStream stream = Workload.class.getResourceAsStream("/workloads/" + file)) {
            return stream == null ? "" : new String(stream.readAllBytes(), UTF_8);
        }
    }
}
