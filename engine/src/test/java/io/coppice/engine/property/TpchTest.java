package io.coppice.engine.property;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.trino.tpch.TpchColumn;
import io.trino.tpch.TpchEntity;
import io.trino.tpch.TpchTable;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/// The 22 queries of TPC-H against DuckDB. The generator's jar holds them, and what it words for
/// Presto is put back as the standard has it.
class TpchTest {
    private static final double SCALE =
            Double.parseDouble(System.getProperty("coppice.scale", "0.02"));

    @TempDir static Path directory;
    private static Coppice coppice;
    private static DuckDb duck;

    @BeforeAll
    static void load() throws IOException, SQLException {
        coppice = new Coppice(directory);
        duck = new DuckDb();
        for (TpchTable<?> table : TpchTable.getTables()) {
            load(table);
        }
    }

    private static <E extends TpchEntity> void load(TpchTable<E> table) throws IOException {
        String name = table.getTableName();
        String columns =
                table.getColumns().stream()
                        .map(column -> column.getColumnName() + " " + type(column) + " NOT NULL")
                        .collect(Collectors.joining(", "));
        Path file = directory.resolve(name + ".tsv");
        try (BufferedWriter out = Files.newBufferedWriter(file)) {
            for (E row : table.createGenerator(SCALE, 1, 1)) {
                String line = row.toLine();
                out.append(line.substring(0, line.length() - 1).replace('|', '\t')).append('\n');
            }
        }
        for (Database database : List.of(coppice, duck)) {
            database.run("CREATE TABLE " + name + " (" + columns + ")");
        }
        coppice.run(
                "INSERT INTO "
                        + name
                        + " SELECT * FROM file('"
                        + file
                        + "', 'TSV', '"
                        + columns
                        + "')");
        duck.run("COPY " + name + " FROM '" + file + "' (DELIMITER '\t', HEADER false)");
    }

    private static String type(TpchColumn<?> column) {
        return switch (column.getType().getBase()) {
            case IDENTIFIER, INTEGER -> "integer";
            case DATE -> "date";
            case DOUBLE -> "decimal(15, 2)";
            case VARCHAR -> "varchar";
        };
    }

    @AfterAll
    static void close() throws SQLException {
        coppice.close();
        duck.close();
    }

    static IntStream queries() {
        return IntStream.rangeClosed(1, 22);
    }

    private static List<String> statements(int query) throws IOException {
        try (InputStream text =
                requireNonNull(TpchTable.class.getResourceAsStream("queries/q" + query + ".sql"))) {
            return Stream.of(
                            new String(text.readAllBytes(), UTF_8)
                                    .replaceAll("--.*", "")
                                    .replaceAll("\\s+", " ")
                                    .replaceAll("decimal '([\\d.]+)'", "$1")
                                    .replaceAll("date\\(('[\\d-]+')\\)", "date $1")
                                    .replace(
                                            "substr(c_phone, 1, 2)",
                                            "substring(c_phone from 1 for 2)")
                                    .replace(
                                            "VIEW revenue AS SELECT l_suppkey AS supplier_no",
                                            "VIEW revenue (supplier_no, total_revenue) AS SELECT l_suppkey")
                                    .split(";"))
                    .filter(statement -> !statement.isBlank())
                    .toList();
        }
    }

    @ParameterizedTest
    @MethodSource("queries")
    void answersAsDuckDbDoesWithoutACrossProduct(int query) throws IOException {
        List<String> statements = statements(query);
        for (String statement : statements) {
            String standard = statement.replace("'90' DAY", "'90' DAY (3)");
            // A quotient of decimals has four digits here, and is a float there.
            assertThat(DuckDb.rounded(coppice.ask(standard), 4, true))
                    .isEqualTo(DuckDb.rounded(duck.ask(statement), 4, true));
        }
        assertThat(coppice.run(statements.getLast())).isNotEmpty();
        List<String> plan = coppice.run("EXPLAIN " + statements.getLast());
        assertThat(plan)
                .filteredOn(line -> line.strip().startsWith("Join"))
                .allMatch(line -> line.contains(" = "));
    }
}
