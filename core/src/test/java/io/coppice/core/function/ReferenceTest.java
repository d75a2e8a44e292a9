package io.coppice.core.function;

import static org.assertj.core.api.Assertions.assertThat;

import io.coppice.core.function.declaration.ScalarFunction;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/// Keeps the tables of `docs/functions.md` equal to the registry. `-Dcoppice.update=true` writes
/// them anew.
class ReferenceTest {
    private static final Path PAGE = Path.of("..", "docs", "functions.md");
    private static final String MARK = "<!-- Generated from the registry by ReferenceTest. -->\n";

    @Test
    void referenceListsEveryFunction() throws IOException {
        StringBuilder tables = new StringBuilder();
        FunctionRegistry.builtIn()
                .families()
                .forEach((family, members) -> {
                    tables.append("\n## ")
                            .append(family)
                            .append(
                                    "\n\n| function | also | meaning | bounds |\n|---|---|---|---|\n");
                    members.stream()
                            .filter(member -> !member.isInternal())
                            .forEach(member -> tables.append(row(member)));
                });
        String page = Files.readString(PAGE);
        String current = page.substring(0, page.indexOf(MARK)) + MARK + tables;
        if (Boolean.getBoolean("coppice.update")) {
            Files.writeString(PAGE, current);
        }
        assertThat(Files.readString(PAGE).equals(current))
                .as("%s is current; if not, run this test with -Dcoppice.update=true", PAGE)
                .isTrue();
    }

    private static String row(ScalarFunction declared) {
        String aliases =
                declared.aliases().stream()
                        .map(alias -> "`" + alias + "`")
                        .collect(Collectors.joining(", "));
        return "| `"
                + declared.signature()
                + "` | "
                + aliases
                + " | "
                + declared.summary().replace("|", "\\|")
                + " | "
                + declared.rule().text()
                + " |\n";
    }
}
