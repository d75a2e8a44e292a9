package io.coppice.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.trino.tpch.TpchColumn;
import io.trino.tpch.TpchEntity;
import io.trino.tpch.TpchTable;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/// TPC-H as a [QuerySuite]. The generator's jar holds the queries, and what it words for Presto is
/// put back as the standard has it. Each table is sorted by its primary key.
final class Tpch {
    private static final long ROWS_AT_SCALE_ONE = 6_000_000;
    private static final Map<String, String> COMPOUND_KEYS =
            Map.of("lineitem", "l_orderkey, l_linenumber", "partsupp", "ps_partkey, ps_suppkey");

    private Tpch() {}

    static QuerySuite workload() throws IOException {
        StringBuilder load = new StringBuilder();
        for (TpchTable<?> table : TpchTable.getTables()) {
            String name = table.getTableName();
            String columns =
                    table.getColumns().stream()
                            .map(column -> column.getColumnName() + " " + type(column))
                            .collect(Collectors.joining(", "));
            String key =
                    COMPOUND_KEYS.getOrDefault(name, table.getColumns().getFirst().getColumnName());
            load.append(
                    """
                    CREATE TABLE %1$s (%2$s) ENGINE = MergeTree ORDER BY (%3$s);
                    INSERT INTO %1$s SELECT * FROM file('{files}%1$s.tsv', 'TSV', '%2$s');
                    OPTIMIZE TABLE %1$s FINAL;
                    """
                            .formatted(name, columns, key));
        }
        Map<String, String> queries = new LinkedHashMap<>();
        for (int number = 1; number <= 22; number++) {
            queries.put("q" + number, query(number));
        }
        // ClickHouse would fill an outer join with zeros.
        Map<String, String> settled = new LinkedHashMap<>(queries);
        settled.replaceAll((_, sql) ->
                sql.contains("OUTER JOIN") ? sql + " SETTINGS join_use_nulls = 1" : sql);
        return new QuerySuite(
                "tpch",
                ROWS_AT_SCALE_ONE,
                load.toString(),
                settled,
                queries,
                Map.of(),
                Tpch::generate);
    }

    /// The queries in ClickHouse's dialect and in PostgreSQL's, on one server.
    static boolean compareDialects(Setup setup) throws IOException {
        QuerySuite workload = workload();
        long rows = setup.scaled(workload.fullRows());
        try (EngineProcess server = setup.coppice("dialects")) {
            generate(server.data().resolve("user_files"), rows);
            double _ = workload.load(server, rows, "");
            Figures.header("query", "ClickHouse's dialect, ms", "PostgreSQL's, ms", "ratio");
            List<Double> ratios = new ArrayList<>();
            for (Map.Entry<String, String> query : workload.duckDbQueries().entrySet()) {
                double usual = Timing.of(server, query.getValue()).medianMillis();
                double standard =
                        Timing.of(
                                        sql -> server.askWith(sql, "dialect=postgresql"),
                                        query.getValue())
                                .medianMillis();
                ratios.add(standard / usual);
                Figures.row(query.getKey(), usual, standard, ratios.getLast());
            }
            Figures.row("geometric mean", "", "", Figures.geometricMean(ratios));
        }
        return true;
    }

    private static String type(TpchColumn<?> column) {
        return switch (column.getType().getBase()) {
            case IDENTIFIER, INTEGER -> "Int32";
            case DATE -> "Date";
            case DOUBLE -> "Decimal(15, 2)";
            case VARCHAR -> "String";
        };
    }

    private static String query(int number) throws IOException {
        try (InputStream text =
                requireNonNull(
                        TpchTable.class.getResourceAsStream("queries/q" + number + ".sql"))) {
            return new String(text.readAllBytes(), UTF_8)
                    .replaceAll("--.*", "")
                    .replaceAll("\\s+", " ")
                    .replaceAll("(?i)decimal '([\\d.]+)'", "CAST('$1' AS Decimal(15, 2))")
                    .replaceAll("(?i)date\\(('[\\d-]+')\\)", "date $1")
                    .replaceFirst(
                            "(?i)CREATE (?:OR REPLACE )?VIEW revenue AS ([^;]*);",
                            "WITH revenue AS ($1)")
                    .replace(";", "")
                    .strip();
        }
    }

    private static void generate(Path folder, long rows) throws IOException {
        for (TpchTable<?> table : TpchTable.getTables()) {
            try (BufferedWriter out =
                    Files.newBufferedWriter(folder.resolve(table.getTableName() + ".tsv"))) {
                for (TpchEntity row :
                        table.createGenerator((double) rows / ROWS_AT_SCALE_ONE, 1, 1)) {
                    String line = row.toLine();
                    out.append(line.substring(0, line.length() - 1).replace('|', '\t'))
                            .append('\n');
                }
            }
        }
    }
}
