package io.coppice.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coppice.cluster.ReplicaFixture;
import io.coppice.cluster.ReplicaServer;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.text.Words;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/// `coppice repair`, as a process, and what a server makes of its result.
class RepairCommandTest extends ReplicaFixture {
    private String repair(int status, String... arguments)
            throws IOException, InterruptedException {
        Process process =
                CommandLineTest.command(
                                root,
                                List.of(
                                        "-XX:TieredStopAtLevel=1",
                                        "--add-exports=java.base/jdk.internal.module=ALL-UNNAMED"),
                                Stream.concat(Stream.of("repair"), Stream.of(arguments))
                                        .toArray(String[]::new))
                        .redirectErrorStream(true)
                        .start();
        String said = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(said).isEqualTo(status);
        return said;
    }

    /// Puts a stopped server's repaired directory in the place of its own.
    private String replaceByRepair(ReplicaServer server) throws IOException, InterruptedException {
        String report = repair(0, "--path", server.name);
        server.wipe();
        Files.move(root.resolve(server.name + ".repaired"), server.directory);
        return report;
    }

    private static void erase(Path file, int from, int length) throws IOException {
        byte[] bytes = Files.readAllBytes(file);
        Arrays.fill(bytes, from, from + length, (byte) 0x55);
        Files.write(file, bytes);
    }

    @Test
    void theErrorsNameItAndItSavesWhatReads() throws Exception {
        a.run(
                "CREATE TABLE t (id UInt64, noise UInt64) ORDER BY id",
                "INSERT INTO t SELECT number, cityHash64(number) FROM numbers(100000) SETTINGS insert_deduplication_token = 'load'",
                "DELETE FROM t WHERE id < 10",
                "CREATE USER ann IDENTIFIED BY 'secret'",
                "CREATE CLUSTER one SHARD ('" + a.fromPeers.address() + "')");
        assertThat(repair(1, "--path", "a")).contains("in use");
        a.stop();
        erase(a.files("parts").getFirst(), 400_000, 100);
        String remedy = "coppice repair --path " + a.directory;
        a.start()
                .assertRefuses(
                        "SELECT sum(noise % 7) FROM t", ErrorCode.CHECKSUM_DOESNT_MATCH, remedy);
        a.stop();
        erase(a.directory.resolve("commits.log"), 40, 100);
        assertThatThrownBy(a::start).hasMessageContaining(remedy);
        Files.delete(a.directory.resolve("commits.log"));
        assertThatThrownBy(a::start).hasMessageContaining(remedy);
        assertThat(repair(2, "--path", "a", "--to", "a/new")).contains("outside");
        assertThat(repair(2, "--path", "a", "--to", "b")).contains("not empty");

        assertThat(replaceByRepair(a))
                .contains(
                        "lost: default.t: 8192 rows of the part",
                        "with id from 49152 to 57343",
                        "Rows lost: 8192.");
        assertThat(
                        a.start()
                                .value(
                                        "SELECT count(), min(id), countIf(noise = cityHash64(id)) FROM t"))
                .isEqualTo("91798|10|91798");
        a.run(
                "INSERT INTO t SELECT number, 0 FROM numbers(49152, 8192) SETTINGS insert_deduplication_token = 'load'");
        assertThat(a.value("SELECT count() FROM t")).isEqualTo("99990");
        assertThat(a.value("SHOW USERS") + a.value("SELECT cluster FROM system.clusters"))
                .contains("ann", "one");
        assertThat(
                        PosixFilePermissions.toString(
                                Files.getPosixFilePermissions(a.directory.resolve("users"))))
                .isEqualTo("rw-------");
    }

    @Test
    void aRepairedReplicaAnswersOnlyOnceItIsWhole() throws Exception {
        on(plainTable(), a, b);
        a.run(
                "SYSTEM STOP MERGES",
                "INSERT INTO t VALUES (1), (2), (3)",
                "INSERT INTO t VALUES (4)",
                "DELETE FROM t WHERE x = 2",
                "INSERT INTO t VALUES (5)");
        b.run("SYSTEM SYNC REPLICA t");
        b.stop();
        a.stop();
        Files.delete(b.files("parts").stream().sorted().toList().getLast());
        Files.delete(b.directory.resolve("commits.copy"));
        Path log = b.directory.resolve("commits.log");
        erase(log, (int) Words.getLong(Files.readAllBytes(log), 12) - 500, 500);
        assertThat(replaceByRepair(b)).contains("in doubt: default.t", "answers no query");
        b.start().assertRefuses(ALL, ErrorCode.ALL_REPLICAS_ARE_STALE, "repaired");
        a.start();
        assertThat(b.synced(ALL)).isEqualTo("1 3 4 5");
    }
}
