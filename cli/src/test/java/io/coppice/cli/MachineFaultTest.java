package io.coppice.cli;

import static io.coppice.testing.TestDatabase.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.coppice.testing.Postgres;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/// A real server on a disk that is really full, whose syncs really fail, and with few descriptors.
@EnabledOnOs(OS.LINUX)
class MachineFaultTest {
    private static final String TABLE =
            "CREATE TABLE t (n UInt64, s String) ENGINE = MergeTree ORDER BY n";
    private static final String SMALL = "INSERT INTO t VALUES (1, 'one')";
    private static final String LARGE =
            "INSERT INTO t SELECT number, toString(cityHash64(number)) FROM numbers(100000)";
    private static final String COUNT = "SELECT count() FROM t WHERE s != ''";
    private static final String GROUPS =
            "SELECT count() FROM (SELECT toString(number) AS k FROM numbers(400000) GROUP BY k) SETTINGS max_bytes_before_external_group_by = 200000";
    private static final String SORT =
            "SELECT count() FROM (SELECT row_number() OVER (ORDER BY toString(number)) AS r FROM numbers(400000)) WHERE r > 0 SETTINGS max_bytes_before_external_sort = 200000";
    private static final String USERS = "SELECT groupArray(name) FROM system.users";
    private static final String CAPTURED = "SELECT count() FROM shop.items";
    private static final String INDEX = "ALTER TABLE t ADD INDEX words s TYPE text";
    private static final String BUILD = "ALTER TABLE t MATERIALIZE INDEX words";
    private static final String SEARCH = "SELECT count() FROM t WHERE hasToken(s, 'one')";

    @TempDir Path folder;

    private static Postgres.Database capturedBy(ServerProcess server) {
        Postgres.Database source = Postgres.shared().newDatabase();
        source.run("CREATE TABLE items (id int PRIMARY KEY)", "INSERT INTO items VALUES (0)");
        server.run("CREATE CAPTURE shop FROM '" + source.url() + "'", "SYSTEM SYNC CAPTURE shop");
        return source;
    }

    /// Writes on the source, and sees that the capture fails without telling the source otherwise.
    private static void assertCaptureWaits(
            ServerProcess server, Postgres.Database source, String error) {
        source.run("INSERT INTO items SELECT generate_series(1, 50000)");
        String written = source.value("SELECT pg_current_wal_insert_lsn()");
        await(() -> server.answer("SELECT * FROM system.captures").contains(error));
        assertThat(
                        source.value(
                                "SELECT confirmed_flush_lsn < '"
                                        + written
                                        + "' FROM pg_replication_slots WHERE database = current_database()"))
                .isEqualTo("t");
        assertThat(server.answer(CAPTURED)).isEqualTo("1");
    }

    @Test
    void onAFullDiskReadsGoOnAndWritesResumeWithTheRoom() throws IOException {
        Path disk = Files.createDirectory(folder.resolve("disk"));
        assumeTrue(
                new ProcessBuilder(
                                        "mount",
                                        "-t",
                                        "tmpfs",
                                        "-o",
                                        "size=48m",
                                        "tmpfs",
                                        disk.toString())
                                .start()
                                .onExit()
                                .join()
                                .exitValue()
                        == 0,
                "this user may not mount a file system");
        try (ServerProcess server = new ServerProcess(folder, disk.resolve("data"), _ -> {});
                Postgres.Database source = capturedBy(server)) {
            server.run(TABLE, "SYSTEM STOP MERGES", LARGE, LARGE, "CREATE TABLE spare (n int)");
            Path ballast = fill(disk.resolve("ballast"));
            int rows = 200_000;
            server.run("SYSTEM START MERGES");
            String filling =
                    "INSERT INTO t SELECT number, toString(cityHash64(number)) FROM numbers(500)";
            while (server.answer(filling).isEmpty()) {
                rows += 500;
            }
            List<String> refused =
                    List.of(
                            LARGE,
                            "OPTIMIZE TABLE t FINAL",
                            GROUPS,
                            SORT,
                            "CREATE USER ann",
                            "BACKUP ALL TO File('b')",
                            "INSERT INTO FUNCTION file('out.csv') SELECT * FROM t",
                            "CREATE CAPTURE other FROM '" + source.url() + "'");
            for (String sql : refused) {
                assertThat(server.answer(sql)).as(sql).contains("NOT_ENOUGH_SPACE");
            }
            assertCaptureWaits(server, source, "No space left");

            fill(disk.resolve("rest"));
            server.restart();
            assertThat(server.answer(COUNT)).isEqualTo("" + rows);
            assertThat(server.answer(USERS)).isEqualTo("['default']");
            assertThat(server.answer("CHECK BACKUP File('b')")).contains("BACKUP_NOT_FOUND");
            server.run("DROP TABLE spare", INDEX);
            assertThat(server.answer(BUILD)).contains("NOT_ENOUGH_SPACE");
            assertThat(server.answer(SEARCH)).isEqualTo("0");

            Files.delete(ballast);
            server.run(refused.toArray(String[]::new));
            server.run(SMALL, BUILD, "SYSTEM SYNC CAPTURE shop", "CHECK BACKUP File('b')");
            assertThat(server.answer(COUNT)).isEqualTo("" + (rows + 100_001));
            assertThat(server.answer(SEARCH)).isEqualTo("1");
            assertThat(server.answer(CAPTURED)).isEqualTo("50001");
        } finally {
            Postgres.run(new ProcessBuilder("umount", disk.toString()));
        }
    }

    private static Path fill(Path file) throws IOException {
        try (OutputStream output = Files.newOutputStream(file)) {
            assertThatThrownBy(
                            () -> {
                                while (true) {
                                    output.write(new byte[4096]);
                                }
                            })
                    .hasMessageContaining("No space left");
        }
        return file;
    }

    @Test
    void aWriteWhoseSyncFailsIsGoneOrSaysThatItMayNotBe() throws IOException {
        Path shim = folder.resolve("failing-sync.so");
        Postgres.run(
                new ProcessBuilder(
                        "gcc",
                        "-shared",
                        "-fPIC",
                        "-o",
                        shim.toString(),
                        "src/test/resources/faults/failing-sync.c"));
        Path failing = folder.resolve("failing");
        Path data = folder.resolve("data");
        try (ServerProcess server =
                new ServerProcess(
                        folder,
                        data,
                        command -> {
                            command.environment().put("LD_PRELOAD", shim.toString());
                            command.environment().put("FAILING_SYNC", failing.toString());
                        })) {
            server.run(TABLE, LARGE, LARGE);
            Object firstLog = Files.getAttribute(data.resolve("commits.log"), "unix:ino");
            for (List<String> fault :
                    List.of(
                            List.of("!*/commits.log", SMALL),
                            List.of("*.part*", LARGE),
                            List.of("*/parts", LARGE),
                            List.of("*.part*", "OPTIMIZE TABLE t FINAL"),
                            List.of("!*/users.new", "CREATE USER ann"),
                            List.of("*/backups/*", "BACKUP ALL TO File('b')"),
                            List.of("*/backups/b", "BACKUP ALL TO File('b')"),
                            List.of("!*/data", "CREATE USER ann"))) {
                Files.writeString(failing, fault.getFirst());
                assertThat(server.answer(fault.getLast())).as("%s", fault).contains("Cannot write");
                assertThat(server.answer(COUNT)).isEqualTo("200000");
                Files.deleteIfExists(failing);
                if (fault.getLast().equals(SMALL)) {
                    server.run("CREATE DATABASE d");
                    assertThat(Files.getAttribute(data.resolve("commits.log"), "unix:ino"))
                            .isNotEqualTo(firstLog);
                }
            }
            server.run(
                    "CREATE TABLE d.t (n int)",
                    "CREATE USER bo",
                    "GRANT READ ON d.* TO bo",
                    "BACKUP DATABASE d TO File('d')",
                    "DROP USER bo",
                    "DROP DATABASE d");
            Files.writeString(failing, "*/commits.log");
            assertThat(server.answer("RESTORE DATABASE d FROM File('d')")).contains("Cannot write");
            Files.writeString(failing, "*.draft");
            server.run(INDEX);
            assertThat(server.answer(BUILD)).contains("Cannot write");
            assertThat(server.answer(SEARCH)).isEqualTo("0");
            Files.delete(failing);
            server.restart();
            server.run(BUILD);
            assertThat(server.answer(COUNT)).isEqualTo("200000");
            assertThat(server.answer(USERS)).isEqualTo("['default']");

            Files.writeString(failing, "*");
            assertThat(server.answer(SMALL))
                    .contains("UNKNOWN_STATUS_OF_INSERT", "after a restart");
            assertThat(server.answer(SMALL)).contains("Cannot write");
            assertThat(server.answer(COUNT)).isEqualTo("200000");
            Files.delete(failing);
            try (Postgres.Database source = capturedBy(server)) {
                Files.writeString(failing, "*");
                assertCaptureWaits(server, source, "Cannot write");
                Files.delete(failing);
                server.run(SMALL, "BACKUP ALL TO File('b')", "CHECK BACKUP File('b')");
                await(() -> server.answer(CAPTURED).equals("50001"));
                server.restart();
                assertThat(server.answer(COUNT)).isEqualTo("200001");
                assertThat(server.answer(CAPTURED)).isEqualTo("50001");
            }
        }
    }

    @Test
    void connectionsLeaveDescriptorsForPartsAndSpills() throws IOException {
        String limited = "ulimit -n 256 && exec \"$@\"";
        List<Socket> crowd = new ArrayList<>();
        try (ServerProcess server =
                new ServerProcess(
                        folder,
                        folder.resolve("data"),
                        command ->
                                command.command().addAll(0, List.of("sh", "-c", limited, "sh")))) {
            server.run(TABLE + " PARTITION BY n % 300");
            for (int i = 0; i < 300; i++) {
                crowd.add(new Socket(InetAddress.getLoopbackAddress(), server.port()));
            }
            // The connection that is open already goes on.
            server.run(
                    LARGE,
                    LARGE,
                    SMALL,
                    INDEX,
                    "OPTIMIZE TABLE t FINAL",
                    "CREATE USER ann",
                    "BACKUP ALL TO File('b')",
                    "RESTORE TABLE t AS copy FROM File('b')");
            assertThat(server.answer(GROUPS)).isEqualTo("400000");
            assertThat(server.answer(SORT)).isEqualTo("400000");
            assertThat(
                            server.answer(
                                    "SELECT count() FROM t JOIN copy USING (n, s) SETTINGS max_memory_usage = 12000000"))
                    .isEqualTo("400001");
            assertThat(server.log()).doesNotContain("Too many open files");
        } finally {
            for (Socket socket : crowd) {
                socket.close();
            }
        }
    }
}
