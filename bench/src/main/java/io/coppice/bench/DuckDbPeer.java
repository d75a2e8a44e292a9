package io.coppice.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.util.function.Consumer;

/// DuckDB, through its JDBC driver.
final class DuckDbPeer implements PeerServer.Peer {
    private final Connection connection;

    DuckDbPeer(Path data) throws SQLException {
        connection = DriverManager.getConnection("jdbc:duckdb:" + data.resolve("data.duckdb"));
        run("SET TimeZone = 'UTC'", _ -> {});
    }

    @Override
    public void run(String sql, Consumer<MemorySegment> reader) throws SQLException {
        StringBuilder answer = new StringBuilder();
        try (Statement statement = connection.createStatement()) {
            if (statement.execute(sql)) {
                ResultSet rows = statement.getResultSet();
                int columns = rows.getMetaData().getColumnCount();
                while (rows.next()) {
                    for (int column = 1; column <= columns; column++) {
                        String value = rows.getString(column);
                        boolean time = rows.getMetaData().getColumnType(column) == Types.TIMESTAMP;
                        answer.append(
                                value == null
                                        ? "\\N"
                                        : time && value.endsWith(".0")
                                                ? value.substring(0, value.length() - 2)
                                                : value.replace("\\", "\\\\").replace("'", "\\'"));
                        answer.append(column == columns ? '\n' : '\t');
                    }
                }
            }
        }
        reader.accept(MemorySegment.ofArray(answer.toString().getBytes(UTF_8)));
    }
}
