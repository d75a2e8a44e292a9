package io.coppice.server.http;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

class LeasesTest {
    @TempDir Path directory;

    @Test
    void aLeaseShowsItsUserOneSnapshotAndChangesNothing() {
        try (TestServer server = new TestServer(directory)) {
            server.ask("CREATE USER ann");
            server.ask("CREATE TABLE t ORDER BY number AS SELECT number FROM numbers(100000)");
            String lease = server.ask("SELECT system$lease(600)");
            server.ask("TRUNCATE t");
            assertThat(server.ask("SELECT uniqExact(number) FROM t", "snapshot_lease", lease))
                    .isEqualTo("100000");
            assertThat(server.post("INSERT INTO t VALUES (1)", "snapshot_lease", lease).body())
                    .contains("cannot be changed");
            assertThat(server.post("SELECT 1", "snapshot_lease", lease, "user", "ann").body())
                    .contains("another user");
            assertThat(
                            server.post(
                                            "SELECT * FROM splits('SELECT 1 FROM t', 10)",
                                            "user",
                                            "ann")
                                    .body())
                    .contains("ACCESS_DENIED");
            assertThat(
                            server.post("SET snapshot_lease = '" + lease + "'", "session_id", "s")
                                    .body())
                    .contains("with each statement");
            String release = "SELECT system$release('" + lease + "')";
            assertThat(server.ask(release, "user", "ann")).isEqualTo("0");
            assertThat(directory.resolve("parts")).isNotEmptyDirectory();
            assertThat(server.ask(release)).isEqualTo("1");
            assertThat(directory.resolve("parts")).isEmptyDirectory();
        }
    }

    @Test
    @Timeout(120)
    void aLeaseThatIsNotUsedEnds() throws InterruptedException {
        try (TestServer server = new TestServer(directory)) {
            server.ask("CREATE TABLE t ORDER BY number AS SELECT number FROM numbers(100000)");
            String lease = server.ask("SELECT system$lease(1)");
            server.ask("DROP TABLE t SYNC");
            while (directory.resolve("parts").toFile().list().length > 0) {
                Thread.sleep(50);
            }
            assertThat(server.post("SELECT 1", "snapshot_lease", lease).body())
                    .contains("has ended");
        }
    }
}
