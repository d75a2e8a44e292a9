package example;

import io.coppice.embedded.Appender;
import io.coppice.embedded.Database;
import io.coppice.embedded.Result;
import io.coppice.embedded.Rows;
import io.coppice.embedded.Session;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;

/// Writes a sensor's readings, and reads them through the Java API and through JDBC.
final class Readings {
    private Readings() {}

    static void write(Path directory, Instant start, int seconds) {
        try (Database database = Database.open(directory);
                Session session = database.newSession()) {
            session.execute("CREATE TABLE readings (at DateTime, value Int32) ORDER BY at");
            try (Appender rows = session.append("readings")) {
                for (int second = 0; second < seconds; second++) {
                    rows.add(start.plusSeconds(second)).add(second % 10).endRow();
                }
                rows.commit();
            }
        }
    }

    static long total(Path directory) {
        long total = 0;
        try (Database database = Database.open(directory);
                Session session = database.newSession();
                Result result = session.query("SELECT value FROM readings")) {
            for (Rows rows = result.next(); rows != null; rows = result.next()) {
                for (int row = 0; row < rows.size(); row++) {
                    total += rows.getLong(0, row);
                }
            }
        }
        return total;
    }

    static long countSince(Path directory, Instant since) throws SQLException {
        try (Connection connection = DriverManager.getConnection("jdbc:coppice:" + directory);
                PreparedStatement query =
                        connection.prepareStatement("SELECT count() FROM readings WHERE at >= ?")) {
            query.setObject(1, since);
            try (ResultSet rows = query.executeQuery()) {
                rows.next();
                return rows.getLong(1);
            }
        }
    }
}
