package io.coppice.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.coppice.core.aggregate.AggregateRegistry;
import io.coppice.core.function.FunctionContext;
import io.coppice.core.function.FunctionRegistry;
import io.coppice.postgres.catalog.PostgresFunctions;
import io.coppice.postgres.routine.Routine;
import io.coppice.postgres.routine.Signature;
import io.coppice.postgres.typing.PostgresTyping;
import io.coppice.postgres.typing.Routines;
import io.coppice.sql.dialect.Typing;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.ZoneOffset;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/// Checks the table of routines as a whole. `-Dcoppice.update=true` writes the reference anew, and
/// freezes new keys.
class RoutinesTest {
    private static final Path PAGE = Path.of("..", "docs", "postgresql-functions.md");
    private static final Path KEYS = Path.of("src/test/resources/routines.txt");
    private static final String MARK = "<!-- Generated from the routines by RoutinesTest. -->\n";

    @RegisterExtension final SharedServer server = new SharedServer();

    @Test
    void noNameOfPostgresFallsToClickHousesFunction() throws SQLException {
        Typing typing =
                new PostgresTyping(
                        new Typing.Place(FunctionContext.inZone(ZoneOffset.UTC), "", _ -> null));
        try (Judge judge = new Judge(server)) {
            List<String> shared =
                    judge
                            .askPostgres(
                                    "SELECT DISTINCT proname FROM pg_proc WHERE prokind <> 'w'")
                            .rows()
                            .stream()
                            .map(List::getFirst)
                            .filter(name ->
                                    FunctionRegistry.builtIn().contains(name)
                                            || AggregateRegistry.contains(name))
                            .toList();
            assertThat(shared).contains("length", "sum");
            // PostgreSQL's bit functions take only bit strings, and so none of the calls that
            // ClickHouse's take.
            assertThat(
                            shared.stream()
                                    .filter(name ->
                                            !name.matches(
                                                            "bit(and|or|xor|not|shift.*)|notlike|char")
                                                    && typing.role(name) == null
                                                    && !new PostgresFunctions().defines(name)))
                    .isEmpty();
        }
    }

    /// Stored keys and plans on the wire hold them.
    @Test
    void noKeyHasVanished() throws IOException {
        Set<String> declared =
                Routines.families().values().stream()
                        .flatMap(List::stream)
                        .filter(routine -> routine.function() != null)
                        .map(routine -> routine.signature().key())
                        .collect(Collectors.toSet());
        Set<String> frozen = new TreeSet<>(Files.readAllLines(KEYS));
        if (Boolean.getBoolean("coppice.update") && frozen.addAll(declared)) {
            Files.write(KEYS, frozen);
        }
        assertThat(frozen.stream().filter(key -> !declared.contains(key)))
                .as("stored data may use any frozen key")
                .isEmpty();
        assertThat(declared.stream().filter(key -> !frozen.contains(key)))
                .as("a new key is frozen with -Dcoppice.update=true")
                .isEmpty();
    }

    @Test
    void referenceListsEveryRoutine() throws IOException {
        StringBuilder tables = new StringBuilder();
        Routines.families()
                .forEach((family, routines) -> {
                    Map<List<String>, List<Routine>> alike =
                            routines.stream()
                                    .filter(routine ->
                                            !routine.signature().name().startsWith("_")
                                                    && !routine.signature()
                                                            .name()
                                                            .equals(Routine.CAST))
                                    .collect(
                                            Collectors.groupingBy(
                                                    routine ->
                                                            List.of(
                                                                    routine.summary(),
                                                                    routine.function() == null
                                                                            ? ""
                                                                            : routine.function()
                                                                                    .rule()
                                                                                    .text()),
                                                    LinkedHashMap::new,
                                                    Collectors.toList()));
                    tables.append(
                            alike.isEmpty()
                                    ? ""
                                    : "\n## "
                                            + family
                                            + "\n\n| name | takes | meaning | bounds |\n|---|---|---|---|\n");
                    alike.forEach((key, members) ->
                            tables.append(
                                    Stream.of(
                                                    listed(members, Signature::name),
                                                    listed(
                                                            members,
                                                            signature ->
                                                                    signature
                                                                            .text()
                                                                            .substring(
                                                                                    signature
                                                                                            .name()
                                                                                            .length(),
                                                                                    signature
                                                                                                    .text()
                                                                                                    .lastIndexOf(
                                                                                                            ") ")
                                                                                            + 1)),
                                                    key.getFirst(),
                                                    key.getLast())
                                            .map(cell -> cell.replace("|", "\\|"))
                                            .collect(Collectors.joining(" | ", "| ", " |\n"))));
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

    private static String listed(List<Routine> routines, Function<Signature, String> part) {
        return routines.stream()
                .map(routine -> "`" + part.apply(routine.signature()) + "`")
                .distinct()
                .collect(Collectors.joining(", "));
    }
}
