package io.coppice.capture;

import static org.assertj.core.api.Assertions.assertThat;

import io.coppice.engine.session.Engine;
import io.coppice.testing.Minio;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/// A capture's old history in a real bucket.
class CaptureColdTest extends CaptureFixture {
    private static final String LOCAL_PAST =
            "SELECT count() FROM system.parts WHERE database = 'shop' AND table != 'customers' AND disk_name != 'cold'";

    @Test
    void oldHistoryMovesAndErasureReachesIt() throws IOException {
        System.setProperty("aws.disableEc2Metadata", "true");
        try (Minio minio = new Minio(directory.resolve("minio"))) {
            source.run(CUSTOMERS);
            coppice.assertRefuses(
                    "CREATE CAPTURE shop FROM '"
                            + source.url()
                            + "' SETTINGS move_history = '1 day to disk cold'",
                    "no disk or volume cold");
            coppice.run("CREATE DISK cold AS " + minio.place());
            coppice.capture(source.url(), "SETTINGS move_history = '1 day to disk cold'");
            change("UPDATE customers SET name = 'Zebulon' || id");
            String then = now();
            change(
                    "DELETE FROM customers WHERE id = 1",
                    "ALTER TABLE customers ADD note text",
                    "UPDATE customers SET name = 'Cy'");
            coppice.assertRefuses(
                    "ALTER CAPTURE shop MODIFY SETTING move_history = '1 day'",
                    "90 days to disk cold");
            settleAfter(Duration.ofHours(23));
            assertThat(coppice.value("SELECT countIf(disk_name = 'cold') FROM system.parts"))
                    .isEqualTo("0");
            settleAfter(Duration.ofHours(25));
            assertThat(coppice.value(LOCAL_PAST)).isEqualTo("0");
            assertThat(
                            coppice.rows(
                                    "SELECT name FROM shop.customers FOR SYSTEM_TIME AS OF "
                                            + then
                                            + " ORDER BY id"))
                    .containsExactly("Zebulon1", "Zebulon2");
            assertThat(holders("minio", "Zebulon1")).isNotEmpty();

            coppice.run("ALTER CAPTURE shop ERASE FROM customers WHERE id = 1");
            assertThat(coppice.value(LOCAL_PAST)).isEqualTo("0");
            assertThat(
                            coppice.rows(
                                    "SELECT name FROM shop.customers FOR SYSTEM_TIME ALL ORDER BY 1"))
                    .containsExactly("Bo", "Cy", "Zebulon2");
            assertThat(holders("minio/data/" + Minio.BUCKET, "Zebulon1")).isEmpty();
            assertThat(holders("data", "Zebulon1")).isEmpty();
            coppice.assertEqualsSource();
        }
    }

    /// Does the background work that would be due by then.
    private void settleAfter(Duration wait) {
        coppice.restart(() -> {
            try (Engine engine = Engine.open(coppice.directory)) {
                engine.services().upkeep().settle(Long.MAX_VALUE, Instant.now().plus(wait));
            }
        });
    }

    private List<Path> holders(String folder, String text) throws IOException {
        try (Stream<Path> files = Files.walk(directory.resolve(folder))) {
            return files.filter(file ->
                            Files.isRegularFile(file)
                                    && !file.endsWith("lock")
                                    && CaptureHistoryTest.holds(file, text))
                    .toList();
        }
    }
}
