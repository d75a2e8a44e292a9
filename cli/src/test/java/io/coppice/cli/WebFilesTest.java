package io.coppice.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.coppice.engine.session.Engine;
import io.coppice.testing.TestDatabase;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/// `url()` on a web server whose first folder says how it behaves.
@Timeout(120)
class WebFilesTest {
    private static final String SUM = "SELECT count(), sum(n), sum(cityHash64(s)) FROM ";
    private static final String SECRET = "hunter2";
    private static final AtomicLong SENT = new AtomicLong();
    private static final List<String> LOGINS = new CopyOnWriteArrayList<>();

    private static Path files;
    private static HttpServer server;
    private static HttpServer other;
    private static TestDatabase database;

    @BeforeAll
    static void start(@TempDir Path folder) throws IOException {
        files = folder;
        server = serve();
        other = serve();
        database = new TestDatabase(folder.resolve("data"), Engine::open);
        database.run(
                "CREATE TABLE t ENGINE = MergeTree ORDER BY n AS SELECT number AS n, concat('x', hex(SHA256(toString(number)))) AS s FROM numbers(20000)");
        for (String name : List.of("a.parquet", "a.jsonl", "a.jsonl.gz")) {
            database.run(
                    "INSERT INTO FUNCTION file('" + files.resolve(name) + "') SELECT * FROM t");
        }
        for (String name : List.of("08", "09", "10", "ü x")) {
            Files.writeString(files.resolve(name + ".csv"), "n,s\n1," + name + "a\n");
        }
        Files.writeString(files.resolve("empty.csv"), "");
    }

    @AfterAll
    static void stop() {
        database.close();
        server.stop(0);
        other.stop(0);
    }

    private static HttpServer serve() throws IOException {
        HttpServer started =
                HttpServer.create(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0), 0);
        started.setExecutor(Thread::startVirtualThread);
        started.createContext("/", WebFilesTest::answer);
        started.start();
        return started;
    }

    private static void answer(HttpExchange exchange) throws IOException {
        String[] path = exchange.getRequestURI().getPath().split("/", -1);
        String mode = path[1];
        LOGINS.add(
                exchange.getRequestHeaders().getFirst("Authorization")
                        + " "
                        + exchange.getRequestHeaders().getFirst("X-Key"));
        if (mode.equals("silent")) {
            return;
        }
        if (mode.equals("moved") || !Files.exists(files.resolve(path[2]))) {
            exchange.getResponseHeaders()
                    .set(
                            "Location",
                            "http://127.0.0.1:"
                                    + other.getAddress().getPort()
                                    + "/ranges/"
                                    + path[2]);
            exchange.sendResponseHeaders(mode.equals("moved") ? 302 : 404, -1);
            exchange.close();
            return;
        }
        byte[] body = Files.readAllBytes(files.resolve(path[2]));
        String range = exchange.getRequestHeaders().getFirst("Range");
        boolean partial = range != null && body.length > 0 && mode.matches("ranges|changing|flaky");
        if (partial) {
            int from = Integer.parseInt(range.substring("bytes=".length(), range.indexOf('-')));
            int to =
                    Math.min(
                            body.length,
                            Integer.parseInt(range.substring(range.indexOf('-') + 1)) + 1);
            exchange.getResponseHeaders()
                    .set("Content-Range", "bytes " + from + "-" + (to - 1) + "/" + body.length);
            exchange.getResponseHeaders().set("ETag", mode.equals("changing") ? range : "same");
            body = Arrays.copyOfRange(body, from, to);
        }
        boolean cuts = mode.startsWith("cut") || (mode.equals("flaky") && LOGINS.size() % 3 == 0);
        // A cut after a whole line leaves what looks like a whole file.
        int length =
                cuts
                        ? new String(body, 0, body.length / 2, StandardCharsets.ISO_8859_1)
                                        .lastIndexOf('\n')
                                + 1
                        : body.length;
        SENT.addAndGet(length);
        exchange.sendResponseHeaders(
                partial ? 206 : 200, mode.endsWith("chunks") ? 0 : body.length);
        exchange.getResponseBody().write(body, 0, length);
        exchange.getResponseBody().flush();
        if (cuts) {
            throw new IOException("cut");
        }
        exchange.close();
    }

    private static String url(String path) {
        return "url('http://127.0.0.1:" + server.getAddress().getPort() + "/" + path + "')";
    }

    private static String withSecrets(String path) {
        return url(path + "?key=" + SECRET)
                .replace("//", "//me:" + SECRET + "@")
                .replace("')", "', headers('X-Key' = '" + SECRET + "'))");
    }

    @ParameterizedTest
    @ValueSource(strings = {"ranges", "whole", "chunks", "flaky"})
    void everyKindOfServerGivesTheFilesRows(String mode) {
        for (String name : List.of("a.parquet", "a.jsonl", "a.jsonl.gz")) {
            assertThat(database.value(SUM + url(mode + "/" + name)))
                    .isEqualTo(database.value(SUM + "t"));
        }
        assertThat(database.rows("SELECT s FROM " + url(mode + "/{08..10}.csv")))
                .containsExactly("08a", "09a", "10a");
        assertThat(database.rows("SELECT s FROM " + url(mode + "/{ü x,empty}.csv")))
                .containsExactly("ü xa");
    }

    @Test
    void ofParquetOnlyTheNeededColumnIsFetched() throws IOException {
        SENT.set(0);
        assertThat(database.value("SELECT sum(n) FROM " + url("ranges/a.parquet")))
                .isEqualTo("199990000");
        assertThat(SENT.get()).isLessThan(Files.size(files.resolve("a.parquet")) / 2);
    }

    @ParameterizedTest
    @CsvSource({
        "cut, cut short",
        "cutchunks, cut short",
        "changing, changed while",
        "moved, max_http_get_redirects",
        "silent, http_receive_timeout"
    })
    void aFailureIsNamedWithoutTheSecrets(String mode, String cause) {
        assertThatThrownBy(() ->
                        database.run(
                                SUM
                                        + withSecrets(mode + "/a.jsonl")
                                        + " SETTINGS http_receive_timeout = "
                                        + (mode.equals("silent") ? "0.1" : "30")))
                .hasMessageContaining(cause)
                .hasMessageNotContaining(SECRET);
    }

    @Test
    void secretsReachOnlyTheNamedServer() {
        LOGINS.clear();
        assertThat(
                        database.value(
                                "SELECT s FROM "
                                        + withSecrets("moved/08.csv")
                                        + " SETTINGS max_http_get_redirects = 1"))
                .isEqualTo("08a");
        assertThat(LOGINS).containsExactly("Basic bWU6aHVudGVyMg== " + SECRET, "null null");
        String query = "SELECT _path FROM " + withSecrets("ranges/08.csv");
        database.assertRefuses("CREATE VIEW v AS " + query, "A view cannot hold");
        for (String wrong :
                List.of(
                        query.replace("08.csv", "none.csv"),
                        query.replace("', headers", "' headers"),
                        query.replace("url(", "url(1 "),
                        query.replace("X-Key", "X\\nKey"),
                        query.replace("http:", "ftp:"))) {
            assertThatThrownBy(() -> database.run(wrong)).as(wrong).hasMessageNotContaining(SECRET);
        }
        database.run("CREATE FUNCTION fetched AS () -> (" + query + ")");
        String two = "SELECT (" + query + "), (" + query.replace("08.csv", "09.csv") + ")";
        assertThat(database.value(two)).contains("08.csv", "09.csv");
        for (String shown :
                List.of(
                        query,
                        "EXPLAIN " + query,
                        "DESCRIBE " + two,
                        "EXPLAIN " + two,
                        "SELECT * FROM system.functions WHERE name = 'fetched'",
                        "SELECT * FROM system.query_log")) {
            assertThat(database.rows(shown)).isNotEmpty().noneMatch(line -> line.contains(SECRET));
        }
    }

    @Test
    void itIsARightOfItsOwn() {
        String query = "SELECT s FROM " + url("ranges/08.csv");
        database.run(
                "CREATE USER guest IDENTIFIED BY 'guest password'",
                "GRANT FILE, S3, REMOTE ON *.* TO guest");
        assertThatThrownBy(() -> database.rowsAs("guest", query)).hasMessageContaining("URL");
        database.run("GRANT URL ON *.* TO guest");
        assertThat(database.rowsAs("guest", query)).containsExactly("08a");
        database.run("REVOKE ALL ON *.* FROM guest");
        assertThatThrownBy(() -> database.rowsAs("guest", query)).hasMessageContaining("URL");
        database.assertRefuses(
                "SELECT * FROM " + url("ranges/{1..999999999}.csv"), "limit of 1000");
    }
}
