package io.coppice.engine.property;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/// DuckDB in this process, as the judge of standard SQL.
final class DuckDb implements Database, AutoCloseable {
    private static final Pattern NUMBER = Pattern.compile("-?\\d+(\\.\\d+)?([eE][-+]?\\d+)?");

    private final Connection connection;

    DuckDb() throws SQLException {
        connection = DriverManager.getConnection("jdbc:duckdb:");
        run("SET threads = 1");
    }

    @Override
    public Answer ask(String sql) {
        try (Statement statement = connection.createStatement()) {
            List<String> lines = new ArrayList<>();
            ResultSet rows = statement.execute(sql) ? statement.getResultSet() : null;
            while (rows != null && rows.next()) {
                StringJoiner line = new StringJoiner("\t");
                for (int i = 1; i <= rows.getMetaData().getColumnCount(); i++) {
                    line.add(Objects.requireNonNullElse(rows.getString(i), "\\N"));
                }
                lines.add(line.toString());
            }
            return new Answer(lines, 0, null);
        } catch (SQLException refusal) {
            return Answer.refused(String.valueOf(refusal.getMessage()));
        }
    }

    /// The rows with every number rounded to so many digits after the point, since the two
    /// databases print and divide differently.
    static List<String> rounded(Answer answer, int digits, boolean ordered) {
        assertThat(answer.error()).isNull();
        Stream<String> lines =
                answer.comparable(true).stream()
                        .map(line ->
                                Stream.of(line.split("\t", -1))
                                        .map(cell ->
                                                NUMBER.matcher(cell).matches()
                                                        ? new BigDecimal(cell)
                                                                .setScale(9, RoundingMode.HALF_UP)
                                                                .setScale(digits, RoundingMode.DOWN)
                                                                .toPlainString()
                                                        : cell.equals("nan") ? "\\N" : cell)
                                        .collect(Collectors.joining("\t")));
        return (ordered ? lines : lines.sorted()).toList();
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }
}
