package io.coppice.bench;

import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/// An engine behind a JDBC driver. An answer is the text of its values, with tabs between them.
record JdbcClient(Connection connection) implements Timing.Asked, AutoCloseable {
    static JdbcClient of(String url) throws IOException {
        try {
            return new JdbcClient(DriverManager.getConnection(url));
        } catch (SQLException failure) {
            throw new IOException(failure);
        }
    }

    @Override
    public String ask(String sql) throws IOException {
        StringBuilder answer = new StringBuilder();
        try (Statement statement = connection.createStatement()) {
            if (statement.execute(sql)) {
                ResultSet rows = statement.getResultSet();
                for (int columns = rows.getMetaData().getColumnCount(); rows.next(); ) {
                    for (int column = 1; column <= columns; column++) {
                        answer.append(rows.getString(column))
                                .append(column == columns ? '\n' : '\t');
                    }
                }
            }
            return answer.toString();
        } catch (SQLException refused) {
            throw new IOException(sql + ": " + refused.getMessage(), refused);
        }
    }

    @Override
    public void close() throws IOException {
        try {
            connection.close();
        } catch (SQLException failure) {
            throw new IOException(failure);
        }
    }
}
