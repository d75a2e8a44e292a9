package io.coppice.sql.bind;

import io.coppice.core.aggregate.AggregateRegistry;
import io.coppice.core.aggregate.BoundAggregate;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.error.Suggestions;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.FunctionRegistry;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.type.Likeness;
import io.coppice.core.value.ValueWriter;
import io.coppice.sql.dialect.Dialect;
import io.coppice.sql.dialect.Gathering;
import io.coppice.sql.dialect.Operand;
import io.coppice.sql.dialect.Typing;
import io.coppice.sql.plan.AggregateCall;
import io.coppice.sql.plan.Conjuncts;
import io.coppice.sql.plan.SortKey;
import io.coppice.sql.syntax.ColumnNames;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Position;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Binds and gathers the aggregate calls of one SELECT. Equal calls are computed once.
final class Aggregates {
    private static final String PLACE = "the arguments of an aggregate function";

    /// A function's name, with a last suffix `If` taken off: that becomes the condition of the
    /// call.
    private record Spelling(String name, boolean conditional) {}

    private record Identity(
            String name,
            List<Literal> parameters,
            boolean distinct,
            List<Expression> arguments,
            List<Expression> conditions,
            boolean nullWhenEmpty) {}

    private final Binding binding;
    private final Map<Identity, AggregateCall> calls = new LinkedHashMap<>();
    private final Set<Column> targets = new HashSet<>();
    private boolean nullWhenEmpty;

    Aggregates(Binding binding) {
        this.binding = binding;
    }

    static boolean isAggregate(String name) {
        return !FunctionRegistry.builtIn().contains(name) && spelling(name) != null;
    }

    /// Whether the text of an expression calls an aggregate, its aliases aside.
    static boolean occurIn(ExpressionSyntax syntax) {
        if (syntax instanceof ExpressionSyntax.AggregateCall
                || syntax instanceof ExpressionSyntax.Over
                || (syntax instanceof ExpressionSyntax.Call call && isAggregate(call.name()))) {
            return true;
        }
        for (ExpressionSyntax child : syntax.children()) {
            if (occurIn(child)) {
                return true;
            }
        }
        return false;
    }

    private static @Nullable Spelling spelling(String written) {
        String name = written.replaceFirst("(?i)If$", "");
        return AggregateRegistry.contains(name) ? new Spelling(name, !name.equals(written)) : null;
    }

    List<AggregateCall> calls() {
        return List.copyOf(calls.values());
    }

    boolean areAmong(Set<Column> columns) {
        return !Collections.disjoint(targets, columns);
    }

    /// Has the calls to come give NULL for no rows, as the standard's do, whatever their arguments'
    /// types.
    void giveNullWhenEmpty() {
        nullWhenEmpty = true;
    }

    /// Whether a name means an aggregate in the dialect that is being bound.
    boolean isAggregateHere(String name) {
        Typing typing = binding.typing();
        Typing.Role role = typing == null ? null : typing.role(name);
        return role == null ? isAggregate(name) : role == Typing.Role.AGGREGATE;
    }

    Expression add(ExpressionSyntax.AggregateCall call, ExpressionBinder binder) {
        return bind(
                call,
                binder,
                false,
                bound -> {
                    targets.add(bound.target());
                    return bound.target();
                });
    }

    /// Binds a call that has OVER, whose arguments may hold the aggregates of the GROUP BY.
    ///
    /// @param computed takes each of the engine's aggregates that the call needs
    Expression overWindow(
            ExpressionSyntax.AggregateCall call,
            ExpressionBinder binder,
            Function<AggregateCall, Column> computed) {
        return bind(call, binder, true, computed);
    }

    private Expression bind(
            ExpressionSyntax.AggregateCall call,
            ExpressionBinder binder,
            boolean windowed,
            Function<AggregateCall, Column> computed) {
        Position position = call.position();
        Function<ExpressionSyntax, Operand> operands =
                windowed ? binder::operand : argument -> binder.scalarOperand(argument, PLACE);
        Function<Identity, Column> adding =
                identity ->
                        computed.apply(
                                windowed
                                        ? bind(identity, position, ColumnNames.of(call))
                                        : calls.computeIfAbsent(
                                                identity,
                                                _ ->
                                                        bind(
                                                                identity,
                                                                position,
                                                                ColumnNames.of(call))));
        Typing typing = binding.typing();
        // ClickHouse's dialect has no order in a call, and takes the standard's.
        Typing own =
                typing == null && !call.order().isEmpty()
                        ? binding.typing(Dialect.named(Dialect.STANDARD))
                        : typing;
        if (own != null
                && own.role(call.name()) == Typing.Role.AGGREGATE
                && call.parameters().isEmpty()) {
            List<SortKey> order =
                    call.order().stream()
                            .map(key ->
                                    new SortKey(
                                            own.settled(operands.apply(key.value())),
                                            key.descending(),
                                            key.nullsFirst()))
                            .toList();
            List<Expression> conditions =
                    call.filter() == null
                            ? List.of()
                            : List.of(
                                    binder.asCondition(
                                            own.settled(operands.apply(call.filter())),
                                            "FILTER",
                                            position));
            Written written =
                    new Written(
                            call.name(),
                            call.arguments().stream().map(operands).toList(),
                            call.distinct(),
                            order,
                            call.withinGroup(),
                            conditions,
                            windowed || nullWhenEmpty || !conditions.isEmpty(),
                            adding);
            return binding.typed(position, () -> own.aggregate(written));
        }
        Identity identity =
                identify(
                        call,
                        binder,
                        argument ->
                                typing != null
                                        ? typing.lent(operands.apply(argument))
                                        : windowed
                                                ? binder.bind(argument)
                                                : binder.scalar(argument, PLACE));
        if (!call.order().isEmpty()) {
            throw position.error(
                    ErrorCode.NOT_IMPLEMENTED,
                    call.name() + " takes no ORDER BY. Sort its rows in a subquery.");
        }
        Typing owner = binding.typingFor(identity.arguments());
        if (owner != null && isLeftToOwner(identity)) {
            Written written =
                    new Written(
                            identity.name(),
                            Operand.of(identity.arguments()),
                            identity.distinct(),
                            List.of(),
                            false,
                            identity.conditions(),
                            true,
                            adding);
            return binding.typed(position, () -> owner.aggregate(written));
        }
        Column result = adding.apply(identity);
        return typing == null ? result : typing.borrowed(identity.name(), result);
    }

    /// Whether ClickHouse's aggregate would go by the bytes of a provided type, where its value
    /// counts.
    private static boolean isLeftToOwner(Identity call) {
        DataType type = call.arguments().getFirst().type();
        return call.name()
                .matches(type.kind() == Kind.PROVIDED ? "(?i)min|max|sum|avg" : "(?i)min|max");
    }

    /// A call for a [Typing] to take apart.
    private record Written(
            String name,
            List<Operand> arguments,
            boolean distinct,
            List<SortKey> order,
            boolean withinGroup,
            List<Expression> conditions,
            boolean mayBeEmpty,
            Function<Identity, Column> adding)
            implements Gathering {
        @Override
        public Expression add(String aggregate, boolean once, List<Expression> values) {
            return adding.apply(
                    new Identity(aggregate, List.of(), once, values, conditions, mayBeEmpty));
        }
    }

    /// The aggregates that list paths and types take just the names of those.
    private Expression described(String aggregate, Expression argument, Position position) {
        if (argument.type().kind() == Kind.DOCUMENT
                && aggregate.matches("(?i)distinctJSONPaths.*")) {
            return binding.call("JSONAllPathsWithTypes", position, argument);
        }
        return argument.type().kind() == Kind.DYNAMIC
                        && aggregate.matches("(?i)distinctDynamicTypes.*")
                ? binding.call(
                        "nullIf",
                        position,
                        binding.call("dynamicType", position, argument),
                        Literal.of("None"))
                : argument;
    }

    private Identity identify(
            ExpressionSyntax.AggregateCall call,
            ExpressionBinder binder,
            Function<ExpressionSyntax, Expression> operands) {
        Position position = call.position();
        Spelling spelling = spelling(call.name());
        if (spelling == null) {
            throw unknown(call.name(), position);
        }
        List<Literal> parameters = new ArrayList<>();
        for (ExpressionSyntax parameter : call.parameters()) {
            parameters.add(binder.constant(parameter, "the parameters of an aggregate function"));
        }
        List<Expression> arguments = new ArrayList<>();
        for (ExpressionSyntax argument : call.arguments()) {
            arguments.add(described(spelling.name(), operands.apply(argument), position));
        }
        List<Expression> conditions = new ArrayList<>();
        if (call.filter() != null) {
            conditions.add(binder.asCondition(operands.apply(call.filter()), "FILTER", position));
        }
        if (spelling.conditional()) {
            if (arguments.isEmpty()) {
                throw position.error(
                        ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH,
                        call.name() + " needs a condition as its last argument.");
            }
            conditions.add(
                    binder.asCondition(
                            arguments.removeLast(),
                            "The last argument of " + call.name(),
                            position));
        }
        if (Stream.concat(arguments.stream(), conditions.stream())
                .anyMatch(binder.names()::readsParameter)) {
            throw position.error(
                    ErrorCode.ILLEGAL_AGGREGATION,
                    call.name() + " cannot read the parameter of a lambda. Use arrayReduce.");
        }
        return new Identity(
                spelling.name(),
                parameters,
                call.distinct(),
                keyed(spelling.name(), call.distinct(), arguments, position),
                conditions,
                nullWhenEmpty);
    }

    /// The arguments, with keys in the place of those that the aggregate only compares, and text in
    /// the place of those that it joins.
    private List<Expression> keyed(
            String name, boolean distinct, List<Expression> arguments, Position position) {
        boolean counts =
                name.matches("(?i)uniq.*|approx_count_distinct|countDistinct")
                        || (distinct && name.equalsIgnoreCase("count"));
        Likeness question = counts ? Likeness.EQUALITY : Likeness.ORDER;
        List<Expression> keyed = new ArrayList<>(arguments);
        if (name.matches("(?i)group_?concat(State)?")) {
            keyed.replaceAll(value -> binding.call("toString", position, value));
        }

        for (int i = counts ? 0 : name.matches("(?i)arg(Min|Max)|m(in|ax)_by") ? 1 : keyed.size();
                i < keyed.size();
                i++) {
            if (keyed.get(i).type().hasKey(question)) {
                keyed.set(i, binding.call(question.function(), position, keyed.get(i)));
            }
        }
        return keyed;
    }

    private AggregateCall bind(Identity identity, Position position, String name) {
        List<DataType> types =
                identity.arguments().stream()
                        .map(Expression::type)
                        .map(type -> identity.nullWhenEmpty() ? type.withNullable(true) : type)
                        .toList();
        BoundAggregate function =
                ErrorPositions.at(
                        position,
                        () ->
                                AggregateRegistry.bind(
                                        identity.name(),
                                        identity.parameters().stream()
                                                .map(Aggregates::spelled)
                                                .toList(),
                                        types,
                                        identity.distinct()));
        Column target = binding.column(name, function.type());
        return new AggregateCall(
                target,
                function,
                identity.arguments(),
                Conjuncts.and(identity.conditions(), binding.context()));
    }

    private static CoppiceException unknown(String name, Position position) {
        if (Windows.needsOver(name)) {
            return position.error(
                    ErrorCode.BAD_ARGUMENTS,
                    name + " is a window function. Write OVER (...) after it.");
        }
        FunctionRegistry functions = FunctionRegistry.builtIn();
        if (functions.contains(name)) {
            return position.error(
                    ErrorCode.BAD_ARGUMENTS,
                    name
                            + " is not an aggregate function, so it takes no parameters, DISTINCT, FILTER or OVER.");
        }
        List<String> known = new ArrayList<>(AggregateRegistry.names());
        for (FunctionRegistry.Description function : functions.descriptions()) {
            known.add(function.name());
            known.addAll(function.aliases());
        }
        AggregateRegistry.names().forEach(aggregate -> known.add(aggregate + "If"));
        return position.error(
                ErrorCode.UNKNOWN_FUNCTION,
                "Unknown function " + name + "." + Suggestions.hint(name, known));
    }

    /// A type's name can hold only numbers and strings, so an aggregate takes an array as its text.
    private static Literal spelled(Literal parameter) {
        if (parameter.type().kind() != Kind.ARRAY || parameter.isNull()) {
            return parameter;
        }
        TextBuffer text = new TextBuffer();
        ValueWriter.of(parameter.type(), ZoneOffset.UTC).write(parameter.value(), 0, text);
        return Literal.of(text.toString());
    }
}
