package io.coppice.bench.soak;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class SoakTest {
    @Test
    void aShortRunDoesEveryKindOfWork() throws Exception {
        ByteArrayOutputStream report = new ByteArrayOutputStream();
        List<String> arguments =
                List.of(
                        "--seconds",
                        "3",
                        "--seed",
                        "1",
                        "--kill-every",
                        "3",
                        "--launcher",
                        System.getProperty("coppice.launcher", "../coppice"));
        new Soak(
                        SoakOptions.parse(Path.of("..").toAbsolutePath(), arguments),
                        new PrintStream(report, true, UTF_8))
                .run();
        assertThat(report.toString(UTF_8))
                .contains("open files", "Every answer was right", "Kills=", "Backups=")
                .doesNotContain("=0");
    }

    @Test
    void theModelAllowsAWriteWholeOrNotAtAllUntilItIsAcknowledged() {
        Model model = new Model("d", "t", 3);
        Model.State before = model.certain();
        Rows _ =
                model.propose(rows -> {
                    rows.insert(1, 5);
                    rows.insert(2, 5);
                });
        before.check("none", "0\t0\t0", _ -> true);
        before.check("whole", "2\t10\t15", _ -> true);
        assertThatThrownBy(() -> before.check("half", "1\t5\t5", _ -> true))
                .hasMessageContaining("half");
        model.confirm();
        assertThatThrownBy(() -> model.certain().check("lost", "0\t0\t0", _ -> true))
                .hasMessageContaining("lost");
    }
}
