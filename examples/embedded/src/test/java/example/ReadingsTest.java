package example;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/// It runs without the vector module.
class ReadingsTest {
    @Test
    void readsWhatItWrote(@TempDir Path directory) throws SQLException {
        Instant start = Instant.parse("2024-03-01T00:00:00Z");
        Readings.write(directory, start, 100_000);
        assertEquals(450_000, Readings.total(directory));
        assertEquals(60, Readings.countSince(directory, start.plusSeconds(99_940)));
    }
}
