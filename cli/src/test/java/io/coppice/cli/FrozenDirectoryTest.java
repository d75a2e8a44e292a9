package io.coppice.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coppice.cli.backend.Workspace;
import io.coppice.engine.session.Engine;
import io.coppice.server.http.HttpServer;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/// Opens the data directories under `frozen`, each written by a release and never changed since. A
/// change of format adds a directory, made from its `load.sql` by a server that is then killed, so
/// that the last rows stay in the log.
///
/// Each `answers.txt` holds statements, each on a line that starts with `> `, followed by its
/// answer.
class FrozenDirectoryTest {
    private static final Path FROZEN = Path.of("src/test/resources/frozen");

    @TempDir Path scratch;

    static Stream<String> releases() throws IOException {
        try (Stream<Path> folders = Files.list(FROZEN)) {
            // ColdTierTest opens those that need a bucket.
            return folders
                    .filter(folder -> !Files.exists(folder.resolve("bucket")))
                    .map(folder -> folder.getFileName().toString())
                    .sorted()
                    .toList()
                    .stream();
        }
    }

    private Path copyOf(String release) throws IOException {
        Path data = FROZEN.resolve(release).resolve("data");
        Path copy = scratch.resolve(release);
        try (Stream<Path> files = Files.walk(data)) {
            for (Path file : files.toList()) {
                Files.copy(file, copy.resolve(data.relativize(file).toString()));
            }
        }
        return copy;
    }

    private static String ask(HttpServer server, String parameters, String sql) {
        try (HttpClient client =
                HttpClient.newBuilder()
                        .version(HttpClient.Version.HTTP_1_1)
                        .proxy(HttpClient.Builder.NO_PROXY)
                        .build()) {
            return client.sendAsync(
                            HttpRequest.newBuilder(
                                            URI.create(
                                                    "http://127.0.0.1:"
                                                            + server.port()
                                                            + "/?"
                                                            + parameters))
                                    .POST(HttpRequest.BodyPublishers.ofString(sql))
                                    .build(),
                            HttpResponse.BodyHandlers.ofString())
                    .join()
                    .body()
                    .strip();
        }
    }

    /// No background work is started, so nothing calls the addresses that a directory names.
    @ParameterizedTest
    @MethodSource("releases")
    void everyReleasedFormatOpensWhole(String release) throws IOException {
        assertAnswers(release, copyOf(release));
    }

    @ParameterizedTest
    @MethodSource("releases")
    void everyReleasedFormatIsRepairedWhole(String release) throws IOException {
        Path copy = copyOf(release);
        byte[] log = Files.readAllBytes(copy.resolve("commits.log"));
        log[300] ^= 0x41;
        Files.write(copy.resolve("commits.log"), log);
        Process repair =
                CommandLineTest.command(
                                scratch,
                                List.of("--add-exports=java.base/jdk.internal.module=ALL-UNNAMED"),
                                "repair",
                                "--path",
                                release,
                                "--to",
                                "new")
                        .redirectErrorStream(true)
                        .start();
        assertThat(new String(repair.getInputStream().readAllBytes(), UTF_8))
                .contains("mended: commits.log")
                .doesNotContain("lost: default");
        assertAnswers(release, scratch.resolve("new"));
    }

    private static void assertAnswers(String release, Path directory) throws IOException {
        List<String> records =
                List.of(
                        ("\n" + Files.readString(FROZEN.resolve(release).resolve("answers.txt")))
                                .split("\n> ", -1));
        assertThat(records).hasSizeGreaterThan(1);
        try (Engine engine = Workspace.openEngine(directory);
                HttpServer server = HttpServer.start(engine, 0)) {
            for (String record : records.subList(1, records.size())) {
                String sql = record.lines().findFirst().orElseThrow();
                assertThat(ask(server, "", sql))
                        .as(sql)
                        .isEqualTo(record.substring(sql.length()).strip());
            }
        }
    }

    @Test
    void anEarlierCapturesVersionsGetTheirTransactionsFromItsLog() throws IOException {
        try (Engine engine = Workspace.openEngine(copyOf("capture-2"));
                HttpServer server = HttpServer.start(engine, 0)) {
            assertThat(ask(server, "", "SELECT id, _xid FROM shop.asset")).isEqualTo("4\t1789");
            assertThat(ask(server, "", "SELECT count(_xid) FROM shop.item")).isEqualTo("0");
            assertThat(ask(server, "", "SELECT * FROM undo_transaction('shop', 1789)"))
                    .contains("did not record which rows were erased");
        }
    }

    @Test
    void aStoredPasswordStillWorks() throws IOException {
        try (Engine engine = Workspace.openEngine(copyOf("release-0.1"));
                HttpServer server = HttpServer.start(engine, 0)) {
            assertThat(ask(server, "user=ann&password=frozen", "SELECT currentUser()"))
                    .isEqualTo("ann");
            assertThat(ask(server, "user=ann&password=thawed", "SELECT currentUser()"))
                    .contains("AUTHENTICATION_FAILED");
        }
    }

    @Test
    void aNewerFileOfClustersIsRefusedBeforeTheDirectoryIsTidied() throws IOException {
        Path copy = copyOf("release-0.1");
        Files.writeString(copy.resolve("clusters"), "coppice-clusters 2\n");
        Path unknown = Files.writeString(copy.resolve("parts/all_999_0.part"), "newer");
        assertThatThrownBy(() -> Workspace.openEngine(copy)).hasMessageContaining("later release");
        assertThat(unknown).exists();
    }
}
