package io.coppice.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HttpServerTest {
    @TempDir Path directory;
    private TestServer server;

    @BeforeEach
    void start() {
        server = new TestServer(directory.resolve("data"));
        server.ask("CREATE TABLE t (n UInt64, s String) ORDER BY n");
    }

    @AfterEach
    void stop() {
        server.close();
    }

    @Test
    void answersPingsAndRequestsSentAheadInOrder() throws IOException {
        String answers =
                server.askRaw(
                        "GET /?query=SELECT+'é;' HTTP/1.1\r\n\r\nGET /ping HTTP/1.1\r\n\r\nGET / HTTP/1.1\r\n\r\nGET /other HTTP/1.1\r\n\r\n");
        assertThat(answers).containsSubsequence("\r\né;\n", "Ok.\n", "Ok.\n", "404");
    }

    @Test
    void takesTheBodyAsDataOrAsTheRestOfTheStatement() {
        server.ask("1,a\n2,b\n", "query", "INSERT INTO t FORMAT CSV;");
        server.ask("(3, 'c')", "query", "INSERT INTO t VALUES");
        assertThat(server.ask("sum(n) FROM t", "query", "SELECT")).isEqualTo("6");
    }

    @Test
    void describesTheAnswerInHeaders() {
        HttpResponse<String> response =
                server.send(
                        server.request(
                                        "query",
                                        "SELECT currentDatabase() AS d FROM numbers(1)",
                                        "query_id",
                                        "mine")
                                .header("X-ClickHouse-Format", "JSONEachRow")
                                .header("X-ClickHouse-Database", "system"));
        assertThat(response.body()).isEqualTo("{\"d\":\"system\"}\n");
        assertThat(response.headers().firstValue("X-ClickHouse-Query-Id")).hasValue("mine");
        assertThat(response.headers().firstValue("X-ClickHouse-Format")).hasValue("JSONEachRow");
        assertThat(response.headers().firstValue("X-ClickHouse-Summary").orElseThrow())
                .contains("\"read_rows\":\"1\"");
        assertThat(server.post("SELECT 1", "query_id", "a\r\nb").statusCode()).isEqualTo(400);
    }

    @Test
    void refusesMalformedRequests() throws IOException {
        assertThat(server.askRaw("GET /?query=%zz HTTP/1.1\r\n\r\n")).startsWith("HTTP/1.1 400");
        assertThat(server.askRaw("nonsense\r\n\r\n")).startsWith("HTTP/1.1 400");
        assertThat(server.askRaw("PUT / HTTP/1.1\r\n\r\n")).startsWith("HTTP/1.1 405");
        assertThat(server.post("SELECT 1", "max_thread", "1").body())
                .contains("Did you mean max_threads?");
        assertThat(server.post("SELECT 1", "database", "nowhere").body())
                .contains("UNKNOWN_DATABASE");
        assertThat(server.post("SELECT '" + "x".repeat(9 << 20) + "'").statusCode()).isEqualTo(400);
    }

    @Test
    void getChangesNothing() {
        assertThat(
                        server.send(server.request("query", "DROP TABLE t", "readonly", "0"))
                                .statusCode())
                .isEqualTo(403);
        assertThat(server.send(server.request("query", "EXISTS t", "max_threads", "1")).body())
                .isEqualTo("1\n");
    }

    @Test
    void refusesOtherWebOrigins() throws IOException {
        for (String headers :
                List.of(
                        "Host: localhost\r\nOrigin: http://page.test",
                        "Host: localhost:1\r\nOrigin: http://localhost:2",
                        "Origin: null",
                        "Sec-Fetch-Site: cross-site",
                        "Host: page.test\r\nOrigin: http://page.test")) {
            assertThat(
                            server.askRaw(
                                    "POST /?query=DROP+TABLE+t HTTP/1.1\r\n"
                                            + headers
                                            + "\r\n\r\n"))
                    .startsWith("HTTP/1.1 403");
        }
        assertThat(
                        server.askRaw(
                                "GET /?query=EXISTS+t HTTP/1.0\r\nHost: localhost:1\r\nOrigin: http://localhost:1\r\n\r\n"))
                .endsWith("\r\n1\n");
    }

    @Test
    void readsFilesOnlyFromUserFiles() throws IOException {
        Path inside = directory.resolve("data/user_files");
        Path outside = Files.writeString(directory.resolve("outside.csv"), "7\n");
        Files.writeString(inside.resolve("inside.csv"), "1,x\n");
        Files.createSymbolicLink(inside.resolve("link.csv"), outside);
        Files.createSymbolicLink(inside.resolve("folder"), directory);
        assertThat(server.ask("SELECT b FROM file('inside.csv', CSV, 'a Int8, b String')"))
                .isEqualTo("x");
        assertThat(server.post("SELECT * FROM file('missing.csv')").body())
                .contains("FILE_DOESNT_EXIST");
        for (String path :
                List.of(
                        outside.toString(),
                        "../../outside.csv",
                        "../../missing.csv",
                        "link.csv",
                        "folder/outside.csv",
                        "folder/missing.csv")) {
            assertThat(server.post("SELECT * FROM file('" + path + "')").body())
                    .as(path)
                    .contains("DATABASE_ACCESS_DENIED");
        }
    }

    @Test
    void keepsDatabaseAndSettingsWithinASession() {
        server.ask("USE system", "session_id", "a");
        server.ask("SET session_timezone = 'Asia/Tokyo'", "session_id", "a");
        assertThat(server.ask("SELECT currentDatabase(), timezone()", "session_id", "a"))
                .isEqualTo("system\tAsia/Tokyo");
        assertThat(server.ask("SELECT currentDatabase(), timezone()", "session_id", "b"))
                .isEqualTo("default\tUTC");
    }

    @Test
    void aSetWinsOnlyOverTheValueThatItsOwnRequestGave() {
        String read = "SELECT getSetting('max_threads')";
        server.ask("SET max_threads = 2", "session_id", "a");
        assertThat(server.ask(read, "session_id", "a", "max_threads", "1")).isEqualTo("1");
        server.ask("SET max_threads = 3", "session_id", "a", "max_threads", "1");
        assertThat(server.ask(read, "session_id", "a", "max_threads", "1")).isEqualTo("3");
        assertThat(server.ask(read, "session_id", "a", "max_threads", "4")).isEqualTo("4");
    }

    @Test
    void keepsParametersInASession() {
        server.ask("SET param_n = 7, param_from = 'one'", "session_id", "a");
        String read = "SELECT {n:UInt8} FROM system.{from:Identifier}";
        assertThat(server.ask(read, "session_id", "a")).isEqualTo("7");
        assertThat(server.ask(read, "session_id", "a", "param_n", "8")).isEqualTo("8");
    }

    @Test
    void tellsHowManyRowsReachedTheLimit() {
        String query =
                "SELECT number % 7 AS k FROM numbers(100000) GROUP BY k ORDER BY k LIMIT 2 FORMAT JSON";
        assertThat(server.ask(query)).contains("\"rows_before_limit_at_least\": 7,");
        assertThat(
                        server.ask(
                                "SELECT * FROM numbers(100000) LIMIT 2 FORMAT JSON",
                                "exact_rows_before_limit",
                                "1"))
                .contains("\"rows_before_limit_at_least\": 100000,");
        assertThat(server.ask("SELECT 1 FORMAT JSON")).doesNotContain("rows_before_limit");
    }

    @Test
    void keepsTextAsTextInXmlSqlAndPrometheus() {
        assertThat(server.ask("SELECT '</a>&\\0' AS a, [1] AS `<b>` FORMAT XML"))
                .contains(
                        "<a>&lt;/a>&amp;\uFFFD</a>",
                        "<field><array><elem>1</elem></array></field>");
        assertThat(
                        server.ask(
                                "SELECT 'it''s' AS `a``b` FROM numbers(3) FORMAT SQLInsert",
                                "output_format_sql_insert_max_batch_size",
                                "2"))
                .isEqualTo(
                        "INSERT INTO table (`a``b`) VALUES ('it\\'s'), ('it\\'s');\nINSERT INTO table (`a``b`) VALUES ('it\\'s');");
        assertThat(
                        server.ask(
                                "SELECT 'wait' AS name, 'histogram' AS type, map('le', arrayJoin(['+Inf', '2']), 'by', '\"') AS labels, 5 AS value FORMAT Prometheus"))
                .isEqualTo(
                        "# TYPE wait histogram\nwait_bucket{by=\"\\\"\",le=\"2\"} 5\nwait_bucket{by=\"\\\"\",le=\"+Inf\"} 5\nwait_count{by=\"\\\"\"} 5\n");
        assertThat(server.post("SELECT 'a 1\nb' AS name, 1 AS value FORMAT Prometheus").body())
                .contains("no metric named");
    }

    @Test
    void asksForABodyThatAwaitsLeave() {
        server.send(
                server.request("query", "INSERT INTO t FORMAT TSV")
                        .expectContinue(true)
                        .POST(BodyPublishers.ofString("1\ta\n")));
        assertThat(server.ask("SELECT count() FROM t")).isEqualTo("1");
    }

    @Test
    void insertsNothingOfABodyThatIsCutOff() throws Exception {
        String rows = "1,a\n".repeat(3 << 20);
        try (Socket socket =
                server.sendRaw(
                        "POST /?query_id=cut&query=INSERT+INTO+t+FORMAT+CSV HTTP/1.1\r\nContent-Length: "
                                + (rows.length() + 4)
                                + "\r\n\r\n"
                                + rows)) {
            socket.shutdownOutput();
            assertThat(server.awaitEnd("cut")).contains("Nothing was inserted");
        }
        assertThat(server.ask("SELECT count() FROM t")).isEqualTo("0");
    }

    @Test
    void streamsALargeResultIntoALargeInsert() {
        HttpResponse<InputStream> rows =
                server.send(
                        server.request(
                                "query", "SELECT number, repeat('x', 40) FROM numbers(1000000)"),
                        HttpResponse.BodyHandlers.ofInputStream());
        server.send(
                server.request("query", "INSERT INTO t FORMAT TSV")
                        .POST(BodyPublishers.ofInputStream(rows::body)));
        assertThat(server.ask("SELECT count(), sum(n), sum(length(s)) FROM t"))
                .isEqualTo("1000000\t499999500000\t40000000");
    }

    @Test
    void answersABadRowEarlyInALargeBody() {
        assertThat(
                        server.post(
                                        "x,a\n" + "1,a\n".repeat(5 << 20),
                                        "query",
                                        "INSERT INTO t FORMAT CSV")
                                .body())
                .contains("line 1");
        assertThat(server.ask("SELECT count() FROM t")).isEqualTo("0");
    }

    @Test
    void givesAnEarlyErrorAStatusAndNeverCompletesAfterALateOne() throws IOException {
        HttpResponse<String> early =
                server.post("SELECT intDiv(1, number - 50000) FROM numbers(60000)");
        assertThat(early.statusCode()).isEqualTo(400);
        assertThat(early.headers().firstValue("X-ClickHouse-Exception-Code")).hasValue("153");
        assertThat(early.body()).startsWith("Code: 153.");
        String late =
                server.askRaw(
                        "GET /?query=SELECT+number,intDiv(1,number-500000)+FROM+numbers(600000) HTTP/1.1\r\n\r\n");
        assertThat(late.substring(0, 20)).startsWith("HTTP/1.1 200");
        assertThat(late.substring(late.length() - 100)).endsWith("(ILLEGAL_DIVISION)\n\r\n");
    }

    @Test
    void listsAndKillsRunningQueries() throws Exception {
        try (Socket _ =
                server.sendRaw(
                        "GET /?query_id=endless&query=SELECT+sum(number)+FROM+system.numbers HTTP/1.1\r\n\r\n")) {
            while (server.ask(
                            "SELECT 1 FROM system.processes WHERE query_id = 'endless' AND read_rows > 0")
                    .isEmpty()) {
                Thread.sleep(10);
            }
            assertThat(server.ask("SHOW PROCESSLIST").lines()).hasSize(2);
            assertThat(server.ask("KILL QUERY WHERE query_id = 'another'")).isEmpty();
            assertThat(server.send(server.request("query", "KILL QUERY WHERE 1")).body())
                    .contains("READONLY");
            assertThat(server.ask("KILL QUERY WHERE query LIKE '%numbers%' SYNC"))
                    .isEqualTo("finished\tendless\tSELECT sum(number) FROM system.numbers");
            assertThat(server.ask("SELECT count() FROM system.processes")).isEqualTo("1");
            assertThat(server.awaitEnd("endless")).contains("QUERY_WAS_CANCELLED");
        }
    }

    @Test
    void cancelsTheQueryOfAClientThatLeaves() throws Exception {
        server.sendRaw(
                        "GET /?query_id=silent&query=SELECT+sum(number)+FROM+system.numbers HTTP/1.1\r\n\r\n")
                .close();
        assertThat(server.awaitEnd("silent")).contains("QUERY_WAS_CANCELLED");
        try (Socket socket =
                server.sendRaw(
                        "GET /?query_id=loud&session_id=a&query=SELECT+*+FROM+system.numbers HTTP/1.1\r\n\r\n")) {
            assertThat(socket.getInputStream().read()).isEqualTo('H');
            assertThat(server.post("SELECT 1", "session_id", "a").body())
                    .contains("SESSION_IS_LOCKED");
        }
        assertThat(server.awaitEnd("loud")).contains("QUERY_WAS_CANCELLED");
    }

    @Test
    void listsAndDropsATableWithADamagedPart() throws IOException {
        server.ask("INSERT INTO t VALUES (1, 'a')");
        server.ask("OPTIMIZE TABLE t");
        server.ask("CREATE TABLE sound ORDER BY number AS SELECT * FROM numbers(3)");
        Path part = Path.of(server.ask("SELECT path FROM system.parts WHERE table = 't'"));
        server.close();
        Files.writeString(part, "no part");
        server = new TestServer(directory.resolve("data"));
        assertThat(server.post("SELECT * FROM t").body()).contains(part.getFileName().toString());
        assertThat(server.ask("SELECT table, granules, error != '' FROM system.parts"))
                .isEqualTo("sound\t1\t0\nt\t1\t1");
        server.ask("SHOW TABLES FROM system")
                .lines()
                .forEach(table -> server.ask("SELECT * FROM system." + table + " LIMIT 1000"));
        server.ask("DROP TABLE t SYNC");
        assertThat(part).doesNotExist();
    }

    @Test
    void aTransactionBlockNeedsASession() {
        assertThat(server.post("BEGIN").body()).contains("session_id");
        server.ask("BEGIN", "session_id", "a");
        server.ask("INSERT INTO t VALUES (1, 'a')", "session_id", "a");
        assertThat(server.ask("SELECT count() FROM t")).isEqualTo("0");
        assertThat(server.post("SELEKT", "session_id", "a").statusCode()).isEqualTo(400);
        assertThat(server.post("COMMIT", "session_id", "a").body())
                .contains("nothing was committed");
        assertThat(server.ask("SELECT count() FROM t")).isEqualTo("0");
    }

    @Test
    void aBlockThatTimesOutFreesItsLocksAndRefusesWhatFollows() {
        server.ask("CREATE TABLE u (id int PRIMARY KEY)");
        server.ask("BEGIN", "session_id", "a");
        server.ask("INSERT INTO u VALUES (1)", "session_id", "a", "session_timeout", "1");
        server.ask("INSERT INTO u VALUES (1)");
        assertThat(server.post("INSERT INTO u VALUES (2)", "session_id", "a").body())
                .contains("ROLLBACK");
        assertThat(server.ask("SELECT * FROM u")).isEqualTo("1");
    }

    @Test
    void smallInsertsThatWaitForALockHoldUpNoOthersAndEachGetsItsOwnAnswer() throws Exception {
        server.ask("CREATE TABLE u (id int PRIMARY KEY)");
        server.ask("BEGIN", "session_id", "a");
        server.ask("INSERT INTO u VALUES (0), (2), (4)", "session_id", "a");
        try (ExecutorService clients = Executors.newCachedThreadPool()) {
            List<Future<HttpResponse<String>>> waiting =
                    IntStream.range(0, 6)
                            .mapToObj(id ->
                                    clients.submit(
                                            () -> server.post("INSERT INTO u VALUES (" + id + ")")))
                            .toList();
            for (int i = 0; i < 100; i++) {
                server.ask("INSERT INTO t VALUES (1, 'a')");
            }
            assertThat(waiting).noneMatch(Future::isDone);
            server.ask("COMMIT", "session_id", "a");
            for (int id = 0; id < waiting.size(); id++) {
                assertThat(waiting.get(id).get().statusCode() == 200).isEqualTo(id % 2 == 1);
            }
        }
        assertThat(server.ask("SELECT count(), (SELECT count() FROM t) FROM u"))
                .isEqualTo("6\t100");
    }

    @Test
    void findsOnConflictAtTheEndOfValuesThatComeAsAStream() {
        server.ask("CREATE TABLE u (id int PRIMARY KEY, s text)");
        server.ask("INSERT INTO u VALUES (7, 'old')");
        String rows =
                IntStream.range(0, 100_000)
                        .mapToObj(id -> "(" + id + ", ') ON CONFLICT')")
                        .collect(Collectors.joining(", "));
        server.ask("INSERT INTO u VALUES " + rows + " ON CONFLICT (id) DO UPDATE SET s = 'new';");
        assertThat(server.ask("SELECT count(), countIf(s = 'new') FROM u")).isEqualTo("100000\t1");
    }

    @Test
    void aCompressedBodyThatIsCutOffOrDamagedInsertsNothing() throws IOException {
        server.ask("CREATE TABLE packed (n UInt32) ORDER BY n");
        byte[] rows =
                IntStream.range(0, 50_000)
                        .mapToObj(n -> n + "\n")
                        .collect(Collectors.joining())
                        .getBytes(UTF_8);
        for (boolean framed : List.of(false, true)) {
            ByteArrayOutputStream whole = new ByteArrayOutputStream();
            try (OutputStream out = framed ? Frames.writer(whole) : new GZIPOutputStream(whole)) {
                out.write(rows);
            }
            byte[] damaged = whole.toByteArray();
            damaged[damaged.length - 6] ^= 1;
            for (byte[] body :
                    List.of(Arrays.copyOf(whole.toByteArray(), whole.size() - 3), damaged, rows)) {
                HttpResponse<String> answer =
                        server.send(
                                server.request(
                                                "query",
                                                "INSERT INTO packed FORMAT TSV",
                                                "decompress",
                                                framed ? "1" : "0")
                                        .header("Content-Encoding", framed ? "identity" : "gzip")
                                        .POST(HttpRequest.BodyPublishers.ofByteArray(body)));
                assertThat(answer.body()).contains("Cannot decompress");
            }
        }
        assertThat(server.ask("SELECT count() FROM packed")).isEqualTo("0");
    }

    @Test
    void aParameterWithoutAValueIsNamed() {
        assertThat(server.post("SELECT {total:UInt8}", "param_totl", "1").body())
                .contains("param_total", "totl");
    }

    @Test
    void aDecimalParameterIsRounded() {
        assertThat(
                        server.post(
                                        "SELECT {d:Decimal(5, 2)}, 1.01 IN ({d:Nullable(Decimal64(2))})",
                                        "param_d",
                                        "1.005")
                                .body())
                .isEqualTo("1.01\t1\n");
    }
}
