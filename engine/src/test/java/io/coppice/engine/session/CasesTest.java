package io.coppice.engine.session;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coppice.core.error.CoppiceException;
import io.coppice.engine.querylog.Outcome;
import io.coppice.engine.spi.Client;
import io.coppice.engine.spi.FileAccess;
import io.coppice.formats.output.OutputFormat;
import io.coppice.sql.parse.Script;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/// Runs the `.slt` files under `cases`, each in a new database `cases` and in one session. Records
/// are separated by an empty line. `-Dcoppice.cases=join` runs only the files whose names start so.
///
/// | record | holds when |
/// |---|---|
/// | `statement ok` | The statement succeeds. |
/// | `statement error REGEX` | It fails, with a message that matches in any letter case. |
/// | `query` | The TabSeparated answer is the text under `----`, with skipping and without. |
/// | `query reads<=N` | The same, and it reads at most N rows. |
/// | `query matches` | The answer contains the regular expression under `----`. |
class CasesTest {
    private static Engine engine;

    @BeforeAll
    static void start(@TempDir Path directory) {
        engine = Engine.open(directory);
    }

    @AfterAll
    static void stop() {
        engine.close();
    }

    @TestFactory
    List<DynamicTest> everyRecordHolds() throws Exception {
        List<DynamicTest> tests = new ArrayList<>();
        try (Stream<Path> files =
                Files.list(Path.of(CasesTest.class.getResource("/cases").toURI()))) {
            for (Path file : files.sorted().toList()) {
                if (file.getFileName()
                        .toString()
                        .startsWith(System.getProperty("coppice.cases", ""))) {
                    addRecords(file, tests);
                }
            }
        }
        assertThat(tests).isNotEmpty();
        return tests;
    }

    private static void addRecords(Path file, List<DynamicTest> tests) throws IOException {
        String name = file.getFileName().toString();
        int line = 1;
        int first = tests.size();
        EngineSession session =
                engine.newSession(FileAccess.within(engine.directory().resolve("user_files")));
        for (String block : Files.readString(file).split("\n\n", -1)) {
            List<String> lines =
                    block.lines().filter(text -> !text.isEmpty() && !text.startsWith("#")).toList();
            if (!lines.isEmpty()) {
                String[] parts =
                        String.join("\n", lines.subList(1, lines.size())).split("\n----\n?", 2);
                Case record =
                        new Case(
                                session,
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
                                        Stream.of(
                                                        "DROP DATABASE IF EXISTS cases",
                                                        "CREATE DATABASE cases")
                                                .forEach(sql -> run(session, sql, null, Map.of()));
                                    }
                                    record.check();
                                }));
            }
            line += (int) block.chars().filter(c -> c == '\n').count() + 2;
        }
    }

    private record Answer(String text, long rowsRead) {}

    private static Answer run(
            EngineSession session, String sql, String database, Map<String, String> settings) {
        byte[] text = sql.getBytes(UTF_8);
        Script.Entry entry = Script.single(text, text.length, true);
        ByteArrayOutputStream result = new ByteArrayOutputStream();
        Outcome outcome =
                session.execute(
                        new Request(
                                entry.command(),
                                entry.sql(),
                                Request.newQueryId(),
                                database,
                                settings,
                                null),
                        Client.of(
                                new ByteArrayInputStream(
                                        text,
                                        entry.dataStart(),
                                        entry.dataEnd() - entry.dataStart()),
                                OutputFormat.named(
                                        Objects.requireNonNullElse(
                                                entry.command().format(), "TabSeparated")),
                                result));
        return new Answer(
                result.toString(UTF_8).replaceFirst("\n\\z", ""), outcome.progress().rowsRead());
    }

    private record Case(
            EngineSession session, String place, String directive, String sql, String expected) {
        void check() {
            if (directive.startsWith("statement error ")) {
                assertThatThrownBy(() -> answer(Map.of()), place)
                        .isInstanceOfSatisfying(
                                CoppiceException.class,
                                failure ->
                                        assertThat(failure.display())
                                                .as(place)
                                                .containsPattern(
                                                        "(?i)"
                                                                + directive.substring(
                                                                        "statement error "
                                                                                .length())));
            } else if (directive.equals("statement ok")) {
                answer(Map.of());
            } else if (directive.equals("query matches")) {
                assertThat(answer(Map.of()).text).as(place).containsPattern("(?s)" + expected);
            } else {
                assertThat(directive).as(place).matches("query( reads<=\\d+)?");
                Answer answer = answer(Map.of());
                assertThat(answer.text).as(place).isEqualTo(expected);
                assertThat(answer(Map.of("use_data_skipping", "0")).text)
                        .as(place + " without skipping")
                        .isEqualTo(expected);
                if (directive.contains("=")) {
                    assertThat(answer.rowsRead)
                            .as(place + " rows read")
                            .isLessThanOrEqualTo(
                                    Long.parseLong(
                                            directive.substring(directive.indexOf('=') + 1)));
                }
            }
        }

        private Answer answer(Map<String, String> settings) {
            return run(session, sql, "cases", settings);
        }
    }
}
