package io.coppice.postgres.catalog;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.error.Suggestions;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.system.Release;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.engine.spi.FunctionProvider;
import io.coppice.engine.spi.PlanningContext;
import io.coppice.sql.parse.Parser;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Quoting;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// PostgreSQL's functions and casts for its catalog. Most are written in SQL, in `functions.sql`.
public final class PostgresFunctions implements FunctionProvider {
    /// The version of PostgreSQL that clients are told.
    public static final String SERVER_VERSION = "14.0 (Coppice " + Release.VERSION + ")";

    private static final Map<String, String> BODIES = Definitions.read("functions.sql");
    private static final Set<String> NAMES = names();
    private static final Map<String, ExpressionSyntax> PARSED = new ConcurrentHashMap<>();
    private static final Pattern NAME_PART =
            Pattern.compile(
                    "\\G\\s*+(?:\"((?:[^\"]++|\"\")++)\"|([^\".\\s]++))\\s*+(?:\\.(?!$)|$)");

    private static Set<String> names() {
        Set<String> names = new HashSet<>();
        for (String head : BODIES.keySet()) {
            names.add(head.substring(0, head.indexOf('(')));
        }
        return names;
    }

    @Override
    public boolean defines(String function) {
        return NAMES.contains(function.toLowerCase(Locale.ROOT));
    }

    /// The body for the arguments' kind of type, else the one for so many arguments.
    @Override
    public ExpressionSyntax definition(String function, List<DataType> arguments) {
        String name = function.toLowerCase(Locale.ROOT);
        String kind =
                arguments.size() != 1
                        ? (arguments.stream()
                                        .allMatch(type ->
                                                type.isInteger() || type.kind() == Kind.NOTHING)
                                ? arguments.size() + " integers"
                                : "")
                        : switch (arguments.getFirst().kind()) {
                            case STRING -> "text";
                            case DATE_TIME64 -> "timestamp";
                            case DATE, DATE32, DATE_TIME -> "time";
                            default -> arguments.getFirst().isNumber() ? "number" : "";
                        };
        String body =
                BODIES.getOrDefault(
                        name + "(" + kind + ")", BODIES.get(name + "(" + arguments.size() + ")"));
        if (body == null) {
            throw new CoppiceException(
                    ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT,
                    "Function " + function + " cannot take the arguments " + arguments);
        }
        return PARSED.computeIfAbsent(body, Parser::expression);
    }

    @Override
    public @Nullable Literal call(String name, List<Literal> arguments, PlanningContext context) {
        if (arguments.size() != 1 || arguments.getFirst().type().kind() != Kind.STRING) {
            return null;
        }
        Literal argument = arguments.getFirst();
        return switch (name) {
            case "system$variable" ->
                    argument.isNull()
                            ? argument
                            : variable(argument.stringValue(), variables(context));
            case "system$name_parts" -> nameParts(argument.isNull() ? "" : argument.stringValue());
            default -> null;
        };
    }

    /// A stored `version()` is also read by clients that have no variables.
    private static Map<String, String> variables(PlanningContext context) {
        return context.variables().isEmpty()
                ? Map.of("server_version", SERVER_VERSION)
                : context.variables();
    }

    private static Literal variable(String name, Map<String, String> variables) {
        return Literal.of(
                variables.entrySet().stream()
                        .filter(variable -> variable.getKey().equalsIgnoreCase(name))
                        .findFirst()
                        .orElseThrow(() ->
                                new CoppiceException(
                                        ErrorCode.UNKNOWN_SETTING,
                                        "Unknown setting "
                                                + name
                                                + "."
                                                + Suggestions.hint(name, variables.keySet())))
                        .getValue());
    }

    private static Literal nameParts(String name) {
        VectorBuilder parts = new VectorBuilder(DataType.array(DataType.STRING), 1);
        int end = 0;
        for (Matcher part = NAME_PART.matcher(name); part.find(); end = part.end()) {
            parts.child(0)
                    .appendString(
                            part.group(1) != null
                                    ? part.group(1).replace("\"\"", "\"")
                                    : part.group(2).toLowerCase(Locale.ROOT));
        }
        if (end < name.length()) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS, Quoting.string(name) + " is not a name");
        }
        parts.endRow();
        return new Literal(parts.type(), parts.build());
    }
}
