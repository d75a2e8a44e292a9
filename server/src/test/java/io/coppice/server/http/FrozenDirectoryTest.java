package io.coppice.server.http;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/// Opens the data directories under `frozen`, each written by the first release of a format
/// version, and never changed since. A new version adds a directory, made from its `load.sql` by a
/// server that is then killed, so that the last rows stay in the log.
///
/// Each `answers.txt` holds queries, each on a line that starts with `> `, followed by its answer.
class FrozenDirectoryTest {
    @TestFactory
    List<DynamicTest> everyReleasedFormatOpensWhole(@TempDir Path scratch) throws Exception {
        try (Stream<Path> versions =
                Files.list(Path.of(FrozenDirectoryTest.class.getResource("/frozen").toURI()))) {
            List<DynamicTest> tests =
                    versions.map(version ->
                                    DynamicTest.dynamicTest(
                                            version.getFileName().toString(),
                                            () ->
                                                    check(
                                                            version,
                                                            scratch.resolve(
                                                                    version.getFileName()
                                                                            .toString()))))
                            .toList();
            assertThat(tests).isNotEmpty();
            return tests;
        }
    }

    private static void check(Path version, Path copy) throws IOException {
        Path data = version.resolve("data");
        try (Stream<Path> files = Files.walk(data)) {
            for (Path file : files.toList()) {
                Files.copy(file, copy.resolve(data.relativize(file).toString()));
            }
        }
        List<String> records =
                List.of(
                        ("\n" + Files.readString(version.resolve("answers.txt")))
                                .split("\n> ", -1));
        assertThat(records).hasSizeGreaterThan(1);
        try (TestServer server = new TestServer(copy)) {
            for (String record : records.subList(1, records.size())) {
                String sql = record.lines().findFirst().orElseThrow();
                assertThat(server.post(sql).body().strip())
                        .as(sql)
                        .isEqualTo(record.substring(sql.length()).strip());
            }
        }
    }
}
