package io.coppice.bench;

import static java.util.Objects.requireNonNullElse;

import io.trino.tpcds.Results;
import io.trino.tpcds.Session;
import io.trino.tpcds.Table;
import io.trino.tpcds.column.Column;
import io.trino.tpcds.column.ColumnType;
import java.io.BufferedWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// TPC-DS as a [QuerySuite]. The tables come from the generator's own description of them, and each
/// is sorted by its first column: a dimension's key, or a fact's day. The queries are read from a
/// folder, one `.sql` file each.
final class Tpcds {
    /// Those of `store_sales`, roughly.
    private static final long ROWS_AT_SCALE_ONE = 2_880_000;

    /// What makes ClickHouse answer as the standard does, or give up.
    private static final String STANDARD_ANSWERS =
            " SETTINGS join_use_nulls = 1, group_by_use_nulls = 1, max_execution_time = 30";

    private Tpcds() {}

    /// Prints the report, and tells whether all answers agreed.
    static boolean run(@Nullable Path queryFolder, Setup setup) throws IOException {
        if (queryFolder == null) {
            System.out.println("Not run: give the folder of its queries with --tpcds-queries.");
            return true;
        }
        return new WorkloadRun(workload(queryFolder), setup).run();
    }

    private static QuerySuite workload(Path queryFolder) throws IOException {
        StringBuilder load = new StringBuilder();
        for (Table table : tables()) {
            load.append(
                    """
                    CREATE TABLE %1$s (%2$s) ENGINE = MergeTree ORDER BY %3$s SETTINGS allow_nullable_key = 1;
                    INSERT INTO %1$s SELECT * FROM file('{files}%1$s.tsv', 'TSV', '%2$s');
                    OPTIMIZE TABLE %1$s FINAL;
                    """
                            .formatted(
                                    table.getName(),
                                    columns(table),
                                    table.getColumns()[0].getName()));
        }
        Map<String, String> queries = queries(queryFolder);
        Map<String, String> settled = new LinkedHashMap<>(queries);
        settled.replaceAll((_, sql) -> sql + STANDARD_ANSWERS);
        return new QuerySuite(
                "tpcds",
                ROWS_AT_SCALE_ONE,
                load.toString(),
                settled,
                queries,
                Map.of(),
                Tpcds::generate);
    }

    private static List<Table> tables() {
        return Table.getBaseTables().stream()
                .filter(table -> table != Table.DBGEN_VERSION)
                .toList();
    }

    /// A dimension's key is never NULL. Any other column may be.
    private static String columns(Table table) {
        boolean dimension = !table.hasChild() && !table.isChild();
        return Stream.of(table.getColumns())
                .map(column ->
                        column.getName()
                                + " "
                                + (dimension && column.getPosition() == 0
                                        ? type(column)
                                        : "Nullable(" + type(column) + ")"))
                .collect(Collectors.joining(", "));
    }

    private static String type(Column column) {
        ColumnType type = column.getType();
        return switch (type.getBase()) {
            case IDENTIFIER, INTEGER -> "Int32";
            case DATE -> "Date32";
            case DECIMAL ->
                    "Decimal(%d, %d)"
                            .formatted(
                                    type.getPrecision().orElseThrow(),
                                    type.getScale().orElseThrow());
            case CHAR, VARCHAR, TIME -> "String";
        };
    }

    private static Map<String, String> queries(Path folder) throws IOException {
        Map<String, String> queries = new LinkedHashMap<>();
        try (Stream<Path> files = Files.list(folder)) {
            for (Path file : files.sorted().toList()) {
                String name = file.getFileName().toString();
                if (name.endsWith(".sql")) {
                    queries.put(
                            "q" + name.substring(0, name.length() - ".sql".length()),
                            Files.readString(file).replaceFirst(";\\s*$", "\n"));
                }
            }
        }
        if (queries.isEmpty()) {
            throw new IOException(folder + " holds no .sql file of a TPC-DS query");
        }
        return queries;
    }

    private static void generate(Path folder, long rows) throws IOException {
        Session session = Session.getDefaultSession().withScale((double) rows / ROWS_AT_SCALE_ONE);
        for (Table table : tables()) {
            try (BufferedWriter out =
                    Files.newBufferedWriter(folder.resolve(table.getName() + ".tsv"))) {
                for (List<List<String>> made :
                        Results.constructResults(table, session.withTable(table))) {
                    // The first is the table's own row, and any other is its child's.
                    out.append(
                                    made.getFirst().stream()
                                            .map(value -> requireNonNullElse(value, "\\N"))
                                            .collect(Collectors.joining("\t")))
                            .append('\n');
                }
            }
        }
    }
}
