package io.coppice.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.coppice.postgres.type.PostgresType;
import io.coppice.testing.Postgres;
import java.math.BigDecimal;
import java.math.MathContext;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import org.postgresql.jdbc.PgResultSet;

/// Runs statements on Coppice and on a real PostgreSQL, each in an empty database.
final class Judge implements AutoCloseable {
    /// The type of a column is named as PostgreSQL names it.
    record Answer(List<String> columns, List<List<String>> rows, String sqlState, String error) {
        boolean failed() {
            return !sqlState.isEmpty();
        }

        @Override
        public String toString() {
            String text = failed() ? sqlState + " " + error : columns + " " + rows;
            return text.substring(0, Math.min(text.length(), 500));
        }
    }

    record Verdict(String sql, Answer ours, Answer theirs) {
        boolean agrees() {
            return ours.failed() ? theirs.failed() : ours.equals(theirs);
        }

        /// Whether Coppice refused what PostgreSQL answers.
        boolean isRefusal() {
            return ours.failed() && !theirs.failed() && !ours.sqlState.equals("XX000");
        }

        @Override
        public String toString() {
            return "\n" + sql + "\n    Coppice:    " + ours + "\n    PostgreSQL: " + theirs;
        }
    }

    /// Rows must come in the same order only if the statement ends in its own ORDER BY.
    private static final Pattern ORDERED =
            Pattern.compile("(?is)order\\s+by(?:[^()]++|\\((?:[^()]++|\\([^()]*+\\))*+\\))*+$");

    private static final MathContext FLOAT_DIGITS = new MathContext(13);

    private final Connection ours;
    private final Connection theirs;

    Judge(SharedServer server) throws SQLException {
        Postgres postgres = Postgres.shared(Postgres.NEWEST);
        try (Postgres.Database database =
                postgres.newDatabase(
                        "TEMPLATE template0 LOCALE_PROVIDER builtin BUILTIN_LOCALE 'C.UTF-8'")) {
            database.run("CREATE EXTENSION citext");
            theirs =
                    DriverManager.getConnection(
                            "jdbc:postgresql://127.0.0.1:"
                                    + postgres.port
                                    + "/"
                                    + database.name
                                    + "?user=postgres&preferQueryMode=simple");
        }
        ours = server.connect("preferQueryMode=simple");
        prepare("SET TimeZone = 'UTC'");
    }

    /// Runs a statement that both must take.
    void prepare(String sql) {
        Verdict verdict = compare(sql);
        assertThat(verdict.ours.failed() || verdict.theirs.failed()).as("%s", verdict).isFalse();
    }

    Verdict compare(String sql) {
        return new Verdict(sql, ask(ours, sql), ask(theirs, sql));
    }

    Answer askPostgres(String sql) {
        return ask(theirs, sql);
    }

    private static Answer ask(Connection connection, String sql) {
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            if (!statement.execute(sql)) {
                return new Answer(
                        List.of(),
                        List.of(List.of(String.valueOf(statement.getUpdateCount()))),
                        "",
                        "");
            }
            ResultSet result = statement.getResultSet();
            ResultSetMetaData shape = result.getMetaData();
            List<String> columns = new ArrayList<>();
            for (int i = 1; i <= shape.getColumnCount(); i++) {
                // The driver's own name for a type may need a query, and tells serial from integer.
                int oid = result.unwrap(PgResultSet.class).getColumnOID(i);
                columns.add(
                        shape.getColumnLabel(i)
                                + " "
                                + (oid > 12_000
                                        ? "defined"
                                        : PostgresType.withOid(oid)
                                                .map(PostgresType::name)
                                                .orElse("oid " + oid)));
            }
            List<List<String>> rows = new ArrayList<>();
            while (result.next()) {
                List<String> row = new ArrayList<>();
                for (String column : columns) {
                    String text = result.getString(row.size() + 1);
                    row.add(
                            text == null
                                    ? "∅"
                                    : column.endsWith(" float8")
                                                    && Double.isFinite(Double.parseDouble(text))
                                            ? new BigDecimal(text)
                                                    .round(FLOAT_DIGITS)
                                                    .stripTrailingZeros()
                                                    .toString()
                                            : text);
                }
                rows.add(row);
            }
            if (!ORDERED.matcher(sql).find()) {
                rows.sort(Comparator.comparing(Object::toString));
            }
            return new Answer(columns, rows, "", "");
        } catch (SQLException failure) {
            return new Answer(
                    List.of(),
                    List.of(),
                    Objects.requireNonNullElse(failure.getSQLState(), "XX000"),
                    failure.getMessage().lines().findFirst().orElse(""));
        }
    }

    @Override
    public void close() throws SQLException {
        ours.close();
        theirs.close();
    }
}
