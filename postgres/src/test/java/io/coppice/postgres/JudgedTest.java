package io.coppice.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.coppice.postgres.script.PostgresScript;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/// Each file in `judged` holds statements. For each, Coppice must give a real PostgreSQL's rows,
/// types and column names, or fail where that does.
class JudgedTest {
    private static final Path FOLDER = Path.of("src/test/resources/judged");

    @RegisterExtension final SharedServer server = new SharedServer();

    static List<String> files() throws IOException {
        try (Stream<Path> files = Files.list(FOLDER)) {
            return files.map(file -> file.getFileName().toString())
                    .filter(name -> name.contains(System.getProperty("coppice.only", "")))
                    .sorted()
                    .toList();
        }
    }

    @ParameterizedTest
    @MethodSource("files")
    void answersAsPostgresDoes(String file) throws IOException, SQLException {
        try (Judge judge = new Judge(server)) {
            List<Judge.Verdict> verdicts =
                    PostgresScript.split(Files.readString(FOLDER.resolve(file))).stream()
                            .map(entry -> judge.compare(entry.sql()))
                            .toList();
            assertThat(verdicts).anyMatch(verdict -> !verdict.theirs().failed());
            assertThat(verdicts.stream().filter(verdict -> !verdict.agrees())).as(file).isEmpty();
        }
    }
}
