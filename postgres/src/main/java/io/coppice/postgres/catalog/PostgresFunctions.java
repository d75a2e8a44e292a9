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
import io.coppice.postgres.function.system.ObjectRoutines;
import io.coppice.postgres.type.Identifiers;
import io.coppice.postgres.type.PostgresType.Base;
import io.coppice.sql.parse.Parser;
import io.coppice.sql.syntax.ExpressionSyntax;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// PostgreSQL's functions and casts for its catalog. Most are written in SQL, in `functions.sql`.
public final class PostgresFunctions implements FunctionProvider {
    /// The version of PostgreSQL that clients are told.
    public static final String SERVER_VERSION = "18.0 (Coppice " + Release.VERSION + ")";

    private static final Map<String, String> BODIES = bodies();
    private static final Set<String> NAMES = names();
    private static final Map<String, ExpressionSyntax> PARSED = new ConcurrentHashMap<>();

    private static Map<String, String> bodies() {
        Map<String, String> bodies = new HashMap<>(Definitions.read("clickhouse-functions.sql"));
        for (Map.Entry<String, String> function : Definitions.read("functions.sql").entrySet()) {
            bodies.put(
                    function.getKey(),
                    "inDialect('postgresql', ".concat(function.getValue()).concat(")"));
        }
        return bodies;
    }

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
        if (name.equals("system$schemas")) {
            return texts(new CatalogObjects(context).searched());
        }
        if (arguments.isEmpty()
                || !(arguments.getFirst().isNull()
                        || arguments.getFirst().type().kind() == Kind.STRING)) {
            return null;
        }
        Literal argument = arguments.getFirst();
        String text = argument.isNull() ? "" : argument.stringValue();
        return switch (name) {
            case "system$variable" ->
                    argument.isNull()
                            ? Literal.nullOf(DataType.STRING)
                            : variable(text, variables(context));
            case "system$set_variable" ->
                    arguments.size() == 3
                            ? set(text, arguments.get(1), arguments.get(2), context)
                            : null;
            case "system$name_parts" -> texts(Identifiers.parts(text));
            case "system$object_names" ->
                    texts(
                            new CatalogObjects(context)
                                    .directory(objectKind(text)).stream()
                                            .map(entry -> ObjectRoutines.key(entry.name()))
                                            .toList());
            case "system$objects" -> objects(objectKind(text), context);
            default -> null;
        };
    }

    private static Base objectKind(String name) {
        return Stream.of(Base.values())
                .filter(base -> base.isObject() && base.single().name().equals(name))
                .findFirst()
                .orElseThrow(() ->
                        new CoppiceException(
                                ErrorCode.UNKNOWN_TYPE, name + " is no type of objects"));
    }

    private static Literal objects(Base kind, PlanningContext context) {
        VectorBuilder all = new VectorBuilder(DataType.array(kind.single().usual()), 1);
        new CatalogObjects(context)
                .directory(kind)
                .forEach(entry ->
                        all.child(0).appendBytes(entry.object(), 0, entry.object().length));
        all.endRow();
        return new Literal(all.type(), all.build());
    }

    private static Literal set(String name, Literal value, Literal local, PlanningContext context) {
        return context.isDescribing()
                ? Literal.of("")
                : Literal.of(
                        context.client(ConnectedClient.class)
                                .orElseThrow(() ->
                                        new CoppiceException(
                                                ErrorCode.NOT_IMPLEMENTED,
                                                "set_config is for the PostgreSQL port. Use SET"))
                                .setVariable(
                                        name,
                                        value.isNull() ? null : value.stringValue(),
                                        !local.isNull() && local.longValue() != 0));
    }

    /// A stored `version()` is also read by clients that have no variables.
    private static Map<String, String> variables(PlanningContext context) {
        return context.variables().isEmpty()
                ? Map.of(
                        "server_version",
                        SERVER_VERSION,
                        "TimeZone",
                        context.settings().zone().getId())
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

    private static Literal texts(List<String> texts) {
        VectorBuilder all = new VectorBuilder(DataType.array(DataType.STRING), 1);
        texts.forEach(all.child(0)::appendString);
        all.endRow();
        return new Literal(all.type(), all.build());
    }
}
