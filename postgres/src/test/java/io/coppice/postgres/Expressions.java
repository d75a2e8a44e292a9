package io.coppice.postgres;

import io.coppice.core.function.declaration.RuleName;
import io.coppice.core.type.DataType;
import io.coppice.postgres.routine.Routine;
import io.coppice.postgres.routine.Signature;
import io.coppice.postgres.routine.Signature.Shape;
import io.coppice.postgres.type.PostgresType;
import io.coppice.postgres.type.PostgresTypes;
import io.coppice.postgres.typing.Routines;
import io.coppice.sql.parse.Parser;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/// Makes random, well-typed expressions from the routines' signatures, over a table that has two
/// columns of each sampled type.
final class Expressions {
    /// By the name of a type, as SQL spells it.
    static final Map<String, List<String>> SAMPLES = samples();

    private static final List<String> TYPES = List.copyOf(SAMPLES.keySet());
    private static final List<String> ELEMENTS = List.of("int4", "text", "numeric", "float8");

    /// These make so much of a large argument that a test would wait for them.
    private static final Pattern COSTLY =
            Pattern.compile("factorial|generate_series|repeat|array_fill|[lr]pad");

    static final List<Routine> ROUTINES =
            Routines.families().values().stream()
                    .flatMap(List::stream)
                    .filter(Expressions::isRepeatable)
                    .toList();

    private static final Map<PostgresType, List<Routine>> BY_RESULT =
            ROUTINES.stream()
                    .filter(routine ->
                            routine.gatherer() == null
                                    && !routine.signature().givesRows()
                                    && routine.signature().result().shape() == Shape.FIXED
                                    && !COSTLY.matcher(routine.signature().name()).matches())
                    .collect(Collectors.groupingBy(routine -> routine.signature().result().type()));

    private final Random random;

    Expressions(long seed) {
        random = new Random(seed);
    }

    private static Map<String, List<String>> samples() {
        try {
            Map<String, List<String>> samples = new LinkedHashMap<>();
            Files.readAllLines(Path.of("src/test/resources/samples.txt")).stream()
                    .filter(line -> !line.startsWith("#"))
                    .map(line -> line.split(": ", 2))
                    .filter(parts -> typeOf(parts[0]) != null)
                    .forEach(parts -> samples.put(parts[0], List.of(parts[1].split(" ¦ ", -1))));
            return samples;
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    static DataType typeOf(String name) {
        return PostgresTypes.named(Parser.type(name), _ -> null);
    }

    private static boolean isRepeatable(Routine routine) {
        Signature signature = routine.signature();
        // A series of times may have no end.
        return !signature.name().startsWith("_")
                && !signature.key().startsWith("generate_series(time")
                && !routine.withinGroup()
                && (routine.function() == null
                        || (routine.function().rule() != RuleName.NO_RULE
                                && routine.function().rule() != RuleName.FOLDED))
                && signature.parameters().stream()
                        .allMatch(slot ->
                                slot.shape() == Shape.FIXED
                                        ? !namesOf(slot.type()).isEmpty()
                                        : slot.shape() != Shape.ANYENUM);
    }

    private static List<String> namesOf(PostgresType type) {
        return TYPES.stream().filter(name -> PostgresType.of(typeOf(name)).equals(type)).toList();
    }

    static String column(String type, int which) {
        return "c" + TYPES.indexOf(type) + "_" + which;
    }

    <T> T any(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    int below(int bound) {
        return random.nextInt(bound);
    }

    String anyType() {
        return any(TYPES);
    }

    String constant(String type) {
        return (random.nextInt(12) == 0
                        ? "NULL"
                        : "'" + any(SAMPLES.get(type)).replace("'", "''") + "'")
                + "::"
                + type;
    }

    /// A column, a constant, or a call that is at most so deep.
    String value(String type, int depth) {
        List<Routine> makers = BY_RESULT.getOrDefault(PostgresType.of(typeOf(type)), List.of());
        if (depth > 0 && random.nextInt(4) == 0) {
            String other = any(namesOf(PostgresType.of(typeOf(type))));
            return any(List.of(
                            "coalesce(%s, %s)",
                            "nullif(%s, %s)",
                            "greatest(%s, %s)",
                            "least(%s, %s)",
                            "CASE WHEN "
                                    + value("bool", depth - 1).replace("%", "%%")
                                    + " THEN %s ELSE %s END"))
                    .formatted(value(type, depth - 1), value(other, depth - 1));
        }
        return depth > 0 && !makers.isEmpty() && random.nextBoolean()
                ? call(any(makers), depth - 1)
                : random.nextInt(5) < 2 ? constant(type) : column(type, random.nextInt(2));
    }

    /// A call whose arguments are at most so deep.
    String call(Routine routine, int depth) {
        Signature signature = routine.signature();
        String name = signature.name();
        String shared =
                any(
                        signature.key().contains("anyarray")
                                ? ELEMENTS
                                : TYPES.stream().filter(type -> !type.endsWith("[]")).toList());
        List<String> types = new ArrayList<>();
        for (Signature.Slot slot : signature.parameters()) {
            if (slot.absent() != null && random.nextBoolean()) {
                break;
            }
            types.add(
                    switch (slot.shape()) {
                        case FIXED -> any(namesOf(slot.type()));
                        case ANY -> anyType();
                        case ANYARRAY -> shared + "[]";
                        default -> shared;
                    });
        }
        boolean costly = COSTLY.matcher(name).matches();
        List<String> arguments =
                types.stream()
                        .map(type ->
                                costly && type.matches("int8|numeric.*")
                                        ? value("int4", 0) + "::" + type
                                        : value(type, costly ? 0 : depth))
                        .toList();
        if (name.equals(Routine.CAST)) {
            return "(" + arguments.getFirst() + ")::" + types.getLast();
        }
        if (name.equals("arrayElement") || name.equals("[:]")) {
            return "("
                    + arguments.getFirst()
                    + ")["
                    + String.join(":", arguments.subList(1, arguments.size()))
                    + "]";
        }
        return Character.isLetter(name.charAt(0))
                ? '"'
                        + name
                        + "\"("
                        + (arguments.isEmpty() && routine.gatherer() != null
                                ? "*"
                                : String.join(", ", arguments)
                                        + (name.contains("_agg") ? " ORDER BY id" : ""))
                        + ")"
                : "("
                        + (arguments.size() == 2 ? arguments.getFirst() + " " : "")
                        + name
                        + " "
                        + arguments.getLast()
                        + ")";
    }
}
