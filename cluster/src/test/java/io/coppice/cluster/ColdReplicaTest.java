package io.coppice.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.coppice.testing.Minio;
import io.coppice.testing.TestDatabase;
import java.io.IOException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/// Replicas that each keep their own copy of a part in one bucket.
class ColdReplicaTest extends ReplicaFixture {
    private static final String DISKS =
            "SELECT DISTINCT disk_name FROM system.parts WHERE table = 't'";
    private static final String SUM = "SELECT count(), sum(x) FROM t";

    @Test
    void aNewReplicaFetchesColdPartsAndChangesReachAll() throws IOException {
        System.setProperty("aws.disableEc2Metadata", "true");
        try (Minio minio = new Minio(root.resolve("minio"))) {
            String disk = "CREATE DISK cold AS " + minio.place();
            on(disk, a, b);
            on(plainTable(), a, b);
            a.run("INSERT INTO t SELECT number FROM numbers(1000)");
            b.run("SYSTEM SYNC REPLICA t");
            a.run("ALTER TABLE t MOVE PARTITION ALL TO DISK 'cold'");
            assertThat(a.rows(DISKS)).containsExactly("cold");
            assertThat(b.rows(DISKS)).containsExactly("default");
            b.run("ALTER TABLE t MOVE PARTITION ALL TO DISK 'cold'");

            c.start().run(plainTable());
            c.run("SYSTEM SYNC REPLICA t");
            assertThat(c.rows(SUM)).containsExactly("1000|499500");
            a.run("ALTER TABLE t DELETE WHERE x >= 10");
            on("SYSTEM SYNC REPLICA t", a, b, c);
            Stream.of(a, b, c)
                    .forEach(server -> assertThat(server.rows(SUM)).containsExactly("10|45"));
            TestDatabase.await(
                    () -> root.resolve("minio/data/" + Minio.BUCKET).toFile().list().length == 0);
        }
    }
}
