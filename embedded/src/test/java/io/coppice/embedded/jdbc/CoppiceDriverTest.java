package io.coppice.embedded.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLDataException;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.Statement;
import java.sql.Timestamp;
import java.sql.Types;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CoppiceDriverTest {
    @TempDir Path directory;

    private Connection connect() throws SQLException {
        return DriverManager.getConnection("jdbc:coppice:" + directory);
    }

    private static List<String> column(ResultSet rows, String name) throws SQLException {
        List<String> values = new ArrayList<>();
        while (rows.next()) {
            values.add(rows.getString(name));
        }
        return values;
    }

    @Test
    void aBatchInATransactionIsSeenByOthersAtItsCommit() throws SQLException {
        Timestamp time = Timestamp.from(Instant.parse("2024-01-02T03:04:05.123456Z"));
        try (Connection writer = connect();
                Connection reader = connect();
                Statement reading = reader.createStatement()) {
            reading.execute(
                    "CREATE TABLE t (id bigint PRIMARY KEY, at timestamp, price decimal(9, 2), note text)");
            writer.setAutoCommit(false);
            try (PreparedStatement insert =
                    writer.prepareStatement("INSERT INTO t VALUES (?, ?, ? * 2, ?)")) {
                for (int id = 1; id <= 3; id++) {
                    insert.setInt(1, id);
                    insert.setTimestamp(2, time);
                    insert.setBigDecimal(3, new BigDecimal("1.25"));
                    insert.setNull(4, Types.VARCHAR);
                    insert.addBatch();
                }
                assertThat(insert.executeBatch()).containsExactly(1, 1, 1);
            }
            assertThat(column(reading.executeQuery("SELECT id FROM t"), "ID")).isEmpty();
            writer.commit();
            ResultSet row = reading.executeQuery("SELECT * FROM t WHERE id = 2");
            assertThat(row.next()).isTrue();
            assertThat(
                            Arrays.asList(
                                    row.getObject(1),
                                    row.getObject(2),
                                    row.getObject(3),
                                    row.getObject(4)))
                    .containsExactly(2L, time, new BigDecimal("2.50"), null);
            assertThat(row.wasNull()).isTrue();
            assertThat(row.getMetaData().getColumnType(2)).isEqualTo(Types.TIMESTAMP);
            assertThat(reading.executeUpdate("DELETE FROM t WHERE id > 1")).isEqualTo(2);

            DatabaseMetaData about = reader.getMetaData();
            assertThat(
                            column(
                                    about.getTables(null, "default", null, new String[] {"TABLE"}),
                                    "TABLE_NAME"))
                    .containsExactly("t");
            assertThat(column(about.getColumns(null, null, "t", null), "DATA_TYPE"))
                    .containsExactly("-5", "93", "3", "12");
        }
    }

    @Test
    void failuresAreSqlExceptions() throws SQLException {
        try (Connection connection = connect();
                Statement statement = connection.createStatement()) {
            assertThatThrownBy(() -> statement.executeQuery("SELECT * FROM nowhere"))
                    .isInstanceOfSatisfying(
                            SQLException.class,
                            failure -> assertThat(failure.getSQLState()).isEqualTo("42P01"));
            ResultSet rows = statement.executeQuery("SELECT 3000000000");
            assertThat(rows.next()).isTrue();
            assertThatThrownBy(() -> rows.getInt(1)).isInstanceOf(SQLDataException.class);
            assertThatThrownBy(rows::previous)
                    .isInstanceOf(SQLFeatureNotSupportedException.class)
                    .hasMessageContaining("ResultSet.previous");
            statement.setQueryTimeout(1);
            assertThatThrownBy(
                            () -> statement.executeQuery("SELECT sum(number) FROM system.numbers"))
                    .hasMessageContaining("cancelled");
        }
    }
}
