package io.coppice.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coppice.engine.access.SavedAccounts;
import io.coppice.engine.querylog.Outcome;
import io.coppice.engine.session.Engine;
import io.coppice.engine.session.EngineSession;
import io.coppice.engine.session.Request;
import io.coppice.engine.spi.Client;
import io.coppice.engine.spi.FileAccess;
import io.coppice.formats.output.OutputFormat;
import io.coppice.sql.parse.Script;
import io.coppice.storage.log.LogCopy;
import io.coppice.testing.TestDatabase;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/// Backups to folders: whole and incremental, damaged and unfinished.
class BackupTest {
    private static final String SUM = "SELECT count(), sum(n), sum(cityHash64(s)) FROM ";

    @TempDir Path directory;
    private TestDatabase database;

    @BeforeEach
    void open() {
        database = new TestDatabase(directory.resolve("data"), Engine::open);
        database.run(
                "CREATE DATABASE d",
                "CREATE TABLE d.t (n UInt64, s String) ENGINE = MergeTree ORDER BY n",
                "SYSTEM STOP MERGES");
        addPart(0);
    }

    @AfterEach
    void close() {
        database.close();
    }

    private void addPart(int number) {
        database.run(
                "INSERT INTO d.t SELECT number, toString(cityHash64(number)) FROM numbers("
                        + number * 100_000
                        + ", 100000)");
    }

    private Path backup(String name) {
        return directory.resolve("data/backups").resolve(name);
    }

    private List<Path> parts(String backup) throws IOException {
        try (Stream<Path> files = Files.list(backup(backup).resolve("parts"))) {
            return files.toList();
        }
    }

    @Test
    void allBringsBackEveryDatabaseWithViewsAndFunctions() {
        database.run(
                "CREATE DATABASE empty",
                "CREATE DATABASE scratch",
                "CREATE FUNCTION twice AS x -> x * 2",
                "CREATE SETTINGS PROFILE brief SETTINGS limit = 1",
                "CREATE VIEW v AS SELECT twice(n) AS m FROM d.t ORDER BY n DESC",
                "BACKUP ALL EXCEPT DATABASE scratch TO File('all')");
        try (TestDatabase other = new TestDatabase(directory.resolve("other"), Engine::open)) {
            String restore = "RESTORE ALL FROM File('" + backup("all") + "')";
            other.run("CREATE FUNCTION twice AS x -> x");
            other.assertRefuses(restore, "function twice", "another definition");
            assertThat(other.rows("SHOW DATABASES")).doesNotContain("d");
            other.run("DROP FUNCTION twice", restore);
            other.restart();
            assertThat(other.rows("SHOW DATABASES"))
                    .contains("d", "empty")
                    .doesNotContain("scratch");
            assertThat(other.rows("SELECT m FROM v SETTINGS profile = 'brief'"))
                    .containsExactly("199998");
        }
    }

    /// What a user of a directory that is closed gets.
    private static String ask(Path directory, String user, String sql) {
        try (Engine engine = Engine.open(directory);
                EngineSession session =
                        engine.newSession(
                                engine.services().users().get(user), FileAccess.anywhere())) {
            ByteArrayOutputStream result = new ByteArrayOutputStream();
            Outcome _ =
                    session.execute(
                            Request.of(Script.of(sql.getBytes(UTF_8)).next()),
                            Client.of(
                                    InputStream.nullInputStream(),
                                    OutputFormat.TAB_SEPARATED,
                                    result));
            return result.toString(UTF_8).strip();
        }
    }

    private void addUsers() {
        database.run(
                "CREATE ROLE readers",
                "GRANT READ ON *.* TO readers",
                "CREATE USER ann IDENTIFIED BY 'a long password'",
                "GRANT readers TO ann",
                "CREATE ROW POLICY few ON d.t USING n < 3 TO readers");
    }

    @Test
    void usersComeBackWithTheirRightsAndOnlyOnRequestWithTheirPasswords() {
        addUsers();
        database.run(
                "BACKUP ALL TO File('0')", "BACKUP ALL TO File('1') SETTINGS include_secrets = 1");
        database.close();
        for (String secrets : List.of("0", "1")) {
            Path other = directory.resolve(secrets);
            String _ = ask(other, "default", "RESTORE ALL FROM File('" + backup(secrets) + "')");
            assertThat(ask(other, "ann", "SELECT count() FROM d.t")).isEqualTo("3");
            assertThat(accounts(other).equals(accounts(database.directory)))
                    .isEqualTo(secrets.equals("1"));
        }
        database = new TestDatabase(database.directory, Engine::open);
    }

    @Test
    void aDatabaseBringsItsUsersAndWidensNobody() {
        addUsers();
        database.run(
                "CREATE DATABASE elsewhere",
                "CREATE USER stranger",
                "GRANT READ ON elsewhere.* TO stranger, ann",
                "CREATE USER bob",
                "GRANT READ ON d.* TO bob",
                "CREATE ROLE staff",
                "GRANT SELECT(n) ON d.t TO staff",
                "CREATE USER cy",
                "GRANT staff TO cy",
                "BACKUP DATABASE d TO File('d')",
                "BACKUP ALL TO File('all')");
        for (String name : List.of("d", "all")) {
            Path path = directory.resolve("from-" + name);
            try (TestDatabase other = new TestDatabase(path, Engine::open)) {
                other.run(
                        "CREATE USER bob",
                        "CREATE ROLE staff",
                        "GRANT ADMIN ON *.* TO staff",
                        "RESTORE DATABASE d AS e FROM File('" + backup(name) + "')");
                assertThat(other.rows("SELECT name FROM system.users ORDER BY name"))
                        .containsExactly("ann", "bob", "default");
                assertThat(other.rows("SHOW GRANTS FOR bob")).isEmpty();
                assertThat(other.rows("SHOW GRANTS FOR ann"))
                        .containsExactly("GRANT readers TO ann");
                assertThat(other.rows("SHOW GRANTS FOR readers"))
                        .containsExactly("GRANT READ ON e.* TO readers");
            }
            assertThat(ask(path, "ann", "SELECT count() FROM e.t")).isEqualTo("3");
        }
    }

    @Test
    void aRestoreThatDiedAfterItsUsersIsCompletedByTheNext() throws IOException {
        addUsers();
        database.run("BACKUP DATABASE d TO File('d')");
        String restore = "RESTORE DATABASE d FROM File('" + backup("d") + "')";
        Path whole = directory.resolve("whole");
        String _ = ask(whole, "default", restore);
        Path cut = directory.resolve("cut");
        String _ = ask(cut, "default", "SELECT 1");
        Files.copy(whole.resolve("users"), cut.resolve("users"));
        String _ = ask(cut, "default", restore);
        assertThat(accounts(cut)).isEqualTo(accounts(whole));
        assertThat(ask(cut, "ann", "SELECT count() FROM d.t")).isEqualTo("3");
    }

    private static String accounts(Path directory) {
        try (Engine engine = Engine.open(directory)) {
            return new SavedAccounts(engine.services().users().accounts()).text(true);
        }
    }

    @Test
    void restoredRowsStayUnderTheirPolicyWhateverTheirName() {
        addUsers();
        database.run(
                "BACKUP DATABASE d TO File('a')",
                "CREATE ROW POLICY OR REPLACE few ON d.t USING n < 2 TO readers",
                "RESTORE TABLE d.t AS copy FROM File('a')",
                "DROP ROW POLICY few ON d.t",
                "RESTORE DATABASE d AS e FROM File('a')");
        database.restart(() -> {
            assertThat(
                            ask(
                                    database.directory,
                                    "ann",
                                    "SELECT (SELECT count() FROM copy), count() FROM e.t"))
                    .isEqualTo("2\t3");
            for (String beyond :
                    List.of(
                            "BACKUP ALL TO File('b')",
                            "CHECK BACKUP File('a')",
                            "RESTORE ALL FROM File('a')")) {
                assertThatThrownBy(() -> ask(database.directory, "ann", beyond))
                        .hasMessageContaining("ADMIN");
            }
        });
    }

    @Test
    void aBucketAndSecretsTakeMoreThanADatabasesAdministrator() throws IOException {
        int port;
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        database.run("CREATE USER bo", "GRANT ADMIN ON d.* TO bo");
        database.restart(() -> {
            assertThatThrownBy(() ->
                            ask(
                                    database.directory,
                                    "bo",
                                    "BACKUP DATABASE d TO S3('http://127.0.0.1:"
                                            + port
                                            + "/bucket', 'id', 'key')"))
                    .hasMessageContaining("S3 ON *.*");
            assertThatThrownBy(() ->
                            ask(
                                    database.directory,
                                    "bo",
                                    "BACKUP DATABASE d TO File('a') SETTINGS include_secrets = 1"))
                    .hasMessageContaining("ADMIN ON *.*");
        });
    }

    @Test
    void aChainStoresEachPartOnceAndRestoresEachMoment() throws IOException {
        database.run("BACKUP TABLE d.t TO File('a')");
        addPart(1);
        database.run(
                "DELETE FROM d.t WHERE n = 7",
                "BACKUP TABLE d.t TO File('b') SETTINGS base_backup = File('a')");
        String then = database.value(SUM + "d.t");
        addPart(2);
        database.run(
                "BACKUP DATABASE d TO File('c') SETTINGS base_backup = Disk('backups', 'b'), max_threads = 2");
        assertThat(List.of(parts("a"), parts("b"), parts("c")))
                .allMatch(files -> files.size() == 1);
        assertThat(database.rows("CHECK BACKUP File('c')")).containsExactly("d|t|299999|OK");
        database.run(
                "RESTORE TABLE d.t AS b FROM File('b')", "RESTORE DATABASE d AS c FROM File('c')");
        assertThat(database.value(SUM + "b")).isEqualTo(then);
        assertThat(database.value(SUM + "c.t")).isEqualTo(database.value(SUM + "d.t"));

        // A restored part has another name, and the same bytes.
        database.run("BACKUP DATABASE c TO File('e') SETTINGS base_backup = File('c')");
        assertThat(parts("e")).isEmpty();

        Files.move(backup("a"), backup("moved"));
        database.assertRefuses("CHECK BACKUP File('b')", "builds on", "base_backup");
        database.run(
                "RESTORE TABLE d.t AS found FROM File('b') SETTINGS base_backup = File('moved')");
        assertThat(database.value(SUM + "found")).isEqualTo(then);
    }

    @Test
    void aBaseThatWasReplacedByAnotherIsNeverReadInItsPlace() throws IOException {
        database.run(
                "BACKUP TABLE d.t TO File('a')",
                "BACKUP TABLE d.t TO File('b') SETTINGS base_backup = File('a')",
                "TRUNCATE TABLE d.t");
        Files.move(backup("a"), backup("moved"));
        addPart(1);
        database.run("BACKUP TABLE d.t TO File('a')");
        database.assertRefuses("RESTORE TABLE d.t AS u FROM File('b')", "none of its bases");
    }

    @Test
    void aChangedByteOrAMissingFileIsFoundAndRestoresNothing() throws IOException {
        database.run("BACKUP TABLE d.t TO File('a')");
        Path part = parts("a").getFirst();
        byte[] bytes = Files.readAllBytes(part);
        bytes[bytes.length / 2] ^= 1;
        Files.write(part, bytes);
        database.assertRefuses("CHECK BACKUP File('a')", "is damaged", "bytes that were saved");
        database.assertRefuses("RESTORE DATABASE d AS e FROM File('a')", "is damaged");
        assertThat(database.rows("SHOW DATABASES")).doesNotContain("e");
        Files.delete(part);
        database.assertRefuses("CHECK BACKUP File('a')", "is missing");

        database.run(
                "BACKUP TABLE d.t TO File('b') SETTINGS base_backup = File('a')",
                "CHECK BACKUP File('b')");
        assertThat(parts("b")).hasSize(1);
    }

    @Test
    void anUnfinishedBackupIsNoneAndItsFolderCanBeUsedAgain() throws IOException {
        database.run("BACKUP TABLE d.t TO File('a')");
        // The log's copy is made after the log.
        Files.delete(backup("a").resolve(LogCopy.FILE_NAME));
        Files.move(backup("a/commits.log"), backup("a/commits.log.new"));
        for (String use :
                List.of(
                        "CHECK BACKUP File('a')",
                        "RESTORE ALL FROM File('a')",
                        "BACKUP ALL TO File('b') SETTINGS base_backup = File('a')")) {
            database.assertRefuses(use, "no finished backup");
        }
        database.run("TRUNCATE TABLE d.t", "BACKUP TABLE d.t TO File('a')");
        assertThat(parts("a")).isEmpty();
        database.assertRefuses("BACKUP TABLE d.t TO File('a')", "already exists");
    }

    @Test
    void theBackupOfTheFirstReleaseIsCheckedAndServesAsABase() {
        String old =
                "File('"
                        + Path.of("src/test/resources/frozen/release-0.1/data/backups/saved")
                                .toAbsolutePath()
                        + "')";
        assertThat(database.rows("CHECK BACKUP " + old)).singleElement().asString().endsWith("|OK");
        database.run(
                "RESTORE ALL FROM " + old,
                "BACKUP DATABASE kept TO File('a') SETTINGS base_backup = " + old,
                "RESTORE DATABASE kept AS again FROM File('a')");
        assertThat(database.rows("SELECT * FROM again.log"))
                .isNotEmpty()
                .isEqualTo(database.rows("SELECT * FROM kept.log"));
    }
}
