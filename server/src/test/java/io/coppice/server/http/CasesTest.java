package io.coppice.server.http;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/// Runs the `.slt` files under `cases`, each in a new database `cases` and in one session. Records
/// are separated by an empty line.
///
/// | record | holds when |
/// |---|---|
/// | `statement ok` | The statement succeeds. |
/// | `statement error REGEX` | It fails, with a message that matches in any letter case. |
/// | `query` | The TabSeparated answer is the text under `----`, with skipping and without. |
/// | `query reads<=N` | The same, and it reads at most N rows. |
/// | `query matches` | The answer contains the regular expression under `----`. |
class CasesTest {
    private static final Pattern ROWS_READ = Pattern.compile("\"rows_read\":\\s*(\\d+)");

    private static TestServer server;

    @BeforeAll
    static void start(@TempDir Path directory) {
        server = new TestServer(directory);
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    @TestFactory
    List<DynamicTest> everyRecordHolds() throws Exception {
        List<DynamicTest> tests = new ArrayList<>();
        try (Stream<Path> files =
                Files.list(Path.of(CasesTest.class.getResource("/cases").toURI()))) {
            for (Path file : files.sorted().toList()) {
                addRecords(file, tests);
            }
        }
        assertThat(tests).isNotEmpty();
        return tests;
    }

    private static void addRecords(Path file, List<DynamicTest> tests) throws IOException {
        String name = file.getFileName().toString();
        int line = 1;
        int first = tests.size();
        for (String block : Files.readString(file).split("\n\n", -1)) {
            List<String> lines =
                    block.lines().filter(text -> !text.isEmpty() && !text.startsWith("#")).toList();
            if (!lines.isEmpty()) {
                String[] parts =
                        String.join("\n", lines.subList(1, lines.size())).split("\n----\n?", 2);
                Case record =
                        new Case(
                                name,
                                name + ":" + line,
                                lines.getFirst(),
                                parts[0],
                                parts.length > 1 ? parts[1] : "");
                boolean opensFile = tests.size() == first;
                tests.add(
                        DynamicTest.dynamicTest(
                                record.place,
                                () -> {
                                    if (opensFile) {
                                        server.ask("DROP DATABASE IF EXISTS cases");
                                        server.ask("CREATE DATABASE cases");
                                    }
                                    record.check();
                                }));
            }
            line += (int) block.chars().filter(c -> c == '\n').count() + 2;
        }
    }

    private record Case(
            String session, String place, String directive, String sql, String expected) {
        void check() {
            if (directive.startsWith("statement error ")) {
                HttpResponse<String> response = send();
                assertThat(response.statusCode()).as(place).isNotEqualTo(200);
                assertThat(response.body())
                        .as(place)
                        .containsPattern("(?i)" + directive.substring("statement error ".length()));
            } else if (directive.equals("statement ok")) {
                answer();
            } else if (directive.equals("query matches")) {
                assertThat(answer()).as(place).containsPattern("(?s)" + expected);
            } else {
                assertThat(directive).as(place).matches("query( reads<=\\d+)?");
                assertThat(answer()).as(place).isEqualTo(expected);
                assertThat(answer("use_data_skipping", "0"))
                        .as(place + " without skipping")
                        .isEqualTo(expected);
                if (directive.contains("=")) {
                    long read =
                            Long.parseLong(
                                    ROWS_READ
                                            .matcher(answer("default_format", "JSON"))
                                            .results()
                                            .toList()
                                            .getLast()
                                            .group(1));
                    assertThat(read)
                            .as(place + " rows read")
                            .isLessThanOrEqualTo(
                                    Long.parseLong(
                                            directive.substring(directive.indexOf('=') + 1)));
                }
            }
        }

        private HttpResponse<String> send(String... more) {
            return server.post(
                    sql,
                    Stream.concat(
                                    Stream.of("database", "cases", "session_id", session),
                                    Stream.of(more))
                            .toArray(String[]::new));
        }

        private String answer(String... more) {
            HttpResponse<String> response = send(more);
            assertThat(response.statusCode()).as("%s: %s", place, response.body()).isEqualTo(200);
            return response.body().replaceFirst("\n\\z", "");
        }
    }
}
